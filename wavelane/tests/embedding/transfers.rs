//! Large, pinned and asynchronous transfers.

use wavelane::{Error, Result};

use crate::open;

#[test]
fn a_large_transfer_arrives_whole_and_touches_nothing_else() -> Result<()> {
    let (engine, len) = (open(), (37 << 20) / 4 + 12_345);
    let data: Vec<u32> = (0..len as u32).map(|index| index.wrapping_mul(0x9e37_79b9) | 1).collect();
    let mut buffer = engine.zeros(len + 4)?;
    engine.write(&data, &mut buffer.slice_mut(3..len + 3)?)?;
    assert!(engine.download(&buffer)? == [&[0; 3], &data[..], &[0]].concat());

    let mut pinned = engine.host_buffer::<u32>(len)?;
    assert!(pinned.iter().all(|&word| word == 0));
    engine.read(&buffer.slice(3..len + 3)?, &mut pinned)?;
    assert!(*pinned == data);
    Ok(())
}

#[test]
fn transfers_keep_the_queue_s_order_and_can_be_polled() -> Result<()> {
    let engine = open();
    let (mut going, coming, mut buffer) =
        (engine.host_buffer::<i32>(1001)?, engine.host_buffer::<i32>(1001)?, engine.zeros(1000)?);
    going.fill(7);
    let upload = engine.write_async(going, &mut buffer)?;
    engine.iota(&mut buffer.slice_mut(997..)?, -1, -2)?;
    let download = engine.read_async(&buffer, coming)?;
    // A transfer holds no borrow of the device's side, and what it reads outlives this.
    drop(buffer);
    while !download.is_done()? {
        std::thread::yield_now();
    }
    assert!(upload.is_done()? && engine.completion()?.wait().is_ok());
    assert_eq!(download.wait()?[995..], [7, 7, -1, -3, -5, 0]);
    assert_eq!(upload.wait()?.len(), 1001);
    Ok(())
}

#[test]
fn a_refused_transfer_gives_its_buffer_back_and_a_forgotten_one_is_harmless() -> Result<()> {
    let engine = open();
    let mut host = engine.host_buffer::<u8>(3)?;
    host.copy_from_slice(&[1, 2, 3]);
    let refused = engine.write_async(host, &mut engine.zeros(4)?).expect_err("it is too short");
    assert!(matches!(refused.error, Error::LengthMismatch { .. }));
    let refused =
        engine.write_async(refused.host.unwrap(), &mut open().zeros(3)?).expect_err("it is another's");
    assert_eq!(refused.error, Error::ForeignResource);

    let mut buffer = engine.zeros(3)?;
    std::mem::forget(engine.write_async(refused.host.unwrap(), &mut buffer)?);
    assert_eq!(engine.download(&buffer)?, [1, 2, 3]);
    assert!(engine.write_async(engine.host_buffer::<u8>(0)?, &mut engine.zeros(0)?)?.wait()?.is_empty());
    assert!(matches!(engine.host_buffer::<u64>(usize::MAX), Err(Error::TooLarge { .. })));
    Ok(())
}

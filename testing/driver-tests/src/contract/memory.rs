//! Allocations and transfers.

use wavelane_core::{Error, Result};

use super::Opener;
use crate::{download, upload};

pub fn new_memory_is_zero(open: &Opener) -> Result<()> {
    let device = open()?;
    for bytes in [1, 6, 4096, 70_001] {
        // The driver may well hand this memory out again.
        drop(upload(&*device, &vec![0xffu8; bytes])?);
        assert!(download::<u8>(&*device, &device.allocate(bytes)?)? == vec![0; bytes], "{bytes} bytes");
    }
    Ok(())
}

pub fn transfers_keep_their_offsets(open: &Opener) -> Result<()> {
    let device = open()?;
    // One size goes through the staging buffer, and one is too large for it.
    for len in [100, 200_000] {
        let mut expected: Vec<u8> = (0..len).map(|index| (index % 251) as u8).collect();
        let (first, second) = (upload(&*device, &expected)?, device.allocate(len)?);
        device.write(&first, 3, &[7, 8, 9])?;
        expected[3..6].copy_from_slice(&[7, 8, 9]);
        device.copy(&first, 1, &first, 11, 10)?;
        expected.copy_within(1..11, 11);
        device.copy(&first, 2, &second, 5, len - 5)?;
        let mut obtained = vec![1; len - 4];
        device.read(&second, 4, &mut obtained)?;
        assert!(obtained[0] == 0 && obtained[1..] == expected[2..len - 3], "{len} bytes");
    }
    Ok(())
}

pub fn clearing_stops_at_the_end(open: &Opener) -> Result<()> {
    let device = open()?;
    let memory = upload(&*device, &[0xffu8; 4096])?;
    for bytes in [0, 1, 6, 4093] {
        // SAFETY: the bytes lie in `memory`, which outlives the wrapping.
        device.clear(&unsafe { device.wrap(device.native_memory(&memory, 0)?, bytes) }?)?;
        let expected = (0..4096).map(|index| if index < bytes { 0 } else { 0xff });
        assert!(download::<u8>(&*device, &memory)?.into_iter().eq(expected), "{bytes} bytes");
    }
    assert_eq!(open()?.clear(&memory), Err(Error::ForeignResource));
    Ok(())
}

pub fn wrappings_know_their_addresses(open: &Opener) -> Result<()> {
    let device = open()?;
    let (memory, apart) = (device.allocate(64)?, device.allocate(64)?);
    // SAFETY: the bytes lie in `memory`, which outlives the wrappings.
    let wrap = || unsafe { device.wrap(device.native_memory(&memory, 0)?, 64) };
    let (first, second) = (wrap()?, wrap()?);
    for other in [&memory, &second] {
        assert!(first.overlaps(0..33, other, 32..64) && !first.overlaps(0..32, other, 32..64));
    }
    assert!(!first.overlaps(0..64, &apart, 0..64));
    Ok(())
}

pub fn nothing_is_no_work(open: &Opener) -> Result<()> {
    let device = open()?;
    let (empty, full) = (device.allocate(0)?, upload(&*device, &[5u8; 4])?);
    device.write(&empty, 0, &[])?;
    device.write(&full, 4, &[])?;
    device.read(&empty, 0, &mut [])?;
    device.copy(&empty, 0, &full, 4, 0)?;
    device.copy(&full, 1, &full, 1, 0)?;
    assert_eq!(download::<u8>(&*device, &full)?, [5; 4]);
    Ok(())
}

pub fn misuse_is_refused(open: &Opener) -> Result<()> {
    let (device, other) = (open()?, open()?);
    let memory = device.allocate(16)?;
    assert!(matches!(device.write(&memory, 15, &[0; 2]), Err(Error::OutOfRange { .. })));
    assert!(matches!(device.read(&memory, usize::MAX, &mut [0; 2]), Err(Error::OutOfRange { .. })));
    assert!(matches!(device.copy(&memory, 0, &memory, 9, 8), Err(Error::OutOfRange { .. })));
    assert!(matches!(device.copy(&memory, 7, &memory, 0, 8), Err(Error::Overlap { .. })));
    assert_eq!(other.write(&memory, 0, &[1]), Err(Error::ForeignResource));
    assert_eq!(device.allocate(usize::MAX).err(), Some(device.info().out_of_memory(usize::MAX as u64)));
    assert_eq!(download::<u8>(&*device, &memory)?, [0; 16]);
    Ok(())
}

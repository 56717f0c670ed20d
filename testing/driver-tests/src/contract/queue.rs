//! Compiling, launching, timing, threads and lifetimes.

use std::any::Any;
use std::time::{Duration, Instant};

use wavelane_core::{Allocation, Argument, Device, Error, Kernel, KernelSource, Result};

use super::Opener;
use crate::{download, kernel_with};

/// Adds its argument to each of 32 words a group.
pub(super) fn adder() -> KernelSource {
    KernelSource::new("add", 32).include(
        "KERNEL void add(GLOBAL u32 *data, u32 term) { data[32 * group_id() + local_id()] += term; }",
    )
}

pub(super) fn add(device: &dyn Device, adder: &Kernel, memory: &Allocation, term: u32) -> Result<()> {
    // SAFETY: there is a whole word for each thread.
    unsafe {
        device.launch(adder, memory.bytes() as u32 / 128, &[Argument::Memory(memory), Argument::value(&term)])
    }
}

pub fn arguments_arrive(open: &Opener) -> Result<()> {
    let device = open()?;
    let kernel = device.compile(&KernelSource::new("test", 1).include(
        "typedef struct { u64 words[50]; } Large;
         KERNEL void test(u32 small, GLOBAL u64 *data, Large large, GLOBAL const u32 *nothing, u64 wide) {
             data[0] += small; data[1] = large.words[0]; data[2] = large.words[49];
             data[3] = nothing == 0; data[4] = wide;
         }",
    ))?;
    let (memory, empty) = (device.allocate(40)?, device.allocate(0)?);
    let large: Vec<u64> = (100..150).collect();
    let arguments = [
        Argument::value(&7u32),
        Argument::Memory(&memory),
        Argument::Value(bytemuck::cast_slice(&large)),
        Argument::Memory(&empty),
        Argument::value(&u64::MAX),
    ];
    // SAFETY: the arguments match, and the kernel touches five words.
    unsafe {
        device.launch(&kernel, 0, &arguments)?;
        device.launch(&kernel, 1, &arguments)?;
        assert!(matches!(device.launch(&kernel, u32::MAX, &arguments), Err(Error::TooLarge { .. })));
        assert_eq!(open()?.launch(&kernel, 1, &arguments), Err(Error::ForeignResource));
    }
    assert_eq!(download::<u64>(&*device, &memory)?, [7, 100, 149, 1, u64::MAX]);
    Ok(())
}

pub fn bad_kernels_are_refused(open: &Opener) -> Result<()> {
    let device = open()?;
    let limits = &device.info().capabilities;
    let refusal = |source: &KernelSource| device.compile(source).expect_err("a bad kernel compiled");
    let error = refusal(&kernel_with(1, "data[0] = no_such_name;"));
    assert!(matches!(&error, Error::Compile { log, .. } if log.contains("no_such_name")), "{error}");
    assert!(matches!(refusal(&kernel_with(1, "\0")), Error::InvalidArgument(_)));
    assert!(matches!(refusal(&kernel_with(0, "")), Error::InvalidArgument(_)));
    assert!(matches!(refusal(&kernel_with(limits.max_group_size + 1, "")), Error::TooLarge { .. }));
    let mut source = adder();
    source.entry = "misnamed".into();
    assert!(matches!(refusal(&source), Error::Compile { .. }));
    source.pool_bytes = limits.local_memory_bytes + 1;
    assert!(matches!(refusal(&source), Error::TooLarge { .. }));
    Ok(())
}

pub fn time_grows_with_the_work(open: &Opener) -> Result<()> {
    let device = open()?;
    let (kernel, memory) = (device.compile(&adder())?, device.allocate(1024)?);
    let time =
        |launches| device.time(&mut || (0..launches).try_for_each(|_| add(&*device, &kernel, &memory, 1)));
    let shortest = (0..5).try_fold(Duration::MAX, |shortest, _| time(1).map(|time| time.min(shortest)))?;
    let (started, mut inner) = (Instant::now(), Duration::ZERO);
    let outer = device.time(&mut || time(200).map(|time| inner = time))?;
    let on_the_host = started.elapsed();
    println!("1 launch: {shortest:?}; 200: {inner:?}, and {on_the_host:?} on the host's clock");
    assert!(
        Duration::ZERO < shortest && 3 * shortest < inner && inner <= outer,
        "{outer:?} around {inner:?}"
    );
    // The two clocks need not run at quite the same rate.
    assert!(outer < 2 * on_the_host, "{outer:?}");
    assert_eq!(device.time(&mut || Err(Error::ForeignResource)), Err(Error::ForeignResource));
    let (pause, mut sums, started) = (Duration::from_millis(100), Vec::new(), Instant::now());
    let before_the_pause = device.time(&mut || {
        sums = download::<u32>(&*device, &memory)?;
        std::thread::sleep(pause);
        Ok(())
    })?;
    // A busy host lengthens both times, so only their difference shows whether the pause was counted.
    let is_left_out = before_the_pause + pause / 2 < started.elapsed();
    // A driver that keeps no clock is timed on the host's.
    assert!(is_left_out || device.info().platform == "rusticl", "{before_the_pause:?}");
    assert_eq!(sums, [205; 256]);
    Ok(())
}

pub fn sixteen_threads_share_a_kernel(open: &Opener) -> Result<()> {
    let device = open()?;
    let shared = device.compile(&adder())?;
    let work = |term: u32| {
        let (memory, own) = (device.allocate(256)?, device.compile(&adder())?);
        for round in 1..=10 {
            add(&*device, &shared, &memory, term)?;
            add(&*device, &own, &memory, 100)?;
            assert_eq!(download::<u32>(&*device, &memory)?, [round * (term + 100); 64]);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (1..=16).map(|term| scope.spawn(move || work(term))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("a thread got a wrong answer"))
    })
}

/// Each handle is dropped on a thread of its own, while work that needs it is still queued.
pub fn handles_drop_in_any_order(open: &Opener) -> Result<()> {
    let drop_elsewhere =
        |handle: Box<dyn Any + Send>| std::thread::spawn(move || drop(handle)).join().unwrap();
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let device = open()?;
        let (kernel, memory, result) =
            (device.compile(&adder())?, device.allocate(128)?, device.allocate(128)?);
        add(&*device, &kernel, &memory, 9)?;
        device.copy(&memory, 0, &result, 0, 128)?;
        let mut device = Some(device);
        let mut others: [Option<Box<dyn Any + Send>>; 2] = [Some(Box::new(kernel)), Some(Box::new(memory))];
        for position in order {
            if let Some(other) = others.get_mut(position) {
                drop_elsewhere(Box::new(other.take()));
            } else if let Some(device) = device.take() {
                if position != order[0] {
                    assert_eq!(download::<u32>(&*device, &result)?, [9; 32], "{order:?}");
                }
                drop_elsewhere(Box::new(device));
            }
        }
    }
    Ok(())
}

//! Streams, the scratch pool and compiling ahead.

use wavelane::{
    Activity, Bins, DescribeOptions, Error, KernelArgument, KernelSource, Result, SortOrder, Tolerance,
};

use crate::open;

#[test]
fn a_buffer_passes_between_streams_with_its_queued_work_done() -> Result<()> {
    let first = open();
    let (second, mut buffer) = (first.new_stream()?, first.zeros(5000)?);
    for round in 0..3 {
        first.iota(&mut buffer, round, 1)?;
        assert_eq!(second.download(&buffer), Err(Error::ForeignResource));
        second.take_over(&first, &mut buffer)?;
        assert_eq!(first.download(&buffer), Err(Error::ForeignResource));
        assert!(second.download(&buffer)?.into_iter().eq(round..round + 5000));
        first.take_over(&second, &mut buffer)?;
    }
    assert_eq!(first.take_over(&second, &mut buffer), Err(Error::ForeignResource));
    second.take_over(&first, &mut buffer)?;
    drop(first);
    assert_eq!(second.max(&buffer)?.map(|found| found.value), Some(5001));
    Ok(())
}

#[test]
#[ignore = "needs a device with kernels"]
fn idle_scratch_keeps_to_its_limit_and_can_be_trimmed() -> Result<()> {
    let engine = open();
    let sorted_ends = || {
        let mut keys = engine.zeros(20_000)?;
        engine.iota(&mut keys, 19_999f32, -1.0)?;
        engine.sort(&mut keys, SortOrder::Ascending)?;
        engine.download(&keys).map(|keys| (keys[0], keys[19_999]))
    };
    sorted_ends()?;
    assert!(engine.idle_scratch_bytes() >= 80_000);
    engine.limit_idle_scratch(40_000);
    assert!((1..=40_000).contains(&engine.idle_scratch_bytes()));
    assert_eq!(sorted_ends()?, (0.0, 19_999.0));
    assert!(engine.idle_scratch_bytes() <= 40_000);
    engine.trim_scratch();
    assert_eq!(engine.idle_scratch_bytes(), 0);
    Ok(())
}

#[test]
#[ignore = "needs a device with kernels"]
fn nothing_compiles_after_precompiling() -> Result<()> {
    let engine = open();
    let compiled = |work: &mut dyn FnMut() -> Result<()>| {
        Ok(engine
            .profile(work)?
            .into_iter()
            .filter(|span| span.activity == Activity::Compile)
            .map(|span| span.name)
            .collect())
    };
    let ahead: Result<Vec<String>> = compiled(&mut || engine.precompile::<f32>());
    assert!(ahead?.contains(&"moments_and_filter".into()));
    let later = compiled(&mut || {
        let (mut values, mut ids) = (engine.zeros::<f32>(300)?, engine.zeros(300)?);
        engine.iota(&mut values, 0.0, 1.0)?;
        engine.describe_groups(&values, &ids, 2, &DescribeOptions::default())?;
        engine.describe(&values)?;
        engine.min_max(&values)?;
        engine.histogram(&values, &Bins::uniform(4, 0.0, 300.0)?)?;
        engine.compare(&values, &values, Tolerance::default())?;
        engine.sort_pairs(&mut values, &mut ids, SortOrder::Descending)
    });
    assert_eq!(later, Ok(Vec::new()));
    Ok(())
}

/// It ends all of this process's work on the device, so it is run by name and alone.
#[test]
#[ignore = "needs a device that faults on a bad address"]
fn alone_a_lost_device_says_so_and_opens_again_if_its_driver_lets_it() -> Result<()> {
    let engine = open();
    let stray = KernelSource::new("stray", 1)
        .include("KERNEL void stray(u64 address) { *(GLOBAL u32 *)address = 1; }");
    // SAFETY: it is not safe. The device is meant to catch it, and no memory lies there.
    unsafe { engine.launch(&engine.compile(&stray)?, 1, &[KernelArgument::value(16u64)]) }?;
    let outcome = engine.synchronize();
    assert!(matches!(outcome, Err(Error::DeviceLost { .. })), "{outcome:?}");
    let device = engine.info().clone();
    drop(engine);

    let again = wavelane::open(&device.id);
    if device.platform.to_lowercase().contains("nvidia") {
        // That driver serves the process no more.
        assert!(matches!(again, Err(Error::DeviceLost { .. })), "{again:?}");
        return Ok(());
    }
    let again = again?;
    assert_eq!(again.max(&again.upload(&[1u32, 3, 2])?)?.map(|found| found.index), Some(1));
    Ok(())
}

#[test]
#[ignore = "needs a device with kernels"]
fn a_power_of_two_takes_the_kernel_of_a_square() -> Result<()> {
    let engine = open();
    let x = engine.upload(&[1.5f32, -3.0])?;
    engine.evaluate(x.expr().square())?;
    for power in [x.expr().pow(2), x.expr().pow(2.0)] {
        let mut squares = Vec::new();
        let spans = engine.profile(|| {
            squares = engine.arrays().download::<f32>(&engine.evaluate(power.clone())?)?;
            Ok(())
        })?;
        assert_eq!(squares, [2.25, 9.0]);
        assert!(spans.iter().all(|span| span.activity != Activity::Compile), "{spans:?}");
    }
    Ok(())
}

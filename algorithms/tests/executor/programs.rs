//! Programs reach the device whole, or not at all.

use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use wavelane_core::{
    Complex, DescribeOptions, DftRequest, DftShape, DftStorage, Direction, Error, Input, Result, ScalarType,
    SortOrder,
};

use crate::spy::{Card, MEMORY_BYTES, alone};

/// A scatter stores where the count said that it could. If the keys changed between the two, it would store
/// out of bounds, and safe code can write to them through a raw view.
#[test]
fn no_write_comes_between_a_sort_s_count_and_its_scatter() -> Result<()> {
    let _alone = alone();
    let ((counted, has_counted), (written, has_written)) = (channel(), channel::<()>());
    let first_count = Mutex::new(Some((counted, has_written)));
    let card = Card::watched_by(move |call| {
        let waiting = first_count.lock().unwrap().take_if(|_| call.starts_with("count"));
        if let Some((counted, has_written)) = waiting {
            counted.send(()).unwrap();
            // The other thread gets its chance. A write that is rightly held back never answers.
            let _ = has_written.recv_timeout(Duration::from_millis(200));
        }
    });
    let engine = card.open();
    let mut keys = engine.zeros::<u32>(1 << 20)?;
    let (queue, alias) = (engine.backend().queue(), keys.raw().clone());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            has_counted.recv().unwrap();
            queue.write(alias.allocation(), 0, &[0xff; 4096]).unwrap();
            drop(written);
        });
        engine.sort(&mut keys, SortOrder::Ascending)
    })?;
    let calls = card.take_calls();
    let last = |name| calls.iter().rposition(|call| call == name).expect(name);
    assert!(last("write") > last("scatter"), "{calls:?}");
    Ok(())
}

#[test]
fn a_call_whose_scratch_cannot_be_had_queues_nothing() -> Result<()> {
    let (_alone, card) = (alone(), Card::watched_by(|_| ()));
    let engine = card.open();
    let mut keys = engine.zeros::<u32>(MEMORY_BYTES / 6)?;
    assert!(matches!(engine.sort(&mut keys, SortOrder::Ascending), Err(Error::OutOfMemory { .. })));
    let calls = card.take_calls();
    assert!(calls.iter().all(|call| ["allocate", "free", "wait"].contains(&call.as_str())), "{calls:?}");
    Ok(())
}

#[test]
fn a_wait_cannot_overtake_the_programs_that_are_being_joined() -> Result<()> {
    let (_alone, card) = (alone(), Card::watched_by(|_| ()));
    let engine = card.open();
    let values = engine.zeros::<f32>(100)?;
    let refusal = engine.backend().graph_of(&|| engine.max(&values).map(drop)).err();
    assert!(matches!(refusal, Some(Error::InvalidArgument(_))), "{refusal:?}");
    assert_eq!(card.take_calls(), ["allocate"]);
    Ok(())
}

#[test]
fn resident_statistics_and_replays_never_wait() -> Result<()> {
    let (_alone, card) = (alone(), Card::watched_by(|_| ()));
    let engine = card.open();
    let (values, ids) = (engine.zeros::<f32>(1 << 22)?, engine.zeros(1 << 22)?);
    let options = DescribeOptions::default;
    let (mut whole, mut grouped) = (engine.summaries(1, options())?, engine.summaries(1000, options())?);
    let mut work = || {
        engine.describe_into(&values, &mut whole)?;
        engine.describe_groups_into(&values, &ids, &mut grouped)
    };
    card.take_calls();
    let graph = engine.record(&mut work)?;
    assert!(card.take_calls().iter().all(|call| call == "allocate"));
    work()?;
    let mut called = card.take_calls();
    called.retain(|call| call != "allocate");
    assert!(
        called.len() > 10 && !called.iter().any(|call| ["read", "write", "wait"].contains(&call.as_str())),
        "{called:?}"
    );
    graph.replay()?;
    assert_eq!(card.take_calls(), called);
    Ok(())
}

#[test]
fn a_raw_plan_is_refused_in_a_recording_and_runs_outside_one() -> Result<()> {
    let (_alone, card) = (alone(), Card::watched_by(|_| ()));
    let engine = card.open();
    let problem = Arc::new(DftShape::new([8]).check(ScalarType::F32, DftStorage::Interleaved)?);
    let (plan, data) = (engine.backend().dft().plan(&problem)?, engine.zeros::<Complex<f32>>(8)?);
    let request = DftRequest::new(problem, Direction::Forward, None, vec![data.raw().clone()]);
    let request = request.check(engine.backend().queue().owner())?;
    card.take_calls();
    let refusal = engine.record(|| plan.execute(&request));
    assert!(matches!(refusal, Err(Error::InvalidArgument(why)) if why.contains("raw plan")));
    assert_eq!(card.take_calls(), [""; 0]);
    plan.execute(&request)?;
    assert_eq!(card.take_calls().len(), 1);
    Ok(())
}

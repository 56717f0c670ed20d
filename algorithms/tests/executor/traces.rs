//! A trace queues again what its calls did, or there is none.

use wavelane_core::{Error, Result, SortOrder};

use crate::spy::{Card, alone};

#[test]
fn a_trace_clears_memory_that_was_new_the_first_time() -> Result<()> {
    let (_alone, card) = (alone(), Card::watched_by(|_| ()));
    let engine = card.open();
    let sort = || engine.sort(&mut engine.zeros::<u32>(100).unwrap(), SortOrder::Ascending).unwrap();
    let trace = engine.trace(sort).expect("it only queues");
    assert_eq!((trace.wrapped(), trace.kept_bytes()), (0, 400));
    card.take_calls();
    // SAFETY: nothing was wrapped.
    unsafe {
        assert!(matches!(trace.queue(&[16]), Err(Error::InvalidArgument(_))));
        trace.queue(&[])?;
    }
    assert_eq!(card.take_calls(), ["clear", "sort_on_chip"]);
    Ok(())
}

#[test]
fn calls_that_wait_or_queue_nothing_on_the_engine_have_no_trace() -> Result<()> {
    let (_alone, card) = (alone(), Card::watched_by(|_| ()));
    let (engine, other) = (card.open(), card.open());
    assert!(engine.trace(|| drop(engine.download(&engine.zeros::<u8>(9).unwrap()))).is_none());
    assert!(engine.trace(|| drop(other.zeros::<u8>(9))).is_none());
    Ok(())
}

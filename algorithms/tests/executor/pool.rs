//! The pool of buffers and scratch.

use wavelane_core::{Error, Result, SortOrder};

use crate::spy::{Card, MEMORY_BYTES, alone};

const MIB: usize = 1 << 20;

#[test]
fn a_warm_buffer_costs_one_clearing_and_no_wait() -> Result<()> {
    let (_alone, card) = (alone(), Card::watched_by(|_| ()));
    let engine = card.open();
    drop(engine.zeros::<u8>(64 * MIB)?);
    assert_eq!(card.take_calls(), ["allocate"]);
    for len in [64 * MIB, 60 * MIB] {
        assert_eq!(engine.zeros::<u8>(len)?.len(), len);
        assert_eq!(card.take_calls(), ["clear"]);
    }
    // A small buffer must not tie up the large block, but a call's scratch may borrow it.
    let mut keys = engine.zeros::<u32>(MIB)?;
    assert_eq!((card.take_calls(), engine.idle_scratch_bytes()), (vec!["allocate".into()], 64 << 20));
    engine.sort(&mut keys, SortOrder::Ascending)?;
    card.take_calls();
    engine.sort(&mut keys, SortOrder::Ascending)?;
    assert!(!card.take_calls().iter().any(|call| ["allocate", "free", "wait"].contains(&call.as_str())));
    Ok(())
}

#[test]
fn it_keeps_to_its_limit_and_is_emptied_by_a_trim_or_the_engine_s_end() -> Result<()> {
    let (_alone, card) = (alone(), Card::watched_by(|_| ()));
    let engine = card.open();
    let churn = || (0..7).map(|_| engine.zeros::<u8>(128 * MIB)).collect::<Result<Vec<_>>>().map(drop);
    churn().and_then(|()| engine.synchronize())?;
    assert_eq!(card.used_bytes(), MEMORY_BYTES / 2);
    engine.limit_idle_scratch(200 << 20);
    assert_eq!(card.used_bytes(), 128 * MIB);
    churn()?;
    assert_eq!((engine.idle_scratch_bytes(), card.used_bytes()), (128 << 20, 128 * MIB));
    engine.trim_scratch();
    assert_eq!(card.used_bytes(), 0);

    churn()?;
    let survivor = engine.zeros::<u8>(MIB)?;
    drop(engine);
    assert_eq!(card.used_bytes(), MIB);
    drop(survivor);
    assert_eq!(card.used_bytes(), 0);
    Ok(())
}

#[test]
fn a_buffer_past_the_limit_is_dropped_with_no_call_and_freed_at_the_next_wait_or_allocation() -> Result<()> {
    let (_alone, card) = (alone(), Card::watched_by(|_| ()));
    let engine = card.open();
    let small = engine.zeros::<u8>(1)?;
    engine.limit_idle_scratch(0);
    let next_calls: [(&dyn Fn() -> Result<()>, _); 3] = [
        (&|| engine.synchronize(), ["wait", "free"]),
        (&|| engine.download(&small).map(drop), ["read", "free"]),
        (&|| engine.zeros::<u8>(MIB).map(drop), ["free", "allocate"]),
    ];
    for (next_call, expected) in next_calls {
        let buffer = engine.zeros::<u8>(64 * MIB)?;
        card.take_calls();
        drop(buffer);
        assert_eq!(card.take_calls(), [""; 0]);
        next_call()?;
        assert_eq!(card.take_calls(), expected);
        assert!(card.used_bytes() < 2 * MIB);
    }
    Ok(())
}

#[test]
fn sizes_that_never_recur_do_not_fill_it() -> Result<()> {
    let (_alone, card) = (alone(), Card::watched_by(|_| ()));
    let engine = card.open();
    (1..=200).try_for_each(|step| engine.zeros::<u8>(step * MIB / 10).map(drop))?;
    assert!(card.used_bytes() <= 3 * 20 * MIB, "{}", card.used_bytes());
    Ok(())
}

#[test]
fn running_out_of_memory_empties_every_pool_and_tries_again() -> Result<()> {
    let (_alone, card) = (alone(), Card::watched_by(|_| ()));
    let (engine, neighbour) = (card.open(), card.open());
    drop((engine.zeros::<u8>(300 * MIB)?, neighbour.zeros::<u8>(500 * MIB)?));
    assert_eq!(card.used_bytes(), 800 * MIB);
    let _most = engine.zeros::<u8>(900 * MIB)?;
    assert_eq!(card.used_bytes(), 900 * MIB);
    assert!(
        matches!(engine.zeros::<u8>(200 * MIB), Err(Error::OutOfMemory { needed, .. }) if needed == 200 << 20)
    );
    Ok(())
}

//! Buffers: what every other test takes on trust.

use wavelane_core::{Error, Input};

use super::Test;
use crate::context::Context;
use crate::failure::{Verdict, ensure_refused, expect_eq};
use crate::generate::{boundary_lengths, length, offset};
use crate::guarded::Guarded;

pub(super) fn tests() -> Vec<Test> {
    vec![
        Test::new("memory/transfers", transfers),
        Test::new("memory/zeroed", zeroed),
        Test::new("memory/reused", reused),
        Test::new("memory/misuse", misuse),
    ]
}

fn transfers(context: &Context) -> Verdict {
    let engine = context.engine;
    context.property(32, (length(context.capped(300_000)), offset(), offset()), |(len, first, second)| {
        let mut bytes = vec![0u8; len];
        context.rng().fill(&mut bytes);
        let mut written = Guarded::poisoned(engine, len, first)?;
        let mut copied = Guarded::poisoned(engine, len, second)?;
        engine.write(&bytes, &mut written.view_mut()?)?;
        engine.copy(&written.view()?, &mut copied.view_mut()?)?;
        expect_bytes("a write", &written.read()?, &bytes)?;
        expect_bytes("a copy", &copied.read()?, &bytes)?;
        expect_bytes("a read of a view", &engine.download(&copied.view()?)?, &bytes)
    })
}

fn expect_bytes(what: &str, obtained: &[u8], expected: &[u8]) -> Verdict {
    expect_eq(&format!("the length of {what}"), obtained.len(), expected.len())?;
    let wrong = obtained.iter().zip(expected).position(|(obtained, expected)| obtained != expected);
    wrong.map_or(Ok(()), |at| {
        expect_eq(&format!("byte {at} of {what} of {} bytes", expected.len()), obtained[at], expected[at])
    })
}

fn zeroed(context: &Context) -> Verdict {
    let engine = context.engine;
    for len in boundary_lengths(context.capped(70_000)) {
        // A pool would hand this memory out next.
        drop(engine.upload(&vec![0xa5u8; len])?);
        let fresh = engine.download(&engine.zeros::<u8>(len)?)?;
        expect_bytes("a new buffer", &fresh, &vec![0; len])?;
        let used = engine.upload(&vec![0xa5u8; len])?;
        engine.backend().queue().clear(used.raw().allocation())?;
        expect_bytes("a cleared buffer", &engine.download(&used)?, &fresh)?;
    }
    Ok(())
}

/// Buffers are freed with work still queued on them, and others of about their size are made at once.
fn reused(context: &Context) -> Verdict {
    let (engine, mut rng, longest) = (context.engine, context.rng(), context.capped(50_000));
    let mut copies = Vec::new();
    for round in 1..=24u32 {
        let len = longest - rng.usize(..=longest / 16);
        let (mut passing, mut before, mut after) =
            (engine.zeros(len)?, engine.zeros(len)?, engine.zeros(len)?);
        engine.copy(&passing, &mut before)?;
        engine.fill(&mut passing, round)?;
        engine.copy(&passing, &mut after)?;
        copies.extend([(0, before), (round, after)]);
    }
    engine.wait_for(&engine.completion()?)?;
    copies.into_iter().try_for_each(|(expected, copy)| {
        let wrong = engine.download(&copy)?.into_iter().find(|&value| value != expected);
        expect_eq(&format!("a value other than {expected} in a copy of a freed buffer"), wrong, None)
    })
}

fn misuse(context: &Context) -> Verdict {
    let (engine, queue) = (context.engine, context.engine.backend().queue());
    let mut buffer = engine.upload(&[1u8, 2, 3, 4])?;
    ensure_refused!(engine.write(&[0u8; 5], &mut buffer), Error::LengthMismatch { .. });
    ensure_refused!(engine.zeros::<u32>(usize::MAX / 2), Error::TooLarge { .. });
    ensure_refused!(
        engine.zeros::<u8>(isize::MAX as usize),
        Error::OutOfMemory { .. } | Error::TooLarge { .. }
    );
    let memory = buffer.raw().allocation();
    ensure_refused!(queue.write(memory, 2, &[0; 3]), Error::OutOfRange { .. });
    ensure_refused!(queue.read(memory, usize::MAX, &mut [0; 2]), Error::OutOfRange { .. });
    ensure_refused!(queue.copy(memory, 0, memory, 1, 2), Error::Overlap { .. });
    queue.copy(memory, 0, memory, 2, 2)?;
    expect_eq("a copy within one buffer", engine.download(&buffer)?, vec![1, 2, 1, 2])
}

//! What a plan promises besides its numbers: threads, empty input, refusals and its summary.

use std::sync::RwLock;
use std::thread::Builder;

use fastrand::Rng;
use wavelane_core::{Complex, DftRequest, DftShape, DftStorage, Direction, Error, Input, Layout, Real};

use super::accuracy::check_dft;
use super::rig::Rig;
use crate::checks::Test;
use crate::context::Context;
use crate::failure::{Verdict, ensure, ensure_refused, expect_eq};
use crate::guarded::Guarded;

pub(super) fn tests<T: Real>() -> Vec<Test> {
    let shared = |name, storage, shape: DftShape, len| {
        let body = move |context: &Context| shared_by_threads::<T>(context, &shape, storage);
        Test::of::<T>(&format!("dft/threads/{name}"), body).needs_len(len)
    };
    vec![
        shared("rows", DftStorage::Interleaved, DftShape::new([127]).batch(3), 381),
        shared("real_2d", DftStorage::Real, DftShape::new([8, 60]).batch(2), 960),
        shared("long", DftStorage::Interleaved, DftShape::new([32_768]), 4 * 32_768),
        Test::of::<T>("dft/empty", empty::<T>),
        Test::of::<T>("dft/misuse", misuse::<T>),
        Test::of::<T>("dft/too_large", too_large::<T>),
        Test::of::<T>("dft/summary", summary::<T>),
    ]
}

/// Threads with different data use one plan at once, so shared scratch or arguments would show.
fn shared_by_threads<T: Real>(context: &Context, shape: &DftShape, storage: DftStorage) -> Verdict {
    const THREADS: u64 = 4;
    let rig = Rig::<T>::new(context.engine, shape, storage)?;
    let prepare = |thread: u64| {
        let mut rng = Rng::with_seed(context.seed ^ thread);
        let direction = if thread.is_multiple_of(2) { Direction::Forward } else { Direction::Inverse };
        let input = rig.random_input(direction, &mut rng);
        (direction, rig.oracle.transform(direction, &input), input, rng)
    };
    // A barrier would wait for ever for a thread that could not be started.
    let gate = RwLock::new(());
    let work = |(direction, exact, input, mut rng): (_, Vec<_>, Vec<_>, Rng)| {
        drop(gate.read());
        rig.modes().iter().cycle().take(6).try_for_each(|&mode| {
            rig.expect_close(direction, &rig.run(direction, mode, &input, &mut rng)?, &exact, 1.0).map(drop)
        })
    };
    std::thread::scope(|scope| {
        let closed = gate.write();
        let start = |job| Builder::new().spawn_scoped(scope, move || work(job));
        let threads: Vec<_> = (0..THREADS).map(prepare).map(start).collect();
        drop(closed);
        threads.into_iter().try_for_each(|thread| {
            let thread = thread.map_err(|_| Error::OutOfMemory { device: "the host".into(), needed: 0 })?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}

fn empty<T: Real>(context: &Context) -> Verdict {
    for shape in [
        DftShape::new([0]),
        DftShape::new([8]).batch(0),
        DftShape::new([0, 8]).axes([1]),
        DftShape::new([0]).direct(),
    ] {
        for storage in [DftStorage::Interleaved, DftStorage::Split, DftStorage::Real] {
            check_dft::<T>(context.engine, &shape, storage, context.seed)?;
        }
    }
    Ok(())
}

fn misuse<T: Real>(context: &Context) -> Verdict {
    let engine = context.engine;
    let plan = engine.plan_dft::<T>(DftShape::new([8]).batch(2))?;
    let (signal, mut output) = (engine.zeros::<Complex<T>>(16)?, Guarded::poisoned(engine, 16, 0)?);
    ensure_refused!(plan.forward(&signal.slice(1..)?, &mut output.view_mut()?), Error::LengthMismatch { .. });
    ensure_refused!(
        plan.inverse_in_place(&mut output.view_mut()?.slice_mut(..8)?),
        Error::LengthMismatch { .. }
    );
    let crowded = engine.plan_dft::<T>(DftShape::new([8]).batch(2).spectrum_layout(Layout::new([1], 7)))?;
    ensure_refused!(crowded.forward(&signal, &mut output.view_mut()?), Error::Overlap { .. });
    ensure_refused!(engine.plan_dft::<T>(DftShape::new([8]).axes([1])), Error::InvalidArgument(_));

    // A request that is valid for a smaller problem must not run this plan past its views.
    let larger = Rig::<T>::new(engine, &DftShape::new([8]).batch(3), DftStorage::Interleaved)?;
    let smaller = DftShape::new([8]).batch(2).check(T::TYPE.scalar(), DftStorage::Interleaved)?;
    let request =
        DftRequest::new(smaller.into(), Direction::Forward, None, vec![output.view()?.raw().clone()]);
    ensure_refused!(
        larger.plan.execute(&request.check(engine.backend().queue().owner())?),
        Error::InvalidArgument(_)
    );
    output.expect_unchanged()
}

fn too_large<T: Real>(context: &Context) -> Verdict {
    let plan = |shape| context.engine.plan_dft::<T>(shape);
    ensure_refused!(plan(DftShape::new([DftShape::MAX_LENGTH + 1])), Error::TooLarge { .. });
    ensure_refused!(plan(DftShape::new([DftShape::MAX_DIRECT_LENGTH + 1]).direct()), Error::TooLarge { .. });
    ensure_refused!(plan(DftShape::new([1 << 20; 4])), Error::TooLarge { .. });
    ensure_refused!(plan(DftShape::new([8]).batch(usize::MAX)), Error::TooLarge { .. });
    Ok(())
}

fn summary<T: Real>(context: &Context) -> Verdict {
    let plan = context.engine.plan_dft::<T>(DftShape::new([3, 5, 8]).axes([2, 0]))?;
    let mut axes: Vec<usize> = plan.summary().passes.iter().map(|pass| pass.axis).collect();
    axes.sort_unstable();
    axes.dedup();
    expect_eq("the axes of the passes", axes, vec![0, 2])?;
    for pass in plan.summary().passes.iter().filter(|pass| !pass.radices.is_empty()) {
        ensure!(
            pass.radices.iter().product::<usize>() == pass.length,
            "the radices do not make the length: {pass:?}"
        );
    }
    Ok(())
}

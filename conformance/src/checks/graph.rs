//! Graphs: a replay gives the bits that the calls give.

use wavelane_core::{
    Buffer, Complex, DescribeOptions, DftPlan, DftShape, Engine, Error, Result, Search, SortOrder, Summaries,
    Tolerance,
};

use super::Test;
use crate::context::Context;
use crate::failure::{Verdict, ensure, ensure_refused, expect_eq};

/// A prime, whose transform needs tables and scratch.
const ROW: usize = 101;
const ROWS: usize = 12;
const LEN: usize = ROW * ROWS;

pub(super) fn tests() -> Vec<Test> {
    vec![
        Test::new("graph/pipeline", pipeline).needs_len(LEN),
        Test::new("graph/lifetimes", lifetimes),
        Test::new("graph/misuse", misuse),
    ]
}

/// Some work of every family.
struct Pipeline {
    plan: DftPlan<f32>,
    signal: Buffer<Complex<f32>>,
    ids: Buffer<u32>,
    total: Buffer<Complex<f32>>,
    sorted: Buffer<f32>,
    peaks: (Buffer<f32>, Buffer<u64>),
    unmoved: Buffer<u8>,
    summaries: [Summaries; 2],
}

impl Pipeline {
    fn new(engine: &Engine) -> Result<Self> {
        let summaries = |groups| engine.summaries(groups, DescribeOptions::default());
        Ok(Self {
            plan: engine.plan_dft(DftShape::new([ROW]).batch(ROWS))?,
            signal: engine.zeros(LEN)?,
            ids: engine.upload(&Vec::from_iter((0..LEN as u32).map(|index| (index % 7).min(2))))?,
            total: engine.zeros(LEN)?,
            sorted: engine.zeros(LEN)?,
            peaks: (engine.zeros(ROWS)?, engine.zeros(ROWS)?),
            unmoved: engine.zeros(LEN)?,
            summaries: [summaries(1)?, summaries(3)?],
        })
    }

    fn queue(&mut self, engine: &Engine) -> Result<()> {
        // It is added to, so it must be zero again at each replay.
        let (mut spectrum, mut power) = (engine.zeros(LEN)?, engine.zeros(LEN)?);
        engine.complex().add_assign(&mut spectrum, &self.signal)?;
        self.plan.inverse_in_place(&mut spectrum)?;
        engine.complex().add_assign(&mut self.total, &spectrum)?;
        engine.complex().abs(&spectrum, &mut power)?;
        engine.max_of_rows(&power, ROW, Search::default(), &mut self.peaks.0, &mut self.peaks.1)?;
        engine.copy(&power, &mut self.sorted)?;
        engine.sort(&mut self.sorted, SortOrder::Descending)?;
        engine.fill(&mut power.slice_mut(..ROW)?, 0.5)?;
        engine.equal_mask(&power, &self.sorted, Tolerance::ulps(1 << 22), &mut self.unmoved)?;
        engine.describe_into(&power, &mut self.summaries[0])?;
        engine.describe_groups_into(&power, &self.ids, &mut self.summaries[1])
    }

    fn results(&self, engine: &Engine) -> Result<[(&'static str, String); 6]> {
        let [whole, grouped] = &self.summaries;
        Ok([
            ("running total", format!("{:?}", engine.download(&self.total)?)),
            ("sorted values", format!("{:?}", engine.download(&self.sorted)?)),
            ("peaks", format!("{:?}", (engine.download(&self.peaks.0)?, engine.download(&self.peaks.1)?))),
            ("mask", format!("{:?}", engine.download(&self.unmoved)?)),
            ("summary", format!("{:?}", engine.download_summaries(whole)?)),
            ("groups' summaries", format!("{:?}", engine.download_summaries(grouped)?)),
        ])
    }
}

fn pipeline(context: &Context) -> Verdict {
    let (engine, mut rng) = (context.engine, context.rng());
    let (mut called, mut replayed) = (Pipeline::new(engine)?, Pipeline::new(engine)?);
    let graph = engine.record(|| replayed.queue(engine))?;
    for round in 0..4 {
        // At first neither has run, so the recording must have changed nothing.
        for ((what, obtained), (_, expected)) in
            replayed.results(engine)?.into_iter().zip(called.results(engine)?)
        {
            ensure!(
                obtained == expected,
                "after {round} replays, the {what}: expected {expected:.200}, obtained {obtained:.200}"
            );
        }
        let signal = Vec::from_iter((0..LEN).map(|_| Complex::new(rng.f32() - 0.5, rng.f32() - 0.5)));
        engine.write(&signal, &mut called.signal)?;
        engine.write(&signal, &mut replayed.signal)?;
        graph.replay()?;
        // These calls would take any memory that the graph had failed to keep.
        called.queue(engine)?;
    }
    Ok(())
}

fn lifetimes(context: &Context) -> Verdict {
    let engine = context.engine;
    let (mut total, step) = (engine.zeros(64)?, engine.upload(&[Complex::new(1f32, 2.0); 64])?);
    let once = engine.record(|| engine.complex().add_assign(&mut total, &step))?;
    let twice = engine.record(|| once.replay().and_then(|()| once.replay()))?;
    drop((step, once));
    // A pool would hand out the step's memory here, if the graph did not hold it.
    let _decoy = engine.upload(&[Complex::new(9f32, 9.0); 64])?;
    std::thread::scope(|scope| {
        let other = scope.spawn(|| twice.replay());
        twice.replay().and(other.join().expect("a replay panicked"))
    })?;
    engine.record(|| Ok(()))?.replay()?;
    // Its work is still queued.
    drop(twice);
    expect_eq("four steps", engine.download(&total)?, vec![Complex::new(4.0, 8.0); 64])
}

fn misuse(context: &Context) -> Verdict {
    let engine = context.engine;
    let (mut buffer, mut other) = (engine.upload(&[1u32, 2])?, engine.zeros::<u32>(1)?);
    ensure_refused!(engine.record(|| engine.download(&buffer).map(drop)), Error::InvalidArgument(_));
    ensure_refused!(engine.record(|| engine.write(&[3u32, 4], &mut buffer)), Error::InvalidArgument(_));
    ensure_refused!(engine.record(|| engine.max(&buffer).map(drop)), Error::InvalidArgument(_));
    ensure_refused!(engine.record(|| engine.describe(&buffer).map(drop)), Error::InvalidArgument(_));
    ensure_refused!(engine.record(|| engine.synchronize()), Error::InvalidArgument(_));
    ensure_refused!(engine.record(|| engine.record(|| Ok(())).map(drop)), Error::InvalidArgument(_));
    ensure_refused!(
        engine.record(|| engine.fill(&mut buffer, 7).and_then(|()| engine.copy(&buffer, &mut other))),
        Error::LengthMismatch { .. }
    );
    let mut elsewhere = || std::thread::scope(|scope| scope.spawn(|| engine.fill(&mut other, 5)).join());
    let graph = engine.record(|| elsewhere().expect("a fill panicked"))?;
    expect_eq("what another thread wrote during a recording", engine.download(&other)?, vec![5])?;
    graph.replay()?;
    expect_eq("a buffer that only failed recordings wrote", engine.download(&buffer)?, vec![1, 2])
}

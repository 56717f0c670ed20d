//! How two arrays differ, in one read.

use wavelane_core::{
    Allocation, Closeness, Comparison, Differences, PairAt, Queue, RawValue, RawView, Result, ScalarType,
};

use super::kernels::{
    COUNTERS, Compare, Conclude, Conclusion, INFINITY_MISMATCHES, MISMATCHES, NAN_MISMATCHES, NamedPair,
    Variant,
};
use super::pairs::Terms;
use crate::executor::Executor;
use crate::program::Program;

/// The conclusion follows the counters in one allocation, so that one download brings both.
const CONCLUSION_PLACE: usize = (COUNTERS * size_of::<u64>()).div_ceil(size_of::<Conclusion>());
const WORDS_EACH: usize = size_of::<Conclusion>() / size_of::<u64>();
const WORDS: usize = (CONCLUSION_PLACE + 1) * WORDS_EACH;

/// Without `f64`, values span less than 2³⁰⁰, so a greater tolerance changes nothing. It would overflow a `wide`.
const MOST_SOFTWARE_TOLERANCE: f64 = 1e120;

/// Counters that run on from call to call, which saves the command that would clear them.
/// After a failure they are dropped unread, so no call sees a part of another's counts.
pub(super) struct RunningCounts {
    memory: Allocation,
    last_read: [u64; COUNTERS],
}

impl RunningCounts {
    pub(super) fn new(executor: &Executor) -> Result<Self> {
        Ok(Self { memory: executor.allocate(WORDS * size_of::<u64>())?, last_read: [0; COUNTERS] })
    }
}

/// There are pairs to compare. Unless it `measures`, only the result's summary is whole.
pub(super) fn compare(
    executor: &Executor,
    sides: [&RawView; 2],
    (mut closeness, measures): (Closeness, bool),
    running: &mut RunningCounts,
) -> Result<Differences> {
    let (kernels, mut program) = (&executor.kernels, Program::default());
    let variant = Variant { sides: sides.map(RawView::element), measures, by_ulps: closeness.ulps.is_some() };
    let (machine, tiling) = (&kernels.machine, variant.tiling(&kernels.machine));
    let (compare, conclude, measure) = (kernels.get(&variant)?, kernels.get(&())?, variant.measure(machine));
    if !machine.fp64 {
        closeness.rtol = closeness.rtol.min(MOST_SOFTWARE_TOLERANCE);
    }
    let ([left, right], terms) =
        (sides.map(|side| program.input(side)), Terms::new(closeness, variant.sides, measure));
    let (extent, groups) = tiling.reduce(&compare, &[left.start, right.start], left.len);
    let (counters, findings) = (program.bind(&running.memory), program.scratch(groups));
    // SAFETY: the extent is each view's, and there is room for the counters and for each group's findings.
    unsafe { program.launch(&compare, groups, Compare { extent, terms, left, right, counters, findings }) };

    let [left_size, right_size] = variant.sides.map(|side| side.size() as u32);
    let (findings, conclusion) = (findings.read_only(), counters.cast().slice(CONCLUSION_PLACE as u64, 1));
    let arguments =
        Conclude { groups: groups as u32, left_size, right_size, left, right, findings, conclusion };
    // SAFETY: each index in the findings is 0 or that of a pair which was read.
    unsafe { program.launch(&conclude, 1, arguments) };

    let mut words: Vec<u64> =
        executor.fetch(&mut program, counters.cast().read_only().slice(0, WORDS as u64))?;
    for (word, last) in words.iter_mut().zip(&mut running.last_read) {
        *word = word.wrapping_sub(std::mem::replace(last, *word));
    }
    let conclusion = &bytemuck::cast_slice(&words)[CONCLUSION_PLACE];
    let are_floats = Differences::steps(variant.sides[0], variant.sides[1]).is_some();
    Ok(decoded(left.len, &words, conclusion, measure, are_floats))
}

fn decoded(
    count: u64,
    counts: &[u64],
    found: &Conclusion,
    measure: ScalarType,
    are_floats: bool,
) -> Differences {
    let pair = |NamedPair { index, left, right }: &NamedPair| {
        PairAt::new(*index, RawValue::from_bytes(left), RawValue::from_bytes(right))
    };
    let ([distance, absolute, relative], [furthest, worst_abs, worst_rel, listed @ ..]) =
        (found.keys, &found.pairs);
    let mut all = Differences::default();
    let summary = &mut all.summary;
    (summary.count, summary.mismatches, summary.nans) =
        (count, counts[MISMATCHES], count.saturating_sub(counts[..Comparison::BINS].iter().sum()));
    summary.first_mismatch = (summary.mismatches > 0).then_some(listed[0].index);
    summary.max_ulps = distance.saturating_sub(are_floats.into());
    if summary.nans < count {
        summary.max_ulps_index = Some(furthest.index);
        summary.histogram = counts[..=Comparison::bin_of(summary.max_ulps)].to_vec();
    }
    all.worst_ulps = (summary.max_ulps > 0).then(|| pair(furthest));
    all.first_mismatches = (0..summary.mismatches).zip(listed).map(|(_, listed)| pair(listed)).collect();
    (all.nan_mismatches, all.infinity_mismatches) = (counts[NAN_MISMATCHES], counts[INFINITY_MISMATCHES]);
    (all.max_abs, all.worst_abs) = (measure.value_of(absolute), (absolute > 0).then(|| pair(worst_abs)));
    (all.max_rel, all.worst_rel) = (measure.value_of(relative), (relative > 0).then(|| pair(worst_rel)));
    all
}

//! A plan: the launches for each way of calling it, and the memory that they need.

use std::collections::HashMap;
use std::sync::Arc;

use wavelane_core::{
    Checked, DftProblem, DftRequest, DftStorage, Direction, PlanSummary, Queue, RawDftPlan, RawView, Result,
};

use super::codegen::Variant;
use super::launches::{Builder, Launches};
use super::limits::Limits;
use super::pass::{Digit, Pass};
use super::planner::{Planner, Schedule};
use super::tables::Table;
use crate::executor::Executor;
use crate::program::Program;
use crate::tuning::Machine;

pub(super) struct Plan {
    executor: Arc<Executor>,
    problem: DftProblem,
    summary: PlanSummary,
    /// By direction, and whether in place. A layout that cannot work in place has only two.
    calls: HashMap<(Direction, bool), Launches>,
}

impl Plan {
    pub(super) fn new(executor: &Arc<Executor>, problem: &DftProblem, machine: &Machine) -> Result<Self> {
        let limits = Limits::new(machine, problem.precision);
        // Before scheduling, whose work grows with the batch.
        let bins: u64 = problem.dimensions.iter().map(|dimension| dimension.spectrum_len as u64).product();
        expect_room(executor, bins * limits.element_bytes() as u64)?;

        let mut planner = Planner::new(limits);
        let placements: &[bool] =
            if problem.in_place_dimensions().is_ok() { &[false, true] } else { &[false] };
        let mut summary = PlanSummary::default();
        let mut schedules = Vec::new();
        for &in_place in placements {
            for direction in [Direction::Forward, Direction::Inverse] {
                let schedule = planner.schedule(problem, direction, in_place)?;
                let most =
                    if in_place { &mut summary.in_place_scratch_bytes } else { &mut summary.scratch_bytes };
                *most = (*most).max((schedule.scratch_bytes + schedule.staging_bytes) as u64);
                schedules.push(((direction, in_place), schedule));
            }
        }
        share_kernels(schedules.iter_mut().flat_map(|(_, schedule)| &mut schedule.passes).collect());
        let all: Vec<&Schedule> = schedules.iter().map(|(_, schedule)| schedule).collect();
        summary.passes = all[0].outline.clone();
        summary.table_bytes = table_bytes(&all, &planner.limits);
        if check_memory(executor, problem, &summary)? && all[0].scratch_bytes > 0 {
            // Asking now finds a shortage before the slow work, and leaves the first call nothing to allocate.
            let mut program = Program::default();
            program.scratch_elements(1, all[0].scratch_bytes as u64);
            executor.submit(program)?;
        }

        let mut builder = Builder::new(executor, machine, problem.precision, &all)?;
        let calls = schedules
            .iter()
            .map(|(call, schedule)| Ok((*call, builder.launches(schedule)?)))
            .collect::<Result<_>>()?;
        Ok(Self { executor: executor.clone(), problem: problem.clone(), summary, calls })
    }
}

/// Pads the digits of passes that differ in no other way, so that one kernel is compiled for them.
fn share_kernels(mut passes: Vec<&mut Pass>) {
    let mut most_digits = HashMap::new();
    passes.sort_by_key(|pass| std::cmp::Reverse(pass.digits.len()));
    for pass in passes {
        let count = *most_digits.entry(Variant::of(pass).without_digits()).or_insert(pass.digits.len());
        pass.digits.resize(count, Digit { count: 1, ..Digit::default() });
    }
}

fn table_bytes(schedules: &[&Schedule], limits: &Limits) -> u64 {
    let tables = schedules.iter().flat_map(|schedule| &schedule.passes).flat_map(Table::of).flatten();
    let distinct: std::collections::HashSet<Table> = tables.collect();
    distinct.iter().map(|table| (table.len() * limits.element_bytes()) as u64).sum()
}

fn expect_room(executor: &Executor, needed: u64) -> Result<()> {
    if needed > executor.kernels.machine.memory_bytes {
        return Err(executor.info().out_of_memory(needed));
    }
    Ok(())
}

/// Refuses a plan whose data, tables and scratch fit neither in place nor out of place, and says
/// whether they fit out of place.
fn check_memory(executor: &Executor, problem: &DftProblem, summary: &PlanSummary) -> Result<bool> {
    let scalar = problem.precision.size() as u64;
    let spectrum = problem.spectrum_span as u64 * 2 * scalar;
    let signal =
        problem.signal_span as u64 * scalar * if problem.storage == DftStorage::Real { 1 } else { 2 };
    let with = |more: u64| spectrum.saturating_add(summary.table_bytes).saturating_add(more);
    let out_of_place = with(signal.saturating_add(summary.scratch_bytes));
    let in_place = problem.in_place_dimensions().map_or(u64::MAX, |_| with(summary.in_place_scratch_bytes));
    expect_room(executor, out_of_place.min(in_place))?;

    let largest = spectrum / if problem.storage == DftStorage::Split { 2 } else { 1 };
    if largest > executor.kernels.machine.max_allocation_bytes {
        return Err(executor.info().out_of_memory(largest));
    }
    Ok(out_of_place <= executor.kernels.machine.memory_bytes)
}

impl RawDftPlan for Plan {
    fn summary(&self) -> &PlanSummary {
        &self.summary
    }

    fn execute(&self, request: &Checked<DftRequest>) -> Result<()> {
        request.expect_problem(&self.problem)?;
        let shared: Vec<RawView>;
        let signal = match &request.signal {
            Some(signal) => signal,
            None if self.problem.storage == DftStorage::Real => {
                shared = request.spectrum.iter().map(RawView::components).collect();
                &shared
            }
            None => &request.spectrum,
        };
        // The request's check refused a call in place with a layout that has no launches for it.
        let launches = &self.calls[&(request.direction, request.signal.is_none())];
        // SAFETY: the request was checked against this plan's own problem.
        self.executor.submit(unsafe { launches.program(signal, &request.spectrum) })
    }
}

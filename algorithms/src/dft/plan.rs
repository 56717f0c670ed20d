//! A schedule with its kernels compiled and its tables on the device, and the running of it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use wavelane_core::{
    Allocation, Argument, Checked, DftProblem, DftRequest, DftStorage, Direction, Kernel, PlanSummary,
    RawDftPlan, RawView, Result,
};

use super::codegen::Variant;
use super::geometry::Geometry;
use super::limits::Limits;
use super::pass::Place;
use super::planner::{Planner, Schedule};
use super::tables::Table;
use crate::runtime::Runtime;

struct Launch {
    kernel: Arc<Kernel>,
    groups: u32,
    geometry: Geometry,
    places: [Place; 2],
    tables: [Option<Arc<Allocation>>; 2],
}

/// One way of calling a plan.
pub(super) struct Program {
    launches: Vec<Launch>,
    scratch_bytes: usize,
    staging_bytes: usize,
}

/// Builds programs that share their kernels and tables.
pub(super) struct Builder<'a> {
    runtime: &'a Runtime,
    limits: &'a Limits,
    kernels: HashMap<Variant, Arc<Kernel>>,
    tables: HashMap<Table, Arc<Allocation>>,
}

impl<'a> Builder<'a> {
    /// Compiles the kernels of all `schedules`, side by side.
    pub(super) fn new(runtime: &'a Runtime, limits: &'a Limits, schedules: &[&Schedule]) -> Result<Self> {
        let kernels = std::thread::scope(|scope| {
            let mut compiling = HashMap::new();
            for pass in schedules.iter().flat_map(|schedule| &schedule.passes) {
                compiling.entry(Variant::of(pass)).or_insert_with_key(|variant| {
                    let variant = variant.clone();
                    scope.spawn(move || runtime.compile(&variant.source(limits)))
                });
            }
            let join = |thread: std::thread::ScopedJoinHandle<'_, _>| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            compiling.into_iter().map(|(variant, thread)| Ok((variant, join(thread)?))).collect::<Result<_>>()
        })?;
        Ok(Self { runtime, limits, kernels, tables: HashMap::new() })
    }

    fn table(&mut self, table: Option<Table>) -> Result<Option<Arc<Allocation>>> {
        let Some(table) = table else { return Ok(None) };
        Ok(Some(match self.tables.entry(table) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let uploaded = new.key().upload(self.runtime, self.limits.precision)?;
                new.insert(Arc::new(uploaded)).clone()
            }
        }))
    }

    pub(super) fn program(&mut self, schedule: &Schedule) -> Result<Program> {
        let mut launches = Vec::new();
        for pass in &schedule.passes {
            let [twiddles, convolution] = Table::of(pass);
            launches.push(Launch {
                kernel: self.kernels[&Variant::of(pass)].clone(),
                groups: (pass.lines().div_ceil(pass.lines_per_group(self.limits)) * pass.folds()) as u32,
                geometry: Geometry::new(pass, self.limits),
                places: [pass.source.place, pass.target.place],
                tables: [self.table(twiddles)?, self.table(convolution)?],
            });
        }
        Ok(Program { launches, scratch_bytes: schedule.scratch_bytes, staging_bytes: schedule.staging_bytes })
    }
}

impl Program {
    /// Queues every launch.
    ///
    /// # Safety
    ///
    /// The views have the types and lengths of the problem that the program was scheduled for.
    pub(super) unsafe fn run(
        &self,
        runtime: &Runtime,
        signal: &[RawView],
        spectrum: &[RawView],
    ) -> Result<()> {
        let borrow = |bytes| (bytes > 0).then(|| runtime.scratch(bytes)).transpose();
        let (staging, scratch) = (borrow(self.staging_bytes)?, borrow(self.scratch_bytes)?);
        // The real and the imaginary parts, which are one view unless they are split.
        let parts = |place| {
            let (views, borrowed) = match place {
                Place::Signal => (signal, None),
                Place::Spectrum => (spectrum, None),
                Place::Staging => (spectrum, staging.as_deref()),
                Place::Scratch => (spectrum, scratch.as_deref()),
            };
            [0, views.len() - 1].map(|part| {
                borrowed.map_or((views[part].allocation(), views[part].offset()), |memory| (memory, 0))
            })
        };
        for launch in &self.launches {
            let [source, target] = launch.places.map(parts);
            let geometry = launch.geometry.bytes([source, target].map(|side| side.map(|(_, start)| start)));
            // A table that the pass lacks is never read, so any buffer can stand in.
            let [twiddles, convolution] =
                launch.tables.each_ref().map(|table| table.as_deref().unwrap_or(source[0].0));
            let buffers = [source[0].0, source[1].0, target[0].0, target[1].0, twiddles, convolution];
            let arguments: Vec<_> =
                [Argument::Value(&geometry)].into_iter().chain(buffers.map(Argument::Memory)).collect();
            // SAFETY: the arguments are `PASS_PARAMETERS`. The planner keeps each pass inside the
            // problem's spans, which the caller vouches for, and inside the scratch that it asked for.
            unsafe { runtime.launch(&launch.kernel, launch.groups, &arguments) }?;
        }
        Ok(())
    }
}

pub(super) struct Plan {
    runtime: Arc<Runtime>,
    problem: DftProblem,
    summary: PlanSummary,
    /// By direction, and whether in place. A layout that cannot work in place has only two.
    programs: HashMap<(Direction, bool), Program>,
}

impl Plan {
    pub(super) fn new(runtime: &Arc<Runtime>, problem: &DftProblem, limits: Limits) -> Result<Self> {
        // Before scheduling, whose work grows with the batch.
        let bins: u64 = problem.dimensions.iter().map(|dimension| dimension.spectrum_len as u64).product();
        expect_room(runtime, bins * limits.element_bytes() as u64)?;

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
        let all: Vec<&Schedule> = schedules.iter().map(|(_, schedule)| schedule).collect();
        summary.passes = all[0].outline.clone();
        summary.table_bytes = table_bytes(&all, &planner.limits);
        if check_memory(runtime, problem, &summary)? && all[0].scratch_bytes > 0 {
            // Asking now finds a shortage before the slow work, and leaves the first call nothing to allocate.
            runtime.scratch(all[0].scratch_bytes)?;
        }

        let mut builder = Builder::new(runtime, &planner.limits, &all)?;
        let programs = schedules
            .iter()
            .map(|(call, schedule)| Ok((*call, builder.program(schedule)?)))
            .collect::<Result<_>>()?;
        Ok(Self { runtime: runtime.clone(), problem: problem.clone(), summary, programs })
    }
}

fn table_bytes(schedules: &[&Schedule], limits: &Limits) -> u64 {
    let tables = schedules.iter().flat_map(|schedule| &schedule.passes).flat_map(Table::of).flatten();
    let distinct: std::collections::HashSet<Table> = tables.collect();
    distinct.iter().map(|table| (table.len() * limits.element_bytes()) as u64).sum()
}

fn expect_room(runtime: &Runtime, needed: u64) -> Result<()> {
    if needed > runtime.capabilities.memory_bytes {
        return Err(runtime.device.info().out_of_memory(needed));
    }
    Ok(())
}

/// Refuses a plan whose data, tables and scratch fit neither in place nor out of place, and says
/// whether they fit out of place.
fn check_memory(runtime: &Runtime, problem: &DftProblem, summary: &PlanSummary) -> Result<bool> {
    let scalar = problem.precision.size() as u64;
    let spectrum = problem.spectrum_span as u64 * 2 * scalar;
    let signal =
        problem.signal_span as u64 * scalar * if problem.storage == DftStorage::Real { 1 } else { 2 };
    let with = |more: u64| spectrum.saturating_add(summary.table_bytes).saturating_add(more);
    let out_of_place = with(signal.saturating_add(summary.scratch_bytes));
    let in_place = problem.in_place_dimensions().map_or(u64::MAX, |_| with(summary.in_place_scratch_bytes));
    expect_room(runtime, out_of_place.min(in_place))?;

    let largest = spectrum / if problem.storage == DftStorage::Split { 2 } else { 1 };
    if largest > runtime.capabilities.max_allocation_bytes {
        return Err(runtime.device.info().out_of_memory(largest));
    }
    Ok(out_of_place <= runtime.capabilities.memory_bytes)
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
        // The request's check refused a call in place with a layout that has no program for it.
        let program = &self.programs[&(request.direction, request.signal.is_none())];
        // SAFETY: the request was checked against this plan's own problem.
        unsafe { program.run(&self.runtime, signal, &request.spectrum) }
    }
}

//! A schedule with its kernels compiled and its tables on the device, which lacks only a call's buffers.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use wavelane_core::{Allocation, RawView, Result, ScalarType};

use super::codegen::Variant;
use super::geometry::Numbers;
use super::kernel::Transform;
use super::limits::Limits;
use super::pass::Place;
use super::planner::Schedule;
use super::tables::Table;
use crate::executor::Executor;
use crate::kernel::Compiled;
use crate::program::Program;
use crate::tuning::Machine;

struct Launch {
    kernel: Compiled<Transform>,
    groups: u64,
    numbers: Numbers,
    places: [Place; 2],
    tables: [Option<Allocation>; 2],
}

/// One way of calling a plan.
pub(super) struct Launches {
    all: Vec<Launch>,
    scratch_bytes: usize,
    staging_bytes: usize,
}

/// Builds launches that share their kernels and tables.
pub(super) struct Builder<'a> {
    executor: &'a Executor,
    limits: Limits,
    kernels: HashMap<Variant, Compiled<Transform>>,
    tables: HashMap<Table, Allocation>,
}

impl<'a> Builder<'a> {
    /// Compiles the kernels of all `schedules`, side by side.
    pub(super) fn new(
        executor: &'a Executor,
        machine: &Machine,
        precision: ScalarType,
        schedules: &[&Schedule],
    ) -> Result<Self> {
        let kernels = std::thread::scope(|scope| {
            let mut compiling = HashMap::new();
            for pass in schedules.iter().flat_map(|schedule| &schedule.passes) {
                compiling.entry(Variant::of(pass)).or_insert_with_key(|variant| {
                    let variant = (variant.clone(), precision);
                    scope.spawn(move || executor.kernels.compile(&variant, machine))
                });
            }
            let join = |thread: std::thread::ScopedJoinHandle<'_, _>| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            compiling.into_iter().map(|(variant, thread)| Ok((variant, join(thread)?))).collect::<Result<_>>()
        })?;
        Ok(Self { executor, limits: Limits::new(machine, precision), kernels, tables: HashMap::new() })
    }

    fn table(&mut self, table: Option<Table>) -> Result<Option<Allocation>> {
        let Some(table) = table else { return Ok(None) };
        Ok(Some(match self.tables.entry(table) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let uploaded = new.key().upload(self.executor, self.limits.precision)?;
                new.insert(uploaded).clone()
            }
        }))
    }

    pub(super) fn launches(&mut self, schedule: &Schedule) -> Result<Launches> {
        let mut all = Vec::new();
        for pass in &schedule.passes {
            let [twiddles, convolution] = Table::of(pass);
            all.push(Launch {
                kernel: self.kernels[&Variant::of(pass)].clone(),
                groups: (pass.lines().div_ceil(pass.lines_per_group(&self.limits)) * pass.decimation_factor())
                    as u64,
                numbers: Numbers::new(pass, &self.limits),
                places: [pass.source.place, pass.target.place],
                tables: [self.table(twiddles)?, self.table(convolution)?],
            });
        }
        Ok(Launches { all, scratch_bytes: schedule.scratch_bytes, staging_bytes: schedule.staging_bytes })
    }
}

impl Launches {
    /// # Safety
    ///
    /// The views have the types and lengths of the problem that was scheduled.
    pub(super) unsafe fn program(&self, signal: &[RawView], spectrum: &[RawView]) -> Program {
        let mut program = Program::default();
        // The real and the imaginary parts, which are one view unless they are split.
        let [signal, spectrum] =
            [signal, spectrum].map(|views| [0, views.len() - 1].map(|part| program.output(&views[part])));
        let [staging, scratch] = [self.staging_bytes, self.scratch_bytes].map(|bytes| {
            [if bytes > 0 { program.scratch_elements(1, bytes as u64) } else { Default::default() }; 2]
        });
        for launch in &self.all {
            let [source, target] = launch.places.map(|place| match place {
                Place::Signal => signal,
                Place::Spectrum => spectrum,
                Place::Staging => staging,
                Place::Scratch => scratch,
            });
            let [twiddles, convolution] = launch
                .tables
                .each_ref()
                .map(|table| table.as_ref().map(|table| program.bind(table)).unwrap_or_default());
            let arguments = Transform {
                numbers: launch.numbers.starting_at([source, target].map(|side| side.map(|part| part.start))),
                source: source[0].base.read_only(),
                source_imaginary: source[1].base.read_only(),
                target: target[0].base,
                target_imaginary: target[1].base,
                twiddles,
                convolution,
            };
            // SAFETY: the planner keeps each pass inside the problem's spans, which the caller vouches for, and
            // inside the scratch that it asked for.
            unsafe { program.launch(&launch.kernel, launch.groups, arguments) };
        }
        program
    }
}

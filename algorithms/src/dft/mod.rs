//! Fourier transforms of any length and shape.
//!
//! The `planner` turns a problem into passes with no device, `codegen` turns each pass into
//! source around the bodies in `kernels/`, and `plan` compiles and launches them.

mod codegen;
mod factors;
mod geometry;
mod limits;
mod pass;
mod plan;
mod planner;
mod roots;
mod tables;
mod tile;

use std::collections::HashSet;

use wavelane_core::{
    Capabilities, Checked, Dft, DftProblem, DftShape, DftStorage, Direction, KernelSource, NativeQueue,
    RawDftPlan, Result, ScalarType,
};

use self::codegen::Variant;
use self::limits::Limits;
use self::plan::Plan;
use self::planner::Planner;
use crate::DeviceBackend;

impl Dft for DeviceBackend {
    fn plan(&self, problem: &Checked<DftProblem>) -> Result<Box<dyn RawDftPlan>> {
        let runtime = &self.runtime;
        runtime.info.require(wavelane_core::ElementType::Scalar(problem.precision))?;
        // On one card, a launch through OpenCL takes about twice as long as one through HIP, or more.
        let launches_slowly = matches!(runtime.device.native(), Some(NativeQueue::OpenCl { .. }));
        let limits =
            |device: &Capabilities| Limits { launches_slowly, ..Limits::new(device, problem.precision) };
        let plan = runtime.fitting(|device| Plan::new(runtime, problem, limits(device)))?;
        Ok(Box::new(plan))
    }
}

/// The kernels of some transforms that between them take every path through the bodies.
pub(crate) fn representative_kernels(precision: ScalarType, device: &Capabilities) -> Vec<KernelSource> {
    use {DftStorage::*, Direction::*};
    let mut planner = Planner::new(Limits::new(device, precision));
    let transforms = [
        (DftShape::new([1 << planner.limits.longest_alone().ilog2()]), Interleaved, Forward),
        (
            DftShape::new([3 << (planner.limits.longest_alone().ilog2() - 1)]).batch(1024),
            Interleaved,
            Forward,
        ),
        (DftShape::new([4096, 4096]).axes([0]), Interleaved, Forward),
        (DftShape::new([17]), Interleaved, Forward),
        (DftShape::new([1000]), Split, Forward),
        (DftShape::new([4096]), Interleaved, Forward),
        (DftShape::new([1 << 16]), Interleaved, Forward),
        (DftShape::new([1009]), Interleaved, Forward),
        (DftShape::new([65_537]), Interleaved, Forward),
        (DftShape::new([512]), Real, Forward),
        (DftShape::new([512]), Real, Inverse),
        (DftShape::new([74]), Real, Forward),
        (DftShape::new([45]), Real, Inverse),
        (DftShape::new([100]).direct(), Interleaved, Forward),
    ];
    let schedules = transforms.map(|(shape, storage, direction)| {
        planner.schedule(&*shape.check(precision, storage)?, direction, false)
    });
    let mut seen = HashSet::new();
    let variants = schedules.iter().flatten().flat_map(|schedule| &schedule.passes).map(Variant::of);
    variants
        .filter(|variant| seen.insert(variant.clone()))
        .map(|variant| variant.source(&planner.limits))
        .collect()
}

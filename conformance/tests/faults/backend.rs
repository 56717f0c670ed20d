//! The CPU backend with one planted fault.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use bytemuck::Pod;
use wavelane_core::*;
use wavelane_cpu_backend::CpuBackend;

/// Most spoil only the element type of the test that is meant to catch them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    DirtyAllocation,
    ComponentwiseProduct,
    FusedProduct,
    ConjugateKeepsSign,
    MagnitudeThroughF32,
    MultiplyAddThroughF32,
    UnscaledDivision,
    WritesPastTheEnd,
    EmptyHasAnExtremum,
    LastTieWins,
    IndexFromTheAllocation,
    StartingValueLeaks,
    KeyIgnored,
    LengthNotScaled,
    OneStrategyWrong,
    RowIndexFromTheColumns,
    DropsPartialGroup,
    ExclusiveLimit,
    LimitOneTooWide,
    LimitCutTo32Bits,
    ZerosApart,
    PaddingLeaks,
    MeanTruncatedBeforeVariance,
    SumIn32Bits,
    SumsInAnotherOrder,
    GroupsInAnotherOrder,
    EdgeInTheLowerBin,
    MeanSummedInF32,
    VarianceFromRawSquares,
    MedianOneTooFar,
    Panics,
    RefusesToSort,
    UnstableSort,
    SortPutsNegativeNansFirst,
    RunningSumInSequence,
    TopKTakesTheLastTie,
    StrayIndexUnreported,
    ConversionWraps,
    ExpressionsThroughF32,
    LineMeansOneStepOff,
    IndexProductOverflows,
    PlainSumInF32,
    ForgetsABitNowAndThen,
    TransformThroughF32,
    TransformErrsByTenEpsilons,
    InverseWrongAtOneLength,
    TransformSpoilsInput,
    TransformFillsGaps,
    NanLeaksAcrossBatch,
    LinesErrByTwentyEpsilons,
    ConvolutionNotScaled,
    PowersScaledInF32,
}

#[derive(Clone)]
pub struct Faulty {
    pub cpu: Arc<CpuBackend>,
    pub info: DeviceInfo,
    pub fault: Fault,
    copies: Arc<AtomicU32>,
}

impl Faulty {
    pub fn new(fault: Fault) -> Self {
        let cpu = Arc::new(CpuBackend::new().unwrap());
        Self { info: cpu.info().clone(), cpu, fault, copies: Arc::default() }
    }

    pub fn load<T: Pod>(&self, view: &RawView) -> Vec<T> {
        let mut values = vec![T::zeroed(); view.byte_range().len() / size_of::<T>()];
        self.read(view.allocation(), view.byte_range().start, bytemuck::cast_slice_mut(&mut values)).unwrap();
        values
    }

    pub fn store<T: Pod>(&self, view: &RawView, values: &[T]) -> Result<()> {
        self.write(view.allocation(), view.byte_range().start, bytemuck::cast_slice(values))
    }

    pub fn edit(&self, view: &RawView, change: impl FnOnce(&mut [f64])) -> Result<()> {
        let mut scalars = self.load(view);
        change(&mut scalars);
        self.store(view, &scalars)
    }
}

impl Backend for Faulty {
    fn queue(&self) -> &dyn Queue {
        self
    }
    fn axis_reductions(&self) -> Option<&dyn AxisReductions> {
        Some(self)
    }
    fn dft(&self) -> &dyn Dft {
        self
    }
    fn extrema(&self) -> &dyn Extrema {
        self
    }
    fn float_eq(&self) -> &dyn FloatEq {
        self
    }
    fn statistics(&self) -> &dyn Statistics {
        self
    }

    fn sort(&self) -> &dyn Sort {
        self
    }

    fn line_ops(&self) -> Option<&dyn LineOps> {
        Some(self)
    }

    fn signal_ops(&self) -> Option<&dyn SignalOps> {
        Some(self)
    }

    fn array_ops(&self) -> &dyn ArrayOps {
        self
    }
}

impl Queue for Faulty {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }
    fn owner(&self) -> Owner {
        self.cpu.owner()
    }
    fn allocate(&self, bytes: usize) -> Result<Allocation> {
        let allocation = self.cpu.allocate(bytes)?;
        if self.fault == Fault::DirtyAllocation && bytes > 0 {
            self.write(&allocation, bytes - 1, &[1])?;
        }
        Ok(allocation)
    }
    fn write(&self, to: &Allocation, offset: usize, data: &[u8]) -> Result<()> {
        self.cpu.write(to, offset, data)
    }
    fn read(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()> {
        self.cpu.read(from, offset, data)
    }
    fn copy(
        &self,
        from: &Allocation,
        start: usize,
        to: &Allocation,
        offset: usize,
        bytes: usize,
    ) -> Result<()> {
        self.cpu.copy(from, start, to, offset, bytes)?;
        if self.fault == Fault::ForgetsABitNowAndThen && self.copies.fetch_add(1, Ordering::Relaxed) == 40 {
            let mut byte = [0];
            self.read(to, offset, &mut byte)?;
            self.write(to, offset, &[byte[0] ^ 1])?;
        }
        Ok(())
    }
    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.cpu.time(work)
    }
}

impl ArrayOps for Faulty {
    fn fill(&self, request: &Checked<FillRequest>) -> Result<()> {
        self.cpu.fill(request)
    }

    fn copy_strided(&self, request: &Checked<CopyRequest>) -> Result<()> {
        self.cpu.copy_strided(request)
    }

    /// A test is run with the fault that is meant for it, so the number of inputs and their type tell the operation.
    fn evaluate(&self, request: &Checked<EvaluateRequest>) -> Result<()> {
        type Z = Complex<f64>;
        let inputs = Vec::from_iter(request.values.operands.iter().flat_map(|own| &own.memory));
        let output = request.output.memory.as_ref().unwrap();
        let pairwise = |formula: fn(Z, Z) -> Z| {
            let pairs = self.load(inputs[0]).into_iter().zip(self.load(inputs[inputs.len() - 1]));
            self.store(output, &pairs.map(|(a, b)| formula(a, b)).collect::<Vec<_>>())
        };
        match (self.fault, inputs.len()) {
            (Fault::ComponentwiseProduct, 2) => pairwise(|a, b| Z::new(a.re * b.re, a.im * b.im)),
            (Fault::FusedProduct, 2) => pairwise(|a, b| Z::new(a.re.mul_add(b.re, -a.im * b.im), (a * b).im)),
            (Fault::ConjugateKeepsSign, 1) => pairwise(|a, _| a),
            (Fault::UnscaledDivision, 2) => pairwise(|a, b| a / b),
            (Fault::MagnitudeThroughF32 | Fault::MultiplyAddThroughF32 | Fault::ExpressionsThroughF32, _)
                if output.element().scalar() == ScalarType::F64 =>
            {
                self.cpu.evaluate(request)?;
                self.edit(output, through_f32)
            }
            (Fault::ConversionWraps, _) if output.element() == u8::TYPE => self
                .store(output, &Vec::from_iter(self.load::<i16>(inputs[0]).iter().map(|&value| value as u8))),
            (Fault::WritesPastTheEnd, _) => {
                self.cpu.evaluate(request)?;
                self.write(output.allocation(), output.byte_range().end, &[0])
            }
            _ => self.cpu.evaluate(request),
        }
    }
}

impl AxisReductions for Faulty {
    fn line_moments(&self, request: &Checked<LineMomentsRequest>) -> Result<()> {
        self.cpu.line_moments(request)?;
        let means = request.figures[Figure::Mean as usize]
            .as_ref()
            .filter(|_| self.fault == Fault::LineMeansOneStepOff);
        means.map_or(Ok(()), |means| {
            self.edit(means, |means| means.iter_mut().for_each(|mean| *mean = mean.next_up()))
        })
    }

    fn line_extrema(&self, request: &Checked<LineExtremaRequest>) -> Result<()> {
        self.cpu.line_extrema(request)
    }

    fn line_counts(&self, request: &Checked<LineCountRequest>) -> Result<()> {
        self.cpu.line_counts(request)
    }

    fn row_quantiles(&self, request: &Checked<RowQuantilesRequest>) -> Result<()> {
        self.cpu.row_quantiles(request)
    }
}

fn through_f32(scalars: &mut [f64]) {
    scalars
        .iter_mut()
        .filter(|scalar| !scalar.is_nan())
        .for_each(|scalar| *scalar = f64::from(*scalar as f32));
}

impl Faulty {
    /// Sums bin `k` of an f32 transform, with this `product` of indices and this `rounding` of sums.
    fn redo_bin(
        &self,
        input: &RawView,
        output: &RawView,
        k: usize,
        product: fn(i32, i32) -> f64,
        rounding: fn(f64) -> f64,
    ) -> Result<()> {
        let (len, mut sum) = (input.len() as f64, [0.0; 2]);
        for (j, [re, im]) in (0..).zip(self.load::<[f32; 2]>(input).into_iter().map(|z| z.map(f64::from))) {
            let (sin, cos) = (-std::f64::consts::TAU * (product(j, k as i32) % len) / len).sin_cos();
            sum = [sum[0] + re * cos - im * sin, sum[1] + re * sin + im * cos].map(rounding);
        }
        self.store(&output.slice(k..=k)?, &sum.map(|part| part as f32))
    }
}

struct FaultyPlan(Faulty, Box<dyn RawDftPlan>);

impl Dft for Faulty {
    fn plan(&self, problem: &Checked<DftProblem>) -> Result<Box<dyn RawDftPlan>> {
        Ok(Box::new(FaultyPlan(self.clone(), self.cpu.plan(problem)?)))
    }
}

impl RawDftPlan for FaultyPlan {
    fn summary(&self) -> &PlanSummary {
        self.1.summary()
    }

    fn execute(&self, request: &Checked<DftRequest>) -> Result<()> {
        self.1.execute(request)?;
        let (backend, forward) = (&self.0, request.direction == Direction::Forward);
        let (signal, spectrum) =
            (&request.signal.as_ref().unwrap_or(&request.spectrum)[0], &request.spectrum[0]);
        let (input, output) = if forward { (signal, spectrum) } else { (spectrum, signal) };
        match backend.fault {
            Fault::TransformThroughF32 => backend.edit(output, through_f32),
            Fault::TransformErrsByTenEpsilons => backend.edit(output, |scalars| {
                scalars.iter_mut().for_each(|scalar| *scalar *= 1.0 + 10.0 * f64::EPSILON)
            }),
            Fault::InverseWrongAtOneLength if !forward && request.problem.dimensions[1].signal_len == 606 => {
                backend.edit(output, |scalars| scalars[605] += 1e-9)
            }
            // Only the bin where each fault shows most is summed again, since N² terms are slow.
            Fault::IndexProductOverflows => backend.redo_bin(
                input,
                output,
                input.len() - 1,
                |j, k| f64::from(j.wrapping_mul(k)),
                |sum| sum,
            ),
            Fault::PlainSumInF32 => backend.redo_bin(input, output, 0, |_, _| 0.0, |sum| (sum as f32).into()),
            Fault::TransformSpoilsInput if request.signal.is_some() => backend.store(input, &[0.5f64]),
            Fault::TransformFillsGaps => backend.edit(output, |scalars| {
                scalars.iter_mut().filter(|scalar| scalar.is_nan()).for_each(|gap| *gap = 0.0)
            }),
            Fault::NanLeaksAcrossBatch => backend.edit(output, |scalars| {
                let nothing = 0.0 * scalars.iter().sum::<f64>();
                scalars.iter_mut().for_each(|scalar| *scalar += nothing);
            }),
            _ => Ok(()),
        }
    }
}

//! The CPU backend with one planted fault.

use std::sync::Arc;
use std::time::Duration;

use bytemuck::Pod;
use wavelane_core::*;
use wavelane_cpu_backend::CpuBackend;

/// Each spoils f64 work, where it depends on the type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    DirtyAllocation,
    ComponentwiseProduct,
    FusedProduct,
    ConjugateKeepsSign,
    MagnitudeThroughF32,
    UnscaledDivision,
    WritesPastTheEnd,
    LastTieWins,
    DropsPartialGroup,
    ExclusiveLimit,
    LimitCutTo32Bits,
    MeanSummedInF32,
    VarianceFromRawSquares,
    MedianOneTooFar,
    Panics,
    TransformThroughF32,
    TransformErrsByTenEpsilons,
    InverseWrongAtOneLength,
    TransformSpoilsInput,
    TransformFillsGaps,
    NanLeaksAcrossBatch,
}

#[derive(Clone)]
pub struct Faulty {
    cpu: Arc<CpuBackend>,
    pub info: DeviceInfo,
    fault: Fault,
}

impl Faulty {
    pub fn new(fault: Fault) -> Self {
        let cpu = Arc::new(CpuBackend::new().unwrap());
        Self { info: cpu.info().clone(), cpu, fault }
    }

    fn load<T: Pod>(&self, view: &RawView) -> Vec<T> {
        let mut values = vec![T::zeroed(); view.byte_range().len() / size_of::<T>()];
        self.read(view.allocation(), view.byte_range().start, bytemuck::cast_slice_mut(&mut values)).unwrap();
        values
    }

    fn store<T: Pod>(&self, view: &RawView, values: &[T]) -> Result<()> {
        self.write(view.allocation(), view.byte_range().start, bytemuck::cast_slice(values))
    }

    fn edit(&self, view: &RawView, change: impl FnOnce(&mut [f64])) -> Result<()> {
        let mut scalars = self.load(view);
        change(&mut scalars);
        self.store(view, &scalars)
    }
}

impl Backend for Faulty {
    fn queue(&self) -> &dyn Queue {
        self
    }
    fn complex_ops(&self) -> &dyn ComplexOps {
        self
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
        &*self.cpu
    }

    fn array_ops(&self) -> &dyn ArrayOps {
        &*self.cpu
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
        self.cpu.copy(from, start, to, offset, bytes)
    }
    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.cpu.time(work)
    }
}

impl ComplexOps for Faulty {
    fn apply(&self, request: &Checked<ComplexRequest>) -> Result<()> {
        type Z = Complex<f64>;
        let (inputs, output) = (&request.inputs, &request.output);
        let pairwise = |formula: fn(Z, Z) -> Z| {
            let pairs = self.load(&inputs[0]).into_iter().zip(self.load(&inputs[inputs.len() - 1]));
            self.store(output, &pairs.map(|(a, b)| formula(a, b)).collect::<Vec<_>>())
        };
        match (self.fault, request.op) {
            (Fault::ComponentwiseProduct, ComplexOp::Mul) => {
                pairwise(|a, b| Z::new(a.re * b.re, a.im * b.im))
            }
            (Fault::FusedProduct, ComplexOp::Mul) => {
                pairwise(|a, b| Z::new(a.re.mul_add(b.re, -a.im * b.im), (a * b).im))
            }
            (Fault::ConjugateKeepsSign, ComplexOp::Conj) => pairwise(|a, _| a),
            (Fault::UnscaledDivision, ComplexOp::DivScaled) => pairwise(|a, b| a / b),
            (Fault::MagnitudeThroughF32, ComplexOp::Abs) => {
                self.cpu.apply(request)?;
                self.edit(output, through_f32)
            }
            (Fault::WritesPastTheEnd, _) => {
                self.cpu.apply(request)?;
                self.write(output.allocation(), output.byte_range().end, &[0])
            }
            _ => self.cpu.apply(request),
        }
    }
}

fn through_f32(scalars: &mut [f64]) {
    scalars
        .iter_mut()
        .filter(|scalar| !scalar.is_nan())
        .for_each(|scalar| *scalar = f64::from(*scalar as f32));
}

impl Extrema for Faulty {
    fn min_max_of_rows(&self, request: &Checked<RowExtremaRequest>) -> Result<()> {
        self.cpu.min_max_of_rows(request)
    }

    fn min_max(&self, request: &Checked<ExtremaRequest>) -> Result<Option<MinMax<RawValue>>> {
        let mut changed = (**request).clone();
        if self.fault == Fault::DropsPartialGroup && request.input.len() > 256 {
            changed.input = request.input.slice(..request.input.len() / 256 * 256)?;
        }
        let mut found = self.cpu.min_max(&changed.check(self)?)?;
        if let (Fault::LastTieWins, Some(MinMax { max, .. })) = (self.fault, &mut found) {
            let last =
                self.load::<f64>(&request.input).iter().rposition(|&value| value == max.value.get::<f64>());
            max.index = last.map_or(max.index, |last| last as u64);
        }
        Ok(found)
    }
}

impl FloatEq for Faulty {
    fn distances(&self, request: &Checked<DistanceRequest>) -> Result<()> {
        self.cpu.distances(request)
    }

    fn mask(&self, request: &Checked<MaskRequest>) -> Result<()> {
        let mut changed = (**request).clone();
        if self.fault == Fault::ExclusiveLimit {
            changed.pairs.tolerance.ulps = request.pairs.tolerance.ulps.saturating_sub(1);
        }
        self.cpu.mask(&changed.check(self)?)
    }

    fn compare(&self, request: &Checked<CompareRequest>) -> Result<Comparison> {
        let mut changed = (**request).clone();
        if self.fault == Fault::LimitCutTo32Bits {
            changed.tolerance.ulps &= u64::from(u32::MAX);
        }
        self.cpu.compare(&changed.check(self)?)
    }
}

impl Statistics for Faulty {
    fn count_ranks(&self, request: &Checked<CountRequest>) -> Result<Vec<u64>> {
        self.cpu.count_ranks(request)
    }

    fn summarize(&self, request: &Checked<StatisticsRequest>) -> Result<RawSummaries> {
        let mut raw = self.cpu.summarize(request)?;
        let (ScalarType::F64, None, Some(ranks)) =
            (request.input.element().scalar(), &request.groups, raw.moments.first().and_then(Moments::ranks))
        else {
            return Ok(raw);
        };
        let mut values: Vec<f64> = self.load(&request.input);
        values.retain(|value| !value.is_nan());
        let mut sums = FloatSums::of_lane(values.iter().copied(), 0);
        match self.fault {
            Fault::MeanSummedInF32 => sums.sum = values.iter().map(|&value| value as f32).sum::<f32>().into(),
            Fault::VarianceFromRawSquares => {
                (sums.centre, sums.offsets, sums.squares) =
                    (0.0, sums.sum, values.iter().map(|value| value * value).sum());
            }
            Fault::MedianOneTooFar
                if values.len() > 2 && values.len().is_multiple_of(2) && raw.neighbours.len() > 1 =>
            {
                values.sort_by(f64::total_cmp);
                raw.neighbours[1] =
                    [0, 1].map(|step| ScalarType::F64.rank_of(values[values.len() / 2 + step].to_bits()));
                return Ok(raw);
            }
            Fault::Panics => panic!("planted"),
            _ => return Ok(raw),
        }
        raw.moments[0] = Moments::of_floats(ScalarType::F64, request.input.len() as u64, ranks, sums);
        Ok(raw)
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

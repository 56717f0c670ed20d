//! The faults in signal processing.

use wavelane_core::*;

use crate::backend::{Fault, Faulty};

struct FaultyLines(Faulty, Box<dyn RawLineTransform>);

impl SignalOps for Faulty {
    fn cost(&self, transform: &LineTransform) -> Option<f64> {
        self.cpu.cost(transform)
    }

    fn plan_lines(&self, transform: &Checked<LineTransform>) -> Result<Box<dyn RawLineTransform>> {
        Ok(Box::new(FaultyLines(self.clone(), self.cpu.plan_lines(transform)?)))
    }
}

impl RawLineTransform for FaultyLines {
    fn filter_factors(&self) -> &[usize] {
        self.1.filter_factors()
    }

    fn execute(&self, request: &Checked<LineRequest>) -> Result<()> {
        self.1.execute(request)?;
        let factor = match (self.0.fault, request.transform.method) {
            (Fault::LinesErrByTwentyEpsilons, _) => 1.0 + 20.0 * f64::EPSILON,
            (Fault::ConvolutionNotScaled, LineMethod::Convolution) => request.transform.length as f64,
            (Fault::PowersScaledInF32, LineMethod::Power) => 1.0 + f64::from(f32::EPSILON),
            _ => return Ok(()),
        };
        self.0.edit(request.output[0].operands[0].memory.as_ref().unwrap(), |scalars| {
            scalars.iter_mut().filter(|scalar| scalar.is_finite()).for_each(|scalar| *scalar *= factor)
        })
    }
}

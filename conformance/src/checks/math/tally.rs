//! Keeps the worst errors of one function, and gives the verdict on them.

use wavelane_core::DeviceInfo;
use wavelane_core::ScalarType::{self, F32};

use super::limits::limit;
use crate::bits::Bits;
use crate::case::Case;
use crate::context::Context;
use crate::failure::{Failure, Verdict, difference};
use crate::oracle::math::{Function, Truth};
use crate::{Accuracy, Limit, Unit};

/// One result, and its errors.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub arguments: [f64; 3],
    obtained: u64,
    truth: Truth,
    pub ulps: f64,
    /// In the function's other unit.
    other: f64,
    wrong_zero: bool,
}

impl Trial {
    pub fn is_near_power_of_two(&self) -> bool {
        self.truth.value.to_bits().wrapping_add(64) % (1 << 52) <= 128
    }
}

pub(super) struct Tally {
    pub ty: ScalarType,
    pub function: Function,
    pub inputs: u64,
    limit: Option<Limit>,
    flushes: bool,
    in_ulps: Option<Trial>,
    in_other: Option<Trial>,
    wrong_zero: Option<Trial>,
    by_magnitude: Vec<f64>,
}

impl Tally {
    pub fn new(device: &DeviceInfo, ty: ScalarType, function: Function) -> Self {
        Self {
            ty,
            function,
            inputs: 0,
            limit: limit(device, ty, function),
            flushes: ty == F32 && !device.capabilities.f32_subnormals,
            in_ulps: None,
            in_other: None,
            wrong_zero: None,
            by_magnitude: vec![0.0; if ty == F32 && function.arity() == 1 { 64 } else { 0 }],
        }
    }

    /// A device that flushes may take any subnormal argument as a zero, and give one for a
    /// subnormal result. Such zeros have either sign. The kindest reading counts.
    pub fn trial(&self, arguments: [f64; 3], obtained: u64) -> Trial {
        let is_subnormal =
            |value: f64| self.flushes && value != 0.0 && value.abs() < f32::MIN_POSITIVE.into();
        let mut readings = vec![arguments];
        for index in (0..self.function.arity()).filter(|&index| is_subnormal(arguments[index])) {
            for mut reading in readings.clone() {
                readings.extend([0.0, -0.0].map(|zero| {
                    reading[index] = zero;
                    reading
                }));
            }
        }
        let result = self.ty.decode(obtained);
        let judged = readings.into_iter().map(|reading| {
            let truth = self.function.truth(self.ty, reading);
            let (ulps, steps) = if result == 0.0 && is_subnormal(truth.value) {
                (0.0, 0.0)
            } else {
                (truth.ulps(result), truth.steps(result))
            };
            let other = match self.function.is_native() {
                true if arguments[0].abs() <= std::f64::consts::PI => {
                    if result.is_nan() {
                        f64::INFINITY
                    } else {
                        (result - truth.value).abs()
                    }
                }
                true => 0.0,
                false => steps,
            };
            let signed = !self.flushes && !self.function.is_native();
            let wrong_zero =
                signed && result == 0.0 && truth.value == 0.0 && result.to_bits() != truth.value.to_bits();
            Trial { arguments, obtained, truth, ulps, other, wrong_zero }
        });
        judged.min_by(|a, b| a.ulps.total_cmp(&b.ulps)).expect("the arguments themselves are a reading")
    }

    pub fn add(&mut self, trial: &Trial) {
        if self.in_ulps.is_none_or(|worst| trial.ulps > worst.ulps) {
            self.in_ulps = Some(*trial);
        }
        if self.in_other.is_none_or(|worst| trial.other > worst.other) {
            self.in_other = Some(*trial);
        }
        self.wrong_zero = self.wrong_zero.or(trial.wrong_zero.then_some(*trial));
        if let Some(worst) = self.by_magnitude.get_mut((F32.encode(trial.arguments[0].abs()) >> 25) as usize)
        {
            *worst = worst.max((trial.ulps.min(1e6) * 1000.0).round() / 1000.0);
        }
    }

    /// Records the accuracy, and fails if it is past the limit.
    pub fn conclude(self, context: &Context) -> Verdict {
        let (Some(in_ulps), Some(in_other)) = (self.in_ulps, self.in_other) else { return Ok(()) };
        let Self { ty, function, .. } = self;
        context.record().findings.accuracy = Some(Accuracy {
            inputs: self.inputs,
            worst_ulps: in_ulps.ulps,
            worst_at: call(ty, function, in_ulps.arguments),
            worst_other: in_other.other,
            other_unit: if function.is_native() { Unit::Absolute } else { Unit::Steps },
            limit: self.limit.clone(),
            by_magnitude: self.by_magnitude,
        });
        let Some(Limit { most, unit, source }) = self.limit else { return Ok(()) };
        let (trial, complaint) = match (unit, self.wrong_zero) {
            (Unit::Ulp, _) if in_ulps.ulps > most => {
                (in_ulps, format!("{:.3} ULP from the true value, where the limit is {most}", in_ulps.ulps))
            }
            (Unit::Steps, _) if in_other.other > most => (
                in_other,
                format!(
                    "{} steps from the correctly rounded value, where the limit is {most}",
                    in_other.other
                ),
            ),
            // The largest number is one step from infinity, however far the true value overflows.
            (Unit::Steps, _) if in_ulps.ulps > 2.0 * most + 1.0 => (
                in_ulps,
                format!("{:.3e} ULP from the true value, where the limit is {most} steps", in_ulps.ulps),
            ),
            (Unit::Absolute, _) if in_other.other > most => (
                in_other,
                format!("{:.3e} from the true value, where the limit is {most:.3e}", in_other.other),
            ),
            (_, Some(zero)) => (zero, "a zero of the wrong sign".into()),
            _ => return Ok(()),
        };
        let failure = Failure::Wrong(format!(
            "{}: {}\nThat is {complaint} ({source})",
            call(ty, function, trial.arguments),
            difference(ty, trial.obtained, ty.encode(trial.truth.rounded))
        ));
        Err(context.blame(Case::new(0, &trial.arguments.map(|argument| ty.encode(argument))), failure))
    }
}

/// As `pow(2.0, 0.5)`.
pub(super) fn call(ty: ScalarType, function: Function, arguments: [f64; 3]) -> String {
    let shown = arguments.map(|argument| ty.show(ty.encode(argument)));
    format!("{}({})", function.name(), shown[..function.arity()].join(", "))
}

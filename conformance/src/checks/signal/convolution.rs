//! Convolution by every method, with banks of filters, and as a stream.

use fastrand::Rng;
use wavelane_core::ConvolutionMode::{self, Circular, Full, Same, Valid};
use wavelane_core::{Array, Convolution, ElementType, Expr, ScalarType};

use super::rig::{Numbers, Placed, each_signal, element, expect_form, some_storage};
use super::{one_of, some_length};
use crate::context::Context;
use crate::failure::Verdict;

#[derive(Clone, Debug)]
pub(super) struct Case {
    precision: ScalarType,
    /// Of the signal and the filter.
    elements: [ElementType; 2],
    shapes: [Vec<usize>; 2],
    axes: Vec<usize>,
    mode: ConvolutionMode,
    correlates: bool,
    /// If there are any, the signal is a stream with blocks of these lengths, over and over.
    blocks: Vec<usize>,
    /// It multiplies by an array on the way in, and by another on the way out.
    is_fused: bool,
    is_scattered: bool,
    has_nan: bool,
}

impl Case {
    fn result(&self) -> (ElementType, Vec<usize>) {
        let len = |(axis, (&samples, &taps)): (usize, (&usize, &usize))| match self.mode {
            _ if !self.axes.contains(&axis) => samples.max(taps),
            Full => samples + taps - 1,
            Valid => samples.abs_diff(taps) + 1,
            _ => samples,
        };
        let is_complex = self.elements.iter().any(|own| own.components() == 2);
        (
            element(self.precision, is_complex),
            self.shapes[0].iter().zip(&self.shapes[1]).enumerate().map(len).collect(),
        )
    }

    fn stream(&self, context: &Context, [signal, filter]: [&Array; 2], output: &Array) -> Verdict {
        let (engine, axis) = (context.engine, self.axes[0]);
        let (mut stream, samples) = (
            engine.filter_stream((signal.element(), &signal.shape()[..axis]), filter)?,
            signal.shape()[axis],
        );
        // The first signal must leave nothing behind.
        stream.push(signal.slice(axis, ..self.blocks[0].min(samples))?)?;
        stream.finish()?;
        let (mut lengths, mut start) = (self.blocks.iter().cycle(), 0);
        while let Some(end) = lengths.next().map(|len| samples.min(start + len)).filter(|_| start < samples) {
            engine
                .arrays()
                .copy(&stream.push(signal.slice(axis, start..end)?)?, &output.slice(axis, start..end)?)?;
            start = end;
        }
        Ok(engine.arrays().copy(&stream.finish()?, &output.slice(axis, samples..)?)?)
    }
}

impl super::Case for Case {
    const FAMILY: &str = "convolution";

    fn listed(precision: ScalarType) -> Vec<(&'static str, Self)> {
        // Along the last `count` axes.
        let real = |mode, signal: &[usize], filter: &[usize], count: usize| Self {
            precision,
            elements: [element(precision, false); 2],
            shapes: [signal.into(), filter.into()],
            axes: (signal.len() - count..signal.len()).collect(),
            mode,
            correlates: false,
            blocks: Vec::new(),
            is_fused: false,
            is_scattered: false,
            has_nan: signal.len() > count && signal[0] > 1,
        };
        let complex = |case: Self| Self { elements: [element(precision, true); 2], ..case };
        let correlated = |case: Self| Self { correlates: true, ..case };
        let hard = |case: Self| Self { is_fused: true, is_scattered: true, ..case };
        vec![
            ("direct!", real(Same, &[2, 2500], &[1, 5], 1)),
            ("direct_complex", hard(correlated(complex(real(Circular, &[3, 70], &[3, 3], 1))))),
            ("direct_columns", Self { axes: vec![0], ..real(Full, &[50, 70], &[4, 1], 1) }),
            ("direct_image", real(Same, &[2, 20, 45], &[1, 3, 3], 2)),
            ("direct_volume", correlated(real(Valid, &[6, 7, 9], &[2, 2, 3], 3))),
            ("short_real!", real(Circular, &[3, 256], &[1, 200], 1)),
            ("circular", complex(real(Circular, &[5, 1024], &[1, 1024], 1))),
            ("circular_4096", correlated(complex(real(Circular, &[3, 4096], &[3, 3000], 1)))),
            ("circular_65536", complex(real(Circular, &[3, 65_536], &[1, 65_536], 1))),
            ("circular_real_65536", real(Circular, &[2, 65_536], &[1, 60_000], 1)),
            ("circular_prime", correlated(real(Circular, &[2, 1009], &[1, 900], 1))),
            ("circular_blocks", real(Circular, &[2, 9001], &[1, 90], 1)),
            ("overlap_save", real(Full, &[18_000], &[255], 1)),
            ("overlap_save_2047", real(Same, &[2, 150_001], &[1, 2047], 1)),
            ("overlap_save_complex", hard(complex(real(Valid, &[2, 9000], &[1, 100], 1)))),
            ("long_filter", real(Full, &[1_200_000], &[70_000], 1)),
            ("filter_longer_than_signal", real(Same, &[2, 100], &[1, 333], 1)),
            ("bank", hard(real(Full, &[2, 1, 400], &[1, 3, 70], 1))),
            (
                "real_signal_complex_bank",
                Self {
                    elements: [false, true].map(|own| element(precision, own)),
                    ..real(Same, &[1, 300], &[4, 64], 1)
                },
            ),
            ("columns", Self { axes: vec![0], ..real(Full, &[300, 24], &[100, 1], 1) }),
            ("images", real(Circular, &[3, 64, 64], &[1, 64, 64], 2)),
            ("image_bank", hard(real(Same, &[1, 40, 50], &[2, 13, 12], 2))),
            ("volume", correlated(complex(real(Full, &[9, 10, 11], &[5, 6, 7], 3)))),
            ("stream", Self { blocks: vec![700, 0, 1, 33, 1500], ..real(Full, &[2, 5000], &[1, 129], 1) }),
        ]
    }

    fn random(precision: ScalarType, most: usize, rng: &mut Rng) -> Self {
        let (rank, is_stream, mut room) = (rng.usize(1..5), rng.u8(..6) == 0, most);
        let (mode, mut order) = (
            if is_stream { Full } else { one_of(&[Full, Same, Valid, Circular], rng) },
            Vec::from_iter(0..rank),
        );
        if is_stream {
            order.reverse()
        } else {
            rng.shuffle(&mut order)
        }
        let (axes, mut shapes) = (
            order[..if is_stream { 1 } else { one_of(&[1, 1, 2, 3], rng).min(rank) }].to_vec(),
            [vec![1; rank], vec![1; rank]],
        );
        for axis in order {
            let len = some_length(room, rng);
            room /= len;
            [shapes[0][axis], shapes[1][axis]] = match axes.contains(&axis) {
                true if matches!(mode, Full | Same) && rng.u8(..5) == 0 => [some_length(len, rng), len],
                true => [len, some_length(len, rng)],
                false => one_of(&[[len, 1], [len, 1], [1, len], [len, len]], rng),
            };
        }
        if mode == Valid && rng.u8(..4) == 0 {
            shapes.swap(0, 1);
        }
        let elements = [some_storage(precision, rng.u8(..3) == 0, rng), element(precision, rng.u8(..4) == 0)];
        let blocks =
            Vec::from_iter((0..3 * usize::from(is_stream)).map(|_| some_length(shapes[0][axes[0]], rng)));
        let (correlates, is_fused) = (!is_stream && rng.bool(), !is_stream && rng.bool());
        let has_nan = elements[0].has_floats() && rng.u8(..8) == 0;
        Self {
            precision,
            elements,
            shapes,
            axes,
            mode,
            correlates,
            blocks,
            is_fused,
            is_scattered: rng.bool(),
            has_nan,
        }
    }

    fn size(&self) -> usize {
        self.result().1.iter().product::<usize>().max(self.shapes[0].iter().product())
    }

    fn check(&self, context: &Context, rng: &mut Rng) -> Verdict {
        let (engine, (result, shape), real) = (context.engine, self.result(), element(self.precision, false));
        let [mut samples, taps] =
            [0, 1].map(|side| Numbers::random(self.elements[side], &self.shapes[side], 0.0, rng));
        samples.values[0].re = if self.has_nan { f64::NAN } else { samples.values[0].re };
        let factors = [&self.shapes[0], &shape].map(|shape| Numbers::factors(shape, rng));
        let mut place = |element, numbers| Placed::of(engine, element, numbers, self.is_scattered, rng);
        let (signal, filter) = (place(self.elements[0], &samples)?, place(self.elements[1], &taps)?);
        let (before, after) = (place(real, &factors[0])?, place(real, &factors[1])?);
        let output = Placed::new(engine, result, (&shape, &[]), self.is_scattered, rng)?;

        let (mut loaded, mut options) = (signal.array.expr(), Convolution::new(self.mode).axes(&*self.axes));
        options = if self.correlates { options.correlate() } else { options };
        if self.is_fused {
            (loaded, options) = (loaded * &before.array, options.store(Expr::value() * &after.array));
            samples.combine(&factors[0], |own, factor| own * factor);
        }
        if self.blocks.is_empty() {
            let plan =
                engine.plan_convolution((self.elements[0], &self.shapes[0]), &filter.array, &options)?;
            if !self.is_scattered {
                expect_form(&plan.run(&loaded)?, result, &shape)?;
            }
            plan.run_into(loaded, &output.array)?;
        } else {
            self.stream(context, [&signal.array, &filter.array], &output.array)?;
        }
        let mut obtained =
            signal.expect_unchanged().and(filter.expect_unchanged()).and_then(|()| output.read(context))?;
        if self.is_fused {
            obtained.combine(&factors[1], |own, factor| own / factor);
        }
        each_signal(&shape, &self.axes, |at| {
            let [samples, taps] = [&samples, &taps].map(|own| own.samples(self.precision, &self.axes, at));
            samples
                .convolution(&taps, self.mode, self.correlates)
                .judge(&obtained.signal(&self.axes, at))
                .map(drop)
        })
    }
}

//! The route through a convolution that this backend alone has.

use wavelane_core::ConvolutionMode::Circular;
use wavelane_core::{Complex, Convolution, ElementType, Engine, ScalarType};
use wavelane_cpu_backend::{CpuBackend, CpuLimits};

fn engine() -> Engine {
    Engine::new(CpuBackend::with_limits(CpuLimits::default().threads(2)).unwrap())
}

/// From −1 to 1, with few enough bits to be exact in f32.
fn sample(index: usize) -> f64 {
    ((index as u64 + 1).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 44) as f64 / f64::from(1 << 19) - 1.0
}

/// Each of `filters` has three taps, so the right answer is a short sum.
fn assert_power_of_two(len: usize, filters: usize, precision: ScalarType, epsilon: f64) {
    let (cpu, number) = (engine(), |index: usize| Complex::new(sample(2 * index), sample(2 * index + 1)));
    let lags = [1, len / 3, len - 1];
    let tap = |index: usize| number(index + 5) * f64::from(lags.contains(&(index % len)));
    let array = |lines: usize, element: &dyn Fn(usize) -> Complex<f64>| {
        let elements = cpu.upload(&Vec::from_iter((0..lines * len).map(element))).unwrap();
        elements.shaped([lines, len]).unwrap().expr().cast(ElementType::Complex(precision))
    };
    let [signal, filter] = [array(3, &number), array(filters, &tap)].map(|own| cpu.evaluate(own).unwrap());
    let results = cpu.convolve(&signal, &filter, &Convolution::new(Circular).axes([1])).unwrap();
    let results = cpu.evaluate(results.expr().cast(ElementType::Complex(ScalarType::F64))).unwrap();
    for (index, found) in cpu.arrays().download::<Complex<f64>>(&results).unwrap().into_iter().enumerate() {
        let (line, place) = (index / len, index % len);
        let term = |lag| tap(line % filters * len + lag) * number(line * len + (place + len - lag) % len);
        let error = lags.into_iter().fold(found, |rest, lag| rest - term(lag)).norm_sqr().sqrt();
        assert!(error < 2.0 * f64::from(len.ilog2()) * epsilon, "{len} of {precision:?}: {error} at {index}");
    }
}

#[test]
fn complex_lines_of_every_power_of_two_are_right() {
    for bits in 5..=19 {
        for filters in [1, 3] {
            assert_power_of_two(1 << bits, filters, ScalarType::F32, f32::EPSILON.into());
            assert_power_of_two(1 << bits, filters, ScalarType::F64, f64::EPSILON);
        }
    }
}

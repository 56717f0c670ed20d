//! The route through a convolution that this backend alone has.

use wavelane_core::ConvolutionMode::Circular;
use wavelane_core::{Array, Complex, Convolution, Element, Engine, HostElement, Real};
use wavelane_cpu_backend::{CpuBackend, CpuLimits};

fn engine() -> Engine {
    Engine::new(CpuBackend::with_limits(CpuLimits::default().threads(2)).unwrap())
}

/// From −1 to 1, with few enough bits to be exact in f32.
fn sample(index: usize) -> f64 {
    ((index as u64 + 1).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 44) as f64 / f64::from(1 << 19) - 1.0
}

fn array<T: HostElement>(engine: &Engine, shape: &[usize], element: impl Fn(usize) -> T) -> Array {
    let elements = Vec::from_iter((0..shape.iter().product()).map(element));
    Array::from(engine.upload(&elements).unwrap()).reshape(shape).unwrap()
}

/// Each of `filters` has three taps, so the right answer is a short sum.
fn assert_power_of_two<T: Real>(len: usize, filters: usize, epsilon: f64)
where
    Complex<T>: Element + HostElement,
{
    let (cpu, number) = (engine(), |index: usize| Complex::new(sample(2 * index), sample(2 * index + 1)));
    let tap = |index: usize| match [1, len / 3, len - 1].contains(&(index % len)) {
        true => number(index + 5),
        false => Complex::ZERO,
    };
    let narrowed = |own: Complex<f64>| Complex::new(T::nearest(own.re), T::nearest(own.im));
    let signal = array(&cpu, &[3, len], |index| narrowed(number(index)));
    let filter = array(&cpu, &[filters, len], |index| narrowed(tap(index)));
    let results = cpu.convolve(&signal, &filter, &Convolution::new(Circular).axes([1])).unwrap();
    for (index, found) in cpu.arrays().download::<Complex<T>>(&results).unwrap().into_iter().enumerate() {
        let (line, place) = (index / len, index % len);
        let term = |lag| tap(line % filters * len + lag) * number(line * len + (place + len - lag) % len);
        let error = Complex::new(found.re.into(), found.im.into()) - term(1) - term(len / 3) - term(len - 1);
        assert!(error.norm() < 2.0 * f64::from(len.ilog2()) * epsilon, "{len}: {error} at {index}");
    }
}

#[test]
fn complex_lines_of_every_power_of_two_are_right() {
    for bits in 5..=19 {
        for filters in [1, 3] {
            assert_power_of_two::<f32>(1 << bits, filters, f32::EPSILON.into());
            assert_power_of_two::<f64>(1 << bits, filters, f64::EPSILON);
        }
    }
}

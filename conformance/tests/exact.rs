//! The public oracle passes right results, and fails those just past each bound.

use wavelane_conformance::exact::{self, Statistics, judge_complex};
use wavelane_core::{Capabilities, ComplexOp, Engine, Summary};
use wavelane_cpu_backend::CpuBackend;

#[test]
fn a_small_error_in_any_statistic_is_wrong() {
    let values = [9.0, 2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0];
    let (exact, options) = (Statistics::of(&values), Default::default());
    let right = Engine::new(CpuBackend::new().unwrap()).describe_host(&values, &options).unwrap();
    assert_eq!(exact.judge(&right, &options), Ok(0.0));
    let faults: [fn(&mut Summary); 9] = [
        |found| found.count += 1,
        |found| found.min = found.min.next_up(),
        |found| found.max = found.max.next_down(),
        |found| found.mean *= 1.0 + 2e-13,
        |found| found.std *= 1.0 + 2e-10,
        |found| found.q1 = found.q1.next_up(),
        |found| found.median *= 1.0 + 1e-15,
        |found| found.q3 *= 1.0 + 1e-15,
        |found| found.quantiles.push(4.0),
    ];
    for (number, fault) in faults.into_iter().enumerate() {
        let mut found = right.clone();
        fault(&mut found);
        assert!(exact.judge(&found, &options).is_err(), "fault {number}");
    }
}

#[test]
fn only_a_quotient_may_be_off_and_only_where_the_device_says_so() {
    let is_right = |op, is_exact, steps: u32, [a, b, right]: [[f32; 2]; 3]| {
        let mut device = Capabilities::default();
        device.f32_exact_division = is_exact;
        judge_complex(&device, op, &[&a, &b], 1.0, &[right[0], f32::from_bits(right[1].to_bits() + steps)])
            .is_ok()
    };
    let (a, b, product) = ([1.0, 2.0], [3.0, 4.0], [-5.0, 10.0]);
    assert_eq!([0, 1].map(|steps| is_right(ComplexOp::Mul, false, steps, [a, b, product])), [true, false]);
    assert_eq!([0, 1].map(|steps| is_right(ComplexOp::Div, true, steps, [product, b, a])), [true, false]);
    assert_eq!([3, 4].map(|steps| is_right(ComplexOp::Div, false, steps, [product, b, a])), [true, false]);
}

#[test]
fn the_first_of_equal_extrema_wins_across_threads_too() {
    let mut values = vec![f32::NAN; 300_000];
    for (index, value) in [(70_000, 0.0), (70_001, 2.0), (140_000, -0.0), (299_999, 2.0)] {
        values[index] = value;
    }
    assert_eq!(exact::extrema(&values, |x| x), Some([70_000, 70_001]));
    assert_eq!(exact::extrema(&values[..70_000], |x| x), None);
}

use wavelane_core::ScalarType::F64;

use super::*;
use crate::checks::math::inputs::draw;

/// The two references share no code, so each vouches for the other.
#[test]
fn libm_is_within_a_few_f64_steps_of_the_precise_value() {
    for function in Function::ALL.into_iter().filter(|function| function.has_f64()) {
        for ty in [F32, F64] {
            for arguments in draw(function, ty, 150, &mut fastrand::Rng::with_seed(1)) {
                let error = function.truth(F64, arguments).ulps(function.approximate(arguments));
                assert!(error <= 2.5, "{function:?} of {arguments:?}: {error}");
            }
        }
    }
}

#[test]
fn errors_are_counted_as_opencl_and_cuda_define_them() {
    // The nearest f64 to π is 1.2246467991473532e-16 short of it, where a step is 2⁻⁵¹.
    let pi = Acos.truth(F64, [-1.0; 3]);
    assert!((pi.ulps(std::f64::consts::PI) - 1.224_646_799_147_353_2e-16 * 2f64.powi(51)).abs() < 1e-9);
    let one = Sqrt.truth(F32, [1.0; 3]);
    let [below, above] = [1f32.next_down(), 1f32.next_up()].map(f64::from);
    assert_eq!([one.ulps(below), one.ulps(above), one.steps(below), one.steps(above)], [1.0, 2.0, 1.0, 1.0]);
    assert_eq!(one.ulps(f64::NAN), f64::INFINITY);
    assert_eq!(Sqrt.truth(F32, [-1.0; 3]).steps(f64::NAN), 0.0);
    let overflow = Exp.truth(F32, [100.0; 3]);
    assert_eq!(overflow.ulps(f64::INFINITY), 0.0);
    assert!(overflow.ulps(f32::MAX.into()) > 1e9);
    assert_eq!(Divide.truth(F64, [f64::MAX, 1.0, 0.0]).ulps(f64::INFINITY), 1.0);
}

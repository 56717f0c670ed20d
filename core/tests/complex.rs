//! `Complex` on values with known answers. The conformance suite holds it to the oracle.

use wavelane_core::Complex;

macro_rules! in_both_precisions {
    ($($real:ident),*) => {$(
        mod $real {
            use super::Complex;

            const fn z(re: $real, im: $real) -> Complex<$real> {
                Complex::new(re, im)
            }

            #[test]
            fn has_hips_layout() {
                assert_eq!(size_of::<Complex<$real>>(), 2 * size_of::<$real>());
                assert_eq!(align_of::<Complex<$real>>(), 2 * size_of::<$real>());
                assert_eq!(bytemuck::cast::<_, [$real; 2]>(z(1.0, 2.0)), [1.0, 2.0]);
            }

            #[test]
            fn arithmetic_has_the_known_answers() {
                let (a, b) = (z(1.0, 2.0), z(3.0, 4.0));
                assert_eq!((a + b, a - b, -a, a.conj()), (z(4.0, 6.0), z(-2.0, -2.0), z(-1.0, -2.0), z(1.0, -2.0)));
                assert_eq!((a * b, z(-5.0, 10.0) / b), (z(-5.0, 10.0), a));
                assert_eq!((b.norm_sqr(), b.abs()), (25.0, 5.0));
                assert_eq!(a.mul_add(b, z(0.5, -1.0)), z(-4.5, 9.0));
            }

            #[test]
            fn assigning_forms_match_the_plain_ones() {
                let (a, b) = (z(0.1, 0.7), z(-3.3, 4.9));
                let mut all = [a; 5];
                all[0] += b;
                all[1] -= b;
                all[2] *= b;
                all[3] /= b;
                all[4] *= 3u16;
                assert_eq!(all, [a + b, a - b, a * b, a / b, a * 3u16]);
            }

            #[test]
            fn any_primitive_is_a_factor_or_a_real_part() {
                let a = z(1.5, -2.0);
                for twice in [a * 2i8, a * 2u32, a * 2i64, a * 2usize, a * 2f32, a * 2f64, 2u8 * a, 2f64 * a] {
                    assert_eq!(twice, z(3.0, -4.0));
                }
                for seven in [Complex::from(7u8), Complex::from(7i64), Complex::from(7f32)] {
                    assert_eq!(seven, z(7.0, 0.0));
                }
            }

            #[test]
            fn products_are_rounded_before_they_are_added() {
                let near_one = 1.0 + $real::EPSILON;
                assert_eq!((z(near_one, near_one) * z(near_one, near_one)).re, 0.0);
                assert_eq!(z(near_one, 0.0).mul_add(z(near_one, 0.0), z(-near_one * near_one, 0.0)).re, 0.0);
            }

            #[test]
            fn scaled_forms_work_where_the_plain_ones_overflow_or_underflow() {
                let smallest = $real::from_bits(1);
                for unit in [1.0 / $real::MIN_POSITIVE / 4.0, $real::MIN_POSITIVE, smallest] {
                    let (a, b) = (z(-5.0, 10.0) * unit, z(3.0, 4.0) * unit);
                    assert_ne!(b.abs(), 5.0 * unit);
                    assert_eq!(b.abs_scaled(), 5.0 * unit);
                    assert!((a / b).re.is_nan());
                    assert_eq!(a.div_scaled(b), z(1.0, 2.0));
                }
                assert_eq!(z($real::MAX, 0.0).div_scaled(z(smallest, 0.0)), z($real::INFINITY, 0.0));
                assert_eq!(z(smallest, 0.0).div_scaled(z($real::MAX, 0.0)), z(0.0, 0.0));
                assert_eq!(z($real::NAN, $real::NEG_INFINITY).abs_scaled(), $real::INFINITY);
                assert_eq!(z(0.0, -0.0).abs_scaled(), 0.0);
            }

            #[test]
            fn converts_with_num_complex() {
                let theirs = num_complex::Complex::from(z(1.0, -2.0));
                assert_eq!((theirs.re, theirs.im), (1.0, -2.0));
                assert_eq!(Complex::from(theirs), z(1.0, -2.0));
            }

            #[test]
            fn prints_as_mathematics() {
                assert_eq!(format!("{} {:.2}", z(1.5, -2.0), z(0.0, 0.126)), "1.5-2i 0.00+0.13i");
            }
        }
    )*};
}

in_both_precisions!(f32, f64);

#[test]
fn doubles_never_pass_through_single_precision() {
    let fine = Complex::new(1.0 + 2f64.powi(-40), 0.0);
    assert_eq!(fine.abs(), fine.re);
    assert_eq!(fine.mul_add(Complex::from(1), fine), fine * 2);
}

#[test]
fn precisions_convert_to_the_nearest_value() {
    assert_eq!(Complex::new(0.1f64, 1e300).convert(), Complex::new(0.1f32, f32::INFINITY));
    assert_eq!(Complex::from(Complex::new(0.1f32, -1.0)), Complex::new(f64::from(0.1f32), -1.0));
}

#[test]
fn factors_follow_the_conversions_of_c() {
    let tiny = Complex::new(2f32.powi(-100), 0.0);
    assert_eq!((tiny * 2f64.powi(200)).re, 2f32.powi(100));
    // By way of f64 this integer would be rounded twice, and downwards.
    let above_a_tie = (1u64 << 60) + (1 << 36) + 1;
    assert_eq!((Complex::new(1f32, 0.0) * above_a_tie).re, 2f32.powi(60) + 2f32.powi(37));
}

//! Each typed method reaches the operation of its name.

#![cfg(feature = "cpu")]

use wavelane::{Complex, Error};

#[test]
fn each_method_gives_what_complex_gives() {
    let cpu = wavelane::open("cpu").unwrap();
    let (a, b) = (Complex::new(3e20f32, -4e20), Complex::new(0.5, 7.0));
    let [a_on, b_on] = [a, b].map(|z| cpu.upload(&[z]).unwrap());
    let [re_on, im_on] = [a.re, a.im].map(|part| cpu.upload(&[part]).unwrap());
    macro_rules! gives {
        ($($method:ident($($input:expr),*) is $expected:expr;)*) => {$(
            let mut output = cpu.zeros(1).unwrap();
            cpu.complex().$method($($input,)* &mut output).unwrap();
            assert_eq!(format!("{:?}", cpu.download(&output).unwrap()[0]), format!("{:?}", $expected), stringify!($method));
        )*};
    }
    gives! {
        add(&b_on, &b_on) is b + b;
        sub(&b_on, &a_on) is b - a;
        mul(&a_on, &b_on) is a * b;
        div(&b_on, &a_on) is b / a;
        div_scaled(&b_on, &a_on) is b.div_scaled(a);
        mul_add(&a_on, &b_on, &a_on) is a.mul_add(b, a);
        neg(&a_on) is -a;
        conj(&a_on) is a.conj();
        scale(&a_on, 0.1) is a * 0.1f32;
        re(&a_on) is a.re;
        im(&a_on) is a.im;
        norm_sqr(&b_on) is b.norm_sqr();
        abs(&a_on) is a.abs();
        abs_scaled(&a_on) is a.abs_scaled();
        from_real(&re_on) is Complex::new(a.re, 0.0);
        from_parts(&re_on, &im_on) is a;
    }

    let (mut running, complex) = (cpu.upload(&[b]).unwrap(), cpu.complex());
    complex.mul_assign(&mut running, &b_on).unwrap();
    complex.add_assign(&mut running, &b_on).unwrap();
    complex.scale_assign(&mut running, 3.0).unwrap();
    complex.div_assign(&mut running, &b_on).unwrap();
    complex.sub_assign(&mut running, &b_on).unwrap();
    assert_eq!(cpu.download(&running).unwrap(), [(b * b + b) * 3f32 / b - b]);
}

#[test]
fn a_conversion_within_one_precision_keeps_every_bit() {
    let cpu = wavelane::open("cpu").unwrap();
    let signalling = f32::from_bits(0x7f80_0001);
    let (input, mut output) =
        (cpu.upload(&[Complex::new(signalling, -0.0)]).unwrap(), cpu.zeros::<Complex<f32>>(1).unwrap());
    cpu.complex().convert(&input, &mut output).unwrap();
    let z = cpu.download(&output).unwrap()[0];
    assert_eq!([z.re, z.im].map(f32::to_bits), [0x7f80_0001, 0x8000_0000]);
    let mut longer = cpu.zeros::<Complex<f32>>(2).unwrap();
    assert!(matches!(cpu.complex().convert(&input, &mut longer), Err(Error::LengthMismatch { .. })));
}

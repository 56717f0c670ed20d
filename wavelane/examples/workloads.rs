//! Each workload in a few lines.
//!
//! `cargo run --release -p wavelane --example workloads -- [DEVICE]`

use wavelane::{Bins, Complex, DescribeOptions, DftShape, Engine, Key, Result, SortOrder, Tolerance};

fn complex_arithmetic(gpu: &Engine) -> Result<()> {
    let mut z = gpu.upload(&[Complex::new(1.0f32, 2.0)])?;
    gpu.complex().mul_assign(&mut z, &gpu.upload(&[Complex::new(3.0, 4.0)])?)?;
    assert_eq!(gpu.download(&z)?, [Complex::new(-5.0, 10.0)]);
    Ok(())
}

fn fourier_transform(gpu: &Engine) -> Result<()> {
    let mut signal = gpu.zeros(16)?;
    gpu.fill(&mut signal, Complex::new(1.0f32, 0.0))?;
    gpu.plan_dft::<f32>(DftShape::new([16]))?.forward_in_place(&mut signal)?;
    assert_eq!(gpu.download(&signal.slice(..2)?)?, [Complex::new(16.0, 0.0), Complex::new(0.0, 0.0)]);
    Ok(())
}

fn extrema(gpu: &Engine) -> Result<()> {
    let winds = gpu.upload(&[[-1.5f32, 3.2], [10.0, 0.0], [0.0, 0.5]])?;
    let strongest = gpu.max_by(&winds, Key::value().length())?.expect("there are some");
    assert_eq!((strongest.index, strongest.value), (1, [10.0, 0.0]));
    Ok(())
}

fn float_equality(gpu: &Engine) -> Result<()> {
    let (expected, found) = (gpu.upload(&[1.0f32, 2.0])?, gpu.upload(&[1f32.next_up(), 2.5])?);
    let comparison = gpu.compare(&expected, &found, Tolerance::ulps(4))?;
    assert_eq!((comparison.mismatches, comparison.first_mismatch), (1, Some(1)));
    Ok(())
}

fn statistics(gpu: &Engine) -> Result<()> {
    let (readings, stations) =
        (gpu.upload(&[4.0f32, 9.5, f32::NAN, -1.5, 12.0])?, gpu.upload(&[0u32, 1, 1, 0, 1])?);
    assert_eq!(gpu.describe(&readings)?.median, 6.75);
    assert_eq!(gpu.describe_groups(&readings, &stations, 2, &DescribeOptions::default())?[1].mean, 10.75);
    assert_eq!(gpu.histogram(&readings, &Bins::uniform(2, 0.0, 20.0)?)?.counts, [2, 1]);
    Ok(())
}

fn sorting(gpu: &Engine) -> Result<()> {
    let mut order = gpu.zeros::<u32>(3)?;
    gpu.argsort(&gpu.upload(&[2.5f32, f32::NAN, 7.0])?, &mut order, SortOrder::Descending)?;
    assert_eq!(gpu.download(&order)?, [2, 0, 1]);
    Ok(())
}

fn main() -> Result<()> {
    let gpu = wavelane::open(&std::env::args().nth(1).unwrap_or("auto".into()))?;
    for workload in [complex_arithmetic, fourier_transform, extrema, float_equality, statistics, sorting] {
        workload(&gpu)?;
    }
    println!("Every workload gave the right answer on {}", gpu.info().name);
    Ok(())
}

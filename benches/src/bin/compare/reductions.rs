//! Float equality, the extrema of a small input and the direct DFT, beside Thrust and plain kernels.

use anyhow::{Context, Result, ensure};
use wavelane::{Complex, DftShape, Engine, Real, Tolerance};
use wavelane_benches::{nudged, uniform};
use wavelane_conformance::ExactSpectrum;

use crate::field::{Field, call_to_result, on_device, print_contest_heading, report, upload_all};
use crate::peer::Peer;

const FEW_VALUES: usize = 18_732;
const PAIRS: usize = 100_000_000;
const DIRECT_LENGTH: usize = 32_768;

pub fn run(field: &mut Field) -> Result<()> {
    let peer = field.nvidia.as_mut().context("the reductions need --nvidia")?;
    print_contest_heading("Reductions", &field.ours);
    let engines: Vec<&Engine> = field.ours.iter().map(|(_, engine)| engine).collect();
    few_extrema(peer, &engines)?;
    float_equality::<f32>(peer, &engines)?;
    float_equality::<f64>(peer, &engines)?;
    direct_dft(peer, &engines)
}

fn few_extrema(peer: &mut Peer, engines: &[&Engine]) -> Result<()> {
    let values = uniform::<f32>(FEW_VALUES);
    peer.upload(0, &values)?;
    peer.prepare(&format!("minmax {FEW_VALUES}"))?;
    let buffers = upload_all(engines, &values)?;
    let ours = engines.iter().zip(&buffers).map(|(engine, buffer)| call_to_result(|| engine.min_max(buffer)));
    report("minimum and maximum of 18,732 f32, call to result", "Thrust `minmax_element`", peer, ours)?;
    let expected = peer.download::<u64>(0..2)?;
    for (engine, buffer) in engines.iter().zip(&buffers) {
        let found = engine.min_max(buffer)?.context("no extrema")?;
        ensure!(expected == [found.min.index, found.max.index], "the extrema of {engine:?} are not Thrust's");
    }
    Ok(())
}

fn float_equality<T: Real>(peer: &mut Peer, engines: &[&Engine]) -> Result<()> {
    let left = uniform::<T>(PAIRS);
    let right = nudged(&left);
    peer.upload(0, &left)?;
    peer.upload(1, &right)?;
    peer.prepare(&format!("mask-{} {PAIRS}", T::TYPE))?;
    let (lefts, rights) = (upload_all(engines, &left)?, upload_all(engines, &right)?);
    let mut masks = upload_all(engines, &vec![0xff_u8; PAIRS])?;
    let ours = engines.iter().zip(lefts.iter().zip(&rights)).zip(&mut masks);
    let ours = ours.map(|((engine, (left, right)), mask)| {
        on_device(engine, move || engine.equal_mask(left, right, Tolerance::default(), mask))
    });
    report(&format!("4-ULP mask, 10⁸ {} pairs", T::TYPE), "Thrust `transform`", peer, ours)?;

    let expected = peer.download::<u8>(0..PAIRS)?;
    ensure!(expected.contains(&0) && expected.contains(&1), "the pairs should be of both kinds");
    for (engine, mask) in engines.iter().zip(&masks) {
        ensure!(engine.download(mask)? == expected, "the mask of {engine:?} is not Thrust's");
    }

    // A copy of one side moves as many bytes as reading both does.
    peer.prepare(&format!("copy {}", PAIRS * size_of::<T>() / 4))?;
    let each = || engines.iter().zip(lefts.iter().zip(&rights));
    let ours = each().map(|(engine, (left, right))| {
        on_device(engine, || engine.compare(left, right, Tolerance::default()))
    });
    report(&format!("ULP summary, 10⁸ {} pairs", T::TYPE), "a copy of as many bytes", peer, ours)?;
    let host = wavelane::open("cpu")?;
    let summary = host.compare(&host.upload(&left)?, &host.upload(&right)?, Tolerance::default())?;
    ensure!(
        summary.mismatches == expected.iter().filter(|&&equal| equal == 0).count() as u64,
        "Thrust's mask has other mismatches"
    );
    for (engine, (left, right)) in each() {
        ensure!(
            engine.compare(left, right, Tolerance::default())? == summary,
            "the summary of {engine:?} is not the CPU backend's"
        );
    }
    Ok(())
}

fn direct_dft(peer: &mut Peer, engines: &[&Engine]) -> Result<()> {
    let signal: Vec<Complex<f32>> = bytemuck::pod_collect_to_vec(&uniform::<f32>(2 * DIRECT_LENGTH));
    peer.upload(0, &signal)?;
    peer.prepare(&format!("plain-dft {DIRECT_LENGTH}"))?;
    let (signals, mut spectra) = (upload_all(engines, &signal)?, upload_all(engines, &signal)?);
    let mut ours = Vec::new();
    for ((engine, signal), spectrum) in engines.iter().zip(&signals).zip(&mut spectra) {
        let plan = engine.plan_dft(DftShape::new([DIRECT_LENGTH]).direct())?;
        ours.push(on_device(engine, move || plan.forward(signal, spectrum)));
    }
    report("direct DFT, N = 32,768", "one thread a bin", peer, ours)?;

    let exact = ExactSpectrum::of(&signal);
    ensure!(
        exact.relative_error::<f32>(&peer.download(0..DIRECT_LENGTH)?) < 1e-4,
        "the plain kernel is wrong"
    );
    for (engine, spectrum) in engines.iter().zip(&spectra) {
        let error = exact.relative_error(&engine.download(spectrum)?);
        ensure!(error <= 3.0 * f64::from(f32::EPSILON), "the direct DFT of {engine:?} is off by {error:e}");
    }
    Ok(())
}

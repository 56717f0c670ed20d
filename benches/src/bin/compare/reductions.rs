//! Extrema, statistics, the ULP mask and the direct DFT, beside CUB, Thrust and a plain kernel.

use anyhow::{Context, Result, ensure};
use wavelane::{Buffer, Complex, DftShape, Engine, Real, Tolerance};
use wavelane_benches::{nudged, uniform};
use wavelane_conformance::ExactSpectrum;

use crate::field::{Field, Runner, beside, on_device, print_heading, print_row, race};
use crate::peer::Peer;

const VALUES: usize = 1 << 28;
const PAIRS: usize = 100_000_000;
const DIRECT_LENGTH: usize = 32_768;

pub fn run(field: &mut Field) -> Result<()> {
    let peer = field.nvidia.as_mut().context("the reductions need --nvidia")?;
    let columns = ["work", "peer", "peer's ms"].map(String::from);
    print_heading("Reductions", columns.into_iter().chain(field.ours.iter().map(|(name, _)| name.clone())));
    let engines: Vec<&Engine> = field.ours.iter().map(|(_, engine)| engine).collect();
    let host = wavelane::open("cpu")?;

    let uniform = uniform::<f32>(VALUES);
    let weather: Vec<f32> = uniform.iter().map(|value| (value * 200.0 + 100.0).round() / 10.0).collect();
    for (kind, values) in [("uniform", uniform), ("401 distinct values", weather)] {
        extrema_and_statistics(peer, &engines, &host, kind, &values)?;
    }
    mask::<f32>(peer, &engines)?;
    mask::<f64>(peer, &engines)?;
    direct_dft(peer, &engines)
}

fn report<'a>(
    work: String,
    peer_name: &str,
    peer: &'a mut Peer,
    ours: impl Iterator<Item = Runner<'a>>,
) -> Result<()> {
    let theirs: Runner<'_> = Box::new(|| peer.run());
    let times = race([theirs].into_iter().chain(ours).collect())?;
    let ours = times[1..].iter().map(|&time| beside(time, Some(times[0])));
    print_row([work, peer_name.into(), format!("{:.4}", times[0])].into_iter().chain(ours));
    Ok(())
}

fn upload_all<T: wavelane::Element>(engines: &[&Engine], values: &[T]) -> Result<Vec<Buffer<T>>> {
    Ok(engines.iter().map(|engine| engine.upload(values)).collect::<wavelane::Result<_>>()?)
}

fn extrema_and_statistics(
    peer: &mut Peer,
    engines: &[&Engine],
    host: &Engine,
    kind: &str,
    values: &[f32],
) -> Result<()> {
    let (buffers, on_host) = (upload_all(engines, values)?, host.upload(values)?);
    let each = || engines.iter().zip(&buffers);
    peer.upload(0, values)?;

    peer.prepare(&format!("argmin {VALUES}"))?;
    let ours = each().map(|(engine, buffer)| on_device(engine, || engine.min_max(buffer)));
    report(format!("minimum and maximum with indices, 2²⁸ f32, {kind}"), "CUB `ArgMin`", peer, ours)?;
    let extrema = host.min_max(&on_host)?.context("no extrema")?;
    ensure!(peer.download::<u64>(0..1)? == [extrema.min.index], "CUB's minimum is not the CPU backend's");

    peer.prepare(&format!("sort {VALUES}"))?;
    let ours = each().map(|(engine, buffer)| on_device(engine, || engine.describe(buffer)));
    report(format!("seven statistics, 2²⁸ f32, {kind}"), "CUB sort", peer, ours)?;
    let expected = host.describe(&on_host)?;
    let middle = peer.download::<f32>(VALUES / 2 - 1..VALUES / 2 + 1)?;
    ensure!(
        (f64::from(middle[0]) + f64::from(middle[1])) / 2.0 == expected.median,
        "CUB's median is not the CPU backend's"
    );

    for (engine, buffer) in each() {
        ensure!(engine.min_max(buffer)? == Some(extrema), "wrong extrema on {engine:?}");
        let [ours, exact] = [engine.describe(buffer)?, expected]
            .map(|s| ([s.min, s.q1, s.median, s.q3, s.max], [s.mean, s.std]));
        let close =
            ours.1.iter().zip(exact.1).all(|(ours, exact)| (ours - exact).abs() < 1e-12 * expected.std);
        ensure!(ours.0 == exact.0 && close, "wrong statistics on {engine:?}: {ours:?}, not {exact:?}");
    }
    Ok(())
}

fn mask<T: Real>(peer: &mut Peer, engines: &[&Engine]) -> Result<()> {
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
    report(format!("4-ULP mask, 10⁸ {} pairs", T::TYPE), "Thrust `transform`", peer, ours)?;

    let expected = peer.download::<u8>(0..PAIRS)?;
    ensure!(expected.contains(&0) && expected.contains(&1), "the pairs should be of both kinds");
    for (engine, mask) in engines.iter().zip(&masks) {
        ensure!(engine.download(mask)? == expected, "the mask of {engine:?} is not Thrust's");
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
    report("direct DFT, N = 32,768".into(), "one thread a bin", peer, ours.into_iter())?;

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

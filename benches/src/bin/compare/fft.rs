//! FFTs beside cuFFT and VkFFT.

use std::thread::{Scope, ScopedJoinHandle};

use anyhow::{Result, anyhow, ensure};
use rayon::prelude::*;
use wavelane::{Buffer, Complex, DftPlan, Engine, Real, RealDftPlan};
use wavelane_benches::uniform;
use wavelane_conformance::{ExactSpectrum, dft_error_bound};

use crate::cases::{Case, DATA_BYTES};
use crate::field::{Field, Runner, beside, geometric_mean, on_device, print_heading, print_row, race};
use crate::peer::Peer;

/// The peers are held to no bound of ours, so this only has to tell a right result from a wrong one.
const AGREEMENT_IN_BOUNDS: f64 = 8.0;

pub struct Section<'a> {
    pub title: &'a str,
    pub cases: Vec<Case>,
    /// Also races VkFFT, and measures each contender's error against the exact spectrum.
    pub thorough: bool,
}

enum Plan<T> {
    Complex(DftPlan<T>),
    Real(RealDftPlan<T>),
}

impl<T: Real> Plan<T> {
    fn new(engine: &Engine, case: &Case) -> wavelane::Result<Self> {
        let shape = case.shape(size_of::<T>());
        if case.real {
            engine.plan_real_dft(shape).map(Self::Real)
        } else {
            engine.plan_dft(shape).map(Self::Complex)
        }
    }

    fn spectrum_len(&self) -> usize {
        match self {
            Self::Complex(plan) => plan.spectrum_len(),
            Self::Real(plan) => plan.spectrum_len(),
        }
    }

    fn forward(&self, data: &Buffer<Complex<T>>, spectrum: &mut Buffer<Complex<T>>) -> wavelane::Result<()> {
        match self {
            Self::Complex(plan) => plan.forward(&data.slice(..plan.signal_len())?, spectrum),
            Self::Real(plan) => plan.forward(&data.components().slice(..plan.signal_len())?, spectrum),
        }
    }
}

/// One case. Times and errors list the peers first, then our devices.
struct Row<'scope> {
    label: [String; 2],
    smooth: bool,
    times: Vec<f64>,
    errors: Option<ScopedJoinHandle<'scope, Vec<f64>>>,
}

pub fn run(field: &mut Field, section: &Section<'_>) -> Result<()> {
    let vkfft = field.vkfft.as_mut().filter(|_| section.thorough).map(|peer| ("VkFFT", peer));
    let (peer_names, mut peers): (Vec<&str>, Vec<&mut Peer>) =
        field.nvidia.as_mut().map(|peer| ("cuFFT", peer)).into_iter().chain(vkfft).unzip();
    let names: Vec<&str> =
        peer_names.iter().copied().chain(field.ours.iter().map(|(name, _)| name.as_str())).collect();
    let engines: Vec<&Engine> = field.ours.iter().map(|(_, engine)| engine).collect();
    print_heading(section.title, ["N", "type"].iter().chain(&names).map(|name| name.to_string()));

    std::thread::scope(|scope| {
        let mut rows = measure::<f32>(scope, &mut peers, &engines, section)?;
        rows.extend(measure::<f64>(scope, &mut peers, &engines, section)?);
        println!();
        for (ours, name) in names.iter().enumerate().skip(peers.len()) {
            for (peer, peer_name) in peer_names.iter().enumerate() {
                let speed = |row: &Row<'_>| row.times[peer] / row.times[ours];
                print!(
                    "- {name}: {:.3} × {peer_name} in geometric mean",
                    geometric_mean(rows.iter().map(speed))
                );
                let smooth: Vec<f64> = rows.iter().filter(|row| row.smooth).map(speed).collect();
                if let Some(worst) = smooth.iter().copied().reduce(f64::min) {
                    print!(
                        "; with no prime factor above 7, {:.3} × and at worst {worst:.3} ×",
                        geometric_mean(smooth)
                    );
                }
                println!();
            }
        }
        if section.thorough { print_errors(&names, rows) } else { Ok(()) }
    })
}

fn print_errors(names: &[&str], rows: Vec<Row<'_>>) -> Result<()> {
    print_heading("Relative L2 error", ["N", "type"].iter().chain(names).map(|name| name.to_string()));
    let mut all = Vec::new();
    for (label, errors) in rows.into_iter().filter_map(|row| Some((row.label, row.errors?))) {
        let errors = errors.join().map_err(|_| anyhow!("the oracle failed"))?;
        print_row(label.into_iter().chain(errors.iter().map(|error| format!("{error:.2e}"))));
        all.push(errors);
    }
    println!();
    for (column, name) in names.iter().enumerate().skip(1) {
        let ratio = geometric_mean(all.iter().map(|errors| errors[column] / errors[0]));
        println!("- {name}: {ratio:.3} × the error of {} in geometric mean", names[0]);
    }
    Ok(())
}

fn measure<'scope, T: Real>(
    scope: &'scope Scope<'scope, '_>,
    peers: &mut [&mut Peer],
    engines: &[&Engine],
    section: &Section<'_>,
) -> Result<Vec<Row<'scope>>> {
    let data: Vec<Complex<T>> = bytemuck::pod_collect_to_vec(&uniform::<T>(DATA_BYTES / size_of::<T>()));
    peers.par_iter_mut().try_for_each(|peer| peer.upload(0, &data))?;
    let inputs = engines.iter().map(|engine| engine.upload(&data)).collect::<wavelane::Result<Vec<_>>>()?;
    let plans = section
        .cases
        .par_iter()
        .map(|case| engines.par_iter().map(|engine| Plan::<T>::new(engine, case)).collect());
    let plans: Vec<Vec<Plan<T>>> = plans.collect::<wavelane::Result<_>>()?;

    let mut rows = Vec::new();
    for (case, plans) in section.cases.iter().zip(plans) {
        let (batch, len) = (case.batch(size_of::<T>()), plans[0].spectrum_len());
        let lengths: Vec<String> = case.lengths.iter().map(usize::to_string).collect();
        let work = format!(
            "fft {} {} {batch} {}",
            T::TYPE,
            if case.real { "real" } else { "complex" },
            lengths.join(" ")
        );
        peers.par_iter_mut().try_for_each(|peer| peer.prepare(&work))?;
        let mut spectra =
            engines.iter().map(|engine| engine.zeros(len)).collect::<wavelane::Result<Vec<_>>>()?;

        let theirs = peers.iter_mut().map(|peer| -> Runner<'_> { Box::new(|| peer.run()) });
        let ours = engines.iter().zip(plans.iter().zip(&inputs)).zip(&mut spectra);
        let ours = ours.map(|((engine, (plan, input)), spectrum)| {
            on_device(engine, move || plan.forward(input, spectrum))
        });
        let times = race(theirs.chain(ours).collect())?;

        // The last transform is the one that a wrong count or offset would spoil.
        let last = len - len / batch..len;
        let mut results =
            peers.iter_mut().map(|peer| peer.download(last.clone())).collect::<Result<Vec<_>>>()?;
        for (engine, spectrum) in engines.iter().zip(&spectra) {
            results.push(engine.download(&spectrum.slice(last.clone())?)?);
        }
        for result in &results[1..] {
            let gap = relative_gap(result, &results[0]);
            ensure!(
                gap <= AGREEMENT_IN_BOUNDS * dft_error_bound::<T>(case.points()),
                "results for {work} differ by {gap:e}"
            );
        }
        let errors = section.thorough.then(|| {
            let signal = data[last].to_vec();
            scope.spawn(move || {
                let exact = ExactSpectrum::of(&signal);
                results.iter().map(|result| exact.relative_error(result)).collect()
            })
        });

        let label = [case.to_string(), T::TYPE.to_string()];
        let cells = times.iter().enumerate().map(|(column, &time)| {
            beside(time, (!peers.is_empty() && column >= peers.len()).then(|| times[0]))
        });
        print_row(label.clone().into_iter().chain(cells));
        rows.push(Row { label, smooth: case.is_smooth(), times, errors });
    }
    Ok(rows)
}

fn relative_gap<T: Real>(a: &[Complex<T>], b: &[Complex<T>]) -> f64 {
    let energy = |z: Complex<T>| z.norm_sqr().into();
    let gap: f64 = a.par_iter().zip(b).map(|(&a, &b)| energy(a - b)).sum();
    (gap / b.par_iter().map(|&b| energy(b)).sum::<f64>()).sqrt()
}

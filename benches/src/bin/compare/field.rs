//! The contenders, and the one way that all of them are timed.

use std::time::Instant;

use anyhow::{Result, bail};
use wavelane::{Buffer, Element, Engine};
use wavelane_algorithms::DeviceBackend;
use wavelane_core::Device;

use crate::peer::Peer;

const WARM_UPS: usize = 3;
const TIMED_RUNS: usize = 30;

/// Runs something once and returns its milliseconds.
pub type Runner<'a> = Box<dyn FnMut() -> Result<f64> + 'a>;

pub struct Field {
    /// Wavelane's devices, each with the name that it was opened by.
    pub ours: Vec<(String, Engine)>,
    /// cuFFT, CUB and Thrust.
    pub nvidia: Option<Peer>,
    pub vkfft: Option<Peer>,
    pub boost: Option<Peer>,
}

/// Opens the first GPU of `hip` or `opencl`. `hip/64` caps a group's local memory at 64 KiB.
pub fn open(name: &str, disk_cache: bool) -> Result<Engine> {
    let (backend, kib) = name.split_once('/').unwrap_or((name, "1024"));
    let bytes = kib.parse::<u32>()?.saturating_mul(1024);
    fn capped(device: impl Device + 'static, bytes: u32) -> Engine {
        Engine::new(DeviceBackend::limited(device, |limits| limits.local_memory_bytes = bytes))
    }
    macro_rules! first_of {
        ($backend:ident) => {{
            let options = $backend::OpenOptions::default();
            capped(
                $backend::open_with(0, &if disk_cache { options } else { options.without_disk_cache() })?,
                bytes,
            )
        }};
    }
    Ok(match backend {
        "hip" => first_of!(wavelane_hip_sys_wrap),
        "opencl" => first_of!(wavelane_opencl_backend),
        _ => bail!("{name} is not hip or opencl"),
    })
}

pub fn on_device<'a, R>(
    engine: &'a Engine,
    mut work: impl FnMut() -> wavelane::Result<R> + 'a,
) -> Runner<'a> {
    Box::new(move || Ok(engine.time(|| work().map(drop))?.as_secs_f64() * 1e3))
}

/// On the host's clock.
pub fn call_to_result<'a, R>(mut work: impl FnMut() -> wavelane::Result<R> + 'a) -> Runner<'a> {
    Box::new(move || {
        let called = Instant::now();
        work()?;
        Ok(called.elapsed().as_secs_f64() * 1e3)
    })
}

/// Each runner's median. They take turns, so that a drift in clocks or heat touches all alike.
///
/// Changing from one process's work to another's costs the card some time, so in each turn a
/// runner goes twice, and only the second counts.
pub fn race(mut runners: Vec<Runner<'_>>) -> Result<Vec<f64>> {
    let mut times = vec![Vec::new(); runners.len()];
    for _ in 0..WARM_UPS + TIMED_RUNS {
        for (runner, times) in runners.iter_mut().zip(&mut times) {
            runner()?;
            times.push(runner()?);
        }
    }
    Ok(times.iter_mut().map(|times| median(&mut times[WARM_UPS..])).collect())
}

pub fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let logarithms: Vec<f64> = values.into_iter().map(f64::ln).collect();
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}

/// Prints a row of a Markdown table.
pub fn print_row(cells: impl IntoIterator<Item = String>) {
    println!("| {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

pub fn print_heading(title: &str, columns: impl IntoIterator<Item = String>) {
    let columns: Vec<String> = columns.into_iter().collect();
    println!("\n## {title}\n");
    print_row(columns.clone());
    println!("|{}", "---|".repeat(columns.len()));
}

/// Our time, with how many times the peer's speed that is.
pub fn beside(ours: f64, peer: Option<f64>) -> String {
    peer.map_or(format!("{ours:.4}"), |peer| format!("{ours:.4} ({:.2} ×)", peer / ours))
}

/// Starts a table whose rows [`report`] prints.
pub fn print_contest_heading(title: &str, ours: &[(String, Engine)]) {
    let columns = ["work", "peer", "peer's ms"].map(String::from);
    print_heading(title, columns.into_iter().chain(ours.iter().map(|(name, _)| name.clone())));
}

/// Races what `peer` has prepared against `ours`, and prints the row.
pub fn report<'a>(
    work: &str,
    peer_name: &str,
    peer: &'a mut Peer,
    ours: impl IntoIterator<Item = Runner<'a>>,
) -> Result<()> {
    let theirs: Runner<'_> = Box::new(|| peer.run());
    let times = race([theirs].into_iter().chain(ours).collect())?;
    let ours = times[1..].iter().map(|&time| beside(time, Some(times[0])));
    print_row([work.into(), peer_name.into(), format!("{:.4}", times[0])].into_iter().chain(ours));
    Ok(())
}

pub fn upload_all<T: Element>(engines: &[&Engine], values: &[T]) -> Result<Vec<Buffer<T>>> {
    Ok(engines.iter().map(|engine| engine.upload(values)).collect::<wavelane::Result<_>>()?)
}

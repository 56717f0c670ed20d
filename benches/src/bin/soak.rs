//! Makes many mixed calls from several threads, and fails if the host's or the device's memory grows.

use std::process::Command;
use std::sync::Barrier;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use wavelane::{DescribeOptions, DftShape, Engine, Key, SortOrder, Tolerance};
use wavelane_catalogue::data::random;

const ROUNDS: usize = 10;
/// By this round every kernel is compiled and the pools are full.
const SETTLED: usize = 2;
/// Allocators and drivers move memory in steps of several MiB.
const SLACK_MIB: u64 = 16;
const MOST_LEN: u64 = 40_000;

/// Prints the memory in use after each tenth of the calls.
#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value = "auto")]
    device: String,
    /// Each makes its buffers, does one workload and checks its result
    #[arg(long, default_value_t = 100_000)]
    calls: usize,
    /// Half share one engine, and the others have a stream each
    #[arg(long, default_value_t = 4)]
    threads: usize,
}

fn call(engine: &Engine, number: u64) -> Result<()> {
    let len = 2 + (random(number) % MOST_LEN) as usize;
    let (mut values, last) = (engine.zeros::<f32>(len)?, (len - 1) as f32);
    engine.iota(&mut values, last, -1.0)?;
    let is_right = match random(!number >> 1) % 7 {
        0 => engine.describe(&values)?.median == f64::from(last) / 2.0,
        1 => engine.min_by(&values, (Key::value() - last).abs())?.is_some_and(|found| found.index == 0),
        2 => engine.compare(&values, &engine.zeros(len)?, Tolerance::default())?.mismatches == len as u64 - 1,
        3 => {
            engine.describe_groups(&values, &engine.zeros(len)?, 3, &DescribeOptions::default())?[0].max
                == f64::from(last)
        }
        4 => {
            engine.sort(&mut values, SortOrder::Ascending)?;
            engine.download(&values.slice(..2)?)? == [0.0, 1.0]
        }
        5 => engine.read_async(&values, engine.host_buffer::<f32>(len)?)?.wait()?[0] == last,
        _ => {
            let mut signal = engine.upload(&[wavelane::Complex::new(1f32, 0.0); 64])?;
            engine.plan_dft::<f32>(DftShape::new([64]))?.forward_in_place(&mut signal)?;
            engine.download(&signal)?[0].re == 64.0
        }
    };
    ensure!(is_right, "call {number} gave a wrong answer");
    Ok(())
}

fn host_mib() -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next());
    Ok(resident.context("the system does not give the resident size")?.parse::<u64>()? >> 10)
}

/// What all programs use of an NVIDIA card. Another device's memory is the host's, or is not measured.
fn device_mib(engine: &Engine) -> Option<u64> {
    let card = format!("--id=GPU-{}", engine.info().uuid.as_ref()?);
    let output = Command::new("nvidia-smi")
        .args([&card, "--query-gpu=memory.used", "--format=csv,noheader,nounits"])
        .output();
    String::from_utf8(output.ok()?.stdout).ok()?.trim().parse().ok()
}

fn main() -> Result<()> {
    let Arguments { device, calls, threads } = Arguments::parse();
    let shared = wavelane::open(&device)?;
    let engine_of =
        |thread: usize| if thread.is_multiple_of(2) { Ok(shared.clone()) } else { shared.new_stream() };
    let engines = (0..threads.max(1)).map(engine_of).collect::<wavelane::Result<Vec<_>>>()?;
    let (each, round_ends) = (calls.div_ceil(ROUNDS * engines.len()), Barrier::new(engines.len() + 1));

    println!("| calls | host MiB | device MiB |\n|---|---|---|");
    let usage = thread::scope(|scope| {
        let work = |(thread, engine): (usize, &Engine)| {
            let mut outcome = Ok(());
            for round in 0..ROUNDS {
                let first = ((thread * ROUNDS + round) * each) as u64;
                outcome = outcome
                    .and_then(|()| (first..first + each as u64).try_for_each(|number| call(engine, number)));
                // The memory is read between these.
                round_ends.wait();
                round_ends.wait();
            }
            outcome
        };
        let workers: Vec<_> =
            engines.iter().enumerate().map(|worker| scope.spawn(move || work(worker))).collect();
        let measure = |round: usize| {
            round_ends.wait();
            let (host, device) = (host_mib(), device_mib(&shared));
            let show = |mib: Option<&u64>| mib.map_or("not measured".into(), u64::to_string);
            println!(
                "| {} | {} | {} |",
                round * each * engines.len(),
                show(host.as_ref().ok()),
                show(device.as_ref())
            );
            round_ends.wait();
            host.map(|host| [host, device.unwrap_or(0)])
        };
        let usage: Vec<_> = (1..=ROUNDS).map(measure).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a thread panicked"))?;
        usage.into_iter().collect::<Result<Vec<_>>>()
    })?;
    for (side, name) in ["host", "device"].into_iter().enumerate() {
        ensure!(usage[ROUNDS - 1][side] <= usage[SETTLED][side] + SLACK_MIB, "the {name}'s memory grew");
    }
    Ok(())
}

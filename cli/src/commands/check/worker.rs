//! The child process that touches the drivers, and the lines of JSON that it takes and gives.

use std::io::{self, Write};
use std::sync::mpsc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wavelane::{DeviceInfo, Engine};
use wavelane_conformance::{Description, Options, PlannedTest, Replay, Status, TestResult, Tester, plan};

use crate::failure::{Failure, Outcome};

/// Comes before each reply, because drivers print on standard output too.
pub const MARK: &str = "\u{1e}wavelane:";

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Every device of a backend, which may have none.
    Survey(String, Options),
    /// The devices that a selector matches.
    Find(String, Options),
    Open(String),
    Run(String, Options),
    Replay(Replay),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Listed { devices: Vec<Listed>, notices: Vec<String> },
    Opened(Box<Description>),
    Ran { result: Box<TestResult>, device_lost: bool },
    Refused { message: String, by_device: bool },
}

#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub device: Description,
    pub tests: Vec<PlannedTest>,
}

/// Answers requests until its input ends.
pub fn serve() -> Outcome {
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)));
        drop(sender);
        // The parent is gone, and a driver that hangs must not outlive it.
        std::thread::sleep(Duration::from_secs(2));
        signal_hook::low_level::exit(1);
    });
    let mut opened = None;
    for line in requests {
        let request = serde_json::from_str(&line).map_err(Failure::input)?;
        let reply = answer(request, &mut opened).unwrap_or_else(|error| Reply::Refused {
            message: error.to_string(),
            by_device: error.is_device_failure(),
        });
        let line = format!("{MARK}{}\n", serde_json::json!(reply));
        io::stdout().write_all(line.as_bytes()).map_err(Failure::input)?;
    }
    Ok(())
}

fn answer(request: Request, opened: &mut Option<(Engine, Tester)>) -> wavelane::Result<Reply> {
    let listed = |devices: Vec<DeviceInfo>, options, notices| {
        let devices =
            devices.iter().map(|device| Listed { device: device.into(), tests: plan(device, &options) });
        Reply::Listed { devices: devices.collect(), notices }
    };
    let ran = |engine: &Engine, result: TestResult| Reply::Ran {
        // A lost device stays lost for as long as its process lives.
        device_lost: result.status == Status::Fail && engine.synchronize().is_err(),
        result: Box::new(result),
    };
    Ok(match (request, &*opened) {
        (Request::Survey(backend, options), _) => {
            let found = wavelane::devices_of(&backend);
            let missing = found
                .unavailable
                .iter()
                .map(|missing| format!("{backend} is unavailable: {}", missing.reason));
            listed(found.devices, options, missing.chain(found.notices).collect())
        }
        (Request::Find(selector, options), _) => listed(wavelane::find(&selector)?, options, Vec::new()),
        (Request::Open(id), _) => {
            let engine = wavelane::open(&id)?;
            *opened = Some((engine.clone(), Tester::new(&engine)));
            Reply::Opened(Box::new(engine.info().into()))
        }
        (Request::Run(name, options), Some((engine, tester))) => ran(engine, tester.run(&name, &options)),
        (Request::Replay(replay), Some((engine, tester))) => ran(
            engine,
            tester.replay(&replay).map_err(|error| wavelane::Error::InvalidArgument(error.to_string()))?,
        ),
        (_, None) => return Err(wavelane::Error::InvalidArgument("no device is open".into())),
    })
}

//! Runs a command with the emulator as its AMD runtime.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    let Some(program) = arguments.next() else {
        eprintln!("usage: wavelane-hip-emulator COMMAND [ARGUMENT...]");
        return ExitCode::from(2);
    };
    let error = Command::new(&program)
        .args(arguments)
        .env("WAVELANE_HIP_LIBRARY", wavelane_hip_emulator::LIBRARY)
        .exec();
    eprintln!("{} did not start: {error}", program.display());
    ExitCode::from(2)
}

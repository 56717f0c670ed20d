//! A peer's program, driven as `peers/serve.h` describes.

use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};
use bytemuck::Pod;

pub struct Peer {
    pub description: String,
    process: Child,
    commands: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Peer {
    pub fn start(program: &Path) -> Result<Self> {
        let spawned = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = spawned.with_context(|| format!("cannot start {}", program.display()))?;
        let (commands, answers) = process.stdin.take().zip(process.stdout.take()).context("no pipes")?;
        let mut peer = Self {
            description: program.display().to_string(),
            process,
            commands,
            answers: BufReader::new(answers),
        };
        peer.description = peer.answer()?;
        Ok(peer)
    }

    fn answer(&mut self) -> Result<String> {
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        match line.strip_prefix("ok") {
            Some(rest) => Ok(rest.trim().to_owned()),
            None if line.is_empty() => bail!("{} stopped", self.description),
            None => bail!("{}: {}", self.description, line.trim()),
        }
    }

    fn ask(&mut self, command: &str, payload: &[u8]) -> Result<String> {
        self.commands.write_all(format!("{command}\n").as_bytes())?;
        self.commands.write_all(payload)?;
        self.answer()
    }

    pub fn upload<T: Pod>(&mut self, slot: usize, data: &[T]) -> Result<()> {
        self.ask(&format!("upload {slot} {}", size_of_val(data)), bytemuck::cast_slice(data)).map(drop)
    }

    pub fn prepare(&mut self, work: &str) -> Result<()> {
        self.ask(&format!("prepare {work}"), &[]).map(drop)
    }

    /// Milliseconds on the device's clock.
    pub fn run(&mut self) -> Result<f64> {
        Ok(self.ask("run", &[])?.parse()?)
    }

    pub fn download<T: Pod>(&mut self, elements: Range<usize>) -> Result<Vec<T>> {
        let mut data = bytemuck::zeroed_vec(elements.len());
        self.ask(&format!("download {} {}", elements.start * size_of::<T>(), size_of_val(&data[..])), &[])?;
        self.answers.read_exact(bytemuck::cast_slice_mut(&mut data))?;
        Ok(data)
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // It holds nothing worth a clean exit, and may have stopped already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

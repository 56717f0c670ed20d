//! A peer's program, driven as `peers/serve.h` describes.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use bytemuck::Pod;
use wavelane::Element;
use wavelane_catalogue::{Clock, Data, same_elements};

use crate::race::{Clocks, Entrant};
use crate::results::Library;

/// A long output comes through a pipe, so it is checked at this many places, on this many elements each.
const SPOTS: usize = 16;
const SPOT_LEN: usize = 1 << 16;

pub struct Peer {
    /// At least one.
    pub libraries: Vec<Library>,
    program: PathBuf,
    /// `None` after a failure, until the next row starts it again.
    process: Mutex<Option<Process>>,
}

/// An input. A peer that already holds this `id` is not sent it again.
#[derive(Clone, Copy)]
pub struct Payload<'a> {
    slot: usize,
    id: u64,
    bytes: &'a [u8],
}

pub fn slot<T: Element>(slot: usize, data: &Data<T>) -> Payload<'_> {
    Payload { slot, id: data.id(), bytes: data.as_ref() }
}

/// A peer that has made its plans and scratch for a row, or has failed to.
pub struct Prepared<'a>(&'a Peer, Result<()>);

impl Peer {
    pub fn start(program: &Path) -> Result<Self> {
        let (process, greeting) = Process::start(program)?;
        let fields: Vec<&str> = greeting.split('\t').collect();
        let library = |[name, version]: &[&str; 2]| Library {
            name: name.to_string(),
            version: version.to_string(),
            device: fields[0].into(),
        };
        let libraries: Vec<Library> = fields[1..].as_chunks().0.iter().map(library).collect();
        if libraries.is_empty() {
            bail!("it names no library, so it may be built from older sources");
        }
        Ok(Self { libraries, program: program.into(), process: Mutex::new(Some(process)) })
    }

    fn talk<R>(&self, exchange: impl FnOnce(&mut Process) -> Result<R>) -> Result<R> {
        let mut slot = self.process.lock().unwrap_or_else(PoisonError::into_inner);
        let mut process = slot.take().map_or_else(|| Process::start(&self.program).map(|both| both.0), Ok)?;
        let answer = exchange(&mut process)?;
        *slot = Some(process);
        Ok(answer)
    }

    pub fn prepare(&self, work: &str, inputs: &[Payload<'_>]) -> Prepared<'_> {
        let outcome = self.talk(|process| {
            for &Payload { slot, id, bytes } in inputs {
                if process.held.insert(slot, id) != Some(id) {
                    process.ask(&format!("upload {slot} {}", bytes.len()), bytes)?;
                }
            }
            process.ask(&format!("prepare {work}"), &[]).map(drop)
        });
        Prepared(self, outcome)
    }

    pub fn download<T: Pod>(&self, elements: Range<usize>) -> Result<Vec<T>> {
        let mut data = bytemuck::zeroed_vec(elements.len());
        let command = format!("download {} {}", elements.start * size_of::<T>(), size_of_val(&data[..]));
        self.talk(|process| {
            process.ask(&command, &[])?;
            Ok(process.answers.read_exact(bytemuck::cast_slice_mut(&mut data))?)
        })?;
        Ok(data)
    }

    /// Whether the output is `expected`, at its end and at places spread over the rest.
    pub fn spot_check<T: Element>(&self, expected: &[T]) -> Result<f64> {
        let len = expected.len();
        for start in (0..len).step_by(len.div_ceil(SPOTS)).chain([len.saturating_sub(SPOT_LEN)]) {
            let spot = start..len.min(start + SPOT_LEN);
            same_elements(&self.download(spot.clone())?, &expected[spot])
                .with_context(|| format!("from {start}"))?;
        }
        Ok(0.0)
    }
}

impl<'a> Prepared<'a> {
    /// Enters it under the name of one of its libraries, then that of the `call` if there is one.
    pub fn enter(
        self,
        (library, call): (usize, &str),
        clocks: Clocks,
        verify: impl FnOnce(&Peer) -> Result<f64> + 'a,
    ) -> Entrant<'a> {
        let Self(peer, outcome) = self;
        let name = format!("{} {call}", peer.libraries[library].name);
        let run = move |(): &mut (), clock| {
            let command = if clock == Clock::Device { "run device" } else { "run host" };
            peer.talk(|process| Ok(process.ask(command, &[])?.parse()?))
        };
        Entrant::new(name.trim_end(), clocks, outcome, run, move |()| verify(peer)).peer()
    }
}

struct Process {
    child: Child,
    commands: ChildStdin,
    answers: BufReader<ChildStdout>,
    /// The id of the input in each slot.
    held: HashMap<usize, u64>,
}

impl Process {
    fn start(program: &Path) -> Result<(Self, String)> {
        let spawned = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.context("it cannot be started")?;
        let (commands, answers) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let mut process = Self { child, commands, answers: BufReader::new(answers), held: HashMap::new() };
        process.answer().map(|greeting| (process, greeting))
    }

    fn answer(&mut self) -> Result<String> {
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        match line.strip_prefix("ok") {
            Some(rest) => Ok(rest.trim().to_owned()),
            None if line.is_empty() => bail!("its program stopped"),
            None => bail!("{}", line.trim().trim_start_matches("error ")),
        }
    }

    fn ask(&mut self, command: &str, payload: &[u8]) -> Result<String> {
        self.commands.write_all(format!("{command}\n").as_bytes())?;
        self.commands.write_all(payload)?;
        self.answer()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It holds nothing worth a clean exit, and may have stopped already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

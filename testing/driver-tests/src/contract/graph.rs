//! Graphs, and order between streams.

use wavelane_core::{Argument, Command, Result};

use super::Opener;
use super::queue::{add, adder};
use crate::{download, upload};

pub fn a_graph_runs_at_each_replay_and_not_before(open: &Opener) -> Result<()> {
    let device = open()?;
    let (kernel, total, copy) =
        (device.compile(&adder())?, device.allocate(128)?, upload(&*device, &[9u32; 64])?);
    let commands = [
        Command::Clear(&copy),
        Command::Launch {
            kernel: &kernel,
            groups: 1,
            arguments: vec![Argument::Memory(&total), Argument::value(&3u32)],
        },
        Command::Copy { from: &total, from_offset: 0, to: &copy, to_offset: 128, bytes: 128 },
    ];
    // SAFETY: there is a word for each thread, and the graph is dropped first.
    let graph = unsafe { device.build_graph(&commands) }?;
    assert_eq!(download::<u32>(&*device, &copy)?, [9; 64]);
    for round in 1..=3 {
        add(&*device, &kernel, &copy, 1)?;
        match &graph {
            Some(graph) => graph.replay(),
            // SAFETY: as above.
            None => commands.iter().try_for_each(|command| unsafe { command.queue_on(&*device) }),
        }?;
        assert_eq!(download::<u32>(&*device, &copy)?, [[0; 32], [3 * round; 32]].concat());
    }
    Ok(())
}

pub fn a_stream_waits_for_another(open: &Opener) -> Result<()> {
    let (first, unrelated) = (open()?, open()?);
    let second = first.new_stream()?;
    let (kernel, memory) = (first.compile(&adder())?, first.allocate(1024)?);
    // SAFETY: `memory` outlives the wrapping, and the waits keep the two streams' work on it apart.
    let shared = unsafe { second.wrap(first.native_memory(&memory, 0)?, 1024) }?;
    for round in 1..=2 {
        (0..100).try_for_each(|_| add(&*first, &kernel, &memory, 1))?;
        let marker = first.marker()?;
        match round {
            1 => second.wait_for(&*marker),
            // SAFETY: the marker holds the event.
            _ => unsafe { second.wait_for_native(marker.native().expect("a driver's marker has an event")) },
        }?;
        drop(marker);
        assert_eq!(download::<u32>(&*second, &shared)?, [100 * round; 256]);
    }
    add(&*first, &kernel, &memory, 1)?;
    let marker = first.marker()?;
    unrelated.wait_for(&*marker)?;
    unrelated.synchronize()?;
    assert!(marker.is_reached()?);
    Ok(())
}

pub fn a_claim_follows_the_earlier_work(open: &Opener) -> Result<()> {
    let first = open()?;
    let (second, kernel, mut memory) = (first.new_stream()?, first.compile(&adder())?, first.allocate(1024)?);
    (0..100).try_for_each(|_| add(&*first, &kernel, &memory, 1))?;
    second.claim(&mut memory, first.owner())?;
    assert_eq!(download::<u32>(&*second, &memory)?, [100; 256]);
    Ok(())
}

//! Uploads and downloads, beside `cudaMemcpy` on the same kind of host memory.

use std::ops::DerefMut;

use anyhow::{Context, Result, ensure};
use wavelane::Engine;
use wavelane_benches::uniform;

use crate::field::{Field, call_to_result, print_contest_heading, report, upload_all};
use crate::peer::Peer;

const MIB: [usize; 2] = [32, 512];

pub fn run(field: &mut Field) -> Result<()> {
    let peer = field.nvidia.as_mut().context("the transfers need --nvidia")?;
    print_contest_heading("Transfers, call to result", &field.ours);
    let engines: Vec<&Engine> = field.ours.iter().map(|(_, engine)| engine).collect();
    for mib in MIB {
        let values = uniform::<f32>(mib << 18);
        let pinned =
            engines.iter().map(|engine| engine.host_buffer(values.len())).collect::<wavelane::Result<_>>()?;
        both_ways(peer, &engines, "pinned", &values, pinned)?;
        both_ways(peer, &engines, "pageable", &values, vec![values.clone(); engines.len()])?;
    }
    Ok(())
}

fn both_ways(
    peer: &mut Peer,
    engines: &[&Engine],
    kind: &str,
    values: &[f32],
    mut hosts: Vec<impl DerefMut<Target = [f32]>>,
) -> Result<()> {
    let (bytes, mut buffers) = (size_of_val(values), upload_all(engines, &vec![0f32; values.len()])?);
    for direction in ["upload", "download"] {
        let is_upload = direction == "upload";
        hosts
            .iter_mut()
            .for_each(|host| if is_upload { host.copy_from_slice(values) } else { host.fill(0.0) });
        peer.prepare(&format!("{direction}-{kind} {bytes}"))?;
        let ours = engines.iter().zip(&mut buffers).zip(&mut hosts).map(|((engine, buffer), host)| {
            call_to_result(move || {
                if is_upload { engine.write(host, buffer) } else { engine.read(buffer, host) }?;
                engine.synchronize()
            })
        });
        report(&format!("{direction} of {} MiB, {kind}", bytes >> 20), "`cudaMemcpy`", peer, ours)?;
    }
    ensure!(hosts.iter().all(|host| **host == *values), "{kind} memory did not come back as it went");
    Ok(())
}

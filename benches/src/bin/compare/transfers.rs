//! Uploads, downloads and a copy on the device, beside the vendor's `Memcpy`.

use std::ops::DerefMut;

use anyhow::Result;
use wavelane::Engine;
use wavelane_benches::uniform;

use crate::device::Device;
use crate::field::{Field, vendor};
use crate::input::Input;
use crate::race::{DEVICE, Entrant, HOST, exactly};
use crate::results::Label;
use crate::sheet::Sheet;

pub const METHOD: &str = "Transfers are on the host's clock, from call to result, and the copy is on the \
    device's. The data must arrive unchanged.";

/// Each with the values that it has.
const SIZES: [(&str, usize); 2] = [("short", 8 << 20), ("long", 128 << 20)];

pub fn run(sheet: &mut Sheet<'_>, field: &Field) {
    let lens = SIZES.map(|(size, len)| (size, sheet.shrunk(len)));
    let input = Input::new(|| uniform::<f32>(lens[1].1));
    copy(sheet, field, &input, lens[1].1);
    for (size, len) in lens {
        for (kind, direction) in
            ["pinned", "pageable"].into_iter().flat_map(|kind| [(kind, "upload"), (kind, "download")])
        {
            sheet.row(Label::new::<f32>(format!("{size} {direction}"), kind, len), |protocol| {
                let (values, is_upload) = (&input.values()[..len], direction == "upload");
                let memcpy = field.vendor.iter().map(|peer| {
                    peer.prepare(&format!("{direction} {len} {kind}"), &[input.in_slot(0)]).enter(
                        (vendor::RUNTIME, "Memcpy"),
                        HOST,
                        |peer| peer.spot_check(values),
                    )
                });
                let ours = field.devices.iter().map(|device| match kind {
                    "pinned" => {
                        transfer(device, values, is_upload, |engine| Ok(engine.host_buffer::<f32>(len)?))
                    }
                    _ => transfer(device, values, is_upload, |_| Ok(vec![0.0; len])),
                });
                Ok(protocol.race(memcpy.chain(ours)))
            });
        }
    }
}

fn transfer<'a, H: DerefMut<Target = [f32]> + 'a>(
    device: &'a Device,
    values: &'a [f32],
    is_upload: bool,
    allocate: impl FnOnce(&Engine) -> Result<H>,
) -> Entrant<'a> {
    let engine = &device.engine;
    let prepare = || {
        let (mut host, mut buffer) = (allocate(engine)?, engine.zeros::<f32>(values.len())?);
        if is_upload {
            host.copy_from_slice(values)
        } else {
            engine.write(values, &mut buffer)?
        }
        Ok((host, buffer))
    };
    device.enter(
        HOST,
        prepare,
        move |(host, buffer)| {
            if is_upload { engine.write::<f32>(host, buffer) } else { engine.read::<f32>(buffer, host) }
        },
        move |(host, buffer), ()| {
            exactly(if is_upload { engine.download(&buffer)? == values } else { *host == *values })
        },
    )
}

fn copy(sheet: &mut Sheet<'_>, field: &Field, input: &Input<'_, f32>, len: usize) {
    sheet.row(Label::new::<f32>("copy", "on the device", len).moving(2 * size_of::<f32>()), |protocol| {
        let memcpy = field.vendor.iter().map(|peer| {
            peer.prepare(&format!("copy {len}"), &[input.in_slot(0)]).enter(
                (vendor::RUNTIME, "Memcpy"),
                DEVICE,
                |peer| peer.spot_check(input.values()),
            )
        });
        let ours = field.devices.iter().map(|device| {
            device.enter(
                DEVICE,
                || Ok((input.on(device)?, device.engine.zeros(len)?)),
                |(from, to)| device.engine.copy(&**from, to),
                |(_, to), ()| exactly(device.engine.download(&to)? == input.values()),
            )
        });
        Ok(protocol.race(memcpy.chain(ours)))
    });
}

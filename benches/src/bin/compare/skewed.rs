//! The seven statistics over types and kinds of data, beside a plain read.

use bytemuck::cast_slice;
use rayon::prelude::*;
use wavelane::{bf16, f16};
use wavelane_catalogue::kind::{Drawn, Kind};
use wavelane_catalogue::{same, statistics};

use crate::field::vendor::PRIMITIVES;
use crate::peer::{Peer, slot};
use crate::race::{Clocks, DEVICE, HOST};
use crate::sheet::Sheet;

pub const METHOD: &str = "Each input has 1 GiB, and is timed on the device's clock, but for the small one, which is on \
    the host's from call to result. The peer only adds up the same bytes. Each of Wavelane's results is held to the \
    oracle's, within the documented bound.";

pub fn run(sheet: &mut Sheet, vendor: Option<&Peer>) {
    use Kind::*;
    race::<f32>(sheet, vendor, &[Normal], 4 * 18_732, HOST);
    let bytes = sheet.shrunk(1 << 28) * 4;
    race::<f32>(sheet, vendor, &Kind::ALL, bytes, DEVICE);
    race::<f64>(sheet, vendor, &[Normal, FewValued, MostlyZero], bytes, DEVICE);
    race::<f16>(sheet, vendor, &[Normal, MostlyZero], bytes, DEVICE);
    race::<bf16>(sheet, vendor, &[Normal], bytes, DEVICE);
    race::<i64>(sheet, vendor, &[Uniform, FewValued], bytes, DEVICE);
    race::<i32>(sheet, vendor, &[HeavyTailed], bytes, DEVICE);
    race::<i16>(sheet, vendor, &[Uniform, MostlyZero], bytes, DEVICE);
    race::<i8>(sheet, vendor, &[Normal], bytes, DEVICE);
}

fn race<T: Drawn>(sheet: &mut Sheet, vendor: Option<&Peer>, kinds: &[Kind], bytes: usize, clocks: Clocks) {
    for kind in kinds {
        let values = kind.data::<T>(bytes / size_of::<T>());
        let verify = |peer: &Peer| {
            let words =
                cast_slice::<T, [u8; 4]>(values.values()).par_iter().map(|&word| u32::from_ne_bytes(word));
            Ok(same("the sum", peer.download::<u32>(0..1)?[0], words.reduce(|| 0, u32::wrapping_add))?)
        };
        sheet.race("seven statistics", kind.name(), &statistics::describe(&values), clocks, || {
            let work = format!("read {}", size_of_val(values.values()) / 4);
            vendor.map(|peer| {
                peer.prepare(&work, &[slot(0, &values)]).enter((PRIMITIVES, "sum"), clocks, verify)
            })
        });
    }
}

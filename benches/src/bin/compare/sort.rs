//! The sort over sizes, types and kinds of data, beside CUB and Boost.Compute.

use wavelane::ScalarType;
use wavelane_catalogue::kind::{Drawn, Kind};
use wavelane_catalogue::{Data, sort};

use crate::field::Field;
use crate::field::vendor::PRIMITIVES;
use crate::peer::{Peer, slot};
use crate::race::{BOTH, HOST};
use crate::sheet::Sheet;

pub const METHOD: &str = "Twelve sizes from 2¹⁰ to 2²⁸ are evenly spaced in their logarithms, and each type takes \
    the six kinds of data in turn. A pair is a key and a u32. From 2²² keys the clock is the device's. Below that it \
    is the host's, from call to result, as OpenCL's events take longer than the passes. All of Wavelane's result is \
    checked, and a peer's at places spread over it.";

const SIZES: usize = 12;
const LEAST_ON_DEVICE_CLOCK: usize = 1 << 22;

pub fn run(sheet: &mut Sheet, field: &Field, seed: u32) {
    let types = [race::<i16>, race::<i32>, race::<f32>, race::<i64>, race::<f64>];
    let (least, most) = (1024.0, sheet.shrunk(1 << 28) as f64);
    for size in 0..SIZES {
        let len = (least * (most / least).powf(size as f64 / (SIZES - 1) as f64)).round() as usize;
        let indices = sort::indices(len);
        for (turn, race) in (seed as usize + size..).zip(types) {
            race(sheet, field, Kind::ALL[turn % Kind::ALL.len()], &indices);
        }
    }
}

fn race<K: Drawn>(sheet: &mut Sheet, field: &Field, kind: Kind, indices: &Data<u32>) {
    let (len, ty, vendor) = (indices.count(), K::TYPE, field.vendor.as_ref());
    let clocks = if len < LEAST_ON_DEVICE_CLOCK { HOST } else { BOTH };
    let keys = kind.data::<K>(len);
    let sorted = keys.sorted();
    let verify = |peer: &Peer| peer.spot_check(sorted.values());
    sheet.race("sort", kind.name(), &sort::sort_into(&keys, &sorted), clocks, || {
        let boost = field.boost.as_ref().filter(|_| ty.scalar() == ScalarType::F32);
        [(vendor, PRIMITIVES, clocks), (boost, 0, HOST)].into_iter().filter_map(|(peer, library, clocks)| {
            let prepared = peer?.prepare(&format!("sort {len} {ty}"), &[slot(0, &keys)]);
            Some(prepared.enter((library, "sort"), clocks, verify))
        })
    });
    sheet.race("sort of pairs", kind.name(), &sort::pairs(&keys, &sorted, indices), clocks, || {
        let (work, inputs) = (format!("sort {len} {ty} 1"), [slot(0, &keys), slot(1, indices)]);
        vendor.map(|peer| peer.prepare(&work, &inputs).enter((PRIMITIVES, "sort"), clocks, verify))
    });
}

//! The GPU's rows other than FFTs and the sort, beside CUB, Thrust and the vendor's runtime.

use anyhow::{Context, ensure};
use wavelane::{Key, Real};
use wavelane_catalogue::data::{self, Data, group_ids, uniform};
use wavelane_catalogue::extrema::{self, abs};
use wavelane_catalogue::fft::{Batch, Transform};
use wavelane_catalogue::statistics::{self, Groups};
use wavelane_catalogue::{Benchmark, chain, float_eq, memory, same, same_elements};
use wavelane_conformance::exact;

use crate::field::Field;
use crate::field::vendor::{PRIMITIVES, RUNTIME, THRUST};
use crate::peer::{Peer, slot};
use crate::race::{BOTH, DEVICE, Entrant, HOST};
use crate::sheet::Sheet;

pub const STATISTICS_METHOD: &str = "On the device's clock, and in runs of their own on the host's. On the \
    device's clock, Wavelane's extrema and statistics include the copy of the result to the host, which the \
    peer's do not. Each of Wavelane's results is held to the oracle's, within the documented bound.";
pub const REDUCTIONS_METHOD: &str = "On the device's clock, but for the small input, which is on the host's from \
    call to result. Each of Wavelane's results is held to the oracle's, within the documented bound.";
pub const TRANSFERS_METHOD: &str = "Transfers are on the host's clock, from call to result, and the copy is on \
    the device's. The data must arrive unchanged.";
pub const RESIDENT_METHOD: &str = "Copies, and groups left on the device, are on the device's clock. The rest \
    are on the host's from call to result, but an allocation does not wait for its zeros. Each result is held to \
    the oracle's, within the documented bound.";

const GROUP_COUNTS: [(usize, &str); 2] = [(5, "5"), (10_000, "10,000")];
/// The peer's sum is in f32.
const SUM_ERROR: f64 = 1e-5;
/// The textbook kernel has the fast sine and cosine, which leave an error of up to about 10⁻⁴.
const PLAIN_DFT_BOUNDS: f64 = 275.0;

pub fn statistics(sheet: &mut Sheet, field: &Field) {
    let len = sheet.shrunk(1 << 28);
    let ids = GROUP_COUNTS.map(|(groups, _)| group_ids(len / 2, groups));
    let mut race = |kind, values: Data<f32>| {
        of_kind(sheet, field, kind, &values, &ids);
        values.sorted()
    };
    let sorted = race("uniform", uniform(len));
    race("sorted", sorted);
    race("constant", Data::of(len, |_| 9.5));
    race("weather-like", Data::of(len, data::weather_reading));
}

fn of_kind(sheet: &mut Sheet, field: &Field, kind: &str, values: &Data<f32>, ids: &[Data<u32>; 2]) {
    let (vendor, len) = (field.vendor.as_ref(), values.count());
    let prepare = |peer, work: &str| Peer::prepare(peer, &format!("{work} {len}"), &[slot(0, values)]);
    let arg_min = || {
        vendor.map(|peer| {
            prepare(peer, "argmin").enter((PRIMITIVES, "ArgMin"), BOTH, |peer| {
                let expected = exact::extrema(values.values(), |x| x).context("no extrema")?[0];
                Ok(same("the index", peer.download::<u32>(0..1)?[0] as usize, expected)?)
            })
        })
    };
    let by = |search, key| extrema::by("", values, extrema::BOTH, search, key);
    sheet.race("extrema", kind, &by(Default::default(), |x| x), BOTH, arg_min);
    sheet.race(
        "extrema by a key",
        kind,
        &by((Key::value() - 0.25).abs().into(), |x| abs(x - 0.25)),
        BOTH,
        arg_min,
    );
    sheet.race(
        "extrema left on the device",
        kind,
        &extrema::of_rows("", values, extrema::BOTH, len),
        BOTH,
        arg_min,
    );

    let sum = || {
        vendor.map(|peer| {
            prepare(peer, "sum").enter((PRIMITIVES, "sum"), BOTH, |peer| {
                let error =
                    values.moments().error_of_mean(f64::from(peer.download::<f32>(0..1)?[0]) / len as f64);
                ensure!(error <= SUM_ERROR, "the error is {error:.2e}");
                Ok(error)
            })
        })
    };
    sheet.race("moments", kind, &statistics::moments(values), BOTH, sum);
    sheet.race("seven statistics", kind, &statistics::describe(values), BOTH, sum);

    let whole = values.clone();
    let half = Data::new(len / 2, move || whole.values()[..len / 2].to_vec());
    for (number, (ids, (groups, in_words))) in (1..).zip(ids.iter().zip(GROUP_COUNTS)) {
        let work = format!("seven statistics of {in_words} groups");
        sheet.race(&work, kind, &Groups::new(&half, ids, groups).describe(), BOTH, || {
            let (work, inputs) =
                (format!("sort {} f32 {number}", len / 2), [slot(0, values), slot(number, ids)]);
            let verify = |peer: &Peer| peer.spot_check(half.sorted().values());
            vendor.map(|peer| peer.prepare(&work, &inputs).enter((PRIMITIVES, "pair sort"), BOTH, verify))
        });
    }
}

pub fn reductions(sheet: &mut Sheet, vendor: Option<&Peer>) {
    let few = uniform::<f32>(18_732);
    sheet.race("extrema, call to result", "uniform", &unrated(extrema::min_max(&few)), HOST, || {
        let verify = |peer: &Peer| {
            let expected = exact::extrema(few.values(), |x| x).context("no extrema")?;
            Ok(same_elements(&peer.download::<u64>(0..2)?, &expected.map(|index| index as u64))?)
        };
        let work = format!("minmax {}", few.count());
        vendor
            .map(|peer| peer.prepare(&work, &[slot(0, &few)]).enter((THRUST, "minmax_element"), HOST, verify))
    });
    float_equality::<f32>(sheet, vendor);
    float_equality::<f64>(sheet, vendor);
    let len = sheet.shrunk(32_768 * 32_768).isqrt();
    let batch = Batch::<f32>::new(Transform::direct(len));
    sheet.race("direct DFT", "uniform", &batch.benchmark(), DEVICE, || {
        let verify = |peer: &Peer| Ok(batch.judge(0, &peer.download(0..2 * len)?, PLAIN_DFT_BOUNDS)?);
        let prepared = vendor.map(|peer| peer.prepare(&format!("plain-dft {len}"), &[slot(0, &batch.input)]));
        prepared.map(|peer| peer.enter((RUNTIME, "kernel, one thread a bin"), DEVICE, verify))
    });
}

fn float_equality<T: Real>(sheet: &mut Sheet, vendor: Option<&Peer>) {
    let left = uniform::<T>(sheet.shrunk(100_000_000));
    let (pairs, len) = ([left.clone(), data::nudged(&left)], left.count());
    sheet.race("4-ULP mask", "a few ULP apart", &float_eq::mask(&pairs), DEVICE, || {
        let verify = |peer: &Peer| Ok(same_elements(&peer.download(0..len)?, &float_eq::right_mask(&pairs))?);
        let (work, inputs) = (format!("mask {len} {}", T::TYPE), [slot(0, &left), slot(1, &pairs[1])]);
        vendor.map(|peer| peer.prepare(&work, &inputs).enter((THRUST, "transform"), DEVICE, verify))
    });
    // A copy of one side moves as many bytes as reading both does.
    let copy = || vendor.map(|peer| copy(peer, "copy of as many bytes", &left));
    sheet.race("ULP summary", "a few ULP apart", &float_eq::summary(&pairs), DEVICE, copy);
}

fn copy<'a, T: Real>(peer: &'a Peer, name: &str, values: &'a Data<T>) -> Entrant<'a> {
    let prepared = peer.prepare(&format!("copy {}", size_of_val(values.values()) / 4), &[slot(0, values)]);
    prepared.enter((RUNTIME, name), DEVICE, |peer| peer.spot_check(values.values()))
}

pub fn transfers(sheet: &mut Sheet, vendor: Option<&Peer>) {
    let sizes =
        [("short", 8 << 20), ("long", 128 << 20)].map(|(size, len)| (size, uniform(sheet.shrunk(len))));
    let long = &sizes[1].1;
    sheet.race("copy", "on the device", &memory::copy(long), DEVICE, || {
        vendor.map(|peer| copy(peer, "Memcpy", long))
    });
    for ((size, values), kind) in sizes.iter().flat_map(|size| [(size, "pinned"), (size, "pageable")]) {
        let ways = [
            ("upload", memory::write(values, kind == "pinned")),
            ("download", memory::read(values, kind == "pinned")),
        ];
        for (way, benchmark) in ways {
            sheet.race(&format!("{size} {way}"), kind, &unrated(benchmark), HOST, || {
                let (work, verify) = (format!("{way} {} {kind}", values.count()), |peer: &Peer| {
                    peer.spot_check(values.values())
                });
                vendor.map(|peer| {
                    peer.prepare(&work, &[slot(0, values)]).enter((RUNTIME, "Memcpy"), HOST, verify)
                })
            });
        }
    }
}

pub fn resident(sheet: &mut Sheet) {
    sheet
        .race("allocate and free", "warm", &memory::allocate_and_free(sheet.shrunk(16 << 20)), HOST, || None);
    sheet.race("chain of 10", "called", &chain::called(), HOST, || None);
    sheet.race("chain of 10", "replayed", &chain::replayed(), HOST, || None);
    let values = uniform::<f32>(sheet.shrunk(1 << 28));
    sheet.race("copy", "contiguous", &memory::copy(&values), DEVICE, || None);
    let side = values.count().isqrt();
    for (matrix, rows) in
        [("square", side), ("odd sides", side * 5 / 8 + 1), ("3 rows", 3), ("3 columns", values.count() / 3)]
    {
        sheet.race("transposing copy", matrix, &memory::transpose(&values, rows), DEVICE, || None);
    }
    drop(values);
    let (len, count) = (sheet.shrunk(1 << 27), sheet.shrunk(1_000_000));
    let groups = Groups::new(&uniform::<f32>(len), &group_ids(len, count), count);
    sheet.race("a million groups", "left on the device", &groups.describe_into(), DEVICE, || None);
    sheet.race("a million groups", "read back", &groups.describe(), HOST, || None);
}

/// For work that the device's memory does not limit.
fn unrated(mut benchmark: Benchmark) -> Benchmark {
    benchmark.bytes = None;
    benchmark
}

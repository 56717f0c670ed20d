//! Sorting, in ascending order.

use std::cell::LazyCell;
use std::rc::Rc;

use wavelane_conformance::exact;
use wavelane_core::SortOrder::Ascending;
use wavelane_core::{Engine, Scalar};

use crate::benchmark::Benchmark;
use crate::check::same_elements;
use crate::data::Data;
use crate::job::Rig;

/// Each way of sorting `keys`, of which none is NaN.
pub fn all<K: Scalar>(keys: &Data<K>) -> Vec<Benchmark> {
    let (len, sorted, data) = (keys.count(), keys.sorted(), keys.clone());
    let order = move || exact::ascending_order(data.values()).into_iter().map(|index| index as u32).collect();
    let order = Rc::new(LazyCell::<Vec<u32>, _>::new(order));

    let (data, known) = (keys.clone(), order.clone());
    let set_up = move |rig: &mut Rig| {
        let (keys, mut order) = (rig.input(&data)?, rig.output::<u32>(len)?);
        Ok(move |engine: &Engine| engine.argsort(&keys, &mut order, Ascending))
    };
    let argsort = Benchmark::new::<K, _, _>("sort/argsort", len, set_up, move |rig, ()| {
        same_elements(rig.result(0), &known)
    });

    let (data, indices, known) = (keys.clone(), Data::of(len, |index| index as u32), sorted.clone());
    let set_up = move |rig: &mut Rig| {
        let given = (rig.input(&data)?, rig.input(&indices)?);
        let (mut keys, mut values) = (rig.output::<K>(len)?, rig.output::<u32>(len)?);
        rig.restore(&given.0, &keys);
        rig.restore(&given.1, &values);
        Ok(move |engine: &Engine| engine.sort_pairs(&mut keys, &mut values, Ascending))
    };
    let pairs = Benchmark::new::<K, _, _>("sort/sort_pairs", len, set_up, move |rig, ()| {
        same_elements(rig.result(0), known.values()).and(same_elements(rig.result(1), &order))
    });
    let (key, index) = (size_of::<K>(), size_of::<u32>());
    vec![
        sort_into(keys, &sorted),
        of_keys(keys, &sorted, true),
        argsort.moving(key + index),
        pairs.moving(2 * (key + index)),
    ]
}

/// Out of place. `sorted` is [`Data::sorted`] of the keys.
pub fn sort_into<K: Scalar>(keys: &Data<K>, sorted: &Data<K>) -> Benchmark {
    of_keys(keys, sorted, false)
}

fn of_keys<K: Scalar>(keys: &Data<K>, sorted: &Data<K>, is_in_place: bool) -> Benchmark {
    let (data, sorted) = (keys.clone(), sorted.clone());
    let set_up = move |rig: &mut Rig| {
        let (keys, mut output) = (rig.input(&data)?, rig.output(data.count())?);
        if is_in_place {
            rig.restore(&keys, &output);
        }
        Ok(move |engine: &Engine| match is_in_place {
            true => engine.sort(&mut output, Ascending),
            false => engine.sort_into(&keys, &mut output, Ascending),
        })
    };
    let name = if is_in_place { "sort/sort" } else { "sort/sort_into" };
    Benchmark::new::<K, _, _>(name, keys.count(), set_up, move |rig, ()| {
        same_elements(rig.result(0), sorted.values())
    })
    .moving(2 * size_of::<K>())
}

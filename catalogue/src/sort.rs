//! Sorting, in ascending order.

use bytemuck::bytes_of;
use rayon::prelude::*;
use wavelane_conformance::exact::Judgement;
use wavelane_core::SortOrder::Ascending;
use wavelane_core::{Engine, Scalar};

use crate::benchmark::Benchmark;
use crate::check::{same, same_elements};
use crate::data::Data;
use crate::job::Rig;

/// Each way of sorting `keys`, of which none is NaN.
pub fn all<K: Scalar>(keys: &Data<K>) -> Vec<Benchmark> {
    let sorted = keys.sorted();
    vec![
        sort_into(keys, &sorted),
        of_keys(keys, &sorted, true),
        argsort(keys, &sorted),
        pairs(keys, &sorted, &indices(keys.count())),
    ]
}

/// The payload of [`pairs`].
pub fn indices(count: usize) -> Data<u32> {
    Data::of(count, |index| index as u32)
}

/// Indices that lead to the sorted keys, and rise among equal ones, are the stable order and no other.
fn judge_order<K: Scalar>(order: &[u32], keys: &[K], sorted: &[K]) -> Judgement {
    let is_right = |place: usize| {
        let (index, key) = (order[place], bytes_of(&sorted[place]));
        keys.get(index as usize).is_some_and(|found| bytes_of(found) == key)
            && (place == 0 || order[place - 1] < index || bytes_of(&sorted[place - 1]) != key)
    };
    let wrong = (0..sorted.len()).into_par_iter().find_first(|&place| !is_right(place));
    same("the first place with a wrong index", wrong, None)
}

fn argsort<K: Scalar>(keys: &Data<K>, sorted: &Data<K>) -> Benchmark {
    let (len, data, keys, sorted) = (keys.count(), keys.clone(), keys.clone(), sorted.clone());
    let set_up = move |rig: &mut Rig| {
        let (keys, mut order) = (rig.input(&data)?, rig.output::<u32>(len)?);
        Ok(move |engine: &Engine| engine.argsort(&keys, &mut order, Ascending))
    };
    Benchmark::new::<K, _, _>("sort/argsort", len, set_up, move |rig, ()| {
        judge_order(rig.result(0), keys.values(), sorted.values())
    })
    .moving(size_of::<K>() + size_of::<u32>())
}

/// In place, with the keys' [`indices`] as their payload.
pub fn pairs<K: Scalar>(keys: &Data<K>, sorted: &Data<K>, indices: &Data<u32>) -> Benchmark {
    let (len, data, indices) = (keys.count(), keys.clone(), indices.clone());
    let set_up = move |rig: &mut Rig| {
        let given = (rig.input(&data)?, rig.input(&indices)?);
        let (mut keys, mut values) = (rig.output::<K>(len)?, rig.output::<u32>(len)?);
        rig.restore(&given.0, &keys);
        rig.restore(&given.1, &values);
        Ok(move |engine: &Engine| engine.sort_pairs(&mut keys, &mut values, Ascending))
    };
    let (keys, sorted) = (keys.clone(), sorted.clone());
    Benchmark::new::<K, _, _>("sort/sort_pairs", len, set_up, move |rig, ()| {
        same_elements(rig.result(0), sorted.values())?;
        judge_order(rig.result(1), keys.values(), sorted.values())
    })
    .moving(2 * (size_of::<K>() + size_of::<u32>()))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_stable_order_passes() {
        let passes = |order: [u32; 4]| judge_order(&order, &[7, 3, 7, 5], &[3, 5, 7, 7]).is_ok();
        let orders = [[1, 3, 0, 2], [1, 3, 2, 0], [1, 3, 0, 0], [3, 1, 0, 2], [1, 3, 0, 4]];
        assert_eq!(orders.map(passes), [true, false, false, false, false]);
    }
}

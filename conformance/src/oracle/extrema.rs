//! Extrema by one look at each element in order.

use wavelane_core::NanPolicy;

/// What an element is compared by, part after part; `None` if it counts as NaN.
pub(crate) type Rank = Option<[i128; 3]>;

/// The indices of the minimum and of the maximum.
pub(crate) fn min_max(ranks: impl Iterator<Item = Rank>, nan: NanPolicy) -> Option<[usize; 2]> {
    let mut found = None;
    for (index, rank) in ranks.enumerate() {
        let Some(rank) = rank else {
            if nan == NanPolicy::Wins {
                return Some([index; 2]);
            }
            continue;
        };
        let [min, max] = found.get_or_insert([(index, rank); 2]);
        if rank < min.1 {
            *min = (index, rank);
        } else if rank > max.1 {
            *max = (index, rank);
        }
    }
    found.map(|both| both.map(|(index, _)| index))
}

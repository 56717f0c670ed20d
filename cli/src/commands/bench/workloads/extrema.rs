//! The minimum and the maximum with their indices, judged by one look at each element in order.

use wavelane::{Extremum, MinMax};

use crate::commands::bench::case::Case;
use crate::commands::bench::inputs::{self, Precision, array};
use crate::commands::bench::job::{NO_OUTPUTS, exactly, job};

pub fn min_max<T: Precision>(size: usize) -> Case {
    let case = Case::new::<T>("extrema/min-max", size, 1, move |engine| {
        let values = array(size, inputs::real::<T>);
        let expected = Some(first_extrema(&values));
        job(
            engine,
            [values],
            NO_OUTPUTS,
            |engine, [values], []| engine.min_max(values),
            move |_, [], found| exactly("the result", *found, expected),
        )
    });
    case.moving(size_of::<T>())
}

fn first_extrema<T: Precision>(values: &[T]) -> MinMax<T> {
    let [mut min, mut max] = [Extremum::new(0, values[0]); 2];
    for (index, &value) in (0..).zip(values) {
        if value < min.value {
            min = Extremum::new(index, value);
        } else if value > max.value {
            max = Extremum::new(index, value);
        }
    }
    MinMax::new(min, max)
}

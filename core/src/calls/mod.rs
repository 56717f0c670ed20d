//! The methods of `Engine` and `Arrays` for each family of operations. They build the requests that the
//! family's own module defines, which in turn knows nothing of them.

mod along;
mod array_ops;
mod complex_ops;
mod cumsum;
mod division;
mod evaluate;
mod extrema;
mod float_eq;
mod gather;
mod native;
mod profile;
mod rows;
mod sort;
mod sort_along;

pub use complex_ops::Elementwise;
pub use sort_along::Sorted;

//! Reductions along axes, whose results stay on the device.

mod axes;
mod request;
mod results;

pub use self::axes::Axes;
pub(crate) use self::request::reductions_of;
pub use self::request::{
    AxisReductions, Figure, LineCountRequest, LineExtremaRequest, LineMomentsRequest, Lines,
    RowQuantilesRequest,
};
pub use self::results::{ExtremaArrays, HistogramArrays, MomentArrays, SummaryArrays};

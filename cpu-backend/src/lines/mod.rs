//! Sorting, top-k, cumulative sums and gathering along one axis.

mod cumsum;
mod gather;
mod sort;
mod top_k;

use wavelane_core::{
    Checked, CumsumRequest, GatherRequest, LineOps, Result, SortRowsRequest, TopKRequest, with_scalar,
};

use crate::CpuBackend;
use crate::memory::{Span, borrow};

/// Names the unsigned integer of a size.
macro_rules! with_word {
    ($bytes:expr, $K:ident => $body:expr) => {
        with_word!($bytes, $K, $body; 1 u8, 2 u16, 4 u32, _ u64)
    };
    ($bytes:expr, $K:ident, $body:expr; $($size:tt $word:ty),*) => {
        match $bytes {
            $($size => {
                type $K = $word;
                $body
            })*
        }
    };
}

impl LineOps for CpuBackend {
    fn sort_rows(&self, request: &Checked<SortRowsRequest>) -> Result<()> {
        let _timed = self.workers.kernel("sort_rows");
        let inputs = Span::of_views(self.owner, [&request.keys])?;
        let outputs = Span::of_views(self.owner, request.sorted.iter().chain(&request.indices))?;
        borrow(
            &inputs,
            &outputs,
            |inputs, outputs| with_word!(request.keys.element().size(), K => sort::rows::<K>(self, request, inputs[0], outputs)),
        )
    }

    fn top_k(&self, request: &Checked<TopKRequest>) -> Result<()> {
        let _timed = self.workers.kernel("top_k");
        let inputs = Span::of_views(self.owner, [&request.keys])?;
        let outputs = Span::of_views(self.owner, [&request.values, &request.indices])?;
        borrow(&inputs, &outputs, |inputs, outputs| {
            let [values, indices] = outputs else { return Ok(()) };
            with_word!(request.keys.element().size(), K => top_k::rows::<K>(self, request, inputs[0], values, indices))
        })
    }

    fn cumsum(&self, request: &Checked<CumsumRequest>) -> Result<()> {
        let _timed = self.workers.kernel("cumsum");
        let (inputs, outputs) =
            (Span::of_views(self.owner, [&request.input])?, Span::of_views(self.owner, [&request.output])?);
        borrow(&inputs, &outputs, |inputs, outputs| {
            with_scalar!(request.input.element().scalar(), T => {
                cumsum::lines::<T>(&self.workers, request, inputs[0], outputs[0]);
            });
        });
        Ok(())
    }

    fn gather(&self, request: &Checked<GatherRequest>) -> Result<Option<i128>> {
        let _timed = self.workers.kernel("gather");
        let inputs = Span::of_views(self.owner, [&request.input, &request.indices])?;
        let outputs = Span::of_views(self.owner, [&request.output])?;
        Ok(borrow(&inputs, &outputs, |inputs, outputs| {
            gather::gather(&self.workers, request, [inputs[0], inputs[1]], outputs[0])
        }))
    }
}

//! The faults along an axis.

use wavelane_core::*;

use crate::backend::{Fault, Faulty};

impl LineOps for Faulty {
    fn sort_rows(&self, request: &Checked<SortRowsRequest>) -> Result<()> {
        self.cpu.sort_rows(request)
    }

    fn top_k(&self, request: &Checked<TopKRequest>) -> Result<()> {
        self.cpu.top_k(request)?;
        if self.fault != Fault::TopKTakesTheLastTie {
            return Ok(());
        }
        let (keys, mut indices) = (self.load::<i16>(&request.keys), self.load::<u64>(&request.indices));
        for (row, indices) in keys.chunks(request.len).zip(indices.chunks_mut(request.k)) {
            indices[0] = row.iter().rposition(|&key| key == row[indices[0] as usize]).unwrap() as u64;
        }
        self.store(&request.indices, &indices)
    }

    fn cumsum(&self, request: &Checked<CumsumRequest>) -> Result<()> {
        if self.fault != Fault::RunningSumInSequence {
            return self.cpu.cumsum(request);
        }
        let mut sums = self.load::<f64>(&request.input);
        for plane in sums.chunks_mut(request.len * request.inner) {
            (request.inner..plane.len()).for_each(|at| plane[at] += plane[at - request.inner]);
        }
        sums.iter_mut().filter(|sum| sum.is_nan()).for_each(|sum| *sum = f64::NAN);
        self.store(&request.output, &sums)
    }

    fn gather(&self, request: &Checked<GatherRequest>) -> Result<Option<i128>> {
        Ok(self.cpu.gather(request)?.filter(|_| self.fault != Fault::StrayIndexUnreported))
    }
}

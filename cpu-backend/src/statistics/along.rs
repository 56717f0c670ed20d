//! Reductions along axes: each line goes through the code of the whole-array call.

use bytemuck::cast_slice_mut;
use wavelane_core::{
    AxisReductions, Checked, Figure, LineCountRequest, LineExtremaRequest, LineMomentsRequest, Moments,
    QuantilePosition, Result, RowQuantilesRequest, Rows, with_scalar,
};

use super::lines::Reduction;
use super::rows::{self, RowSelector};
use super::short_rows::Network;
use super::thresholds::Thresholds;
use super::values::{Values, kind};
use crate::CpuBackend;
use crate::extrema::natural;
use crate::memory::{Span, borrow};
use crate::number::bits_at;
use crate::workers::GRAIN;

fn figure_bits(moments: &Moments, figure: Figure, ddof: u64) -> u64 {
    match figure {
        Figure::Count => moments.count(),
        Figure::Missing => moments.missing(),
        Figure::Min => moments.min().to_bits(),
        Figure::Max => moments.max().to_bits(),
        Figure::Sum => moments.sum().to_bits(),
        Figure::Mean => moments.mean().to_bits(),
        Figure::Variance => moments.variance(ddof).to_bits(),
        Figure::Std => moments.std(ddof).to_bits(),
    }
}

impl AxisReductions for CpuBackend {
    fn line_moments(&self, request: &Checked<LineMomentsRequest>) -> Result<()> {
        let (LineMomentsRequest { lines, ddof, figures }, _timed) =
            (&**request, self.workers.kernel("moments of lines"));
        let kind = with_scalar!(lines.values.element.scalar(), T => kind::<T>());
        let (wanted, outputs): (Vec<_>, Vec<_>) = Figure::ALL
            .into_iter()
            .zip(figures)
            .filter_map(|(figure, output)| Some((figure, output.as_ref()?)))
            .unzip();
        let finish = |blocks: &[Moments], place: usize, outputs: &mut [&mut [u8]]| {
            let moments = Moments::merge_tree(blocks)?;
            for (output, &figure) in outputs.iter_mut().zip(&wanted) {
                cast_slice_mut(output)[place] = figure_bits(&moments, figure, *ddof);
            }
            Ok(())
        };
        let of_piece = |block: &[u8]| (kind.block_moments)(block, false);
        Reduction { lines, piece_len: Moments::BLOCK, of_piece: &of_piece, finish: &finish }
            .run(self, &outputs)
    }

    fn line_extrema(&self, request: &Checked<LineExtremaRequest>) -> Result<()> {
        let (LineExtremaRequest { lines, nan, ends }, _timed) =
            (&**request, self.workers.kernel("extrema of lines"));
        let (scalar, size) = (lines.values.element.scalar(), lines.values.element.size());
        let search = natural::for_numbers(scalar);
        // A piece with nothing to compare offers its first, which is a NaN.
        let of_piece = |piece: &[u8]| {
            search(None, piece, *nan).unwrap_or([0; 2]).map(|index| (index, bits_at(piece, size, index)))
        };
        let finish = |pieces: &[[(usize, u64); 2]], place: usize, outputs: &mut [&mut [u8]]| {
            for (end, [values, indices]) in outputs.as_chunks_mut().0.iter_mut().enumerate() {
                let score = |bits: u64| match scalar.rank_of(bits) {
                    rank if rank > scalar.last_rank() => {
                        (if *nan == wavelane_core::NanPolicy::Wins { 0 } else { 2 }, 0)
                    }
                    rank => (1, if end == 0 { rank } else { !rank }),
                };
                let offers = pieces
                    .iter()
                    .enumerate()
                    .map(|(piece, own)| (score(own[end].1), piece * GRAIN + own[end].0, own[end].1));
                let ((class, _), index, bits) = offers.min().unwrap_or_default();
                values[place * size..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
                cast_slice_mut(indices)[place] = if class == 2 { Rows::NO_INDEX } else { index as u64 };
            }
            Ok(())
        };
        let outputs = Vec::from_iter(ends.iter().flat_map(|end| [&end.values, &end.indices]));
        Reduction { lines, piece_len: GRAIN, of_piece: &of_piece, finish: &finish }.run(self, &outputs)
    }

    fn line_counts(&self, request: &Checked<LineCountRequest>) -> Result<()> {
        let (LineCountRequest { lines, thresholds, counts }, _timed) =
            (&**request, self.workers.kernel("histograms of lines"));
        let kind = with_scalar!(lines.values.element.scalar(), T => kind::<T>());
        let (bins, row_len) = (thresholds.len() + 1, counts.len() / lines.count());
        let thresholds = Thresholds::new(thresholds, lines.values.count());
        let of_piece = |bytes: &[u8]| {
            let mut counts = vec![0u64; bins];
            Values { kind, bytes }
                .for_ranks(|ranks| ranks.iter().for_each(|&rank| counts[thresholds.place_of(rank)] += 1));
            counts
        };
        let finish = |pieces: &[Vec<u64>], place: usize, outputs: &mut [&mut [u8]]| {
            let row = &mut cast_slice_mut::<u8, u64>(outputs[0])[place * row_len..];
            pieces
                .iter()
                .for_each(|piece| row.iter_mut().zip(piece).for_each(|(total, count)| *total += count));
            Ok(())
        };
        // A piece is long enough that its counts are small beside it.
        Reduction { lines, piece_len: GRAIN.max(64 * bins), of_piece: &of_piece, finish: &finish }
            .run(self, &[counts])
    }

    fn row_quantiles(&self, request: &Checked<RowQuantilesRequest>) -> Result<()> {
        let RowQuantilesRequest { input, row_len, quantiles, method, output } = &**request;
        let (scalar, _timed) = (input.element().scalar(), self.workers.kernel("quantiles of rows"));
        let (kind, at_once) = (with_scalar!(scalar, T => kind::<T>()), (GRAIN / row_len).max(1));
        let network = Network::for_rows(scalar, *row_len, input.len() / row_len);
        borrow(
            &Span::of_views(self.owner, [input])?,
            &Span::of_views(self.owner, [output])?,
            |input, output| {
                let results = cast_slice_mut::<u8, f64>(output[0]).chunks_mut(at_once * quantiles.len());
                let outcomes = self.workers.map(
                    Values { kind, bytes: input[0] }.chunks(at_once * row_len).zip(results),
                    |(rows, results)| {
                        if let Some(network) = &network {
                            network.quantiles(rows, quantiles, *method, results);
                            return Ok(());
                        }
                        let mut selector = RowSelector::default();
                        for (row, results) in rows.chunks(*row_len).zip(results.chunks_mut(quantiles.len())) {
                            if *row_len <= rows::LONGEST {
                                selector.quantiles(row, quantiles, *method, results);
                                continue;
                            }
                            let (moments, mut neighbours) =
                                (self.moments(row)?, vec![[0; 2]; quantiles.len()]);
                            self.find_neighbours(row, &moments, quantiles, &mut neighbours)?;
                            for ((result, &quantile), ranks) in
                                results.iter_mut().zip(quantiles).zip(neighbours)
                            {
                                let position = QuantilePosition::new(moments.count(), quantile);
                                *result = if moments.count() == 0 {
                                    f64::NAN
                                } else {
                                    position.resolve(*method, scalar, ranks)
                                };
                            }
                        }
                        Ok(())
                    },
                );
                outcomes.into_iter().collect()
            },
        )
    }
}

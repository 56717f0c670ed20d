//! The fields of all that a backend is given, which never change.
//!
//! A backend that was written earlier would ignore a new field, and give a wrong answer. So a new need gets a new
//! request, and a trait method whose default refuses it or meets it with the older ones. A field that is added to
//! one of these does not compile. A new variant of an enum is safe, since a backend must have an arm for it.

use crate::*;

macro_rules! frozen {
    ($($name:ident { $($field:ident),* })*) => {
        $(const _: fn($name) = |$name { $($field: _),* }| ();)*
    };
}

frozen! {
    FillRequest { output, first, step }
    EvaluateRequest { values, output }
    Fused { expression, element, lengths, operands }
    Operand { memory, first, strides }
    Lines { values, inner }
    LineMomentsRequest { lines, ddof, figures }
    LineExtremaRequest { lines, nan, ends }
    LineCountRequest { lines, thresholds, counts }
    RowQuantilesRequest { input, row_len, quantiles, method, output }
    CopyRequest { input, first, output, axes }
    CopyAxis { len, from, to }

    DftRequest { problem, direction, signal, spectrum }
    DftProblem { precision, storage, dimensions, axes, direct, signal_span, spectrum_span, shape }
    DftDimension { signal_len, spectrum_len, signal_stride, spectrum_stride }
    LineTransform { precision, length, is_real, method, detrend, is_strided }
    LineRequest { transform, batch, summed, input, window, filter, scale, output }
    Segment { expression, operands, elements, limits }
    Limit { first, steps, len }

    ExtremaRequest { input, order, nan, strategy }
    RowExtremaRequest { search, rows, min, max }
    Rows { len, columns }
    RowOutput { values, indices }

    CompareRequest { left, right, tolerance }
    MaskRequest { pairs, mask }
    DistanceRequest { pairs, distances }
    Tolerance { ulps, equal_nan }
    DifferencesRequest { left, right, closeness }
    Closeness { ulps, rtol, atol, equal_nan }

    SortRequest { keys, sorted, payload, order }
    Payload { input, output }

    SortRowsRequest { keys, len, order, sorted, indices }
    TopKRequest { keys, len, k, order, values, indices }
    CumsumRequest { input, len, inner, output }
    GatherRequest { input, indices, firsts, len, stride, axes, output }
    GatherAxis { len, input, indices }

    StatisticsRequest { input, groups, quantiles }
    HostStatisticsRequest { scalar, bytes, groups, quantiles }
    DescribeRequest { statistics, method, ddof, counts, figures }
    CountRequest { input, thresholds }
    Grouping { ids, count }
}

//! Shapes resolve to the strides, spans and scales that backends and the oracle both rely on.

use wavelane_core::DftStorage::{Interleaved, Real};
use wavelane_core::{DftDimension, DftShape, Direction, Error, Layout, Normalization, ScalarType::F32};

fn strides(dimensions: &[DftDimension]) -> Vec<(usize, usize)> {
    dimensions.iter().map(|dimension| (dimension.signal_stride, dimension.spectrum_stride)).collect()
}

#[test]
fn dense_arrays_are_row_major_and_a_real_one_halves_the_last_axis_named() {
    let problem = DftShape::new([5, 6]).batch(2).check(F32, Real).unwrap();
    assert_eq!(strides(&problem.dimensions), [(30, 20), (6, 4), (1, 1)]);
    assert_eq!((problem.signal_span, problem.spectrum_span, &problem.axes[..]), (60, 40, &[1, 2][..]));
    assert_eq!(strides(&problem.in_place_dimensions().unwrap()), [(40, 20), (8, 4), (1, 1)]);

    let columns = DftShape::new([5, 6]).axes([1, 0]).check(F32, Real).unwrap();
    assert_eq!((columns.spectrum_span, columns.dimensions[1].spectrum_len), (18, 3));
    assert!(matches!(columns.in_place_dimensions(), Err(Error::InvalidArgument(_))));
}

#[test]
fn a_layout_spans_from_its_first_element_to_its_last() {
    let problem =
        DftShape::new([4]).batch(3).signal_layout(Layout::new([2], 10)).check(F32, Interleaved).unwrap();
    assert_eq!(strides(&problem.dimensions), [(10, 4), (2, 1)]);
    assert_eq!((problem.signal_span, problem.spectrum_span), (27, 12));
    assert!(matches!(problem.in_place_dimensions(), Err(Error::InvalidArgument(_))));
}

#[test]
fn only_the_transformed_axes_count_towards_the_scale() {
    for (normalization, expected) in [
        (Normalization::Backward, [1.0, 0.0625]),
        (Normalization::Ortho, [0.25, 0.25]),
        (Normalization::Forward, [0.0625, 1.0]),
        (Normalization::None, [1.0, 1.0]),
    ] {
        let problem = DftShape::new([2, 7, 8])
            .axes([0, 2])
            .batch(3)
            .normalization(normalization)
            .check(F32, Real)
            .unwrap();
        assert_eq!(
            [Direction::Forward, Direction::Inverse].map(|direction| problem.scale(direction)),
            expected
        );
    }
}

#[test]
fn shapes_that_make_no_sense_or_overflow_are_refused() {
    let error = |shape: DftShape| shape.check(F32, Interleaved).unwrap_err();
    for shape in [DftShape::new([]), DftShape::new([4]).axes([]), DftShape::new([4, 4]).axes([1, 1])] {
        assert!(matches!(error(shape), Error::InvalidArgument(_)));
    }
    assert!(matches!(
        error(DftShape::new([4]).signal_layout(Layout::new([1, 1], 4))),
        Error::LengthMismatch { .. }
    ));
    for shape in [
        DftShape::new([1; 9]),
        DftShape::new([0, usize::MAX, usize::MAX, 2]).axes([3]),
        DftShape::new([4]).spectrum_layout(Layout::new([usize::MAX], 0)),
    ] {
        assert!(matches!(error(shape), Error::TooLarge { .. }));
    }
}

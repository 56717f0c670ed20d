//! Judgements on the peers' results, at places spread over each. They sum in f32, and may break ties their own way.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use wavelane::SortOrder;
use wavelane_catalogue::{Data, Matrix, same, same_elements};
use wavelane_conformance::exact;

use crate::peer::Peer;

const SPOTS: usize = 16;
/// For results of about 1.
const F32_ERROR: f64 = 1e-4;

fn near(what: &str, obtained: f32, exact: f64) -> Result<f64> {
    let error = (f64::from(obtained) - exact).abs() / exact.abs().max(1.0);
    ensure!(error <= F32_ERROR, "{what} is {obtained}, not {exact}");
    Ok(error)
}

/// The worst of `judge` at the first, the last and some others of `count` places.
pub fn at_spots(count: usize, judge: impl Fn(usize) -> Result<f64>) -> Result<f64> {
    let mut spots = Vec::from_iter((0..SPOTS).map(|spot| spot * (count - 1) / (SPOTS - 1)));
    spots.dedup();
    spots.into_iter().try_fold(0.0, |worst, spot| Ok(judge(spot)?.max(worst)))
}

/// The same for lines, which get their number and their values.
fn on_lines(matrix: &Matrix<f32>, judge: impl Fn(usize, &[f32]) -> Result<f64>) -> Result<f64> {
    at_spots(matrix.line_count(), |line| judge(line, &matrix.line_of(matrix.values.values(), line)))
}

fn element(peer: &Peer, index: usize) -> Result<f32> {
    Ok(peer.download(index..index + 1)?[0])
}

pub fn elements(peer: &Peer, [a, b]: [&Data<f32>; 2], formula: fn(f64, f64) -> f64) -> Result<f64> {
    at_spots(a.count(), |at| {
        near("an element", element(peer, at)?, formula(a.values()[at].into(), b.values()[at].into()))
    })
}

pub fn squared_error(peer: &Peer, [a, b]: [&Data<f32>; 2]) -> Result<f64> {
    let squares = a.values().par_iter().zip(b.values()).map(|(&a, &b)| (f64::from(a - b) / 2.0).powi(2));
    near("the sum", element(peer, 0)?, squares.sum())
}

pub fn truth(peer: &Peer, expected: bool) -> Result<f64> {
    Ok(same("the answer", peer.download::<u8>(0..1)?[0] != 0, expected)?)
}

/// An array for each figure.
fn figures<const N: usize>(
    peer: &Peer,
    matrix: &Matrix<f32>,
    exact: impl Fn(&[f64]) -> [(&str, f64); N],
) -> Result<f64> {
    on_lines(matrix, |line, values| {
        let mut sorted = Vec::from_iter(values.iter().copied().map(f64::from));
        sorted.sort_by(f64::total_cmp);
        exact(&sorted).into_iter().enumerate().try_fold(0.0, |worst, (figure, (name, exact))| {
            Ok(near(name, element(peer, figure * matrix.line_count() + line)?, exact)?.max(worst))
        })
    })
}

pub fn moments(peer: &Peer, matrix: &Matrix<f32>) -> Result<f64> {
    figures(peer, matrix, |sorted| {
        let mean = sorted.iter().sum::<f64>() / sorted.len() as f64;
        let variance = sorted.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / sorted.len() as f64;
        [
            ("a minimum", sorted[0]),
            ("a maximum", sorted[sorted.len() - 1]),
            ("a mean", mean),
            ("a deviation", variance.sqrt()),
        ]
    })
}

pub fn quartiles(peer: &Peer, matrix: &Matrix<f32>) -> Result<f64> {
    figures(peer, matrix, |sorted| {
        [0.25, 0.5, 0.75].map(|quantile| {
            let at = quantile * (sorted.len() - 1) as f64;
            let (lower, upper) = (sorted[at as usize], sorted[at.ceil() as usize]);
            ("a quartile", lower + at.fract() * (upper - lower))
        })
    })
}

/// `k` values of each line, and then as many indices of 64 bits.
fn ordered(peer: &Peer, matrix: &Matrix<f32>, k: usize, order: SortOrder) -> Result<f64> {
    on_lines(matrix, |line, values| {
        let expected = Vec::from_iter(exact::top_k(values, k, order).into_iter().map(|at| values[at]));
        same_elements(&peer.download(line * k..(line + 1) * k)?, &expected)?;
        let start = (matrix.line_count() + 2 * line) * k;
        let indices: Vec<u64> = bytemuck::pod_collect_to_vec(&peer.download::<u32>(start..start + 2 * k)?);
        let indexed =
            indices.into_iter().map(|index| values.get(index as usize).copied().unwrap_or(f32::NAN));
        Ok(same_elements(&Vec::from_iter(indexed), &expected)?)
    })
}

pub fn top_k(peer: &Peer, matrix: &Matrix<f32>, k: usize) -> Result<f64> {
    ordered(peer, matrix, k, SortOrder::Descending)
}

pub fn sort(peer: &Peer, matrix: &Matrix<f32>) -> Result<f64> {
    ordered(peer, matrix, matrix.shape[matrix.axis], SortOrder::Ascending)
}

pub fn cumsum(peer: &Peer, matrix: &Matrix<f32>) -> Result<f64> {
    on_lines(matrix, |line, values| {
        Ok(exact::judge_cumsum(values, &peer.download(line * values.len()..(line + 1) * values.len())?)?)
    })
}

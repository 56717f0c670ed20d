//! How two arrays differ.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyTuple};
use wavelane::{Closeness, Comparison, PairAt, Tolerance};

use crate::element::number;
use crate::value::Value;

/// With the keys of the command's JSON, but for those that the caller has given.
#[pyfunction]
pub fn differences<'py>(
    py: Python<'py>,
    a: &Value,
    b: &Value,
    ulps: Option<u64>,
    rtol: f64,
    atol: f64,
    equal_nan: bool,
) -> PyResult<Bound<'py, PyDict>> {
    let closeness = ulps.map_or(Closeness::within(rtol, atol), |ulps| Tolerance::ulps(ulps).into());
    let (left, right) = (a.array(py)?, b.array(py)?);
    let found = a
        .site
        .work(py, |engine| engine.arrays().differences(&left, &right, closeness.equal_nan(equal_nan)))?;

    let (keys, summary) = (PyDict::new(py), &found.summary);
    for (key, count) in [
        ("count", Some(summary.count)),
        ("mismatches", Some(summary.mismatches)),
        ("nans", Some(summary.nans)),
        ("nan_mismatches", Some(found.nan_mismatches)),
        ("infinity_mismatches", Some(found.infinity_mismatches)),
        ("first_mismatch", summary.first_mismatch),
        ("max_ulps", Some(summary.max_ulps)),
        ("max_ulps_index", summary.max_ulps_index),
    ] {
        keys.set_item(key, count)?;
    }
    keys.set_item("max_abs", found.max_abs)?;
    keys.set_item("max_rel", found.max_rel)?;
    for (key, pair) in [
        ("first_mismatch_at", found.first_mismatches.first()),
        ("max_abs_at", found.worst_abs.as_ref()),
        ("max_rel_at", found.worst_rel.as_ref()),
        ("max_ulps_at", found.worst_ulps.as_ref()),
    ] {
        keys.set_item(key, pair.map(|pair| PyTuple::new(py, &pair.at)).transpose()?)?;
    }
    let mismatch = |pair: &PairAt| {
        let (left, right) = (number(py, a.element(), pair.left)?, number(py, b.element(), pair.right)?);
        Ok((pair.index, PyTuple::new(py, &pair.at)?, left, right))
    };
    keys.set_item(
        "first_mismatches",
        found.first_mismatches.iter().map(mismatch).collect::<PyResult<Vec<_>>>()?,
    )?;
    let bin = |(bin, &count): (usize, &u64)| {
        let (from, to) = Comparison::distances_in(bin).into_inner();
        [(intern!(py, "from"), from), (intern!(py, "to"), to), (intern!(py, "count"), count)].into_py_dict(py)
    };
    keys.set_item("histogram", summary.histogram.iter().enumerate().map(bin).collect::<PyResult<Vec<_>>>()?)?;
    Ok(keys)
}

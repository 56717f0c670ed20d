//! How two arrays differ, as text and as JSON.

use serde_json::{Map, Value, json};
use wavelane::{Closeness, Comparison, Differences, ElementType, Engine, PairAt};

use super::Arguments;
use crate::failure::Outcome;
use crate::input::{Data, type_name};
use crate::output::{self, number};

pub struct Compared {
    pub elements: [ElementType; 2],
    pub shape: Vec<usize>,
    pub closeness: Closeness,
    pub found: Differences,
}

/// As `7`, or `[1, 3]`.
pub fn place(pair: &PairAt) -> String {
    if pair.at.len() > 1 { format!("{:?}", pair.at) } else { pair.index.to_string() }
}

impl Compared {
    pub fn new(engine: &Engine, [a, b]: [Data; 2], arguments: &Arguments) -> Outcome<Self> {
        let (elements, shape) = ([a.element(), b.element()], a.shape());
        let closeness = arguments.closeness(elements);
        let found = engine.arrays().differences(&a.onto(engine)?, &b.onto(engine)?, closeness)?;
        Ok(Self { elements, shape, closeness, found })
    }

    /// One name if the two sides agree.
    pub fn types(&self) -> String {
        let [a, b] = self.elements.map(type_name);
        if a == b { a } else { format!("{a} and {b}") }
    }

    fn values(&self, pair: &PairAt) -> [(String, Value); 2] {
        [(self.elements[0], pair.left), (self.elements[1], pair.right)]
            .map(|(element, value)| output::exactly(element, value))
    }

    fn described(&self, pair: &PairAt) -> String {
        let [(a, _), (b, _)] = self.values(pair);
        format!("at {}: {a} and {b}", place(pair))
    }

    /// The figures that fit a row of CSV.
    pub fn row(&self) -> Map<String, Value> {
        let (found, Closeness { ulps, rtol, atol, .. }) = (&self.found, self.closeness);
        let Comparison { count, mismatches, first_mismatch, max_ulps, max_ulps_index, nans, .. } =
            found.summary;
        let at = |pair: Option<&PairAt>| json!(pair.map(|pair| &pair.at));
        let [rtol, atol] = [rtol, atol].map(|tolerance| ulps.is_none().then_some(tolerance));
        output::members(json!({
            "dtype": type_name(self.elements[0]), "ulps": ulps, "count": count, "mismatches": mismatches,
            "first_mismatch": first_mismatch, "max_ulps": max_ulps, "max_ulps_index": max_ulps_index, "nans": nans,
            "dtype_b": type_name(self.elements[1]), "shape": self.shape, "rtol": rtol, "atol": atol,
            "first_mismatch_at": at(found.first_mismatches.first()), "max_ulps_at": at(found.worst_ulps.as_ref()),
            "max_abs": number(found.max_abs), "max_abs_at": at(found.worst_abs.as_ref()),
            "max_rel": number(found.max_rel), "max_rel_at": at(found.worst_rel.as_ref()),
            "nan_mismatches": found.nan_mismatches, "infinity_mismatches": found.infinity_mismatches,
        }))
    }

    /// What the JSON has besides.
    pub fn lists(&self) -> Map<String, Value> {
        let listed = self.found.first_mismatches.iter().map(|pair| {
            let [(_, a), (_, b)] = self.values(pair);
            json!({"index": pair.index, "at": pair.at, "a": a, "b": b})
        });
        let bins = self.found.summary.histogram.iter().enumerate().map(|(bin, count)| {
            let ulps = Comparison::distances_in(bin);
            json!({"from": ulps.start(), "to": ulps.end(), "count": count})
        });
        output::members(
            json!({"first_mismatches": Value::from_iter(listed), "histogram": Value::from_iter(bins)}),
        )
    }

    /// For people.
    pub fn fields(&self) -> Vec<(&'static str, String)> {
        let (found, summary) = (&self.found, &self.found.summary);
        let steps = Differences::steps(self.elements[0], self.elements[1]).map(|steps| steps.name());
        let limit = match (self.closeness.ulps, steps) {
            (Some(ulps), Some(steps)) => format!("at a limit of {ulps} ULP of {steps}"),
            (Some(ulps), None) => format!("at a limit of {ulps} apart"),
            (None, _) => format!(
                "at rtol {} and atol {}",
                output::rounded(self.closeness.rtol),
                output::rounded(self.closeness.atol)
            ),
        };
        let worst = |figure: String, pair: &Option<PairAt>| match pair {
            Some(pair) => format!("{figure}, {}", self.described(pair)),
            None => figure,
        };
        let mut fields = vec![
            ("count", summary.count.to_string()),
            ("mismatches", format!("{}, {limit}", summary.mismatches)),
        ];
        let kinds =
            [("  with a NaN", found.nan_mismatches), ("  with an infinity", found.infinity_mismatches)];
        fields.extend(
            kinds.into_iter().filter(|&(_, count)| count > 0).map(|(name, count)| (name, count.to_string())),
        );
        let names = ["first mismatch", "then"].into_iter().chain(std::iter::repeat(""));
        fields.extend(names.zip(found.first_mismatches.iter().map(|pair| self.described(pair))));
        fields.extend([
            ("max absolute", worst(output::rounded(found.max_abs), &found.worst_abs)),
            ("max relative", worst(output::rounded(found.max_rel), &found.worst_rel)),
            ("max ULPs", worst(summary.max_ulps.to_string(), &found.worst_ulps)),
            ("pairs with NaN", summary.nans.to_string()),
        ]);
        fields
    }
}

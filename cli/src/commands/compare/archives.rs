//! Two archives, whose arrays are matched by name and compared one pair at a time.

use std::collections::HashMap;

use serde_json::{Map, Value, json};
use wavelane::{Closeness, Comparison, Differences, Element, Engine};
use wavelane_formats::Member;

use super::Arguments;
use super::pair::{Compared, place};
use crate::choice::Work;
use crate::failure::{Failure, Outcome};
use crate::input::{self, Source};
use crate::output::{self, Output};
use crate::profile::Stages;
use crate::table::Table;
use crate::{Common, destination, plot, progress};

/// Why two arrays of one name were not compared.
struct Problem {
    status: &'static str,
    detail: String,
}

/// A name, and what is known of its arrays.
type Named<T> = (String, Result<T, Problem>);

/// Each name of `a` and then each that only `b` has, with the places of its two members and their length.
fn matched([a, b]: [&[Member]; 2], arguments: &Arguments) -> Vec<Named<([usize; 2], usize)>> {
    let files = [&arguments.a, &arguments.b].map(|path| input::name_of(path));
    let problem = |status, detail| Err(Problem { status, detail });
    let mut unmatched: HashMap<&str, usize> = b.iter().map(|member| &*member.name).zip(0..).collect();
    let mut all = Vec::from_iter(a.iter().enumerate().map(|(own, Member { name, layout, .. })| {
        let outcome = match (layout, unmatched.remove(&**name).map(|other| (&b[other].layout, other))) {
            (_, None) => problem("missing", format!("missing from {}", files[1])),
            (Err(why), _) => problem("unreadable", format!("in {}, {why}", files[0])),
            (_, Some((Err(why), _))) => problem("unreadable", format!("in {}, {why}", files[1])),
            (Ok((_, left)), Some((Ok((_, right)), _))) if left != right => {
                problem("shape", format!("the shapes differ: {left:?} and {right:?}"))
            }
            (Ok((_, shape)), Some((_, other))) => Ok(([own, other], shape.iter().product())),
        };
        (name.clone(), outcome)
    }));
    let extra = b.iter().filter(|member| unmatched.contains_key(&*member.name));
    all.extend(
        extra.map(|member| (member.name.clone(), problem("missing", format!("missing from {}", files[0])))),
    );
    all
}

pub fn run(common: &Common, arguments: &Arguments, [a, b]: [Source; 2], mut stages: Stages) -> Outcome {
    let options = arguments.reading.options();
    let (mut a, mut b) =
        stages.on_host("parsing", || Outcome::Ok((a.into_archive(&options)?, b.into_archive(&options)?)))?;
    let pairs = matched([a.members(), b.members()], arguments);
    if pairs.is_empty() {
        return Err(Failure::input("neither archive holds an array"));
    }
    let lengths = pairs.iter().flat_map(|(_, pair)| pair).map(|&(_, len)| len);
    let engine = stages.engine_for(Work::Scan, lengths.fold(0, usize::saturating_add))?;
    let mut rows = Vec::new();
    for (name, pair) in pairs {
        let compare = |([own, other], _): ([usize; 2], _)| {
            let reading = progress::working(&format!("reading {name}"));
            let sides = stages
                .on_host("parsing", || Outcome::Ok([a.read(own, &options)?, b.read(other, &options)?]))?;
            drop(reading);
            stages.on_device(&engine, || Compared::new(&engine, sides, arguments))
        };
        let outcome = match pair.map(compare) {
            Ok(compared) => Ok(compared?),
            Err(problem) => Err(problem),
        };
        rows.push((name, outcome));
    }

    let total = total(&rows);
    if let Some(path) = &arguments.plot {
        destination::write_plot(
            path,
            plot::distances(&total.found.summary, arguments.ulps, "all the arrays"),
        )?;
    }
    report(&engine, &rows, &total).print(common.format)?;
    stages.finish();
    let mut failed = rows.iter().filter(|(_, outcome)| status(outcome) != "close");
    let Some((first, _)) = failed.clone().next() else { return Ok(()) };
    let (count, all) = (failed.clone().count(), output::counted(rows.len() as u64, "array"));
    Err(match failed.all(|(_, outcome)| status(outcome) == "unreadable") {
        true => {
            Failure::input(format!("{count} of {all} cannot be read, first {first:?}; the others are close"))
        }
        false => Failure::check(format!("the archives differ in {count} of {all}, first in {first:?}")),
    })
}

fn status(outcome: &Result<Compared, Problem>) -> &'static str {
    match outcome {
        Ok(compared) if compared.found.summary.mismatches == 0 => "close",
        Ok(_) => "differs",
        Err(problem) => problem.status,
    }
}

/// The counts and the greatest errors of all the arrays that were compared.
fn total(rows: &[Named<Compared>]) -> Compared {
    let mut all = Differences::default();
    for Compared { found, .. } in rows.iter().flat_map(|(_, outcome)| outcome) {
        (all.max_abs, all.max_rel) = (all.max_abs.max(found.max_abs), all.max_rel.max(found.max_rel));
        let (sum, Comparison { count, mismatches, max_ulps, nans, histogram, .. }) =
            (&mut all.summary, &found.summary);
        (sum.count, sum.mismatches, sum.nans) =
            (sum.count + count, sum.mismatches + mismatches, sum.nans + nans);
        sum.max_ulps = sum.max_ulps.max(*max_ulps);
        sum.histogram.resize(sum.histogram.len().max(histogram.len()), 0);
        sum.histogram.iter_mut().zip(histogram).for_each(|(sum, count)| *sum += count);
    }
    Compared {
        elements: [f64::TYPE; 2],
        shape: Vec::new(),
        closeness: Closeness::within(0.0, 0.0),
        found: all,
    }
}

fn report(engine: &Engine, rows: &[Named<Compared>], total: &Compared) -> Output {
    // An array that was not compared has the same keys as any other.
    let members = |(name, outcome): &Named<Compared>, of: &dyn Fn(&Compared) -> Map<String, Value>| {
        let detail = outcome.as_ref().err().map(|problem| &problem.detail);
        let mut members = output::members(json!({"name": name, "status": status(outcome), "detail": detail}));
        let blanks = |_| of(total).into_iter().map(|(key, _)| (key, Value::Null)).collect();
        members.extend(outcome.as_ref().map_or_else(blanks, of));
        Value::from(members)
    };
    let whole = |compared: &Compared| compared.row().into_iter().chain(compared.lists()).collect();
    let mut json = output::members(json!({"device": engine.info().id}));
    let totals = ["count", "mismatches", "nans", "max_abs", "max_rel", "max_ulps"];
    json.extend(total.row().into_iter().filter(|(key, _)| totals.contains(&&**key)));
    json.insert("arrays".into(), rows.iter().map(|row| members(row, &whole)).collect());
    let text = output::fields("", &[output::device_field(engine)]) + "\n" + &text(rows);
    Output { text, json: json.into(), rows: rows.iter().map(|row| members(row, &Compared::row)).collect() }
}

/// A row for each array, what kept any from being compared, and all that is known of the first that differs.
fn text(rows: &[Named<Compared>]) -> String {
    let header = [
        "array",
        "status",
        "type",
        "shape",
        "first mismatch",
        "mismatches",
        "not finite",
        "max absolute",
        "max relative",
        "max ULPs",
    ];
    let cells = |(name, outcome): &Named<Compared>| {
        let mut cells = vec![name.clone(), status(outcome).into()];
        if let Ok(compared @ Compared { found, shape, .. }) = outcome {
            let first = found.first_mismatches.first().map(place).unwrap_or_default();
            cells.extend([
                compared.types(),
                format!("{shape:?}"),
                first,
                found.summary.mismatches.to_string(),
                (found.nan_mismatches + found.infinity_mismatches).to_string(),
            ]);
            cells.extend([found.max_abs, found.max_rel].map(|error| output::with_digits(error, 3)));
            cells.push(found.summary.max_ulps.to_string());
        }
        cells.resize(header.len(), String::new());
        cells
    };
    let table = Table {
        header: header.map(String::from).into(),
        text_columns: 5,
        rows: rows.iter().map(cells).collect(),
    };
    let problems = rows.iter().filter_map(|(name, outcome)| {
        Some(output::one_line(&format!("{name}: {}", outcome.as_ref().err()?.detail)) + "\n")
    });
    let first = rows.iter().find(|(_, outcome)| status(outcome) == "differs").and_then(|(name, outcome)| {
        let fields = output::fields("  ", &outcome.as_ref().ok()?.fields());
        Some(format!("The first array that differs is {}:\n{fields}", output::one_line(name)))
    });
    let mut parts = vec![table.aligned(), problems.collect(), first.unwrap_or_default()];
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

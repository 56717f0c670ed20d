//! Two files of one array or column each.

use serde_json::json;
use wavelane::Closeness;
use wavelane_formats::TableOptions;

use super::Arguments;
use super::pair::Compared;
use crate::choice::Work;
use crate::failure::{Failure, Outcome};
use crate::input::{self, Data, Source};
use crate::output::{self, Output};
use crate::profile::Stages;
use crate::{Common, destination, plot};

pub fn run(common: &Common, arguments: &Arguments, sources: [Source; 2], mut stages: Stages) -> Outcome {
    let [a, b] = stages.on_host("parsing", || read_both(sources, arguments))?;
    expect_alike([&a, &b], arguments)?;
    let (read, elements) = (a.fields(), [a.element(), b.element()]);
    let sides = [a.in_precision_of(elements[1])?, b.in_precision_of(elements[0])?];
    let engine = stages.engine_for(Work::Scan, sides[0].count())?;
    let compared = stages.on_device(&engine, || Compared::new(&engine, sides, arguments))?;
    let summary = &compared.found.summary;
    if let Some(path) = &arguments.plot {
        destination::write_plot(path, plot::distances(summary, compared.closeness.ulps, &compared.types()))?;
    }

    let mut row = output::members(json!({"device": engine.info().id}));
    row.extend(compared.row());
    let json = row.clone().into_iter().chain(compared.lists()).collect();
    let [own, other] = compared.elements;
    let against = Vec::from_iter((own != other).then(|| ("against", input::type_name(other))));
    let fields = [vec![output::device_field(&engine)], read, against, compared.fields()].concat();
    Output { text: output::fields("", &fields), json, rows: vec![row.into()] }.print(common.format)?;
    stages.finish();
    match summary.mismatches {
        0 => Ok(()),
        mismatches => Err(Failure::check(format!(
            "the files differ in {mismatches} of {}",
            output::counted(summary.count, "pair")
        ))),
    }
}

fn read_both(sources: [Source; 2], arguments: &Arguments) -> Outcome<[Data; 2]> {
    let mut options = arguments.reading.options();
    // As NaN, a fill value on both sides would be a mismatch.
    options.missing.push("none".into());
    // Beside a table or an archive, the options are that one's. Only the fill values hold for an array too.
    let mut plain = TableOptions::default();
    plain.missing = options.missing.iter().filter(|mark| mark.parse::<f64>().is_ok()).cloned().collect();
    let has_names = |source: &Source| source.is_table() || source.is_archive();
    let is_mixed = has_names(&sources[0]) != has_names(&sources[1]);
    let read = |source: Source| match is_mixed && !has_names(&source) {
        true => source.read(&plain),
        false => source.read(&options),
    };
    match sources.map(read) {
        [Err(a), Err(b)] => Err(a.and(b)),
        [Ok(Data::Table(a)), Ok(Data::Table(b))] => {
            a.expect_unit(b.unit.as_deref()).map_err(|error| input::failure(&arguments.b, error))?;
            Ok([a, b].map(Data::Table))
        }
        [a, b] => Ok([a?, b?]),
    }
}

fn expect_alike([a, b]: [&Data; 2], arguments: &Arguments) -> Outcome {
    let differ = |what: &str, of_a: String, of_b: String| {
        let (a, b) = (input::name_of(&arguments.a), input::name_of(&arguments.b));
        Err(Failure::input(format!("the {what} differ: {a} has {of_a}, and {b} has {of_b}")))
    };
    let Closeness { ulps, rtol, atol, .. } = arguments.closeness([a.element(), b.element()]);
    let is_exact = ulps.map_or(rtol == 0.0 && atol < 1.0, |ulps| ulps == 0);
    match (a, b) {
        _ if a.shape() != b.shape() => {
            differ("shapes", format!("{:?}", a.shape()), format!("{:?}", b.shape()))
        }
        (Data::Array { sample_rate: Some(a), .. }, Data::Array { sample_rate: Some(b), .. }) if a != b => {
            differ("sample rates", format!("{a} Hz"), format!("{b} Hz"))
        }
        _ if is_exact && (a.integers().is_some() || b.integers().is_some()) => Err(Failure::input(
            "integers past 2^53 are rounded to be compared, so an exact comparison could pass two that differ; pass --ulps 1",
        )),
        (Data::Table(left), Data::Table(right))
            if arguments.reading.column.is_empty()
                && !left.name.is_empty()
                && !right.name.is_empty()
                && left.name.to_lowercase() != right.name.to_lowercase() =>
        {
            output::notice(&format!("the column {:?} is compared with {:?}", left.name, right.name));
            Ok(())
        }
        _ => Ok(()),
    }
}

//! `wavelane stats`.

mod along;
mod arguments;
mod compute;
mod exact;
mod print;

pub use self::arguments::Arguments;
use self::print::Report;
use crate::choice::Work;
use crate::destination::{self, Kind};
use crate::failure::Outcome;
use crate::input::{self, Data, Origin};
use crate::plot::Plot;
use crate::profile::Stages;
use crate::{Common, output, plot};

pub fn run(common: &Common, arguments: &Arguments) -> Outcome {
    let mut stages = Stages::start(&common.devices, &arguments.profiling)?;
    input::expect_one_standard_input(&arguments.files)?;
    if arguments.along.is_asked() {
        return along::run(common, arguments, stages);
    }
    destination::expect_writable(&[(arguments.plot.as_ref(), Kind::Svg)], &arguments.files)?;
    let columns = &arguments.reading.column;
    let origins: Vec<Origin> =
        arguments.files.iter().map(|path| Origin::new(path, columns.len() > 1)).collect::<Outcome<_>>()?;
    // Each column is judged by itself, and only one is in memory at a time.
    let reports: Vec<Report> = (0..columns.len().max(1))
        .map(|place| summarize(arguments, &origins, columns.get(place), &mut stages))
        .collect::<Outcome<_>>()?;
    if let Some(path) = &arguments.plot {
        destination::write_plot(path, draw(&reports, &arguments.by))?;
    }
    stages.on_host("writing", || print::print(&reports, common.format))?;
    stages.finish();
    Ok(())
}

fn summarize<'a>(
    arguments: &'a Arguments,
    origins: &[Origin],
    column: Option<&String>,
    stages: &mut Stages,
) -> Outcome<Report<'a>> {
    let (mut reading, is_alone) = (arguments.reading.options(), arguments.reading.column.len() <= 1);
    (reading.column, reading.by) = (column.cloned(), arguments.by.clone());
    let data = stages.on_host("parsing", || origins[0].open()?.read_with(&origins[1..], &reading))?;
    let engine = stages.engine_for(Work::Statistics, data.count())?;
    let (mut json, mut fields) =
        (data.json(&engine), [&[output::device_field(&engine)], &data.fields()[..]].concat());
    let mut title = data.title().unwrap_or_else(|| "value".into());
    if let (Data::Array { .. }, Some(column), false) = (&data, column, is_alone) {
        title = output::one_line(column);
        json.insert("column".into(), column.clone().into());
        fields.insert(1, ("column", title.clone()));
    }
    let job = compute::Job {
        engine: &engine,
        options: &arguments.options(),
        wants_histogram: arguments.plot.is_some() && arguments.by.is_empty() && is_alone,
        is_single: data.needs_single_precision(&engine)?,
    };
    let results = stages.on_device(&engine, || job.run(data))?;
    Ok(Report { arguments, title, fields, json, results })
}

fn draw(reports: &[Report], by: &[String]) -> Plot {
    match reports {
        [Report { results, title, .. }] if by.is_empty() => {
            plot::histogram(results.histogram.as_ref(), &results.all, title)
        }
        [Report { results, title, .. }] => plot::boxes(&results.groups, title, by),
        _ => {
            let boxes = reports.iter().flat_map(|Report { results, title, .. }| {
                let whole = by.is_empty().then(|| (Vec::new(), results.all.clone()));
                let groups = whole.into_iter().chain(results.groups.iter().cloned());
                groups.map(|(key, summary)| ([vec![title.clone()], key].concat(), summary))
            });
            plot::boxes(&Vec::from_iter(boxes), "value", &[&["column".into()], by].concat())
        }
    }
}

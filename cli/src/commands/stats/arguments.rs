//! The options of `wavelane stats`.

use std::path::PathBuf;

use clap::ValueEnum;
use wavelane::{DescribeOptions, QuantileMethod};

use crate::along::Along;
use crate::input::Reading;
use crate::profile::Profiling;
use crate::{destination, output};

#[derive(clap::Args)]
#[command(mut_arg("column", |column| column.action(clap::ArgAction::Append).help(
    "A table's column, by name or by number from 1; repeatable. Also a 2-D array's column, a WAV's channel, or an archive's array"
)))]
#[command(after_help = "\
Examples:
  wavelane stats readings.txt --by station --plot stations.svg
  wavelane stats 2019.csv.gz 2020.csv.gz --column TMAX --column TMIN --by year --by month --format csv
  wavelane stats cube.npy --axis 0 --missing -9999 -o by_cell.npz --plot means.svg
  wavelane stats samples.npy --quantiles 0.01,0.99 --profile")]
pub struct Arguments {
    /// Text tables, .npy arrays, archives or WAV files, plain or in gzip. Several count as one; - is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Also summarise each group of rows; repeatable. year, month and day can come from a date
    #[arg(long, value_name = "COLUMN", conflicts_with = "axis")]
    pub by: Vec<String>,
    /// More quantiles, each from 0 to 1
    #[arg(long, value_name = "Q,…", value_delimiter = ',', value_parser = quantile)]
    pub quantiles: Vec<f64>,
    /// How a quantile between two values is taken, as in NumPy
    #[arg(long, value_enum, default_value_t)]
    pub method: Method,
    /// The deviation divides by the count less this: 1 for a sample's
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub ddof: u64,
    /// Draw a histogram, or a box for each group or column, or with --axis a map
    #[arg(long, value_name = "FILE.svg", value_parser = destination::svg_path)]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub profiling: Profiling,
    #[command(flatten)]
    pub along: Along,
    #[command(flatten)]
    pub reading: Reading,
}

impl Arguments {
    /// As `p5` and `p99.9`.
    pub fn quantile_names(&self) -> impl Iterator<Item = String> {
        self.quantiles.iter().map(|quantile| format!("p{}", output::with_digits(100.0 * quantile, 14)))
    }

    pub fn options(&self) -> DescribeOptions {
        let method = match self.method {
            Method::Linear => QuantileMethod::Linear,
            Method::Lower => QuantileMethod::Lower,
            Method::Higher => QuantileMethod::Higher,
            Method::Nearest => QuantileMethod::Nearest,
            Method::Midpoint => QuantileMethod::Midpoint,
        };
        DescribeOptions::default().quantiles(self.quantiles.clone()).method(method).ddof(self.ddof)
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Method {
    #[default]
    Linear,
    Lower,
    Higher,
    Nearest,
    Midpoint,
}

fn quantile(text: &str) -> Result<f64, &'static str> {
    let quantile = text.trim().parse().ok().filter(|quantile| (0.0..=1.0).contains(quantile));
    quantile.ok_or("a quantile lies from 0 to 1, as 0.95 does")
}

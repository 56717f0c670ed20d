//! Random tables read back exactly, and nothing makes the reader panic.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::{keys, read};

const PIECES: [&str; 36] = [
    ",",
    ",",
    ";",
    "\t",
    " ",
    "  ",
    "    ",
    "\n",
    "\n",
    "\n",
    "\r\n",
    "\r",
    "\"",
    "#",
    "%",
    "1",
    "23",
    "0",
    "1.5",
    "-",
    ".",
    "e",
    "*",
    "NA",
    "temp",
    "year",
    "a",
    "é",
    "2020",
    "2020-01-02",
    "12:00",
    "/",
    "-999",
    "Total",
    ":",
    "sep=",
];
const OPTIONS: [&str; 8] = [
    "",
    "column=1",
    "column=2&by=1",
    "by=month&skip=yes",
    "header=1&column=2",
    "header=0&skip=yes&column=1",
    "from=2",
    "decimal=,",
];

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn no_text_panics(
        lines in vec((vec(select(&PIECES[..]), 0..12), 1..4usize), 0..8),
        noise in vec(any::<u8>(), 0..3),
        pairs in select(&OPTIONS[..]),
    ) {
        let text: String = lines.iter().map(|(pieces, times)| (pieces.concat() + "\n").repeat(*times)).collect();
        if let Ok(column) = read([&noise[..], text.as_bytes()].concat(), pairs) {
            prop_assert!(column.values.len() <= text.len() + noise.len());
            prop_assert_eq!(keys(&column).len(), if pairs.contains("by") { column.values.len() } else { 0 });
        }
    }
}

proptest! {
    #![proptest_config(config(400))]

    /// Short unquoted rows take the fast path and the others do not, so this also compares the two.
    #[test]
    fn a_table_reads_back_however_it_is_saved(
        rows in vec(("[A-L][a-z]{3,40}x", "-?[0-9]{1,7}(\\.[0-9]{1,2}|\\.[0-9]{4,9})?"), 1..60),
        (delimiter, mark) in select(vec![(",", "."), (";", "."), (";", ","), ("\t", ","), (" ", "."), (" ", ","), ("|", "."), (", ", ".")]),
        quote in select(vec!["", "", "\""]),
        end in select(vec!["\n", "\r\n", "\r"]),
        title in select(vec![None, Some("Readings of the year 2020, by site"), Some("# a comment")]),
        has_last_end in any::<bool>(),
    ) {
        let line = |cells: [&str; 3]| cells.map(|cell| format!("{quote}{cell}{quote}")).join(delimiter);
        let mut lines: Vec<String> = title.into_iter().map(String::from).collect();
        lines.push(line(["site", "temp", "year"]));
        lines.extend(rows.iter().map(|(site, value)| line([site, &value.replace('.', mark), "2020"])));
        let file = lines.join(end) + if has_last_end { end } else { "" };
        let column = read(&file, "by=site&missing=none").map_err(TestCaseError::fail)?;
        let expected: Vec<_> = rows.iter().map(|(site, value)| (site.clone(), value.parse::<f64>().unwrap().to_bits())).collect();
        let got: Vec<_> = keys(&column).into_iter().zip(column.values.iter().map(|value| value.to_bits())).collect();
        prop_assert_eq!((got, column.skipped), (expected, u64::from(title.is_some())));
    }
}

/// Prices, latencies, rainfall and signed amounts, from pairs of uniform numbers.
#[test]
fn skewed_columns_are_never_misread_and_seldom_asked_about() {
    let shapes: [fn(f64, f64) -> String; 6] = [
        |size, _| format!("{:.2}", (30.0 * size).ceil() - 0.01),
        |size, _| format!("{:.0}", (10.0 * size).ceil() * 10.0 - 1.0),
        |size, _| format!("{:.0}", 20.0 * size),
        |size, share| format!("{:.1}", if share < 0.7 { 0.0 } else { 8.0 * size }),
        |size, share| format!("{:.2}", if share < 0.1 { -20.0 * size } else { 20.0 * size }),
        |size, share| format!("{:.0}", if share < 0.2 { -30.0 * size } else { 30.0 * size }),
    ];
    let mut runner = TestRunner::new(config(1));
    for shape in shapes {
        let columns = (0..500).map(|case| {
            let rows =
                vec((1e-9..1f64, 0.0..1f64), 5..[12, 40, 300][case % 3]).new_tree(&mut runner).unwrap();
            // Log-logistic, whose tail is heavy.
            Vec::from_iter(
                rows.current().into_iter().map(|(at, share)| shape((at / (1.0 - at)).powf(0.7), share)),
            )
        });
        let asked = columns.filter(|cells| {
            let file: String =
                cells.iter().enumerate().map(|(row, cell)| format!("item{row},{cell}\n")).collect();
            let Ok(column) = read(format!("name,x\n{file}"), "") else { return true };
            assert!(column.values.iter().copied().eq(cells.iter().map(|cell| cell.parse::<f64>().unwrap())));
            false
        });
        let asked: Vec<_> = asked.collect();
        assert!(asked.len() < 10, "{asked:?}");
    }
}

#[test]
fn rows_and_groups_keep_their_order_across_blocks() {
    let rows = 0..400_000u32;
    let file: String = rows.clone().map(|row| format!("s{};{row}.5\n", row / 7 % 5000)).collect();
    let column = read(file, "by=station").unwrap();
    assert!(column.values.iter().copied().eq(rows.clone().map(|row| f64::from(row) + 0.5)));
    assert!(column.group_ids.iter().copied().eq(rows.map(|row| row / 7 % 5000)));
    assert_eq!(column.group_keys[4999], ["s4999"]);
}

//! The Lincolnshire layout.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wavelane_formats::read_temperatures;

fn read(text: impl AsRef<[u8]>) -> Result<Vec<f64>, String> {
    let mut values = Vec::new();
    read_temperatures(text.as_ref(), &mut values).map(|()| values).map_err(|error| error.to_string())
}

#[test]
fn a_resaved_file_reads_as_the_plain_one() {
    for text in [
        "A 2001 01 31 0950 6.0\nB 1938 12 01 2350 -2.5\n",
        "\u{feff}A 2001 01 31 0950 6.0\r\n\r\nB 1938 12 01 2350 -2.5",
        "  A\t2001  1 31 950 +6 \nMünster 1938 12 1 2350 -25e-1\n\n",
    ] {
        assert_eq!(read(text).unwrap(), [6.0, -2.5], "{text:?}");
    }
}

#[test]
fn missing_readings_are_nan() {
    let values = read("A 2001 01 31 0950 NaN\nA 2001 01 31 0950 NA\n").unwrap();
    assert!(values.len() == 2 && values.iter().all(|value| value.is_nan()));
}

#[test]
fn a_broken_line_is_named_with_its_cause() {
    for (line, cause) in [
        ("A 2001 01 31 0950", "found 5"),
        ("A 2001 01 31 0950 6.0 7.0", "found 7"),
        ("A 2001 01 31 0950 6,5", "temperature \"6,5\""),
        ("A 2001 01 31 0950 1e999", "temperature \"1e999\""),
        ("A 2001 31 01 0950 6.0", "month \"31\""),
        ("A 2001 01 31 6.0 0950", "time \"6.0\""),
        ("A 99999999999 01 31 0950 6.0", "year"),
        ("\x1b[2J", "\\u{1b}[2J"),
        (&"x".repeat(5000), "limit of 4096 bytes"),
    ] {
        let error = read(format!("A 2001 01 31 0950 6.0\n\n{line}\n")).unwrap_err();
        assert!(error.starts_with("line 3: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn blank_text_is_empty_and_an_endless_line_is_refused() {
    assert_eq!(read(" \n\r\n").unwrap_err(), "the file is empty");
    assert!(read_temperatures(std::io::BufReader::new(std::io::repeat(0)), &mut Vec::new()).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damage_to_one_line_is_refused_or_leaves_the_others(at in 0..21usize, byte: u8) {
        let mut text = b"A 2001 01 31 0950 6.0\nB 1938 12 01 2350 -2.5\n".to_vec();
        text[at] = byte;
        if let Ok(values) = read(text) {
            prop_assert_eq!(&values[1..], [-2.5]);
        }
    }
}

//! Numbers, missing values, dates and encodings.

use std::io::Write;

use crate::{NAN, keys, read};

fn values(cells: &str, pairs: &str) -> (String, Vec<String>) {
    let rows: String = cells.split('|').map(|cell| format!("a;{cell}\n")).collect();
    let column = read(format!("site;x\n{rows}"), pairs).unwrap_or_else(|error| panic!("{cells}: {error}"));
    (format!("{:?}", column.values), column.notices)
}

#[test]
fn numbers_as_people_write_them() {
    let cases: [(&str, &str, &[f64], &str); 12] = [
        ("-.31|+5.|1E3|1.5D-01|−2|007", "", &[-0.31, 5.0, 1e3, 0.15, -2.0, 7.0], ""),
        ("–1.5|\u{a0}2|3\u{a0}", "", &[-1.5, 2.0, 3.0], ""),
        ("1|NA|---|***||n/a|M|#N/A|////", "", &[1.0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN], ""),
        (
            "1.5*|2#|3 E|0.11G",
            "",
            &[1.5, 2.0, 3.0, 0.11],
            "line 2 and 3 more: a value is used without the flag",
        ),
        ("1.5 °C|2 °C", "flag=°C", &[1.5, 2.0], "flag"),
        ("1,234.5|12,345,678|5", "", &[1234.5, 12_345_678.0, 5.0], "thousands"),
        ("1.234,5|2.000|0,5", "", &[1234.5, 2000.0, 0.5], "thousands"),
        ("1\u{a0}234,5|1'000", "", &[1234.5, 1000.0], "thousands"),
        ("1,234|0,125", "", &[1.234, 0.125], ""),
        ("1,234|5", "decimal=.", &[1234.0, 5.0], "thousands"),
        ("1.234|5", "", &[1.234, 5.0], "read with a decimal point"),
        ("0.5|T|-5,0", "missing=T&missing=-5,0", &[0.5, NAN, NAN], ""),
    ];
    for (cells, pairs, expected, notice) in cases {
        let (values, notices) = values(cells, pairs);
        assert_eq!(values, format!("{expected:?}"), "{cells}");
        assert!(
            notices.concat().contains(notice) && notices.is_empty() == notice.is_empty(),
            "{cells}: {notices:?}"
        );
    }
}

#[test]
fn a_stand_in_is_missing_only_far_from_the_rest() {
    let mild = "1|2|3|4|5|6|7|8|9|20";
    for (cells, pairs, missing, notice) in [
        ("-999|5|-999.0|7".into(), "", 2, "-999 counts as missing, in 2 rows"),
        ("9999.9|-32768|5|1e20".into(), "", 3, "1e20 counts as missing"),
        ("-999|-999".into(), "", 2, "-999 counts as missing"),
        (format!("{mild}|-99.9|99.99"), "", 2, "99.99 counts as missing"),
        ("0|360|999|99".into(), "", 1, "999 counts as missing"),
        (["999.9"; 10].join("|"), "", 10, "999.9 counts as missing"),
        ("99|99".into(), "", 0, "pass --missing 99"),
        ("999.9|1010|1012".into(), "", 0, ""),
        ("99|95|97".into(), "", 0, ""),
        ("-99.9|99.9".into(), "", 0, ""),
        ("-999|-950|300".into(), "", 0, ""),
        ("-998|5|7".into(), "", 0, ""),
        (format!("{mild}|-60|80|-99.9"), "", 0, "pass --missing -99.9"),
        ("-999|5|7".into(), "missing=none", 0, ""),
        ("-999|5.0|7".into(), "missing=5", 1, ""),
    ] {
        let (values, notices) = values(&cells, pairs);
        assert_eq!(values.matches("NaN").count(), missing, "{cells}");
        assert!(
            notices.concat().contains(notice) && notices.is_empty() == notice.is_empty(),
            "{cells}: {notices:?}"
        );
    }
}

#[test]
fn years_and_months_come_from_any_usual_date() {
    for (first, second, pairs) in [
        ("2019-03-04", "2020-11-25", ""),
        ("2019-03-04T10:00:00Z", "2020-11-25 23:59", ""),
        ("2019/3/4", "2020/11/25", ""),
        ("20190304", "20201125", ""),
        ("2019030412", "2020112500", ""),
        ("201903", "202011", ""),
        ("2019-03", "2020-11", ""),
        ("04.03.2019", "05.11.2020", ""),
        ("04/03/2019", "25/11/2020", ""),
        ("3/4/2019 0:00", "11/25/2020 1:00", ""),
        ("3/4/2019", "11/5/2020", "order=mdy"),
        ("04-Mar-2019", "25 November 2020", ""),
        ("Mar 4, 2019", "Nov 25, 2020", ""),
    ] {
        let file = format!("id;date;temp\n20111001;{first};1.5\n20111001;{second};2\n");
        let column = read(file, &format!("by=Year&by=month&{pairs}"));
        assert_eq!(column.as_ref().map(keys), Ok(vec!["2019/3".into(), "2020/11".into()]), "{first}");
    }
    let column = read("yyyy mm site t\n2019 03 007 1.5\n2019 3 7 2\n", "by=year&by=month&by=site").unwrap();
    assert_eq!(keys(&column), ["2019/3/007", "2019/3/7"]);
}

#[test]
fn encodings_line_ends_and_gzip_change_nothing() {
    let gzip = |text: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text).and_then(|()| encoder.finish()).unwrap()
    };
    for end in ["\n", "\r\n", "\r"] {
        let text = ["site;Temp (°C)", "Zürich;1,5", "Genève;2"].join(end);
        let marked = format!("\u{feff}{text}");
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let files: [Vec<u8>; 8] = [
            text.clone().into(),
            marked.clone().into(),
            text.chars().map(|c| c as u8).collect(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(&text, u16::to_le_bytes),
            utf16(&text, u16::to_be_bytes),
            [gzip(&text.as_bytes()[..9]), gzip(&text.as_bytes()[9..])].concat(),
        ];
        for file in files {
            let column = read(&file, "column=temp (°c)&by=site").unwrap();
            assert_eq!(
                (keys(&column), column.values),
                (vec!["Zürich".into(), "Genève".into()], vec![1.5, 2.0])
            );
        }
    }
    let cut = gzip(b"a;1\nb;2\n");
    assert!(read(&cut[..cut.len() - 4], "").unwrap_err().contains("gzip"));
    let japanese = encoding_rs::SHIFT_JIS.encode("ダウンロード\n年月日,気温\n2020/1/1,5.5\n").0;
    assert_eq!(read(japanese, "").unwrap().name, "気温");
    assert_eq!(read(b"a;\xf2\xe5\xec\xef\nb;1\n", "encoding=windows-1251").unwrap().name, "темп");
}

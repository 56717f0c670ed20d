//! Numbers, missing values, dates and encodings.

use std::io::Write;

use crate::{NAN, assert_all_read, assert_all_refused, column_of, keys, read};

#[test]
fn numbers_as_people_write_them() {
    let cases: [(&str, &str, &[f64]); 14] = [
        ("-.31|+5.|1E3|1.5D-01|−2|007", "", &[-0.31, 5.0, 1e3, 0.15, -2.0, 7.0]),
        ("–1.5|\u{a0}2|3\u{a0}", "", &[-1.5, 2.0, 3.0]),
        ("1|NA|---|***||n/a|M|#N/A|////", "", &[1.0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN]),
        ("1.5*|2#|3 E|4", "", &[1.5, 2.0, 3.0, 4.0]),
        ("1.5 °C|NA|2 °C", "", &[1.5, NAN, 2.0]),
        ("$1.50|-$2|$-3", "", &[1.5, -2.0, -3.0]),
        ("1,234.5|12,345,678|5|2,000", "", &[1234.5, 12_345_678.0, 5.0, 2000.0]),
        ("1.234,5|2.000|0,5", "", &[1234.5, 2000.0, 0.5]),
        ("1\u{a0}234,5|1'000", "", &[1234.5, 1000.0]),
        ("1,234|0,125", "", &[1.234, 0.125]),
        ("1.234|0.125", "", &[1.234, 0.125]),
        ("1,234|5", "decimal=.", &[1234.0, 5.0]),
        ("1,5e2|2,5E-1", "", &[150.0, 0.25]),
        ("0,5|T|-5,0", "missing=T&missing=-5,0", &[0.5, NAN, NAN]),
    ];
    for (cells, pairs, expected) in cases {
        assert_all_read(&[(&column_of(cells), pairs, "x", expected)]);
    }
}

#[test]
fn integers_past_2_to_the_53_are_exact() {
    let integers = |cells| read(column_of(cells), "").unwrap().integers();
    let signed = integers("5|NA|9007199254740993|-1700000000123456789").unwrap();
    assert_eq!(*signed.values::<i64>().unwrap(), [5, (1 << 53) + 1, -1_700_000_000_123_456_789]);
    let unsigned = integers("18446744073709551613|18446744073709551000|0").unwrap();
    assert_eq!(*unsigned.values::<u64>().unwrap(), [u64::MAX - 2, u64::MAX - 615, 0]);
    assert_eq!([integers("5|6"), integers("0.5|9007199254740993"), integers("1e17|2")], [None, None, None]);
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
        ("03.04.2019", "11.05.2020", "order=mdy"),
        ("03.04.2019", "11.25.2020", ""),
        ("03-04-19", "11-05-20", "order=mdy&century=2000"),
        ("19/03/04", "20/11/05", "order=ymd&century=1950"),
        ("2019-03-04", "2020-11-05", "order=mdy"),
        ("1551700000", "1606300000", ""),
        ("1551700000123", "1606300000123", ""),
        ("03042019", "11052020", "order=mdy"),
        ("4 March 2019", "25 Novem. 2020", ""),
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
        let files: [(Vec<u8>, &str); 7] = [
            (text.clone().into(), ""),
            (marked.clone().into(), "encoding=gbk"),
            (text.chars().map(|c| c as u8).collect(), "encoding=latin1"),
            (utf16(&marked, u16::to_le_bytes), ""),
            (utf16(&marked, u16::to_be_bytes), ""),
            (utf16(&text, u16::to_be_bytes), "encoding=utf-16be"),
            ([gzip(&text.as_bytes()[..9]), gzip(&text.as_bytes()[9..])].concat(), ""),
        ];
        for (file, pairs) in files {
            let column = read(&file, &format!("column=temp (°c)&by=site&{pairs}")).unwrap();
            assert_eq!(
                (keys(&column), column.values.clone()),
                (vec!["Zürich".into(), "Genève".into()], vec![1.5, 2.0])
            );
        }
    }
    let cut = gzip(b"a;1\nb;2\n");
    assert!(read(&cut[..cut.len() - 4], "").unwrap_err().contains("gzip"));
}

#[test]
fn bad_bytes_stop_only_a_result_that_depends_on_them() {
    let file = b"Tit\xe9l\nsite;Temp (\xb0C);rain\nZ\xfcrich;1;2\nBern;3;\0\n";
    assert_eq!(read(file, "").unwrap().values, [1.0, 3.0]);
    for pairs in ["by=site", "by=site&skip=yes", "column=temp (°c)", "by=site&encoding=utf-8"] {
        assert!(read(file, pairs).unwrap_err().contains("--encoding"), "{pairs}");
    }
}

#[test]
fn keys_that_look_alike_are_one_group() {
    let column = read("site,x\nSan José,1\nSan\u{a0}Jose\u{301},2\nSan José\0,3\n", "by=site").unwrap();
    assert_eq!(
        (&column.group_ids[..], &column.group_keys[..]),
        (&[0; 3][..], &[vec!["San José".into()]][..])
    );
}

#[test]
fn keys_in_another_case_are_two_groups_with_a_notice() {
    let column = read("site,x\nOslo,1\nOSLO,2\n", "by=site").unwrap();
    assert!(column.group_ids == [0, 1] && column.notices[0].contains("\"OSLO\" and \"Oslo\""));
}

#[test]
fn a_binary_file_is_called_one_and_a_known_kind_by_its_name() {
    assert_all_refused(&[
        ("PK\x03\x04", "", "zip"),
        ("PK\x03\x04....[Content_Types].xml", "", "xlsx"),
        ("CDF\x01\0\0\0\0", "", "NetCDF"),
        ("PAR1\x15\x04\x15", "", "Parquet"),
        ("\x7fELF\x02\x01\x01\0\0\0\0\0", "", "binary"),
        ("a\0,\x001\0\n\0", "", "--encoding utf-16le"),
    ]);
    assert!(read(b"\x89HDF\r\n\x1a\n", "").unwrap_err().contains("HDF5"));
}

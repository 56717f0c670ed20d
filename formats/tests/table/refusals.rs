//! Malformed lines, ambiguous files and the limits.

use crate::{assert_all_read, assert_all_refused, read};

#[test]
fn a_malformed_line_is_named_wherever_it_is() {
    let tables = [
        (
            "",
            "A 2020 01 01 0000 1.5",
            &["A 2020 01 01 0000 warm", "A 2020 01", "A 2020 01 01 0000 1 2", "A B 2020 01 01 0000 1"][..],
        ),
        (
            "site;temp\n",
            "a;1.5",
            &[
                "a;warm", "a;1.5;2", "a;1.2.3", "a;1e999", "a;5k", "a;12x3", "a;<0.1", "a;(1.5)", "\"a;1",
                "a,1.5",
            ],
        ),
        (
            "date,rh,temp\n",
            "2020-01-01,80,1.5",
            &["2020-01-01,80", "2020-01-01,80,1,5", "2020-01-0", "3;4;5"],
        ),
        ("name,lat,temp,flag\n", "A,51,1.5,G", &["A, B,51,1.5,G", "A,51,1,5,G", "A,51,1"]),
    ];
    for (header, good, faults) in tables {
        for (fault, above, below) in
            faults.iter().flat_map(|fault| [(0, 9), (9, 9), (9, 0)].map(|(a, b)| (fault, a, b)))
        {
            let rows = |count| format!("{good}\n").repeat(count);
            let file = format!("{header}{}{fault}\n{}", rows(above), rows(below));
            let line = format!("line {}: ", header.lines().count() + above + 1);
            assert_all_refused(&[(&file, "", &line)]);
            let column = read(&file, "skip=yes").unwrap();
            assert_eq!((column.values.clone(), column.skipped), (vec![1.5; above + below], 1), "{file}");
        }
    }
}

#[test]
fn doubt_is_an_error_that_names_the_option() {
    let two_tables = "time,temp\n2020-01-01T00:00,1\n2020-01-01T01:00,2\n\ntime,temp_max\n2020-01-01,3\n";
    assert_all_refused(&[
        ("1,5\n2,25\n", "", "--delimiter , or --decimal ,"),
        ("a;1,234\nb;5\n", "", "line 1: \"1,234\" in column \"value\" may have decimals or"),
        ("x;y\n1.234;0,5\n", "column=x", "--decimal"),
        ("a;1.5\nb;2.5\nc;2,5\n", "", "line 3: \"2,5\" in column \"value\" has another decimal mark"),
        ("id,tmp\nA,\"+0056,1\"\n", "", "a number and a code"),
        ("day,temp\n3,21,5\n4,20,0\n", "", "commas had split"),
        ("x,y\n7,1.5,2.5\n9,3.5,4.5\n", "column=x", "choose columns by number"),
        ("year temp rain\n1 2019 1.5 10\n2 2020 2.5 11\n", "column=temp", "choose columns by number"),
        ("year temp site\n1 2019 1.5 A\n2 2020 2.5 B\n", "column=temp", "choose columns by number"),
        ("\"id\" \"x\"\n\"3\" 17 1.5\n\"7\" 18 2.5\n", "column=x", "choose columns by number"),
        ("a;1.5±0.1\nb;2\n", "", "line 1: \"1.5±0.1\""),
        ("site,rain\nA,T\nA,0.5\n", "", "line 2: \"T\""),
        ("<0.1\n0.5\n0.7\n", "", "line 1: \"<0.1\""),
        ("value,id\n1.5,a\n#NUM!,b\n2.5,c\n", "", "line 3: \"#NUM!\""),
        ("date,tmpf,soil_temp\n2020-01-01,5,4\n", "", "--column: 2 \"tmpf\", 3"),
        ("ID,DATA_VALUE,OBS_TIME\nA,167,0700\n", "", "--column: 2 \"DATA_VALUE\", 3"),
        ("year,t,year\n2019,1,2021\n", "column=t&by=year", "names several columns"),
        ("a;1\n", "from=5", "nothing from line 5 on"),
        ("date,tmax,tmin\n2020-01-01,2,1\n", "", "--column: 2 \"tmax\", 3 \"tmin\""),
        ("wind,rain last hour\n1.5,2\n", "", "--column: 1 \"wind\", 2"),
        ("1.5 2.5\n3.5 4.5\n", "", "--column: 1, 2"),
        ("a,t,T \n1,2,3\n", "column= t ", "names several columns"),
        ("a,b\n1,2\n", "column=3", "there is no column \"3\"; the columns are 1 \"a\", 2 \"b\""),
        ("a,b\n1,2\n", "column=b&by=year", "there is no column \"year\""),
        ("date,t\n01/02/2020,1\n", "by=month", "--date-order"),
        ("date,t\n25/02/20,1\n", "by=year", "century"),
        (
            "date,t\n2020-01-01,1\n2020-13-01,1\n2020-01-03,1\n",
            "by=month",
            "line 3: \"2020-13-01\" is not a date",
        ),
        ("year,t\n2019,1\nMean,1\n2020,2\n", "", "line 3: \"Mean,1\" may be a total"),
        (two_tables, "", "line 5: "),
        ("x,y\n1,2\n3,4\n5,6\n\na,b,c\n1,2,3\n4,5,6\n7,8,9\n1,1,1\n", "column=2", "--lines"),
        (" \n", "", "empty"),
        ("site,temp\n", "", "no rows"),
        ("a;1\n", "encoding=klingon", "no encoding named"),
    ]);
    assert_all_read(&[(two_tables, "to=4", "temp", &[1.0, 2.0]), (two_tables, "from=5", "temp_max", &[3.0])]);
}

#[test]
fn line_numbers_and_late_surprises_hold_across_blocks() {
    let rows = "\"a\r\nb\";1\r\nc;2\r\n".repeat(250_000);
    assert_all_refused(&[(
        &format!("{rows}d;1,234\r\n{rows}"),
        "",
        "line 750001: \"1,234\" in column \"value\" may have decimals",
    )]);
}

#[test]
fn limits_are_stated() {
    let (long, rows) = ("x".repeat(1 << 20), "a;1\n".repeat(600_000));
    assert_all_refused(&[
        (&long.repeat(3), "", "line 1: it is longer than the limit of 1048576 bytes"),
        (&format!("{rows}{long};1\na;1\n"), "", "line 600001: it is longer than the limit"),
        (&format!("{rows}{}", long.repeat(4)), "", "line 600001: it is longer than the limit"),
        (&format!("{rows}\"{rows}"), "", "line 600001: a quote is not closed"),
        (&"1.5,".repeat(70_000), "", "the limit is 65536"),
        (&(0..=1 << 21).map(|key| format!("k{key};1\n")).collect::<String>(), "by=1", "limit of 2097152"),
    ]);
}

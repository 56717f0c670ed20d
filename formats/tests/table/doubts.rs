//! What a file proves is read, and what it leaves open is asked about.

use crate::{NAN, assert_all_read, assert_all_refused, column_of, keys, read, read_all};

/// Each case is a file, its options, a part of the question, the answer, and the values that then follow.
fn assert_all_asked(cases: &[(&str, &str, &str, &str, &[f64])]) {
    assert_all_refused(&Vec::from_iter(
        cases.iter().map(|&(file, pairs, question, ..)| (file, pairs, question)),
    ));
    for &(file, pairs, _, answer, values) in cases {
        let got = read(file, &format!("{pairs}&{answer}")).map(|column| format!("{:?}", column.values));
        assert_eq!(got, Ok(format!("{values:?}")), "{file:?} [{answer}]");
    }
}

#[test]
fn a_likely_fill_is_asked_about() {
    let fills = "-999 9999.9 -9900 -7999 -32768 32767 65535 99 99.9 -99.99 999 -8888 -6999 -999.25 -3276.8 1e20 9.96921e36";
    for fill in fills.split(' ') {
        let (file, value) = (column_of(&format!("3|{fill}|12|0|7")), fill.parse().unwrap());
        assert_all_asked(&[
            (
                &file,
                "",
                &format!("line 3: {fill} in"),
                &format!("missing={fill}"),
                &[3.0, NAN, 12.0, 0.0, 7.0],
            ),
            (&file, "missing=T", "--missing none", "missing=none", &[3.0, value, 12.0, 0.0, 7.0]),
        ]);
    }
    assert_all_asked(&[
        (&column_of("99|99"), "", "--missing 99 ", "missing=99", &[NAN, NAN]),
        (&column_of("4000|-999|0"), "", "--missing -999 ", "missing=-999", &[4000.0, NAN, 0.0]),
        ("date,temp\n2020-01-01,-500\n2020-01-02,3\n", "", "--missing -500 ", "missing=-500", &[NAN, 3.0]),
    ]);
}

#[test]
fn a_number_is_missing_only_on_proof() {
    assert_all_read(&[
        ("site,temp\na,-999\nb,5\nc,-9999.9\n", "", "temp", &[NAN, 5.0, NAN]),
        ("site,temp\na,-999\nb,5\n", "missing=none", "temp", &[-999.0, 5.0]),
        ("site,tmin\na,-500\nb,-480\nc,-350\n", "", "tmin", &[-500.0, -480.0, -350.0]),
        ("# missing_value = -1\nsite,x\na,-1\nb,5\n", "", "x", &[NAN, 5.0]),
        ("Missing data (over 2 days) is -99.9.\nsite,x\na,-99.9\nb,2\n", "", "x", &[NAN, 2.0]),
        ("999.9 = missing\nsite,x\na,999.9\nb,2\nc,3\n", "", "x", &[NAN, 2.0, 3.0]),
        (&column_of("999.9|1010|1012"), "", "x", &[999.9, 1010.0, 1012.0]),
        (&column_of("99|95|97"), "", "x", &[99.0, 95.0, 97.0]),
        (&column_of("-99.9|99.9"), "", "x", &[-99.9, 99.9]),
        (&column_of("-999|-950|300"), "", "x", &[-999.0, -950.0, 300.0]),
        (&column_of("4|-9.99|5|6"), "", "x", &[4.0, -9.99, 5.0, 6.0]),
        (&column_of("19|49|229|999"), "", "x", &[19.0, 49.0, 229.0, 999.0]),
    ]);
}

#[test]
fn a_summary_needs_its_label_and_its_arithmetic() {
    assert_all_read(&[
        ("name,x\nAnn,10\nBen,20\nMax,90\n", "", "x", &[10.0, 20.0, 90.0]),
        ("car,x\nModel: S,1\nModel: X,2\n", "", "x", &[1.0, 2.0]),
        ("name,x\nAnn,1\nMax,1\n", "", "x", &[1.0, 1.0]),
        ("name,x\nMax,5\nAnn,1\nTotal,6\n", "", "x", &[5.0, 1.0]),
        ("stat,x\nmin,3\nmax,9\nmean,5\nmin,3\nmax,9\nmean,4\n", "", "x", &[3.0, 9.0, 5.0, 3.0, 9.0, 4.0]),
        ("site,x\nA,1\nA,2\nA Total,3\nB,4\nB Total,4\nGrand Total,7\n", "", "x", &[1.0, 2.0, 4.0]),
        ("site,x\nTOTAL (€),3\nA,1\nB,2\n", "", "x", &[1.0, 2.0]),
        ("site,x\nA,1\nB,2\nC,2\nMean,1.67\nMedian,2\nMin,1\n", "", "x", &[1.0, 2.0, 2.0]),
        ("x,site\n5,A\n2,B\n7,Summe\n", "", "x", &[5.0, 2.0]),
        ("site x\nA 1\nB 2\nGrand total 3\n", "", "x", &[1.0, 2.0]),
        ("site,x\nA,1\nB,2\nTotal,3\n", "totals=keep", "x", &[1.0, 2.0, 3.0]),
        ("name,born,x\nA,1990-01-01,5\nB,,\nC,,7\n", "", "x", &[5.0, NAN, 7.0]),
    ]);
    assert_all_asked(&[
        ("site,x\nA,1\nB,2\nTotal,4\n", "", "line 4: \"Total,4\"", "totals=skip", &[1.0, 2.0]),
        ("site,x\nA,1\nTotal Recall,4\nB,2\n", "", "line 3: ", "totals=keep", &[1.0, 4.0, 2.0]),
        ("name,x\nAnn,1\nBen,2\nMax Born,2\n", "", "line 4: ", "totals=keep", &[1.0, 2.0, 2.0]),
        ("year,x\n2019,1\n2020,3\nFY2021,5\n", "", "line 4: ", "totals=keep", &[1.0, 3.0, 5.0]),
        (
            "date,x\n2020-01-01,1\n2020-01-02,2\n,3\n2020-02-01,5\n",
            "",
            "line 4: ",
            "totals=skip",
            &[1.0, 2.0, 5.0],
        ),
        ("site,x\nA,1\nB,2\nC,4\nYhteensä,7\n", "", "line 5: ", "totals=skip", &[1.0, 2.0, 4.0]),
        ("site,x\na,1\nb,2\nSource: an agency, 2021\n", "", "line 4: ", "totals=skip", &[1.0, 2.0]),
        ("site,x\nOslo,5\nRome,6\nSan Miguel de Allen", "", "line 4: ", "skip=yes", &[5.0, 6.0]),
        ("site,x\nA,1\nB,2\nTotal,2\n", "", "line 4: ", "totals=keep", &[1.0, 2.0, 2.0]),
        ("site,x\nOslo,5\nRome,6\nLim", "", "line 4: ", "skip=yes", &[5.0, 6.0]),
        ("site,x\nOslo,5\nThe rest was measured later.\nRome,6\n", "", "line 3: ", "skip=yes", &[5.0, 6.0]),
    ]);
    let months = format!("year,month,x\n{}", "2020,1,5\n2020,2,6\n2020,Total,11\n".repeat(9));
    assert_eq!(read(months, "").unwrap().values, [5.0, 6.0].repeat(9));
    let column = read("site,x\nA,1\nA Total,1\nB,2\nB Total,2\n", "by=site").unwrap();
    assert_eq!(
        (keys(&column), column.group_keys.len(), column.skipped),
        (vec!["A".into(), "B".into()], 2, 2)
    );
}

#[test]
fn what_lies_far_into_a_file_is_judged_alike() {
    let rows = "a,1\nb,2\n".repeat(300_000);
    let with = |line: &str| format!("site,x\n{rows}\n{line}\n{rows}");
    for label in ["Total", "north subtotal", "SUM:", "Total (all)", "Итого"] {
        let column = read(with(&format!("{label},900000")), "by=site").unwrap();
        assert_eq!((column.values.len(), column.group_keys.len()), (1_200_000, 2), "{label}");
    }
    for line in ["Total,7", ",900000", "c,-9999", "c,5k", "#c,5", "site,y", "c,\"1,479\""] {
        assert_all_refused(&[(&with(line), "", "line 600003: ")]);
    }
    assert_all_refused(&[(&with("c,1.500").replace(',', ";"), "", "line 600003: \"1.500\"")]);
}

#[test]
fn a_decimal_mark_is_judged_from_its_own_column() {
    assert_all_asked(&[
        ("name;lat;x\nA;52.52;1,479\n", "", "line 2: \"1,479\"", "decimal=,", &[1.479]),
        ("name;size;x\nA;0,5;1,479\n", "column=x", "--decimal", "decimal=.", &[1479.0]),
        ("name\tx\nA\t12.500\nB\t850\n", "", "--decimal", "decimal=,", &[12500.0, 850.0]),
        (&column_of("1.234|2.345"), "", "--decimal", "decimal=.", &[1.234, 2.345]),
        (&column_of("1.5|3,125"), "", "line 3: \"3,125\"", "decimal=.", &[1.5, 3125.0]),
        (&column_of("1.5|2,5"), "", "line 3: \"2,5\"", "decimal=.&skip=yes", &[1.5]),
    ]);
    assert_all_read(&[("name,x\nA,1.234\nB,2.340\n", "", "x", &[1.234, 2.34])]);
    assert_all_refused(&[
        ("date,x\n2020-01-01,1,234.50\n2020-01-02,2,500.25\n", "column=2", "commas had split"),
        ("name,x\nA,1,234\nB,12,345\nC,850\n", "", "commas had split"),
    ]);
}

#[test]
fn no_row_is_taken_for_a_header_or_a_comment() {
    assert_all_read(&[
        ("Dune: Part Two;700\nAlien;10\n", "", "value", &[700.0, 10.0]),
        ("sample,x\nA1,T\nA2,3.5\n", "missing=T", "x", &[NAN, 3.5]),
        ("# 2020-01-01,5\n2020-01-02,6\n# 2020-01-03,7\n", "", "", &[6.0]),
        ("country,1990,2000\nFR,1.5,2.5\n", "column=3", "2000", &[2.5]),
        ("#,x\n1,2.5\n2,3.5\n", "", "x", &[2.5, 3.5]),
    ]);
    assert_all_asked(&[
        ("0 1\n0.1 0.9\n0.2 0.8\n", "column=2", "--header none", "header=0", &[1.0, 0.9, 0.8]),
        ("crop,1990,2000\nrye,1.5,2.5\n", "column=3", "--header 1", "header=1", &[2.5]),
        ("depth,400,410\n1,1.5,2.5\n2,1.5,3.5\n", "column=3", "--header 1", "header=1", &[2.5, 3.5]),
        ("fruit,mass\npear,err\nplum,3.5\n", "", "--header 1", "header=1&missing=err", &[NAN, 3.5]),
        ("New York 8.0\nOslo 3.5\nRome 1\n", "", "line 1: ", "spaced=yes", &[8.0, 3.5, 1.0]),
        ("Oslo 3.5\nRome 1\nRio de Janeiro 28.0\n", "", "line 3: ", "spaced=yes", &[3.5, 1.0, 28.0]),
        ("room,x\n#main,250\nhelp,5\n", "column=x", "line 2: \"#main,250\"", "comments=keep", &[250.0, 5.0]),
        ("% up,250\nhelp,5\n", "", "line 1: ", "comments=skip", &[5.0]),
        ("room,x\n#main,250\n#help,5\n", "", "--comments", "comments=keep", &[250.0, 5.0]),
    ]);
}

#[test]
fn two_tables_are_not_merged() {
    let two = "city,sales\nOslo,3\nRome,4\n\ncity,cost\nLima,100\nQuito,200\n";
    assert_all_read(&[
        (two, "column=sales", "sales", &[3.0, 4.0]),
        (two, "column=cost", "cost", &[100.0, 200.0]),
    ]);
    assert_all_asked(&[
        (two, "", "--lines 1-4 or --lines 5-", "from=5", &[100.0, 200.0]),
        (two, "column=2", "another table", "to=4", &[3.0, 4.0]),
        ("Oslo,3\nRome,4\n\ncity,value\nLima,100\n", "", "another table", "from=4", &[100.0]),
        ("# one\n1 2\n\n# two\n1 3\n", "column=2", "another table", "comments=skip", &[2.0, 3.0]),
        ("Oslo\nday,x\n5,2\nRome\nday,x\n5,3\n", "", "line 4: ", "from=4", &[3.0]),
        ("site,x\nA,1\n\nB,err\nC,3\n", "column=x", "line 4: \"err\"", "missing=err", &[1.0, NAN, 3.0]),
    ]);
}

#[test]
fn the_default_column_is_no_index_identifier_or_year() {
    assert_all_read(&[
        (",elevation\n0,120.5\n1,99.5\n", "", "elevation", &[120.5, 99.5]),
        ("Unnamed: 0,year,wind\n0,2031,2.5\n", "", "wind", &[2.5]),
        ("orderId,price\n7,$12.50\n", "", "price", &[12.5]),
        ("name,score\nA,1\nB,2\n", "", "score", &[1.0, 2.0]),
    ]);
    let files = [
        "run,time\n1,12.5\n2,11\n",
        "id,name\n7,A\n",
        "name,birth_year\nA,1990\n",
        "year\n1990\n",
        "A,1990\nB,1991\n",
    ];
    assert_all_refused(&files.map(|file| (file, "", "choose one with --column")));
}

#[test]
fn a_suffix_that_changes_a_value_is_not_dropped() {
    assert_all_asked(&[
        (&column_of("512|3.2G"), "", "line 3: \"3.2G\"", "flag=G", &[512.0, 3.2]),
        (&column_of("5k|3k"), "", "--flag k", "flag=k", &[5.0, 3.0]),
        (&column_of("20C|68F"), "", "--flag C --flag F", "flag=C&flag=F", &[20.0, 68.0]),
        (&column_of("900|1.5s"), "", "--flag s", "flag=s", &[900.0, 1.5]),
        (&column_of("$5|€3"), "", "--flag '$' --flag '€'", "flag=$&flag=€", &[5.0, 3.0]),
        ("900 ms\n1.5 s\n", "", "line 2: ", "flag=ms&flag=s", &[900.0, 1.5]),
        ("x\n900\n1.5 K\n800\n", "", "line 3: ", "flag=K", &[900.0, 1.5, 800.0]),
        ("a,900,ms\nb,1.5,s\n", "", "line 2: ", "flag=ms&flag=s", &[900.0, 1.5]),
        ("x,unit\n900,ms\n1.5,s\n", "", "one unit", "by=unit", &[900.0, 1.5]),
    ]);
    assert_all_read(&[("900 ms\n800 ms\n", "", "", &[900.0, 800.0]), ("x,unit\n290,K\n", "", "x", &[290.0])]);
}

#[test]
fn an_empty_row_never_shifts_samples() {
    assert_all_asked(&[
        ("t,x\n1,2\n,\n3,9\n", "column=x&even=yes", "line 3: an empty row", "to=2", &[2.0]),
        ("x\n\n1\n2\n", "even=yes", "line 2: an empty row", "from=3", &[1.0, 2.0]),
    ]);
    assert_all_read(&[("t,x\n1,2\n\n2,9\n,\n", "column=x&even=yes", "x", &[2.0, 9.0])]);
}

#[test]
fn every_option_that_is_needed_is_named_at_once() {
    let file = b"site;opened;seen;x\nZ\xfcrich;01/02/2020;2021-03-01;1,479\nB;01/03/2020;2021-03-01;T\nC;01/04/2020;2021-03-01;-9999\nD;01/04/2020;2021-03-01;3k\n";
    let error = read(file, "by=site&by=month").unwrap_err();
    for option in [
        "--encoding",
        "--date-column",
        "--date-order",
        "--decimal",
        "--missing T",
        "--missing -9999",
        "--flag k",
    ] {
        assert!(error.contains(option), "{option} is not in {error}");
    }
    let answers = "encoding=latin1&dates=opened&order=mdy&decimal=,&missing=T&missing=-9999&flag=k";
    let column = read(file, &format!("by=site&by=month&{answers}")).unwrap();
    assert_eq!(
        (format!("{:?}", column.values), &keys(&column)[0]),
        ("[1.479, NaN, NaN, 3.0]".into(), &"Zürich/1".into())
    );
}

#[test]
fn a_name_whose_value_happens_to_fit_is_not_dropped() {
    assert_all_read(&[
        ("class,x\nYear 1,28\nYear 2,30\nYear 3,29\n", "", "x", &[28.0, 30.0, 29.0]),
        ("plan,x\nMonthly,10\nQuarterly,30\nAnnual,40\n", "", "x", &[10.0, 30.0, 40.0]),
        ("site,x\na,10.26\nb,20.26\nMax,20.3\nMin,10.3\n", "", "x", &[10.26, 20.26]),
    ]);
    for label in ["Mean Girls", "All About Eve", "Total Recall", "Mean"] {
        let file = format!("film,x\nUp,7\nJaws,9\n{label},8\nBig,6\n");
        assert_all_asked(&[(&file, "", "line 4: ", "totals=keep", &[7.0, 9.0, 8.0, 6.0])]);
    }
    assert_all_asked(&[
        ("name,x\nTom,10\nAnn,20\nMax,20\nBo,5\n", "", "line 4: ", "totals=keep", &[10.0, 20.0, 20.0, 5.0]),
        ("firm,x\nShell,10\nTotal,10\nBP,7\n", "", "line 3: ", "totals=keep", &[10.0, 10.0, 7.0]),
    ]);
}

#[test]
fn what_programs_print_is_read() {
    let boxed =
        "┌──────┬─────┐\n│ city │ x │\n├──────┼─────┤\n│ Oslo │ 1.5 │\n│ Rome │ 2.5 │\n└──────┴─────┘\n";
    for (file, pairs, name) in [
        ("\"mpg\" \"x\"\n\"Mazda\" 21 1.5\n\"Fiat\" 14 2.5\n", "column=x", "x"),
        ("\"x\"\n\"1\" 1.5\n\"2\" 2.5\n", "column=x", "x"),
        (",0\n0,1.5\n1,2.5\n", "column=2", "0"),
        ("0    1.5\n1    2.5\ndtype: float64\n", "column=2", ""),
        ("Price,x,High\nTicker,AB,AB\nDate,,\n2020-01-02,1.5,76\n2020-01-03,2.5,75\n", "column=x", "x"),
        ("PRICE\n-----\n1.5\n2.5\n", "", "PRICE"),
        ("Gain,10\n\ncity,x\na,1.5\nb,2.5\n", "", "x"),
        (boxed, "", "x"),
    ] {
        assert_all_read(&[(file, pairs, name, &[1.5, 2.5])]);
    }
}

#[test]
fn near_misses_are_asked_about() {
    assert_all_refused(&[
        ("10.5\n14.5\n3 errors\n4\n", "", "line 3: "),
        ("city,2020\nOslo,5\nRome,7\n\ncity,2021\nOslo,500\nRome,700\n", "", "another table"),
        ("Oslo 1\nRome 2\n\n1 20 3\n4 50 6\n7 80 9\n", "column=2", "--lines"),
        (&column_of("1.5|2.5|-999.900024"), "", "--missing -999.900024 "),
        ("# Missing data = -1\nsite,x\na,-1\nb,4\n", "", "--missing -1 "),
        ("userid,status\n1001,ok\n1005,bad\n", "", "--column"),
        ("rain\nT\n1\n2\n", "", "line 2: "),
        ("k,v\na,1.5-\nb,2.5\nc,3.5\n", "", "line 2: "),
        ("x\n1\n###\n3\n", "even=yes", "line 3: it has no value"),
        ("Run 3\n\nOslo 10.3\nRome 14.5\n", "", "line 1: "),
        ("sample,400,410\na,0.5,0.25\nb,0.6,0.35\n", "column=3", "--header 1"),
        ("date,x\n01/13/2020,1\n13/01/2020,2\n", "by=month", "mixed"),
        (&format!("site,x\n{}b,12.500\n", "a,850\n".repeat(4500)), "", "line 4502: "),
        ("a 5 seconds\nb 7 minutes\n", "", "one unit"),
    ]);
    assert!(read_all(&[b"x\n5ms\n", b"x\n5s\n"], "").unwrap_err().contains("--flag"));
}

//! Delimiters, headers, and what lies above and below the rows.

use crate::{NAN, assert_all_read, keys, read, read_all};

#[test]
fn delimiters_and_quotes() {
    assert_all_read(&[
        ("a;1.5", "", "value", &[1.5]),
        ("a;1,5\nb;2\n", "", "value", &[1.5, 2.0]),
        ("New York,5\nSan José,7\n", "", "value", &[5.0, 7.0]),
        ("Xi'an, CN;1.5\nSt. John's;2\n", "", "value", &[1.5, 2.0]),
        ("1.5\n\n-2e3\nnan\ninf\n", "", "", &[1.5, -2e3, NAN, f64::INFINITY]),
        ("temp\n1,5\n2,25\n", "", "temp", &[1.5, 2.25]),
        ("a,b\n1,5\n2,25\n", "column=b", "b", &[5.0, 25.0]),
        ("1,5\n2,25\n", "column=2", "", &[5.0, 25.0]),
        ("1,5\n2,25\n", "decimal=,", "", &[1.5, 2.25]),
        ("1, 2, 3\n4, 5, 6\n", "column=3", "", &[3.0, 6.0]),
        ("1990 1 8,4\n1990 2 -3,2\n", "", "", &[8.4, -3.2]),
        ("A 2020 01 01 0000 -1,5\nB 2020 01 01 0100 2\n", "", "temperature", &[-1.5, 2.0]),
        ("A\t2020 01  01 0000\t-1\nB 2020\t01 01 0100 2 \n", "", "temperature", &[-1.0, 2.0]),
        ("site\tnote\ttemp\nA B\t\t1\nC\tx y\t2\n", "", "temp", &[1.0, 2.0]),
        ("site\t\ttemp\nA\t\t1\nLongername\t2\nB\t\t3\n", "", "temp", &[1.0, 2.0, 3.0]),
        ("| site | temp |\n|------|------|\n| A | 1.5 |\n| B | 2 |\n", "", "temp", &[1.5, 2.0]),
        ("sep=;\nsite;temp\na,1;1,5\n", "", "temp", &[1.5]),
        (
            "id,tmp\nA,\"+0056,1\"\nA,\"+9999,9\"\n",
            "decimal=.&flag=,1&flag=,9&missing=9999",
            "tmp",
            &[56.0, NAN],
        ),
        ("a:1\nb:2\n", "delimiter=:", "value", &[1.0, 2.0]),
        ("site,temp\nA,\"1,5\"\nB,\"-2,25\"\n", "", "temp", &[1.5, -2.25]),
        (
            "note,temp\n\"a\n1,2\",3\n\"say \"\"hi\"\"\",4\n5\" pipe,5\n\"x\r\ny\",6",
            "",
            "temp",
            &[3.0, 4.0, 5.0, 6.0],
        ),
        ("\"Mean\nTemp\",n\n1.5,2\n", "column=mean temp", "Mean\nTemp", &[1.5]),
        ("\"x\" \"y\"\n\"1\" 3.5 4\n\"2\" 5.5 6\n", "column=x", "x", &[3.5, 5.5]),
        (",0,1\n0,1.5,2.5\n1,3.5,4.5\n", "column=3", "1", &[2.5, 4.5]),
    ]);
}

#[test]
fn what_lies_above_the_rows() {
    assert_all_read(&[
        ("\"Quoted title, never closed\nsite,temp\nA,1\nB,2\n", "", "temp", &[1.0, 2.0]),
        ("Title,,\n,,\ndate,site,temp\n,,°C\n2020-01-01,A,1\n,,\n2020-01-02,A,\n", "", "temp", &[1.0, NAN]),
        ("time,temp\nUTC,degree_C\n2020-01-01T00:00:00Z,4\n", "", "temp", &[4.0]),
        ("Latitude,52.5\nHeight,38\nstation,temp\nA,1\nB,2\n", "", "temp", &[1.0, 2.0]),
        ("lat,lon\n52.5,13.4\n\nx,y\n1,2.5\n2,3.5\n", "column=y", "y", &[2.5, 3.5]),
        (
            "lat,lon,zone\n5.5,1.4,GMT\n,,\ntime,temp_2m (°C),\n2023-10-09T00:00,10.4,\n",
            "",
            "temp_2m (°C)",
            &[10.4],
        ),
        (
            "LAT:;-17,7\nALT:;751,0\nData;Hora;TEMPERATURA, AR (°C);\n2026/01/01;0000 UTC;24,4;\n",
            "",
            "TEMPERATURA, AR (°C)",
            &[24.4],
        ),
        (
            "SOURCE: an institute, 2020\n# STN LON LAT\n# 260: 5.1 52.1\n# TG = mean (0.1 C)\n#\n# STN,YYYYMMDD,   TG,   TX\n\n  \
             260,20200101,   12,   30\n  260,20200102,     ,   41\n",
            "column=tg",
            "TG",
            &[12.0, NAN],
        ),
        (
            "% Mean: 8.6 +/- 0.05\n%              Monthly        Annual\n% Year, Month,  Anomaly, Unc.\n \n  \
             1850     1    -0.753  0.365\n  1850     2       NaN    NaN\n",
            "column=anomaly",
            "Anomaly",
            &[-0.753, NAN],
        ),
        (
            "#YY  MM DD hh mm WDIR ATMP\n#yr  mo dy hr mn degT degC\n2020 01 01 00 00  120  5.5\n2020 01 01 00 10   MM  6.5\n",
            "column=ATMP",
            "ATMP",
            &[5.5, 6.5],
        ),
        (
            "-BEGIN HEADER-\nDates (month/day/year): 01/01/2020 through 01/02/2020\nLocation: Latitude  5.5   Longitude 1.4\n\
             T2M     Temperature at 2 Meters (C)\nThe value for missing source data: -999\n-END HEADER-\nYEAR,MO,DY,T2M\n2020,1,1,3.5\n2020,1,2,-999\n",
            "",
            "T2M",
            &[3.5, NAN],
        ),
        (
            "Namn;Nummer;Höjd\nX;714;2.0\n\nFrån;Till;Höjd;Lat\n1999-03-01 00:00:00;2020-10-01 19:20:11;3.0;57.7\n\n\
             Datum;Tid (UTC);Lufttemperatur;Kvalitet;;Utsnitt:\n2020-01-10;00:00:00;-4.1;G;;Kontrollerade data\n\
             2020-01-10;01:00:00;-4.5;G;;Period = 1999\n2020-01-10;02:00:00;-5.2;G\n2020-01-10;03:00:00;-5;Y\n",
            "",
            "Lufttemperatur",
            &[-4.1, -4.5, -5.2, -5.0],
        ),
        (
            "時刻：2020/10/08 12:19:10\n\n,東京,東京,東京\n年月日,平均気温(℃),平均気温(℃),平均気温(℃)\n,,品質情報,均質番号\n2020/1/1,5.5,8,1\n",
            "column=2",
            "平均気温(℃)",
            &[5.5],
        ),
        (
            "# notes\nagency\tsite\tdate\tflow\n5s\t15s\t20d\t14n\nUS\t0164\t2020-01-01\t12\n",
            "column=flow",
            "flow",
            &[12.0],
        ),
        (
            "\"TOA5\",\"S\",\"CR1\",\"12\"\n\"TIMESTAMP\",\"RECORD\",\"AirT\",\"RH\"\n\"TS\",\"RN\",\"Deg C\",\"%\"\n\"\",\"\",\"Avg\",\"Smp\"\n\
             \"2020-01-01 00:00:00\",0,1.5,80\n\"2020-01-01 01:00:00\",1,\"NAN\",81\n",
            "column=airt",
            "AirT",
            &[1.5, NAN],
        ),
        ("Country,1990,1991\nFR,1.5,2.5\nDE,3,5\n", "column=1991", "1991", &[2.5, 5.0]),
        ("site,1961-1990,0.5-1.0\nA,1.5,2\n", "column=2", "1961-1990", &[1.5]),
        ("site,rain\nA,T\nA,0.5\n", "missing=T", "rain", &[NAN, 0.5]),
        ("year,1,2,3\n1990,4,7,5\n", "column=3", "3", &[5.0]),
        ("Daily temperature at Oxford\n1990 1 1 8.4\n1990 1 2 3.2\n", "column=4", "", &[8.4, 3.2]),
        ("Oxford temperature\n1990 1 8.4\n1990 2 3.2\n", "", "", &[8.4, 3.2]),
        (
            "My export, 3 March 2021\nA 2020 01 01 0000 1\nA 2020 01 01 0100 2\n",
            "",
            "temperature",
            &[1.0, 2.0],
        ),
        ("year  tmax  tmin\r\r\n      degC    mm\r\r\n2019   1.0   0.5\r\r\n", "column=tmax", "tmax", &[1.0]),
        ("Experiment;A7\nPressure;1013\nRuns;3\n\nname;score\nA;5\n", "", "score", &[5.0]),
        ("Sales report, 2021\nregion,sales\nN,5\n", "", "sales", &[5.0]),
        ("Details,Values\nitem,price\npear,5\n", "", "price", &[5.0]),
        ("Author,Ann\nitem,cost\nA,1\n", "", "cost", &[1.0]),
        ("Shop,,Costs\nitem,kind,cost\n,,-\nA,x,1\n", "", "cost", &[1.0]),
        (
            "Device,X9\nGain,5\nOffset,2\n\nstep,volts,ok\n5,1.5,y\n7,2.5,y\n",
            "column=2",
            "volts",
            &[1.5, 2.5],
        ),
        ("Gain;5\nOffset;2\nDate;volts\n2020-01-01;1.5\n", "", "volts", &[1.5]),
        ("Readings of 2020\n\nOslo 3.5\nRome 4\n", "", "value", &[3.5, 4.0]),
        ("```\nsite,x\na,1\n```\n", "", "x", &[1.0]),
        (
            "PLACE,Town,-,X,10.0,20.0\nDEPTHS,1,.5,,5.0,5.5,6.0,6.5,7.0\nPERIODS,1,1,Data\n2031,1,1,A7,3.0\n2031,1,2,A7,4.0\n",
            "column=5",
            "",
            &[3.0, 4.0],
        ),
        ("sep=;\na;1\n", "", "value", &[1.0]),
        ("site;temp\na;NA\nb;\nc;1\n", "", "temp", &[NAN, NAN, 1.0]),
        ("10,20\n1,2.5\n", "header=1&column=20", "20", &[2.5]),
        ("site;T\nA;x\nB;1\n", "from=3", "value", &[1.0]),
    ]);
}

#[test]
fn headers_shorter_than_the_rows() {
    let counts = "STN--- DATE       TEMP       DEWP    MAX\n010010 20080101   36.0 24    32.7 24  36.9*\n\
                  010010 20080102   33.3 23  9999.9  0  35.1\n";
    assert_all_read(&[
        ("date,temp\n2020-01-01,5.5,A\n2020-01-02,6,B\n", "", "temp", &[5.5, 6.0]),
        ("date,temp\n2020-01-01,5.5,1\n2020-01-02,6,3\n", "", "temp", &[5.5, 6.0]),
        ("x,temp\n1,5,\n2,6,\n", "", "temp", &[5.0, 6.0]),
        ("year mm tmax\n2019 1 5.5\n2019 2 6.5* Provisional\n", "", "tmax", &[5.5, 6.5]),
        ("time temp\n2020-01-01 12:00 5.5\n2020-01-01 13:00 6\n", "", "temp", &[5.5, 6.0]),
        (counts, "column=DEWP&missing=9999.9", "DEWP", &[32.7, NAN]),
        (counts, "column=max", "MAX", &[36.9, 35.1]),
        (
            "        JAN   FEB   YEAR\n 1659   3.0   4.0   8.87\n 1660   0.0  -4.0   9.10\n",
            "column=feb",
            "FEB",
            &[4.0, -4.0],
        ),
    ]);
}

#[test]
fn aligned_columns_with_blanks_and_spaces() {
    let cities = "City        Max Temp  Rain\n----------  --------  ----\nNew York        12.5   1.0\nOslo                   2.0\n\
                  Rome            20.0\nBern             8.5   4.0\nGraz             7.5   5.0\n";
    assert_all_read(&[
        (cities, "column=max temp", "Max Temp", &[12.5, NAN, 20.0, 8.5, 7.5]),
        (cities, "column=rain", "Rain", &[1.0, 2.0, NAN, 4.0, 5.0]),
        (
            "year  tmax  tmin\n2018   1.0   0.5\n2019   3.0   1.5\n2020         2.5  Provisional\n",
            "column=tmax",
            "tmax",
            &[1.0, 3.0, NAN],
        ),
        ("a  1\nlongname  2\n", "", "value", &[1.0, 2.0]),
        (
            "NAME                 DATE     TMAX\n-------------------- -------- -----\n\
             \x20      OLD MILL FARM 20100101 40\n       OLD MILL FARM 20100102 34\n",
            "",
            "TMAX",
            &[40.0, 34.0],
        ),
    ]);
    assert_eq!(keys(&read(cities, "column=rain&by=city").unwrap())[..2], ["New York", "Oslo"]);
}

#[test]
fn footers_are_skipped_with_a_notice() {
    for (rows, footer) in [
        ("year,temp\n2019,1\n2020,2\n", "Mean,1.5\n"),
        ("year,temp\n2019,1\n2020,2\n", "All years,1.5\n\nSource: an agency, 2021\n"),
        ("site;temp\na;1\nb: north;2\n", "Total;3\n"),
        ("site;temp\na;1\nb;2\n", "Average;1.5\nMax;2\nStd. dev.;0.5\nCount;2\nNorth Total;3\n"),
        ("site,day,temp\na,1,1\nb,2,2\n", "Total,3\n"),
        ("site,rain,temp\na,1,1\nb,2,2\n", "Total,3,\n"),
        ("site;temp\na;1\nb;2\n", "Source: an agency;\n"),
        ("site;temp\na;1\nb;2\n", "\nEnd of file\n\x1a"),
        ("date,site,temp\n2020-01-01,a,1\n2020-01-02,a,2\n", "(2 rows)\n"),
        ("A 2020 01 01 0000 1\nA 2020 01 01 0100 2\n", "Site Closed\n"),
        ("1\n2\n", "Values are in degrees.\n"),
        ("yyyy  tmax\n2019   1.0\n2020   2.0\n", "----------\n* marks an estimate made in 2021\n"),
    ] {
        let column = read(format!("{rows}{footer}"), "").unwrap_or_else(|error| panic!("{footer}: {error}"));
        assert_eq!(
            (&column.values[..], column.skipped),
            (&[1.0, 2.0][..], footer.lines().count() as u64),
            "{footer}"
        );
        assert!(column.notices[0].contains("a summary or a note is skipped"), "{footer}");
    }
}

#[test]
fn a_spreadsheets_errors_are_cells_and_no_comments() {
    assert_all_read(&[
        ("wert;id\n1,5;a\n#NV;b\n####;c\n2,5;d\n", "", "wert", &[1.5, NAN, NAN, 2.5]),
        ("date,temp\n2020-01-01,1\n########,2\n####,\n2020-01-03,3\n", "", "temp", &[1.0, 2.0, 3.0]),
    ]);
}

#[test]
fn years_are_told_from_what_shares_their_name_or_form() {
    for file in [
        "STN,YYYY,JAN,YEAR\n260,1901,-3,89\n260,1902,46,83\n",
        "        JAN   FEB   YEAR\n 1901   3.0   4.0   8.87\n 1902   0.0  -4.0   9.10\n",
        "Year Jan Year\n1901 -18 1901\n1902 -19 1902\n",
        "年/Year,Jan\n1901,1.5\n1902,2.5\n",
        "stn,yyyy,jan\n20010101,1901,1.5\n20010101,1902,2.5\n",
        "date,jan,site\n,,SYDNEY\n1901-01-01,1.5,\n1902-01-01,2.5,\n",
        "date,jan\n,-\n1901-01-01,1.5\n1902-01-01,2.5\n",
    ] {
        assert_eq!(
            read(file, "column=jan&by=year").as_ref().map(keys),
            Ok(vec!["1901".into(), "1902".into()]),
            "{file}"
        );
    }
}

#[test]
fn several_files_and_joined_files_count_as_one() {
    let (first, second) = ("\u{feff}Title\nsite,temp\nZürich,1\n", "TEMP;Site\n2,5;Zürich\n".as_bytes());
    let column = read_all(&[first.as_bytes(), second], "by=site").unwrap();
    assert_eq!(
        (&column.values[..], &column.group_ids[..], column.skipped),
        (&[1.0, 2.5][..], &[0, 0][..], 1)
    );
    assert_eq!(read(first.repeat(3), "").unwrap().values, [1.0; 3]);
    let error = read_all(&[first.as_bytes(), b"site,rain\nA,1\n"], "").unwrap_err();
    assert!(error.contains("its column is \"rain\""), "{error}");
}

#[test]
fn columns_by_name_number_and_default() {
    let file = "id, Temp ,temp,Rain (mm)\n1,2,3,4\n";
    assert_all_read(&[
        (file, "column=temp", "temp", &[3.0]),
        (file, "column=Temp", "Temp", &[2.0]),
        (file, "column= RAIN  (MM)", "Rain (mm)", &[4.0]),
        (file, "column=rain", "Rain (mm)", &[4.0]),
        (file, "column=1", "id", &[1.0]),
        ("STATION,DATE,TEMP,TEMP_ATTRIBUTES,MAX\n1,2020-01-01,2,24,4\n", "", "TEMP", &[2.0]),
        (
            "Year,Month,Maximum temperature,Days of accumulation of maximum temperature\n2020,01,24.5,1\n",
            "",
            "Maximum temperature",
            &[24.5],
        ),
        ("date,soil_temp\n2020-01-01,4\n", "", "soil_temp", &[4.0]),
        (
            "Station number,Year,Month,Day,Rainfall (mm),Quality\n66,2020,01,01,0.4,Y\n",
            "",
            "Rainfall (mm)",
            &[0.4],
        ),
    ]);
}

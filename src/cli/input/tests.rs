//! Whole tables: the same numbers back from every ordinary form, and a message for every doubt.

use fastrand::Rng;
use proptest::prelude::*;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use super::measurements::{self, Skip};
use super::options::{Action, Delimiter, Mark};
use super::*;
use crate::cli::failure::Outcome;
use crate::cli::number::Number;
use crate::decimal::{Decimal, write_fixed};
use crate::oracle::seeded;

const WEIGHTS: Wanted =
    Wanted { what: "weights", flag: Opt::WeightColumn, given: None, words: words::WEIGHT };
const VALUES: Wanted =
    Wanted { what: "values", flag: Opt::Column, given: None, words: words::VALUE };

fn source(bytes: impl Into<Vec<u8>>) -> Source {
    Source {
        origin: Origin::muted("t"),
        size: None,
        file: None,
        bytes: Box::new(std::io::Cursor::new(bytes.into())),
    }
}

fn read(bytes: impl Into<Vec<u8>>, options: &Options) -> Outcome<(Vec<String>, Vec<String>)> {
    let table = Table::open(source(bytes), options, &[])?;
    let column = table.columns.required(WEIGHTS, &[])?;
    let roster = Roster::read(table, column, &[column], None)?;
    Ok((roster.names.clone(), roster.decimals(column, "weights")?))
}

fn weights(bytes: impl Into<Vec<u8>>, options: &Options) -> String {
    read(bytes, options)
        .map_or_else(|failure| failure.to_string(), |(_, weights)| weights.join(" "))
}

fn values(text: &str, skip: Skip) -> Outcome<Vec<Number>> {
    let mut values = Vec::new();
    measurements::read(
        [Ok(source(text))],
        &Options::default(),
        VALUES,
        Default::default(),
        skip,
        &mut values,
    )?;
    Ok(values.into_iter().map(|(_, value)| value).collect())
}

/// One ordinary way to save a table.
struct Form {
    delimiter: char,
    mark: &'static str,
    thousands: &'static str,
    currency: [&'static str; 2],
    padding: &'static str,
    quote_all: bool,
    weight_first: bool,
}

impl Form {
    fn new(random: &mut Rng) -> Self {
        let (mark, other) = random.choice([(".", ","), (",", ".")]).unwrap();
        Self {
            delimiter: random.choice([',', ';', '\t']).unwrap(),
            mark,
            thousands: random.choice(["", other, " ", "\u{a0}", "'"]).unwrap(),
            currency: random.choice([["", ""], ["$", ""], ["", " €"]]).unwrap(),
            padding: random.choice(["", " "]).unwrap(),
            quote_all: random.bool(),
            weight_first: random.bool(),
        }
    }

    fn number(&self, cents: u128) -> String {
        let mut text = write_fixed(cents, 2).replace('.', self.mark);
        for at in (1..text.len() - 3).rev().skip(2).step_by(3).collect::<Vec<_>>() {
            text.insert_str(at, self.thousands);
        }
        [self.currency[0], &text, self.currency[1]].concat()
    }

    fn row(&self, name: &str, weight: &str) -> String {
        let cells = if self.weight_first { [weight, name] } else { [name, weight] };
        let cell = |cell: &str| match self.quote_all || cell.contains([self.delimiter, '"']) {
            true => format!("{0}\"{1}\"{0}", self.padding, cell.replace('"', "\"\"")),
            false => [self.padding, cell, self.padding].concat(),
        };
        cells.map(cell).join(&self.delimiter.to_string())
    }
}

fn save(names: &[String], cents: &[u128], random: &mut Rng) -> Vec<u8> {
    let form = Form::new(random);
    let mut lines = Vec::new();
    let total = form.number(cents.iter().sum());
    if random.u8(..4) > 0 {
        for above in [
            "# adopted 1964, amended".to_owned(),
            "Board of Supervisors".to_owned(),
            form.row("Total votes", &total),
            String::new(),
        ] {
            if random.bool() {
                lines.push(above);
            }
        }
        let titles = [("name", "weight"), ("Party", "# of Seats"), ("TOWN", "Number of Votes")];
        let (name, weight) = random.choice(titles).unwrap();
        lines.push(form.row(name, weight));
    }
    for (name, &cents) in names.iter().zip(cents) {
        lines.push(form.row(name, &form.number(cents)));
        if random.u8(..8) == 0 {
            lines.push(if random.bool() { form.row("", "") } else { String::new() });
        }
    }
    if random.bool() {
        lines.push(form.row("Total", &total));
    }
    if random.bool() {
        lines.push(String::new());
    }

    let text = lines.join(random.choice(["\n", "\r\n", "\r"]).unwrap());
    let marked = format!("\u{feff}{text}");
    match random.u8(..6) {
        0 => marked.into_bytes(),
        1 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        3 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        4 => encoding_rs::WINDOWS_1252.encode(&text).0.into_owned(),
        _ => text.into_bytes(),
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_table_in_any_ordinary_form_reads_back(cents in prop::collection::vec(1..100_000_000_000u128, 2..45), seed: u64) {
        let stems = ["Nörth", "Oyster Bay", "Korea, Republic of", "The \"Isle\"", "Ward; east", "O'Fallon"];
        let mut random = Rng::with_seed(seed);
        let names: Vec<_> = (0..cents.len()).map(|i| format!("{} {i}", random.choice(stems).unwrap())).collect();
        let saved = save(&names, &cents, &mut random);
        let shown = String::from_utf8_lossy(&saved).replace('\0', "");
        let (read_names, decimals) = read(saved, &Options::default()).map_err(|why| TestCaseError::fail(format!("{why}: {shown:?}")))?;
        let read_cents: Vec<_> = decimals.iter().map(|text| Decimal::parse(text, "").unwrap().in_units(2).unwrap()).collect();
        prop_assert_eq!((read_names, read_cents), (names, cents), "{:?}", shown);
    }

    #[test]
    fn any_bytes_give_a_table_or_an_error_that_names_the_file(bytes in prop_oneof![
        prop::collection::vec(any::<u8>(), 0..60),
        "(PK\x03\x04)?([-0-9,.;\t\r\n\"# %$(')eé·]|votes|name|Total|sep=){0,40}".prop_map(String::into_bytes),
    ]) {
        let as_values = values(&String::from_utf8_lossy(&bytes), Skip::Absent).err();
        for failure in read(bytes, &Options::default()).err().into_iter().chain(as_values) {
            prop_assert!(matches!(failure, Failure::Input(_)) && failure.to_string().starts_with('t'));
        }
    }
}

#[test]
fn tables_with_one_reading() {
    for (table, want) in [
        ("5\n4\n3", "5 4 3"),
        ("5,4,3", "5 4 3"),
        ("name,votes\nA,5\nname,votes\nB,4", "5 4"),
        ("name,votes\nA,5\n# see,\"the minutes\nB,4\n\"C\",3", "5 4 3"),
        ("name,votes\n\"Bud\" Lee,5\nPipe 5\",4", "5 4"),
        ("5 4 3\n", "5 4 3"),
        ("name,votes\nA,5\nB,4\nSubtotal,9\nC,3\nD,1\nSubtotal,4\nTotal,13", "5 4 3 1"),
        ("name,votes\n,(count)\nA,5\nB,4", "5 4"),
        ("name,votes\n-,in thousands\nA,5\nB,4", "5 4"),
        ("name,stake\nA,5 ETH\nB,4 ETH", "5 4"),
        ("name,Votes lost,Votes\nA,1,5\nB,1,4", "5 4"),
        ("name,votes\nA,5\nB,4\nThe clerk checked these figures, twice.\n", "5 4"),
        ("date,item,votes\n2031-04-02,A,5\n2031-04-03,B,4\n2031-04-09,Total balance,9", "5 4"),
        ("name,shares\nMinority,4\nMajority,6", "4 6"),
        ("```csv\nname,votes\nA,５\nB,4\n```", "5 4"),
        (",,Values\nsince,kind,votes\n1964,A,5\n1964,B,4", "5 4"),
        ("Who,Count\nA,5\nB,4", "5 4"),
        ("town,2020\nA,5\nB,4", "5 4"),
        ("sep=;\nA;5\nB;4", "5 4"),
        ("# name,votes\nA,5\nB,4", "5 4"),
        ("#,Name,Seats,% of seats\n1,A,5,56%\n2,B,4,44%", "5 4"),
        (",party,count\n0,A,5\n1,B,4", "5 4"),
        ("Title,Weighted votes\nQuota,5\nThreshold,3%\nPlaces,9\nParty,Seats\nA,5\nB,4", "5 4"),
        ("Votes by town\n\nA,5\nB,4", "5 4"),
        ("name,votes\n#1 Ward,5\n# dissolved,9\n#2 Ward,4", "5 4"),
        ("name,votes\nTotal,9\nA,5\nB,4", "5 4"),
        ("name,votes\nA,5\nB,4\n,9", "5 4"),
        ("name,votes\nA,5\nB,4\nAll towns,9", "5 4"),
        ("name,votes\nA,5\nB,4\nTotal,9\nAverage,4.5\n\nSource: the clerk", "5 4"),
        ("name,shares\nA,5\nB,4\nTotal SE,3", "5 4 3"),
        ("name,votes\nA,1\nB,2\nMax,3", "1 2 3"),
        ("name,stake\nA,33.3%\nB,33.3%\nC,33.3%\nTotal,100%", "33.3 33.3 33.3"),
        ("name,votes\nA,\"1,234\"\nB,1.5", "1234 1.5"),
        ("name;votes\nA;1.234\nB;1,5", "1234 1.5"),
        ("name\tvotes\nA\t1,234\nB\t56", "1234 56"),
        ("votes\n1,234\n56", "1234 56"),
        ("12,5\n250\n99,99", "12.5 250 99.99"),
    ] {
        assert_eq!(weights(table, &Options::default()), want, "{table:?}");
    }
}

#[test]
fn a_bad_row_is_an_error_on_its_own_line() {
    for (table, line) in [
        ("name,votes\nA,three\nB,4\nC,3", 2),
        ("Who,Count\nA,three\nB,4\nC,3", 2),
        ("A,5\nB,4\nC,three\nD,2", 3),
        ("A,5\nB,4\nC,five votes\nD,2", 3),
        ("A,\nB,4\nC,3", 1),
        ("Canton,2020\nA,5\nB,4", 1),
        ("name,votes\nUnit 1,5\nUnit 2,", 3),
        ("name,votes\r\n\r\n\"A\r\nB\",5\r\n\r\nC,\r\n", 6),
        ("name,votes\rA,5\rB,x\r", 3),
        ("A,5\nB,4\nname,votes\nC,3", 3),
        ("name,votes\nA,5\nB,1,234", 3),
        ("name,votes,note\nA,5,\nB,1,234,\nC,7,", 3),
        ("votes,name\n5,A\n4,\"B\n3,C\n", 3),
        ("name,votes\nA,5\nB,4\nSubtotal,8\nC,3", 4),
        ("name,votes\nA,5 ms\nB,4 s", 3),
        ("name,votes\nA,5 ms\nB,4", 3),
        ("name,votes\nA,$5\nB,€4", 3),
        ("name,votes\nA,50%\nB,0.5", 3),
        ("name;votes\nA;1.5\nB;2,5", 3),
        ("votes\n5\n#N/A\n4", 3),
        ("name,votes\n\"Bud,5\nAl,3\n\"Cy,4\nDi,8", 2),
        ("name,votes\nA,\"12\"3\nB,4", 2),
        ("name,votes\nA,5\nB\0,4", 3),
        ("votes\n5\n4\nthree", 4),
    ] {
        let message = weights(table, &Options::default());
        assert!(message.starts_with(&format!("t, line {line}: ")), "{table:?}: {message}");
    }
}

#[test]
fn a_doubt_names_the_flag_that_settles_it() {
    let none = Options::default;
    let mark = |mark| Options { decimal_mark: Some(mark), ..none() };
    let total = |action| Options { total_row: Some(action), ..none() };
    for (table, flag, options, want) in [
        ("name;votes\nA;1.234\nB;5", Opt::DecimalMark, mark(Mark::Comma), "1234 5"),
        ("name;votes\nA;1,234\nB;5", Opt::DecimalMark, mark(Mark::Comma), "1.234 5"),
        ("name\tvotes\nA\t6.945\nB\t652", Opt::DecimalMark, mark(Mark::Point), "6.945 652"),
        (
            "1,5\n2,5",
            Opt::Delimiter,
            Options { delimiter: Some(Delimiter::None), ..none() },
            "1.5 2.5",
        ),
        ("name,votes\nA,5\nB,4\nTotal,12", Opt::TotalRow, total(Action::Keep), "5 4 12"),
        ("A,31\nB,28\nC,21\nD,2\nNassau,82", Opt::TotalRow, total(Action::Skip), "31 28 21 2"),
        (
            "name,votes\nA,5\n#B,4",
            Opt::HashRows,
            Options { hash_rows: Some(Action::Keep), ..none() },
            "5 4",
        ),
        (
            "x,1\ny,2\nname,votes\nA,5",
            Opt::HeaderLine,
            Options { header_line: Some(3), ..none() },
            "5",
        ),
    ] {
        let message = weights(table, &none());
        assert!(message.contains(flag), "{table:?}: {message}");
        assert_eq!(weights(table, &options), want, "{table:?}");
    }
}

#[test]
fn measurements_keep_every_integer_and_pass_over_timestamps() {
    use Number::{Integer, Real};
    let log = "time,took\n1700000000,9007199254740993\n1700000001,9007199254740993.0\n1700000002,-inf\n1700000003,NaN\n1700000004,0.5";
    let exact = Integer((1 << 53) + 1);
    assert_eq!(
        values(log, Skip::Absent).unwrap(),
        [exact, exact, Real(f64::NEG_INFINITY), Real(0.5)]
    );
    assert!(values(log, Skip::Nothing).unwrap_err().to_string().contains("line 5"));
    assert!(
        values("1\n9223372036854775808", Skip::Absent).unwrap_err().to_string().contains("64-bit")
    );
}

#[test]
fn a_late_cell_in_another_style_is_an_error_and_not_a_new_reading() {
    let log = format!("ms\n{}2,5\n", "1.234\n".repeat(100_500));
    assert!(values(&log, Skip::Absent).unwrap_err().to_string().contains("line 100502"));
}

#[test]
fn a_workbook_gives_numbers_as_its_user_sees_them() -> Result<(), rust_xlsxwriter::XlsxError> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("Plain")?.write(0, 1, "Board")?.write_row(
        2,
        1,
        ["Town", "Since", "Count"],
    )?;
    for (row, weight) in (3..).zip([0.1 + 0.2, 1.234, 9_007_199_254_740_991.0]) {
        sheet.write(row, 1, "A")?.write(row, 3, weight)?;
        sheet.write_with_format(
            row,
            2,
            &ExcelDateTime::from_ymd(1964, 1, 1)?,
            &Format::new().set_num_format("yyyy-mm-dd"),
        )?;
    }
    let sheet = book.add_worksheet().set_name("Shares")?;
    sheet.write_with_format(0, 0, 0.07, &Format::new().set_num_format_index(9))?;
    sheet.write_with_format(1, 0, 0.295, &Format::new().set_num_format("0.0%"))?;

    let bytes = book.save_to_buffer()?;
    let from = |sheet: Option<&str>| {
        let options = Options {
            sheet: sheet.map(str::to_owned),
            decimal_mark: Some(Mark::Comma),
            ..Default::default()
        };
        weights(bytes.clone(), &options)
    };
    assert_eq!(from(Some("plain")), "0.3 1.234 9007199254740991");
    assert_eq!(from(Some("Shares")), "7 29.5");
    assert!(from(None).contains(Opt::Sheet));
    Ok(())
}

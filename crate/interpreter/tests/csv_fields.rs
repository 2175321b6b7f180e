//! The fast paths for fields of CSV and TSV give what the general parsers do.

mod support;

use support::{Database, Random};

impl Random {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    fn digits(&mut self, most: usize) -> String {
        (0..self.below(most + 1)).map(|_| char::from(b'0' + self.below(10) as u8)).collect()
    }

    fn number(&mut self) -> String {
        let edges = ["127", "128", "255", "256", "65535", "2147483648", "9223372036854775807", "9223372036854775808"];
        let whole = match self.below(4) {
            0 => self.pick(&edges).into(),
            1 => self.digits(21),
            _ => self.digits(4),
        };
        let most = [3, 16][self.below(2)];
        let fraction = if self.below(2) == 0 { format!(".{}", self.digits(most)) } else { String::new() };
        format!("{}{whole}{fraction}", self.pick(&["", "", "-"]))
    }

    fn time(&mut self) -> String {
        let year = self.pick(&["0000", "1900", "1969", "1970", "2023", "2024", "2024", "2106", "2149", "2262", "9999"]);
        let day =
            self.pick(&["01-01", "02-07", "02-29", "03-31", "04-11", "04-31", "06-07", "10-27", "13-01", "12-00"]);
        let time =
            format!("{}{:02}:{:02}:{:02}", self.pick(&[" ", "T"]), self.below(25), self.below(61), self.below(61));
        let fraction = if self.below(2) == 0 { format!(".{}", self.digits(10)) } else { String::new() };
        let zone = self.pick(&["", "", "", "Z", "+00", "+00:00", "+02:00", "+0000"]);
        if self.below(3) == 0 { format!("{year}-{day}") } else { format!("{year}-{day}{time}{fraction}{zone}") }
    }

    fn word(&mut self) -> String {
        self.pick(&["true", "False", "TRUE", "1", "0", "\\N", "", "truer", "fals", "NULL"]).into()
    }

    fn spoiled(&mut self, mut text: String) -> String {
        if !text.is_empty() && self.below(8) == 0 {
            let at = self.below(text.len());
            text.replace_range(at..=at, self.pick(&["/", ":", ".", "-", "e", "x", "0"]));
        }
        text
    }
}

#[test]
fn usual_spellings_read_as_they_do_with_a_space_after_them() {
    type Maker = fn(&mut Random) -> String;
    let cases: [(Maker, &[&str]); 3] = [
        (Random::number, &["Int8", "UInt8", "UInt16", "Int32", "Int64", "UInt64", "Float32", "Float64"]),
        (Random::number, &["Decimal(5, 2)", "Decimal(18, 0)", "Decimal(18, 9)", "Decimal(3, 3)"]),
        (Random::time, &["Date", "Date32", "DateTime", "DateTime64(3)", "DateTime64(9)"]),
    ];
    let database = Database::standard(1);
    let random = &mut Random(7);
    database.text("SET session_timezone = 'Europe/Berlin', input_format_allow_errors_num = 100000, max_block_size = 1");
    for (make, types) in cases.into_iter().chain([(Random::word as Maker, &["Bool", "Int8"][..])]) {
        let texts: Vec<String> = (0..1500).map(|_| make(random)).collect();
        let texts: Vec<String> = texts.into_iter().map(|text| random.spoiled(text)).collect();
        for (name, space) in [("usual", ""), ("spaced", " ")] {
            let lines = texts.iter().enumerate().map(|(row, text)| format!("{row},{text}{space}\r\n"));
            database.register_file(name, lines.collect::<String>().into_bytes());
        }
        for data_type in types {
            let read = |name: &str| {
                database.text(&format!("SELECT * FROM file('{name}', 'CSV', 'n UInt32, x Nullable({data_type})')"))
            };
            let usual = read("usual");
            let spaced = read("spaced");
            assert!(usual.lines().count() > 20, "{data_type}");
            assert_eq!(usual.lines().zip(spaced.lines()).find(|(a, b)| a != b), None, "{data_type}");
            assert_eq!(usual.len(), spaced.len(), "{data_type}");
        }
    }
}

#[test]
fn strings_survive_csv_and_tsv_in_tiles() {
    let database = Database::standard(2);
    database.text(
        r#"CREATE TABLE t ENGINE = Memory AS SELECT number AS n,
        [NULL, '', ' a ', 'a"b', 'é', 'x,y', E'a\tb', E'a\\b', '\N', repeat('long', 9), 'plain'][1 + intHash32(number) % 11] AS s,
        if(number % 700 = 0, E'end\\', toString(number % 300)) AS u FROM numbers(5000)"#,
    );
    for format in ["CSV", "TSV"] {
        let written = support::block_on(support::collect_as(&mut database.call("SELECT * FROM t ORDER BY n"), format));
        database.register_file("written", written.unwrap().bytes);
        database.text(&format!(
            "CREATE OR REPLACE TABLE back ENGINE = MergeTree ORDER BY (u, n) AS
            SELECT * FROM file('written', '{format}', 'n UInt64, s Nullable(String), u String')"
        ));
        assert_eq!(database.text("SELECT * FROM back ORDER BY n"), database.text("SELECT * FROM t ORDER BY n"));
    }
}

#[test]
fn inference_keeps_zeros_and_the_spaces_that_are_data() {
    let database = Database::standard(1);
    let read = |text: &str| {
        database.register_file("a.csv", text);
        database.text("SELECT * FROM file('a.csv')").replace('\t', "|")
    };
    assert_eq!(read("code,name,n\n007, a ,1\n12,b  , 2\n3,  ,3\n"), "007| a |1\n12|b  |2\n3|  |3\n");
    assert_eq!(read("code, name, n\n007, a, 1\n12, \" b\", 2\n"), "007|a|1\n12| b|2\n");
    assert_eq!(read("name ,n\na    ,1\nbb   ,2\n"), "a|1\nbb|2\n");
}

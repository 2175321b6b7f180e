//! Which granules a condition rules out, and that this never changes an answer.

mod support;

use support::{Database, Random, block_on, collect};

const GRANULE: u64 = 8192;

/// The answer, and how many rows were read for it.
#[track_caller]
fn read(database: &Database, sql: &str) -> (String, u64) {
    let mut call = database.call(sql);
    let output = block_on(collect(&mut call)).unwrap_or_else(|error| panic!("{sql}\n{error}"));
    (String::from_utf8(output.bytes).unwrap(), call.progress().get().rows)
}

#[track_caller]
fn check(database: &Database, condition: &str, most_granules: u64) {
    let (answer, rows) = read(database, &format!("SELECT count() FROM t WHERE {condition}"));
    assert_eq!(answer, database.text(&format!("SELECT countIf({condition}) FROM t")), "{condition}");
    assert_ne!(answer, "0\n", "{condition}");
    assert!(rows <= most_granules * GRANULE, "{condition} read {rows} rows");
}

/// Ten granules, each of about a year, from 2016 on.
fn hourly(database: Database) -> Database {
    database.text(
        "CREATE TABLE t (n Int64, small UInt32, word String, f Float64, price Decimal(12, 2), d Date, wide Nullable(Date32),
            ts DateTime, berlin DateTime('Europe/Berlin'), fine Nullable(DateTime64(3, 'America/St_Johns'))) ENGINE = Memory;
         INSERT INTO t SELECT number, number, toString(100000 + number), if(number = 3, nan, number), number / 4, at, at, at, at, at
         FROM (SELECT number, toDateTime(1451606400 + 3600 * number) AS at FROM numbers(81920))",
    );
    database
}

#[test]
fn monotonic_functions_prune() {
    for database in [hourly(Database::new(1)), hourly(Database::standard(1))] {
        for column in ["d", "wide", "ts", "berlin", "fine"] {
            for condition in [
                "toYear(#) = 2024",
                "extract(year FROM #) IN (2023, 2024)",
                "date_trunc('month', #) >= '2025-01-01'",
                "toYYYYMM(# + INTERVAL 3 HOUR) < 201603",
                "toStartOfWeek(#) = '2020-03-01'",
                "toYear(toStartOfQuarter(#)) - 2000 = 20",
                "CAST(# AS Date) = '2021-06-01'",
                "toStartOfInterval(#, INTERVAL 2 DAY) < '2016-03-01'",
            ] {
                check(&database, &condition.replace('#', column), 4);
            }
        }
        for condition in [
            "n + 1 = 50000",
            "-n > -10",
            "100 - small * 2 > 0",
            "intDiv(n, 1000) = 50",
            "floor(f / 10) = 5000",
            "round(price * 3, 1) < 20",
            "CAST(n AS Int32) = 70000",
            "toFloat64(small) > 81000.5",
            "toUnixTimestamp(ts) < 1451700000",
            "toStartOfHour(berlin) = '2020-06-01 10:00:00'",
        ] {
            check(&database, condition, 2);
        }
    }
}

#[test]
fn only_granules_with_a_nan_are_read_for_it() {
    let database = hourly(Database::standard(1));
    assert_eq!(read(&database, "SELECT count() FROM t WHERE f > 81917"), ("3\n".into(), 2 * GRANULE));
    assert_eq!(read(&database, "SELECT count() FROM t WHERE -f >= 1"), ("1\n".into(), GRANULE));
    assert_eq!(read(&database, "SELECT count() FROM t WHERE f = nan"), ("1\n".into(), GRANULE));
}

#[test]
fn sets_of_any_size_prune() {
    for database in [hourly(Database::new(1)), hourly(Database::standard(1))] {
        let listed = (0..500).map(|at| (at % 2 * 80_000 + at).to_string()).collect::<Vec<_>>().join(", ");
        check(&database, &format!("n IN ({listed})"), 2);
        check(&database, &format!("small IN ({listed}, NULL, -1)"), 2);
        check(&database, "wide IN ('2016-01-05', '2025-03-01')", 2);
        // The subqueries read a granule's worth of rows too, and the last one five.
        check(&database, "word IN (SELECT toString(150000 + number) FROM numbers(900))", 2);
        check(&database, "n IN (SELECT nullIf(number, 7) FROM numbers(900))", 2);
        check(&database, "wide IN (SELECT toDate32('2016-01-01') + nullIf(number, 7) FROM numbers(90))", 2);
        check(&database, "n IN (SELECT if(number = 777, 80000, -number) FROM numbers(40000))", 7);
    }
}

#[test]
fn an_endless_sequence_gives_only_the_numbers_of_a_set() {
    let database = Database::standard(1);
    let sql = "SELECT groupArray(number) FROM system.numbers WHERE number IN (7, NULL, 1000000000000000, 5) OR number = 900000";
    assert_eq!(read(&database, sql), ("[5,7,900000,1000000000000000]\n".into(), 5));
}

#[test]
fn row_groups_are_pruned_in_the_same_way() {
    let database = Database::standard(1);
    // The second row group has the last two granules' worth.
    let rows = "SELECT toInt32(number) AS n, if(number = 3, nan, number) AS f FROM numbers(34 * 8192) FORMAT Parquet";
    database.register_file("t.parquet", database.run(rows).unwrap().bytes);
    database.text("CREATE VIEW t AS SELECT * FROM file('t.parquet')");
    check(&database, "toYear(toDateTime(n * 1000)) = 1978 AND -n < -270000", 2);
    check(&database, "n + 5 IN (SELECT 270000 + number * 2 FROM numbers(900))", 3);
    // A file does not say where its NaNs are.
    check(&database, "f > 270000", 34);
}

impl Random {
    /// One of a list that has `; ` between its items.
    fn pick(&mut self, choices: &'static str) -> &'static str {
        let choices: Vec<&str> = choices.split(';').map(str::trim).collect();
        choices[self.below(choices.len())]
    }
}

/// Zones with instants at which their clocks changed in odd ways: back over midnight, by half an hour, by a day.
const CLOCK_CHANGES: [(&str, &str); 7] = [
    ("UTC", "0; 951782400; 1706659200"),
    ("Etc/GMT-14", "0; 1704067200"),
    ("Europe/Berlin", "1711846800; 1729990800"),
    ("America/St_Johns", "1289097060; 1268537460; 562127460"),
    ("Australia/Lord_Howe", "1712415600; 1728142200"),
    ("Pacific/Apia", "1325239200; -2445424384"),
    ("America/Sitka", "-3225223727; 1730628000"),
];
/// The ends of the types of dates, as seconds.
const ENDS_OF_TIME: &str = "0; 4294967295; 5662310400; -62135596800; -62167219200; 253402300799; 9223372036";
const ENDS_OF_INTEGERS: &str = "0; 0; 127; -128; 255; 32767; 65535; 2147483647; -2147483648; 4294967295;
    4611686018427387904; 9223372036854775807; 9007199254740992";
const MOMENTS: &str = "d; d32; ts; ts64; ts64; maybe_ts";
const NUMBERS: &str = "i8; u8; i32; u32; i64; u64; f32; f64; maybe_f; price";
const MOMENT_TO_MOMENT: &str = "toDate(#); toDate32(#); toDateTime(#); toDateTime64(#, 0); toDateTime64(#, 9);
    toTimezone(#, 'America/St_Johns'); timezone('America/St_Johns', #); toStartOfYear(#); toStartOfMonth(#); toMonday(#);
    toStartOfWeek(#); toLastDayOfMonth(#); toStartOfISOYear(#); toStartOfDay(#); toStartOfHour(#); toStartOfMinute(#);
    toStartOfFifteenMinutes(#); toStartOfSecond(#); date_trunc('day', #); date_trunc('hour', #); date_trunc('century', #);
    toStartOfInterval(#, INTERVAL 5 HOUR); toStartOfInterval(#, INTERVAL 3 DAY); time_bucket(INTERVAL 7 MINUTE, #);
    time_bucket(INTERVAL 2 MONTH, #); (# + 2); (# - 2); (# + INTERVAL 1 HOUR); (# - INTERVAL 1 DAY); (# + INTERVAL 1 DAY);
    (# + INTERVAL 1 MONTH); (# - INTERVAL 1 YEAR)";
const MOMENT_TO_NUMBER: &str = "toYear(#); toISOYear(#); toYYYYMM(#); toYYYYMMDD(#); toYYYYMMDD(#); toYYYYMMDDhhmmss(#);
    toYearWeek(#); toYearWeek(#, 9); toMonth(#); toHour(#); toRelativeDayNum(#); toRelativeWeekNum(#); toRelativeHourNum(#);
    toRelativeMinuteNum(#); toRelativeMonthNum(#); toMonthNumSinceEpoch(#); toDaysSinceYearZero(#); toUnixTimestamp(#);
    toUnixTimestamp64Nano(#); epoch(#); extract(decade FROM #); toUInt16(#); (# - toDate('2000-01-01'))";
const NUMBER_TO_NUMBER: &str = "(# + 1); (# - 3); (5 - #); (-1 - #); (# * 2); (# * -3); (# * 0); (# * 0.5); (# * inf); (# / 4);
    (# / -4); (9 / #); (# + 9223372036854775807); (# - 18446744073709551615); (-(#)); abs(#); intDiv(#, 3); intDiv(#, -1);
    intDiv(#, 4294967295); floor(#); ceil(#, -1); round(#, 1); round(#, -2); trunc(#); toInt8(#); toUInt8(#); toInt32(#);
    toUInt32(#); toInt64(#); toUInt64(#); toInt128(#); toUInt128(#); toFloat32(#); toFloat64(#); CAST(# AS Int16);
    CAST(# AS Bool); CAST(# AS Decimal(18, 1)); CAST(# AS Nullable(Int32)); toUInt32(toDateTime(#)); toUInt16(toDate(#))";

const PARTS: usize = 4;

/// Each partition is one granule, with values on both sides of a place where something wraps or turns back.
fn fill(database: &Database, random: &mut Random) {
    let (zone, changes) = CLOCK_CHANGES[random.below(CLOCK_CHANGES.len())];
    database.text(&format!(
        "SET dialect = 'clickhouse'; CREATE OR REPLACE TABLE t (p UInt8, i8 Int8, u8 UInt8, i32 Int32, u32 UInt32, i64 Int64,
            u64 UInt64, f32 Float32, f64 Float64, maybe_f Nullable(Float64), price Decimal(18, 2), d Date, d32 Date32,
            ts DateTime('{zone}'), ts64 DateTime64(3, '{zone}'), maybe_ts Nullable(DateTime('{zone}')))
         ENGINE = MergeTree PARTITION BY p ORDER BY ()"
    ));
    for part in 0..PARTS {
        let instants = if random.below(3) == 0 { ENDS_OF_TIME } else { changes };
        let instant = random.pick(instants);
        let integer = random.pick(ENDS_OF_INTEGERS);
        let seconds = random.pick("7; 200; 700; 5000; 20000; 3000000");
        let step = random.pick("1; 1; 9; 1000");
        let before = random.below(14);
        let odd = random.pick("nan; nan; inf; -inf; -0.0; 1.5");
        let missing = random.pick("number % 3 = 0; number = 0; 1; 0");
        database.text(&format!(
            "INSERT INTO t SELECT {part}, n, n, n, n, n, n, f, f, if({missing}, NULL, f), toDecimal64(n % 1000000000000, 2) / 4,
                toDate(at), toDate32(at), toDateTime(at), at, if({missing}, NULL, toDateTime(at))
             FROM (SELECT number, toInt64(number) - {before} AS offset, toInt64({integer}) + offset * {step} AS n,
                if(number = 5, {odd}, n + 0.5 * (number % 2)) AS f, toDateTime64({instant} + offset * {seconds}, 3, 'UTC') AS at
                FROM numbers(14))"
        ));
    }
}

fn expression(random: &mut Random) -> String {
    let is_moment = random.below(5) < 3;
    let mut expr = random.pick(if is_moment { MOMENTS } else { NUMBERS }).to_owned();
    let steps = match is_moment {
        true => vec![(MOMENT_TO_MOMENT, 70), (MOMENT_TO_MOMENT, 15), (MOMENT_TO_NUMBER, 50)],
        false => vec![(NUMBER_TO_NUMBER, 90), (NUMBER_TO_NUMBER, 40), (NUMBER_TO_NUMBER, 15)],
    };
    for (functions, percent) in steps {
        if random.below(100) < percent {
            expr = random.pick(functions).replace('#', &expr);
        }
    }
    expr
}

/// A bound that is the least or greatest result in a granule finds any result that lies beyond those of its min/max.
fn condition(random: &mut Random, part: usize) -> String {
    let form = random.pick(
        "# <= (SELECT min(#) @); # >= (SELECT max(#) @); # = (SELECT min(#) @); (SELECT max(#) @) = #; # != (SELECT min(#) @);
         # > (SELECT min(#) @); (SELECT max(#) @) > #; # IN (SELECT min(#) @); # IN (SELECT max(#) @ UNION ALL SELECT NULL)",
    );
    form.replace('#', &expression(random)).replace('@', &format!("FROM t WHERE p = {part}"))
}

/// `PRUNING_ROUNDS` runs more of them.
#[test]
fn pruning_changes_no_answer() {
    let rounds: u64 = std::env::var("PRUNING_ROUNDS").map_or(12, |rounds| rounds.parse().unwrap());
    let database = Database::new(1);
    let mut compared = 0;
    let mut faults = Vec::new();
    for seed in 0..rounds {
        let random = &mut Random(seed);
        fill(&database, random);
        for _ in 0..100 {
            let part = random.below(PARTS);
            let dialect = random.pick("standard; clickhouse");
            let condition = condition(random, part);
            let count = |sql: String| {
                let output = database.run(&format!("SET dialect = '{dialect}'; {sql}"));
                output.map(|output| String::from_utf8(output.bytes).unwrap()).map_err(|error| error.to_string())
            };
            let Ok(expected) = count(format!("SELECT countIf({condition}) FROM t WHERE p = {part}")) else { continue };
            let found = count(format!("SELECT count() FROM t WHERE p = {part} AND {condition}"));
            if found.as_ref() != Ok(&expected) {
                faults.push(format!("seed {seed}, {dialect}: {condition} gives {found:?}, not {expected:?}"));
            }
            compared += 1;
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(compared > 60 * rounds, "only {compared} conditions ran");
}

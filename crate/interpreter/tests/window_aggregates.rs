//! An aggregate over a long frame gives what it does for an array of the frame's rows.

mod support;

use support::Database;

const FRAMES: [&str; 4] = [
    "ORDER BY n",
    "PARTITION BY n >= 300 ORDER BY n ROWS BETWEEN 130 PRECEDING AND 7 FOLLOWING",
    "ORDER BY n DIV 3 RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING",
    "ORDER BY n DIV 5 GROUPS BETWEEN 20 PRECEDING AND 20 FOLLOWING EXCLUDE TIES",
];

/// Each function with its parameters, and its arguments.
const CALLS: [(&str, &str); 28] = [
    ("median", "x"),
    ("quantiles(0, 0.3, 1)", "f"),
    ("quantileExact(0.9)", "big"),
    ("quantileExactLow", "x"),
    ("quantileExactExclusive(0.25)", "x"),
    ("quantileTiming(0.7)", "x"),
    ("quantilesExactWeighted(0, 0.4, 1)", "x, w"),
    ("quantilesExactWeightedInterpolated(0, 0.4, 1)", "x, w"),
    ("quantilesInterpolatedWeighted(0, 0.4, 1)", "x, w"),
    ("quantileTDigest(0.2)", "x"),
    ("quantileTDigestWeighted(0.6)", "big, w"),
    ("approx_quantile(0.35)", "x"),
    ("percentile_disc(0.8)", "s"),
    ("medianIf", "x, w = 1"),
    ("uniqExact", "s, w"),
    ("uniqHLL12", "maybe"),
    ("uniqArray", "[x, w]"),
    ("mode", "s"),
    ("topK(3)", "s"),
    ("approx_top_sum(2)", "x, w"),
    ("entropy", "s"),
    ("varPop", "x"),
    ("corr", "x, w"),
    ("argMax", "n, x"),
    ("sumIf", "x, w > 1"),
    ("groupBitXor", "big"),
    ("groupArray(3)", "n"),
    ("sumMap", "[w], [x]"),
];

fn numbers_in(text: &str) -> Vec<Result<f64, &str>> {
    text.split(['\t', '\n', ',', '[', ']', '(', ')']).map(|word| word.parse().map_err(|_| word)).collect()
}

#[test]
fn long_frames_give_what_their_rows_do() {
    let database = Database::new(1);
    database.text(
        "CREATE TABLE t ENGINE = Memory AS SELECT number AS n, intHash32(n) % 50 AS x, intHash32(n + 999) % 4 AS w,
            if(x = 7, nan, x / 7) AS f, intHash64(n) AS big, toString(x % 23) AS s, nullIf(x, 3) AS maybe FROM numbers(400)",
    );
    for frame in FRAMES {
        let mut over_frames = Vec::new();
        let mut of_arrays = Vec::new();
        for (function, args) in CALLS {
            let listed: Vec<&str> = if args == "[x, w]" { vec![args] } else { args.split(", ").collect() };
            let arrays: Vec<String> = listed.iter().map(|arg| format!("groupArray({arg}) OVER frame")).collect();
            over_frames.push(format!("{function}({args}) OVER frame"));
            of_arrays.push(format!("arrayReduce('{function}', {})", arrays.join(", ")));
        }
        let [found, expected] = [over_frames, of_arrays].map(|columns| {
            database.text(&format!("SELECT {} FROM t WINDOW frame AS ({frame}) ORDER BY n", columns.join(", ")))
        });
        assert_eq!(found.lines().count(), 400);
        for (found, expected) in found.lines().zip(expected.lines()) {
            for ((found, expected), call) in found.split('\t').zip(expected.split('\t')).zip(CALLS) {
                let is_near = |(a, b): (Result<f64, &str>, Result<f64, &str>)| match (a, b) {
                    (Ok(a), Ok(b)) => a.is_nan() && b.is_nan() || (a - b).abs() <= 1e-9 * b.abs().max(1.0),
                    _ => a == b,
                };
                let agree = numbers_in(found).into_iter().zip(numbers_in(expected)).all(is_near);
                assert!(agree, "{call:?} over {frame}: {found}, not {expected}");
            }
        }
    }
}

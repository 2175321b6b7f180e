//! Random numbers, strings and UUIDs. They are not fit for secrets.

use headrace_columns::{Column, CompactSort, DataType, Result, StringBuilder, Value, bail};

use crate::framework::{Call, Kernel};
use crate::numeric::to_vec;
use crate::random::Random;
use crate::{Expr, Registry};

fn bind(
    call: &Call<'_>,
    result: DataType,
    body: impl Fn(&mut Random, &[Column], usize) -> Result<Column> + Send + Sync + 'static,
) -> Result<Expr> {
    let host = call.context.host.clone();
    call.finish(
        result,
        Kernel::new(move |args, rows| body(&mut Random::new(host.random_seed()), args, rows)).nondeterministic(),
    )
}

pub(super) fn register(registry: &mut Registry) {
    registry.family("Random values");
    let mut plain = |name, result: DataType, fill: fn(&mut Random, usize) -> Column, summary, example| {
        let definition = registry.function(name, 0..=1, move |call| {
            bind(call, result.clone(), move |generator, _, rows| Ok(fill(generator, rows)))
        });
        definition.handles_nulls().sees_low_cardinality().doc(summary, example);
        if name == "rand" {
            definition.any_case().alias("rand32");
        } else if name == "generateUUIDv4" {
            definition.alias("gen_random_uuid").any_case().alias("uuidv4").any_case();
        }
    };
    plain(
        "rand",
        DataType::UInt32,
        |random, rows| (0..rows).map(|_| random.next() as u32).collect(),
        "A random UInt32. An argument only makes one call differ from another.",
        "rand() >= 0",
    );
    plain(
        "rand64",
        DataType::UInt64,
        |random, rows| (0..rows).map(|_| random.next()).collect(),
        "A random UInt64.",
        "rand64() >= 0",
    );
    plain(
        "randCanonical",
        DataType::Float64,
        |random, rows| (0..rows).map(|_| random.fraction()).collect(),
        "A random float, at least 0 and below 1.",
        "randCanonical() < 1",
    );
    let version4 = |random: &mut Random, rows| {
        (0..rows)
            .map(|_| {
                let half = random.next();
                random.uuid(half, 4)
            })
            .collect()
    };
    plain("generateUUIDv4", DataType::Uuid, version4, "A random UUID.", "length(toString(generateUUIDv4()))");
    registry
        .function("randConstant", 0..=1, |call| {
            // One value for the whole statement, and another for another argument.
            let salt =
                call.args.first().map_or(0, |arg| headrace_columns::keys::hash_bytes(format!("{arg:?}").as_bytes()));
            Ok(Expr::constant(
                &Value::UInt(Random::new(call.context.started_ms.to_bits() ^ salt).next() >> 32),
                DataType::UInt32,
            ))
        })
        .doc("One random UInt32 for all rows.", "randConstant() >= 0");
    registry
        .function("generateUUIDv7", 0..=1, |call| {
            let host = call.context.host.clone();
            bind(call, DataType::Uuid, move |random, _, rows| {
                let now = host.now_ms() as i64;
                let mut uuids: Vec<u128> = (0..rows).map(|_| random.uuid_at(now)).collect();
                uuids.compact_sort_by_key(|uuid| uuid.rotate_left(64));
                Ok(uuids.into())
            })
        })
        .handles_nulls()
        .doc("A UUID that starts with the present time.", "length(toString(generateUUIDv7()))");
    registry
        .function("dateTimeToUUIDv7", 1..=1, |call| {
            call.require(0, |data_type| data_type.time_zone().is_some(), "a DateTime or DateTime64")?;
            call.cast(0, &DataType::DateTime64(3, call.zone(0, 1)?))?;
            bind(call, DataType::Uuid, |random, args, _| {
                Ok(args[0].as_slice().iter().map(|&time| random.uuid_at(time)).collect())
            })
        })
        .doc("A UUID that starts with the given time.", "UUIDv7ToDateTime(dateTimeToUUIDv7(toDateTime(86400)))");
    register_distributions(registry);
    register_strings(registry);
}

fn register_distributions(registry: &mut Registry) {
    let mut define =
        |name, count: usize, result: DataType, draw: fn(&mut Random, f64, f64) -> f64, summary, example| {
            let bind = move |call: &mut Call<'_>| {
                let parameter =
                    |position| call.constant(position)?.as_f64().ok_or_else(|| call.illegal_type(position, "a number"));
                (0..count).try_for_each(|position| {
                    call.require(position, DataType::is_native_number, "a number").map(drop)
                })?;
                let (first, second) = (parameter(0)?, parameter(count - 1)?);
                let drawn = bind(call, DataType::Float64, move |random, _, rows| {
                    Ok((0..rows).map(|_| draw(random, first, second)).collect())
                })?;
                crate::casts::cast_wrapping(&drawn, &result, call.context)
            };
            registry.function(name, count..=count + 1, bind).doc(summary, example);
        };
    let float = || DataType::Float64;
    let count = || DataType::UInt64;
    define(
        "randPoisson",
        1,
        count(),
        |random, mean, _| random.poisson(mean),
        "A draw from Poisson's distribution of this mean.",
        "randPoisson(0)",
    );
    define(
        "randChiSquared",
        1,
        float(),
        |random, freedom, _| random.chi_squared(freedom),
        "A draw from the chi-squared distribution.",
        "randChiSquared(3) > 0",
    );
    define(
        "randStudentT",
        1,
        float(),
        |random, freedom, _| random.normal() / (random.chi_squared(freedom) / freedom).sqrt(),
        "A draw from Student's t-distribution.",
        "isFinite(randStudentT(3))",
    );
    define(
        "randFisherF",
        2,
        float(),
        |random, upper, lower| random.chi_squared(upper) / upper / (random.chi_squared(lower) / lower),
        "A draw from the F-distribution.",
        "randFisherF(3, 4) > 0",
    );
    define(
        "randBinomial",
        2,
        count(),
        Random::binomial,
        "The successes in so many trials of this chance.",
        "randBinomial(5, 1)",
    );
    define(
        "randNegativeBinomial",
        2,
        count(),
        |random, successes, chance| {
            let mean = random.gamma(successes) * (1.0 - chance) / chance;
            random.poisson(mean)
        },
        "The failures before so many successes of this chance.",
        "randNegativeBinomial(5, 1)",
    );
    define(
        "randUniform",
        2,
        float(),
        |random, low, high| low + (high - low) * random.fraction(),
        "A random float between two bounds.",
        "randUniform(5, 10) >= 5",
    );
    define(
        "randNormal",
        2,
        float(),
        |random, mean, deviation| mean + deviation * random.normal(),
        "A draw from a normal distribution.",
        "isFinite(randNormal(0, 1))",
    );
    define(
        "randLogNormal",
        2,
        float(),
        |random, mean, deviation| libm::exp(mean + deviation * random.normal()),
        "A draw from a log-normal distribution.",
        "randLogNormal(0, 1) > 0",
    );
    define(
        "randExponential",
        1,
        float(),
        |random, rate, _| -libm::log(1.0 - random.fraction()) / rate,
        "A draw from an exponential distribution.",
        "randExponential(2) >= 0",
    );
    define(
        "randBernoulli",
        1,
        DataType::UInt8,
        |random, chance, _| u8::from(random.fraction() < chance).into(),
        "1 with the given probability, else 0.",
        "randBernoulli(1)",
    );
}

fn register_strings(registry: &mut Registry) {
    const MOST_BYTES: u64 = 1 << 30;
    let mut define = |name, append: fn(u64, &mut Vec<u8>), summary, example| {
        let bind = move |call: &mut Call<'_>| {
            call.require(0, DataType::is_native_number, "a number")?;
            let result = match name {
                "randomFixedString" => {
                    crate::parse_type(&format!("FixedString({})", call.constant_integer(0)?), call.settings())?
                }
                _ => DataType::String,
            };
            bind(call, result, move |random, args, _| {
                let lengths: Vec<u64> = to_vec(&args[0]);
                let mut texts = StringBuilder::default();
                if lengths.iter().fold(0, |total: u64, length| total.saturating_add(*length)) > MOST_BYTES {
                    bail!(TOO_LARGE_STRING_SIZE, "The random strings of one block would be too long");
                }
                for length in lengths {
                    (0..length).for_each(|_| append(random.next(), &mut texts.bytes));
                    texts.end_row();
                }
                Ok(texts.into())
            })
        };
        registry.function(name, 1..=2, bind).doc(summary, example);
    };
    define("randomString", |word, out| out.push(word as u8), "This many random bytes.", "length(randomString(5))");
    define(
        "randomFixedString",
        |word, out| out.push(word as u8),
        "This many random bytes, as a FixedString.",
        "length(randomFixedString(5))",
    );
    define(
        "randomPrintableASCII",
        |word, out| out.push(b' ' + (word % 95) as u8),
        "This many random printable characters.",
        "length(randomPrintableASCII(5))",
    );
    define(
        "randomStringUTF8",
        |word, out| {
            out.extend(char::from_u32((word % 0x4_0000) as u32).unwrap_or('?').encode_utf8(&mut [0; 4]).bytes())
        },
        "This many random code points.",
        "lengthUTF8(randomStringUTF8(5))",
    );
}

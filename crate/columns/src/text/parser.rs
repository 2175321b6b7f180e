//! Reading values of any type straight into a builder.

use ethnum::{I256, U256};

use super::number::{parse_integer, parse_wide_integer};
use super::*;
use crate::json::JsonReader;
use crate::time::TimeZone;
use crate::{ColumnBuilder, DataType, DecimalType, Error, NumberKind, Primitive, Result, Value, codes, modules};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// As ClickHouse's casts: integers wrap, dates are clamped, and digits past the scale are dropped.
    Cast,
    /// For data from outside: a value that would be changed is refused.
    Exact,
}

/// Reads the whole text of one value, or gives `None` and may leave part of a row in the builder.
pub(super) type Parse = Box<dyn Fn(&[u8], &mut ColumnBuilder) -> Option<()> + Send + Sync>;

/// Reads the value at the start of the text, as it is written inside an array, and moves past it.
pub(super) type ParseQuoted = Box<dyn Fn(&mut &[u8], &mut ColumnBuilder) -> Option<()> + Send + Sync>;

/// Reads values of one type as `toString` writes them. The caller removes a format's quotes and escapes, and knows
/// its way of writing NULL. The builder must have been made for the same type.
pub struct TextParser {
    data_type: DataType,
    parse: Parse,
}

impl TextParser {
    pub fn new(data_type: &DataType, strictness: Strictness) -> TextParser {
        TextParser { data_type: data_type.clone(), parse: parser(data_type, strictness == Strictness::Exact) }
    }

    /// Reads values as SQL writes them, with their quotes.
    pub fn of_literals(data_type: &DataType) -> TextParser {
        TextParser { data_type: data_type.clone(), parse: whole(quoted_parser(data_type, true)) }
    }

    /// Appends one row, or returns false and appends nothing.
    #[inline]
    pub fn try_parse(&self, text: &[u8], builder: &mut ColumnBuilder) -> bool {
        let is_parsed = (self.parse)(text, builder).is_some();
        if !is_parsed {
            builder.truncate(builder.len());
        }
        is_parsed
    }

    #[inline]
    pub fn parse(&self, text: &[u8], builder: &mut ColumnBuilder) -> Result<()> {
        if self.try_parse(text, builder) { Ok(()) } else { Err(self.error(text)) }
    }

    /// The error for a text that did not parse.
    #[cold]
    pub fn error(&self, text: &[u8]) -> Error {
        if let Some(json) = self.data_type.as_json()
            && let Err(error) = modules::Functions::run(|| {
                JsonReader::new(json).and_then(|reader| reader.write_text(text, &mut Vec::new()))
            })
        {
            return error;
        }
        let code = match self.data_type.base() {
            DataType::Date | DataType::Date32 => codes::CANNOT_PARSE_DATE,
            DataType::DateTime(_)
            | DataType::DateTime64(..)
            | DataType::TimeOfDay
            | DataType::Time
            | DataType::Time64(_) => codes::CANNOT_PARSE_DATETIME,
            DataType::Bool => codes::CANNOT_PARSE_BOOL,
            DataType::Uuid => codes::CANNOT_PARSE_UUID,
            DataType::IPv4 => codes::CANNOT_PARSE_IPV4,
            DataType::IPv6 => codes::CANNOT_PARSE_IPV6,
            DataType::Enum8(_) | DataType::Enum16(_) => codes::UNKNOWN_ELEMENT_OF_ENUM,
            DataType::FixedString(_) => codes::TOO_LARGE_STRING_SIZE,
            DataType::Array(_) => codes::CANNOT_READ_ARRAY_FROM_TEXT,
            DataType::Map(_) => codes::CANNOT_READ_MAP_FROM_TEXT,
            _ => codes::CANNOT_PARSE_TEXT,
        };
        let mut shown = Vec::new();
        write_quoted(&text[..text.len().min(100)], &mut shown);
        Error::new(code, format_args!("Cannot parse {} as {}", String::from_utf8_lossy(&shown), self.data_type))
    }
}

fn scalar<T: Primitive>(parse: impl Fn(&[u8]) -> Option<T> + Send + Sync + 'static) -> Parse {
    Box::new(move |text, builder| parse(text).map(|value| builder.numbers().push(value)))
}

pub(super) fn parser(data_type: &DataType, exact: bool) -> Parse {
    let fits = move |value: i64, most: i64| Some(value.clamp(0, most)).filter(|clamped| !exact || *clamped == value);
    let date = move |text: &[u8]| parse_date(text).filter(|date| date.1 || !exact).map(|date| date.0);
    match data_type.clone() {
        DataType::LowCardinality(inner) => parser(&inner, exact),
        DataType::Nullable(inner) => {
            let inner = parser(&inner, exact);
            Box::new(move |text, builder| {
                let ColumnBuilder::Nullable { nulls, values, .. } = builder else { return None };
                inner(text, values).map(|()| nulls.push(0))
            })
        }
        // A state's bytes are not checked here, so they must not come from text.
        DataType::Nothing | DataType::AggregateFunction(_) => Box::new(|_, _| None),
        DataType::String => Box::new(|text, builder| {
            builder.strings().push(text);
            Some(())
        }),
        DataType::FixedString(length) => Box::new(move |text, builder| {
            let padding = length.checked_sub(text.len())?;
            let strings = builder.strings();
            strings.bytes.extend(text.iter().copied().chain(std::iter::repeat_n(0, padding)));
            strings.end_row();
            Some(())
        }),
        DataType::Bool => scalar(|text| parse_bool(text).map(u8::from)),
        DataType::Float32 => {
            scalar(move |text| parse_f32(text).filter(|value| !exact || !overflowed(value.is_infinite(), text)))
        }
        DataType::Float64 => {
            scalar(move |text| parse_f64(text).filter(|value| !exact || !overflowed(value.is_infinite(), text)))
        }
        DataType::Decimal(decimal) => decimal_parser(decimal, exact),
        DataType::Date => scalar(move |text| Some(fits(date(text)?.into(), u16::MAX.into())? as u16)),
        DataType::Date32 => scalar(date),
        DataType::DateTime(zone) => {
            scalar(move |text| Some(fits(ticks(text, 0, &zone, exact)?, u32::MAX.into())? as u32))
        }
        DataType::DateTime64(scale, zone) => scalar(move |text| ticks(text, scale, &zone, exact)),
        DataType::TimeOfDay => scalar(parse_time),
        DataType::Time => scalar(move |text| Some(signed_time(text, 0, exact)? as i32)),
        DataType::Time64(scale) => scalar(move |text| signed_time(text, scale, exact)),
        DataType::BFloat16 => scalar(|text| parse_f32(text).map(crate::to_bfloat16)),
        data_type @ (DataType::Dynamic(_) | DataType::Variant(_)) => modules::Functions::run(|| {
            Box::new(move |text: &[u8], builder: &mut ColumnBuilder| dynamic::parse(&data_type, text, builder)) as _
        }),
        DataType::Json(json) => modules::Functions::run(|| {
            let reader = JsonReader::new(&json).ok();
            Box::new(move |text: &[u8], builder: &mut ColumnBuilder| {
                let strings = builder.strings();
                reader.as_ref()?.write_text(text, &mut strings.bytes).ok().map(|()| strings.end_row())
            }) as _
        }),
        DataType::Uuid => scalar(parse_uuid),
        DataType::IPv4 => scalar(parse_ipv4),
        DataType::IPv6 => scalar(parse_ipv6),
        DataType::Enum8(names) | DataType::Enum16(names) => Box::new(move |text, builder| {
            let by_number = || parse_i64(text)?.try_into().ok().filter(|&number| names.name_of(number).is_some());
            names.number_of(text).or_else(by_number).map(|number| builder.push_value(&Value::Int(number.into())))
        }),
        DataType::Array(_) | DataType::Tuple(_) | DataType::Map(_) => whole(quoted_parser(data_type, exact)),
        integer => integer_parser(integer.number_kind().unwrap_or(NumberKind::I64), exact),
    }
}

fn whole(inner: ParseQuoted) -> Parse {
    // A failure after the last bracket comes when the row is already whole.
    Box::new(move |mut text, builder| {
        let rows = builder.len();
        inner(&mut text, builder)?;
        builder.truncate(rows + usize::from(text.trim_ascii().is_empty()));
        (builder.len() > rows).then_some(())
    })
}

/// In a file, `9:30` is half past nine, where ClickHouse's casts read minutes and seconds.
fn signed_time(text: &[u8], scale: u8, exact: bool) -> Option<i64> {
    let of_day = if exact {
        parse_time(text).map(|microseconds| i128::from(microseconds) * 10i128.pow(scale.into()))
    } else {
        None
    };
    match of_day {
        Some(scaled) if scaled % 1_000_000 == 0 && scale <= 6 => Some((scaled / 1_000_000) as i64),
        _ => parse_signed_time(text, scale).filter(|time| time.1 || !exact).map(|time| time.0),
    }
}

/// Whether digits, not the word `inf`, gave an infinity.
fn overflowed(is_infinite: bool, text: &[u8]) -> bool {
    is_infinite && text.last().is_some_and(u8::is_ascii_digit)
}

fn ticks(text: &[u8], scale: u8, zone: &TimeZone, exact: bool) -> Option<i64> {
    // In a file, a short number can only be a timestamp.
    let short_number = if exact && text.len() <= 4 { parse_i64(text) } else { None };
    let (seconds, nanoseconds, exists) =
        short_number.map(|seconds| (seconds, 0, true)).or_else(|| parse_date_time(text, zone))?;
    let tick = 10u32.pow(9 - u32::from(scale));
    if exact && (!exists || nanoseconds % tick != 0) {
        return None;
    }
    if scale == 0 {
        Some(seconds)
    } else {
        seconds.checked_mul(10i64.pow(scale.into()))?.checked_add((nanoseconds / tick).into())
    }
}

fn integer_parser(kind: NumberKind, exact: bool) -> Parse {
    macro_rules! narrow {
        ($type:ty) => {
            scalar(move |text| {
                let number = parse_integer(text).filter(|number| !number.negative || <$type>::MIN != 0)?;
                let fits = !number.overflowed && number.magnitude <= <$type>::MAX as u64 + u64::from(number.negative);
                let bits = if number.negative { number.magnitude.wrapping_neg() } else { number.magnitude };
                (fits || !exact).then_some(bits as $type)
            })
        };
    }
    match kind {
        NumberKind::U8 => narrow!(u8),
        NumberKind::U16 => narrow!(u16),
        NumberKind::U32 => narrow!(u32),
        NumberKind::U64 => narrow!(u64),
        NumberKind::I8 => narrow!(i8),
        NumberKind::I16 => narrow!(i16),
        NumberKind::I32 => narrow!(i32),
        NumberKind::I64 => narrow!(i64),
        _ => Box::new(move |text, builder| {
            let (negative, magnitude, overflowed) =
                parse_wide_integer(text).filter(|number| !number.0 || !kind.is_unsigned())?;
            let most = U256::MAX >> (256 - 8 * kind.width() as u32 + u32::from(!kind.is_unsigned()));
            let fits = !overflowed && magnitude <= most + U256::from(negative);
            let bits = if negative { magnitude.wrapping_neg() } else { magnitude };
            (fits || !exact).then(|| builder.push_value(&Value::WideUInt(bits)))
        }),
    }
}

fn decimal_parser(decimal: DecimalType, exact: bool) -> Parse {
    // A cast checks only that the value fits the underlying integer, and not the declared precision.
    let widest = [9, 18, 38, 76].into_iter().find(|digits| *digits >= decimal.precision);
    let precision = if exact { decimal.precision } else { widest.unwrap_or(decimal.precision) };
    let parse = move |text: &[u8]| -> Option<I256> {
        parse_decimal(text, precision, decimal.scale).filter(|number| !exact || !number.1).map(|number| number.0)
    };
    match decimal.kind() {
        NumberKind::I32 => scalar(move |text| parse(text).map(I256::as_i32)),
        NumberKind::I64 => scalar(move |text| parse(text).map(I256::as_i64)),
        NumberKind::I128 => scalar(move |text| parse(text).map(I256::as_i128)),
        _ => scalar(parse),
    }
}

pub(super) fn eat(text: &mut &[u8], byte: u8) -> Option<()> {
    *text = text.trim_ascii_start().strip_prefix(&[byte])?;
    Some(())
}

pub(super) fn quoted_parser(data_type: &DataType, exact: bool) -> ParseQuoted {
    let value: ParseQuoted = match data_type.base() {
        DataType::Array(element) => list_parser(*b"[]", quoted_parser(element, exact)),
        DataType::Map(map) => list_parser(*b"{}", fields_parser(&[map.key.clone(), map.value.clone()], b':', exact)),
        DataType::Tuple(tuple) => {
            let fields = fields_parser(&tuple.elements, b',', exact);
            Box::new(move |text, builder| {
                eat(text, b'(')?;
                fields(text, builder)?;
                eat(text, b',');
                eat(text, b')').or_else(|| {
                    builder.truncate(builder.len() - 1);
                    None
                })
            })
        }
        data_type if data_type.is_dynamic() => modules::Functions::run(|| dynamic::quoted(data_type.clone())),
        scalar => token_parser(scalar, exact),
    };
    let default = data_type.default_value();
    let takes_null = data_type.is_nullable() || !exact;
    Box::new(move |text, builder| {
        *text = text.trim_ascii_start();
        if takes_null && text.get(..4).is_some_and(|word| word.eq_ignore_ascii_case(b"NULL")) {
            *text = &text[4..];
            builder.push_value(&default);
            return Some(());
        }
        match builder {
            ColumnBuilder::Nullable { nulls, values, .. } => value(text, values).map(|()| nulls.push(0)),
            _ => value(text, builder),
        }
    })
}

fn list_parser([open, close]: [u8; 2], element: ParseQuoted) -> ParseQuoted {
    Box::new(move |text, builder| {
        let ColumnBuilder::Array { offsets, values } = builder else { return None };
        eat(text, open)?;
        while eat(text, close).is_none() {
            element(text, values)?;
            if eat(text, b',').is_none() {
                eat(text, close)?;
                break;
            }
        }
        offsets.push(values.len().try_into().ok()?);
        Some(())
    })
}

fn fields_parser(types: &[DataType], separator: u8, exact: bool) -> ParseQuoted {
    let parsers: Vec<ParseQuoted> = types.iter().map(|field| quoted_parser(field, exact)).collect();
    Box::new(move |text, builder| {
        let ColumnBuilder::Tuple { fields, rows } = builder else { return None };
        for (position, (parse, field)) in parsers.iter().zip(fields).enumerate() {
            if position > 0 {
                eat(text, separator)?;
            }
            parse(text, field)?;
        }
        *rows += 1;
        Some(())
    })
}

/// A scalar: a number as it stands, anything else in quotes.
fn token_parser(data_type: &DataType, exact: bool) -> ParseQuoted {
    let parse = parser(data_type, exact);
    let is_numeric = data_type.is_number() || matches!(data_type, DataType::Bool | DataType::Decimal(_));
    let needs_quotes = data_type.is_string() || data_type.is_date();
    Box::new(move |text, builder| {
        let quote = *text.first()?;
        if is_numeric || !matches!(quote, b'\'' | b'"') {
            let length = text.iter().position(|byte| b",:)]} \t\r\n".contains(byte)).unwrap_or(text.len());
            let word = text.split_off(..length)?;
            return if needs_quotes { None } else { parse(word, builder) };
        }
        let inner = take_quoted(text)?;
        if memchr::memchr2(b'\\', quote, inner).is_none() {
            return parse(inner, builder);
        }
        let mut unescaped = Vec::new();
        unescape(inner, Some(quote), &mut unescaped);
        parse(&unescaped, builder)
    })
}

/// Moves past the string whose quote starts the text, and gives its inside with the escapes as they are.
pub(super) fn take_quoted<'a>(text: &mut &'a [u8]) -> Option<&'a [u8]> {
    let quote = *text.first()?;
    let mut end = 1;
    while *text.get(end)? != quote || text.get(end + 1) == Some(&quote) {
        end += if text[end] == b'\\' || text[end] == quote { 2 } else { 1 };
    }
    Some(&text.split_off(..=end)?[1..end])
}

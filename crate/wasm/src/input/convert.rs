//! Turns JavaScript's values into those of a type. A value that the type cannot hold is an error.

use std::ops::RangeInclusive;

use headrace_columns::json::{Json, JsonReader, Syntax};
use headrace_columns::text::{Strictness, TextParser, parse_u64};
use headrace_columns::time::{CivilDate, TimeZone};
use headrace_columns::{ColumnBuilder, DataType, Error, JsonType, Result, Value, bail, error, modules, to_bfloat16};

use super::items::{Encoding, Item, Items, MAX_SAFE_INTEGER};
use super::json::write_json;

const MS_PER_DAY: i128 = 86_400_000;

pub struct Converter {
    data_type: DataType,
    /// A string is read as the type's text, whatever the type.
    parser: TextParser,
    /// The values of a plain integer type of up to 64 bits.
    integers: Option<RangeInclusive<i128>>,
    children: Vec<Converter>,
    /// For Dynamic, Variant and JSON.
    reader: Option<JsonReader>,
}

impl Converter {
    pub fn new(data_type: &DataType) -> Converter {
        let data_type = data_type.without_low_cardinality().clone();
        let children = match &data_type {
            DataType::Nullable(inner) | DataType::Array(inner) => vec![Converter::new(inner)],
            DataType::Map(map) => vec![Converter::new(&map.key), Converter::new(&map.value)],
            DataType::Tuple(tuple) => tuple.elements.iter().map(Converter::new).collect(),
            _ => Vec::new(),
        };
        let integers = match data_type.number_kind().map(|kind| 8 * kind.width()) {
            _ if data_type == DataType::Bool => Some(0..=1),
            Some(bits @ ..=64) if data_type.is_unsigned() => Some(0..=(1 << bits) - 1),
            Some(bits @ ..=64) if data_type.is_signed_integer() => Some(-(1 << (bits - 1))..=(1 << (bits - 1)) - 1),
            _ => None,
        };
        let reader = match &data_type {
            DataType::Json(json) => modules::Functions::run(|| JsonReader::new(json).ok()),
            DataType::Dynamic(_) | DataType::Variant(_) => {
                Some(JsonReader::of_values(JsonType::new(true, TimeZone::utc())))
            }
            _ => None,
        };
        Converter { reader, parser: TextParser::new(&data_type, Strictness::Exact), data_type, integers, children }
    }

    /// Appends one value, and takes its contents from `rest`. After an error the builder is of no use.
    pub fn push(&self, item: Item<'_>, rest: &mut Items<'_>, builder: &mut ColumnBuilder) -> Result<()> {
        match (item, &self.data_type, builder) {
            (Item::Null | Item::Missing, DataType::Nullable(_), builder) => builder.push_value(&Value::Null),
            (Item::Null | Item::Missing, ..) => {
                bail!(CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN, "The type {} cannot hold {item}", self.data_type)
            }
            (_, _, ColumnBuilder::Nullable { nulls, values, .. }) => {
                self.children[0].push(item, rest, values)?;
                nulls.push(0);
            }
            // A string for a JSON column is its text, if it is an object or an array.
            (_, data_type, builder)
                if let Some(reader) = &self.reader
                    && !(data_type.as_json().is_some() && matches!(item, Item::Text([b'{' | b'[', ..]))) =>
            {
                modules::Functions::run(|| {
                    let mut text = Vec::new();
                    write_json(item, rest, &mut text)?;
                    reader.push(Json::whole(&text, &mut Vec::new(), Syntax::WithInstants)?, data_type, builder)
                })?;
            }
            (Item::Text(text), _, builder) => self.parser.parse(text, builder)?,
            (Item::Bytes(bytes), text, builder) if text.is_string() => self.parser.parse(bytes, builder)?,
            (Item::Bytes(bytes), DataType::Array(_), builder) => {
                self.push(Item::Array(bytes.len()), &mut Items::new(Encoding::UInt8, bytes), builder)?;
            }
            (Item::Array(length), DataType::Array(_), ColumnBuilder::Array { offsets, values }) => {
                (0..length).try_for_each(|_| self.children[0].push(rest.next(), rest, values))?;
                offsets.push(values.len() as u32);
            }
            (Item::Map(length) | Item::Object(length), DataType::Map(_), ColumnBuilder::Array { offsets, values }) => {
                (0..length).try_for_each(|_| self.push_fields(rest, values))?;
                offsets.push(values.len() as u32);
            }
            (Item::Array(length), DataType::Tuple(_), builder) if length == self.children.len() => {
                self.push_fields(rest, builder)?;
            }
            (Item::Object(length), DataType::Tuple(_), builder) => self.push_named_fields(length, rest, builder)?,
            (Item::Date(ms), time, builder) if time.is_temporal() => {
                let ticks = ticks_of(ms, time).ok_or_else(|| self.out_of_range(item))?;
                builder.push_value(&Value::Int(ticks));
            }
            (Item::Bool(_) | Item::Float(_) | Item::Integer(_) | Item::Digits(_), _, builder) => {
                self.push_number(item, builder)?;
            }
            _ => return Err(self.mismatch(item)),
        }
        Ok(())
    }

    fn push_fields(&self, rest: &mut Items<'_>, builder: &mut ColumnBuilder) -> Result<()> {
        let ColumnBuilder::Tuple { fields, rows } = builder else { unreachable!("the builder is a tuple's") };
        *rows += 1;
        self.children.iter().zip(fields).try_for_each(|(child, field)| child.push(rest.next(), rest, field))
    }

    fn push_named_fields(&self, length: usize, rest: &mut Items<'_>, builder: &mut ColumnBuilder) -> Result<()> {
        let (DataType::Tuple(tuple), ColumnBuilder::Tuple { fields, rows }) = (&self.data_type, builder) else {
            unreachable!("the builder is a tuple's")
        };
        for _ in 0..length {
            let Item::Text(name) = rest.next() else { unreachable!("an object's keys are strings") };
            let name = String::from_utf8_lossy(name);
            let Some(position) = tuple.position_of(&name) else {
                bail!(TYPE_MISMATCH, "The type {} has no element named {name}", self.data_type);
            };
            self.children[position].push(rest.next(), rest, &mut fields[position])?;
        }
        *rows += 1;
        for (element, field) in tuple.elements.iter().zip(fields).filter(|(_, field)| field.len() < *rows) {
            field.push_value(&element.default_value());
        }
        Ok(())
    }

    fn push_number(&self, item: Item<'_>, builder: &mut ColumnBuilder) -> Result<()> {
        let whole = match item {
            Item::Bool(value) => Some(value.into()),
            Item::Integer(number) => Some(number),
            Item::Digits(digits) => parse_u64(digits).map(i128::from),
            Item::Float(number) if number as i64 as f64 == number => Some((number as i64).into()),
            _ => None,
        };
        let value = match (item, &self.data_type) {
            (Item::Float(number), integer) if integer.is_integer() && number.abs() > MAX_SAFE_INTEGER => {
                bail!(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "The number {item} may have been rounded. Pass a bigint")
            }
            _ if self.integers.is_some() => whole
                .filter(|number| self.integers.as_ref().is_some_and(|range| range.contains(number)))
                .map(|number| Value::Int(number as i64)),
            (Item::Float(number), DataType::Float64) => Some(Value::Float(number)),
            (Item::Float(number), DataType::BFloat16) => Some(Value::Float(to_bfloat16(number as f32).into())),
            (Item::Float(number), DataType::Float32) => {
                ((number as f32).is_finite() == number.is_finite()).then_some(Value::Float(number))
            }
            (Item::Integer(number), DataType::Float64) => {
                (number as f64 as i128 == number).then_some(Value::Float(number as f64))
            }
            (Item::Bool(_), _) => return Err(self.mismatch(item)),
            (_, other) if other.is_number() || other.is_string() || other.as_enum().is_some() => {
                let is_parsed = self.parser.try_parse(item.to_string().as_bytes(), builder);
                return if is_parsed { Ok(()) } else { Err(self.out_of_range(item)) };
            }
            (_, DataType::DateTime(_)) => {
                whole.and_then(|seconds| u32::try_from(seconds).ok()).map(|seconds| Value::UInt(seconds.into()))
            }
            (_, DataType::Interval(_)) => whole.and_then(|count| count.try_into().ok()).map(Value::Int),
            _ => return Err(self.mismatch(item)),
        };
        builder.push_value(&value.ok_or_else(|| self.out_of_range(item))?);
        Ok(())
    }

    fn out_of_range(&self, item: Item<'_>) -> Error {
        error!(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "The type {} cannot hold {item}", self.data_type)
    }

    fn mismatch(&self, item: Item<'_>) -> Error {
        error!(TYPE_MISMATCH, "The type {} cannot hold {item}", self.data_type)
    }
}

/// An instant, cut to the type's resolution. Its day is that in UTC, as in `new Date('2024-03-01')`.
fn ticks_of(ms: f64, data_type: &DataType) -> Option<i64> {
    let ms = ms.is_finite().then_some(ms as i128)?;
    let start_of = |year| i128::from(CivilDate { year, month: 1, day: 1 }.to_days());
    let day = Some(ms.div_euclid(MS_PER_DAY)).filter(|day| (start_of(0)..start_of(10_000)).contains(day))?;
    match data_type {
        DataType::Date => u16::try_from(day).ok().map(i64::from),
        DataType::Date32 => day.try_into().ok(),
        DataType::DateTime64(scale, _) => (ms * 10i128.pow((*scale).into())).div_euclid(1000).try_into().ok(),
        _ => u32::try_from(ms.div_euclid(1000)).ok().map(i64::from),
    }
}

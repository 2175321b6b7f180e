//! From a JSON value to a value of any SQL type.

use headrace_columns::text::{Strictness, TextParser, parse_decimal, parse_f64};
use headrace_columns::{ColumnBuilder, DataType, I256, JsonType, Result, Settings, Value, bail};

use crate::numeric::bounds;
use headrace_columns::json::{Json, JsonReader, Kind};

pub(super) struct Converter {
    data_type: DataType,
    default: Value,
    /// For the elements of a container, or the inside of Nullable.
    inner: Vec<Converter>,
    parser: Option<TextParser>,
    /// The least and greatest value of an integer type.
    bounds: Option<(I256, I256)>,
    /// For Dynamic, Variant and JSON.
    reader: Option<JsonReader>,
}

impl Converter {
    pub fn new(data_type: &DataType, settings: &Settings) -> Result<Converter> {
        let objects = || JsonType::new(settings.dialect.is_standard(), settings.session_timezone.clone());
        let inner = match data_type {
            DataType::Nullable(inner) | DataType::Array(inner) => vec![Converter::new(inner, settings)?],
            DataType::Tuple(tuple) => {
                tuple.elements.iter().map(|element| Converter::new(element, settings)).collect::<Result<_>>()?
            }
            DataType::Map(map) if map.key == DataType::String => vec![Converter::new(&map.value, settings)?],
            DataType::Map(_) | DataType::AggregateFunction(_) | DataType::Nothing | DataType::Interval(_) => {
                bail!(ILLEGAL_TYPE_OF_ARGUMENT, "A value of the type {data_type} cannot be read from JSON")
            }
            _ => Vec::new(),
        };
        Ok(Converter {
            data_type: data_type.clone(),
            default: data_type.default_value(),
            parser: inner.is_empty().then(|| TextParser::new(data_type, Strictness::Cast)),
            bounds: if data_type.is_integer() { data_type.number_kind().map(bounds) } else { None },
            reader: data_type.is_self_describing().then(|| JsonReader::of_values(objects())),
            inner,
        })
    }

    /// Appends the value, or the default if there is none or it does not suit the type. Says which it was.
    pub fn append(&self, json: Option<Json<'_>>, builder: &mut ColumnBuilder) -> bool {
        let rows = builder.len();
        let suits = json.is_some_and(|json| self.try_append(json, builder));
        if !suits {
            builder.truncate(rows);
            builder.push_value(&self.default);
        }
        suits
    }

    fn try_append(&self, json: Json<'_>, builder: &mut ColumnBuilder) -> bool {
        let kind = json.kind();
        match (&self.data_type, builder) {
            (DataType::Nullable(_), ColumnBuilder::Nullable { nulls, values, .. }) => {
                let suits = self.inner[0].append(Some(json), values);
                nulls.push(u8::from(!suits));
                suits || kind == Kind::Null
            }
            _ if kind == Kind::Null => false,
            (target, builder) if let Some(reader) = &self.reader => reader.push(json, target, builder).is_ok(),
            (DataType::Array(_), ColumnBuilder::Array { offsets, values }) => {
                let suiting = json
                    .children()
                    .filter(|&child| self.inner[0].append(Some(child), values) || child.kind() == Kind::Null);
                let any_suits = suiting.count() > 0;
                offsets.push(values.len() as u32);
                kind == Kind::Array && (any_suits || json.children().next().is_none())
            }
            (DataType::Map(_), ColumnBuilder::Array { offsets, values }) => {
                json.entries().for_each(|entry| _ = self.inner[0].append_entry(entry, values));
                offsets.push(values.len() as u32);
                kind == Kind::Object
            }
            (DataType::Tuple(tuple), ColumnBuilder::Tuple { fields, rows }) => {
                let mut any_suits = false;
                for (position, (converter, field)) in self.inner.iter().zip(fields).enumerate() {
                    let child = match tuple.names.as_ref() {
                        Some(names) if kind == Kind::Object => json.get(names[position].as_bytes()),
                        _ => json.children().nth(position),
                    };
                    any_suits |=
                        converter.append(child, field) || child.is_some_and(|child| child.kind() == Kind::Null);
                }
                *rows += 1;
                any_suits
            }
            (DataType::String | DataType::FixedString(_), builder) => {
                let strings = builder.strings();
                let start = strings.bytes.len();
                if kind == Kind::String {
                    strings.bytes.extend_from_slice(&json.string())
                } else {
                    json.write(&mut strings.bytes)
                }
                let length = strings.bytes.len() - start;
                let wanted = if let DataType::FixedString(wanted) = self.data_type { wanted } else { length };
                strings.bytes.resize(start + wanted, 0);
                strings.end_row();
                length <= wanted
            }
            (target, builder) if target.is_integer() || target.is_float() => {
                self.number(json, kind).map(|value| builder.push_value(&value)).is_some()
            }
            (target, builder) => match kind {
                Kind::Int(number) if target.as_enum().is_some() => {
                    builder.push_value(&Value::Int(number));
                    i16::try_from(number)
                        .is_ok_and(|number| target.as_enum().is_some_and(|entries| entries.name_of(number).is_some()))
                }
                Kind::Int(number) if matches!(target, DataType::DateTime(_)) => {
                    builder.push_value(&Value::Int(number));
                    number >= 0
                }
                Kind::Int(_) | Kind::UInt(_) | Kind::Float(_) if let DataType::DateTime64(scale, _) = target => {
                    let ticks = parse_decimal(json.source(), 18, *scale);
                    ticks.map(|(ticks, _)| builder.push_value(&Value::WideInt(ticks))).is_some()
                }
                _ if kind != Kind::String && target.as_decimal().is_none() => false,
                // A cast holds a decimal only to its machine number, and ClickHouse holds this one to its precision.
                _ if let Some(decimal) = target.as_decimal() => {
                    parse_decimal(&json.string(), decimal.precision, decimal.scale)
                        .map(|(unscaled, _)| builder.push_value(&Value::WideInt(unscaled)))
                        .is_some()
                }
                _ => self.parser.as_ref().is_some_and(|parser| parser.try_parse(&json.string(), builder)),
            },
        }
    }

    /// Appends to a builder of (key, value) tuples, and says whether the value suits.
    pub fn append_entry(&self, (key, value): (Json<'_>, Json<'_>), builder: &mut ColumnBuilder) -> bool {
        let ColumnBuilder::Tuple { fields, rows } = builder else { unreachable!("an entry is a tuple") };
        fields[0].strings().push(&key.string());
        *rows += 1;
        self.append(Some(value), &mut fields[1])
    }

    fn number(&self, json: Json<'_>, kind: Kind) -> Option<Value> {
        let is_bool = self.data_type == DataType::Bool;
        let whole = |number: f64| (number.abs() < 1e38).then(|| I256::from(number as i128));
        let integer = match (kind, self.bounds) {
            (Kind::Int(_) | Kind::UInt(_) | Kind::Float(_) | Kind::String, None) => {
                return parse_f64(&json.string()).map(Value::Float);
            }
            (Kind::Bool(flag), Some(_)) => flag.into(),
            (Kind::Int(number), _) => number.into(),
            (Kind::UInt(number), _) => number.into(),
            _ if is_bool => return None,
            (Kind::Float(number), _) => whole(number)?,
            (Kind::String, _) => {
                let text = json.string();
                str::from_utf8(&text).ok()?.parse().ok().or_else(|| whole(parse_f64(&text)?))?
            }
            _ => return None,
        };
        let (least, greatest) = self.bounds?;
        if is_bool {
            Some(Value::UInt((integer != 0).into()))
        } else {
            (least..=greatest).contains(&integer).then_some(Value::WideInt(integer))
        }
    }
}

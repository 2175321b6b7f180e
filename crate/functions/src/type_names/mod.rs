//! Types from how SQL spells them.

mod dynamic;
mod standard;

use std::sync::Arc;

use headrace_columns::time::TimeZone;
use headrace_columns::{
    AggregateType, DataType, DecimalType, EnumType, Error, IntervalKind, Result, Settings, bail, error, modules,
};
use headrace_sql::ast::{Literal, TypeArg, TypeName};
pub(crate) use standard::ANY_NUMERIC;
pub use standard::is_standard_type_name;
use standard::standard_type;

use crate::literal_value;

/// ClickHouse's own names, which are case-sensitive, then the spellings of other dialects, which are not.
const SIMPLE_TYPES: &[(&str, &str, DataType)] = &[
    ("Nothing", "", DataType::Nothing),
    ("Bool", "bool,boolean", DataType::Bool),
    ("UInt8", "tinyint unsigned,int1 unsigned", DataType::UInt8),
    ("UInt16", "smallint unsigned,year", DataType::UInt16),
    ("UInt32", "int unsigned,integer unsigned,mediumint unsigned", DataType::UInt32),
    ("UInt64", "bigint unsigned,unsigned,bit,set", DataType::UInt64),
    ("UInt128", "", DataType::UInt128),
    ("UInt256", "", DataType::UInt256),
    ("Int8", "tinyint,int1,byte,tinyint signed,int1 signed", DataType::Int8),
    ("Int16", "smallint,smallint signed", DataType::Int16),
    ("Int32", "int,integer,mediumint,int signed,integer signed,mediumint signed", DataType::Int32),
    ("Int64", "bigint,signed,bigint signed", DataType::Int64),
    ("Int128", "", DataType::Int128),
    ("Int256", "", DataType::Int256),
    ("BFloat16", "", DataType::BFloat16),
    ("Float32", "float,real,single", DataType::Float32),
    ("Float64", "double,double precision", DataType::Float64),
    (
        "String",
        "char,nchar,character,varchar,nvarchar,varchar2,text,tinytext,mediumtext,longtext,blob,clob,tinyblob,\
         mediumblob,longblob,bytea,varbinary,char varying,character varying,nchar varying,binary varying,\
         national char,national character,national char varying,national character varying,char large object,\
         character large object,nchar large object,binary large object,national character large object",
        DataType::String,
    ),
    ("Date", "date", DataType::Date),
    ("Date32", "date32", DataType::Date32),
    ("Time", "time", DataType::Time),
    ("UUID", "", DataType::Uuid),
    ("IPv4", "inet4", DataType::IPv4),
    ("IPv6", "inet6", DataType::IPv6),
];

const NOT_IMPLEMENTED: &str = "object,qbit";

const MAX_FIXED_STRING: u64 = 0xff_ffff;

/// The type that a text such as `Array(UInt8)` names.
pub fn parse_type(text: &str, settings: &Settings) -> Result<DataType> {
    let name = headrace_sql::parse_data_type(text);
    name.and_then(|name| resolve_type(&name, settings)).map_err(headrace_columns::Error::without_span)
}

/// `Nested(…)` gives an array of named tuples.
pub fn resolve_type(name: &TypeName, settings: &Settings) -> Result<DataType> {
    let data_type = named_type(name, settings)?;
    data_type.check_size().map(|()| data_type)
}

fn named_type(name: &TypeName, settings: &Settings) -> Result<DataType> {
    let lowercase = name.name.to_ascii_lowercase();
    let is_among = |spellings: &str| spellings.split(',').any(|spelling| spelling == lowercase);
    let args = Arguments { name, settings };
    if settings.dialect.is_standard()
        && let Some(standard) = standard_type(&args)?
    {
        return Ok(standard);
    }
    if let Some((.., simple)) =
        SIMPLE_TYPES.iter().find(|(simple_name, others, _)| *simple_name == name.name || is_among(others))
    {
        // Other dialects give a display width or a length, which changes nothing.
        args.at_most(if simple.is_number() || simple.is_string() { 2 } else { 0 })?;
        return Ok(simple.clone());
    }
    if let Some(kind) = IntervalKind::ALL.iter().find(|kind| name.name.strip_prefix("Interval") == Some(kind.name())) {
        return Ok(DataType::Interval(*kind));
    }
    let decimal = |width| DecimalType::of_width(width, args.at_most(1)?.number(0)?).map(DataType::Decimal);
    Ok(match (name.name.as_str(), lowercase.as_str()) {
        ("Nullable", _) => match args.at_most(1)?.data_type(0)? {
            inner if inner.can_be_nullable() => inner.make_nullable(),
            inner => bail!(ILLEGAL_TYPE_OF_ARGUMENT, "{inner} cannot be inside Nullable"),
        },
        ("LowCardinality", _) => match args.at_most(1)?.data_type(0)? {
            inner if inner.can_be_low_cardinality() => DataType::LowCardinality(Arc::new(inner)),
            inner => bail!(ILLEGAL_TYPE_OF_ARGUMENT, "{inner} cannot be inside LowCardinality"),
        },
        ("Array", _) => DataType::array(args.at_most(1)?.data_type(0)?),
        ("Map", _) => match args.at_most(2)?.data_type(0)? {
            key if key.is_nullable() => bail!(BAD_ARGUMENTS, "The key of a Map cannot be {key}"),
            key => DataType::map(key, args.data_type(1)?),
        },
        ("Tuple", _) => args.tuple()?,
        ("Nested", _) => DataType::array(args.tuple()?),
        ("AggregateFunction", _) => args.aggregate_function()?,
        ("SimpleAggregateFunction", _) => {
            let Some(TypeArg::Type(function)) = name.args.first() else { return Err(args.expected(0, "a function")) };
            crate::aggregate::check_simple_aggregate(&function.name)?;
            args.at_most(2)?.data_type(1)?
        }
        ("FixedString", _) | (_, "binary") => match args.at_most(1)?.number(0)? {
            length @ 1..=MAX_FIXED_STRING => DataType::FixedString(length as usize),
            length => bail!(ARGUMENT_OUT_OF_BOUND, "A FixedString cannot have {length} bytes"),
        },
        (_, "decimal" | "numeric" | "dec" | "fixed") => {
            DataType::Decimal(DecimalType::new(args.at_most(2)?.number_or(0, 10)?, args.number_or(1, 0)?)?)
        }
        (_, "decimal32") => decimal(4)?,
        (_, "decimal64") => decimal(8)?,
        (_, "decimal128") => decimal(16)?,
        (_, "decimal256") => decimal(32)?,
        (_, "datetime" | "timestamp" | "datetime32") => match args.number(0) {
            Ok(0) => DataType::DateTime(args.at_most(2)?.zone(1)?),
            Ok(_) => args.date_time64()?,
            Err(_) => DataType::DateTime(args.at_most(1)?.zone(0)?),
        },
        (_, "time64") => match args.at_most(1)?.number_or(0, 3)? {
            6 if settings.dialect.is_standard() => DataType::TimeOfDay,
            scale @ 0..=9 => DataType::Time64(scale as u8),
            scale => bail!(ARGUMENT_OUT_OF_BOUND, "A Time64 has at most 9 digits after the second, not {scale}"),
        },
        ("Dynamic", _) => args.dynamic()?,
        ("Variant", _) => args.variant()?,
        (_, "json" | "jsonb") => modules::Functions::run(|| args.json())?,
        ("TimeOfDay", _) => args.at_most(0).map(|_| DataType::TimeOfDay)?,
        (_, "geometry") => DataType::any_geometry(),
        (written, _)
            if let Some(&(_, point_of, depth)) = DataType::GEOMETRIES.iter().find(|shape| shape.0 == written) =>
        {
            DataType::geometry(point_of, depth)
        }
        (_, "datetime64") => args.date_time64()?,
        ("Enum8", _) => args.enumeration(Some(1))?,
        ("Enum16", _) => args.enumeration(Some(2))?,
        (_, "enum") => args.enumeration(None)?,
        _ if is_among(NOT_IMPLEMENTED) => bail!(NOT_IMPLEMENTED, "The type {} is not implemented", name.name),
        _ => {
            let others = ["Nullable", "LowCardinality", "Array", "Map", "Tuple", "FixedString", "Decimal", "DateTime"];
            let known = SIMPLE_TYPES.iter().map(|simple| simple.0).chain(others);
            return Err(error!(UNKNOWN_TYPE, "There is no type {}", name.name).suggest(&name.name, known));
        }
    })
}

/// `JSON` and `Time64(6)` mean other types in the standard dialect. This gives those names that mean them in any, for
/// storing. `text` is the name of `data_type`, or of one that holds it.
pub fn lasting_type_name(text: &str, data_type: &DataType) -> Result<TypeName> {
    fn rename(name: &mut TypeName, data_type: &DataType) {
        match &*name.name {
            "JSON" if data_type.contains(&|data_type| data_type.as_json().is_some_and(|json| json.is_exact)) => {
                name.name = "JSONB".into()
            }
            "Time64"
                if name.args == [TypeArg::Literal(Literal::UInt(6))]
                    && data_type.contains(&|data_type| *data_type == DataType::TimeOfDay) =>
            {
                *name = TypeName { name: "TimeOfDay".into(), args: Vec::new() }
            }
            _ => {}
        }
        for arg in &mut name.args {
            if let TypeArg::Type(inner) | TypeArg::Named(_, inner) = arg {
                rename(inner, data_type);
            }
        }
    }
    let mut name = headrace_sql::parse_data_type(text)?;
    rename(&mut name, data_type);
    Ok(name)
}

struct Arguments<'a> {
    name: &'a TypeName,
    settings: &'a Settings,
}

impl Arguments<'_> {
    fn at_most(&self, count: usize) -> Result<&Self> {
        if self.name.args.len() > count {
            bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The type {} has too many arguments", self.name.name);
        }
        Ok(self)
    }

    fn expected(&self, position: usize, what: &str) -> Error {
        error!(BAD_ARGUMENTS, "Argument {} of the type {} must be {what}", position + 1, self.name.name)
    }

    fn data_type(&self, position: usize) -> Result<DataType> {
        match self.name.args.get(position) {
            Some(TypeArg::Type(inner)) => resolve_type(inner, self.settings),
            _ => Err(self.expected(position, "a type")),
        }
    }

    fn number(&self, position: usize) -> Result<u64> {
        match self.name.args.get(position) {
            Some(TypeArg::Literal(Literal::UInt(number))) => Ok(*number),
            _ => Err(self.expected(position, "a whole number")),
        }
    }

    fn number_or(&self, position: usize, default: u64) -> Result<u64> {
        if position < self.name.args.len() { self.number(position) } else { Ok(default) }
    }

    fn zone(&self, position: usize) -> Result<TimeZone> {
        match self.name.args.get(position) {
            Some(TypeArg::Literal(Literal::String(name))) if !name.is_empty() => {
                TimeZone::named(&String::from_utf8_lossy(name))
            }
            None | Some(TypeArg::Literal(Literal::String(_))) => Ok(self.settings.session_timezone.clone()),
            _ => Err(self.expected(position, "a time zone")),
        }
    }

    fn date_time64(&self) -> Result<DataType> {
        match self.at_most(2)?.number_or(0, 3)? {
            scale @ 0..=9 => Ok(DataType::DateTime64(scale as u8, self.zone(1)?)),
            scale => bail!(ARGUMENT_OUT_OF_BOUND, "A DateTime64 has at most 9 digits after the second, not {scale}"),
        }
    }

    fn tuple(&self) -> Result<DataType> {
        let mut names = Vec::new();
        let mut elements = Vec::new();
        for (position, arg) in self.name.args.iter().enumerate() {
            elements.push(match arg {
                TypeArg::Named(name, _) if names.contains(name) => {
                    bail!(DUPLICATE_COLUMN, "The element {name} is there twice")
                }
                TypeArg::Named(name, element) => {
                    names.push(name.clone());
                    resolve_type(element, self.settings)?
                }
                _ => self.data_type(position)?,
            });
        }
        match names.len() {
            0 => Ok(DataType::tuple(elements)),
            count if count == elements.len() => Ok(DataType::named_tuple(names, elements)),
            _ => bail!(BAD_ARGUMENTS, "Either all elements of a tuple have names, or none"),
        }
    }

    fn enumeration(&self, width: Option<usize>) -> Result<DataType> {
        let mut entries: Vec<(String, i16)> = Vec::new();
        for (position, arg) in self.name.args.iter().enumerate() {
            let (name, number) = match arg {
                TypeArg::EnumPair(name, number) => (name, *number),
                TypeArg::Literal(Literal::String(name)) => {
                    (name, entries.last().map_or(1, |last| i64::from(last.1) + 1))
                }
                _ => return Err(self.expected(position, "'name' = number")),
            };
            let number = i16::try_from(number).ok().filter(|&number| width != Some(1) || i8::try_from(number).is_ok());
            let number =
                number.ok_or_else(|| error!(ARGUMENT_OUT_OF_BOUND, "A number does not fit {}", self.name.name))?;
            entries.push((String::from_utf8_lossy(name).into_owned(), number));
        }
        if entries.is_empty() {
            return Err(self.expected(0, "'name' = number"));
        }
        let is_narrow = width != Some(2) && entries.iter().all(|entry| i8::try_from(entry.1).is_ok());
        let entries = Arc::new(EnumType::new(entries)?);
        Ok(if is_narrow { DataType::Enum8(entries) } else { DataType::Enum16(entries) })
    }

    fn aggregate_function(&self) -> Result<DataType> {
        let Some(TypeArg::Type(function)) = self.name.args.first() else { return Err(self.expected(0, "a function")) };
        let parameter = |arg: &TypeArg| match arg {
            TypeArg::Literal(literal) => Ok(literal_value(literal)?.0),
            _ => Err(self.expected(0, "a function with literal parameters")),
        };
        if !crate::aggregate::is_aggregate(&function.name) {
            bail!(UNKNOWN_AGGREGATE_FUNCTION, "The aggregate function {} is unknown or not implemented", function.name);
        }
        Ok(DataType::AggregateFunction(Arc::new(AggregateType {
            name: crate::aggregate::canonical_name(&function.name),
            parameters: function.args.iter().map(parameter).collect::<Result<_>>()?,
            arguments: (1..self.name.args.len()).map(|at| Ok(self.data_type(at)?.plain())).collect::<Result<_>>()?,
        })))
    }
}

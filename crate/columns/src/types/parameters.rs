//! The parameters of the types that have some.

use crate::{CompactSort, DataType, NumberKind, Result, Value, bail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DecimalType {
    pub precision: u8,
    pub scale: u8,
}

impl DecimalType {
    pub const MAX_PRECISION: u8 = 76;

    pub fn new(precision: u64, scale: u64) -> Result<DecimalType> {
        if !(1..=Self::MAX_PRECISION.into()).contains(&precision) {
            bail!(ARGUMENT_OUT_OF_BOUND, "The precision of a Decimal must be from 1 to 76, not {precision}");
        }
        if scale > precision {
            bail!(ARGUMENT_OUT_OF_BOUND, "The scale of a Decimal, {scale}, exceeds its precision, {precision}");
        }
        Ok(DecimalType { precision: precision as u8, scale: scale as u8 })
    }

    /// The decimal with all the digits that `width` bytes hold.
    pub fn of_width(width: usize, scale: u64) -> Result<DecimalType> {
        let precision = match width {
            0..=4 => 9,
            5..=8 => 18,
            9..=16 => 38,
            _ => 76,
        };
        DecimalType::new(precision, scale)
    }

    /// The integer that holds the unscaled value.
    pub fn kind(self) -> NumberKind {
        match self.precision {
            0..=9 => NumberKind::I32,
            10..=18 => NumberKind::I64,
            19..=38 => NumberKind::I128,
            _ => NumberKind::I256,
        }
    }
}

/// The names and numbers of an enum, in the order of the numbers.
#[derive(Debug, PartialEq)]
pub struct EnumType {
    entries: Vec<(String, i16)>,
    positions_by_name: Vec<usize>,
}

impl EnumType {
    pub fn new(mut entries: Vec<(String, i16)>) -> Result<EnumType> {
        entries.compact_sort_by_key(|entry| entry.1);
        let mut positions_by_name: Vec<usize> = (0..entries.len()).collect();
        positions_by_name.compact_sort_by(|&a, &b| entries[a].0.cmp(&entries[b].0));
        if let Some(pair) = entries.windows(2).find(|pair| pair[0].1 == pair[1].1) {
            bail!(SYNTAX_ERROR, "The enum has the number {} twice", pair[0].1);
        }
        if let Some(pair) = positions_by_name.windows(2).find(|pair| entries[pair[0]].0 == entries[pair[1]].0) {
            bail!(SYNTAX_ERROR, "The enum has the name '{}' twice", entries[pair[0]].0);
        }
        Ok(EnumType { entries, positions_by_name })
    }

    pub fn entries(&self) -> &[(String, i16)] {
        &self.entries
    }

    pub fn name_of(&self, number: i16) -> Option<&str> {
        let position = self.entries.binary_search_by_key(&number, |entry| entry.1).ok()?;
        Some(&self.entries[position].0)
    }

    pub fn number_of(&self, name: &[u8]) -> Option<i16> {
        let found = self.positions_by_name.binary_search_by_key(&name, |&at| self.entries[at].0.as_bytes()).ok()?;
        Some(self.entries[self.positions_by_name[found]].1)
    }
}

#[derive(Debug, PartialEq)]
pub struct TupleType {
    pub elements: Vec<DataType>,
    pub names: Option<Vec<String>>,
    /// Set for a geometric Point. It gives the arrays around it their names too.
    pub point_of: Option<PointOf>,
}

/// What an array of points is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PointOf {
    Ring,
    LineString,
    MultiPoint,
}

impl DataType {
    /// The geometric types, in the order of their names.
    pub const GEOMETRIES: [(&'static str, PointOf, usize); 7] = [
        ("LineString", PointOf::LineString, 1),
        ("MultiLineString", PointOf::LineString, 2),
        ("MultiPoint", PointOf::MultiPoint, 1),
        ("MultiPolygon", PointOf::Ring, 3),
        ("Point", PointOf::Ring, 0),
        ("Polygon", PointOf::Ring, 2),
        ("Ring", PointOf::Ring, 1),
    ];

    pub fn geometry_name(&self) -> Option<&'static str> {
        let mut inner = self;
        let mut depth = 0;
        while let Some(element) = inner.as_array() {
            (inner, depth) = (element, depth + 1);
        }
        let point_of =
            inner.as_tuple().filter(|tuple| tuple.elements == [DataType::Float64, DataType::Float64])?.point_of?;
        let is_meant = |shape: &&(_, PointOf, usize)| shape.2 == depth && (depth == 0 || shape.1 == point_of);
        DataType::GEOMETRIES.iter().find(is_meant).map(|shape| shape.0)
    }

    /// The Variant of all geometric types.
    pub fn any_geometry() -> DataType {
        DataType::variant(&DataType::GEOMETRIES.map(|(_, point_of, depth)| DataType::geometry(point_of, depth)))
    }
}

impl TupleType {
    pub fn position_of(&self, name: &str) -> Option<usize> {
        self.names.as_ref()?.iter().position(|candidate| candidate == name)
    }
}

#[derive(Debug, PartialEq)]
pub struct MapType {
    pub key: DataType,
    pub value: DataType,
}

impl MapType {
    /// The type of one element of the array that holds a map.
    pub fn entry(&self) -> DataType {
        DataType::tuple(vec![self.key.clone(), self.value.clone()])
    }
}

/// The function whose states an `AggregateFunction` column holds.
#[derive(Debug, PartialEq)]
pub struct AggregateType {
    pub name: String,
    pub parameters: Vec<Value>,
    pub arguments: Vec<DataType>,
}

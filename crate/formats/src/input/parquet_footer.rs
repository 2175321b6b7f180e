//! Mending the footers of Parquet files that other readers accept, and the `parquet` crate does not.

use headrace_columns::binary::read_length;
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaData;

/// The fields that lead from the footer to a column's metadata, and then the one in question.
const PATH: [i64; 4] = [4, 1, 3, 15];
const MAX_DEPTH: usize = 16;
const LIST: u8 = 9;
const STRUCT: u8 = 12;

/// Walks Thrift's compact encoding.
struct Walker<'a> {
    rest: &'a [u8],
    path: Vec<i64>,
    /// How far from the end the header of each private field is.
    found: Vec<usize>,
}

impl Walker<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn number(&mut self) -> Option<u64> {
        read_length(&mut self.rest).ok()
    }

    fn skip_value(&mut self, kind: u8, depth: usize) -> Option<()> {
        let length = match kind {
            _ if depth > MAX_DEPTH => return None,
            1..=3 => 1,
            4..=6 => self.number().map(|_| 0)?,
            7 => 8,
            8 => self.number()?.try_into().ok()?,
            LIST => {
                let header = self.byte()?;
                let count = if header >> 4 == 15 { self.number()? } else { (header >> 4).into() };
                return (0..count).try_for_each(|_| self.skip_value(header & 15, depth + 1));
            }
            STRUCT => return self.skip_fields(depth),
            _ => return None,
        };
        self.rest.split_off(..length).map(drop)
    }

    fn skip_fields(&mut self, depth: usize) -> Option<()> {
        let mut id = 0;
        while let header @ 1.. = self.byte()? {
            id = if header >> 4 == 0 { self.number()? as i64 >> 1 } else { id.wrapping_add((header >> 4).into()) };
            self.path.push(id);
            if self.path == PATH && header & 15 == LIST && header >> 4 != 0 {
                self.found.push(self.rest.len() + 1);
            }
            // A Boolean field has its value in its header.
            if header & 15 > 2 {
                self.skip_value(header & 15, depth + 1)?;
            }
            self.path.pop();
        }
        Some(())
    }
}

/// Some writers put 0 for the offset of a dictionary that is not there.
pub(super) fn without_zero_offsets(footer: ParquetMetaData) -> Result<ParquetMetaData, ParquetError> {
    let mut builder = footer.into_builder();
    let mut groups = builder.take_row_groups();
    for column in groups
        .iter_mut()
        .flat_map(|group| group.columns_mut())
        .filter(|column| column.dictionary_page_offset() == Some(0))
    {
        *column = column.clone().into_builder().set_dictionary_page_offset(None).build()?;
    }
    Ok(builder.set_row_groups(groups).build())
}

/// Dremio wrote a list into the metadata of columns, under a number that the format later gave to an integer. This
/// moves such fields to a number that is not in use, if there are any.
pub(super) fn without_private_fields(footer: &[u8]) -> Option<Vec<u8>> {
    let mut walker = Walker { rest: footer, path: Vec::new(), found: Vec::new() };
    walker.skip_fields(0)?;
    let mut mended = footer.to_vec();
    walker.found.iter().for_each(|from_end| mended[footer.len() - from_end] |= 0xf0);
    (!walker.found.is_empty()).then_some(mended)
}

#[cfg(test)]
mod tests {
    use super::without_private_fields;

    /// One row group of one column, whose metadata has the integer field 13 and then these bytes.
    fn footer(field_15: &[u8]) -> Vec<u8> {
        [&[0x49, 0x1c, 0x19, 0x1c, 0x3c, 0xd5, 0x02], field_15, &[0; 4]].concat()
    }

    #[test]
    fn only_a_list_under_the_number_of_the_integer_is_hidden() {
        assert_eq!(without_private_fields(&footer(&[0x29, 0x15, 0x04])), Some(footer(&[0xf9, 0x15, 0x04])));
        assert_eq!(without_private_fields(&footer(&[0x25, 0x04])), None);
        assert_eq!(without_private_fields(&footer(&[0x29, 0x15, 0x04])[..9]), None);
    }
}

//! Pretty and PrettyCompact: a table drawn with box characters. Widths depend on every row, so it is written last.

use headrace_columns::text::{Style, TextWriter};
use headrace_columns::{Chunk, Column, DataType, Field, Header, Result};

use super::OutputFormat;

/// A table of this many rows repeats the names at its foot.
const LONG_TABLE: usize = 50;
const UNITS: &str = "thousand million billion trillion quadrillion quintillion sextillion septillion \
    octillion nonillion decillion undecillion";

pub(super) struct Pretty {
    header: Header,
    compact: bool,
    rows: Vec<Vec<String>>,
    totals: Vec<Vec<String>>,
}

impl Pretty {
    pub fn new(header: &Header, compact: bool) -> Pretty {
        Pretty { header: header.clone(), compact, rows: Vec::new(), totals: Vec::new() }
    }

    fn cells(&self, chunk: &Chunk) -> Vec<Vec<String>> {
        let mut rows = vec![Vec::new(); chunk.rows()];
        for (field, column) in self.header.iter().zip(chunk.columns()) {
            let writer = TextWriter::new(&field.data_type, column, Style::Raw);
            for (row, cells) in rows.iter_mut().enumerate() {
                cells.push(cell(&writer, column, row));
            }
        }
        rows
    }

    fn draw(&self, rows: &[Vec<String>]) -> String {
        let column_width = |(index, field): (usize, &Field)| {
            let lines = rows.iter().flat_map(|row| row[index].split('\n'));
            lines.map(width).fold(width(&field.name), usize::max)
        };
        let widths = self.header.iter().enumerate().map(column_width).collect();
        let mut table =
            Table { header: &self.header, widths, margin: rows.len().to_string().len() + 2, text: String::new() };
        if self.compact {
            table.line(['┌', '─', '┬', '┐'], true);
        } else {
            table.line(['┏', '━', '┳', '┓'], false);
            table.line(['┃', ' ', '┃', '┃'], true);
            table.line(['┡', '━', '╇', '┩'], false);
        }
        for (index, row) in rows.iter().enumerate() {
            if index > 0 && !self.compact {
                table.line(['├', '─', '┼', '┤'], false);
            }
            table.row(index + 1, row);
        }
        if let ([row], [field]) = (rows, &self.header[..])
            && let Some(words) = in_words(&row[0], &field.data_type)
        {
            table.text.insert_str(table.text.len() - 1, &words);
        }
        if self.compact || rows.len() < LONG_TABLE {
            table.line(['└', '─', '┴', '┘'], rows.len() >= LONG_TABLE);
        } else {
            table.line(['┣', '━', '╋', '┫'], false);
            table.line(['┃', ' ', '┃', '┃'], true);
            table.line(['┗', '━', '┻', '┛'], false);
        }
        table.text
    }
}

impl OutputFormat for Pretty {
    fn chunk(&mut self, chunk: &Chunk, _out: &mut Vec<u8>) -> Result<()> {
        self.rows.extend(self.cells(chunk));
        Ok(())
    }

    fn totals(&mut self, totals: &Chunk, _out: &mut Vec<u8>) -> Result<()> {
        self.totals = self.cells(totals);
        Ok(())
    }

    fn suffix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        for (title, rows) in [("", &self.rows), ("\nTotals:\n", &self.totals)] {
            if !rows.is_empty() {
                out.extend(title.bytes().chain(self.draw(rows).bytes()));
            }
        }
        Ok(())
    }
}

pub(super) fn cell(writer: &TextWriter<'_>, column: &Column, row: usize) -> String {
    if column.is_null_at(row) {
        return "ᴺᵁᴸᴸ".into();
    }
    let mut text = Vec::new();
    writer.write(row, &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

/// The note beside a lone large number.
pub(super) fn in_words(text: &str, data_type: &DataType) -> Option<String> {
    let mut value = headrace_columns::text::parse_f64(text.as_bytes())?;
    if !data_type.base().is_number() || !value.is_finite() || value.abs() <= 1e6 {
        return None;
    }
    // ClickHouse has no note for a 64-bit integer that a float does not hold.
    if data_type.base().is_native_number() && data_type.base().is_integer() && text.parse() != Ok(value as i128) {
        return None;
    }
    let mut unit = "";
    for larger in UNITS.split(' ') {
        if value.abs() >= 1000.0 {
            (value, unit) = (value / 1000.0, larger);
        }
    }
    Some(format!(" -- {value:.2} {unit}"))
}

/// Columns on a terminal: none for control and combining characters, two for East Asian scripts and emoji.
pub(super) fn width(text: &str) -> usize {
    let of_char = |c: char| match u32::from(c) {
        0..0x20 | 0x7F..0xA0 | 0x300..0x370 | 0x200B..0x2010 | 0xFE00..0xFE10 => 0,
        0x1100..0x1160 | 0x2E80..0xA4D0 | 0xAC00..0xD7A4 | 0xF900..0xFB00 | 0xFE30..0xFE70 | 0xFF00..0xFF61 => 2,
        0x1F300..0x1FB00 | 0x20000..0x40000 => 2,
        _ => 1,
    };
    text.chars().map(of_char).sum()
}

pub(super) fn is_right_aligned(data_type: &DataType) -> bool {
    data_type.base().is_number() && *data_type.base() != DataType::Bool || data_type.base().is_temporal()
}

struct Table<'a> {
    header: &'a Header,
    widths: Vec<usize>,
    /// The room for row numbers.
    margin: usize,
    text: String,
}

impl Table<'_> {
    fn padded(&mut self, column: usize, content: &str, fill: char) {
        let padding = std::iter::repeat_n(fill, self.widths[column].saturating_sub(width(content)));
        if is_right_aligned(&self.header[column].data_type) {
            self.text.extend(padding.chain(content.chars()));
        } else {
            self.text.extend(content.chars().chain(padding));
        }
    }

    fn line(&mut self, [left, fill, middle, right]: [char; 4], with_names: bool) {
        self.text.push_str(&" ".repeat(self.margin));
        for (column, field) in self.header.iter().enumerate() {
            self.text.extend([if column == 0 { left } else { middle }, fill]);
            self.padded(column, if with_names { &field.name } else { "" }, fill);
            self.text.push(fill);
        }
        self.text.extend([right, '\n']);
    }

    fn row(&mut self, number: usize, cells: &[String]) {
        let cells: Vec<Vec<&str>> = cells.iter().map(|cell| cell.split('\n').collect()).collect();
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or(1) {
            let label = if line == 0 { format!("{number}. ") } else { String::new() };
            self.text.push_str(&format!("{label:>0$}", self.margin));
            for (column, lines) in cells.iter().enumerate() {
                self.text.extend(['│', if line > 0 && line < lines.len() { '↳' } else { ' ' }]);
                self.padded(column, lines.get(line).unwrap_or(&""), ' ');
                self.text.push(if line + 1 < lines.len() { '↴' } else { ' ' });
            }
            self.text.push_str("│\n");
        }
    }
}

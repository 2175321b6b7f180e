//! Vertical: a line for each value.

use headrace_columns::text::{Style, TextWriter};
use headrace_columns::{Chunk, Header, Result};

use super::OutputFormat;
use super::pretty::{cell, in_words, width};

pub(super) struct Vertical {
    header: Header,
    rows: u64,
}

impl Vertical {
    pub fn new(header: &Header) -> Vertical {
        Vertical { header: header.clone(), rows: 0 }
    }

    fn write(&self, title: &str, row: &Chunk, out: &mut Vec<u8>) {
        out.extend(format!("{title}\n{}\n", "─".repeat(title.len())).bytes());
        let widest = self.header.iter().map(|field| width(&field.name)).max().unwrap_or(0);
        for (field, column) in self.header.iter().zip(row.columns()) {
            let text = cell(&TextWriter::new(&field.data_type, column, Style::Raw), column, 0);
            let padding = " ".repeat(widest - width(&field.name));
            let words = in_words(&text, &field.data_type);
            out.extend(format!("{}: {padding}{text}{}\n", field.name, words.unwrap_or_default()).bytes());
        }
    }
}

impl OutputFormat for Vertical {
    fn chunk(&mut self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        for row in 0..chunk.rows() {
            out.extend((self.rows > 0).then_some(b'\n'));
            self.rows += 1;
            self.write(&format!("Row {}:", self.rows), &chunk.slice(row, 1), out);
        }
        Ok(())
    }

    fn totals(&mut self, totals: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        out.extend(b"\n\n");
        self.write("Totals:", totals, out);
        Ok(())
    }
}

//! XLSX: one sheet, with the names in its first row. A value that a cell cannot hold exactly is written as text, and
//! text is never a formula.

use std::io::Write;

use headrace_columns::text::{Style, TextWriter, parse_date_time, parse_time, write_f64};
use headrace_columns::time::{SECONDS_PER_DAY, TimeZone};
use headrace_columns::{Chunk, DataType, Header, Result, bail};

use super::OutputFormat;
use super::zip::ZipWriter;
use crate::input::workbook::{APPLICATION, MOST_COLUMNS, MOST_ROWS, UNIX_EPOCH_SERIAL, column_name};

const MOST_CELL_CHARACTERS: usize = 32_767;
/// A spreadsheet shows no more, and turns the rest to zeros.
const MOST_DIGITS: usize = 15;
/// Before 1900-03-01, programs disagree on what day a number is.
const FIRST_SERIAL: f64 = 61.0;

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const CONTENT_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml";

/// The number of each is its position among the styles.
#[derive(Clone, Copy, PartialEq)]
enum CellStyle {
    Date = 1,
    DateTime,
    Milliseconds,
    Time,
    Name,
}

#[derive(Clone, Copy, PartialEq)]
enum CellKind {
    Text,
    Bool,
    Float,
    /// An integer or a decimal.
    Exact,
    Time(CellStyle),
}

fn kind_of(data_type: &DataType) -> CellKind {
    match data_type.base() {
        DataType::Bool => CellKind::Bool,
        DataType::Date | DataType::Date32 => CellKind::Time(CellStyle::Date),
        DataType::DateTime(_) | DataType::DateTime64(0, _) => CellKind::Time(CellStyle::DateTime),
        DataType::DateTime64(..) => CellKind::Time(CellStyle::Milliseconds),
        DataType::TimeOfDay => CellKind::Time(CellStyle::Time),
        number if number.is_float() => CellKind::Float,
        number if number.is_number() => CellKind::Exact,
        _ => CellKind::Text,
    }
}

/// Every part but the sheet.
fn fixed_parts() -> [(&'static str, String); 5] {
    let office = format!("{SCHEMAS}/officeDocument/2006/relationships");
    let relationships = |inner: String| {
        format!(r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{inner}</Relationships>"#)
    };
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{office}/{kind}" Target="{target}"/>"#)
    };
    let part = |name: &str, kind: &str| {
        format!(r#"<Override PartName="/xl/{name}.xml" ContentType="{CONTENT_TYPE}.{kind}+xml"/>"#)
    };
    let style = |format: u8, font: u8| {
        format!(r#"<xf numFmtId="{format}" fontId="{font}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>"#)
    };
    let types = [
        format!(r#"<Types xmlns="{SCHEMAS}/package/2006/content-types">"#),
        r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>"#.into(),
        r#"<Default Extension="xml" ContentType="application/xml"/>"#.into(),
        part("workbook", "sheet.main"),
        part("worksheets/sheet1", "worksheet"),
        part("styles", "styles"),
        "</Types>".into(),
    ];
    let workbook = [
        &format!(r#"<workbook xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{office}">"#),
        &format!(r#"<fileVersion appName="{APPLICATION}"/>"#)[..],
        r#"<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>"#,
    ];
    let styles = [
        &format!(r#"<styleSheet xmlns="{SCHEMAS}/spreadsheetml/2006/main"><numFmts count="3">"#),
        r#"<numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>"#,
        r#"<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/>"#,
        r#"<numFmt numFmtId="166" formatCode="yyyy\-mm\-dd\ hh:mm:ss.000"/></numFmts>"#,
        r#"<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>"#,
        r#"<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>"#,
        r#"<fills count="2"><fill><patternFill patternType="none"/></fill>"#,
        r#"<fill><patternFill patternType="gray125"/></fill></fills>"#,
        r#"<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>"#,
        r#"<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>"#,
        r#"<cellXfs count="6">"#,
        &[style(0, 0), style(164, 0), style(165, 0), style(166, 0), style(21, 0), style(0, 1)].concat(),
        r#"</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>"#,
    ];
    let links = link("rId1", "worksheet", "worksheets/sheet1.xml") + &link("rId2", "styles", "styles.xml");
    [
        ("[Content_Types].xml", types.concat()),
        ("_rels/.rels", relationships(link("rId1", "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", workbook.concat()),
        ("xl/_rels/workbook.xml.rels", relationships(links)),
        ("xl/styles.xml", styles.concat()),
    ]
}

/// The days since the start of the 1900 system, if milliseconds say all of the time.
fn serial_of(text: &[u8], style: CellStyle, utc: &TimeZone) -> Option<f64> {
    let (seconds, nanoseconds) = match style {
        CellStyle::Time => parse_time(text).map(|time| (time / 1_000_000, (time % 1_000_000) as u32 * 1000))?,
        _ => parse_date_time(text, utc).map(|time| (time.0 + UNIX_EPOCH_SERIAL * SECONDS_PER_DAY, time.1))?,
    };
    let serial = (seconds as f64 + f64::from(nanoseconds) / 1e9) / SECONDS_PER_DAY as f64;
    (nanoseconds % 1_000_000 == 0 && (style == CellStyle::Time || serial >= FIRST_SERIAL)).then_some(serial)
}

/// Appends the rest of a cell whose tag is open.
fn write_cell(text: &[u8], kind: CellKind, utc: &TimeZone, xml: &mut Vec<u8>) -> Result<()> {
    let is_number = match kind {
        CellKind::Float => text.last().is_some_and(u8::is_ascii_digit),
        CellKind::Exact => text.iter().filter(|byte| byte.is_ascii_digit()).count() <= MOST_DIGITS,
        _ => false,
    };
    match kind {
        _ if is_number => {
            xml.extend_from_slice(b"><v>");
            xml.extend_from_slice(text);
        }
        CellKind::Bool => xml.extend_from_slice(if text == b"true" { b" t=\"b\"><v>1" } else { b" t=\"b\"><v>0" }),
        CellKind::Time(style) if let Some(serial) = serial_of(text, style, utc) => {
            _ = write!(xml, " s=\"{}\"><v>", style as u8);
            write_f64(serial, xml);
        }
        _ => return write_text(text, xml),
    }
    xml.extend_from_slice(b"</v></c>");
    Ok(())
}

fn write_text(text: &[u8], xml: &mut Vec<u8>) -> Result<()> {
    let Ok(text) = str::from_utf8(text) else { bail!(INCORRECT_DATA, "A string is not UTF-8, which a workbook needs") };
    if text.len() > MOST_CELL_CHARACTERS && text.encode_utf16().count() > MOST_CELL_CHARACTERS {
        bail!(TOO_LARGE_STRING_SIZE, "A text has more than the {MOST_CELL_CHARACTERS} characters that a cell holds");
    }
    xml.extend_from_slice(b" t=\"inlineStr\"><is><t xml:space=\"preserve\">");
    for (at, character) in text.char_indices() {
        let starts_code = || {
            text[at..].starts_with("_x")
                && text.as_bytes().get(at + 2..at + 6).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
        };
        match character {
            '&' => xml.extend_from_slice(b"&amp;"),
            '<' => xml.extend_from_slice(b"&lt;"),
            '>' => xml.extend_from_slice(b"&gt;"),
            '\r' => xml.extend_from_slice(b"&#13;"),
            '_' if starts_code() => xml.extend_from_slice(b"_x005F_"),
            '\0'..='\x08' | '\x0B'..='\x1F' | '\u{FFFE}' | '\u{FFFF}' => _ = write!(xml, "_x{:04X}_", character as u32),
            _ => xml.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    xml.extend_from_slice(b"</t></is></c>");
    Ok(())
}

pub(super) struct Workbook {
    header: Header,
    /// For each column, its cells up to the number of the row.
    cell_starts: Vec<String>,
    zip: ZipWriter,
    rows: u64,
}

impl Workbook {
    pub fn new(header: &Header) -> Result<Workbook> {
        if header.len() > MOST_COLUMNS {
            bail!(TOO_MANY_COLUMNS, "The result has more than the {MOST_COLUMNS} columns that a sheet holds");
        }
        let cell_starts = (1..=header.len()).map(|column| format!("<c r=\"{}", column_name(column))).collect();
        Ok(Workbook { header: header.clone(), cell_starts, zip: ZipWriter::default(), rows: 1 })
    }
}

impl OutputFormat for Workbook {
    fn prefix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        for (name, xml) in fixed_parts() {
            self.zip.start_part(name, out)?;
            self.zip.write([DECLARATION, &xml].concat().as_bytes(), out)?;
        }
        let mut xml =
            format!(r#"{DECLARATION}<worksheet xmlns="{SCHEMAS}/spreadsheetml/2006/main"><cols>"#).into_bytes();
        for (field, column) in self.header.iter().zip(1..) {
            // A time that is wider than its column shows as ####.
            let least = if field.data_type.base().time_zone().is_some() { 24 } else { 12 };
            let width = (field.name.chars().count() + 2).clamp(least, 40);
            _ = write!(xml, r#"<col min="{column}" max="{column}" width="{width}" customWidth="1"/>"#);
        }
        xml.extend_from_slice(br#"</cols><sheetData><row r="1">"#);
        for (field, start) in self.header.iter().zip(&self.cell_starts) {
            _ = write!(xml, "{start}1\" s=\"{}\"", CellStyle::Name as u8);
            write_text(field.name.as_bytes(), &mut xml)?;
        }
        xml.extend_from_slice(b"</row>");
        self.zip.start_part("xl/worksheets/sheet1.xml", out)?;
        self.zip.write(&xml, out)
    }

    fn chunk(&mut self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        if self.rows + chunk.rows() as u64 > MOST_ROWS {
            bail!(
                TOO_MANY_ROWS,
                "The result has more than the {} rows that a sheet holds under its names: write CSV or Parquet",
                MOST_ROWS - 1
            );
        }
        let columns = self.header.iter().zip(chunk.columns()).zip(&self.cell_starts);
        let columns: Vec<_> = columns
            .filter(|((field, _), _)| !field.data_type.is_null())
            .map(|((field, column), start)| {
                (field, column, start, TextWriter::new(&field.data_type, column, Style::Raw))
            })
            .collect();
        let mut xml = Vec::new();
        let mut text = Vec::new();
        let utc = TimeZone::utc();
        for row in 0..chunk.rows() {
            self.rows += 1;
            let number = format!("{}\"", self.rows);
            _ = write!(xml, "<row r=\"{number}>");
            for (field, _, start, writer) in columns.iter().filter(|(_, column, ..)| !column.is_null_at(row)) {
                xml.extend_from_slice(start.as_bytes());
                xml.extend_from_slice(number.as_bytes());
                text.clear();
                writer.write(row, &mut text);
                write_cell(&text, kind_of(&field.data_type), &utc, &mut xml)
                    .map_err(|error| error.context(format_args!("row {}, column {}", self.rows - 1, field.name)))?;
            }
            xml.extend_from_slice(b"</row>");
            if xml.len() >= 1 << 16 {
                self.zip.write(&xml, out)?;
                xml.clear();
            }
        }
        self.zip.write(&xml, out)
    }

    fn suffix(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.zip.write(b"</sheetData></worksheet>", out)?;
        self.zip.finish(out)
    }
}

//! Writing results.

mod binary;
mod compressed;
mod forms;
mod json;
mod pretty;
mod rows;
mod vertical;
mod workbook;
mod zip;

use headrace_columns::{Chunk, Header, Result, Settings, bail, modules};

use crate::names::{Format, JsonLayout};
use pretty::Pretty;
use rows::Rows;

/// Turns one result into bytes. The calls come in the order below, and `out` may be drained between them.
pub trait OutputFormat: Send {
    fn prefix(&mut self, _out: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    fn chunk(&mut self, chunk: &Chunk, out: &mut Vec<u8>) -> Result<()>;

    /// The row of WITH TOTALS.
    fn totals(&mut self, _totals: &Chunk, _out: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    fn suffix(&mut self, _out: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }
}

/// Finds a format by any of its names, in any case.
pub fn output_format(name: &str, header: &Header, settings: &Settings) -> Result<Box<dyn OutputFormat>> {
    let (format, _) = Format::named(name)?;
    let mut writer = plain_format(name, header, settings)?;
    let is_binary =
        matches!(format, Format::Xlsx | Format::Parquet | Format::Arrow | Format::ArrowStream | Format::Native);
    let forms = forms::Forms::of(settings, matches!(format, Format::Json(_)));
    if !is_binary && let Some(converted) = forms.header(header) {
        let body = plain_format(name, &converted, settings)?;
        writer = Box::new(forms::InForms { forms, header: header.clone(), heading: writer, body });
    }
    match is_compressed(settings) {
        true => modules::Files::run(|| compressed::wrap(writer, settings.output_format_compression.as_str())),
        false => Ok(writer),
    }
}

fn is_compressed(settings: &Settings) -> bool {
    matches!(settings.output_format_compression.as_str(), "gzip" | "zstd")
}

/// Asks for the modules of [`output_format`] before the statement has changed anything. It ignores a wrong name.
pub fn require_output_modules(name: &str, settings: &Settings) {
    match Format::named(name) {
        Ok((Format::Delimited(_) | Format::Json(_) | Format::Null, _)) | Err(_) => {}
        Ok((Format::Xlsx, _)) => modules::Files::require(),
        Ok(_) => modules::Formats::require(),
    }
    if is_compressed(settings) {
        modules::Files::require();
    }
}

fn plain_format(name: &str, header: &Header, settings: &Settings) -> Result<Box<dyn OutputFormat>> {
    let (format, header_rows) = Format::named(name)?;
    Ok(match format {
        Format::Delimited(dialect) => Box::new(Rows::delimited(header, dialect, header_rows, settings)?),
        Format::Json(json) => match json.layout {
            JsonLayout::EachRow => Box::new(json::each_row(header, json, header_rows, settings)),
            JsonLayout::Document => Box::new(json::Document::new(header, json)),
            JsonLayout::Columns => Box::new(json::Columns::new(header, json.is_compact)),
        },
        Format::Null => Box::new(Null),
        Format::Xlsx => {
            modules::Files::run(|| workbook::Workbook::new(header).map(|workbook| Box::new(workbook) as _))?
        }
        _ => modules::Formats::run(|| rare_format(name, format, header, settings))?,
    })
}

fn rare_format(name: &str, format: Format, header: &Header, settings: &Settings) -> Result<Box<dyn OutputFormat>> {
    Ok(match format {
        Format::LineAsString => Box::new(Rows::lines(header)),
        Format::Parquet => Box::new(binary::Parquet::new(header, settings)?),
        Format::Arrow | Format::ArrowStream => Box::new(binary::Arrow::new(header, format == Format::Arrow, settings)?),
        Format::Native => Box::new(binary::Native::new(header)?),
        Format::Values => Box::new(Rows::values(header)),
        Format::Pretty | Format::PrettyCompact => Box::new(Pretty::new(header, format == Format::PrettyCompact)),
        Format::Vertical => Box::new(vertical::Vertical::new(header)),
        Format::Markdown => Box::new(Rows::markdown(header)),
        _ => bail!(NOT_IMPLEMENTED, "The format {name} can only be read"),
    })
}

struct Null;

impl OutputFormat for Null {
    fn chunk(&mut self, _chunk: &Chunk, _out: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }
}

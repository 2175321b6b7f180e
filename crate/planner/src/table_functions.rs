//! Tables that are made by a call in FROM.

use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::host::File;
use headrace_columns::{Block, Chunk, Column, DataType, Field, Header, Result, bail, error};
use headrace_formats::{InputFormat, MemoryFile, ReadOptions, infer_schema, read_file};
use headrace_functions::{Expr, common_type_of, resolve_type};
use headrace_pipeline::Pipe;
use headrace_sql::ast;
use headrace_storage::{BlockTable, Numbers, ReadRequest, Table};

use crate::analyzer::{Analyzer, Answer, Prerequisite};

const NAMES: [&str; 11] = [
    "file",
    "format",
    "generate_series",
    "generateSeries",
    "null",
    "numbers",
    "numbers_mt",
    "values",
    "view",
    "zeros",
    "zeros_mt",
];
/// Only for guessing how many rows a file has.
const BYTES_PER_ROW: u64 = 64;

#[derive(Clone)]
pub(crate) struct FileSchema(Header, InputFormat);

pub(crate) fn exists(name: &str) -> bool {
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name)) && !matches!(name, "format" | "null")
}

struct FileTable {
    file: Arc<dyn File>,
    schema: FileSchema,
}

impl Table for FileTable {
    fn step_name(&self) -> &'static str {
        "ReadFromFile"
    }

    fn header(&self) -> &Header {
        &self.schema.0
    }

    fn estimated_rows(&self) -> u64 {
        self.file.size() / BYTES_PER_ROW
    }

    fn read(&self, request: &ReadRequest<'_>) -> Result<Pipe> {
        let (FileSchema(schema, format), file) = (self.schema.clone(), self.file.clone());
        let (streams, block_rows) = (request.max_streams, request.block_rows());
        request.filtering(self.header(), |columns| {
            Ok(read_file(&ReadOptions { file, format, schema, columns, mark_missing: Vec::new(), streams, block_rows }))
        })
    }
}

impl Analyzer<'_> {
    /// Any but `view`, which is a subquery.
    pub(crate) fn table_function(&mut self, function: &ast::Function) -> Result<Rc<dyn Table>> {
        let (name, args) = (function.name.to_ascii_lowercase(), &function.args[..]);
        let is_parallel = name.ends_with("_mt");
        Ok(match (name.trim_end_matches("_mt"), args.len()) {
            ("numbers", 0..=3) => Rc::new(self.numbers(args, is_parallel)?),
            ("zeros", 0..=1) => Rc::new(Numbers::zeros(self.counts(args)?.pop().unwrap_or(u64::MAX), is_parallel)),
            ("generate_series" | "generateseries", 2..=3) => Rc::new(self.series(args)?),
            ("values", 1..) => Rc::new(BlockTable(self.values(args)?)),
            ("null", 1) => {
                let header = self.structure(&args[0])?;
                Rc::new(BlockTable(Block { chunk: header.empty_chunk(), header }))
            }
            ("file", 1..=3) => {
                let path = self.constant_text(&args[0], "The name of a file")?;
                let file = self.context.execution.host.file(&path)?;
                let named = args.get(1).map(|format| self.constant_text(format, "A format")).transpose()?;
                let format = match named.filter(|name| name != "auto") {
                    Some(name) => InputFormat::named(&name)?,
                    None => InputFormat::of_file(&path)?,
                };
                Rc::new(self.file_table(file, format, args.get(2))?)
            }
            ("format", 2..=3) => {
                let format = InputFormat::named(&self.constant_text(&args[0], "A format")?)?;
                let text = self.constant_text(&args[args.len() - 1], "The data")?;
                let structure = args.get(1).filter(|_| args.len() == 3);
                Rc::new(self.file_table(Arc::new(MemoryFile::new(text.into_bytes())), format, structure)?)
            }
            (_, count) if NAMES.iter().any(|known| known.eq_ignore_ascii_case(&name)) => {
                bail!(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "The table function {name} does not take {count} arguments")
            }
            _ => {
                let error =
                    error!(UNKNOWN_FUNCTION, "The table function {} is unknown or not implemented", function.name);
                return Err(error.suggest(&function.name, NAMES));
            }
        })
    }

    fn counts(&mut self, args: &[ast::Expr]) -> Result<Vec<u64>> {
        args.iter().map(|arg| self.constant_count(arg, "An argument of a sequence")).collect()
    }

    fn numbers(&mut self, args: &[ast::Expr], is_parallel: bool) -> Result<Numbers> {
        let (start, length, step) = match self.counts(args)?[..] {
            [length] => (0, length, 1),
            [start, length] => (start, length, 1),
            [_, _, 0] => bail!(BAD_ARGUMENTS, "The step of numbers must not be 0"),
            [start, length, step] => (start, length, step),
            _ => (0, u64::MAX, 1),
        };
        Ok(Numbers::new("number", start, step, length.div_ceil(step), is_parallel))
    }

    fn series(&mut self, args: &[ast::Expr]) -> Result<Numbers> {
        let counts = self.counts(args)?;
        let step = counts.get(2).copied().unwrap_or(1);
        if step == 0 {
            bail!(INVALID_SETTING_VALUE, "The step of generate_series must not be 0");
        }
        let count = counts[1].checked_sub(counts[0]).map_or(0, |span| (span / step).saturating_add(1));
        Ok(Numbers::new("generate_series", counts[0], step, count, false))
    }

    fn structure(&mut self, text: &ast::Expr) -> Result<Header> {
        let columns = headrace_sql::parse_columns(&self.constant_text(text, "A structure")?);
        let field_of = |column: ast::ColumnDef| match (&column.data_type, &column.default) {
            (Some(name), None) => Ok(Field::new(column.name, resolve_type(name, self.settings())?)),
            _ => bail!(
                NOT_IMPLEMENTED,
                "The structure of a table function takes a type, and no default, for each column"
            ),
        };
        columns.map_err(|error| error.without_span())?.into_iter().map(field_of).collect()
    }

    fn file_table(
        &mut self,
        file: Arc<dyn File>,
        format: InputFormat,
        structure: Option<&ast::Expr>,
    ) -> Result<FileTable> {
        let is_given = |structure: &&ast::Expr| structure.as_literal() != Some(&ast::Literal::String(b"auto".to_vec()));
        if let Some(structure) = structure.filter(is_given) {
            return Ok(FileTable { schema: FileSchema(self.structure(structure)?, format), file });
        }
        let (sampled, zone) = (file.clone(), self.settings().session_timezone.clone());
        let inference = async move {
            let (header, format) = infer_schema(sampled, format, &zone).await?;
            Ok(Answer::Schema(FileSchema(header, format)))
        };
        match self.ask(|_| Ok(Some(Prerequisite::Other(Box::pin(inference)))))? {
            Some(Answer::Schema(schema)) => Ok(FileTable { file, schema }),
            _ => bail!(LOGICAL_ERROR, "A file got the answer to another question"),
        }
    }

    fn values(&mut self, args: &[ast::Expr]) -> Result<Block> {
        let is_structure =
            |text: &[u8]| std::str::from_utf8(text).is_ok_and(|text| headrace_sql::parse_columns(text).is_ok());
        let declared = match args[0].as_literal() {
            Some(ast::Literal::String(text)) if args.len() > 1 && is_structure(text) => self.structure(&args[0]).ok(),
            _ => None,
        };
        let mut columns: Vec<Vec<Expr>> = vec![Vec::new(); declared.as_ref().map_or(0, |header| header.len())];
        for row in &args[usize::from(declared.is_some())..] {
            let row = self.evaluate(row)?;
            let cells = match (row.as_constant(), row.data_type().as_tuple()) {
                (Some(Column::Tuple(tuple)), Some(types))
                    if declared.is_none() || columns.len() > 1 || tuple.fields.len() == 1 =>
                {
                    let cells = tuple.fields.iter().zip(&types.elements);
                    cells.map(|(value, data_type)| Expr::from_column(value, data_type.clone())).collect()
                }
                _ => vec![row],
            };
            if columns.is_empty() {
                columns.resize(cells.len(), Vec::new());
            }
            if cells.len() != columns.len() || cells.is_empty() {
                bail!(BAD_ARGUMENTS, "A row of values has {} columns, not {}", cells.len(), columns.len());
            }
            columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
        }
        let inferred =
            |(column, number): (&Vec<Expr>, usize)| Ok(Field::new(format!("c{number}"), common_type_of(column)?));
        let header = declared.map_or_else(|| columns.iter().zip(1..).map(inferred).collect(), Ok)?;
        let converted =
            columns.iter().zip(header.iter()).map(|(cells, field)| self.values_column(cells, &field.data_type));
        Ok(Block { chunk: Chunk::new(converted.collect::<Result<_>>()?, columns[0].len()), header })
    }

    fn values_column(&self, cells: &[Expr], data_type: &DataType) -> Result<Column> {
        let convert = |cell: &Expr| {
            let is_exact = cell.data_type().base().is_number() && data_type.base().is_integer();
            let converted = match is_exact {
                true => self.call("accurateCast", [cell.clone(), Expr::string(&data_type.to_string())])?,
                false => self.cast(cell, data_type)?,
            };
            converted.as_constant().cloned().ok_or_else(|| error!(LOGICAL_ERROR, "The cast of a constant is not one"))
        };
        Ok(Column::concat(&cells.iter().map(convert).collect::<Result<Vec<_>>>()?))
    }
}

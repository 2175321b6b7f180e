//! Tables that are made by a call in FROM.

use std::rc::Rc;
use std::sync::Arc;

use headrace_columns::host::{File, PendingFile};
use headrace_columns::{Block, Chunk, Column, DataType, Error, Field, Header, Result, bail, error};
use headrace_formats::{BadRows, Columns, Input, MemoryFile, ReadOptions, Source, parse_structure};
use headrace_functions::{Expr, common_type_of};
use headrace_pipeline::{Pipe, SimpleTransform};
use headrace_sql::ast;
use headrace_storage::{BlockTable, GranuleFilter, Numbers, ReadRequest, Table};

use crate::analyzer::{Analyzer, Answer, Prerequisite};

const NAMES: [&str; 13] = [
    "file",
    "format",
    "generate_series",
    "generateSeries",
    "null",
    "numbers",
    "numbers_mt",
    "remote",
    "url",
    "values",
    "view",
    "zeros",
    "zeros_mt",
];

pub(crate) fn exists(name: &str) -> bool {
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name)) && !matches!(name, "format" | "null")
}

struct FileTable(Arc<dyn Input>);

impl Table for FileTable {
    fn step_name(&self) -> &'static str {
        "ReadFromFile"
    }

    fn header(&self) -> &Header {
        self.0.header()
    }

    fn estimated_rows(&self) -> u64 {
        self.0.estimated_rows()
    }

    fn read(&self, request: &ReadRequest<'_>) -> Result<Pipe> {
        let row_groups = Some(self.0.row_groups()).filter(|&groups| groups > 0).map(|groups| {
            let mut filter = GranuleFilter::new(&request.filters, request.context);
            filter.mask_of(groups, &|column| self.0.extremes(column)).to_vec()
        });
        let bad_rows = Arc::new(BadRows::allowing(request.context.settings.input_format_allow_errors_num));
        let (streams, block_rows) = (request.max_streams, request.block_rows());
        request.filtering(self.header(), |mut columns| {
            // Which rows are bad must not depend on the columns that a query happens to use.
            let wanted = columns.len();
            if request.context.settings.input_format_allow_errors_num > 0 {
                let others: Vec<usize> = (0..self.header().len()).filter(|at| !columns.contains(at)).collect();
                columns.extend(others);
            }
            let is_widened = columns.len() > wanted;
            let options = ReadOptions { columns, marks_missing: false, row_groups, bad_rows, streams, block_rows };
            let mut pipe = self.0.clone().read(options);
            if is_widened {
                let header: Header = pipe.header()[..wanted].iter().cloned().collect();
                pipe.add_per_stream(header, || FirstColumns(wanted).into_processor());
            }
            Ok(pipe)
        })
    }
}

struct FirstColumns(usize);

impl SimpleTransform for FirstColumns {
    fn name(&self) -> &'static str {
        "FirstColumns"
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        Ok(Chunk::new(chunk.columns()[..self.0].to_vec(), chunk.rows()))
    }
}

fn at_hand(file: Arc<dyn File>) -> PendingFile {
    Box::pin(std::future::ready(Ok(file)))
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
                let (path, host) = (self.constant_text(&args[0], "The name of a file")?, &self.context.execution.host);
                Rc::new(self.file_table(&|| host.file(&path).map(at_hand), &path, args.get(1), args.get(2))?)
            }
            ("url", 1..=3) => {
                let (url, host) = (self.constant_text(&args[0], "A URL")?, &self.context.execution.host);
                let path = url.split(['?', '#']).next().unwrap_or_default();
                Rc::new(self.file_table(&|| host.url(&url), path, args.get(1), args.get(2))?)
            }
            ("remote", 2..=3) => Rc::new(self.remote_table(args)?),
            ("format", 1..=3) => {
                let (data, before) = (&args[args.len() - 1], &args[..args.len() - 1]);
                let text = self.constant_text(data, "The data")?;
                let file = || Ok(at_hand(Arc::new(MemoryFile::new(text.clone().into_bytes()))));
                Rc::new(self.file_table(&file, "", before.first(), before.get(1))?)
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
        parse_structure(&self.constant_text(text, "A structure")?, self.settings())
    }

    fn file_table(
        &mut self,
        file: &dyn Fn() -> Result<PendingFile>,
        name: &str,
        format: Option<&ast::Expr>,
        structure: Option<&ast::Expr>,
    ) -> Result<FileTable> {
        let mut unless_auto = |text: Option<&ast::Expr>, what: &str| {
            Ok::<_, Error>(text.map(|text| self.constant_text(text, what)).transpose()?.filter(|text| text != "auto"))
        };
        let (format, structure) = (unless_auto(format, "A format")?, unless_auto(structure, "A structure")?);
        let (name, settings) = (name.to_string(), Arc::new(self.settings().clone()));
        let structure = structure.map(|text| parse_structure(&text, &settings)).transpose()?;
        let columns = structure.map_or(Columns::Inferred, Columns::Structure);
        let answer = self.ask(|_| {
            let file = file()?;
            let infers_nanoseconds = format.is_some();
            let opening = async move {
                Source { file: file.await?, name, format, infers_nanoseconds, columns, settings }.open().await
            };
            Ok(Some(Prerequisite::Other(Box::pin(async move { opening.await.map(Answer::File) }))))
        })?;
        match answer {
            Some(Answer::File(input)) => Ok(FileTable(input)),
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

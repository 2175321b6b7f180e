//! WITH RECURSIVE. Each round is a prerequisite: the later operands run on the rows of the round before, until a
//! round gives none.

use std::cell::Cell;
use std::rc::Rc;

use headrace_columns::{Block, Chunk, DataType, Field, Header, Result, bail};
use headrace_sql::ast::{self, SetOperator, SetQuantifier};
use headrace_storage::BlockTable;

use super::scope::CommonTable;
use super::tables::renamed;
use super::{Analyzer, Answer, Named, Prerequisite, Relation};

/// A counter such as `n + 1` widens with each try, until it is as wide as it gets.
const MAX_WIDENINGS: usize = 10;

pub(super) struct WorkingTable {
    pub name: String,
    rows: Block,
    is_read: Rc<Cell<bool>>,
}

impl WorkingTable {
    pub fn read(&self) -> Block {
        self.is_read.set(true);
        self.rows.clone()
    }
}

impl Analyzer<'_> {
    /// `None` if the table does not refer to itself.
    pub(super) fn recursive_table(&mut self, table: &CommonTable, scope: usize) -> Result<Option<Relation>> {
        let operation = match &table.query {
            ast::Query::SetOperation(operation) if table.may_recurse => operation,
            _ => return Ok(None),
        };
        let (start, steps) = (&operation.operands[0], &operation.operands[1..]);
        let step = match steps {
            [only] => only.clone(),
            _ => ast::Query::SetOperation(ast::SetOperation { operands: steps.to_vec(), ..operation.clone() }),
        };
        let is_read = Rc::new(Cell::new(false));
        let round = |analyzer: &mut Self, rows: Block| {
            let mut inner = analyzer.new_scope(Some(scope));
            inner.working_table = Some(WorkingTable { name: table.name.clone(), rows, is_read: is_read.clone() });
            analyzer.in_scope(inner, |analyzer| analyzer.subquery(&step))
        };
        let Relation { node, columns } = self.query(start, Some(scope))?;
        let first = Relation { node, columns: renamed(columns, &table.columns)? };
        let header_of = |types: &[DataType]| -> Header {
            first
                .columns
                .iter()
                .zip(types)
                .map(|(column, data_type)| Field::new(&column.name, data_type.clone()))
                .collect()
        };
        let mut types: Vec<DataType> = first.columns.iter().map(|column| column.expr.data_type().clone()).collect();
        for _ in 0..MAX_WIDENINGS {
            let header = header_of(&types);
            let tried = round(self, Block { chunk: header.empty_chunk(), header: header.clone() })?;
            let so_far = self.read(Rc::new(BlockTable(Block { chunk: header.empty_chunk(), header })), &table.name);
            let Ok(wider) = self.common_types(&[so_far, tried]) else { break };
            if std::mem::replace(&mut types, wider) == types {
                break;
            }
        }
        if !is_read.get() {
            return Ok(None);
        }
        if (operation.operator, operation.quantifier) != (SetOperator::Union, Some(SetQuantifier::All)) {
            bail!(UNSUPPORTED_METHOD, "A recursive table must be a UNION ALL");
        }
        let header = header_of(&types);
        let mut rounds = vec![self.rows_of(&types, |_| Ok(first))?];
        while let Some(chunk) = rounds.last().filter(|chunk| !chunk.is_empty()).cloned() {
            if rounds.len() as u64 > self.settings().max_recursive_cte_evaluation_depth {
                bail!(TOO_DEEP_RECURSION, "The table {} goes on past max_recursive_cte_evaluation_depth", table.name);
            }
            rounds.push(self.rows_of(&types, |analyzer| round(analyzer, Block { header: header.clone(), chunk }))?);
        }
        Ok(Some(self.read(Rc::new(BlockTable(Block { header, chunk: Chunk::concat(&rounds) })), &table.name)))
    }

    fn rows_of(&mut self, types: &[DataType], analyze: impl FnOnce(&mut Self) -> Result<Relation>) -> Result<Chunk> {
        let answer = self.ask(|analyzer| {
            let mut relation = analyze(analyzer)?;
            if relation.columns.len() != types.len() {
                bail!(UNION_ALL_RESULT_STRUCTURES_MISMATCH, "The parts of a recursive table differ in their columns");
            }
            if relation.is_correlated() {
                bail!(NOT_IMPLEMENTED, "A recursive table that reads an outer row is not implemented");
            }
            let columns = analyzer
                .converted(&relation, types)?
                .into_iter()
                .map(|expr| Named { name: String::new(), expr })
                .collect();
            Ok(Some(Prerequisite::Rows(Box::new(
                analyzer.finish(Relation { node: relation.node, columns }, analyzer.functions().settings.clone()),
            ))))
        })?;
        match answer {
            Some(Answer::Rows(block)) => Ok(block.chunk),
            _ => bail!(LOGICAL_ERROR, "A recursive table got the answer to another question"),
        }
    }
}

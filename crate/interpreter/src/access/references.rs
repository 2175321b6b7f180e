//! The names in a statement that may mean a table or an SQL function, as they are written.

use std::collections::BTreeSet;

use headrace_sql::ast::{
    AlterCommand, Assignment, Change, ChangeKind, ColumnDef, ConflictAction, CreateSource, CreateTable, ElementChange,
    Expr, ExprKind, Insert, InsertSource, Literal, MergeAction, Part, Partition, Query, Statement, StatementKind,
    TableElement, TableName, TableSource, Transformer, WithItem,
};

#[derive(Default)]
pub(super) struct References {
    /// Each with its database, if it names one.
    pub tables: BTreeSet<(Option<String>, String)>,
    pub functions: BTreeSet<String>,
    /// Set if a name is computed, so that the statement may use any table.
    pub may_be_any: bool,
}

impl References {
    /// The names that the statement reads. With `in_any_case`, a WITH table also hides its name in other letter cases.
    pub fn of_statement(statement: &Statement, in_any_case: bool) -> References {
        let mut finder = Finder { in_any_case, ..Finder::default() };
        finder.statement(statement);
        finder.found
    }

    pub fn of_part(part: Part<'_>, in_any_case: bool) -> References {
        let mut finder = Finder { in_any_case, ..Finder::default() };
        finder.part(part);
        finder.found
    }
}

/// Whether a setting of this name has a say in how names are matched.
pub(super) fn affects_letter_case(setting: &str) -> bool {
    matches!(setting, "dialect" | "case_insensitive_names")
}

#[derive(Default)]
struct Finder<'a> {
    found: References,
    /// The tables of WITH that are certain to hide real ones here.
    hiding: Vec<&'a str>,
    in_any_case: bool,
}

impl<'a> Finder<'a> {
    fn table(&mut self, database: Option<&str>, name: &str) {
        let hides = |common: &&str| *common == name || self.in_any_case && common.eq_ignore_ascii_case(name);
        if database.is_some() || !self.hiding.iter().any(hides) {
            self.found.tables.insert((database.map(String::from), name.into()));
        }
    }

    fn named(&mut self, table: &TableName) {
        self.table(table.database.as_deref(), &table.name);
    }

    fn function(&mut self, name: &str) {
        if !self.found.functions.contains(name) {
            self.found.functions.insert(name.into());
        }
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.part(Part::Expr(expr)));
    }

    fn part(&mut self, part: Part<'a>) {
        match part {
            Part::Query(query) => return self.query(query, None),
            Part::Table(TableSource::Table(name)) => self.named(name),
            Part::Table(TableSource::Function(call)) => {
                // It may be a view with parameters.
                if let Some(function) = call.as_function() {
                    let qualified = function.name.split_once('.');
                    let (database, name) = qualified.map_or((None, &*function.name), |(a, b)| (Some(a), b));
                    self.found.tables.insert((database.map(String::from), name.into()));
                }
            }
            Part::Table(TableSource::Explain(_)) => {
                // It is planned apart, and sees no WITH around it.
                let outer = std::mem::take(&mut self.hiding);
                part.children().into_iter().for_each(|child| self.part(child));
                self.hiding = outer;
                return;
            }
            Part::Table(_) => {}
            Part::Expr(expr) => self.own_names(expr),
        }
        part.children().into_iter().for_each(|child| self.part(child));
    }

    fn own_names(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Function(function) => {
                self.function(&function.name);
                match function.dictionary().map(Expr::as_literal) {
                    Some(Some(Literal::String(name))) => {
                        let TableName { database, name, .. } =
                            TableName::in_text(&String::from_utf8_lossy(name), expr.span);
                        self.found.tables.insert((database, name));
                    }
                    named => self.found.may_be_any |= named.is_some(),
                }
                // Only analysis can tell whether the right side of IN is a column or a table.
                match function.set().map(|set| &set.kind) {
                    Some(ExprKind::Identifier(parts)) if parts.len() == 1 => self.table(None, &parts[0]),
                    Some(ExprKind::Identifier(parts)) if parts.len() == 2 => self.table(Some(&parts[0]), &parts[1]),
                    _ => {}
                }
                // As in `arrayMap(twice, list)`.
                function.args.first().and_then(Expr::as_name).into_iter().for_each(|name| self.function(name));
            }
            ExprKind::Matcher(matcher) => {
                for transformer in &matcher.transformers {
                    if let Transformer::ApplyFunction { name, .. } = transformer {
                        self.function(name);
                    }
                }
            }
            _ => {}
        }
    }

    /// `recursive` is the name that the query's later operands know the query itself by.
    fn query(&mut self, query: &'a Query, recursive: Option<&'a str>) {
        let outer = self.hiding.len();
        let in_any_case = self.in_any_case;
        self.in_any_case &= !query.last_select().settings.iter().any(|setting| affects_letter_case(&setting.name));
        match query {
            Query::Select(select) => {
                self.declare(&select.with, select.recursive);
                let clauses = Part::Query(query).children().into_iter().skip(select.with.len());
                clauses.for_each(|part| self.part(part));
            }
            Query::SetOperation(operation) => {
                self.query(&operation.operands[0], None);
                self.hiding.extend(common_names(&query.first_select().with).chain(recursive));
                operation.operands[1..].iter().for_each(|operand| self.query(operand, None));
            }
        }
        self.hiding.truncate(outer);
        self.in_any_case = in_any_case;
    }

    /// Visits the items of a WITH, whose tables then hide real ones.
    fn declare(&mut self, with: &'a [WithItem], is_recursive: bool) {
        // An alias may be used inside any of the tables, where that table's name means the real one.
        self.exprs(with.iter().filter_map(|item| if let WithItem::Expr(expr) = item { Some(expr) } else { None }));
        for (place, item) in with.iter().enumerate() {
            let WithItem::Table { name, query, .. } = item else { continue };
            self.query(query, is_recursive.then_some(name));
            self.hiding.push(name);
            // A table that looks ahead is open while the later one is analyzed, and so hides nothing from that one.
            let is_named = |later: &str| self.found.tables.iter().any(|(_, found)| found.eq_ignore_ascii_case(later));
            if common_names(&with[place + 1..]).any(is_named) {
                self.found.tables.insert((None, name.clone()));
            }
        }
    }

    fn statement(&mut self, statement: &'a Statement) {
        self.in_any_case &= !statement.settings.iter().any(|setting| affects_letter_case(&setting.name));
        match &statement.kind {
            StatementKind::Query(query) => self.query(query, None),
            StatementKind::Explain(explain) => self.statement(&explain.statement),
            StatementKind::Insert(insert) => self.insert(insert),
            StatementKind::Change(change) => self.change(change),
            StatementKind::CreateTable(create) => self.create_table(create),
            StatementKind::CreateView(create) => self.query(&create.query, None),
            StatementKind::Alter(alter) => alter.commands.iter().for_each(|command| self.alter(command)),
            StatementKind::Optimize(optimize) => self.partition(&optimize.partition),
            StatementKind::Describe(source) => self.part(Part::Table(source)),
            StatementKind::Analyze(table) => table.iter().for_each(|name| self.named(name)),
            StatementKind::ShowCreateTable(table) | StatementKind::ExistsTable { table, .. } => self.named(table),
            // These wait for every write.
            StatementKind::Show(_)
            | StatementKind::Begin
            | StatementKind::Commit
            | StatementKind::Rollback
            | StatementKind::DropDatabase { .. }
            | StatementKind::DropIndex { .. }
            | StatementKind::DropSequence { .. }
            | StatementKind::RenameTables { .. }
            | StatementKind::RenameDatabase { .. } => {}
            // These use no table but those that they write.
            StatementKind::CreateDatabase { .. }
            | StatementKind::CreateFunction { .. }
            | StatementKind::CreateSequence { .. }
            | StatementKind::DropTables { .. }
            | StatementKind::DropFunction { .. }
            | StatementKind::Truncate { .. }
            | StatementKind::Use(_)
            | StatementKind::Set(_)
            | StatementKind::ShowCreateDatabase(_)
            | StatementKind::ExistsDatabase(_) => {}
        }
    }

    fn assignments(&mut self, assignments: &'a [Assignment]) {
        self.exprs(assignments.iter().filter_map(|(_, value)| value.as_ref()));
    }

    fn insert(&mut self, insert: &'a Insert) {
        match &insert.source {
            InsertSource::Values(rows) => self.exprs(rows.iter().flatten().flatten()),
            InsertSource::Query(query) => self.query(query, None),
            InsertSource::Defaults | InsertSource::Data { .. } => {}
        }
        if let Some(ConflictAction::Update { assignments, condition }) =
            insert.on_conflict.as_ref().map(|on| &on.action)
        {
            self.assignments(assignments);
            self.exprs(condition);
        }
        self.exprs(&insert.returning);
    }

    fn change(&mut self, change: &'a Change) {
        self.declare(&change.with, change.recursive);
        change.source.iter().flat_map(|source| source.parts()).for_each(|part| self.part(part));
        self.exprs(change.condition.iter().chain(&change.returning));
        match &change.kind {
            ChangeKind::Update(assignments) => self.assignments(assignments),
            ChangeKind::Delete => {}
            ChangeKind::Merge(clauses) => {
                for clause in clauses {
                    self.exprs(&clause.condition);
                    match &clause.action {
                        MergeAction::Update(assignments) => self.assignments(assignments),
                        MergeAction::Insert { values, .. } => self.exprs(values.iter().flatten()),
                        MergeAction::Delete | MergeAction::Nothing => {}
                    }
                }
            }
        }
    }

    fn column(&mut self, column: &'a ColumnDef) {
        self.exprs(column.default.as_ref().map(|default| &default.expr));
    }

    fn create_table(&mut self, create: &'a CreateTable) {
        create.columns.iter().for_each(|column| self.column(column));
        self.exprs(create.constraints.iter().map(|constraint| &constraint.expr));
        self.exprs(create.indexes.iter().map(|index| &index.expr));
        match &create.source {
            Some(CreateSource::Table(other)) => self.named(other),
            Some(CreateSource::Function(call)) => {
                let source = TableSource::Function(call.clone());
                let References { tables, functions, may_be_any } = References::of_part(Part::Table(&source), false);
                self.found.tables.extend(tables);
                self.found.may_be_any |= may_be_any;
                self.found.functions.extend(functions);
            }
            Some(CreateSource::Query { query, .. }) => self.query(query, None),
            None => {}
        }
    }

    fn partition(&mut self, partition: &'a Partition) {
        if let Partition::Value(value) = partition {
            self.exprs([value]);
        }
    }

    fn alter(&mut self, command: &'a AlterCommand) {
        match command {
            AlterCommand::Add { element, .. } => match &**element {
                TableElement::Column(column, _) => self.column(column),
                TableElement::Index(index) => self.exprs([&index.expr]),
                TableElement::Constraint(constraint) => self.exprs([&constraint.expr]),
                TableElement::Projection(_) | TableElement::Key(_) => {}
            },
            AlterCommand::Change { change, .. } => match change {
                ElementChange::Clear(partition) | ElementChange::Materialize(partition) => self.partition(partition),
                ElementChange::Modify(column, _) => self.column(column),
                ElementChange::Convert(_, value) => self.exprs([value]),
                ElementChange::Drop
                | ElementChange::Rename(_)
                | ElementChange::Remove(_)
                | ElementChange::Nullable(_) => {}
            },
            AlterCommand::Update { assignments, partition, condition } => {
                self.exprs(assignments.iter().map(|(_, value)| value).chain([condition]));
                self.partition(partition);
            }
            AlterCommand::Delete { partition, condition } => {
                self.exprs([condition]);
                self.partition(partition);
            }
            AlterCommand::DropPartition(partition) => self.partition(partition),
            AlterCommand::TransferPartition { partition, other, .. } => {
                self.partition(partition);
                self.named(other);
            }
            AlterCommand::ModifyQuery(query) => self.query(query, None),
            AlterCommand::ModifyOrderBy(_)
            | AlterCommand::ModifySettings(_)
            | AlterCommand::ModifyTtl(_)
            | AlterCommand::MaterializeTtl
            | AlterCommand::ModifyComment(_) => {}
        }
    }
}

fn common_names(with: &[WithItem]) -> impl Iterator<Item = &str> {
    with.iter().filter_map(|item| match item {
        WithItem::Table { name, .. } => Some(name.as_str()),
        WithItem::Expr(_) => None,
    })
}

//! Statements that change a table: ALTER, COMMENT ON, RENAME and EXCHANGE.

use headrace_columns::Result;
use sqlparser::tokenizer::Token;

use super::{Parser, is_one_of};
use crate::ast::*;

const ELEMENT_KINDS: &[(&str, ElementKind)] = &[
    ("COLUMN", ElementKind::Column),
    ("INDEX", ElementKind::Index),
    ("PROJECTION", ElementKind::Projection),
    ("CONSTRAINT", ElementKind::Constraint),
];

const PROPERTIES: &[(&str, ColumnProperty)] = &[
    ("DEFAULT", ColumnProperty::Default),
    ("MATERIALIZED", ColumnProperty::Materialized),
    ("ALIAS", ColumnProperty::Alias),
    ("CODEC", ColumnProperty::Codec),
    ("COMMENT", ColumnProperty::Comment),
    ("TTL", ColumnProperty::Ttl),
];

const TRANSFERS: &[(&str, Transfer)] = &[
    ("ATTACH PARTITION", Transfer::Attach),
    ("REPLACE PARTITION", Transfer::Replace),
    ("MOVE PARTITION", Transfer::Move),
];

const VERBS: &str = "ADD ALTER APPLY ATTACH CLEAR COMMENT DELETE DETACH DROP FETCH FORGET FREEZE MATERIALIZE MODIFY MOVE \
    REMOVE RENAME REPLACE RESET REWRITE UNFREEZE UPDATE";

pub(super) fn altering(table: TableName, commands: Vec<AlterCommand>) -> StatementKind {
    StatementKind::Alter(Box::new(Alter { table, if_exists: false, commands }))
}

impl Parser<'_> {
    pub(super) fn alter(&mut self) -> Result<StatementKind> {
        self.refuse(&["DATABASE"])?;
        self.keywords("TEMPORARY");
        if !self.keywords("TABLE") && !self.keywords("VIEW") {
            return Err(self.unknown_object("ALTER"));
        }
        let if_exists = self.keywords("IF EXISTS");
        let table = self.changed_table()?;
        if self.keywords("RENAME TO") {
            let mut new = self.table_name()?;
            new.database = new.database.or_else(|| table.database.clone());
            return Ok(StatementKind::RenameTables { pairs: vec![(table, new)], exchange: false });
        }
        let commands = |parser: &mut Self| match parser.at(&Token::LParen) {
            true => parser.parenthesized(Self::alter_commands),
            false => parser.alter_commands(),
        };
        Ok(StatementKind::Alter(Box::new(Alter { table, if_exists, commands: self.list(commands)?.concat() })))
    }

    /// `COMMENT ON TABLE t IS '…'`, or `ON COLUMN t.c`.
    pub(super) fn comment_on(&mut self) -> Result<StatementKind> {
        let is_column = self.choice(&[("ON TABLE", false), ("ON COLUMN", true)]);
        let is_column = is_column.ok_or_else(|| self.expected("ON TABLE or ON COLUMN"))?;
        let span = self.span();
        let mut parts = self.name_parts()?;
        let column = parts.pop_if(|_| is_column);
        let (Some(name), database, None) = (parts.pop(), parts.pop(), parts.pop()) else {
            return Err(self.expected("the name of a table"));
        };
        self.expect_keywords("IS")?;
        let comment = if self.keywords("NULL") { String::new() } else { self.string()? };
        let command = match column {
            None => AlterCommand::ModifyComment(comment),
            Some(name) => {
                let column = ColumnDef { comment: Some(comment), ..ColumnDef::named(name.clone()) };
                let change = ElementChange::Modify(Box::new(column), None);
                AlterCommand::Change { kind: ElementKind::Column, name, if_exists: false, change }
            }
        };
        Ok(altering(TableName { database, name, span }, vec![command]))
    }

    pub(super) fn rename(&mut self) -> Result<StatementKind> {
        if self.keywords("DATABASE") {
            let name = self.name()?;
            self.expect_keywords("TO")?;
            return Ok(StatementKind::RenameDatabase { name, to: self.name()? });
        }
        self.choice(&[("TABLE", ()), ("DICTIONARY", ())]);
        Ok(StatementKind::RenameTables { pairs: self.list(|parser| parser.table_pair("TO"))?, exchange: false })
    }

    pub(super) fn exchange(&mut self) -> Result<StatementKind> {
        self.choice(&[("TABLES", ()), ("DICTIONARIES", ())]).ok_or_else(|| self.expected("TABLES"))?;
        Ok(StatementKind::RenameTables { pairs: self.list(|parser| parser.table_pair("AND"))?, exchange: true })
    }

    fn table_pair(&mut self, link: &str) -> Result<(TableName, TableName)> {
        let first = self.table_name()?;
        self.expect_keywords(link)?;
        Ok((first, self.changed_table()?))
    }

    pub(super) fn changed_table(&mut self) -> Result<TableName> {
        let table = self.table_name()?;
        self.refuse(&["ON CLUSTER"]).map(|()| table)
    }

    fn alter_command(&mut self) -> Result<AlterCommand> {
        if let Some(transfer) = self.choice(TRANSFERS) {
            let partition = self.partition()?;
            if !self.keywords(if transfer == Transfer::Move { "TO TABLE" } else { "FROM" }) {
                return Err(self.unsupported("Moving a partition other than between tables"));
            }
            return Ok(AlterCommand::TransferPartition { transfer, partition, other: self.table_name()? });
        }
        if is_one_of(self.text(0), "ALTER CLEAR COMMENT DROP MATERIALIZE MODIFY RENAME")
            && let Some(&(_, kind)) = ELEMENT_KINDS.iter().find(|(word, _)| self.is_keyword(1, word))
        {
            let verb = self.advance().to_ascii_uppercase();
            self.advance();
            return self.change_command(&verb, kind);
        }
        let names_no_column = is_one_of(self.text(1), "PARTITION PART DETACHED STATISTICS");
        if is_one_of(self.text(0), "ALTER DROP RENAME") && !names_no_column {
            let verb = self.advance().to_ascii_uppercase();
            return self.change_command(&verb, ElementKind::Column);
        }
        Ok(if self.keywords("UPDATE") {
            self.update_command()?
        } else if self.keywords("DELETE") {
            self.delete_command()?
        } else if self.keywords("MODIFY ORDER BY") {
            AlterCommand::ModifyOrderBy(self.sorting_key()?)
        } else if self.keywords("MODIFY SETTING") {
            AlterCommand::ModifySettings(self.settings()?)
        } else if self.keywords("RESET SETTING") {
            AlterCommand::ModifySettings(self.list(|parser| Ok(Setting { name: parser.name()?, value: None }))?)
        } else if self.keywords("MODIFY TTL") {
            AlterCommand::ModifyTtl(self.ttl_rules()?)
        } else if self.keywords("REMOVE TTL") {
            AlterCommand::ModifyTtl(Vec::new())
        } else if self.keywords("MATERIALIZE TTL") {
            AlterCommand::MaterializeTtl
        } else if self.keywords("MODIFY QUERY") {
            AlterCommand::ModifyQuery(self.query()?)
        } else if self.keywords("MODIFY COMMENT") {
            AlterCommand::ModifyComment(self.string()?)
        } else if self.keywords("DROP PARTITION") {
            AlterCommand::DropPartition(self.partition()?)
        } else if self.keywords("DROP PART") {
            AlterCommand::DropPartition(Partition::Part(self.string()?))
        } else if is_one_of(self.text(0), VERBS) && self.is_word(1) {
            return Err(self.unsupported(&format!("ALTER {} {}", self.text(0), self.text(1)).to_ascii_uppercase()));
        } else {
            return Err(self.expected("ADD, DROP, RENAME, MODIFY, CLEAR, UPDATE or DELETE"));
        })
    }

    /// One command, or several where a new column has constraints.
    fn alter_commands(&mut self) -> Result<Vec<AlterCommand>> {
        if !self.at_keywords("ADD") || self.at_keywords("ADD STATISTICS") {
            return Ok(vec![self.alter_command()?]);
        }
        self.advance();
        if !self.at_keywords("CONSTRAINT") && self.at_table_constraint() {
            return Ok(vec![AlterCommand::Add { element: Box::new(self.table_constraint()?), if_not_exists: false }]);
        }
        let kind = self.choice(ELEMENT_KINDS).unwrap_or(ElementKind::Column);
        let if_not_exists = self.keywords("IF NOT EXISTS");
        let mut constraints = Vec::new();
        let element = match kind {
            ElementKind::Column => TableElement::Column(self.typed_column_def(&mut constraints)?, self.place()?),
            ElementKind::Index => TableElement::Index(self.index_def()?),
            ElementKind::Projection => TableElement::Projection(self.projection_def()?),
            ElementKind::Constraint => self.name().and_then(|name| self.constraint_named(name))?,
        };
        // FIRST and AFTER matter only for columns, so here they are ignored.
        self.place()?;
        let add = |element| AlterCommand::Add { element: Box::new(element), if_not_exists };
        Ok([element].into_iter().chain(constraints).map(add).collect())
    }

    /// What follows `ALTER COLUMN name`.
    fn column_change(&mut self, mut column: ColumnDef) -> Result<ElementChange> {
        if let Some(is_nullable) = self.choice(&[("DROP NOT NULL", true), ("SET NOT NULL", false)]) {
            return Ok(ElementChange::Nullable(is_nullable));
        }
        if self.keywords("DROP DEFAULT") {
            return Ok(ElementChange::Remove(ColumnProperty::Default));
        }
        if let Some(expr) = self.after("SET DEFAULT", Self::expr)? {
            column.default = Some(ColumnDefault { kind: DefaultKind::Default, expr, dialect: None });
        } else {
            self.keywords("SET DATA");
            self.expect_keywords("TYPE")?;
            let data_type = self.type_name()?;
            if let Some(value) = self.after("USING", Self::expr)? {
                return Ok(ElementChange::Convert(data_type, value));
            }
            column.data_type = Some(data_type);
        }
        Ok(ElementChange::Modify(Box::new(column), self.place()?))
    }

    fn change_command(&mut self, verb: &str, kind: ElementKind) -> Result<AlterCommand> {
        let if_exists = self.keywords("IF EXISTS");
        if kind != ElementKind::Column && !is_one_of(verb, "DROP CLEAR MATERIALIZE") {
            return Err(self.unsupported(&format!("{verb} of anything but a column")));
        }
        let mut column = match verb {
            "MODIFY" => self.unconstrained_column_def()?,
            _ => ColumnDef::named(self.dotted_name()?),
        };
        let name = column.name.clone();
        let change = match verb {
            "DROP" => {
                self.cascade();
                ElementChange::Drop
            }
            "ALTER" => self.column_change(column)?,
            "CLEAR" => ElementChange::Clear(self.in_partition()?),
            "MATERIALIZE" => ElementChange::Materialize(self.in_partition()?),
            "RENAME" => ElementChange::Rename(self.expect_keywords("TO").and_then(|()| self.dotted_name())?),
            "MODIFY" if self.keywords("REMOVE") => {
                ElementChange::Remove(self.choice(PROPERTIES).ok_or_else(|| self.expected("DEFAULT or COMMENT"))?)
            }
            _ => {
                if verb == "COMMENT" {
                    column.comment = Some(self.string()?);
                }
                ElementChange::Modify(Box::new(column), self.place()?)
            }
        };
        Ok(AlterCommand::Change { kind, name, if_exists, change })
    }

    fn place(&mut self) -> Result<Option<ColumnPlace>> {
        if self.keywords("FIRST") {
            return Ok(Some(ColumnPlace::First));
        }
        Ok(self.after("AFTER", Self::dotted_name)?.map(ColumnPlace::After))
    }

    fn update_command(&mut self) -> Result<AlterCommand> {
        let assignments = self.list(|parser| {
            let name = parser.dotted_name()?;
            parser.expect(&Token::Eq)?;
            Ok((name, parser.expr()?))
        })?;
        Ok(AlterCommand::Update { assignments, partition: self.in_partition()?, condition: self.changed_rows()? })
    }

    fn delete_command(&mut self) -> Result<AlterCommand> {
        Ok(AlterCommand::Delete { partition: self.in_partition()?, condition: self.changed_rows()? })
    }

    fn changed_rows(&mut self) -> Result<Expr> {
        self.expect_keywords("WHERE")?;
        self.aliased_expr()
    }

    pub(super) fn in_partition(&mut self) -> Result<Partition> {
        Ok(self.after("IN PARTITION", Self::partition)?.unwrap_or(Partition::All))
    }

    pub(super) fn partition(&mut self) -> Result<Partition> {
        if self.keywords("ALL") {
            return Ok(Partition::All);
        }
        if self.keywords("ID") { self.string().map(Partition::Id) } else { self.expr().map(Partition::Value) }
    }
}

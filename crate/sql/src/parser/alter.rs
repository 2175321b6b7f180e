//! Statements that change a table: ALTER, DELETE, UPDATE, RENAME and EXCHANGE.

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
];

const TRANSFERS: &[(&str, Transfer)] = &[
    ("ATTACH PARTITION", Transfer::Attach),
    ("REPLACE PARTITION", Transfer::Replace),
    ("MOVE PARTITION", Transfer::Move),
];

const VERBS: &str = "ADD ALTER APPLY ATTACH CLEAR COMMENT DELETE DETACH DROP FETCH FORGET FREEZE MATERIALIZE MODIFY MOVE \
    REMOVE RENAME REPLACE RESET REWRITE UNFREEZE UPDATE";

fn altering(table: TableName, commands: Vec<AlterCommand>) -> StatementKind {
    StatementKind::Alter(Box::new(Alter { table, commands }))
}

impl Parser<'_> {
    pub(super) fn alter(&mut self) -> Result<StatementKind> {
        self.refuse(&["DATABASE"])?;
        self.keywords("TEMPORARY");
        if !self.keywords("TABLE") {
            return Err(self.unknown_object("ALTER"));
        }
        let table = self.changed_table()?;
        let command = |parser: &mut Self| match parser.at(&Token::LParen) {
            true => parser.parenthesized(Self::alter_command),
            false => parser.alter_command(),
        };
        Ok(altering(table, self.list(command)?))
    }

    pub(super) fn delete_from(&mut self) -> Result<StatementKind> {
        self.expect_keywords("FROM")?;
        Ok(altering(self.changed_table()?, vec![self.delete_command()?]))
    }

    pub(super) fn update(&mut self) -> Result<StatementKind> {
        let table = self.changed_table()?;
        self.expect_keywords("SET")?;
        Ok(altering(table, vec![self.update_command()?]))
    }

    pub(super) fn rename(&mut self) -> Result<StatementKind> {
        self.refuse(&["DICTIONARY"])?;
        if self.keywords("DATABASE") {
            let name = self.name()?;
            self.expect_keywords("TO")?;
            return Ok(StatementKind::RenameDatabase { name, to: self.name()? });
        }
        self.keywords("TABLE");
        Ok(StatementKind::RenameTables { pairs: self.list(|parser| parser.table_pair("TO"))?, exchange: false })
    }

    pub(super) fn exchange(&mut self) -> Result<StatementKind> {
        self.expect_keywords("TABLES")?;
        Ok(StatementKind::RenameTables { pairs: self.list(|parser| parser.table_pair("AND"))?, exchange: true })
    }

    fn table_pair(&mut self, link: &str) -> Result<(TableName, TableName)> {
        let first = self.table_name()?;
        self.expect_keywords(link)?;
        Ok((first, self.changed_table()?))
    }

    fn changed_table(&mut self) -> Result<TableName> {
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
        if is_one_of(self.text(0), "ADD ALTER CLEAR COMMENT DROP MATERIALIZE MODIFY RENAME")
            && let Some(&(_, kind)) = ELEMENT_KINDS.iter().find(|(word, _)| self.is_keyword(1, word))
        {
            let verb = self.advance().to_ascii_uppercase();
            self.advance();
            return if verb == "ADD" { self.add_command(kind) } else { self.change_command(&verb, kind) };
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

    fn add_command(&mut self, kind: ElementKind) -> Result<AlterCommand> {
        let if_not_exists = self.keywords("IF NOT EXISTS");
        let element = match kind {
            ElementKind::Column => TableElement::Column(self.typed_column_def(&mut Vec::new())?, self.place()?),
            ElementKind::Index => TableElement::Index(self.index_def()?),
            ElementKind::Projection => TableElement::Projection(self.projection_def()?),
            ElementKind::Constraint => TableElement::Constraint(self.constraint_def()?),
        };
        // Only the order of columns means anything.
        self.place()?;
        Ok(AlterCommand::Add { element: Box::new(element), if_not_exists })
    }

    fn change_command(&mut self, verb: &str, kind: ElementKind) -> Result<AlterCommand> {
        let if_exists = self.keywords("IF EXISTS");
        if kind != ElementKind::Column && !is_one_of(verb, "DROP CLEAR MATERIALIZE") {
            return Err(self.unsupported(&format!("{verb} of anything but a column")));
        }
        let mut column = match verb {
            "MODIFY" => self.column_def(&mut Vec::new())?,
            _ => ColumnDef::named(self.dotted_name()?),
        };
        let name = column.name.clone();
        let change = match verb {
            "DROP" => ElementChange::Drop,
            "CLEAR" => ElementChange::Clear(self.in_partition()?),
            "MATERIALIZE" => ElementChange::Materialize(self.in_partition()?),
            "RENAME" => ElementChange::Rename(self.expect_keywords("TO").and_then(|()| self.dotted_name())?),
            "MODIFY" if self.keywords("REMOVE") => {
                ElementChange::Remove(self.choice(PROPERTIES).ok_or_else(|| self.expected("DEFAULT or COMMENT"))?)
            }
            _ => {
                match verb {
                    "COMMENT" => column.comment = Some(self.string()?),
                    "ALTER" => column.data_type = Some(self.expect_keywords("TYPE").and_then(|()| self.type_name())?),
                    _ => {}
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

    fn in_partition(&mut self) -> Result<Partition> {
        Ok(self.after("IN PARTITION", Self::partition)?.unwrap_or(Partition::All))
    }

    pub(super) fn partition(&mut self) -> Result<Partition> {
        if self.keywords("ALL") {
            return Ok(Partition::All);
        }
        if self.keywords("ID") { self.string().map(Partition::Id) } else { self.expr().map(Partition::Value) }
    }
}

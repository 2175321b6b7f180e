//! How one call coordinates with the other sessions: its turn to write, its receipt, and the copying of its commits.

use std::cell::Cell;
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use headrace_columns::Result;
use headrace_pipeline::memory::without_limit;
use headrace_sql::ast::{Statement, StatementKind};
use headrace_storage::Catalog;

use super::Member;
use super::receipts::{Receipt, Receipts};
use super::state::{Verdict, has_same_state};
use crate::access::{Use, Write, writes_of};
use crate::session::Session;

pub(crate) struct Claim {
    member: Rc<Member>,
    number: u64,
    /// The receipt that a commit would store for the call now.
    receipt: Cell<Receipt>,
}

fn may_write(statement: &Statement) -> bool {
    !matches!(statement.kind, StatementKind::Set(_) | StatementKind::Use(_)) && !writes_of(statement).is_empty()
}

/// Whether it changes more than the session's own state and temporary tables.
fn is_shared_write(statement: &Statement, session: &Session) -> bool {
    let is_temporary = |write: &Write| match write {
        Write::Table(name) => session.catalog.database_of(name, &session.database) == Catalog::TEMPORARY,
        _ => false,
    };
    match &statement.kind {
        StatementKind::CreateTable(create) if !create.temporary => true,
        StatementKind::CreateView(create) if !create.temporary => true,
        _ => may_write(statement) && !writes_of(statement).iter().all(is_temporary),
    }
}

/// Whether all that comes of it is in the database's files.
fn is_plain_write(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Insert(insert) => insert.returning.is_empty(),
        StatementKind::Change(change) => change.returning.is_empty(),
        StatementKind::CreateTable(create) => !create.temporary,
        StatementKind::CreateView(create) => !create.temporary,
        _ => may_write(statement),
    }
}

impl Claim {
    /// `call` is the embedder's number for the call.
    pub fn new(member: &Rc<Member>, call: u32, may_write: bool) -> Claim {
        let number = {
            let peers = &mut *member.peers.borrow_mut();
            peers.last_claim += 1;
            peers.last_claim
        };
        let receipt = Cell::new(Receipt { call, statements: 1, is_whole: true, rows: [0; 2] });
        let claim = Claim { member: member.clone(), number, receipt };
        member.claims.borrow_mut().extend(may_write.then_some(number));
        claim
    }

    /// How many of a script's statements there are up to its last write.
    pub fn span_of(statements: &[Statement]) -> usize {
        statements.iter().rposition(may_write).map_or(0, |last| last + 1)
    }

    /// The call will write no more.
    pub fn release(&self) {
        if self.member.claims.borrow_mut().remove(&self.number) {
            self.member.wake_writers();
        }
    }

    /// Waits until no other session has an earlier write or an open transaction.
    pub async fn turn(&self) {
        poll_fn(|task| {
            let is_ahead = |other: &Rc<Member>| {
                other.has_transaction() || other.claims.borrow().first().is_some_and(|&first| first < self.number)
            };
            if self.member.has_transaction() || !self.member.others().iter().any(is_ahead) {
                return Poll::Ready(());
            }
            self.member.peers.borrow_mut().waiting.insert(self.number, task.waker().clone());
            Poll::Pending
        })
        .await;
    }

    /// Checks a statement, and waits for its turn if it needs one. False means that it has nothing left to do.
    pub async fn admit(&self, statement: &Statement, used: &Use<'_>, session: Session) -> Result<bool> {
        let is_admitted = self.check(Some(statement), used, &session)?;
        if is_admitted && is_shared_write(statement, &session) {
            drop(session);
            self.turn().await;
        }
        Ok(is_admitted)
    }

    /// Fails what needs a transaction or a temporary table that went with an earlier engine.
    pub fn check(&self, statement: Option<&Statement>, used: &Use<'_>, session: &Session) -> Result<bool> {
        let losses = &mut *self.member.losses.borrow_mut();
        if losses.is_empty() {
            return Ok(true);
        }
        let before = losses.clone();
        let verdict = losses.judge(statement, used, session);
        if *losses != before {
            self.member.note_change_by(self.receipt.get().call);
        }
        verdict.map(|verdict| verdict == Verdict::Run)
    }

    /// The next commit is that of the last of these statements. `is_all` says that the script has no more.
    pub fn reach(&self, statements: &[Statement], is_all: bool) {
        let is_whole = is_all && statements.iter().all(is_plain_write);
        self.receipt.set(Receipt { statements: statements.len() as u32, is_whole, ..self.receipt.get() });
    }

    pub fn count_rows(&self, added: u64, skipped: u64) {
        self.receipt.set(Receipt { rows: [added, skipped], ..self.receipt.get() });
    }

    /// The receipts as they are once this commit is on the disk, which makes the whole of the other calls too.
    pub fn receipts_after(&self, before: &Session, after: &Session, other_calls: &[u32]) -> Receipts {
        let mut receipts = self.member.peers.borrow().receipts.clone();
        if after.transaction.is_none()
            && let Some(key) = self.member.key
        {
            let ledger = receipts.0.entry(key).or_default();
            ledger.add(self.receipt.get(), before.transaction.is_some());
            for &call in other_calls {
                ledger.add(Receipt { call, statements: 1, is_whole: true, rows: [0; 2] }, false);
            }
        }
        receipts
    }

    /// Keeps this session's share of them. Those of the others may have been forgotten meanwhile.
    pub fn keep(&self, mut receipts: Receipts) {
        if let Some((key, ledger)) = self.member.key.and_then(|key| receipts.0.remove_entry(&key)) {
            without_limit(|| self.member.peers.borrow_mut().receipts.0.insert(key, ledger));
        }
    }

    /// Passes each change of the session on to the other sessions.
    pub fn publish(&self, before: &Session, after: &Session) {
        self.member.publish(before.committed_catalog(), after.committed_catalog());
        if self.member.key.is_some() && !has_same_state(before, after) {
            self.member.note_change_by(self.receipt.get().call);
        }
        if before.transaction.is_some() && after.transaction.is_none() {
            self.member.wake_writers();
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.member.peers.borrow_mut().waiting.remove(&self.number);
        self.release();
    }
}

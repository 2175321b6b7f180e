//! Which calls have been applied. Receipts are stored with each commit, so that when an engine ends without having
//! answered, the next one can tell a session which of its calls to send again.

use std::collections::BTreeMap;
use std::rc::Rc;

/// The most receipts of one session. A receipt is dropped when the caller has its answer, so only a burst of writes has
/// more.
const MOST_RECEIPTS: usize = 32;
const RECEIPT_NUMBERS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Receipt {
    pub call: u32,
    /// How many of its statements have been applied.
    pub statements: u32,
    /// Nothing is left of the call: no statement, no rows to return and no change of the session.
    pub is_whole: bool,
    /// The rows that a load has added and skipped.
    pub rows: [u64; 2],
}

/// The receipts of one session.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ledger {
    /// The highest call that has committed.
    pub latest: u32,
    /// A lower call may have been applied without having a receipt.
    pub certain_from: u32,
    pub receipts: Vec<Receipt>,
}

impl Ledger {
    pub(super) fn add(&mut self, receipt: Receipt, ends_transaction: bool) {
        self.latest = self.latest.max(receipt.call);
        if ends_transaction {
            self.certain_from = self.certain_from.max(receipt.call);
        }
        self.receipts.retain(|older| older.call != receipt.call);
        self.receipts.push(receipt);
        if self.receipts.len() > MOST_RECEIPTS {
            self.certain_from = self.certain_from.max(self.receipts.remove(0).call.saturating_add(1));
        }
    }
}

/// The ledger of each session, by the session's key.
#[derive(Clone, Default)]
pub(crate) struct Receipts(pub(super) BTreeMap<u64, Ledger>);

impl Receipts {
    pub fn encode(&self) -> Rc<[u64]> {
        let mut numbers = Vec::new();
        for (&key, ledger) in &self.0 {
            numbers.extend([key, ledger.latest.into(), ledger.certain_from.into(), ledger.receipts.len() as u64]);
            for receipt in &ledger.receipts {
                numbers.extend([receipt.call, receipt.statements, receipt.is_whole.into()].map(u64::from));
                numbers.extend(receipt.rows);
            }
        }
        numbers.into()
    }

    pub(super) fn decode(mut numbers: &[u64]) -> Receipts {
        let mut ledgers = BTreeMap::new();
        while let Some((&[key, latest, certain_from, count], rest)) = numbers.split_first_chunk() {
            let receipt_of = |fields: &[u64]| Receipt {
                call: fields[0] as u32,
                statements: fields[1] as u32,
                is_whole: fields[2] == 1,
                rows: [fields[3], fields[4]],
            };
            let receipts: Vec<Receipt> =
                rest.chunks_exact(RECEIPT_NUMBERS).take(count as usize).map(receipt_of).collect();
            numbers = &rest[RECEIPT_NUMBERS * receipts.len()..];
            ledgers.insert(key, Ledger { latest: latest as u32, certain_from: certain_from as u32, receipts });
        }
        Receipts(ledgers)
    }
}

//! What analysis must wait for, and the record of what it has got.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;

use headrace_columns::{Block, Result, error};
use headrace_formats::Input;

use super::Analyzer;
use crate::plan::QueryPlan;

#[derive(Clone)]
pub(crate) enum Answer {
    Rows(Block),
    File(Arc<dyn Input>),
    Blocks(Vec<Block>),
}

pub(crate) enum Prerequisite {
    Rows(Box<QueryPlan>),
    Other(Pin<Box<dyn Future<Output = Result<Answer>>>>),
}

/// Questions are numbered as they come up. Every pass asks the same ones in the same order, and gets one further.
#[derive(Default)]
pub(crate) struct Answers {
    /// With each answer, the number of the first question after those that arose inside this one.
    known: HashMap<usize, (Result<Answer>, usize)>,
    next: usize,
    open: Option<(Prerequisite, Question)>,
}

pub(crate) struct Question {
    number: usize,
    next: usize,
}

impl Answers {
    /// Ends a pass. Its result stands only if this gives nothing.
    pub fn take_open(&mut self) -> Option<(Prerequisite, Question)> {
        self.next = 0;
        self.open.take()
    }

    /// A failure is an answer too: it may lie in a branch that the query never takes.
    pub fn record(&mut self, question: Question, answer: Result<Answer>) {
        self.known.insert(question.number, (answer, question.next));
    }
}

impl Analyzer<'_> {
    /// The recorded answer. Otherwise `prepare` runs: where it gives a prerequisite the pass ends with an error,
    /// and where it gives none so does this.
    pub fn ask(&mut self, prepare: impl FnOnce(&mut Self) -> Result<Option<Prerequisite>>) -> Result<Option<Answer>> {
        let number = self.answers.next;
        if let Some((answer, next)) = self.answers.known.get(&number) {
            self.answers.next = *next;
            return answer.clone().map(Some);
        }
        self.answers.next += 1;
        if self.answers.open.is_none() {
            let Some(prerequisite) = prepare(self)? else { return Ok(None) };
            self.answers.open.get_or_insert((prerequisite, Question { number, next: self.answers.next }));
        }
        Err(error!(LOGICAL_ERROR, "Analysis went on without its prerequisite"))
    }

    /// Numbers the subquery that is about to be asked for, for the name of its column.
    pub(super) fn questions_asked(&self) -> usize {
        self.answers.next
    }
}

//! What a call holds from when it is queued until it ends, and how each of its statements is run with that.

use std::cell::Cell;

use headrace_columns::Result;
use headrace_pipeline::ExecutionContext;
use headrace_planner::Context;
use headrace_sql::ast::Statement;

use crate::access::Use;
use crate::call::Outbox;
use crate::commits::Committer;
use crate::output::Output;
use crate::queue::Ticket;
use crate::request::{Request, context_of};
use crate::restart::with_modules;
use crate::saved::SharedStore;
use crate::sharing::Claim;

pub(crate) struct RunningCall {
    pub ticket: Ticket,
    pub execution: ExecutionContext,
    pub claim: Claim,
    pub outbox: Outbox,
    pub store: SharedStore,
}

impl RunningCall {
    /// Runs one statement, or the work of a call that has no SQL. `work` is called again if it lacked a module.
    pub async fn run(
        &self,
        used: &Use<'_>,
        request: &Request,
        statement: Option<&Statement>,
        is_last: bool,
        work: &impl AsyncFn(&Context, &Committer<'_>, &Output<'_>) -> Result<()>,
    ) -> Result<()> {
        let RunningCall { ticket, execution, claim, outbox, store } = self;
        let has_committed = &Cell::new(false);
        let attempt = async || {
            // Other sessions may have committed meanwhile.
            let context = &context_of(ticket.turn(used).await, request, statement, execution)?;
            let committer = Committer { context, ticket, claim, store, batch: None, has_committed };
            let format = statement.and_then(|statement| statement.format.clone());
            work(context, &committer, &Output { context, outbox, format, is_last }).await
        };
        with_modules(execution, outbox, has_committed, &|| Box::pin(attempt())).await
    }
}

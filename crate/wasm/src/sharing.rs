//! The sessions of a shared database, and what they need to go on in another tab's engine.

use std::sync::Arc;

use headrace_columns::modules;
use headrace_interpreter::{Ledger, Receipt, SessionState};
use headrace_pipeline::memory::without_limit;
use wasm_bindgen::prelude::*;

use crate::Database;
use crate::database::{from_js, guarded};
use crate::failure::to_js;

/// `SessionState` in web/src/protocol.ts.
type PackedState = (Vec<(String, String)>, String, Vec<String>, bool);

#[wasm_bindgen]
impl Database {
    /// Another session. `key` is also its number for the embedder.
    pub fn session(&self, key: f64, keeps_receipts: bool, state: JsValue) -> Result<Database, JsValue> {
        // A full database must still let a tab in.
        without_limit(|| {
            guarded(|| {
                let (settings, database, temporary_tables, has_transaction): PackedState = from_js(state)?;
                let state = SessionState { settings, database, temporary_tables, has_transaction };
                let host = Arc::new(self.host.for_session(key));
                let engine = modules::Storage::run(|| {
                    self.engine.session(host.clone(), keeps_receipts.then_some(key as u64), state)
                })?;
                Ok(Database { engine, host })
            })
        })
    }

    /// Pairs of a session's key and its `Ledger`, as web/src/protocol.ts has it.
    pub fn ledgers(&self) -> JsValue {
        let packed = |(key, ledger): (u64, Ledger)| {
            let packed = |it: &Receipt| (it.call, it.statements, it.is_whole, it.rows[0] as f64, it.rows[1] as f64);
            let receipts: Vec<_> = ledger.receipts.iter().map(packed).collect();
            (key as f64, (ledger.latest, ledger.certain_from, receipts))
        };
        without_limit(|| {
            to_js(&modules::Storage::run(|| self.engine.ledgers().into_iter().map(packed).collect::<Vec<_>>()))
        })
    }

    #[wasm_bindgen(js_name = forgetSession)]
    pub fn forget_session(&self, key: f64) {
        self.engine.forget_session(key as u64);
    }

    #[wasm_bindgen(js_name = forgetCall)]
    pub fn forget_call(&self, call: u32) {
        self.engine.forget_call(call);
    }

    #[wasm_bindgen(js_name = stateChangedBy)]
    pub fn state_changed_by(&self, call: u32) -> JsValue {
        without_limit(|| match modules::Storage::run(|| self.engine.state_changed_by(call)) {
            Some(state) => to_js(&(state.settings, state.database, state.temporary_tables, state.has_transaction)),
            None => JsValue::UNDEFINED,
        })
    }
}

//! Errors as JavaScript receives them.

use headrace_columns::Error;
use serde::Serialize;
use wasm_bindgen::JsValue;

#[derive(Serialize)]
pub struct Failure {
    code: u16,
    r#type: &'static str,
    message: String,
    /// In UTF-16 units, as JavaScript counts.
    span: Option<[usize; 2]>,
}

impl Failure {
    pub fn new(error: &Error, sql: &str) -> Failure {
        let units = |offset: u32| Some(sql.get(..offset as usize)?.encode_utf16().count());
        let span = error.span().and_then(|span| Some([units(span.start)?, units(span.end)?]));
        Failure { code: error.code().number, r#type: error.code().name, message: error.message().into(), span }
    }
}

pub fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_or_else(JsValue::from)
}

//! The order of a language, from the browser's `Intl.Collator`.

use headrace_columns::{CompactSort, Result, error};
use headrace_pipeline::memory::without_limit;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Intl)]
    type Collator;

    #[wasm_bindgen(constructor, catch, js_namespace = Intl)]
    fn new(locale: &str) -> Result<Collator, JsValue>;

    #[wasm_bindgen(static_method_of = Collator, js_name = supportedLocalesOf, js_namespace = Intl)]
    fn supported(locale: &str) -> js_sys::Array;

    #[wasm_bindgen(method)]
    fn compare(this: &Collator, a: &JsValue, b: &JsValue) -> i32;
}

pub fn ranks(texts: &[&str], locale: &str) -> Result<Vec<u32>> {
    let mut order: Vec<usize> = (0..texts.len()).collect();
    let mut ranks = vec![0; texts.len()];
    // An allocation that fails must not unwind through JavaScript.
    without_limit(|| {
        // A browser takes a language that it does not know for its own.
        let collator = match Collator::new(locale) {
            Ok(collator) if Collator::supported(locale).length() > 0 => Some(collator),
            _ => None,
        };
        let collator =
            collator.ok_or_else(|| error!(BAD_ARGUMENTS, "There is no collation for the locale '{locale}'"))?;
        let texts: Vec<JsValue> = texts.iter().map(|&text| text.into()).collect();
        let compare = |a: usize, b: usize| collator.compare(&texts[a], &texts[b]).cmp(&0);
        order.compact_sort_by(|&a, &b| compare(a, b));
        for pair in order.windows(2) {
            ranks[pair[1]] = ranks[pair[0]] + u32::from(compare(pair[0], pair[1]).is_ne());
        }
        Ok(ranks)
    })
}

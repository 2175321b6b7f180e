//! Text indexes, whose options decide how full-text search functions read the indexed expression.

use headrace_columns::{Result, bail};
use headrace_functions::Expr;
use headrace_sql::ast;

use super::Typer;

#[derive(Clone)]
pub struct TextIndex {
    tokenizer: String,
    preprocessor: Option<ast::Lambda>,
}

impl Typer<'_> {
    /// Records a table's text index. The table's columns must be in scope.
    pub fn note_text_index(&mut self, index: &ast::IndexDef) -> Result<()> {
        let Some(tokenizer) = index.tokenizer() else { return Ok(()) };
        let parameters = vec![index.expr.column_name()];
        let preprocessor = index.option("preprocessor").map(|body| ast::Lambda { parameters, body: body.clone() });
        let indexed = self.resolve(&index.expr)?;
        self.text_indexes.insert(indexed, TextIndex { tokenizer, preprocessor });
        Ok(())
    }

    /// The arguments of a search, with what an index on the first implies.
    #[inline(never)]
    pub(super) fn with_text_index(&mut self, function: &str, mut args: Vec<Expr>) -> Result<Vec<Expr>> {
        let searches = matches!(
            function,
            "hasToken" | "hasAnyToken" | "hasAnyTokens" | "hasAllToken" | "hasAllTokens" | "hasPhrase" | "matchPhrase"
        );
        let index =
            if searches && args.len() == 2 { args.first().and_then(|text| self.text_indexes.get(text)) } else { None };
        let Some(TextIndex { tokenizer, preprocessor }) = index.cloned() else { return Ok(args) };
        if let Some(preprocessor) = &preprocessor {
            if !args[0].data_type().base().is_string() {
                bail!(NOT_IMPLEMENTED, "A text index with a preprocessor is implemented only for a string");
            }
            for arg in args.iter_mut().filter(|arg| arg.data_type().base().is_string()) {
                *arg = self.apply_lambda(preprocessor, vec![arg.clone()])?;
            }
        }
        args.extend((function != "hasToken" && tokenizer != "splitByNonAlpha").then(|| Expr::string(&tokenizer)));
        Ok(args)
    }
}

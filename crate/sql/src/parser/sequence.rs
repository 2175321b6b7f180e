//! CREATE SEQUENCE, and the columns that number their rows.

use headrace_columns::Result;

use super::Parser;
use crate::ast::*;

const SERIAL_TYPES: &[(&str, &str)] = &[("SMALLSERIAL", "Int16"), ("SERIAL", "Int32"), ("BIGSERIAL", "Int64")];

impl Parser<'_> {
    pub(super) fn sequence_options(&mut self) -> Result<SequenceOptions> {
        let mut options = SequenceOptions::default();
        loop {
            if self.keywords("START WITH") || self.keywords("START") {
                options.start = Some(self.whole_number()?);
            } else if self.keywords("INCREMENT BY") || self.keywords("INCREMENT") {
                options.increment = Some(self.whole_number()?);
            } else if self.keywords("MINVALUE") {
                options.min = Some(self.whole_number()?);
            } else if self.keywords("MAXVALUE") {
                options.max = Some(self.whole_number()?);
            } else if self.keywords("CACHE") {
                self.whole_number()?;
            } else if let Some(cycles) = self.choice(&[("CYCLE", true), ("NO CYCLE", false)]) {
                options.cycles = cycles;
            } else if !self.keywords("NO MINVALUE") && !self.keywords("NO MAXVALUE") {
                return Ok(options);
            }
        }
    }

    fn whole_number(&mut self) -> Result<i64> {
        let invalid = self.expected("a whole number");
        match self.signed_number()? {
            Literal::UInt(number) => number.try_into().map_err(|_| invalid),
            Literal::Int(number) => Ok(number),
            _ => Err(invalid),
        }
    }

    /// The integer type of SERIAL and its kin, if one comes next.
    pub(super) fn serial_type(&mut self) -> Option<TypeName> {
        self.choice(SERIAL_TYPES).map(|name| TypeName { name: name.into(), args: Vec::new() })
    }
}

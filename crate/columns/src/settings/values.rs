//! The kinds of value that a setting can have.

use crate::Value;
use crate::time::TimeZone;

pub(super) trait Setting {
    fn type_name(&self) -> &'static str;

    /// The error says what the value should have been.
    fn assign(&mut self, value: &Value) -> Result<(), String>;

    /// Text that `assign` accepts.
    fn text(&self) -> String;
}

fn whole_number(value: &Value) -> Option<u64> {
    match *value {
        Value::Float(number) => (number >= 0.0 && number.fract() == 0.0).then_some(number as u64),
        Value::String(_) => value.as_str()?.parse().ok(),
        _ => value.as_u64(),
    }
}

impl Setting for bool {
    fn type_name(&self) -> &'static str {
        "Bool"
    }

    fn assign(&mut self, value: &Value) -> Result<(), String> {
        let word = value.as_str().and_then(|text| text.to_ascii_lowercase().parse().ok());
        *self = word.or(whole_number(value).map(|number| number != 0)).ok_or("0 or 1")?;
        Ok(())
    }

    fn text(&self) -> String {
        u8::from(*self).to_string()
    }
}

impl Setting for u64 {
    fn type_name(&self) -> &'static str {
        "UInt64"
    }

    fn assign(&mut self, value: &Value) -> Result<(), String> {
        *self = whole_number(value).ok_or("a whole number, not negative")?;
        Ok(())
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Setting for f64 {
    fn type_name(&self) -> &'static str {
        "Seconds"
    }

    fn assign(&mut self, value: &Value) -> Result<(), String> {
        let seconds = match *value {
            Value::Float(number) => Some(number),
            Value::String(_) => value.as_bytes().and_then(crate::text::parse_f64),
            _ => value.as_u64().map(|whole| whole as f64),
        };
        *self = seconds.filter(|seconds| (0.0..f64::INFINITY).contains(seconds)).ok_or("seconds, not negative")?;
        Ok(())
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Setting for String {
    fn type_name(&self) -> &'static str {
        "String"
    }

    fn assign(&mut self, value: &Value) -> Result<(), String> {
        *self = value.as_str().ok_or("text")?.into();
        Ok(())
    }

    fn text(&self) -> String {
        self.clone()
    }
}

impl Setting for TimeZone {
    fn type_name(&self) -> &'static str {
        "Timezone"
    }

    fn assign(&mut self, value: &Value) -> Result<(), String> {
        let name = value.as_str().map(|name| if name.is_empty() { "UTC" } else { name });
        let zone = name.and_then(|name| TimeZone::named(name).ok()).ok_or("an IANA zone, such as 'Europe/Berlin'")?;
        *self = zone.with_explicit(false);
        Ok(())
    }

    fn text(&self) -> String {
        self.name().into()
    }
}

/// One of a few words. It holds the word as listed, in whatever case it was typed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    chosen: &'static str,
    options: &'static [&'static str],
}

impl Choice {
    /// The first option is the default.
    pub const fn of(options: &'static [&'static str]) -> Choice {
        Choice { chosen: options[0], options }
    }

    pub fn as_str(&self) -> &'static str {
        self.chosen
    }
}

impl Setting for Choice {
    fn type_name(&self) -> &'static str {
        "String"
    }

    fn assign(&mut self, value: &Value) -> Result<(), String> {
        let typed = value.as_str();
        let found = self.options.iter().find(|option| typed.is_some_and(|typed| typed.eq_ignore_ascii_case(option)));
        self.chosen = found.ok_or_else(|| format!("one of '{}'", self.options.join("', '")))?;
        Ok(())
    }

    fn text(&self) -> String {
        self.chosen.into()
    }
}

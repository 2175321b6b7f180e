//! The arguments of Dynamic, Variant and JSON.

use headrace_columns::json::{JsonReader, declared_type, is_below};
use headrace_columns::{CompactSort, DataType, JsonType, Result, bail, dynamic};
use headrace_sql::ast::TypeArg;

use super::{Arguments, resolve_type};

const MOST_TYPES: u64 = 254;
const MOST_PATHS: u64 = 10_000;

fn within(name: &str, value: u64, most: u64) -> Result<u64> {
    if value > most {
        bail!(BAD_ARGUMENTS, "{name} must be from 0 to {most}, not {value}");
    }
    Ok(value)
}

impl Arguments<'_> {
    pub(super) fn dynamic(&self) -> Result<DataType> {
        Ok(match &self.name.args[..] {
            [] => DataType::dynamic(),
            [TypeArg::Setting(name, most)] if name == "max_types" => {
                DataType::Dynamic(within(name, *most, MOST_TYPES)? as u8).make_nullable()
            }
            _ => return Err(self.expected(0, "max_types = number")),
        })
    }

    pub(super) fn variant(&self) -> Result<DataType> {
        let members =
            (0..self.name.args.len().max(1)).map(|position| self.data_type(position)).collect::<Result<Vec<_>>>()?;
        if let Some(member) = members.iter().find(|member| member.is_nullable()) {
            bail!(BAD_ARGUMENTS, "{member} cannot be inside a Variant, which has its own NULL");
        }
        if members.len() > MOST_TYPES as usize || members.iter().all(|member| *member == DataType::Nothing) {
            bail!(BAD_ARGUMENTS, "A Variant has from 1 to {MOST_TYPES} types");
        }
        members.iter().try_for_each(dynamic::check_packable)?;
        Ok(DataType::variant(&members))
    }

    pub(super) fn json(&self) -> Result<DataType> {
        let mut json = JsonType::new(
            self.settings.dialect.is_standard() || self.name.name.eq_ignore_ascii_case("jsonb"),
            self.settings.session_timezone.clone(),
        );
        for (position, arg) in self.name.args.iter().enumerate() {
            match arg {
                TypeArg::Setting(name, most) if name == "max_dynamic_paths" => {
                    json.max_paths = within(name, *most, MOST_PATHS)? as u32
                }
                TypeArg::Setting(name, most) if name == "max_dynamic_types" => {
                    json.max_types = within(name, *most, MOST_TYPES)? as u8
                }
                TypeArg::Named(path, _) if declared_type(&json, path.as_bytes()).is_some() => {
                    bail!(BAD_ARGUMENTS, "The path {path} has two types")
                }
                TypeArg::Named(path, name) => {
                    let path_type = resolve_type(name, self.settings)?;
                    dynamic::check_packable(&path_type)?;
                    let is_nullable = self.settings.dialect.is_standard() && super::is_standard_type_name(name);
                    json.typed_paths
                        .push((path.clone(), if is_nullable { path_type.make_nullable() } else { path_type }));
                }
                TypeArg::Skip(path) => json.skipped_paths.push(path.clone()),
                TypeArg::SkipPattern(pattern) => json.skipped_patterns.push(pattern.clone()),
                _ => {
                    return Err(
                        self.expected(position, "a path and its type, SKIP, max_dynamic_paths or max_dynamic_types")
                    );
                }
            }
        }
        json.typed_paths.compact_sort_by(|a, b| a.0.cmp(&b.0));
        json.skipped_paths.compact_sort();
        for (path, _) in &json.typed_paths {
            if json.skipped_paths.iter().any(|skipped| path == skipped || is_below(path.as_bytes(), skipped.as_bytes()))
            {
                bail!(BAD_ARGUMENTS, "The path {path} has a type, and is skipped");
            }
        }
        JsonReader::new(&json)?;
        Ok(json.into())
    }
}

//! Every function by name, with its line of the reference.

use std::collections::HashMap;
use std::ops::{Bound, RangeBounds};
use std::sync::LazyLock;

use headrace_columns::allocation_failure::without_limit;
use headrace_columns::{DataType, Dialect, Result, bail, error, modules};

use super::{Call, Role, TypedFunction};
use crate::Expr;
use crate::aggregate::{AggregateBinder, AggregateCall, BoundAggregate};

type ScalarBinder = dyn Fn(&mut Call<'_>) -> Result<Expr> + Send + Sync;
/// From the types of the arguments after the lambda, to the types of its parameters; given how many it declares.
type LambdaParameters = fn(&[DataType], usize) -> Result<Vec<DataType>>;

pub enum Binder {
    Scalar(Box<ScalarBinder>),
    Aggregate(Box<AggregateBinder>),
}

pub struct Definition {
    pub name: &'static str,
    pub aliases: Vec<&'static str>,
    pub family: &'static str,
    pub summary: &'static str,
    /// An expression, or a whole SELECT.
    pub example: &'static str,
    pub binder: Binder,
    /// Set for a function whose first argument may be a lambda.
    pub lambda_parameters: Option<LambdaParameters>,
    /// The spellings that may be typed in any letter case.
    pub any_case_names: Vec<&'static str>,
    /// The names that mean this function in the standard dialect, and another or none in ClickHouse's.
    pub standard_names: Vec<&'static str>,
    /// For an aggregate: the one that makes its result from its results for parts of the rows.
    pub(crate) merged_by: Option<&'static str>,
    role: Option<Role>,
    /// Whether its state is a few numbers, which are cheap to pass on and merge.
    pub(crate) has_small_state: bool,
    pub(crate) handles_nulls: bool,
    pub(crate) sees_low_cardinality: bool,
    pub(crate) takes_dynamic: bool,
    arity: (usize, usize),
}

impl Definition {
    pub fn alias(&mut self, alias: &'static str) -> &mut Self {
        self.aliases.push(alias);
        self
    }

    /// The name, or the alias given last, may be typed in any letter case.
    pub fn any_case(&mut self) -> &mut Self {
        self.any_case_names.push(self.aliases.last().unwrap_or(&self.name));
        self
    }

    /// In the standard dialect `name`, in any letter case, means this function. Only what a user types is looked up
    /// so: a binder that calls `name` gets ClickHouse's function.
    pub fn standard(&mut self, name: &'static str) -> &mut Self {
        self.standard_names.push(name);
        self
    }

    pub fn doc(&mut self, summary: &'static str, example: &'static str) -> &mut Self {
        (self.summary, self.example) = (summary, example);
        self
    }

    /// A NULL argument does not simply give NULL: the binder and its kernel see nullable types and columns.
    pub fn handles_nulls(&mut self) -> &mut Self {
        self.handles_nulls = true;
        self
    }

    /// The binder sees LowCardinality in its arguments' types, and its result type is left as it is.
    pub fn sees_low_cardinality(&mut self) -> &mut Self {
        self.sees_low_cardinality = true;
        self
    }

    /// The binder sees Dynamic and Variant arguments, as those that handle NULLs do. Others are bound for each type
    /// that the values turn out to have.
    pub fn takes_dynamic(&mut self) -> &mut Self {
        self.takes_dynamic = true;
        self
    }

    /// What the optimizer and pruning may take it to mean.
    pub fn role(&mut self, role: impl Into<Option<Role>>) -> &mut Self {
        self.role = role.into();
        self
    }

    pub fn merged_by(&mut self, aggregate: &'static str) -> &mut Self {
        self.merged_by = Some(aggregate);
        self
    }

    pub fn small_state(&mut self) -> &mut Self {
        self.has_small_state = true;
        self
    }

    pub fn takes_lambda(&mut self, parameters: LambdaParameters) -> &mut Self {
        self.lambda_parameters = Some(parameters);
        self
    }

    pub(crate) fn check_arity(&self, given: usize) -> Result<()> {
        let expected = match self.arity {
            (fewest, most) if (fewest..=most).contains(&given) => return Ok(()),
            (fewest, usize::MAX) => format!("at least {fewest}"),
            (fewest, most) if fewest == most => fewest.to_string(),
            (fewest, most) => format!("{fewest} to {most}"),
        };
        bail!(
            NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
            "The function {} got {given} arguments, and takes {expected}",
            self.name
        )
    }
}

/// The position of a function whose module is missing.
const RARE: usize = usize::MAX;
const ANY_CASE: &str = "~";
const STANDARD: &str = "!";

#[derive(Default)]
pub struct Registry {
    definitions: Vec<Definition>,
    by_name: HashMap<&'static str, usize>,
    by_lowercase_name: HashMap<String, usize>,
    by_standard_name: HashMap<&'static str, usize>,
    has_rare: bool,
    family: &'static str,
}

impl Registry {
    /// It has the rare functions once their module is there. Until then, looking one up is a gate of that module.
    pub fn get() -> &'static Registry {
        static COMPLETE: LazyLock<Registry> = LazyLock::new(|| Registry::new(true));
        static EVERYDAY: LazyLock<Registry> =
            LazyLock::new(|| without_limit(|| Registry::everyday().with_rare_names()));
        if modules::Functions::is_loaded() { &COMPLETE } else { &EVERYDAY }
    }

    /// The functions that need no module.
    pub fn everyday() -> Registry {
        Registry::new(false)
    }

    #[inline(never)]
    fn new(has_rare: bool) -> Registry {
        without_limit(|| {
            let mut registry = Registry { has_rare, ..Registry::default() };
            crate::scalar::register(&mut registry);
            crate::aggregate::register(&mut registry);
            registry.index();
            registry
        })
    }

    /// Registers functions that few queries call. Their code is left out of the first download.
    pub(crate) fn rare(&mut self, register: impl FnOnce(&mut Registry)) {
        if self.has_rare {
            modules::Functions::run(|| register(self));
        }
    }

    fn with_rare_names(mut self) -> Registry {
        for line in include_str!("rare_names.txt").lines() {
            match line.split_at(1) {
                (ANY_CASE, name) => self.by_lowercase_name.insert(name.into(), RARE),
                (STANDARD, name) => self.by_standard_name.insert(name, RARE),
                _ => self.by_name.insert(line, RARE),
            };
        }
        self
    }

    /// Every name that finds a function, as a line of `rare_names.txt` has it.
    pub fn marked_names(&self) -> impl Iterator<Item = String> {
        let any_case = self.by_lowercase_name.keys().map(|name| format!("{ANY_CASE}{name}"));
        let standard = self.by_standard_name.keys().map(|name| format!("{STANDARD}{name}"));
        self.by_name.keys().map(|&name| name.into()).chain(any_case).chain(standard)
    }

    /// For a name that this registry only knows of.
    fn complete() -> &'static Registry {
        modules::Functions::require();
        Registry::get()
    }

    fn index(&mut self) {
        for (position, definition) in self.definitions.iter().enumerate() {
            for name in definition.aliases.iter().chain([&definition.name]) {
                let earlier = self.by_name.insert(name, position);
                debug_assert!(earlier.is_none(), "the function {name} is registered twice");
            }
            let lowercase_names = definition.any_case_names.iter().map(|name| name.to_ascii_lowercase());
            self.by_lowercase_name.extend(lowercase_names.map(|name| (name, position)));
            self.by_standard_name.extend(definition.standard_names.iter().map(|&name| (name, position)));
        }
    }

    pub fn definitions() -> &'static [Definition] {
        &Registry::complete().definitions
    }

    pub fn find(&self, name: &str) -> Option<&Definition> {
        let position = self.by_name.get(name).or_else(|| self.by_lowercase_name.get(&name.to_ascii_lowercase()))?;
        if *position == RARE { Registry::complete().find(name) } else { Some(&self.definitions[*position]) }
    }

    pub fn role_of(&self, name: &str) -> Option<Role> {
        self.find(name)?.role
    }

    /// The name under which to find the function that a user means by `typed`.
    pub fn meaning<'a>(&self, typed: &'a str, dialect: Dialect) -> &'a str {
        let standard = dialect.is_standard().then(|| self.by_standard_name.get(&*typed.to_ascii_lowercase())).flatten();
        match standard {
            Some(&RARE) => Registry::complete().meaning(typed, dialect),
            Some(&position) => self.definitions[position].name,
            None => typed,
        }
    }

    pub fn require(&self, name: &str) -> Result<&Definition> {
        self.find(name).ok_or_else(|| {
            error!(UNKNOWN_FUNCTION, "The function {name} is unknown or not implemented")
                .suggest(name, self.by_name.keys().copied())
        })
    }

    /// A function that has been registered under this name or alias.
    pub(crate) fn defined(&mut self, name: &str) -> &mut Definition {
        let is_meant = |definition: &&mut Definition| definition.name == name || definition.aliases.contains(&name);
        self.definitions.iter_mut().find(is_meant).expect("the function is registered")
    }

    /// The heading, in the reference, of the functions that follow.
    pub(crate) fn family(&mut self, family: &'static str) {
        self.family = family;
    }

    /// A function of fixed types, from a closure over one row: `|text: &[u8], count: u64| text.len() as u64 > count`.
    pub(crate) fn scalar<Signature>(
        &mut self,
        name: &'static str,
        function: impl TypedFunction<Signature>,
    ) -> &mut Definition {
        let typed = function.erase();
        let arity = typed.arity();
        self.function(name, arity..=arity, move |call| typed.bind(call))
    }

    /// A function whose binder chooses the result type and the kernel.
    pub(crate) fn function(
        &mut self,
        name: &'static str,
        arity: impl RangeBounds<usize>,
        bind: impl Fn(&mut Call<'_>) -> Result<Expr> + Send + Sync + 'static,
    ) -> &mut Definition {
        self.define(name, inclusive(&arity), Binder::Scalar(Box::new(bind)))
    }

    pub(crate) fn aggregate(
        &mut self,
        name: &'static str,
        arity: impl RangeBounds<usize>,
        bind: impl Fn(&mut AggregateCall<'_>) -> Result<BoundAggregate> + Send + Sync + 'static,
    ) -> &mut Definition {
        self.define(name, inclusive(&arity), Binder::Aggregate(Box::new(bind)))
    }

    #[inline(never)]
    fn define(&mut self, name: &'static str, arity: (usize, usize), binder: Binder) -> &mut Definition {
        self.definitions.push_mut(Definition {
            name,
            aliases: Vec::new(),
            family: self.family,
            summary: "",
            example: "",
            binder,
            lambda_parameters: None,
            any_case_names: Vec::new(),
            standard_names: Vec::new(),
            merged_by: None,
            role: None,
            has_small_state: false,
            handles_nulls: false,
            sees_low_cardinality: false,
            takes_dynamic: false,
            arity,
        })
    }
}

fn inclusive(range: &impl RangeBounds<usize>) -> (usize, usize) {
    let fewest = if let Bound::Included(&fewest) = range.start_bound() { fewest } else { 0 };
    match range.end_bound() {
        Bound::Included(&most) => (fewest, most),
        Bound::Excluded(&beyond) => (fewest, beyond - 1),
        Bound::Unbounded => (fewest, usize::MAX),
    }
}

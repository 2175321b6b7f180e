//! Expressions compiled to a list of actions. What they share is computed once.

use std::collections::HashMap;

use headrace_columns::{Chunk, Column, DataType, Result, bail, error};

use super::dictionary_cache::DictionaryCache;
use super::invoke::invoke;
use super::short_circuit::ActiveRows;
use super::{CallNode, ColumnId, Expr, ExprKind};
use crate::framework::{Kernel, KernelBody};

/// Each stream runs its own clone. Clones share their results for dictionary entries.
#[derive(Clone)]
pub struct ExpressionActions {
    /// Values live in slots: first the inputs, then one for each action.
    input_count: usize,
    actions: Vec<Action>,
    outputs: Vec<usize>,
}

#[derive(Clone)]
struct Action {
    operation: Operation,
    /// The slots that nothing later reads. Freeing them early keeps the working set in cache.
    releases: Vec<usize>,
}

#[derive(Clone)]
enum Operation {
    Constant(Column),
    Call { kernel: Kernel, result: DataType, operands: Vec<Operand>, cache: DictionaryCache },
}

#[derive(Clone)]
enum Operand {
    Slot(usize),
    /// A lambda's body, or a branch that runs only on the rows that need it.
    Deferred(Box<Deferred>),
}

#[derive(Clone)]
struct Deferred {
    /// Its inputs are the captured slots, then a lambda's parameters.
    program: ExpressionActions,
    captures: Vec<usize>,
    result: DataType,
    /// Whether to try it on all rows, which it stops doing after a failure.
    speculates: bool,
}

impl ExpressionActions {
    /// `inputs` names the columns of the chunks to come, by position.
    pub fn new(inputs: &[ColumnId], outputs: &[Expr]) -> Result<ExpressionActions> {
        let mut compiler = Compiler {
            inputs: inputs.iter().copied().zip(0..).collect(),
            input_count: inputs.len(),
            computed: HashMap::new(),
            drawn: Vec::new(),
            operations: Vec::new(),
        };
        let outputs: Vec<usize> = outputs.iter().map(|output| compiler.output_slot(output)).collect::<Result<_>>()?;
        let mut is_read_later = vec![false; inputs.len() + compiler.operations.len()];
        outputs.iter().for_each(|&slot| is_read_later[slot] = true);
        let mut with_releases = |operation: Operation| {
            let mut releases = operation.slots_read();
            releases.retain(|&slot| !std::mem::replace(&mut is_read_later[slot], true));
            Action { operation, releases }
        };
        let mut actions: Vec<Action> = compiler.operations.into_iter().rev().map(&mut with_releases).collect();
        actions.reverse();
        Ok(ExpressionActions { input_count: inputs.len(), actions, outputs })
    }

    /// Whether every row takes only a few cycles for each action.
    pub fn is_cheap(&self) -> bool {
        self.actions.iter().all(|action| match &action.operation {
            Operation::Constant(_) => true,
            Operation::Call { kernel, operands, .. } => {
                kernel.cheap && operands.iter().all(|operand| matches!(operand, Operand::Slot(_)))
            }
        })
    }

    /// The outputs, in any encoding.
    pub fn execute(&mut self, chunk: &Chunk) -> Result<Chunk> {
        Ok(Chunk::new(self.run(chunk.columns(), chunk.rows())?, chunk.rows()))
    }

    pub fn run(&mut self, inputs: &[Column], rows: usize) -> Result<Vec<Column>> {
        assert_eq!(inputs.len(), self.input_count);
        let mut slots = Slots(inputs.iter().cloned().map(Some).collect());
        for action in &mut self.actions {
            let value = action.operation.run(&slots, rows)?;
            action.releases.iter().for_each(|&slot| slots.0[slot] = None);
            slots.0.push(Some(value));
        }
        Ok(self.outputs.iter().map(|&slot| slots.get(slot).clone()).collect())
    }
}

struct Slots(Vec<Option<Column>>);

impl Slots {
    fn get(&self, slot: usize) -> &Column {
        self.0[slot].as_ref().expect("a slot is released only after its last use")
    }
}

impl Operation {
    fn slots_read(&self) -> Vec<usize> {
        let Operation::Call { operands, .. } = self else { return Vec::new() };
        let slots = operands.iter().flat_map(|operand| match operand {
            Operand::Slot(slot) => std::slice::from_ref(slot),
            Operand::Deferred(deferred) => &deferred.captures,
        });
        slots.copied().collect()
    }

    fn run(&mut self, slots: &Slots, rows: usize) -> Result<Column> {
        let (kernel, result, operands, cache) = match self {
            Operation::Constant(value) => return Ok(value.repeat(rows)),
            Operation::Call { kernel, result, operands, cache } => (kernel, result, operands, cache),
        };
        if let (KernelBody::HigherOrder(body), [Operand::Deferred(lambda), rest @ ..]) =
            (&kernel.body, &mut operands[..])
        {
            let args: Vec<Column> =
                rest.iter_mut().map(|arg| Ok(arg.run(slots, None, rows)?.flat())).collect::<Result<_>>()?;
            return body(&mut |parameters, owners| Ok(lambda.run(slots, owners, parameters)?.flat()), &args, rows);
        }
        let last_deferred = operands.iter().rposition(|operand| matches!(operand, Operand::Deferred(_)));
        let mut active =
            if last_deferred.is_some() { kernel.short_circuit.map(|rule| ActiveRows::new(rule, rows)) } else { None };
        let mut args = Vec::with_capacity(operands.len());
        for (position, operand) in operands.iter_mut().enumerate() {
            let arg = operand.run(slots, active.as_ref(), rows)?;
            if let Some(active) = active.as_mut()
                && Some(position) < last_deferred
            {
                active.advance(&arg);
            }
            args.push(arg);
        }
        invoke(kernel, result, args, rows, cache)
    }
}

impl Operand {
    fn run(&mut self, slots: &Slots, active: Option<&ActiveRows>, rows: usize) -> Result<Column> {
        let deferred = match self {
            Operand::Slot(slot) => return Ok(slots.get(*slot).clone()),
            Operand::Deferred(deferred) => deferred,
        };
        if deferred.speculates {
            match deferred.run_on_all(slots, rows) {
                Ok(values) => return Ok(values),
                Err(_) => deferred.speculates = false,
            }
        }
        let needed = active.expect("only an argument that can be skipped is deferred").rows();
        if needed.is_empty() {
            Ok(Column::defaults(&deferred.result, rows))
        } else if needed.len() == rows {
            deferred.run_on_all(slots, rows)
        } else {
            Ok(deferred.run(slots, &needed, &[])?.expand(&needed, rows))
        }
    }
}

impl Deferred {
    fn run_on_all(&mut self, slots: &Slots, rows: usize) -> Result<Column> {
        let inputs: Vec<Column> = self.captures.iter().map(|&slot| slots.get(slot).clone()).collect();
        Ok(self.program.run(&inputs, rows)?.remove(0))
    }

    fn run(&mut self, slots: &Slots, rows: &[u32], parameters: &[Column]) -> Result<Column> {
        let mut inputs: Vec<Column> = self.captures.iter().map(|&slot| slots.get(slot).take(rows)).collect();
        inputs.extend_from_slice(parameters);
        Ok(self.program.run(&inputs, rows.len())?.remove(0))
    }
}

struct Compiler {
    inputs: HashMap<ColumnId, usize>,
    input_count: usize,
    computed: HashMap<Expr, usize>,
    /// What the current output has computed that is not deterministic.
    drawn: Vec<Expr>,
    operations: Vec<Operation>,
}

impl Compiler {
    fn input_slot(&self, id: ColumnId) -> Result<usize> {
        self.inputs
            .get(&id)
            .copied()
            .ok_or_else(|| error!(LOGICAL_ERROR, "An expression reads the absent column {id:?}"))
    }

    /// Two columns of `random()` are two draws.
    fn output_slot(&mut self, expr: &Expr) -> Result<usize> {
        let slot = self.slot_of(expr)?;
        self.drawn.drain(..).for_each(|part| _ = self.computed.remove(&part));
        Ok(slot)
    }

    fn slot_of(&mut self, expr: &Expr) -> Result<usize> {
        if let Some(&slot) = self.computed.get(expr) {
            return Ok(slot);
        }
        let operation = match expr.kind() {
            ExprKind::Input(id) => return self.input_slot(*id),
            ExprKind::Constant(value) => Operation::Constant(value.repeat(1)),
            ExprKind::Subquery(_) => bail!(LOGICAL_ERROR, "An expression was compiled before its subquery ran"),
            ExprKind::Lambda(_) => bail!(ILLEGAL_TYPE_OF_ARGUMENT, "A lambda stands where a value is needed"),
            ExprKind::Call(call) => Operation::Call {
                operands: self.operands_of(call)?,
                kernel: call.kernel.clone(),
                result: expr.data_type().plain(),
                cache: DictionaryCache::default(),
            },
        };
        let slot = self.input_count + self.operations.len();
        self.operations.push(operation);
        self.computed.insert(expr.clone(), slot);
        if !expr.is_deterministic() {
            self.drawn.push(expr.clone());
        }
        Ok(slot)
    }

    fn operands_of(&mut self, call: &CallNode) -> Result<Vec<Operand>> {
        let is_higher_order = matches!(call.kernel.body, KernelBody::HigherOrder(_));
        let operand_of = |(position, arg): (usize, &Expr)| match arg.as_lambda() {
            Some(lambda) if is_higher_order && position == 0 => {
                self.defer(&lambda.body, arg.inputs(), &lambda.parameters)
            }
            _ if position > 0
                && call.kernel.short_circuit.is_some()
                && !arg.is_cheap()
                && !self.computed.contains_key(arg) =>
            {
                self.defer(arg, arg.inputs(), &[])
            }
            _ => self.slot_of(arg).map(Operand::Slot),
        };
        call.args.iter().enumerate().map(operand_of).collect()
    }

    fn defer(&self, expr: &Expr, mut inputs: Vec<ColumnId>, parameters: &[ColumnId]) -> Result<Operand> {
        let captures = inputs.iter().map(|&id| self.input_slot(id)).collect::<Result<_>>()?;
        inputs.extend(parameters);
        let program = ExpressionActions::new(&inputs, std::slice::from_ref(expr))?;
        let result = expr.data_type().clone();
        let speculates = expr.is_speculative();
        Ok(Operand::Deferred(Box::new(Deferred { program, captures, result, speculates })))
    }
}

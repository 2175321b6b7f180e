//! Which subplans a tree needs, and the numbers of their steps.

use std::collections::{HashMap, HashSet};

use headrace_columns::CompactSort;
use headrace_functions::SubqueryId;

use crate::plan::{Node, Plan, Step};

pub(super) struct Scheduled {
    /// The number of its first step.
    pub first_step: usize,
    /// The positions in the plan of the subplans that this tree uses.
    uses: Vec<usize>,
    /// The working tables of the recursions around it that it reads, itself or through another subplan.
    working_tables: Vec<SubqueryId>,
}

pub(super) struct Schedule {
    /// In the plan's order.
    pub subplans: Vec<Scheduled>,
    places: HashMap<SubqueryId, usize>,
    pub first_step_of_root: usize,
}

impl Schedule {
    pub fn new(plan: &Plan) -> Schedule {
        let mut schedule = Schedule { subplans: Vec::new(), places: HashMap::new(), first_step_of_root: 0 };
        for subplan in &plan.subplans {
            let mut uses = Vec::new();
            let mut working_tables = Vec::new();
            for id in subplan.node.subqueries() {
                match schedule.places.get(&id) {
                    Some(&place) => {
                        uses.push(place);
                        working_tables.extend(&schedule.subplans[place].working_tables);
                    }
                    None => working_tables.push(id),
                }
            }
            working_tables.compact_sort();
            working_tables.dedup();
            for node in subplan.node.descendants() {
                if let Step::Recursive(inside) = &node.step {
                    working_tables.retain(|&id| id != inside.working_table);
                }
            }
            schedule.places.insert(subplan.id, schedule.subplans.len());
            schedule.subplans.push(Scheduled { first_step: schedule.first_step_of_root, uses, working_tables });
            schedule.first_step_of_root += subplan.node.descendants().count() + 1;
        }
        schedule
    }

    /// The places of the subplans that must run before a tree is built, last first. Those that wait for the round of a
    /// recursion inside it are left out.
    pub fn before(&self, tree: &Node, plan: &Plan, is_known: &dyn Fn(SubqueryId) -> bool) -> Vec<usize> {
        let mut unvisited: Vec<usize> =
            tree.subqueries().iter().filter_map(|id| self.places.get(id).copied()).collect();
        let mut needed = HashSet::new();
        while let Some(place) = unvisited.pop() {
            if !is_known(plan.subplans[place].id) && needed.insert(place) {
                unvisited.extend(&self.subplans[place].uses);
            }
        }
        let can_run = |place: &usize| self.subplans[*place].working_tables.iter().all(|&id| is_known(id));
        let mut places: Vec<usize> = needed.into_iter().filter(can_run).collect();
        places.compact_sort_by(|a, b| b.cmp(a));
        places
    }
}

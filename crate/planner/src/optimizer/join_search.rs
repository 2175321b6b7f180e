//! The cheapest order in which to join some inputs, knowing only their sizes and the conditions between them.

use headrace_columns::CompactSort;

/// A bit for each input.
pub(super) type Inputs = u128;

/// The most inputs for an exhaustive search, which takes 3ⁿ steps. With more, the pair whose join is smallest is joined
/// repeatedly.
const MAX_EXHAUSTIVE: usize = 10;
/// The cost of putting a row into the hash table, and of probing it with one, relative to producing a row of the
/// result.
const BUILD_COST: f64 = 2.0;
const PROBE_COST: f64 = 0.5;

/// The conditions on one set of inputs, and the share of their combinations that meet them.
pub(super) struct Edge {
    pub inputs: Inputs,
    pub selectivity: f64,
    pub has_key: bool,
}

pub(super) struct JoinGraph {
    pub rows: Vec<f64>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
struct Joined {
    inputs: Inputs,
    rows: f64,
    cost: f64,
}

impl JoinGraph {
    /// The joins, each after those that make its two sides.
    pub fn cheapest_order(&self) -> Vec<[Inputs; 2]> {
        if self.rows.len() <= MAX_EXHAUSTIVE
            && let Some(order) = self.exhaustive()
        {
            return order;
        }
        self.greedy()
    }

    fn input(&self, number: usize) -> Joined {
        Joined { inputs: 1 << number, rows: self.rows[number], cost: 0.0 }
    }

    /// Estimates the join of two sets of inputs, and says whether a key connects them.
    fn join(&self, a: Joined, b: Joined) -> (Joined, bool) {
        let inputs = a.inputs | b.inputs;
        let is_between =
            |edge: &&Edge| edge.inputs & !inputs == 0 && edge.inputs & a.inputs != 0 && edge.inputs & b.inputs != 0;
        let mut rows = a.rows * b.rows;
        let mut has_key = false;
        for edge in self.edges.iter().filter(is_between) {
            (rows, has_key) = (rows * edge.selectivity, has_key || edge.has_key);
        }
        let cost = a.cost + b.cost + rows + BUILD_COST * a.rows.min(b.rows) + PROBE_COST * a.rows.max(b.rows);
        (Joined { inputs, rows: rows.clamp(1.0, 1e30), cost }, has_key)
    }

    /// Dynamic programming over the sets of inputs that keys connect. `None` if they do not connect all.
    fn exhaustive(&self) -> Option<Vec<[Inputs; 2]>> {
        let all = (1usize << self.rows.len()) - 1;
        let mut best: Vec<Option<(Joined, usize)>> = vec![None; all + 1];
        (0..self.rows.len()).for_each(|number| best[1 << number] = Some((self.input(number), 0)));
        for set in 3..=all {
            // Visits each split of the set once, by keeping its lowest input in the first part.
            let rest = set & (set - 1);
            let mut second = rest;
            while second != 0 {
                if let (Some((a, _)), Some((b, _))) = (best[set ^ second], best[second])
                    && let (joined, true) = self.join(a, b)
                    && best[set].is_none_or(|(known, _)| joined.cost < known.cost)
                {
                    best[set] = Some((joined, second));
                }
                second = (second - 1) & rest;
            }
        }
        let mut order = Vec::new();
        let mut unvisited = vec![all];
        while let Some(set) = unvisited.pop() {
            if let (_, second @ 1..) = best[set]? {
                order.push([(set ^ second) as Inputs, second as Inputs]);
                unvisited.extend([set ^ second, second]);
            }
        }
        order.reverse();
        Some(order)
    }

    /// Repeatedly makes the smallest join, preferring inputs that a key connects.
    fn greedy(&self) -> Vec<[Inputs; 2]> {
        let mut groups = (0..self.rows.len()).map(|number| self.input(number)).collect::<Vec<_>>();
        let mut order = Vec::new();
        while groups.len() > 1 {
            let ends = |edge: &Edge| {
                let mut touched = (0..groups.len()).filter(|&group| groups[group].inputs & edge.inputs != 0);
                touched.next().zip(touched.next())
            };
            let mut pairs: Vec<(usize, usize)> = self.edges.iter().filter_map(ends).collect();
            if pairs.is_empty() {
                let mut by_size: Vec<usize> = (0..groups.len()).collect();
                by_size.compact_sort_by(|&a, &b| groups[a].rows.total_cmp(&groups[b].rows));
                pairs.push((by_size[0].min(by_size[1]), by_size[0].max(by_size[1])));
            }
            let tried =
                pairs.into_iter().map(|(first, second)| (self.join(groups[first], groups[second]), first, second));
            let rank = |&((joined, has_key), ..): &((Joined, bool), usize, usize)| (!has_key, joined.rows);
            let best = tried.reduce(|best, other| if rank(&other) < rank(&best) { other } else { best });
            let Some(((joined, _), first, second)) = best else { break };
            order.push([groups[first].inputs, groups.remove(second).inputs]);
            groups[first] = joined;
        }
        order
    }
}

//! A pipeline as text, for `EXPLAIN PIPELINE`.

use std::fmt::Write;

use crate::Pipe;

impl Pipe {
    /// The processors that a plan step added, last first, in lines such as `FilterTransform × 2` and `Resize 2 → 1`.
    pub fn describe_step(&self, step: usize) -> Vec<String> {
        let nodes = self.nodes.iter().rev().filter(|node| node.step == Some(step));
        let shapes: Vec<_> = nodes.map(|node| (node.processor.name(), node.inputs.len(), node.output_count)).collect();
        let line_of = |alike: &[(&str, usize, usize)]| {
            let (name, inputs, outputs) = alike[0];
            let count = if alike.len() > 1 { format!(" × {}", alike.len()) } else { String::new() };
            let ports = if (inputs, outputs) == (1, 1) { String::new() } else { format!(" {inputs} → {outputs}") };
            format!("{name}{count}{ports}")
        };
        shapes.chunk_by(|a, b| a == b).map(line_of).collect()
    }

    /// The graph in Graphviz's DOT language.
    pub fn to_dot(&self) -> String {
        let mut dot = String::from("digraph\n{\n  rankdir=\"LR\";\n  { node [shape = rect]\n");
        for (number, node) in self.nodes.iter().enumerate() {
            _ = writeln!(dot, "    n{number} [label=\"{}\"];", node.processor.name());
        }
        dot.push_str("  }\n");
        for (number, node) in self.nodes.iter().enumerate() {
            node.inputs.iter().for_each(|input| _ = writeln!(dot, "  n{} -> n{number};", input.node));
        }
        dot + "}\n"
    }
}

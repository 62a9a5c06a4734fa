//! A graph as a tree, as Mermaid or as DOT.

use std::collections::{HashMap, HashSet};

use loop_schema::{Edge, GraphId, LoopId, OrchestratorGraph, Result, inert};

use crate::View;

/// A tree is indented no deeper, so that a long chain does not make its drawing quadratic.
const DEEPEST: usize = 32;

loop_schema::string_enum! {
    /// How to draw a graph.
    #[derive(Default)]
    #[non_exhaustive]
    GraphFormat, "graph format" {
        /// A tree for a terminal.
        #[default]
        Text = "text",
        /// A Mermaid flowchart.
        Mermaid = "mermaid",
        /// A Graphviz digraph.
        Dot = "dot",
    }
}

impl View {
    /// Draws a graph. Titles are escaped for the format, and a loop that is missing or hidden
    /// appears by its id alone.
    ///
    /// # Errors
    /// [`Code::UnknownOrchestratorGraph`](crate::Code::UnknownOrchestratorGraph).
    pub fn draw_graph(&self, id: &GraphId, format: GraphFormat) -> Result<String> {
        let graph = self.graph(id)?.1;
        let ends = graph.edges.iter().flat_map(|edge| [&edge.from, &edge.to]);
        let mut seen = HashSet::new();
        let nodes: Vec<_> = graph.nodes.iter().chain(ends).filter(|id| seen.insert(*id)).collect();
        let label = |id: &LoopId| match self.series(id) {
            Ok((_, series)) => format!("{id}: {}", inert(series.record.title.as_str())),
            Err(_) => id.to_string(),
        };

        let mut lines = Vec::new();
        let edges = graph.edges.iter();
        match format {
            GraphFormat::Text => lines = tree(graph, &nodes, label),
            GraphFormat::Mermaid => {
                lines.push("flowchart TD".into());
                lines.extend(
                    nodes.iter().map(|id| format!("    {id}[\"{}\"]", mermaid(&label(id)))),
                );
                lines
                    .extend(edges.map(|edge| {
                        format!("    {} -->|{}| {}", edge.from, edge.trigger, edge.to)
                    }));
            }
            GraphFormat::Dot => {
                lines.push(format!("digraph {id} {{"));
                lines.push(format!("    label=\"{}\";", dot(&inert(graph.title.as_str()))));
                lines.extend(
                    nodes.iter().map(|id| format!("    {id} [label=\"{}\"];", dot(&label(id)))),
                );
                lines.extend(edges.map(|edge| {
                    format!("    {} -> {} [label=\"{}\"];", edge.from, edge.to, edge.trigger)
                }));
                lines.push("}".into());
            }
        }
        Ok(lines.join("\n") + "\n")
    }
}

/// Each loop is unfolded once, so a cycle ends.
fn tree(
    graph: &OrchestratorGraph,
    nodes: &[&LoopId],
    label: impl Fn(&LoopId) -> String,
) -> Vec<String> {
    let mut children: HashMap<_, Vec<&Edge>> = HashMap::new();
    for edge in &graph.edges {
        children.entry(&edge.from).or_default().push(edge);
    }
    let woken: HashSet<_> = graph.edges.iter().map(|edge| &edge.to).collect();
    let mut lines = vec![format!("{}: {}", graph.graph_id, inert(graph.title.as_str()))];
    let mut shown = HashSet::new();

    // A cycle may have no root, so every node gets a turn after the roots.
    for &root in nodes.iter().filter(|id| !woken.contains(*id)).chain(nodes) {
        if shown.contains(root) {
            continue;
        }
        let mut stack = vec![(root, String::new(), String::new())];
        while let Some((id, lead, indent)) = stack.pop() {
            if !shown.insert(id) {
                lines.push(format!("{lead}{id} (shown above)"));
                continue;
            }
            lines.push(format!("{lead}{}", label(id)));
            for (from_last, edge) in children.get(id).into_iter().flatten().rev().enumerate() {
                let (branch, rail) =
                    if from_last == 0 { ("└─", "   ") } else { ("├─", "│  ") };
                let rail = if indent.chars().count() < 3 * DEEPEST { rail } else { "" };
                stack.push((
                    &edge.to,
                    format!("{indent}{branch} {} → ", edge.trigger),
                    format!("{indent}{rail}"),
                ));
            }
        }
    }
    lines
}

/// Mermaid reads HTML, Markdown and its own directives inside a label, so all punctuation that it
/// might act on becomes an entity.
fn mermaid(label: &str) -> String {
    let escape = |c: char| match c {
        '_' | ':' | '.' | ',' | '-' | '?' => c.to_string(),
        c if c.is_ascii_punctuation() => format!("#{};", u32::from(c)),
        c => c.to_string(),
    };
    label.chars().map(escape).collect()
}

fn dot(label: &str) -> String {
    label.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

//! A graph as a tree, as Mermaid or as DOT.

mod shape;

use std::fmt::{self, Write};

use loop_schema::{GraphId, Result, inert};

use super::wire::admit_answer;
use crate::view::View;
use shape::Shape;

/// The deepest indentation of a tree. Without a limit, the drawing of a long chain would grow
/// quadratically.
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
    /// ```
    /// # use loop_store::{GraphFormat, Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let chart = view.draw_graph(&"graph_school_trip".parse()?, GraphFormat::Mermaid)?;
    /// assert!(chart.contains("loop_school_trip -->|on_pass| loop_packing_list"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownOrchestratorGraph`](crate::Code::UnknownOrchestratorGraph), and
    /// [`Code::LimitExceeded`](crate::Code::LimitExceeded) for a drawing over 1 GiB.
    pub fn draw_graph(&self, id: &GraphId, format: GraphFormat) -> Result<String> {
        let (row, members) = self.graph(id)?;
        let title = members.string("title").unwrap_or_default();
        let drawing =
            Drawing { view: self, id, title: &title, shape: Shape::of(row.json(), &members) };
        // Neither writer can fail. Measuring first avoids allocating a drawing that is over the
        // limit.
        let mut size = Size(0);
        let _ = drawing.write(&mut size, format);
        admit_answer(size.0, "split the graph, or shorten its loops' titles")?;
        let mut text = String::with_capacity(usize::try_from(size.0).unwrap_or_default());
        let _ = drawing.write(&mut text, format);
        Ok(text)
    }
}

struct Drawing<'a> {
    view: &'a View,
    id: &'a GraphId,
    title: &'a str,
    shape: Shape<'a>,
}

/// Writes one character of a label.
type Escape = fn(&mut dyn Write, char) -> fmt::Result;

impl Drawing<'_> {
    fn write(&self, out: &mut dyn Write, format: GraphFormat) -> fmt::Result {
        let shape = &self.shape;
        let mut edges =
            shape.edges.iter().map(|edge| (shape.id(edge.from), edge.trigger, shape.id(edge.to)));
        match format {
            GraphFormat::Text => self.tree(out),
            GraphFormat::Mermaid => {
                writeln!(out, "flowchart TD")?;
                for &node in &shape.nodes {
                    write!(out, "    {}[\"", shape.id(node))?;
                    self.label(out, node, mermaid)?;
                    writeln!(out, "\"]")?;
                }
                edges.try_for_each(|(from, on, to)| writeln!(out, "    {from} -->|{on}| {to}"))
            }
            GraphFormat::Dot => {
                write!(out, "digraph {} {{\n    label=\"", self.id)?;
                escaped(out, self.title, dot)?;
                writeln!(out, "\";")?;
                for &node in &shape.nodes {
                    write!(out, "    {} [label=\"", shape.id(node))?;
                    self.label(out, node, dot)?;
                    writeln!(out, "\"];")?;
                }
                for (from, on, to) in edges {
                    writeln!(out, "    {from} -> {to} [label=\"{on}\"];")?;
                }
                writeln!(out, "}}")
            }
        }
    }

    /// Each loop is expanded only once, so a cycle cannot make the tree endless.
    fn tree(&self, out: &mut dyn Write) -> fmt::Result {
        write!(out, "{}: ", self.id)?;
        escaped(out, self.title, plain)?;
        writeln!(out)?;

        let (nodes, mut edges) = (&self.shape.nodes, self.shape.edges.clone());
        edges.sort_by_key(|edge| edge.from);
        let before = |node| edges.partition_point(|edge| edge.from < node);
        let (mut woken, mut shown) = (vec![false; nodes.len()], vec![false; nodes.len()]);
        edges.iter().for_each(|edge| woken[edge.to as usize] = true);

        // A cycle may have no root, so every node gets a turn after the roots.
        for &root in nodes.iter().filter(|&&node| !woken[node as usize]).chain(nodes) {
            if std::mem::replace(&mut shown[root as usize], true) {
                continue;
            }
            self.label(out, root, plain)?;
            writeln!(out)?;
            // For each loop on the way down, the edges that are still to be drawn.
            let mut path = Vec::new();
            path.push(before(root)..before(root + 1));
            while let Some((rest, above)) = path.split_last_mut() {
                let Some(edge) = rest.next().map(|edge| edges[edge]) else {
                    path.pop();
                    continue;
                };
                for rest in above.iter().take(DEEPEST) {
                    out.write_str(if rest.start == rest.end { "   " } else { "│  " })?;
                }
                let branch = if rest.start == rest.end { "└─" } else { "├─" };
                write!(out, "{branch} {} → ", edge.trigger)?;
                if std::mem::replace(&mut shown[edge.to as usize], true) {
                    write!(out, "{} (shown above)", self.shape.id(edge.to))?;
                } else {
                    self.label(out, edge.to, plain)?;
                    path.push(before(edge.to)..before(edge.to + 1));
                }
                writeln!(out)?;
            }
        }
        Ok(())
    }

    fn label(&self, out: &mut dyn Write, node: u32, escape: Escape) -> fmt::Result {
        let id = self.shape.id(node);
        out.write_str(&id)?;
        let task_loop = id.parse().and_then(|id| self.view.task_loop(&id));
        let Some(title) = task_loop.ok().and_then(|it| it.members.string("title")) else {
            return Ok(());
        };
        out.write_str(": ")?;
        escaped(out, &title, escape)
    }
}

/// Counts what is written to it.
struct Size(u64);

impl Write for Size {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text.len() as u64;
        Ok(())
    }
}

fn escaped(out: &mut dyn Write, text: &str, escape: Escape) -> fmt::Result {
    inert(text).chars().try_for_each(|shown| escape(out, shown))
}

fn plain(out: &mut dyn Write, c: char) -> fmt::Result {
    out.write_char(c)
}

/// Mermaid reads HTML, Markdown and its own directives inside a label, so all punctuation that it
/// might act on becomes an entity.
fn mermaid(out: &mut dyn Write, c: char) -> fmt::Result {
    if c.is_ascii_punctuation() && !"_:.,-?".contains(c) {
        write!(out, "#{};", u32::from(c))
    } else {
        out.write_char(c)
    }
}

fn dot(out: &mut dyn Write, c: char) -> fmt::Result {
    match c {
        '\\' | '"' => write!(out, "\\{c}"),
        '&' => out.write_str("&amp;"),
        c => out.write_char(c),
    }
}

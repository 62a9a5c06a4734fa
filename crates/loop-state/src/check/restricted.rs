//! Rule 5: locating restricted content in a record.

use std::collections::HashSet;

use loop_json::Pointer;
use loop_schema::Code;
use loop_schema::check::Faults;

use crate::Policy;
use crate::policy::{Hit, Origin};
use crate::tree::Node;

/// A longer key is left out of pointers, where each finding below it would repeat it.
const LONGEST_KEY: usize = 100;

/// The hits in a record's raw text. Decoded values are scanned as they are asked about, since an
/// escape hides its character from the raw text.
pub(crate) struct Scan<'a> {
    policy: &'a Policy,
    /// Sorted by start offset.
    raw: Vec<Hit>,
    /// For each hit, the largest end offset among it and the hits before it.
    reach: Vec<usize>,
}

impl<'a> Scan<'a> {
    pub(crate) fn new(text: &str, policy: &'a Policy) -> Self {
        let raw = policy.hits(text);
        let furthest = |end: &mut usize, hit: &Hit| {
            *end = hit.span.end.max(*end);
            Some(*end)
        };
        Self { policy, reach: raw.iter().scan(0, furthest).collect(), raw }
    }

    /// Whether a node holds restricted content, or overlaps some.
    pub(crate) fn is_restricted(&self, node: &Node) -> bool {
        let Some(text) = node.spelling() else {
            let members = node.members().iter().flat_map(|(key, value)| [key, value]);
            return node.items().iter().chain(members).any(|child| self.is_restricted(child));
        };
        let before_end = self.raw.partition_point(|hit| hit.span.start < node.span().end);
        self.reach[..before_end].last().is_some_and(|&end| end > node.span().start)
            || !self.policy.hits(text).is_empty()
    }

    /// A key's text, if a pointer may repeat it.
    pub(super) fn printable<'n>(&self, key: &'n Node) -> Option<&'n str> {
        key.spelling().filter(|name| name.len() <= LONGEST_KEY && !self.is_restricted(key))
    }

    /// One finding for each source in each value or key, and one for each hit outside them.
    pub(super) fn report(&self, root: &Node, faults: &mut Faults<'_>) {
        let mut placed = vec![false; self.raw.len()];
        self.visit(root, &Pointer::Root(""), true, &mut placed, faults);
        let mut last: Option<&Hit> = None;
        for (hit, _) in self.raw.iter().zip(placed).filter(|(_, placed)| !placed) {
            if last
                .replace(hit)
                .is_none_or(|last| last.origin != hit.origin || last.span.end < hit.span.start)
            {
                self.add(hit.origin, &Pointer::Root(""), hit.span.start, faults);
            }
        }
    }

    /// `extend` is false below a key that cannot be printed, where the pointer stops.
    fn visit(
        &self,
        node: &Node,
        at: &Pointer<'_>,
        extend: bool,
        placed: &mut [bool],
        faults: &mut Faults<'_>,
    ) {
        for (index, item) in node.items().iter().enumerate() {
            self.visit(
                item,
                &if extend { Pointer::Index(at, index) } else { *at },
                extend,
                placed,
                faults,
            );
        }
        for (key, value) in node.members() {
            self.visit(key, at, false, placed, faults);
            let name = self.printable(key).filter(|_| extend);
            self.visit(
                value,
                &name.map_or(*at, |name| Pointer::Key(at, name)),
                name.is_some(),
                placed,
                faults,
            );
        }

        let Some(text) = node.spelling() else { return };
        let first = self.raw.partition_point(|hit| hit.span.start < node.span().start);
        let inside = self.raw[first..].iter().take_while(|hit| hit.span.start < node.span().end);
        let raw = inside.zip(&mut placed[first..]).map(|(hit, placed)| {
            *placed = true;
            (hit.origin, hit.span.start)
        });
        let decoded = self.policy.hits(text).into_iter().map(|hit| (hit.origin, node.span().start));
        let mut seen = HashSet::new();
        for (origin, offset) in raw.chain(decoded).filter(|(origin, _)| seen.insert(*origin)) {
            self.add(origin, at, offset, faults);
        }
    }

    fn add(&self, origin: Origin, at: &Pointer<'_>, offset: usize, faults: &mut Faults<'_>) {
        faults.add(Code::RestrictedContent, at, offset, self.policy.describe(origin));
    }
}

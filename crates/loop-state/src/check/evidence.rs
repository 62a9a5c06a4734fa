//! Rule 2.

use loop_schema::Code;

use super::faults::{Verdict, text_of};
use crate::audit::{AuditIndex, Standing};
use crate::claims::{NO_EVIDENCE, NO_REFERENCE, is_placeholder};
use crate::reference::{names_loop, references, words};
use crate::tree::Node;

/// Where references are looked up.
#[derive(Clone, Copy)]
pub(super) enum Audit<'a> {
    Lookup(&'a dyn Fn(&str) -> bool),
    Index(&'a AuditIndex),
}

pub(super) fn check(value: Option<&Node>, loop_id: &str, audit: Option<Audit<'_>>) -> Verdict {
    let nodes = value.map_or(&[][..], |value| {
        if value.is_list() { value.items() } else { std::slice::from_ref(value) }
    });
    if nodes.iter().all(|node| node.is_null() || node.text().is_some_and(is_placeholder)) {
        return Err((Code::MissingEvidence, NO_EVIDENCE.into()));
    }
    let entries = nodes
        .iter()
        .map(|node| text_of(node, "evidence").map(str::trim))
        .collect::<Result<Vec<_>, _>>()?;
    let others = || entries.iter().copied().filter(|entry| !names_loop(entry, loop_id));
    let cites = others().any(|entry| cited(entry, loop_id).next().is_some());

    let mut has_failed = false;
    let found = audit.into_iter().flat_map(|audit| others().map(move |entry| (audit, entry)));
    for standing in found.flat_map(|(audit, entry)| audit.find(entry, loop_id)) {
        if !standing.has_failed() {
            return Ok(());
        }
        has_failed = true;
    }
    let (code, message) = match audit {
        _ if has_failed => (
            Code::FailedGate,
            "the evidence rests on an audit record whose gate did not pass; cite one that passed, or keep the work in progress",
        ),
        None if cites => return Ok(()),
        Some(_) if cites => (
            Code::UnresolvedEvidence,
            "no reference of this evidence is in the audit index; cite one that is",
        ),
        _ if entries.iter().any(|entry| references(entry).next().is_some()) => (
            Code::SelfAssessment,
            "the evidence names only the loop itself; cite something that another could look up",
        ),
        _ => (Code::SelfAssessment, NO_REFERENCE),
    };
    Err((code, message.into()))
}

/// The references to anything but the loop itself, each with the word before it.
fn cited<'a>(entry: &'a str, loop_id: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    references(entry).filter(move |(_, word)| !names_loop(word, loop_id))
}

impl<'a> Audit<'a> {
    /// The standing of each part of an entry that the audit knows.
    fn find(self, entry: &'a str, loop_id: &'a str) -> impl Iterator<Item = Standing> {
        let by_shape = cited(entry, loop_id).flat_map(move |(before, word)| {
            let id = word.split_once(':').map(|(_, id)| id).filter(|id| !id.starts_with("//"));
            let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
            let forms = [(!is_number).then_some(word), id].into_iter().flatten();
            let named = std::iter::once_with(move || self.get(&format!("{before} {word}")));
            forms.map(move |form| self.get(form)).chain(named)
        });
        // A reference may hold spaces or brackets, so an entry is also looked up whole.
        let whole = cited(entry, loop_id).take(1).map(move |_| self.get(entry));
        let plain = words(entry).chain([entry]).filter(move |word| !names_loop(word, loop_id));
        by_shape.chain(whole).chain(plain.map(move |word| self.id(word))).flatten()
    }

    /// A word of any shape counts if it is an id. `done` is none, though a log has it as a status.
    fn id(self, word: &str) -> Option<Standing> {
        let looks_like_id = !word.contains(char::is_whitespace)
            && word.contains(char::is_alphabetic)
            && word.contains(|c: char| c.is_ascii_digit());
        match self {
            _ if looks_like_id => self.get(word),
            Self::Lookup(_) => None,
            Self::Index(_) => self.get(word).filter(|standing| *standing != Standing::Value),
        }
    }

    fn get(self, reference: &str) -> Option<Standing> {
        match self {
            Self::Lookup(lookup) => lookup(reference).then_some(Standing::Value),
            Self::Index(index) => index.standing(reference),
        }
    }
}

//! Rule 2: a claim needs evidence that someone else can look up.

use loop_schema::Code;

use super::faults::{Verdict, text_of};
use crate::audit::{AuditIndex, Standing};
use crate::claims::{NO_EVIDENCE, NO_REFERENCE, is_placeholder};
use crate::reference::{Itself, is_verdict, references};
use crate::tree::Node;

/// Where references are looked up.
#[derive(Clone, Copy)]
pub(super) enum Audit<'a> {
    Lookup(&'a dyn Fn(&str) -> bool),
    Index(&'a AuditIndex),
}

pub(super) fn check(value: Option<&Node>, itself: Itself<'_>, audit: Option<Audit<'_>>) -> Verdict {
    let nodes = value.map_or(&[][..], Node::one_or_many);
    if nodes.iter().all(|node| node.is_null() || node.text().is_some_and(is_placeholder)) {
        return Err((Code::MissingEvidence, NO_EVIDENCE.into()));
    }
    nodes.iter().try_for_each(|node| text_of(node, "evidence").map(drop))?;
    let entries = || nodes.iter().filter_map(Node::text).map(str::trim);
    let others = || entries().filter(|entry| !itself.is_named_by(entry));
    let cites = others().any(|entry| cited(entry, itself).next().is_some());

    let mut has_failed = false;
    let found = audit.into_iter().flat_map(|audit| others().map(move |entry| (audit, entry)));
    for standing in found.flat_map(|(audit, entry)| audit.find(entry, itself)) {
        if !standing.has_failed() {
            return Ok(());
        }
        has_failed = true;
    }
    let (code, message) = match audit {
        _ if has_failed => (
            Code::FailedGate,
            "the evidence rests on an audit record that was denied, failed or was never approved; cite one that passed, or keep the work in progress",
        ),
        None if cites => return Ok(()),
        Some(_) if cites => (
            Code::UnresolvedEvidence,
            "no reference of this evidence is in the audit index; cite one that is",
        ),
        _ if entries().any(|entry| references(entry).next().is_some()) => (
            Code::SelfAssessment,
            "the evidence names only the loop itself, or its own record; cite something that someone else can look up",
        ),
        _ => (Code::SelfAssessment, NO_REFERENCE),
    };
    Err((code, message.into()))
}

/// The references to anything but the loop itself, each with the word before it.
fn cited<'a>(entry: &'a str, itself: Itself<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    references(entry).filter(move |(_, word)| !itself.is_named_by(word))
}

impl<'a> Audit<'a> {
    /// The standing of each part of an entry that the audit knows.
    fn find(self, entry: &'a str, itself: Itself<'a>) -> impl Iterator<Item = Standing> {
        let by_shape = cited(entry, itself).flat_map(move |(before, word)| {
            let id = word.split_once(':').map(|(_, id)| id).filter(|id| !id.starts_with("//"));
            let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
            let forms = [(!is_number).then_some(word), id].into_iter().flatten();
            let named = std::iter::once_with(move || self.get(&format!("{before} {word}")));
            forms.map(move |form| self.get(form)).chain(named)
        });
        // A reference may hold spaces or brackets, so an entry is also looked up whole.
        let forms = [Some(entry), entry.split_once(':').map(|(_, id)| id)].into_iter().flatten();
        let whole = cited(entry, itself)
            .take(1)
            .flat_map(move |_| forms.clone().map(move |form| self.get(form)));
        by_shape.chain(whole).chain(std::iter::once_with(move || self.id(entry))).flatten()
    }

    /// Looks up a whole entry as an id. An id of any shape is accepted here, but not within a
    /// sentence, where it may be an ordinary word. A verdict such as `done` is never an id, even if
    /// a log has it as a status.
    fn id(self, entry: &str) -> Option<Standing> {
        let looks_like_id = !entry.contains(char::is_whitespace)
            && entry.contains(char::is_alphabetic)
            && entry.contains(|c: char| c.is_ascii_digit());
        match self {
            _ if is_verdict(entry) => None,
            _ if looks_like_id => self.get(entry),
            Self::Lookup(_) => None,
            Self::Index(_) => self.get(entry).filter(|standing| *standing != Standing::Value),
        }
    }

    fn get(self, reference: &str) -> Option<Standing> {
        match self {
            Self::Lookup(lookup) => lookup(reference).then_some(Standing::Value),
            Self::Index(index) => index.standing(reference),
        }
    }
}

//! Rule 2.

use loop_schema::Code;

use super::faults::{Verdict, text_of};
use crate::claims::{NO_EVIDENCE, NO_REFERENCE, is_placeholder};
use crate::reference::{names_loop, references};
use crate::tree::{Node, Value};

pub(super) fn check(
    value: Option<&Node>,
    loop_id: &str,
    audit: Option<&dyn Fn(&str) -> bool>,
) -> Verdict {
    let nodes = value.map_or(&[][..], |value| {
        if value.is_list() { value.items() } else { std::slice::from_ref(value) }
    });
    if nodes
        .iter()
        .all(|node| matches!(node.value, Value::Null) || node.text().is_some_and(is_placeholder))
    {
        return Err((Code::MissingEvidence, NO_EVIDENCE.into()));
    }
    let entries = nodes
        .iter()
        .map(|node| text_of(node, "evidence").map(str::trim))
        .collect::<Result<Vec<_>, _>>()?;
    let others = |entry| references(entry).filter(|(_, word)| !names_loop(word, loop_id));
    let cited: Vec<_> = entries
        .iter()
        .copied()
        .filter(|entry| !names_loop(entry, loop_id) && others(entry).next().is_some())
        .collect();
    if cited.is_empty() {
        let names_itself = entries.iter().any(|entry| references(entry).next().is_some());
        let own =
            "the evidence names only the loop itself; cite something that another could look up";
        return Err((Code::SelfAssessment, if names_itself { own } else { NO_REFERENCE }.into()));
    }

    let Some(lookup) = audit else { return Ok(()) };
    let is_known = |(before, word): (&str, &str)| {
        let id = word.split_once(':').map(|(_, id)| id).filter(|id| !id.starts_with("//"));
        let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
        (!is_number && lookup(word))
            || id.is_some_and(lookup)
            || lookup(&format!("{before} {word}"))
    };
    // A reference may hold spaces or brackets, so an entry is also looked up whole.
    if cited.into_iter().any(|entry| others(entry).any(is_known) || lookup(entry)) {
        return Ok(());
    }
    Err((
        Code::UnresolvedEvidence,
        "no reference of this evidence is in the audit index; cite one that is".into(),
    ))
}

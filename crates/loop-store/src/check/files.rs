//! Checking records that each have a file of their own.

use std::sync::Arc;

use loop_json::{Json, Members};
use loop_schema::check::{BucketKind, Budget};
use loop_schema::input::record_text;
use loop_schema::{Code, Finding, RecordKind, Result};

use super::ledger::{Ledger, Origin, Purpose};
use super::links::check_links;
use super::rows::Rows;

/// One file after its check.
pub(crate) struct Checked<'a> {
    pub(crate) file: Arc<str>,
    /// `None` if it could not be read or parsed.
    pub(crate) json: Option<Json<'a>>,
    pub(crate) findings: Vec<Finding>,
}

/// Every problem of some loops, graphs and tasks, given as file names with their JSON texts.
///
/// The records are also checked against each other, for example for duplicate ids. A reference to a
/// record that is not among them is allowed, because the store may have it. A text that does not
/// parse is a finding.
///
/// ```
/// use loop_store::{Code, check_records};
///
/// let findings = check_records([("plants.json", r#"{"loop_id": "Plants"}"#)]);
/// let id = findings.iter().find(|finding| finding.path == "/loop_id").unwrap();
/// assert_eq!((id.code, id.line, id.column), (Code::InvalidRecord, Some(1), Some(13)));
/// ```
pub fn check_records<'a>(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<Finding> {
    check_records_within(&mut Budget::default(), texts)
}

/// [`check_records`], as part of a larger run.
pub fn check_records_within<'a>(
    budget: &mut Budget,
    texts: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Vec<Finding> {
    let texts = texts.into_iter().map(|(name, text)| (name, Ok(text)));
    joined(check_each(texts, Purpose::Records, &|_| true, budget))
}

/// Like [`check_records_within`], for all the records of a records folder. Every reference must
/// name one of those records. `has_state` must return true for the id of each recurring loop.
pub fn check_folder_within<'a>(
    budget: &mut Budget,
    texts: impl IntoIterator<Item = (&'a str, &'a str)>,
    has_state: &dyn Fn(&str) -> bool,
) -> Vec<Finding> {
    let texts = texts.into_iter().map(|(name, text)| (name, Ok(text)));
    joined(check_each(texts, Purpose::Folder, has_state, budget))
}

fn joined(checked: Vec<Checked<'_>>) -> Vec<Finding> {
    // Append to the longest list, so that it is never copied.
    let mut lists: Vec<_> = checked.into_iter().map(|checked| checked.findings).collect();
    let Some(longest) = (0..lists.len()).max_by_key(|&index| lists[index].len()) else {
        return Vec::new();
    };
    let mut findings = std::mem::take(&mut lists[longest]);
    findings.extend(lists.drain(longest..).flatten());
    findings.splice(..0, lists.into_iter().flatten());
    findings
}

/// The type of a record, by its `schema`, or else by its fields.
pub fn kind_of(members: &Members<'_>) -> Option<RecordKind> {
    let kinds = || BucketKind::ALL.into_iter().map(BucketKind::record_kind);
    let schema = members.string("schema").unwrap_or_default();
    let by_schema = kinds().find(|kind| kind.schema().eq_ignore_ascii_case(schema.trim()));
    // A task or a graph may mention a loop by its id, so the loop comes last.
    let with_id = kinds().filter(|kind| members.get(kind.id_field()).is_some());
    by_schema.or_else(|| with_id.min_by_key(|kind| *kind == RecordKind::Loop))
}

pub(crate) fn check_each<'a>(
    texts: impl Iterator<Item = (&'a str, Result<&'a str>)>,
    purpose: Purpose,
    has_state: &dyn Fn(&str) -> bool,
    budget: &mut Budget,
) -> Vec<Checked<'a>> {
    let files: Vec<_> = texts.map(|(name, text)| (name, text.and_then(parse_record))).collect();
    let (mut ledger, mut rows) = (Ledger::new(purpose, files.len(), budget), Rows::default());
    for (file, (_, parsed)) in files.iter().enumerate() {
        let (Ok((_, json)), false) = (parsed, ledger.is_closed()) else { continue };
        let (members, origin) = (json.members(), Origin::File(file));
        match members.as_ref().and_then(kind_of) {
            Some(kind) => rows.add(kind, *json, members.as_ref(), origin, &mut ledger.of(origin)),
            None => {
                let message = "this is not a loop, graph or task; a record is one object, whose `schema` names its type";
                ledger.report(origin, Code::InvalidRecord, "", json.span().start, message);
            }
        }
    }
    check_links(&[rows], None, has_state, &mut ledger);

    let finish = |(index, (name, parsed)): (_, (&str, Result<_>))| {
        let file = Arc::from(name);
        let (json, findings) = match parsed {
            Ok((text, json)) => (Some(json), ledger.findings(index, text, Some(Arc::clone(&file)))),
            Err(error) => (None, vec![Finding::from(&error.in_file(name))]),
        };
        Checked { file, json, findings }
    };
    files.into_iter().enumerate().map(finish).collect()
}

/// The text without a byte-order mark, and its value.
pub(super) fn parse_record(text: &str) -> Result<(&str, Json<'_>)> {
    let text = record_text(text)?;
    Ok((text, Json::parse(text)?))
}

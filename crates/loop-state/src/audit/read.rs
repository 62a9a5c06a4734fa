//! Reading an audit index in any of its forms.

use std::ops::Range;

use loop_json::{Json, Members, Reader};
use loop_schema::input::{Limit, Syntax, is_spelling_of};
use loop_schema::{Code, Error, Result};

use super::{AUDIT_KEY, AuditIndex, Standing};
use crate::reference::is_in;
use crate::tree;

/// A gate has passed only if its result starts with one of these.
const PASSES: &str = "allow allowed transform transformed log_only pass passed approve approved \
    success successful succeeded ok true green met accepted granted";

/// These words cancel a passing result that they follow, as in "approved, pending review".
const RESERVATIONS: &str = "pending not if unless partially false";

impl AuditIndex {
    pub(super) fn read(&mut self, syntax: Option<Syntax>, text: &str) -> Result<()> {
        if let Some(at) = text.find('\0') {
            return Err(parse_error("this is not a text file").at_offset(text, at));
        }
        match syntax {
            Some(Syntax::Json) => self.json(text),
            Some(Syntax::Yaml) => self.yaml(text),
            Some(Syntax::Markdown) | None if looks_like_json(text) => self.json(text),
            Some(Syntax::Markdown) | None if looks_like_yaml(text) => self.yaml(text),
            Some(Syntax::Markdown) | None => {
                text.lines().for_each(|line| self.insert(line, Standing::Id));
                Ok(())
            }
        }
    }

    fn json(&mut self, text: &str) -> Result<()> {
        let has_records =
            ["execution_id", "action_id", "gate_result"].iter().any(|key| text.contains(key));
        let mut walk = AuditWalk { index: self, text, has_records, has_failed: false };
        let mut reader = Reader::new(text, 0);
        while reader.peek().is_some() {
            walk.value(&mut reader, Standing::Id)?;
        }
        Ok(())
    }

    fn yaml(&mut self, text: &str) -> Result<()> {
        for part in documents(text) {
            Limit::Record.admit(part.len() as u64)?;
            let root = tree::parse(text, part.clone())?;
            if !root.is_map() && !root.is_list() {
                let cause = "this YAML is neither a list nor a mapping";
                return Err(parse_error(cause).at_offset(text, root.span().start));
            }
            // A line and column of that JSON would mean nothing to the reader.
            self.json(&root.to_json().to_string())
                .map_err(|error| error.at_offset(text, root.span().start))?;
        }
        Ok(())
    }
}

struct AuditWalk<'a> {
    index: &'a mut AuditIndex,
    text: &'a str,
    has_records: bool,
    /// Whether the walk is inside the record of an action that did not succeed.
    has_failed: bool,
}

impl AuditWalk<'_> {
    fn value(&mut self, reader: &mut Reader<'_>, standing: Standing) -> Result<()> {
        match reader.peek() {
            // A record that lost its outer key must not turn a failed gate into evidence.
            Some(b'{') if self.has_records => match reader.value()? {
                object if is_bare_record(object) => self.record(object),
                object if is_action(object) => self.action(object),
                object if object.get("gate_result").is_some() => {
                    let passed = object.members().and_then(|it| has_failed(&it)) == Some(false);
                    self.within(object, !passed)
                }
                object => self.object(&mut Reader::new(self.text, object.span().start)),
            },
            Some(b'{') => self.object(reader),
            Some(b'[') => reader.try_array(|reader| self.item(reader, standing)).map(drop),
            _ => {
                self.insert(&reader.value()?.as_str().unwrap_or_default(), standing);
                Ok(())
            }
        }
    }

    /// A single word counts as an id in any list. Text with spaces counts only in a list of ids.
    fn item(&mut self, reader: &mut Reader<'_>, standing: Standing) -> Result<()> {
        if reader.peek() != Some(b'"') {
            return self.value(reader, standing);
        }
        let text = reader.value()?.as_str().unwrap_or_default();
        self.insert(&text, if text.trim().contains(' ') { standing } else { Standing::Id });
        Ok(())
    }

    fn insert(&mut self, reference: &str, standing: Standing) {
        self.index
            .insert(reference, if self.has_failed { Standing::FailedReference } else { standing });
    }

    /// Reads the record of one action.
    fn action(&mut self, record: Json<'_>) -> Result<()> {
        let has_failed = self.has_failed || is_failed_action(record);
        let own = if has_failed { Standing::FailedExecution } else { Standing::Execution };
        self.index.insert(&field(record, "action_id"), own);
        self.within(record, has_failed)
    }

    /// Walks an action or a gate. If it failed, nothing in it is evidence.
    fn within(&mut self, record: Json<'_>, has_failed: bool) -> Result<()> {
        let outer = self.has_failed;
        self.has_failed |= has_failed;
        self.object(&mut Reader::new(self.text, record.span().start))?;
        self.has_failed = outer;
        Ok(())
    }

    fn object(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let member = |reader: &mut Reader<'_>, key: Json<'_>| match key.as_str().unwrap_or_default()
        {
            key if is_spelling_of(&key, AUDIT_KEY) => self.record(reader.value()?),
            key if is_for_ids(&key) => self.value(reader, Standing::Id),
            _ => self.value(reader, Standing::Value),
        };
        reader.try_object(member).map(drop)
    }

    /// Reads one of AletheIA's records. Its `loop_state_ref` is skipped, since a state record could
    /// otherwise be its own evidence.
    fn record(&mut self, record: Json<'_>) -> Result<()> {
        let fault = |cause| parse_error(cause).at_offset(self.text, record.span().start);
        let members = record.members().ok_or_else(|| fault("an audit record must be a mapping"))?;
        let id = members.get("execution_id").and_then(scalar).filter(|id| !id.trim().is_empty());
        let id = id.ok_or_else(|| fault("this audit record has no `execution_id`"))?;
        let has_failed = has_failed(&members).ok_or_else(|| {
            fault("an audit record's `gate` must be a mapping with a `gate_result`")
        })?;
        let (own, listed) = match has_failed || self.has_failed || is_failed_action(record) {
            true => (Standing::FailedExecution, Standing::FailedReference),
            false => (Standing::Execution, Standing::Id),
        };
        self.index.insert(&id, own);
        let lists = ["evidence_refs", "governance_record_refs"].map(|name| members.get(name));
        for list in lists.into_iter().flatten().filter(|list| !list.is_null()) {
            for reference in list.items().unwrap_or_else(|| vec![list]) {
                let reference = scalar(reference)
                    .ok_or_else(|| fault("an audit record's lists must hold references as text"))?;
                self.index.insert(&reference, listed);
            }
        }
        Ok(())
    }
}

fn is_bare_record(object: Json<'_>) -> bool {
    object.members().is_some_and(|members| {
        members.get("execution_id").is_some()
            && (members.get("gate").is_some_and(|gate| gate.first() == b'{')
                || members.get("gates").is_some()
                || members.get("gate_result").is_some())
    })
}

fn is_action(object: Json<'_>) -> bool {
    object.members().is_some_and(|members| {
        let has = |name| members.get(name).is_some();
        has("action_id") && (has("permission_decision") || has("observation_status"))
    })
}

/// Whether this is the record of an action that was denied, or did not succeed.
fn is_failed_action(record: Json<'_>) -> bool {
    let is = |name, words| is_in(words, &field(record, name).trim().to_ascii_lowercase());
    is_action(record)
        && (is("permission_decision", "deny denied") || !is("observation_status", "success"))
}

fn field(record: Json<'_>, name: &str) -> String {
    record.get(name).and_then(scalar).unwrap_or_default()
}

/// Whether the record has a gate that did not pass. None if its result cannot be read.
fn has_failed(record: &Members<'_>) -> Option<bool> {
    let gate = record.get("gate").filter(|gate| !gate.is_null()).or(record.get("gate_result"));
    let listed = record.get("gates").into_iter().flat_map(Json::iter_items);
    gate.into_iter()
        .chain(listed)
        .try_fold(false, |failed, gate| Some(failed | is_failed_gate(gate)?))
}

fn is_failed_gate(gate: Json<'_>) -> Option<bool> {
    let result =
        gate.members().map_or(Some(gate), |gate| gate.get("gate_result").or(gate.get("result")));
    let result = result.map_or(Some(String::new()), scalar)?.to_ascii_lowercase().replace('-', "_");
    let mut words = result
        .split(|c: char| !c.is_ascii_alphabetic() && c != '_')
        .filter(|word| !word.is_empty());
    let has_passed = words.next().is_some_and(|first| is_in(PASSES, first));
    Some(!has_passed || words.any(|word| is_in(RESERVATIONS, word)))
}

/// The text of a scalar. Null gives an empty string, since it marks a field that is not filled in.
fn scalar(value: Json<'_>) -> Option<String> {
    match value.first() {
        b'{' | b'[' => None,
        b'"' => value.as_str().map(String::from),
        b'n' => Some(String::new()),
        _ => Some(value.text().into()),
    }
}

fn is_for_ids(key: &str) -> bool {
    let last = key.rsplit(['_', '-']).next().unwrap_or(key).to_ascii_lowercase();
    ["id", "uid", "uuid", "ref", "reference", "evidence"].contains(&last.trim_end_matches('s'))
        || key.ends_with("Id")
}

fn looks_like_json(text: &str) -> bool {
    let opening = text.trim_start().trim_start_matches(['[', ' ', '\t', '\r', '\n']);
    opening.starts_with(['{', '"', ']']) || Json::parse(text).is_ok_and(|json| json.first() == b'[')
}

/// A plain list may have a line such as `Incident: 12`, so one such line among others is not
/// enough.
fn looks_like_yaml(text: &str) -> bool {
    let lines = || text.lines().map(str::trim_end).filter(|line| has_content(line));
    let opens =
        |line: &str| line.starts_with("- ") || line.starts_with("---") || line.ends_with(':');
    let is_member =
        |line: &str| line.starts_with([' ', '-']) || line.contains(": ") || line.ends_with(':');
    text.contains(AUDIT_KEY)
        || lines().next().is_some_and(opens)
        || (lines().next().is_some_and(|line| line.contains(": ")) && lines().all(is_member))
}

/// The byte ranges of the non-empty documents in a YAML stream.
fn documents(text: &str) -> Vec<Range<usize>> {
    let marks = text.match_indices("\n---").map(|(at, _)| at + 1);
    let marks = marks.filter(|at| text[at + 3..].chars().next().is_none_or(char::is_whitespace));
    let edges: Vec<_> = [0].into_iter().chain(marks).chain([text.len()]).collect();
    let is_filled =
        |part: &Range<usize>| text[part.clone()].trim_start_matches("---").lines().any(has_content);
    edges.windows(2).map(|pair| pair[0]..pair[1]).filter(is_filled).collect()
}

fn has_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with(['#', '%'])
}

fn parse_error(cause: &str) -> Error {
    Error::new(Code::ParseError, "audit", format!("{cause}; fix it, or leave it out of the audit"))
}

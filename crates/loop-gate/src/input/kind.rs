//! Telling one kind of file from another.
//!
//! The top-level keys usually decide. Otherwise any word before a colon counts as a key, so that a
//! damaged file is still recognised.

use std::collections::BTreeSet;

use loop_json::Reader;
use loop_schema::input::{Syntax, is_spelling_of, opens_as_json, without_bom};
use loop_schema::{Code, Error, RecordKind};
use loop_state::internal::{AUDIT_KEY, field_names, top_keys};

/// Keys that hardly anything but a state record has.
const STATE_ONLY: [&str; 5] =
    ["loop_state", "current_goal", "unresolved_risks", "lessons_learned", "stop_conditions_met"];
/// What a file is meant to be, whether or not it parses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    /// A `hub_flow_store.json`.
    Store,
    /// One loop, graph or task.
    Record,
    /// A loop's state record.
    State,
    /// A policy, or a knowledge pack's manifest.
    Policy,
    /// An audit record.
    Audit,
    /// An iCalendar file.
    Calendar,
    /// An unrelated file, with prose or with keys that we do not use.
    Foreign,
    /// A file with too little to go by: it is empty, is truncated, or has only a stray key that we
    /// use.
    Unclear,
}

impl FileKind {
    /// The kind of a text, or of its opening. Its name only tells whether it is Markdown.
    pub(crate) fn of(name: &str, text: &str) -> Self {
        if is_calendar(text) {
            return Self::Calendar;
        }
        let is_json = opens_as_json(text);
        if !is_json && Syntax::of_name(name) == Some(Syntax::Markdown) {
            // Prose has colons too, so only what would be a key in a block of code counts.
            let kind = of_inner_keys(labels(text).filter(|label| !label.starts_with('-')));
            let is_state = text.lines().any(|line| bare(line).starts_with("loop_state:"));
            return if is_state || kind == Self::State { Self::State } else { Self::Foreign };
        }
        let shown = if is_json { of_json(text) } else { of_yaml(text) };
        shown.unwrap_or_else(|| of_inner_keys(labels(text)))
    }
}

/// Whether a text opens as iCalendar.
pub fn is_calendar(text: &str) -> bool {
    let text = without_bom(text).trim_start();
    ["BEGIN:VCALENDAR", "BEGIN:VEVENT", "BEGIN:VTODO"]
        .iter()
        .any(|start| text.get(..start.len()).is_some_and(|text| text.eq_ignore_ascii_case(start)))
}

fn of_json(text: &str) -> Option<FileKind> {
    let mut top = Top::default();
    let mut is_store = false;
    // The error is ignored, since the keys before a syntax error still count. A store ends the read
    // early, with an error of our own.
    let _ = Reader::new(text, 0).try_object(|reader, key| {
        let key = key.as_str().unwrap_or_default();
        is_store = key == "vaults";
        if is_store {
            return Err(Error::new(Code::InvalidStore, "", ""));
        }
        top.add(&key);
        let value = reader.value()?;
        let schema = || value.as_str().unwrap_or_default();
        top.has_record_tag |= key == "schema" && is_record_tag(schema().trim());
        Ok(())
    });
    match top {
        _ if is_store => Some(FileKind::Store),
        Top { has_record_tag: true, has_outer_key: false, .. } => Some(FileKind::Record),
        Top {
            has_record_id: true,
            has_state_key: false,
            has_completed: false,
            has_sources: false,
            ..
        } => Some(FileKind::Record),
        top => top.kind(text),
    }
}

fn of_yaml(text: &str) -> Option<FileKind> {
    let mut top = Top::default();
    for key in top_keys(text) {
        top.add(&key);
        if top.has_state_key || top.has_loop_id {
            return Some(FileKind::State);
        }
    }
    top.kind(text)
}

/// What the keys at the top of a file show.
#[derive(Default)]
struct Top {
    has_outer_key: bool,
    has_state_key: bool,
    has_record_tag: bool,
    has_record_id: bool,
    has_loop_id: bool,
    has_completed: bool,
    has_pending: bool,
    has_sources: bool,
    is_manifest: bool,
    is_audit: bool,
    is_schema: bool,
}

impl Top {
    fn add(&mut self, key: &str) {
        let is_outer = is_spelling_of(key, STATE_ONLY[0]);
        self.has_outer_key |= is_outer;
        match key {
            "loop_id" => self.has_loop_id = true,
            "completed" => self.has_completed = true,
            "pending" => self.has_pending = true,
            _ => self.has_state_key |= is_outer || field_names().any(|name| name == key),
        }
        self.has_record_id |= is_record_id(key);
        self.has_sources |= key == "sources";
        self.is_manifest |= key == "knowledge_pack";
        self.is_audit |= key == AUDIT_KEY;
        self.is_schema |= key == "$defs" || key == "properties";
    }

    fn kind(&self, text: &str) -> Option<FileKind> {
        match self {
            Self { has_state_key: true, .. } => Some(FileKind::State),
            // One of AletheIA's handoff records.
            Self { has_completed: true, has_pending: true, has_loop_id: false, .. } => {
                Some(FileKind::Foreign)
            }
            Self { has_completed: true, .. } => Some(FileKind::State),
            Self { is_manifest: true, .. } => Some(FileKind::Policy),
            Self { has_sources: true, .. } if is_context_pack(text) => Some(FileKind::Foreign),
            Self { has_sources: true, .. } if text.contains("sensitivity") => {
                Some(FileKind::Policy)
            }
            Self { is_audit: true, .. } => Some(FileKind::Audit),
            // The schema of a record has all of a record's keys.
            Self { is_schema: true, .. } if text.contains("$schema") => Some(FileKind::Foreign),
            _ => None,
        }
    }
}

/// AletheIA's context packs list `sources` with a `sensitivity` too, but only point to them.
fn is_context_pack(text: &str) -> bool {
    let has = |names: &[&str]| labels(text).any(|label| names.contains(&unquoted(label)));
    has(&["ref", "kind", "why_included"]) && !has(&["terms", "text_file"])
}

fn unquoted(label: &str) -> &str {
    label.trim_start_matches(['-', ' ']).trim_matches(['"', '\'', '“', '”'])
}

const RECORD_KINDS: [RecordKind; 3] = [RecordKind::Loop, RecordKind::Graph, RecordKind::Task];

fn is_record_id(key: &str) -> bool {
    RECORD_KINDS.iter().any(|kind| kind.id_field() == key)
}

fn is_record_tag(schema: &str) -> bool {
    RECORD_KINDS.iter().any(|kind| kind.schema().eq_ignore_ascii_case(schema))
}

/// Guesses the kind from keys at any depth, allowing for variant spellings.
fn of_inner_keys<'a>(keys: impl Iterator<Item = &'a str>) -> FileKind {
    let (mut count, mut seen, mut may_be_ours) = (0_usize, BTreeSet::new(), false);
    for name in keys.map(unquoted) {
        count += 1;
        let mut names = field_names().chain([STATE_ONLY[0]]);
        seen.extend(names.find(|known| is_spelling_of(name, known)));
        may_be_ours |= is_record_id(name) || name == "vaults" || name == "sensitivity";
    }
    let is_telling = STATE_ONLY.iter().any(|name| seen.contains(name));
    match seen.len() {
        2.. if is_telling => FileKind::State,
        3.. if seen.contains("loop_id") => FileKind::State,
        _ if count < 3 || is_telling || may_be_ours => FileKind::Unclear,
        _ => FileKind::Foreign,
    }
}

/// A line without its indent, or the marks of a quotation in Markdown.
fn bare(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_whitespace() || c == '>')
}

/// What stands before a colon at the start of a line, or after a bracket or a comma in flow style.
fn labels(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split(['\n', '\r']).map(bare).filter(|line| !line.starts_with('#'));
    let parts = lines.flat_map(|line| {
        let is_flow = line.starts_with(['{', '[', '"']) || line.contains(" {");
        line.split(['{', '[', ',']).take(if is_flow { usize::MAX } else { 1 })
    });
    parts.filter_map(|part| Some(part.split_once(':')?.0.trim())).filter(|label| !label.is_empty())
}

//! Telling one kind of file from another.
//!
//! This goes by keys, and parses no YAML, so that a damaged file is still known for what it was
//! meant to be.

use std::collections::BTreeSet;

use loop_json::Reader;

use crate::{Code, Error, RecordKind};

/// The key under which AletheIA keeps an audit record.
pub const AUDIT_KEY: &str = "execution_audit_extension";

/// Keys that hardly anything but a state record has.
const STATE_ONLY: [&str; 5] =
    ["loop_state", "current_goal", "unresolved_risks", "lessons_learned", "stop_conditions_met"];
/// A state record's other keys, but for `loop_id`, which a loop has too.
const STATE_ALSO: [&str; 5] = ["last_run", "completed", "in_progress", "escalated", "next_action"];

/// The syntax of a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// JSON, or JSON Lines.
    Json,
    /// YAML.
    Yaml,
    /// Markdown.
    Markdown,
}

impl Syntax {
    /// What a file's extension promises.
    pub fn of_name(name: &str) -> Option<Self> {
        match &*name.rsplit_once('.')?.1.to_ascii_lowercase() {
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "md" | "markdown" => Some(Self::Markdown),
            _ => None,
        }
    }
}

/// What a file is meant to be, whether or not it parses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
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
    /// It has keys or prose, and they are none of ours.
    Foreign,
    /// It shows too little to tell, as when it is empty or cut off, or has a stray key of ours.
    Unclear,
}

impl FileKind {
    /// The kind of a text, or of its opening. Its name only tells whether it is Markdown.
    pub fn of(name: &str, text: &str) -> Self {
        if is_calendar(text) {
            return Self::Calendar;
        }
        let is_json = opens_as_json(text);
        if !is_json && Syntax::of_name(name) == Some(Syntax::Markdown) {
            // Prose has colons too, so only what would be a key in a block of code counts.
            let kind = of_inner_keys(keys(text).filter(|key| !key.is_listed));
            let is_state = text.lines().any(|line| bare(line).starts_with("loop_state:"));
            return if is_state || kind == Self::State { Self::State } else { Self::Foreign };
        }
        let shown = if is_json { of_json(text) } else { of_yaml(text) };
        shown.unwrap_or_else(|| of_inner_keys(keys(text)))
    }
}

/// Whether a text opens as a JSON object does, and is thus held to JSON's rules and not to YAML's.
pub fn opens_as_json(text: &str) -> bool {
    let opening = text.trim_start().strip_prefix('{').map(str::trim_start);
    opening.is_some_and(|rest| rest.starts_with(['"', '}', '/', '\'', '“']))
}

/// Whether a text opens as iCalendar.
pub fn is_calendar(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    ["BEGIN:VCALENDAR", "BEGIN:VEVENT", "BEGIN:VTODO"]
        .iter()
        .any(|start| text.get(..start.len()).is_some_and(|text| text.eq_ignore_ascii_case(start)))
}

/// Whether a key is a name of ours, but for its case and what joins its words.
pub fn is_spelling_of(key: &str, name: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    key.len().abs_diff(name.len()) < 4 && letters(key).eq(letters(name))
}

fn of_json(text: &str) -> Option<FileKind> {
    let mut top = Top::default();
    let mut is_store = false;
    // What was read before a fault still tells, and a store is not read to its end.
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
        Top { has_record_id: true, has_state_key: false, .. } => Some(FileKind::Record),
        top => top.kind(text),
    }
}

fn of_yaml(text: &str) -> Option<FileKind> {
    let mut top = Top::default();
    let indent = keys(text).next()?.indent;
    for key in keys(text).filter(|key| key.indent <= indent && !key.is_listed && !key.is_inner) {
        top.add(key.name);
        if top.has_state_key || key.name == "loop_id" {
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
    has_sources: bool,
    is_manifest: bool,
    is_audit: bool,
    is_schema: bool,
}

impl Top {
    fn add(&mut self, key: &str) {
        let is_outer = is_spelling_of(key, STATE_ONLY[0]);
        self.has_outer_key |= is_outer;
        self.has_state_key |= is_outer || STATE_ONLY.contains(&key) || STATE_ALSO.contains(&key);
        self.has_record_id |= is_record_id(key);
        self.has_sources |= key == "sources";
        self.is_manifest |= key == "knowledge_pack";
        self.is_audit |= key == AUDIT_KEY;
        self.is_schema |= key == "$defs" || key == "properties";
    }

    fn kind(&self, text: &str) -> Option<FileKind> {
        match self {
            Self { has_state_key: true, .. } => Some(FileKind::State),
            Self { is_manifest: true, .. } => Some(FileKind::Policy),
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

const RECORD_KINDS: [RecordKind; 3] = [RecordKind::Loop, RecordKind::Graph, RecordKind::Task];

fn is_record_id(key: &str) -> bool {
    RECORD_KINDS.iter().any(|kind| kind.id_field() == key)
}

fn is_record_tag(schema: &str) -> bool {
    RECORD_KINDS.iter().any(|kind| kind.schema().eq_ignore_ascii_case(schema))
}

/// What keys show at any depth, however they are spelt.
fn of_inner_keys<'a>(keys: impl Iterator<Item = Key<'a>>) -> FileKind {
    let (mut count, mut seen, mut may_be_ours) = (0_usize, BTreeSet::new(), false);
    for Key { name, .. } in keys {
        count += 1;
        let mut names = STATE_ONLY.into_iter().chain(STATE_ALSO).chain(["loop_id"]);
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

/// What looks like a key of YAML or JSON.
#[derive(Clone, Copy)]
struct Key<'a> {
    name: &'a str,
    /// That of its line.
    indent: usize,
    /// Whether it follows a `-`.
    is_listed: bool,
    /// Whether it follows a bracket or a comma in the middle of its line.
    is_inner: bool,
}

/// A line without its indent, or the marks of a quotation in Markdown.
fn bare(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_whitespace() || c == '>')
}

fn keys(text: &str) -> impl Iterator<Item = Key<'_>> {
    text.split(['\n', '\r']).flat_map(|line| {
        let bare = bare(line);
        let indent = line.len() - bare.len();
        let bare = if bare.starts_with('#') { "" } else { bare };
        // A line that is not in flow style has one key, and then a value that may hold anything.
        let is_flow = bare.starts_with(['{', '[', '"']) || bare.contains(" {");
        let parts = bare.split(['{', '[', ',']).take(if is_flow { usize::MAX } else { 1 });
        parts.enumerate().filter_map(move |(index, part)| {
            let name = part.split_once(':')?.0.trim();
            let unlisted = name.trim_start_matches(['-', ' ']);
            let is_listed = unlisted.len() < name.len();
            let is_inner = index > usize::from(bare.starts_with('{'));
            let name = unlisted.trim_matches(['"', '\'', '“', '”']);
            (!name.is_empty()).then_some(Key { name, indent, is_listed, is_inner })
        })
    })
}

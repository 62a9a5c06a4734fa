//! Telling stores, records, state files and policies apart by their content.

use std::path::Path;

use loop_schema::internal::{Json, Limit, Reader};
use loop_schema::{Error, Result};
use loop_state::Document;
use loop_state::internal::{has_block, is_record_key};
use loop_store::{STORE_FILE, Store};

use crate::input;

pub(super) enum Content {
    Store(Store),
    Record(String),
    State(Document),
    /// A policy, which was read without fault.
    Policy,
    /// None of ours. What it is taken for if the user names it.
    Foreign(Box<Result<Self>>),
}

pub(super) fn sniff(path: &Path) -> Result<Content> {
    let is_store_name = path.file_name().is_some_and(|name| name == STORE_FILE);
    let mut is_store = is_store_name;
    let (text, encoding) = input::read(path, |opening| match shows_vaults(opening) {
        Some(false) if !is_store_name => Limit::Record,
        shown => {
            is_store |= shown == Some(true);
            Limit::Store
        }
    })?;
    let content = match is_store {
        true => Store::from_text(text, encoding).map(Content::Store),
        false if is_json(path, &text) => json(path, text, |text| Store::from_text(text, encoding)),
        false => yaml(path, &text),
    };
    content.map_err(|error| error.in_file(input::name(path)))
}

fn json(path: &Path, text: String, store: impl FnOnce(String) -> Result<Store>) -> Result<Content> {
    let members = Json::parse(&text)?.members().unwrap_or_default();
    if members.get("vaults").is_some() {
        return store(text).map(Content::Store);
    }
    Limit::Record.admit(text.len() as u64)?;
    let is_state =
        !members.string("schema").is_some_and(|schema| schema.starts_with("knowtation."))
            && members.0.iter().any(|(key, _)| key.as_str().is_some_and(|key| is_record_key(&key)));
    match loop_store::internal::kind_of(&members) {
        _ if is_state || members.get("loop_state").is_some() => {
            Document::parse(&text).map(Content::State)
        }
        Some(_) => Ok(Content::Record(text)),
        None if members.get("sources").is_some() && text.contains("sensitivity") => {
            input::policy_at(path, &text).map(|_| Content::Policy)
        }
        None => Ok(Content::Foreign(Ok(Content::Record(text)).into())),
    }
}

fn yaml(path: &Path, text: &str) -> Result<Content> {
    match input::state(path, text) {
        Ok(record) if record.has_key(|key| key == "loop_id" || is_record_key(key)) => {
            Ok(Content::State(record))
        }
        Ok(record) if record.has_key(|key| key == "sources") && text.contains("sensitivity") => {
            input::policy_at(path, text).map(|_| Content::Policy)
        }
        Err(error) if !input::is_markdown(path) || has_block(text) => Err(error),
        other => Ok(Content::Foreign(other.map(Content::State).into())),
    }
}

fn is_json(path: &Path, text: &str) -> bool {
    let opening = text.trim_start().strip_prefix('{').map(str::trim_start);
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
        || opening.is_some_and(|rest| rest.starts_with(['"', '}']))
}

/// Whether the first bytes of an input show it to be a store, or to be none. Only a store may be
/// large, so this decides how much is read.
fn shows_vaults(opening: &[u8]) -> Option<bool> {
    // The keys are ASCII, so this reads UTF-16 and drops any mark.
    let ascii: String = opening
        .iter()
        .filter(|byte| (1..0x80).contains(*byte))
        .map(|&byte| char::from(byte))
        .collect();
    let mut reader = Reader::new(&ascii, 0);
    match reader.peek() {
        Some(b'{') => {}
        None if !ascii.is_empty() => return None,
        _ => return Some(false),
    }
    let mut shown = None;
    let _: Result<_, Error> = reader.object(|reader, key| {
        match &*key.as_str().unwrap_or_default() {
            "vaults" => shown = shown.or(Some(true)),
            "loop_id" | "task_id" | "graph_id" | "boundary_policy" | "artifact_links"
            | "sources" => shown = shown.or(Some(false)),
            key if is_record_key(key) => shown = shown.or(Some(false)),
            _ => {}
        }
        reader.value().map(drop)
    });
    shown
}

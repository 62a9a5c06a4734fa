//! The hash by which Knowtation notices that a record has changed since a request was made.

use std::hash::Hasher;

use loop_json::{Json, Members};
use loop_schema::input::narrow;
use loop_schema::{MAX_ARTIFACT_LINKS, StoredLoop};

/// The fields of a loop that are hashed, sorted by name.
const LOOP_FIELDS: &[&str] = &[
    "boundary_policy",
    "flow_id",
    "handoff_refs",
    "kind",
    "loop_id",
    "memory_links",
    "recurrence",
    "schema",
    "scope",
    "status",
    "timezone",
    "title",
    "until_at",
    "workspace_id",
];

/// The fields of a task that are hashed, sorted by name.
const TASK_FIELDS: &[&str] = &[
    "artifact_links",
    "assignee_ref",
    "assigner_ref",
    "due_at",
    "kind",
    "loop_ref",
    "occurrence_at",
    "occurrence_key",
    "run_ref",
    "schema",
    "scope",
    "series_status_snapshot",
    "skip_reason",
    "status",
    "task_id",
    "title",
    "workspace_id",
];

/// The `base_state_id` of a loop: `loopst1_` and the FNV-1a 64 hash of its defining fields, as
/// JavaScript would write them with sorted keys.
///
/// ```
/// use loop_store::{Mode, Scopes, Store, state_id};
///
/// let view = Store::starter()?.view("default", Scopes::default())?;
/// let id = "loop_school_trip".parse()?;
/// let stored = view.get_task_loop(&id, Mode::Stored)?.task_loop;
/// assert_eq!(state_id(&stored), view.propose_pause(&id)?.base_state_id);
/// # Ok::<(), loop_store::Error>(())
/// ```
pub fn state_id(task_loop: &StoredLoop) -> String {
    of_loop(&task_loop.raw().members().unwrap_or_default())
}

/// The state id of a loop's row.
pub(crate) fn of_loop(members: &Members<'_>) -> String {
    format!("loopst1_{:016x}", hash_fields(LOOP_FIELDS, members))
}

/// The state id of a task's row.
pub(crate) fn of_task(members: &Members<'_>) -> String {
    format!("taskst1_{:016x}", hash_fields(TASK_FIELDS, members))
}

fn hash_fields(names: &[&str], members: &Members<'_>) -> u64 {
    let mut hash = JsonHasher::default();
    hash.sequence("{", names, "}", |hash, &name| {
        ["\"", name, "\":"].into_iter().for_each(|part| hash.text(part));
        match (name, members.get(name).filter(|value| !value.is_null())) {
            ("artifact_links", Some(links)) => {
                hash.sequence(
                    "[",
                    links.iter_items().take(MAX_ARTIFACT_LINKS),
                    "]",
                    JsonHasher::value,
                );
            }
            (_, Some(value)) => hash.value(value),
            ("handoff_refs" | "memory_links", None) => hash.text("[]"),
            (_, None) => hash.text("null"),
        }
    });
    hash.0.finish()
}

/// Hashes JSON as `JSON.stringify` would write it with sorted keys, without building that text.
#[derive(Default)]
struct JsonHasher(fnv::FnvHasher);

impl JsonHasher {
    fn text(&mut self, text: &str) {
        self.0.write(text.as_bytes());
    }

    fn value(&mut self, value: Json<'_>) {
        match value.first() {
            b'{' => {
                // Keys are held as offsets, so that a wide object takes less memory than its text.
                let mut keys: Vec<_> =
                    value.iter_members().map(|(key, _)| narrow(key.span().start)).collect();
                let key = |offset: u32| value.at(offset as usize).unwrap_or(value);
                let units = |offset: u32| value.utf16_at(offset as usize);
                let compare = |left, right| units(left).cmp(units(right));
                // If a key is duplicated, the last one wins.
                keys.sort_unstable_by(|&left, &right| compare(left, right).then(right.cmp(&left)));
                keys.dedup_by(|later, kept| compare(*later, *kept).is_eq());
                self.sequence("{", keys.into_iter().map(key), "}", |hash, key| {
                    hash.string(key);
                    hash.text(":");
                    key.value_of_key().into_iter().for_each(|value| hash.value(value));
                });
            }
            b'[' => self.sequence("[", value.iter_items(), "]", Self::value),
            b'"' => self.string(value),
            _ => match value.as_f64() {
                Some(number) if number.is_finite() => {
                    self.text(ryu_js::Buffer::new().format(number))
                }
                Some(_) => self.text("null"),
                None => self.text(value.text()),
            },
        }
    }

    /// Spells a string as `JSON.stringify` does.
    fn string(&mut self, string: Json<'_>) {
        if !string.text().contains('\\') {
            return self.text(string.text());
        }
        self.text("\"");
        for decoded in char::decode_utf16(string.utf16()) {
            match decoded {
                Ok('"') => self.text("\\\""),
                Ok('\\') => self.text("\\\\"),
                Ok('\u{8}') => self.text("\\b"),
                Ok('\t') => self.text("\\t"),
                Ok('\n') => self.text("\\n"),
                Ok('\u{c}') => self.text("\\f"),
                Ok('\r') => self.text("\\r"),
                Ok(control @ ..' ') => self.text(&format!("\\u{:04x}", u32::from(control))),
                Ok(plain) => self.text(plain.encode_utf8(&mut [0; 4])),
                Err(half) => self.text(&format!("\\u{:04x}", half.unpaired_surrogate())),
            }
        }
        self.text("\"");
    }

    fn sequence<T>(
        &mut self,
        open: &str,
        entries: impl IntoIterator<Item = T>,
        close: &str,
        mut write: impl FnMut(&mut Self, T),
    ) {
        self.text(open);
        for (index, entry) in entries.into_iter().enumerate() {
            self.text(if index == 0 { "" } else { "," });
            write(self, entry);
        }
        self.text(close);
    }
}

//! The `trigger_bindings` of a draft. We never act on them, but Knowtation refuses a malformed one.

use loop_json::{Json, Pointer};
use loop_schema::Code;
use loop_schema::check::{Faults, Node};

const SIGNAL_KINDS: [&str; 4] = ["manual", "task_status", "calendar_timeline", "note_edit"];

/// The name of a field, a description of its valid values, and the function that tests a value.
type Field = (&'static str, &'static str, fn(Json<'_>) -> bool);

const FIELDS: [Field; 6] = [
    ("schema", "`knowtation.loop_trigger_binding/v0`", |value| {
        value.is("knowtation.loop_trigger_binding/v0")
    }),
    ("binding_id", "`bind_` and 1 to 48 of `a-z`, `0-9` and `_`", is_binding_id),
    ("signal_kind", "one of `manual`, `task_status`, `calendar_timeline`, `note_edit`", |value| {
        SIGNAL_KINDS.iter().any(|kind| value.is(kind))
    }),
    ("match", "an object", |value| value.first() == b'{'),
    ("debounce_seconds", "a whole number from 1 to 86400", |value| {
        Node::count(value).is_some_and(|seconds| seconds.get() <= 86_400)
    }),
    ("enabled", "true or false", |value| matches!(value.first(), b't' | b'f')),
];

pub(super) fn check_bindings(draft: Json<'_>, at: &Pointer<'_>, faults: &mut Faults<'_>) {
    let Some(list) = draft.get("trigger_bindings").filter(|list| !list.is_null()) else { return };
    let mut expect = |is_right: bool, wanted, value: Json<'_>, at: &Pointer<'_>| {
        if !is_right && !faults.is_full() {
            let message = format!("{} must be {wanted}", at.field());
            faults.add(Code::InvalidRecord, at, value.span().start, message);
        }
        is_right
    };
    let at = Pointer::Key(at, "trigger_bindings");
    expect(list.first() == b'[', "a list", list, &at);
    for (index, binding) in list.iter_items().enumerate() {
        let at = Pointer::Index(&at, index);
        if expect(binding.first() == b'{', "an object", binding, &at) {
            for (name, wanted, test) in FIELDS {
                let value = binding.get(name);
                let at = Pointer::Key(&at, name);
                expect(value.is_some_and(test), wanted, value.unwrap_or(binding), &at);
            }
            if let Some((name, pattern)) = binding.get("match").and_then(path_field) {
                let (value, at) = (pattern.get(name), Pointer::Key(&at, "match"));
                let wanted = "a path within the vault, with no leading `/` and no `..`";
                let is_right = value.is_some_and(is_vault_path);
                expect(is_right, wanted, value.unwrap_or(pattern), &Pointer::Key(&at, name));
            }
        }
    }
}

/// If a `match` is of a kind that holds a path, the name of that field, and the `match` itself.
fn path_field(pattern: Json<'_>) -> Option<(&'static str, Json<'_>)> {
    match &*pattern.get("kind")?.as_str()? {
        "note_path" => Some(("path", pattern)),
        "folder_prefix" => Some(("prefix", pattern)),
        _ => None,
    }
}

fn is_vault_path(value: Json<'_>) -> bool {
    value.as_str().is_some_and(|path| !path.starts_with('/') && !path.contains(".."))
}

fn is_binding_id(value: Json<'_>) -> bool {
    let id = value.as_str().unwrap_or_default();
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
    id.strip_prefix("bind_")
        .is_some_and(|token| (1..=48).contains(&token.len()) && token.bytes().all(is_allowed))
}

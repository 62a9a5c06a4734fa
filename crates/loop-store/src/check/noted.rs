//! The fields of a row that the check needs beyond their shape, found in one pass.

use loop_json::{Json, Members};
use loop_schema::RecordKind;

/// A field that is `null` counts as absent.
#[derive(Default)]
pub(super) struct Noted<'a> {
    pub(super) id: Option<Json<'a>>,
    pub(super) scope: Option<Json<'a>>,
    pub(super) status: Option<Json<'a>>,
    pub(super) loop_ref: Option<Json<'a>>,
    pub(super) occurrence_key: Option<Json<'a>>,
    pub(super) occurrence_at: Option<Json<'a>>,
    pub(super) run_ref: Option<Json<'a>>,
    pub(super) due_at: Option<Json<'a>>,
    pub(super) until_at: Option<Json<'a>>,
    pub(super) created: Option<Json<'a>>,
    pub(super) updated: Option<Json<'a>>,
}

impl<'a> Noted<'a> {
    /// If a key is duplicated, the last one wins.
    pub(super) fn of(kind: RecordKind, members: &Members<'a>) -> Self {
        let mut noted = Self::default();
        members.for_each(|name, &value| {
            let field = match name {
                b"scope" => &mut noted.scope,
                b"status" => &mut noted.status,
                b"loop_ref" => &mut noted.loop_ref,
                b"occurrence_key" => &mut noted.occurrence_key,
                b"occurrence_at" => &mut noted.occurrence_at,
                b"run_ref" => &mut noted.run_ref,
                b"due_at" => &mut noted.due_at,
                b"until_at" => &mut noted.until_at,
                b"created" => &mut noted.created,
                b"updated" => &mut noted.updated,
                name if name == kind.id_field().as_bytes() => &mut noted.id,
                _ => return,
            };
            *field = Some(value).filter(|value| !value.is_null());
        });
        noted
    }
}

//! The fields by which rows are found, filtered, ordered and paired with occurrences.

use loop_json::{Json, Reader};
use loop_schema::wire::is_blank;
use loop_schema::{
    LoopId, LoopStatus, OccurrenceKey, RecordKind, Scope, TaskKind, TaskStatus, Timestamp,
};

use crate::span::Span;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Field {
    Id,
    Scope,
    Status,
    Kind,
    WorkspaceId,
    DueAt,
    LoopRef,
    OccurrenceKey,
    OccurrenceAt,
}

/// The position of each [`Field`] of a row.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Fields([Span; Field::OccurrenceAt as usize + 1]);

impl Field {
    /// Whether this value is valid for the field. `None` is an absent field.
    pub(super) fn allows(self, value: Option<Json<'_>>, kind: RecordKind) -> bool {
        let is_set = value.is_some_and(|value| !value.is_null());
        let text = value.and_then(Json::as_str).unwrap_or_default();
        match self {
            Self::Id => !text.is_empty(),
            Self::Scope => text.parse::<Scope>().is_ok(),
            Self::Status if kind == RecordKind::Task => text.parse::<TaskStatus>().is_ok(),
            Self::Status => text.parse::<LoopStatus>().is_ok(),
            Self::Kind => text.parse::<TaskKind>().is_ok(),
            Self::WorkspaceId => !is_blank(&text),
            Self::LoopRef => !is_set || LoopId::validate(&text).is_ok(),
            Self::OccurrenceKey => !is_set || OccurrenceKey::validate(&text).is_ok(),
            Self::DueAt | Self::OccurrenceAt => !is_set || Timestamp::read_instant(&text).is_ok(),
        }
    }

    #[inline(always)]
    fn of_key(key: &[u8], kind: RecordKind) -> Option<Self> {
        let is_task = kind == RecordKind::Task;
        Some(match key {
            b"scope" => Self::Scope,
            b"status" => Self::Status,
            b"kind" => Self::Kind,
            b"workspace_id" => Self::WorkspaceId,
            b"due_at" if is_task => Self::DueAt,
            b"loop_ref" if is_task => Self::LoopRef,
            b"occurrence_key" if is_task => Self::OccurrenceKey,
            b"occurrence_at" if is_task => Self::OccurrenceAt,
            b"task_id" | b"loop_id" | b"graph_id" if key == kind.id_field().as_bytes() => Self::Id,
            _ => return None,
        })
    }
}

impl Fields {
    /// Reads the object at the reader's position, and records where its fields are.
    #[inline]
    pub(super) fn read<'a>(
        reader: &mut Reader<'a>,
        kind: RecordKind,
    ) -> loop_json::Result<(Json<'a>, Self)> {
        let mut fields = Self::default();
        let row = reader.object(|reader, key| {
            let value = reader.value()?;
            let field = match key.plain_bytes() {
                Some(name) => Field::of_key(name, kind),
                None => key.as_str().and_then(|name| Field::of_key(name.as_bytes(), kind)),
            };
            if let Some(field) = field {
                fields.0[field as usize] = Span::of(value);
            }
            Ok(())
        })?;
        Ok((row, fields))
    }

    #[inline]
    pub(super) fn get<'a>(&self, field: Field, text: &'a str) -> Option<Json<'a>> {
        self.0[field as usize].present(text)
    }
}

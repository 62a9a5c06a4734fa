//! Checks of a row's times and a loop's schedule that go beyond the shape of the JSON.

use std::borrow::Cow;

use loop_json::{Json, Members, Pointer, offsets_of};
use loop_rrule::internal::{check_schedule, compile_without_offer};
use loop_rrule::{Schedule, Series};
use loop_schema::check::{BucketKind, Faults};
use loop_schema::wire::{Clock, Written, is_blank};
use loop_schema::{Code, Error, RecordKind, Timestamp};

use super::noted::Noted;

/// The readable fields that decide when a loop occurs. An unreadable one has already been reported.
pub(super) struct Timing<'a> {
    pub(super) recurrence: Option<Json<'a>>,
    zone: Option<Cow<'a, str>>,
    until_at: Option<Timestamp>,
}

impl<'a> Timing<'a> {
    pub(super) fn of(members: &Members<'a>) -> Self {
        Self {
            recurrence: members.get("recurrence"),
            zone: members.string("timezone").filter(|zone| !is_blank(zone)),
            until_at: members.string("until_at").and_then(|until| Timestamp::read(&until).ok()),
        }
    }

    /// Every problem and warning of the schedule, each with its pointer within the loop.
    pub(super) fn errors(&self) -> Vec<Error> {
        check_schedule(self.recurrence, self.zone.as_deref(), self.until_at.as_ref())
    }

    pub(super) fn check(&self, row: Json<'_>, at: &Pointer<'_>, faults: &mut Faults<'_>) {
        if !faults.is_full() {
            add_errors(&self.errors(), row, at, faults);
        }
    }

    pub(super) fn compile(&self) -> Option<Schedule> {
        let until_at = self.until_at.as_ref().map(Timestamp::instant);
        compile_without_offer(self.recurrence?, Series::new(self.zone.as_deref()?, until_at)).ok()
    }
}

/// Adds errors whose pointers are within `row`.
pub(super) fn add_errors(
    errors: &[Error],
    row: Json<'_>,
    at: &Pointer<'_>,
    faults: &mut Faults<'_>,
) {
    let pointers = || errors.iter().map(|error| error.pointer().unwrap_or_default());
    for ((error, below), offset) in errors.iter().zip(pointers()).zip(offsets_of(row, pointers())) {
        faults.add(error.code(), format_args!("{at}{below}"), offset, error.message());
    }
}

/// Warns about each time outside a recurrence that has no offset. A date alone gets no warning.
pub(super) fn check_times(
    kind: RecordKind,
    row: &Noted<'_>,
    at: &Pointer<'_>,
    faults: &mut Faults<'_>,
) {
    let own: &[_] = match BucketKind::of(kind) {
        BucketKind::Tasks => &[("due_at", &row.due_at), ("occurrence_at", &row.occurrence_at)],
        BucketKind::Loops => &[("until_at", &row.until_at)],
        BucketKind::Graphs => &[],
    };
    let is_local = |text: Cow<'_, str>| {
        !text.ends_with('Z') && Written::read(&text).is_ok_and(|time| time.clock == Clock::Local)
    };
    for (field, time) in [("created", &row.created), ("updated", &row.updated)].iter().chain(own) {
        if let Some(time) = time.filter(|time| time.as_str().is_some_and(is_local)) {
            let message = format_args!(
                "`{field}` has no offset, so it is read as UTC, while Knowtation reads it in its host's zone; add `Z` or an offset"
            );
            faults.add(Code::AmbiguousTime, Pointer::Key(at, field), time.span().start, message);
        }
    }
}

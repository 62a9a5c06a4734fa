//! One row of a bucket, and whether a caller can see it.

use std::borrow::Cow;
use std::str::FromStr;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use chrono::{DateTime, Utc};
use loop_json::{Json, Members, Reader};
use loop_rrule::Schedule;
use loop_schema::check::first_fault;
use loop_schema::{Code, Error, RecordKind, Result, TaskStatus, Timestamp};

use super::{Bucket, Detail, Field, Fields, Head};
use crate::scopes::Scopes;

const VALID: u8 = 1;
const INVALID: u8 = 2;

/// No id, key or time is this long. Skipping longer text keeps a sort from decoding it repeatedly.
const LONGEST_DECODED: usize = 1024;

/// One row of a bucket, which may be invalid, hidden or a duplicate.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Row<'a> {
    pub(super) bucket: &'a Bucket,
    pub(super) number: u32,
}

/// How a row is treated for one caller.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Served,
    /// The row is visible but invalid. An answer that it could affect counts it as left out.
    Damaged,
    /// The row is hidden, or is a duplicate of a row that is served.
    Absent,
}

impl<'a> Row<'a> {
    pub(crate) fn standing(self, scopes: Scopes) -> Standing {
        match self.counts(scopes) {
            true if self.is_valid() => Standing::Served,
            true => Standing::Damaged,
            false => Standing::Absent,
        }
    }

    /// Whether the row is either returned or counted as left out. This needs no validation.
    pub(crate) fn counts(self, scopes: Scopes) -> bool {
        self.is_in(scopes) && self.bucket.shadowed(scopes).binary_search(&self.number).is_err()
    }

    pub(crate) fn is_in(self, scopes: Scopes) -> bool {
        self.head().scope.is_some_and(|scope| scopes.contains(scope))
    }

    pub(crate) fn is_valid(self) -> bool {
        self.verdict().unwrap_or_else(|| self.valid_members().is_some())
    }

    /// Its members, if it is valid. One pass over the text serves both the check and the caller.
    pub(crate) fn valid_members(self) -> Option<Members<'a>> {
        let members = self.json().members()?;
        let is_valid = self.verdict().unwrap_or_else(|| {
            let is_valid = first_fault(self.bucket.kind, self.json(), &members).is_none();
            self.head().verdict.store(if is_valid { VALID } else { INVALID }, Relaxed);
            is_valid
        });
        is_valid.then_some(members)
    }

    /// The error for an invalid row. It has no position, because that would reveal hidden rows
    /// before it.
    pub(crate) fn refusal(self) -> Error {
        let members = self.json().members().unwrap_or_default();
        let (path, cause) = first_fault(self.bucket.kind, self.json(), &members).map_or_else(
            || (String::new(), "it cannot be read".into()),
            |fault| (fault.finding.path, fault.finding.message),
        );
        let field = path.split('/').nth(1).unwrap_or_default();
        let message = format!("the stored record is invalid at `/{field}`: {cause}");
        Error::new(Code::InvalidRecord, field, message)
    }

    pub(crate) fn json(self) -> Json<'a> {
        self.head().span.json(&self.bucket.text)
    }

    #[inline]
    pub(crate) fn text(self, field: Field) -> Option<Cow<'a, str>> {
        let value = self.field(field)?;
        (value.is_plain() || value.span().len() <= LONGEST_DECODED).then(|| value.as_str())?
    }

    pub(crate) fn parsed<T: FromStr>(self, field: Field) -> Option<T> {
        self.text(field)?.parse().ok()
    }

    pub(crate) fn instant(self, field: Field) -> Option<DateTime<Utc>> {
        Timestamp::read_instant(&self.text(field)?).ok()
    }

    #[inline]
    pub(crate) fn is(self, field: Field, value: &str) -> bool {
        self.field(field).is_some_and(|own| own.is(value))
    }

    /// Whether this field is valid, even if the rest of the row is not.
    pub(crate) fn is_readable(self, field: Field) -> bool {
        field.allows(self.field(field), self.bucket.kind)
    }

    /// Whether the field has this value, or is invalid and so might have this value once it is
    /// fixed.
    pub(crate) fn may_be(self, field: Field, value: &str) -> bool {
        self.is(field, value) || !self.is_readable(field)
    }

    /// Where a valid loop's compiled schedule is kept.
    pub(crate) fn kept_schedule(self) -> Option<&'a OnceLock<Box<Result<Schedule>>>> {
        self.detail().map(|detail| &detail.schedule)
    }

    /// The fields that identify a row. The id is not enough, because Knowtation gives one id to
    /// instances of different loops.
    pub(super) fn identity(self) -> [Option<Cow<'a, str>>; 3] {
        [Field::Id, Field::LoopRef, Field::OccurrenceKey].map(|field| self.text(field))
    }

    #[inline]
    pub(super) fn head(self) -> &'a Head {
        &self.bucket.heads[self.number as usize]
    }

    fn verdict(self) -> Option<bool> {
        match self.head().verdict.load(Relaxed) {
            VALID => Some(true),
            INVALID => Some(false),
            _ => None,
        }
    }

    #[inline]
    fn field(self, field: Field) -> Option<Json<'a>> {
        let value = match self.detail() {
            Some(detail) => detail.fields.get(field, &self.bucket.text),
            None => self.read_fields()?.get(field, &self.bucket.text),
        }?;
        // Every query reads the status here, so all of them treat `completed` as `done`.
        let is_task_status = matches!((field, self.bucket.kind), (Field::Status, RecordKind::Task));
        if is_task_status && value.is(TaskStatus::COMPLETED) {
            return Json::parse(r#""done""#).ok();
        }
        Some(value)
    }

    #[cold]
    fn read_fields(self) -> Option<Fields> {
        let mut reader = Reader::new(&self.bucket.text, self.json().span().start);
        Fields::read(&mut reader, self.bucket.kind).ok().map(|(_, fields)| fields)
    }

    #[inline]
    fn detail(self) -> Option<&'a Detail> {
        self.bucket.details.get(self.head().detail as usize)
    }
}

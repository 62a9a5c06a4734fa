//! Compiling a stored recurrence of any kind.

mod check;
mod draft;

use chrono::{DateTime, Utc};
use loop_schema::check::{Node, RecurrenceFields, RruleFields};
use loop_schema::wire::Written;
use loop_schema::{Error, MAX_EXDATES, Result, TaskLoop, Timestamp};
use serde_json::Value;

use crate::rule::invalid;
use crate::schedule::Schedule;
pub use check::check_schedule;
pub(crate) use draft::last_second;
use draft::{Compiler, Grammar};

/// What a recurrence needs to know of its series: the zone and the end.
///
/// ```
/// # use loop_rrule::{Schedule, Series};
/// let hourly = serde_json::json!({"kind": "cron", "expression": "@hourly", "anchor_tz": "UTC"});
/// let series = Series::new("UTC", Some("2026-06-01T12:30:00Z".parse()?));
/// let last = Schedule::new(&hourly, series)?.range(..).last().ok_or("none")?;
/// assert_eq!(last.key().as_str(), "2026-06-01T12:00");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Series<'a> {
    timezone: &'a str,
    until_at: Option<DateTime<Utc>>,
}

impl<'a> Series<'a> {
    /// A series in a zone, with the last instant at which it may occur, if it has one.
    pub fn new(timezone: &'a str, until_at: Option<DateTime<Utc>>) -> Self {
        Self { timezone, until_at }
    }
}

impl<'a, R> From<&'a TaskLoop<R>> for Series<'a> {
    fn from(task_loop: &'a TaskLoop<R>) -> Self {
        Self::new(task_loop.timezone.as_str(), task_loop.until_at.as_ref().map(Timestamp::instant))
    }
}

impl Schedule {
    /// Validates and compiles the JSON of a recurrence of any kind. A start or an exdate with no
    /// offset is on the clock of the series' zone.
    ///
    /// ```
    /// # use loop_rrule::{Schedule, Series};
    /// let rent = serde_json::json!({
    ///     "kind": "interval", "every": 1, "unit": "month", "anchor_at": "2026-01-31T09:00:00Z",
    /// });
    /// let schedule = Schedule::new(&rent, Series::new("UTC", None))?;
    /// let days: Vec<_> = schedule.range(..).take(3).map(|it| it.at().date_naive().to_string()).collect();
    /// assert_eq!(days, ["2026-01-31", "2026-02-28", "2026-03-31"]);
    /// # Ok::<(), loop_rrule::Error>(())
    /// ```
    ///
    /// # Errors
    /// The first failure: [`Code::InvalidRrule`](crate::Code::InvalidRrule), [`Code::InvalidCron`](crate::Code::InvalidCron), [`Code::InvalidInterval`](crate::Code::InvalidInterval)
    /// or [`Code::InvalidRecurrence`](crate::Code::InvalidRecurrence), and after those [`Code::UnknownTimezone`](crate::Code::UnknownTimezone). Its
    /// [`pointer`](Error::pointer) leads to the field of the recurrence that is at fault.
    pub fn new(recurrence: &Value, series: Series<'_>) -> Result<Self> {
        compile(recurrence, series)
    }
}

/// Compiles a stored loop, whose recurrence is raw JSON. An error's pointer is relative to the
/// loop.
impl TryFrom<&TaskLoop<Value>> for Schedule {
    type Error = Error;

    fn try_from(task_loop: &TaskLoop<Value>) -> Result<Self> {
        compile(&task_loop.recurrence, task_loop.into()).map_err(draft::from_loop)
    }
}

/// Compiles a typed loop. An error's pointer is relative to the loop.
impl TryFrom<&TaskLoop> for Schedule {
    type Error = Error;

    fn try_from(task_loop: &TaskLoop) -> Result<Self> {
        of_fields((&task_loop.recurrence).into(), task_loop.into()).map_err(draft::from_loop)
    }
}

/// Like [`Schedule::new`], but also accepts JSON text. Unknown fields are ignored.
///
/// # Errors
/// The errors of [`Schedule::new`].
pub fn compile<'a>(recurrence: impl Node<'a>, series: Series<'_>) -> Result<Schedule> {
    of_fields(RecurrenceFields::read(recurrence)?.0, series)
}

/// Like [`compile`], but an error does not suggest an equivalent rule. Finding one can take
/// milliseconds, which is wasted in a query over many loops that discards the message.
///
/// # Errors
/// The errors of [`Schedule::new`].
pub fn compile_without_offer<'a>(
    recurrence: impl Node<'a>,
    series: Series<'_>,
) -> Result<Schedule> {
    Compiler::new(Some(series.timezone), series.until_at, Grammar::SubsetWithoutOffer)
        .first_fault(RecurrenceFields::read(recurrence)?.0)?
        .finish(series.until_at)
}

/// Like [`compile`], for the `rrule` kind alone.
///
/// # Errors
/// The errors of [`Schedule::new`], except that any kind other than `rrule` is
/// [`Code::InvalidRrule`](crate::Code::InvalidRrule).
pub fn compile_rrule<'a>(recurrence: impl Node<'a>, series: Series<'_>) -> Result<Schedule> {
    match RecurrenceFields::read(recurrence) {
        Ok((fields @ RecurrenceFields::Rrule(_), _)) => of_fields(fields, series),
        Err(error) if error.detail() == "recurrence" => {
            Err(invalid("recurrence", error.message()).with_pointer(""))
        }
        _ => Err(invalid("kind", "the recurrence's `kind` must be `rrule`").with_pointer("/kind")),
    }
}

/// [`Schedule::rfc5545`] with its exdates and extra dates, all from text in any stored form.
///
/// An exdate that is a date alone leaves out every occurrence of that day. An extra date that is
/// a date alone has the start's time.
///
/// # Errors
/// [`Code::InvalidRrule`](crate::Code::InvalidRrule), with the same details and order of checks as
/// the validator.
pub fn rfc5545(
    rule: &str,
    start: &str,
    zone: &str,
    exdates: &[&str],
    dates: &[&str],
) -> Result<Schedule> {
    let fields = RruleFields::of(rule, start, zone, exdates.iter().copied());
    let draft = Compiler::new(Some(zone), None, Grammar::Whole)
        .first_fault(RecurrenceFields::Rrule(fields))?;
    let read = |(index, date): (usize, &&str)| {
        Written::read(date).map(|date| draft.instant_of(date)).map_err(|cause| {
            invalid("rdates", format!("extra date {}: {}", index + 1, cause.message()))
        })
    };
    let dates = dates.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
    let schedule = draft.schedule.including(dates)?;
    let mut instants = Vec::new();
    for exdate in &draft.exdates {
        let day = exdate.date.into_iter().flat_map(|date| schedule.scheduled_on(date));
        let before = instants.len();
        instants.extend(day.take((MAX_EXDATES + 1).saturating_sub(before)).map(|it| it.at()));
        if instants.len() == before {
            instants.push(exdate.instant);
        }
    }
    if instants.len() > MAX_EXDATES {
        let message =
            format!("the exdates leave out more than the limit of {MAX_EXDATES} occurrences");
        return Err(invalid("exdates", message));
    }
    schedule.except(instants)
}

fn of_fields(fields: RecurrenceFields<'_>, series: Series<'_>) -> Result<Schedule> {
    Compiler::new(Some(series.timezone), series.until_at, Grammar::Subset)
        .first_fault(fields)?
        .finish(series.until_at)
}

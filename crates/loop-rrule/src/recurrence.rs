//! Validating a stored recurrence of any kind, and compiling it.

use std::str::FromStr;

use chrono::{DateTime, Utc};
use loop_schema::internal::count;
use loop_schema::{Code, Error, ExactTimestamp, MAX_EXDATES, Result, TaskLoop, Timestamp};
use serde_json::{Map, Value};

use crate::constructors;
use crate::pattern::ShortMonths;
use crate::rule::{check_text, invalid};
use crate::schedule::{Kind, Schedule, too_many_exdates};
use crate::timeline::{Start, last_instant};
use crate::units::Instant;
use crate::zone::Zone;

const KINDS: [&str; 5] = ["rrule", "cron", "interval", "manual", "on_wake"];

/// What a recurrence needs to know of its series: the zone and the end.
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

    fn zone(self) -> Result<&'static Zone> {
        Zone::load(self.timezone, Code::UnknownTimezone, "timezone")
    }
}

impl<'a, R> From<&'a TaskLoop<R>> for Series<'a> {
    fn from(series: &'a TaskLoop<R>) -> Self {
        Self::new(series.timezone.as_str(), series.until_at.as_ref().map(Timestamp::instant))
    }
}

impl Schedule {
    /// Validates and compiles the JSON of a recurrence of any kind.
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
    /// The first failure: [`Code::InvalidRrule`], [`Code::InvalidCron`], [`Code::InvalidInterval`]
    /// or [`Code::InvalidRecurrence`], and after those [`Code::UnknownTimezone`].
    pub fn new(recurrence: &Value, series: Series<'_>) -> Result<Self> {
        let fields = Fields::of(recurrence, Code::InvalidRecurrence)?;
        let schedule = match fields.text("kind") {
            "rrule" => rrule(recurrence, series)?,
            "cron" => cron(Fields { code: Code::InvalidCron, ..fields }, series)?,
            "interval" => interval(Fields { code: Code::InvalidInterval, ..fields }, series)?,
            "manual" => Self::of(Kind::Manual, series.zone()?),
            "on_wake" => Self::of(Kind::OnWake(fields.parse("source_loop_ref")?), series.zone()?),
            other => {
                return Err(fields
                    .error("kind", Error::not_one_of("recurrence kind", other, &KINDS).message()));
            }
        };
        Ok(match series.until_at {
            Some(end) => schedule.until(end),
            None => schedule,
        })
    }
}

/// Compiles a stored loop, whose recurrence is open.
impl TryFrom<&TaskLoop<Value>> for Schedule {
    type Error = Error;

    fn try_from(series: &TaskLoop<Value>) -> Result<Self> {
        Self::new(&series.recurrence, series.into())
    }
}

impl TryFrom<&TaskLoop> for Schedule {
    type Error = Error;

    fn try_from(series: &TaskLoop) -> Result<Self> {
        Self::new(&(&series.recurrence).into(), series.into())
    }
}

/// The order of these checks is part of the contract, since only the first failure is reported.
pub(crate) fn rrule(recurrence: &Value, series: Series<'_>) -> Result<Schedule> {
    let fields = Fields::of(recurrence, Code::InvalidRrule)?;
    if fields.text("kind") != "rrule" {
        return Err(invalid("kind", "the recurrence's `kind` must be `rrule`"));
    }
    check_text(fields.text("rrule"))?;
    let dtstart = fields.parse::<ExactTimestamp>("dtstart")?.instant();
    let zone = fields.zone()?;
    if zone.name != series.timezone {
        let message = format!(
            "`anchor_tz` is `{}`, and the series' `timezone` must be spelt the same; change one of them",
            zone.name
        );
        return Err(invalid("timezone_mismatch", message));
    }
    let exdates = exdates(fields.map.get("exdates"))?;
    let start = Start::at_instant(Instant::of(dtstart), zone);
    let rule = constructors::subset_rule(fields.text("rrule"), start, zone)?;
    if rule
        .until
        .zip(series.until_at)
        .is_some_and(|(until, end)| last_instant(until, zone) > Instant::of(end))
    {
        return Err(invalid(
            "UNTIL",
            "UNTIL is later than the series' `until_at`; move one of them, or drop UNTIL",
        ));
    }
    if fields.map.get("source_ical").is_some_and(|source| !source.is_string() && !source.is_null())
    {
        return Err(Error::new(
            Code::InvalidRecurrence,
            "source_ical",
            "`source_ical` must be a string",
        ));
    }
    Schedule::of_rule(rule, start, ShortMonths::Skip, zone).except(exdates)
}

fn exdates(list: Option<&Value>) -> Result<Vec<DateTime<Utc>>> {
    let list = match list {
        None => return Ok(Vec::new()),
        Some(Value::Array(list)) if list.len() <= MAX_EXDATES => list,
        Some(Value::Array(_)) => return Err(too_many_exdates()),
        Some(_) => return Err(invalid("exdates", "`exdates` must be a list of timestamps")),
    };
    let read = |(index, exdate): (usize, &Value)| {
        let exdate = exdate.as_str().unwrap_or_default().parse::<ExactTimestamp>();
        exdate.map(|exdate| exdate.instant()).map_err(|error| {
            invalid("exdate", format!("exdate {}: {}", index + 1, error.message()))
        })
    };
    let mut exdates = list.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
    exdates.sort_unstable();
    match exdates.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(invalid(
            "duplicate_exdate",
            format!("two exdates are the same instant, {:?}; remove one", pair[0]),
        )),
        None => Ok(exdates),
    }
}

#[cfg(feature = "cron")]
fn cron(fields: Fields<'_>, series: Series<'_>) -> Result<Schedule> {
    let schedule = Schedule::of(
        Kind::Cron(crate::cron::Cron::parse(fields.text("expression"))?),
        fields.zone()?,
    );
    series.zone().map(|_| schedule)
}

#[cfg(not(feature = "cron"))]
fn cron(fields: Fields<'_>, _: Series<'_>) -> Result<Schedule> {
    Err(fields.error("kind", "this build cannot read cron; turn on the `cron` feature"))
}

fn interval(fields: Fields<'_>, series: Series<'_>) -> Result<Schedule> {
    let every = fields.map.get("every").and_then(Value::as_f64).and_then(count);
    let every = every.ok_or_else(|| {
        fields.error("every", "`every` must be a whole number from 1 to 4294967295")
    })?;
    let unit = fields.parse("unit")?;
    let anchor = fields.parse::<ExactTimestamp>("anchor_at")?.instant();
    let zone = series.zone()?;
    Ok(constructors::interval(every, unit, Start::at_instant(Instant::of(anchor), zone), zone))
}

/// The fields of a recurrence, and the code of their faults.
#[derive(Clone, Copy)]
struct Fields<'a> {
    map: &'a Map<String, Value>,
    code: Code,
}

impl<'a> Fields<'a> {
    fn of(recurrence: &'a Value, code: Code) -> Result<Self> {
        let not_an_object =
            || Error::new(code, "recurrence", "`recurrence` must be an object with a `kind`");
        Ok(Self { map: recurrence.as_object().ok_or_else(not_an_object)?, code })
    }

    /// A field that is missing or no string reads as empty, which no field allows.
    fn text(self, name: &str) -> &'a str {
        self.map.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    fn parse<T: FromStr<Err = Error>>(self, name: &str) -> Result<T> {
        self.text(name).parse().map_err(|error: Error| match self.map.get(name) {
            Some(_) => self.error(name, &format!("`{name}`: {}", error.message())),
            None => self.error(name, &format!("`{name}` is missing; add it")),
        })
    }

    fn zone(self) -> Result<&'static Zone> {
        Zone::load(self.text("anchor_tz"), self.code, "anchor_tz")
    }

    fn error(self, detail: &str, message: &str) -> Error {
        Error::new(self.code, detail, message)
    }
}

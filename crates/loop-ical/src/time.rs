//! A date or a time, as a calendar writes it.

use std::rc::Rc;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime};
use loop_schema::Code;

use crate::line::{Fault, Line, parameter};

/// The most times of one kind in a series. It is well above the most exdates of a loop, since
/// many of them may name no occurrence.
const MOST_TIMES: usize = 100_000;

#[derive(Debug, Clone)]
pub(crate) struct Time {
    /// The time on its own clock. A date is its midnight.
    pub(crate) wall: NaiveDateTime,
    pub(crate) form: Form,
    pub(crate) tzid: Option<Rc<str>>,
    /// Where its line starts.
    pub(crate) offset: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Date,
    /// In the zone of its `TZID`, or else in none.
    Local,
    Utc,
}

impl Time {
    /// The only time of a line.
    pub(crate) fn read(line: &Line<'_>) -> Result<Self, Fault> {
        let mut times = Vec::with_capacity(1);
        Self::read_list(line, &mut times)?;
        times.pop().filter(|_| times.is_empty()).ok_or_else(|| unreadable(line, &line.value()))
    }

    /// Adds the times of a line. The form of each says what it is, whatever `VALUE` claims.
    pub(crate) fn read_list(line: &Line<'_>, times: &mut Vec<Self>) -> Result<(), Fault> {
        let text = line.unfolded();
        // A time has no colon, and the name of a zone may have one that is not quoted.
        let (head, values) = text.rsplit_once(':').ok_or_else(|| unreadable(line, ""))?;
        let tzid = parameter(head, "TZID").map(Rc::from);
        for value in values.split(',').map(str::trim_ascii).filter(|value| !value.is_empty()) {
            let start_of_period = value.split_once('/').map_or(value, |(start, _)| start);
            let (wall, form) =
                parse(start_of_period).ok_or_else(|| unreadable(line, &line.value()))?;
            if times.len() == MOST_TIMES {
                let reason = format!("the series lists more than {MOST_TIMES} dates");
                return Err(line.fault(Code::LimitExceeded, "dates", reason));
            }
            times.push(Self { wall, form, tzid: tzid.clone(), offset: line.offset });
        }
        Ok(())
    }
}

fn parse(text: &str) -> Option<(NaiveDateTime, Form)> {
    let (date, time) = text.as_bytes().split_at_checked(8)?;
    let year = number(&date[..4]).filter(|year| (1..=9998).contains(year))?;
    let date =
        NaiveDate::from_ymd_opt(year.cast_signed(), number(&date[4..6])?, number(&date[6..])?)?;
    let (clock, form) = match time {
        [] | [b'Z' | b'z'] => return Some((date.into(), Form::Date)),
        [b'T' | b't', clock @ .., b'Z' | b'z'] => (clock, Form::Utc),
        [b'T' | b't', clock @ ..] => (clock, Form::Local),
        _ => return None,
    };
    let (hours, minutes, seconds) = clock_parts(clock)?;
    Some((date.and_time(NaiveTime::from_hms_opt(hours, minutes, seconds)?), form))
}

/// Reads `+0130` or `-013045` as seconds east of UTC.
pub(crate) fn parse_offset(text: &str) -> Option<i64> {
    let (sign, clock) = match text.strip_prefix('-') {
        Some(clock) => (-1, clock),
        None => (1, text.trim_start_matches('+')),
    };
    let (hours, minutes, seconds) = clock_parts(clock.replace(':', "").as_bytes())?;
    Some(sign * i64::from(hours * 3600 + minutes * 60 + seconds))
}

fn clock_parts(clock: &[u8]) -> Option<(u32, u32, u32)> {
    if !matches!(clock.len(), 4 | 6) {
        return None;
    }
    Some((number(&clock[..2])?, number(&clock[2..4])?, number(&clock[4..])?))
}

fn number(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |sum, &digit| Some(sum * 10 + char::from(digit).to_digit(10)?))
}

fn unreadable(line: &Line<'_>, value: &str) -> Fault {
    let reason = format!(
        "`{}` is no date or time of the years 1 to 9998, such as `20260602` or `20260602T090000`",
        crate::line::excerpt(value)
    );
    line.fault(Code::ParseError, "time", reason)
}

/// The day of the month, as `BYMONTHDAY` holds it.
pub(crate) fn day_of(date: impl Datelike) -> i8 {
    i8::try_from(date.day()).unwrap_or(i8::MAX)
}

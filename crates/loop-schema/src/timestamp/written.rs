//! Reading the text of a timestamp.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};

use crate::{Code, Error, Result};

/// What the text of a timestamp says, before any zone is applied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Written {
    /// The date and the time as written. A date alone has 00:00.
    pub wall: NaiveDateTime,
    /// How they relate to UTC.
    pub clock: Clock,
}

/// How a written time relates to UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    /// The text is a date alone.
    Date,
    /// The text has a time, but no offset.
    Local,
    /// It ends in `Z`.
    Utc,
    /// It ends in this offset from UTC.
    Offset(TimeDelta),
}

impl Written {
    /// Reads every form that a store may hold.
    pub fn read(text: &str) -> Result<Self> {
        read(text.as_bytes()).map_err(malformed)
    }

    /// Refuses a time with no offset. A date alone passes.
    pub fn unambiguous(self) -> Result<Self> {
        if self.clock == Clock::Local {
            return Err(malformed(
                "a time with no offset is ambiguous; add `Z` for UTC, or an offset such as `-07:00`",
            ));
        }
        Ok(self)
    }

    /// The instant. A time with no offset is read as UTC.
    pub fn instant(self) -> DateTime<Utc> {
        match self.clock {
            Clock::Date | Clock::Local | Clock::Utc => self.wall.and_utc(),
            Clock::Offset(offset) => self.wall.and_utc() - offset,
        }
    }
}

pub(super) const DATE_LENGTH: usize = "2026-06-02".len();
const NOT_ISO: &str = "not an ISO 8601 timestamp; write it as `2026-06-02T16:00:00Z`";

pub(super) fn malformed(cause: &str) -> Error {
    Error::new(Code::BadRequest, "timestamp", cause)
}

fn read(text: &[u8]) -> Result<Written, &'static str> {
    let [y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1, ref rest @ ..] = *text else {
        let separators = text.iter().take(DATE_LENGTH).filter(|byte| b"/.-".contains(byte)).count();
        let day_or_month_first = text.iter().take_while(|byte| byte.is_ascii_digit()).count() <= 2;
        return Err(if separators == 2 && day_or_month_first {
            "the order of day and month is ambiguous; write the date in ISO 8601, as `2026-06-02`"
        } else {
            NOT_ISO
        });
    };
    let date = NaiveDate::from_ymd_opt(
        number(&[y0, y1, y2, y3])?.cast_signed(),
        number(&[m0, m1])?,
        number(&[d0, d1])?,
    )
    .ok_or("the calendar has no such date")?;
    let (hour, minute, rest) = match *rest {
        [] => return Ok(Written { wall: date.and_time(NaiveTime::MIN), clock: Clock::Date }),
        [b'T' | b' ', h0, h1, b':', m0, m1, ref rest @ ..] => {
            (number(&[h0, h1])?, number(&[m0, m1])?, rest)
        }
        _ => return Err(NOT_ISO),
    };
    let (second, nanos, rest) = match *rest {
        [b':', s0, s1, b'.', ref rest @ ..] => {
            let (digits, rest) =
                rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
            let kept = &digits[..digits.len().min(9)];
            (number(&[s0, s1])?, (kept.len()..9).fold(number(kept)?, |nanos, _| nanos * 10), rest)
        }
        [b':', s0, s1, ref rest @ ..] => (number(&[s0, s1])?, 0, rest),
        _ => (0, 0, rest),
    };
    let time = NaiveTime::from_hms_nano_opt(hour, minute, second, nanos)
        .ok_or("the time of day is out of range")?;
    Ok(Written { wall: date.and_time(time), clock: clock(rest)? })
}

fn clock(text: &[u8]) -> Result<Clock, &'static str> {
    match *text {
        [b'Z'] => Ok(Clock::Utc),
        [sign @ (b'+' | b'-'), h0, h1, b':', m0, m1] | [sign @ (b'+' | b'-'), h0, h1, m0, m1] => {
            let (hours @ ..24, minutes @ ..60) = (number(&[h0, h1])?, number(&[m0, m1])?) else {
                return Err("the offset is out of range");
            };
            let offset = TimeDelta::minutes((hours * 60 + minutes).into());
            Ok(Clock::Offset(if sign == b'-' { -offset } else { offset }))
        }
        [] => Ok(Clock::Local),
        _ => Err(NOT_ISO),
    }
}

fn number(digits: &[u8]) -> Result<u32, &'static str> {
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return Err(NOT_ISO);
    }
    Ok(digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')))
}

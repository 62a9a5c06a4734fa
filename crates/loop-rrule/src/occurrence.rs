//! One occurrence, and its key.

use chrono::{
    DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, Offset, Timelike, Utc, Weekday,
};
use loop_schema::{OccurrenceKey, OccurrenceProjection};

use crate::calendar::{self, DAY};

/// One occurrence of a [`Schedule`](crate::Schedule).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Occurrence {
    pub(crate) instant: i64,
    /// The local time that the schedule asked for, before any gap moved it.
    pub(crate) scheduled: i64,
    pub(crate) offset: i32,
    pub(crate) skipped_exdates: u16,
    pub(crate) style: KeyStyle,
}

/// How much of the scheduled time a key spells: the least that keeps keys unique.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "cron"), expect(dead_code, reason = "only cron has keys by the minute"))]
pub(crate) enum KeyStyle {
    Year,
    Month,
    Week,
    WeekDate,
    Date,
    Minute,
    SecondPass,
}

impl Occurrence {
    pub(crate) fn new(instant: i64, scheduled: i64, offset: i64, style: KeyStyle) -> Self {
        Self { instant, scheduled, offset: offset as i32, skipped_exdates: 0, style }
    }

    /// When it occurs.
    pub fn at(&self) -> DateTime<Utc> {
        calendar::utc(self.instant)
    }

    /// When it occurs, on the clock of the schedule's zone.
    pub fn local(&self) -> DateTime<FixedOffset> {
        with_offset(self.at(), self.offset)
    }

    /// The local time that the schedule asked for, if a clock change skipped it and so moved this
    /// occurrence.
    pub fn moved_from(&self) -> Option<NaiveDateTime> {
        (self.instant + i64::from(self.offset) != self.scheduled)
            .then(|| calendar::utc(self.scheduled).naive_utc())
    }

    /// Its name, which no other occurrence of the series shares.
    pub fn key(&self) -> OccurrenceKey {
        self.spell_key().as_str().parse().expect("a key is spelt with digits and `-:_TW` only")
    }

    /// How many exdates lie between the start of the series and this occurrence.
    pub fn skipped_exdates(&self) -> usize {
        self.skipped_exdates.into()
    }

    pub(crate) fn spell_key(&self) -> KeyText {
        let time = calendar::utc(self.scheduled).naive_utc();
        let mut key = KeyText { bytes: *b"0000-00-00T00:00_2", length: 0 };
        if let KeyStyle::Week | KeyStyle::WeekDate = self.style {
            let week = time.iso_week();
            key.bytes[..10].copy_from_slice(b"0000-W00-0");
            key.fill([
                (4, week.year() as u32),
                (8, week.week()),
                (10, time.weekday().number_from_monday()),
            ]);
        } else {
            key.fill([
                (4, time.year() as u32),
                (7, time.month()),
                (10, time.day()),
                (13, time.hour()),
                (16, time.minute()),
            ]);
        }
        key.length = match self.style {
            KeyStyle::Year => 4,
            KeyStyle::Month => 7,
            KeyStyle::Week => 8,
            KeyStyle::WeekDate | KeyStyle::Date => 10,
            KeyStyle::Minute => 16,
            KeyStyle::SecondPass => 18,
        };
        key
    }
}

/// A key on the stack, so that looking one up allocates nothing.
pub(crate) struct KeyText {
    bytes: [u8; 18],
    length: usize,
}

impl KeyText {
    pub(crate) fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length]).unwrap_or_default()
    }

    /// Writes each number over the zeros that end at its position.
    fn fill<const N: usize>(&mut self, numbers: [(usize, u32); N]) {
        for (end, mut number) in numbers {
            for digit in self.bytes[..end].iter_mut().rev().take_while(|digit| **digit == b'0') {
                *digit += (number % 10) as u8;
                number /= 10;
            }
        }
    }
}

impl From<Occurrence> for OccurrenceProjection {
    fn from(occurrence: Occurrence) -> Self {
        Self {
            occurrence_at: occurrence.at(),
            occurrence_key: occurrence.key(),
            skipped_exdates: occurrence.skipped_exdates(),
        }
    }
}

pub(crate) fn with_offset(instant: DateTime<Utc>, offset: i32) -> DateTime<FixedOffset> {
    instant.with_timezone(&FixedOffset::east_opt(offset).unwrap_or(Utc.fix()))
}

/// The local time at which the period that a key names begins. The reading is loose, since the
/// caller compares the key with the one that it finds there.
pub(crate) fn key_start(key: &str) -> Option<i64> {
    let number = |range| key.get(range).and_then(|digits: &str| digits.parse::<u32>().ok());
    let year = number(0..4)? as i32;
    let day = if key.get(5..6) == Some("W") {
        let monday = NaiveDate::from_isoywd_opt(year, number(6..8)?, Weekday::Mon)?;
        calendar::day_of(monday) + i64::from(number(9..10).unwrap_or(1)) - 1
    } else {
        calendar::day_of(NaiveDate::from_ymd_opt(
            year,
            number(5..7).unwrap_or(1),
            number(8..10).unwrap_or(1),
        )?)
    };
    let minutes = number(11..13).unwrap_or(0) * 60 + number(14..16).unwrap_or(0);
    Some(day * DAY + i64::from(minutes) * 60)
}

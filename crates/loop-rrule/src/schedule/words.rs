//! A schedule in English.

use std::fmt;

use loop_recur::{Moment, Recurrence};

use super::{Schedule, Trigger};
use crate::recurrence::last_second;
use crate::time::{LATEST, naive, timestamp};

/// The schedule in words, such as "Every 2 weeks on Monday and Friday at 09:00 (Europe/Berlin),
/// 10 times". The wording is for people, and may improve in any release.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.trigger {
            Trigger::Manual => f.write_str("On demand")?,
            Trigger::OnWake(source) => write!(f, "When {source} wakes it")?,
            Trigger::Clock => {
                return self.with_end().as_ref().unwrap_or(&self.recurrence).describe().fmt(f);
            }
        }
        if self.end < LATEST {
            write!(f, ", until {}", naive(self.zone.to_datetime(timestamp(self.end))))?;
        }
        match self.recurrence.rdates().len() {
            0 => Ok(()),
            1 => f.write_str(", plus 1 date"),
            count => write!(f, ", plus {count} dates"),
        }
    }
}

impl Schedule {
    /// The recurrence with the end of the series written into it, if the series has an end.
    fn with_end(&self) -> Option<Recurrence> {
        let end: Moment = (self.end < LATEST).then(|| timestamp(self.end))?.into();
        let builder = self.recurrence.to_builder();
        let ends_in_time = |until| last_second(until, self.recurrence.zone()) <= self.end;
        let ended = |rule: &loop_recur::Rule| {
            rule.clone().with_until(rule.until().filter(|&it| ends_in_time(it)).or(Some(end)))
        };
        match self.recurrence.cron() {
            Some(_) => builder.end(Some(end)).build().ok(),
            None => builder.rules(self.recurrence.rules().iter().map(ended)).build().ok(),
        }
    }
}

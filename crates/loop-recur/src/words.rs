//! A recurrence in English.

mod cron;
mod english;
mod rule;

use std::fmt;

use crate::moment::Moment;
use crate::recurrence::Recurrence;
use crate::units::Day;

struct Description<'a>(&'a Recurrence);

impl Recurrence {
    /// The recurrence in English.
    pub fn describe(&self) -> impl fmt::Display {
        Description(self)
    }
}

impl fmt::Display for Description<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (recurrence, zone) = (self.0, self.0.zone());
        let mut until = recurrence.end();
        if let Some(expression) = recurrence.cron() {
            cron::describe(f, expression)?;
            write!(f, " ({zone})")?;
        }
        for one in recurrence.rules() {
            rule::describe(f, one, recurrence.definition().anchor().wall)?;
            write!(f, " ({zone})")?;
            match one.count.map(u32::from) {
                Some(1) => f.write_str(", once")?,
                Some(count) => write!(f, ", {count} times")?,
                None => {}
            }
            until = one.until;
        }
        match until {
            Some(Moment::Date(date)) => write!(f, ", through {}", Day::of(date))?,
            Some(until) => {
                let end = zone.table().wall(until.last_instant(zone.table()));
                write!(f, ", until {} {}", end.day(), english::clock(end.time()))?;
            }
            None => {}
        }
        dates(f, "plus", recurrence.rdates().len())?;
        dates(f, "except", recurrence.set().exclusions_since_start())
    }
}

fn dates(f: &mut fmt::Formatter<'_>, link: &str, count: usize) -> fmt::Result {
    match count {
        0 => Ok(()),
        1 => write!(f, ", {link} 1 date"),
        count => write!(f, ", {link} {count} dates"),
    }
}

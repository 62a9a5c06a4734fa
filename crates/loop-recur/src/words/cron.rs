//! A cron expression in English.

use std::fmt;

use super::english::{self, numbers};
use crate::cron::Cron;

pub(super) fn describe(f: &mut fmt::Formatter<'_>, cron: &Cron) -> fmt::Result {
    let (minutes, hours, months) = (cron.minutes(), cron.hours(), cron.months());
    let (month_days, weekdays) = (cron.month_days(), cron.weekdays());
    let few_times = english::few_times(hours, minutes, &[0]);
    if let Some(times) = &few_times {
        write!(f, "At {times}")?;
    } else {
        match step(minutes, 60) {
            Some(1) => f.write_str("Every minute")?,
            Some(step) => write!(f, "Every {step} minutes")?,
            None => write!(f, "At minute {}", numbers(minutes))?,
        }
        match step(hours, 24) {
            Some(1) if step(minutes, 60).is_some() => {}
            Some(1) => f.write_str(" of every hour")?,
            Some(step) => write!(f, ", every {step} hours")?,
            None => write!(f, " of hour {}", numbers(hours))?,
        }
    }
    let days = [english::ordinals(month_days, " day"), english::weekdays(weekdays)];
    let days: Vec<_> = days.into_iter().flatten().collect();
    if !days.is_empty() {
        write!(f, " on {}", days.join(" or on "))?;
    } else if few_times.is_some() {
        f.write_str(" every day")?;
    }
    if months.len() < 12 {
        write!(f, " in {}", english::months(months))?;
    }
    Ok(())
}

/// The step of a list that starts at 0 and is evenly spaced all the way round.
fn step(list: &[u8], size: u8) -> Option<u8> {
    let step = *list.get(1)?;
    (size.is_multiple_of(step) && list.iter().copied().eq((0..size).step_by(step.into())))
        .then_some(step)
}

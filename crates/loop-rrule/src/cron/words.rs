//! A cron expression in English.

use std::fmt;

use super::Cron;
use crate::calendar::bits;
use crate::words::{day_numbers, join, month_name, run_list, weekdays};

const EVERY_HOUR: u64 = (1 << 24) - 1;

impl fmt::Display for Cron {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at_fixed_times = self.minutes.count_ones() * self.hours.count_ones() <= 4;
        if at_fixed_times {
            let times = bits(self.hours).flat_map(|hour| {
                bits(self.minutes).map(move |minute| format!("{hour:02}:{minute:02}"))
            });
            write!(f, "At {}", join(times))?;
        } else {
            match step(self.minutes, 60) {
                Some(1) => f.write_str("Every minute")?,
                Some(step) => write!(f, "Every {step} minutes")?,
                None => write!(
                    f,
                    "At minute {}",
                    join(run_list(self.minutes, |minute| minute.to_string()))
                )?,
            }
            match step(self.hours, 24) {
                _ if self.hours == EVERY_HOUR && step(self.minutes, 60).is_some() => {}
                Some(1) => f.write_str(" of every hour")?,
                Some(step) => write!(f, ", every {step} hours")?,
                None => {
                    write!(f, " of hour {}", join(run_list(self.hours, |hour| hour.to_string())))?
                }
            }
        }
        let days: Vec<_> =
            [day_numbers(&self.choice), weekdays(&self.choice)].into_iter().flatten().collect();
        if !days.is_empty() {
            write!(f, " on {}", days.join(" or on "))?;
        } else if at_fixed_times {
            f.write_str(" every day")?;
        }
        if self.months != 0xfff {
            write!(
                f,
                " in {}",
                join(run_list(self.months.into(), |month| month_name(month).into()))
            )?;
        }
        Ok(())
    }
}

/// The step of a set that starts at 0 and is evenly spaced all the way round.
fn step(set: u64, size: u32) -> Option<u32> {
    let step = size / set.count_ones();
    (step < size && size.is_multiple_of(step) && bits(set).eq((0..size).step_by(step as usize)))
        .then_some(step)
}

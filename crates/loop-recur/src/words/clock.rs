//! Times of day in English.

use super::english::{self, join, numbers};
use crate::rule::Frequency;
use crate::sorted::distinct;
use crate::units::{DAY, HOUR, MINUTE, Time};

/// Up to this many times of day are listed one by one.
const FEW_TIMES: usize = 4;

/// How to write times of day.
#[derive(Debug, Clone, Copy)]
pub(super) struct Clock {
    pub(super) is_shown: bool,
    pub(super) has_12_hours: bool,
    /// Whether the words must hold with any start, and be a phrase that can be read back.
    pub(super) is_phrase: bool,
}

impl Clock {
    /// "17:00" or "5:00 PM". Seconds are written unless they are 0.
    pub(super) fn time(self, time: Time) -> String {
        let (hour, minute, second) = time.split();
        let second = if second == 0 { String::new() } else { format!(":{second:02}") };
        if self.has_12_hours {
            let half = if hour < 12 { "AM" } else { "PM" };
            format!("{}:{minute:02}{second} {half}", (hour + 11) % 12 + 1)
        } else {
            format!("{hour:02}:{minute:02}{second}")
        }
    }

    /// Every combination of the hours, minutes and seconds: "at 09:00 and 17:30", "every hour from
    /// 09:00 to 17:00", or else a phrase for each list. An empty list leaves its unit unrestricted.
    pub(super) fn times(self, hours: &[u8], minutes: &[u8], seconds: &[u8]) -> String {
        // A leap second is no time of day, and "minute 15 of every hour" needs no range.
        let is_once_an_hour =
            hours.len() == 24 && minutes.len() == 1 && minutes != [0] && seconds == [0];
        if seconds.contains(&60) || is_once_an_hour {
            return self.by_unit(hours, minutes, seconds);
        }
        let mut times = Vec::new();
        for &hour in hours {
            for &minute in minutes {
                times.extend(
                    seconds.iter().map(|&it| Time::new(hour.into(), minute.into(), it.into()).0),
                );
            }
        }
        let times: Vec<_> = distinct(times).into_iter().map(Time).collect();
        if (1..=FEW_TIMES).contains(&times.len()) {
            return format!("at {}", join(times.iter().map(|&time| self.time(time)).collect()));
        }
        self.evenly_spaced(&times).unwrap_or_else(|| self.by_unit(hours, minutes, seconds))
    }

    fn evenly_spaced(self, times: &[Time]) -> Option<String> {
        let [first, second, .., last] = *times else { return None };
        let step = second.0 - first.0;
        if times.windows(2).any(|pair| pair[1].0 - pair[0].0 != step) {
            return None;
        }
        let every = match step {
            _ if step.is_multiple_of(HOUR) => english::every(step / HOUR, "hour"),
            _ if step.is_multiple_of(MINUTE) => english::every(step / MINUTE, "minute"),
            _ => english::every(step, "second"),
        };
        if first.0 == 0 && last.0 + step == DAY && !self.is_phrase {
            return Some(every);
        }
        Some(format!("{every} from {} to {}", self.time(first), self.time(last)))
    }

    /// The times of a rule that steps by less than a day: "at minute 30 in hour 9 to 17". Its lists
    /// from that `unit` up only filter the steps, so they cannot be given as times of day.
    pub(super) fn within_steps(self, unit: Frequency, lists: [&[u8]; 3]) -> String {
        let (mut set, mut filters) = (lists, lists);
        let units = [(Frequency::Hourly, 24), (Frequency::Minutely, 60), (Frequency::Secondly, 60)];
        for (index, (own, all)) in units.into_iter().enumerate() {
            if own >= unit {
                set[index] = &[];
            }
            if own < unit || (lists[index].len() == all && !lists[index].contains(&60)) {
                filters[index] = &[];
            }
        }
        let words = [self.by_unit(set[0], set[1], set[2]), self.names("in", filters)];
        words.join(" ").trim().into()
    }

    /// "at minute 0 and 45 of hour 9 to 11".
    fn by_unit(self, hours: &[u8], minutes: &[u8], seconds: &[u8]) -> String {
        let link = if seconds.is_empty() && minutes.is_empty() { "in" } else { "at" };
        let seconds = if seconds == [0] && !minutes.is_empty() { &[] } else { seconds };
        self.names(link, [hours, minutes, seconds])
    }

    fn names(self, link: &str, [hours, minutes, seconds]: [&[u8]; 3]) -> String {
        let name = |unit, list: &[u8], all| match list.len() {
            0 => None,
            length if length == all && !list.contains(&60) => Some(format!("every {unit}")),
            _ if unit == "hour" && self.has_12_hours && !self.is_phrase => {
                let hour = |hour: i16| self.time(Time::new(hour.unsigned_abs().into(), 0, 0));
                Some(format!("the hour from {}", join(english::runs(english::widen(list), hour))))
            }
            _ => Some(format!("{unit} {}", numbers(list))),
        };
        let names =
            [name("second", seconds, 60), name("minute", minutes, 60), name("hour", hours, 24)];
        let names: Vec<_> = names.into_iter().flatten().collect();
        if names.is_empty() { String::new() } else { format!("{link} {}", names.join(" of ")) }
    }
}

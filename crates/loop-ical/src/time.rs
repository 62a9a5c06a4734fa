//! A date or a time of a calendar, with the name of its zone.

use std::rc::Rc;

use loop_recur::Moment;
use loop_recur::jiff::civil::DateTime;
use loop_schema::Code;

use crate::line::{Fault, Line, excerpt, parameter, split_times};

/// The most `RDATE`s, and the most `EXDATE`s, in a series. It is well above a loop's limit on
/// exdates, because many of them may match no occurrence.
const MOST_TIMES: usize = 100_000;

#[derive(Debug, Clone)]
pub(crate) struct Time {
    /// A local time is in the zone of its `TZID`, if it has one.
    pub(crate) moment: Moment,
    pub(crate) tzid: Option<Rc<str>>,
    /// Where its line starts.
    pub(crate) offset: usize,
}

impl Time {
    /// The only time of a line.
    pub(crate) fn read(line: &Line<'_>) -> Result<Self, Fault> {
        let mut times = Vec::with_capacity(1);
        Self::read_list(line, &mut times)?;
        times.pop().filter(|_| times.is_empty()).ok_or_else(|| unreadable(line))
    }

    /// Adds the times of a line. The shape of each value decides whether it is a date, because
    /// writers often get the `VALUE` parameter wrong.
    pub(crate) fn read_list(line: &Line<'_>, times: &mut Vec<Self>) -> Result<(), Fault> {
        let text = line.unfolded();
        let (head, values) = split_times(&text).ok_or_else(|| unreadable(line))?;
        Self::read_values(line, values, parameter(head, "TZID").map(Rc::from), times)
    }

    /// Adds the times of a list that is part of a line.
    pub(crate) fn read_values(
        line: &Line<'_>,
        values: &str,
        tzid: Option<Rc<str>>,
        times: &mut Vec<Self>,
    ) -> Result<(), Fault> {
        for value in values.split(',').map(str::trim_ascii).filter(|value| !value.is_empty()) {
            let start_of_period = value.split_once('/').map_or(value, |(start, _)| start);
            // The rule's days are those of the clock that is written, so an offset stands for a zone.
            let (text, tzid) = match split_offset(start_of_period) {
                Some((text, offset)) => {
                    (text, tzid.clone().or(Some(format!("UTC{offset}").into())))
                }
                None => (start_of_period, tzid.clone()),
            };
            // Some apps put a `Z` after a date.
            let moment: Option<Moment> =
                text.parse().ok().or_else(|| text.strip_suffix(['Z', 'z'])?.parse().ok());
            let moment = moment.filter(|it| (1..=9998).contains(&it.civil().year()));
            if times.len() == MOST_TIMES {
                let reason = format!("the series lists more than {MOST_TIMES} dates");
                return Err(line.fault(Code::LimitExceeded, "dates", reason));
            }
            let moment = moment.ok_or_else(|| unreadable(line))?;
            times.push(Self { moment, tzid, offset: line.offset });
        }
        Ok(())
    }

    /// The time on its own clock. A date gives its midnight.
    pub(crate) fn wall(&self) -> DateTime {
        self.moment.civil()
    }

    pub(crate) fn is_date(&self) -> bool {
        matches!(self.moment, Moment::Date(_))
    }
}

/// Splits `2026-01-07T09:30+01:00` before its offset.
fn split_offset(text: &str) -> Option<(&str, &str)> {
    let time = text.find(['T', 't', ' '])?;
    Some(text.split_at(time + text[time..].find(['+', '-'])?))
}

fn unreadable(line: &Line<'_>) -> Fault {
    let reason = format!(
        "`{}` is not a date or time in the years 1 to 9998, such as `20260602` or `20260602T090000`",
        excerpt(&line.value())
    );
    line.fault(Code::ParseError, "time", reason)
}

//! A date or a time of a calendar, with the name of its zone.

use std::rc::Rc;

use loop_recur::Moment;
use loop_recur::jiff::civil::DateTime;
use loop_schema::Code;

use crate::line::{Fault, Line, excerpt, parameter};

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
        // A time has no colon, and the name of a zone may have one that is not quoted.
        let (head, values) = text.rsplit_once(':').ok_or_else(|| unreadable(line))?;
        let tzid = parameter(head, "TZID").map(Rc::from);
        for value in values.split(',').map(str::trim_ascii).filter(|value| !value.is_empty()) {
            let start_of_period = value.split_once('/').map_or(value, |(start, _)| start);
            let moment = start_of_period.parse().ok().or_else(|| repaired(start_of_period));
            let moment = moment.filter(|it| (1..=9998).contains(&it.civil().year()));
            if times.len() == MOST_TIMES {
                let reason = format!("the series lists more than {MOST_TIMES} dates");
                return Err(line.fault(Code::LimitExceeded, "dates", reason));
            }
            let moment = moment.ok_or_else(|| unreadable(line))?;
            times.push(Self { moment, tzid: tzid.clone(), offset: line.offset });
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

/// Some apps put a `Z` after a date, or leave out the seconds of a time.
fn repaired(text: &str) -> Option<Moment> {
    match text.split_at_checked("20260602T0900".len()) {
        Some((minutes, rest)) => format!("{minutes}00{rest}").parse().ok(),
        None => text.strip_suffix(['Z', 'z'])?.parse().ok(),
    }
}

fn unreadable(line: &Line<'_>) -> Fault {
    let reason = format!(
        "`{}` is not a date or time in the years 1 to 9998, such as `20260602` or `20260602T090000`",
        excerpt(&line.value())
    );
    line.fault(Code::ParseError, "time", reason)
}

//! The subset of the grammar that a stored loop may use.

use loop_schema::{Error, Result};

use super::parse::{self, invalid};
use super::{Frequency, Part, Rule};

impl Rule {
    /// Checks that a stored loop may have this rule: `FREQ` from daily to yearly, `INTERVAL`,
    /// `BYDAY`, `BYMONTHDAY`, `COUNT` and `UNTIL`, each where the specification allows it.
    ///
    /// ```
    /// # use loop_rrule::Rule;
    /// assert!("FREQ=MONTHLY;BYDAY=4TH".parse::<Rule>()?.check_subset().is_ok());
    /// let november: Rule = "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH".parse()?;
    /// assert_eq!(november.check_subset().unwrap_err().detail(), "BYMONTH");
    /// # Ok::<(), loop_rrule::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::InvalidRrule`](crate::Code::InvalidRrule), whose detail names the part at fault.
    pub fn check_subset(&self) -> Result<()> {
        match Part::ALL.into_iter().find(|&part| !allowed(self, part)) {
            Some(part) => Err(refusal(part.name(), Some(part))),
            None => self.check_subset_across_parts(),
        }
    }

    /// Reads a rule of the subset. Of several faults, the validator must name the leftmost.
    pub(crate) fn parse_subset(text: &str) -> Result<Self> {
        let rule = parse::read(text, allowed, refusal)?;
        rule.check_subset_across_parts().map(|()| rule)
    }

    pub(crate) fn is_in_subset(&self) -> bool {
        Part::ALL.into_iter().all(|part| allowed(self, part))
            && self.check_subset_across_parts().is_ok()
    }

    fn check_subset_across_parts(&self) -> Result<()> {
        use Frequency::{Monthly, Weekly};
        if !self.by_day.is_empty() && !matches!(self.frequency, Weekly | Monthly) {
            Err(invalid("BYDAY", "BYDAY goes only with FREQ=WEEKLY or FREQ=MONTHLY"))
        } else if self.has_numbered_day() && self.frequency != Monthly {
            Err(invalid("BYDAY", "a numbered BYDAY, such as 2MO, goes only with FREQ=MONTHLY"))
        } else if !self.by_month_day.is_empty() && self.frequency < Monthly {
            Err(invalid("BYMONTHDAY", "BYMONTHDAY goes only with FREQ=MONTHLY or FREQ=YEARLY"))
        } else {
            Ok(())
        }
    }
}

fn allowed(rule: &Rule, part: Part) -> bool {
    match part {
        Part::Freq => rule.frequency >= Frequency::Daily,
        Part::ByDay => rule.by_day.iter().all(|day| day.nth.is_none_or(|nth| nth.abs() <= 5)),
        Part::Interval | Part::ByMonthDay | Part::Count | Part::Until => true,
        Part::ByMonth => rule.by_month.is_empty(),
        Part::ByWeekNo => rule.by_week_no.is_empty(),
        Part::ByYearDay => rule.by_year_day.is_empty(),
        Part::ByHour => rule.by_hour.is_empty(),
        Part::ByMinute => rule.by_minute.is_empty(),
        Part::BySecond => rule.by_second.is_empty(),
        Part::BySetPos => rule.by_set_pos.is_empty(),
        Part::Wkst => rule.week_start.is_none(),
    }
}

fn refusal(name: &str, part: Option<Part>) -> Error {
    let outside = |hint| {
        format!(
            "{name} is outside the supported subset, which is FREQ, INTERVAL, BYDAY, BYMONTHDAY, COUNT and UNTIL{hint}"
        )
    };
    let message = match part {
        Some(Part::Interval | Part::ByMonthDay | Part::Count | Part::Until) => {
            return parse::refusal(name, part);
        }
        Some(Part::Freq) => "FREQ must be DAILY, WEEKLY, MONTHLY or YEARLY; for hours and minutes, use a `cron` recurrence".into(),
        Some(Part::ByDay) => "BYDAY must be weekdays from MO to SU with commas between them, each with an optional number from ±1 to ±5".into(),
        Some(Part::ByHour | Part::ByMinute | Part::BySecond) => {
            outside("; the time of day comes from `dtstart`")
        }
        Some(Part::Wkst) => outside("; weeks start on Monday"),
        None if matches!(name, "EXDATE" | "EXRULE") => {
            outside("; list what to leave out in `exdates`")
        }
        Some(Part::ByMonth | Part::ByWeekNo | Part::ByYearDay | Part::BySetPos) | None => outside(""),
    };
    invalid(name, message)
}

//! Converting one result of the rewriter into a stored recurrence.

use chrono::{DateTime, Utc};
use loop_recur::Zone;
use loop_schema::{
    Code, CronRecurrence, Error, ExactTimestamp, Extra, IntervalRecurrence, Recurrence, Result,
    RruleRecurrence,
};

use crate::time::in_zone;
use crate::zone_name::load_zone;
use crate::{EqualLoop, Schedule, Series};

impl EqualLoop {
    /// Compiles it, in the zone that it was rewritten for.
    ///
    /// ```
    /// let twice_a_day = "FREQ=DAILY;BYHOUR=9,17".parse()?;
    /// let loops = loop_rrule::rewrite(&twice_a_day, "2026-06-01T12:00:00".parse()?, "Asia/Tokyo")?;
    /// let first = loops[1].schedule("Asia/Tokyo")?.range(..).next().ok_or("none")?;
    /// assert_eq!(first.local().to_rfc3339(), "2026-06-02T09:00:00+09:00");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// The errors of [`Schedule::new`].
    pub fn schedule(&self, zone: &str) -> Result<Schedule> {
        let recurrence = self.recurrence(load_zone(zone)?)?;
        Schedule::new(&(&recurrence).into(), Series::new(zone, self.until()))
    }

    pub(super) fn recurrence(&self, zone: &Zone) -> Result<Recurrence> {
        let extra = Extra::default();
        Ok(match self {
            Self::Rule { rule, start, exdates } => Recurrence::Rrule(RruleRecurrence {
                rrule: rule.to_string().parse()?,
                dtstart: timestamp(start.to_utc(), zone)?,
                anchor_tz: zone.name().parse()?,
                exdates: exdates.iter().map(|&at| timestamp(at, zone)).collect::<Result<_>>()?,
                source_ical: None,
                extra,
            }),
            &Self::Interval { every, unit, anchor, .. } => {
                let anchor_at = timestamp(anchor.to_utc(), zone)?;
                Recurrence::Interval(IntervalRecurrence { every, unit, anchor_at, extra })
            }
            Self::Cron { expression, .. } => Recurrence::Cron(CronRecurrence {
                expression: expression.parse().map_err(|_| {
                    Error::new(Code::InvalidCron, "expression", "the cron expression is blank")
                })?,
                anchor_tz: zone.name().parse()?,
                extra,
            }),
        })
    }
}

/// An instant as a record holds it, on the clock of a zone.
pub(super) fn timestamp(instant: DateTime<Utc>, zone: &Zone) -> Result<ExactTimestamp> {
    in_zone(instant, zone).try_into()
}

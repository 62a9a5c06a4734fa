//! Converting the days and instants to skip into exact exdates.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use chrono::{DateTime, NaiveDate, Utc};
use loop_recur::Zone;
use loop_schema::{Code, Error, MAX_EXDATES, Result};

use crate::Schedule;
use crate::time::resolve;

#[derive(Debug, Clone, Default)]
pub(super) struct Skips {
    pub(super) days: Vec<RangeInclusive<NaiveDate>>,
    pub(super) instants: Vec<DateTime<Utc>>,
}

impl Skips {
    pub(super) fn is_empty(&self) -> bool {
        self.days.is_empty() && self.instants.is_empty()
    }

    /// The occurrences that they name.
    pub(super) fn occurrences(
        &self,
        schedule: &Schedule,
        zone: &Zone,
    ) -> Result<BTreeSet<DateTime<Utc>>> {
        if let Some(days) = self.days.iter().find(|days| days.is_empty()) {
            let (first, last) = (days.start(), days.end());
            let message =
                format!("the days to skip, {first}..{last}, end before they start; swap them");
            return Err(Error::new(Code::BadRequest, "skip", message));
        }
        let on_days = self.days.iter().flat_map(|days| {
            // A gap over midnight moves the start of a day past some of its occurrences.
            let eve = days.start().pred_opt().unwrap_or(*days.start());
            let from_eve = schedule.range(resolve(eve.into(), zone)..);
            from_eve
                .take_while(|it| it.scheduled().date() <= *days.end())
                .filter(|it| days.contains(&it.scheduled().date()))
        });
        let at_instants = self.instants.iter().filter_map(|&at| schedule.range(at..=at).next());
        let mut found = BTreeSet::new();
        for occurrence in on_days.chain(at_instants) {
            found.insert(occurrence.at());
            if found.len() > MAX_EXDATES {
                let message = format!(
                    "that leaves out more occurrences than the limit of {MAX_EXDATES} exdates; end the loop, and start another later"
                );
                return Err(Error::new(Code::InvalidRrule, "exdates", message));
            }
        }
        Ok(found)
    }
}

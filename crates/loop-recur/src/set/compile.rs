//! From the parts of a recurrence to its set of occurrences.

use super::{Exdates, Extras, Forward, MAX_RULES, Repeating, Set};
use crate::cron::CronTimeline;
use crate::error::{Error, ErrorKind, Result};
use crate::moment::Moment;
use crate::recurrence::Definition;
use crate::sorted::Sorted;
use crate::timeline::Timeline;
use crate::units::{Day, Instant, Wall};
use crate::zone::Table;

/// With an `EXRULE`, a search may have to visit every occurrence, so we limit their number.
const MAX_WALK: i64 = 5_000_000;
/// Each rule is searched along the way, so we also limit the sum of their costs.
const MAX_COST: i64 = 25_000_000;

impl Set {
    pub(crate) fn new(definition: &Definition) -> Result<Self> {
        let (zone, start) = (definition.zone.table(), definition.anchor());
        let rules: Vec<_> =
            definition.rules.iter().filter_map(|it| definition.timeline(it)).collect();
        let exrules: Vec<_> =
            definition.exrules.iter().filter_map(|it| definition.exrule_timeline(it)).collect();
        if !definition.exrules.is_empty() {
            check_walk(zone, &rules)?;
            check_cost(zone, &rules, &exrules)?;
        }
        let cron = definition.cron.as_ref().and_then(|cron| {
            let end = definition.end.map_or(Instant::LATEST, |end| end.last_instant(zone));
            CronTimeline::new(cron, start.instant, end)
        });
        let mut set = Self {
            repeating: match (cron, <[_; 1]>::try_from(rules)) {
                (Some(cron), _) => Repeating::Cron(cron),
                (None, Ok([rule])) => Repeating::Rule(rule),
                (None, Err(rules)) => Repeating::Rules(rules),
            },
            is_plain: false,
            extras: Extras::default(),
            exdates: Exdates::default(),
            excluded_days: Sorted::default(),
            exrules,
        };

        let adds_start = definition.start_always_occurs
            && (Wall::FIRST..=Wall::LAST).contains(&start.wall)
            && set
                .repeating(zone, Forward, start.instant, &mut [])
                .is_none_or(|it| it.instant != start.instant);
        let rdates = definition.rdates.iter().map(|&date| definition.extra_date(date));
        set.extras = Extras::new(rdates.chain(adds_start.then_some(start)));

        let (mut days, mut instants) = (Vec::new(), Vec::new());
        for &exdate in &definition.exdates {
            match exdate {
                Moment::Date(date) => days.push(Day::of(date)),
                Moment::Local(_) | Moment::Utc(_) => {
                    instants.push(definition.excluded_instant(exdate))
                }
            }
        }
        set.excluded_days = Sorted::new(days);
        if !instants.is_empty() {
            let mut cursors = [Instant::EARLIEST; MAX_RULES];
            let first_from = |from: Instant| {
                set.included(zone, Forward, from.max(Instant::EARLIEST), &mut cursors)
            };
            set.exdates = Exdates::new(instants, start.instant, first_from);
        }
        set.is_plain =
            set.extras.len() == 0 && definition.exdates.is_empty() && set.exrules.is_empty();
        Ok(set)
    }
}

fn check_walk(zone: &Table, rules: &[Timeline]) -> Result<()> {
    // Counting exactly takes a binary search, so first try whether each rule is within its share.
    let share = MAX_WALK / i64::try_from(rules.len()).unwrap_or(i64::MAX).max(1);
    if rules.iter().all(|rule| !rule.has_more_than(zone, share))
        || rules.iter().map(|rule| rule.count_up_to(zone, MAX_WALK + 1)).sum::<i64>() <= MAX_WALK
    {
        return Ok(());
    }
    let message = format!(
        "EXRULE cannot be used with rules that have over {MAX_WALK} occurrences in all; give the rules a COUNT or an UNTIL"
    );
    Err(Error::new(ErrorKind::LimitExceeded, "EXRULE", message))
}

/// A search for a rule is needed at most once for each of its occurrences, and once for each step.
fn check_cost(zone: &Table, rules: &[Timeline], exrules: &[Timeline]) -> Result<()> {
    let all = || rules.iter().chain(exrules);
    if all().map(Timeline::search_cost).sum::<i64>() * MAX_WALK <= MAX_COST {
        return Ok(());
    }
    let steps = rules.iter().map(|rule| rule.count_up_to(zone, MAX_WALK)).sum();
    let mut left = MAX_COST;
    for rule in all() {
        left -= rule.count_up_to(zone, steps) * rule.search_cost();
        if left < 0 {
            let message = "these EXRULEs would make a search too slow; give the rules a COUNT or an UNTIL, or use fewer EXRULEs";
            return Err(Error::new(ErrorKind::LimitExceeded, "EXRULE", message));
        }
    }
    Ok(())
}

//! The wall times that a rule or a cron expression matches. These sets have no start, no end and no
//! time zone.

mod cycle;
mod day_set;
mod month_masks;
mod monthly;
mod periods;
mod product;
mod times;
mod weekly;
mod year_masks;

use cycle::Cycle;
use month_masks::at_positions;
pub(crate) use month_masks::{MonthMasks, months};
pub(crate) use monthly::Monthly;
use periods::{Periods, Unit};
pub(crate) use product::{Days, Product};
pub(crate) use times::Times;
use weekly::Weekly;
use year_masks::{YearMasks, numbers_weekdays_by_year};

use crate::bits::Bits;
use crate::rule::{Frequency, Rule, Skip};
use crate::units::{DAY, Day, HOUR, MINUTE, Wall};

/// The wall times of a rule, in the form that is quickest to search.
#[derive(Debug, Clone)]
pub(crate) enum Pattern {
    /// A rule whose days can be computed directly, and that has the same times on each day.
    Product(Product),
    /// Any other weekly, monthly or yearly rule.
    Periods(Box<Periods>),
    /// Any other daily rule, and the frequencies under a day.
    Cycle(Cycle),
}

impl Pattern {
    /// Compiles a rule. `start` aligns `INTERVAL` and supplies the parts that the rule omits, but
    /// the pattern also has times before `start`.
    ///
    /// Returns `None` if it is obvious that the rule matches nothing.
    pub(crate) fn new(rule: &Rule, start: Wall) -> Option<Self> {
        let rule = rule.with_days_from(start.day().date());
        let times = times(&rule, start)?;
        if let Some(days) = days(&rule, start.day(), &times) {
            return Some(Self::Product(Product { days, times }));
        }
        let cycle = |unit| Cycle::new(&rule, start, unit, &times).map(Self::Cycle);
        let unit = match rule.frequency {
            Frequency::Secondly => return cycle(1),
            Frequency::Minutely => return cycle(MINUTE),
            Frequency::Hourly => return cycle(HOUR),
            Frequency::Daily => return cycle(DAY),
            Frequency::Weekly => Unit::week(&rule, start.day()),
            Frequency::Monthly => Unit::month(&rule),
            Frequency::Yearly => Unit::Year(YearMasks::new(&rule)),
        };
        Some(Self::Periods(Box::new(Periods::new(&rule, start.day(), unit, times))))
    }

    /// The first wall time at or after this one.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn first_from(&self, wall: Wall) -> Option<Wall> {
        match self {
            Self::Product(product) => product.first_from(wall),
            Self::Periods(periods) => periods.first_from(wall),
            Self::Cycle(cycle) => cycle.first_from(wall),
        }
    }

    /// The last wall time at or before this one.
    #[inline]
    pub(crate) fn last_until(&self, wall: Wall) -> Option<Wall> {
        match self {
            Self::Product(product) => product.last_until(wall),
            Self::Periods(periods) => periods.last_until(wall),
            Self::Cycle(cycle) => cycle.last_until(wall),
        }
    }

    /// The `index`th wall time at or after this one, counted from 0. Returns `None` if it would lie
    /// beyond the supported years.
    pub(crate) fn nth_from(&self, wall: Wall, index: i64) -> Option<Wall> {
        match self {
            Self::Product(product) => product.nth_from(wall, index),
            Self::Periods(periods) => periods.nth_from(wall, index),
            Self::Cycle(cycle) => cycle.nth_from(wall, index),
        }
    }
}

/// A rule's times within each day. For `HOURLY`, `MINUTELY` and `SECONDLY`, they are the times
/// within each hour, minute or second.
fn times(rule: &Rule, start: Wall) -> Option<Times> {
    let set = |list: &[u8], unit: Frequency, own: u32| match list {
        _ if rule.frequency <= unit => Bits::below(1),
        [] => Bits::from_iter([own]),
        _ => list.iter().copied().collect::<Bits>() & Bits::below(60),
    };
    let (hour, minute, second) = start.time().split();
    Times::new(
        set(&rule.by_hour, Frequency::Hourly, hour),
        set(&rule.by_minute, Frequency::Minutely, minute),
        set(&rule.by_second, Frequency::Secondly, second),
    )
}

/// The days of a rule, if they can be computed directly and each day has all of the `times`.
fn days(rule: &Rule, start: Day, times: &Times) -> Option<Days> {
    let (interval, positions) = (i64::from(rule.interval.get()), &rule.by_set_pos[..]);
    let monthly = |origin, period, width| {
        let masks = match rule.skip {
            Skip::Omit => MonthMasks::new(&rule.by_month_day, &rule.by_day),
            Skip::Backward => MonthMasks::clamped(&rule.by_month_day, |length| length - 1),
            Skip::Forward => MonthMasks::clamped(&rule.by_month_day, |length| length),
        };
        let masks = if positions.is_empty() { masks } else { masks.at_positions(positions) };
        Days::Monthly(Monthly::new(origin, period, width, months(&rule.by_month), masks))
    };
    let weekly = || {
        let mut days = Weekly::of(rule, start);
        if !positions.is_empty() {
            days.chosen = at_positions(days.chosen, positions);
        }
        (!days.chosen.is_empty()).then_some(Days::Weekly(days))
    };
    let needs_whole_year = !rule.by_week_no.is_empty()
        || !rule.by_year_day.is_empty()
        || !positions.is_empty()
        || numbers_weekdays_by_year(rule);
    match rule.frequency {
        _ if !positions.is_empty() && times.len() > 1 => None,
        Frequency::Daily
            if !rule.has_day_part() && rule.by_month.is_empty() && positions.is_empty() =>
        {
            Some(Days::Weekly(Weekly { origin: start, period: interval, chosen: Bits::below(1) }))
        }
        Frequency::Weekly if rule.by_month.is_empty() => weekly(),
        Frequency::Monthly => Some(monthly(start.month().0, interval, 1)),
        Frequency::Yearly if !needs_whole_year && rule.by_month.len() == 1 => {
            let month = start.year().january() + i64::from(rule.by_month[0] - 1);
            Some(monthly(month, 12 * interval, 1))
        }
        Frequency::Yearly if !needs_whole_year => {
            Some(monthly(start.year().january(), 12 * interval, 12))
        }
        Frequency::Secondly | Frequency::Minutely | Frequency::Hourly => None,
        Frequency::Daily | Frequency::Weekly | Frequency::Yearly => None,
    }
}

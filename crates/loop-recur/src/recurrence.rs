//! A recurrence, and the questions that it answers.

mod builder;
mod canonical;
mod definition;
mod edit;
mod occurrences;
mod retime;

use std::hash::{Hash, Hasher};
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use crate::cron::Cron;
use crate::error::Result;
use crate::moment::Moment;
use crate::occurrence::{Hit, Occurrence};
use crate::rule::Rule;
use crate::set::Set;
use crate::units::Instant;
use crate::when::When;
use crate::zone::Zone;
pub use builder::{RecurrenceBuilder, Start};
pub(crate) use definition::Definition;
pub use occurrences::Occurrences;

/// A set of repeating times: a start, rules or a cron expression, and extra and excluded dates.
///
/// Parse one from iCalendar text, or use the [builder](Self::builder). `Display` prints text that
/// parses back to an equal value. A recurrence is immutable and cheap to clone.
///
/// Occurrences fall on whole seconds, in the local years 1 to 9998. A search allocates nothing, and
/// its cost does not grow with the distance from the start.
///
/// # Daylight saving time
///
/// A rule keeps its local time of day. If the clock skips that time (a gap), the occurrence moves
/// forward by the length of the gap:
///
/// ```
/// # use loop_recur::{Frequency, Recurrence, Rule, jiff::civil::date};
/// # let nightly = |start| Recurrence::builder().start(start).zone("America/New_York").rule(Rule::new(Frequency::Daily)).build();
/// let spring = nightly(date(2026, 3, 1).at(2, 30, 0, 0))?;
/// assert_eq!(spring.next_after(date(2026, 3, 8)).unwrap().to_string(), "2026-03-08T03:30:00-04:00");
/// # Ok::<(), loop_recur::Error>(())
/// ```
///
/// If the clock shows that time twice (a fold), only the first pass occurs:
///
/// ```
/// # use loop_recur::{Frequency, Recurrence, Rule, jiff::civil::date};
/// # let nightly = |start| Recurrence::builder().start(start).zone("America/New_York").rule(Rule::new(Frequency::Daily)).build();
/// let autumn = nightly(date(2026, 10, 1).at(1, 30, 0, 0))?;
/// let that_day: Vec<_> = autumn.between(date(2026, 11, 1), date(2026, 11, 2)).map(|it| it.to_string()).collect();
/// assert_eq!(that_day, ["2026-11-01T01:30:00-04:00"]);
/// # Ok::<(), loop_recur::Error>(())
/// ```
///
/// Under `HOURLY`, `MINUTELY` and `SECONDLY`, a time in a gap does not occur, and does not count
/// toward `COUNT`. A cron expression does what the scheduler of its [`Dialect`](crate::Dialect) does.
#[derive(Clone)]
pub struct Recurrence(Arc<Compiled>);

struct Compiled {
    definition: Definition,
    set: Set,
}

/// Searching. In the examples, `daily` occurs at 09:00 in Berlin from 1 June 2026 on.
impl Recurrence {
    /// The first occurrence strictly after a time. Nothing occurs before the start, and a cron
    /// expression with no start begins in 1970.
    ///
    /// ```
    /// # use loop_recur::{Frequency, Recurrence, Rule, jiff::civil::date};
    /// # let daily = Recurrence::builder().start(date(2026, 6, 1).at(9, 0, 0, 0)).zone("Europe/Berlin").rule(Rule::new(Frequency::Daily)).build()?;
    /// let next = daily.next_after(date(2026, 6, 10).at(9, 0, 0, 0)).unwrap();
    /// assert_eq!(next.to_string(), "2026-06-11T09:00:00+02:00");
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    #[inline(always)]
    pub fn next_after(&self, time: impl Into<When>) -> Option<Occurrence> {
        let from = time.into().floor(self.zone().table()) + 1;
        self.first_between(from, Instant::LATEST).map(|hit| self.occurrence(hit))
    }

    /// The last occurrence strictly before a time.
    ///
    /// ```
    /// # use loop_recur::{Frequency, Recurrence, Rule, jiff::civil::date};
    /// # let daily = Recurrence::builder().start(date(2026, 6, 1).at(9, 0, 0, 0)).zone("Europe/Berlin").rule(Rule::new(Frequency::Daily)).build()?;
    /// let previous = daily.previous_before(date(2026, 6, 10).at(9, 0, 0, 0)).unwrap();
    /// assert_eq!(previous.to_string(), "2026-06-09T09:00:00+02:00");
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    #[inline]
    pub fn previous_before(&self, time: impl Into<When>) -> Option<Occurrence> {
        let to = time.into().ceiling(self.zone().table()) - 1;
        self.last_between(Instant::EARLIEST, to).map(|hit| self.occurrence(hit))
    }

    /// All occurrences, in order. Most recurrences have very many, so limit what you collect.
    pub fn iter(&self) -> Occurrences {
        Occurrences::new(self, Instant::EARLIEST, Instant::LATEST)
    }

    /// The occurrences strictly after a time, in order.
    pub fn after(&self, time: impl Into<When>) -> Occurrences {
        self.range((Bound::Excluded(time.into()), Bound::Unbounded))
    }

    /// The occurrences from `start` up to `end`. It includes `start` and leaves out `end`.
    ///
    /// ```
    /// # use loop_recur::{Frequency, Recurrence, Rule, jiff::civil::date};
    /// # let daily = Recurrence::builder().start(date(2026, 6, 1).at(9, 0, 0, 0)).zone("Europe/Berlin").rule(Rule::new(Frequency::Daily)).build()?;
    /// assert_eq!(daily.between(date(2026, 7, 1), date(2026, 8, 1)).count(), 31);
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    pub fn between(&self, start: impl Into<When>, end: impl Into<When>) -> Occurrences {
        self.range(start.into()..end.into())
    }

    /// The occurrences in any range of times, such as `from..`, `..to` or `from..=to`. An included
    /// end that is a date lasts through that day.
    ///
    /// ```
    /// # use loop_recur::{Frequency, Recurrence, Rule, jiff::civil::date};
    /// # let daily = Recurrence::builder().start(date(2026, 6, 1).at(9, 0, 0, 0)).zone("Europe/Berlin").rule(Rule::new(Frequency::Daily)).build()?;
    /// assert_eq!(daily.range(..=date(2026, 6, 10).at(9, 0, 0, 0)).count(), 10);
    /// # Ok::<(), loop_recur::Error>(())
    /// ```
    pub fn range<T: Into<When> + Clone>(&self, range: impl RangeBounds<T>) -> Occurrences {
        let zone = self.zone().table();
        let from = match range.start_bound().cloned().map(T::into) {
            Bound::Included(from) => from.ceiling(zone),
            Bound::Excluded(from) => from.floor(zone) + 1,
            Bound::Unbounded => Instant::EARLIEST,
        };
        let to = match range.end_bound().cloned().map(T::into) {
            Bound::Included(to) => to.last_second(zone),
            Bound::Excluded(to) => to.ceiling(zone) - 1,
            Bound::Unbounded => Instant::LATEST,
        };
        Occurrences::new(self, from, to)
    }

    /// Whether it ends: each of its rules has a `COUNT` or an `UNTIL`, or its cron expression has an
    /// end or a list of years.
    pub fn is_finite(&self) -> bool {
        let rules_end =
            self.rules().iter().all(|rule| rule.count.is_some() || rule.until.is_some());
        rules_end && self.cron().is_none_or(|cron| self.end().is_some() || !cron.years().is_empty())
    }

    /// Whether it occurs at exactly this time.
    pub fn contains(&self, time: impl Into<When>) -> bool {
        let (time, zone) = (time.into(), self.zone().table());
        self.first_between(time.ceiling(zone), time.floor(zone)).is_some()
    }
}

/// What it was made from.
impl Recurrence {
    /// Starts to build a recurrence.
    pub fn builder() -> RecurrenceBuilder {
        RecurrenceBuilder::default()
    }

    /// A builder that starts with this recurrence's parts, to change some of them.
    pub fn to_builder(&self) -> RecurrenceBuilder {
        self.definition().clone().into()
    }

    /// The start. A recurrence that has only extra dates starts at the earliest of them. Only a
    /// cron recurrence can have no start.
    ///
    /// The start and the other dates are returned as local times, even if they were given in UTC.
    /// The exception is a time in the second pass of a fold. It stays in UTC, because a local time
    /// would mean the first pass.
    pub fn start(&self) -> Option<Moment> {
        self.definition().start
    }

    /// The time zone whose clock it follows.
    #[inline]
    pub fn zone(&self) -> &Zone {
        &self.0.definition.zone
    }

    /// Whether its start is a date with no time. It then occurs at 00:00 in its [zone](Self::zone).
    pub fn is_all_day(&self) -> bool {
        self.definition().is_all_day()
    }

    /// Whether its start is a local time that belongs to no zone. It is read in [`zone`](Self::zone).
    pub fn is_floating(&self) -> bool {
        self.definition().is_floating
    }

    /// Whether its start occurs even if no rule or extra date says so.
    pub fn start_always_occurs(&self) -> bool {
        self.definition().start_always_occurs
    }

    /// Its rules (`RRULE`).
    pub fn rules(&self) -> &[Rule] {
        &self.definition().rules
    }

    /// Its excluding rules (`EXRULE`).
    pub fn exrules(&self) -> &[Rule] {
        &self.definition().exrules
    }

    /// Its extra dates (`RDATE`), sorted and without duplicates.
    pub fn rdates(&self) -> &[Moment] {
        &self.definition().rdates
    }

    /// Its excluded dates (`EXDATE`), sorted and without duplicates.
    pub fn exdates(&self) -> &[Moment] {
        &self.definition().exdates
    }

    /// Its cron expression, if it has one.
    pub fn cron(&self) -> Option<&Cron> {
        self.definition().cron.as_ref()
    }

    /// The end of its cron expression, which is included.
    pub fn end(&self) -> Option<Moment> {
        self.definition().end
    }
}

impl Recurrence {
    pub(crate) fn compile(definition: Definition) -> Result<Self> {
        Ok(Self(Arc::new(Compiled { set: Set::new(&definition)?, definition })))
    }

    pub(crate) fn definition(&self) -> &Definition {
        &self.0.definition
    }

    #[inline]
    pub(crate) fn set(&self) -> &Set {
        &self.0.set
    }

    /// Both instants are included.
    #[inline(always)]
    fn first_between(&self, from: Instant, to: Instant) -> Option<Hit> {
        self.0.set.first_between(self.zone().table(), from, to)
    }

    #[inline]
    fn last_between(&self, from: Instant, to: Instant) -> Option<Hit> {
        self.0.set.last_between(self.zone().table(), from, to)
    }

    #[inline]
    fn occurrence(&self, hit: Hit) -> Occurrence {
        Occurrence { hit, zone: self.zone().clone() }
    }
}

/// Two recurrences are equal if they are made from the same parts. Different parts may still give
/// the same occurrences.
impl PartialEq for Recurrence {
    fn eq(&self, other: &Self) -> bool {
        self.definition() == other.definition()
    }
}

impl Eq for Recurrence {}

impl Hash for Recurrence {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.definition().hash(state);
    }
}

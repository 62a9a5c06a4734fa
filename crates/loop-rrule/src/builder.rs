//! Building a valid loop record.

mod equal;
mod phrase;
mod skips;
mod timing;

use std::num::NonZeroU32;
use std::ops::RangeInclusive;

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use loop_recur::Zone;
use loop_schema::tag::TaskLoopTag;
use loop_schema::{
    BoundaryPolicy, Code, Error, Extra, GraphId, IntervalUnit, LoopId, LoopStatus, MemoryLink,
    NonBlank, Recurrence, Result, Scope, TaskKind, TaskLoop, Timestamp,
};

use crate::time::resolve;
use crate::zone_name::load_zone;
use crate::{EqualLoop, Rule, Schedule};
use equal::timestamp;
use skips::Skips;
use timing::Timing;

/// Builds a [`TaskLoop`] with a valid schedule. A timed schedule must have at least one occurrence.
///
/// By default, the loop is `manual`, `active`, `observe_only`, `personal` in kind and scope, and in
/// the workspace `ws-personal`. If you set several schedules, the last one is used.
///
/// A time with no offset, which [`Timestamp::read`] accepts, is a local time in the loop's zone.
/// The record stores each time of its schedule with that zone's offset.
///
/// ```
/// use loop_rrule::{LoopBuilder, Schedule};
/// use loop_schema::Timestamp;
///
/// let swimming = LoopBuilder::new("loop_swimming".parse()?, "Swimming".parse()?, "Europe/Berlin")
///     .rrule("FREQ=WEEKLY;BYDAY=TU".parse()?, Timestamp::read("2026-10-13T16:00")?)
///     .skip("2026-10-19".parse()?..="2026-10-31".parse()?)
///     .until(Timestamp::read("2026-11-03")?)
///     .build("2026-10-01T08:00:00Z".parse()?)?;
///
/// let times: Vec<_> = Schedule::try_from(&swimming)?.range(..).map(|it| it.local().to_rfc3339()).collect();
/// assert_eq!(times, ["2026-10-13T16:00:00+02:00", "2026-11-03T16:00:00+01:00"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct LoopBuilder {
    loop_id: LoopId,
    title: NonBlank,
    zone: String,
    timing: Timing,
    skips: Skips,
    until: Option<Timestamp>,
    kind: TaskKind,
    scope: Scope,
    status: LoopStatus,
    workspace_id: Option<NonBlank>,
    boundary_policy: BoundaryPolicy,
    flow_id: Option<String>,
    memory_links: Vec<MemoryLink>,
    handoff_refs: Vec<GraphId>,
    source_ical: Option<String>,
}

impl LoopBuilder {
    /// A loop in the IANA zone of this name.
    pub fn new(loop_id: LoopId, title: NonBlank, zone: &str) -> Self {
        Self {
            loop_id,
            title,
            zone: zone.into(),
            timing: Timing::Manual,
            skips: Skips::default(),
            until: None,
            kind: TaskKind::Personal,
            scope: Scope::Personal,
            status: LoopStatus::Active,
            workspace_id: None,
            boundary_policy: BoundaryPolicy::ObserveOnly,
            flow_id: None,
            memory_links: Vec::new(),
            handoff_refs: Vec::new(),
            source_ical: None,
        }
    }

    /// Uses any rule that can be stored as a single loop. A rule outside the subset is
    /// [rewritten](crate::rewrite()). Cron has no start, so the rule may become a cron expression
    /// only if that expression does not fire between now and `start`.
    pub fn rrule(self, rule: Rule, start: Timestamp) -> Self {
        Self { timing: Timing::Rule { rule, start }, ..self }
    }

    /// Occurs as a [phrase in English](loop_recur#english) says. What the phrase leaves open comes
    /// from `start`. The loop gets whichever kind of schedule has exactly those times, and
    /// [`build`](Self::build) says why if there is none.
    ///
    /// ```
    /// # use loop_rrule::LoopBuilder;
    /// # use loop_schema::{Recurrence, Timestamp};
    /// let payday = LoopBuilder::new("loop_payday".parse()?, "Payday".parse()?, "Europe/Berlin")
    ///     .english("last weekday of the month at 5pm", Timestamp::read("2026-01-05")?)
    ///     .build("2026-01-05T08:00:00Z".parse()?)?;
    /// assert!(matches!(payday.recurrence, Recurrence::Cron(it) if it.expression.as_str() == "0 17 LW * *"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn english(self, phrase: impl Into<String>, start: Timestamp) -> Self {
        Self { timing: Timing::Phrase { phrase: phrase.into(), start }, ..self }
    }

    /// Occurs by a five-field cron expression.
    pub fn cron(self, expression: impl Into<String>) -> Self {
        self.equal(EqualLoop::Cron { expression: expression.into(), until: None })
    }

    /// Occurs at `start`, and then every so many days, weeks or months.
    pub fn every(self, every: NonZeroU32, unit: IntervalUnit, start: Timestamp) -> Self {
        Self { timing: Timing::Interval { every, unit, start }, ..self }
    }

    /// Occurs when another loop wakes it.
    pub fn wake_from(self, source: LoopId) -> Self {
        Self { timing: Timing::OnWake(source), ..self }
    }

    /// Uses the schedule of one of the loops that [`rewrite`](crate::rewrite()) returned.
    pub fn equal(self, equal: EqualLoop) -> Self {
        Self { timing: Timing::Equal(equal), ..self }
    }

    /// Leaves out what a rule schedules on these local days. They still count toward `COUNT`.
    pub fn skip(mut self, days: RangeInclusive<NaiveDate>) -> Self {
        self.skips.days.push(days);
        self
    }

    /// Leaves out a rule's occurrences at these instants. An instant that is not an occurrence is
    /// ignored.
    pub fn except(mut self, instants: impl IntoIterator<Item = DateTime<Utc>>) -> Self {
        self.skips.instants.extend(instants);
        self
    }

    /// Ends the series at a time, which is included. A date alone lasts through that local day.
    pub fn until(self, end: Timestamp) -> Self {
        Self { until: Some(end), ..self }
    }

    /// Sets what sort of work it is.
    pub fn kind(self, kind: TaskKind) -> Self {
        Self { kind, ..self }
    }

    /// Sets who may see it.
    pub fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Sets whether it is running. Knowtation takes a proposal only for an active loop.
    pub fn status(self, status: LoopStatus) -> Self {
        Self { status, ..self }
    }

    /// Sets the workspace that it belongs to.
    pub fn workspace(self, workspace_id: NonBlank) -> Self {
        Self { workspace_id: Some(workspace_id), ..self }
    }

    /// Sets the most that an agent may do in a run.
    pub fn boundary_policy(self, boundary_policy: BoundaryPolicy) -> Self {
        Self { boundary_policy, ..self }
    }

    /// Sets the flow that an agent follows in a run.
    pub fn flow(self, flow_id: impl Into<String>) -> Self {
        Self { flow_id: Some(flow_id.into()), ..self }
    }

    /// Adds a pointer to something that the series remembers.
    pub fn memory_link(mut self, link: MemoryLink) -> Self {
        self.memory_links.push(link);
        self
    }

    /// Adds a graph that it takes part in.
    pub fn handoff(mut self, graph: GraphId) -> Self {
        self.handoff_refs.push(graph);
        self
    }

    /// Keeps the calendar text that it came from: in an `rrule` recurrence, or else in the record.
    pub fn source_ical(self, text: impl Into<String>) -> Self {
        Self { source_ical: Some(text.into()), ..self }
    }

    /// The record, created and updated `now`.
    ///
    /// # Errors
    /// [`Code::UnknownTimezone`], [`Code::NeverFires`], or the code for an invalid schedule of its
    /// kind. Skipping dates is an error unless the schedule is a rule. If a rule needs several
    /// loops, the error lists them.
    pub fn build(self, now: DateTime<Utc>) -> Result<TaskLoop> {
        let zone = load_zone(&self.zone)?;
        if matches!(&self.timing, Timing::OnWake(source) if *source == self.loop_id) {
            let message = "a loop cannot wake itself; name another loop";
            return Err(Error::new(Code::InvalidRecurrence, "source_loop_ref", message));
        }
        let (recurrence, own_end) = self.timing.settle(zone, !self.skips.is_empty(), now)?;
        let end =
            self.until.map(|until| last_instant(&until, zone)).into_iter().chain(own_end).min();
        let now = Timestamp::try_from(now)?;
        let mut task_loop = TaskLoop {
            schema: TaskLoopTag::V0,
            loop_id: self.loop_id,
            kind: self.kind,
            scope: self.scope,
            status: self.status,
            title: self.title,
            workspace_id: self.workspace_id.map_or_else(|| "ws-personal".parse(), Ok)?,
            recurrence,
            timezone: self.zone.parse()?,
            flow_id: self.flow_id,
            boundary_policy: self.boundary_policy,
            memory_links: self.memory_links,
            handoff_refs: self.handoff_refs,
            until_at: end.map(|end| timestamp(end, zone)).transpose()?.map(Timestamp::from),
            created: now.clone(),
            updated: now,
            truncated: false,
            extra: Extra::default(),
        };
        let mut schedule = Schedule::try_from(&task_loop)?;
        if let Recurrence::Rrule(recurrence) = &mut task_loop.recurrence {
            let skipped = self.skips.occurrences(&schedule, zone)?;
            if !skipped.is_empty() {
                schedule = schedule.except(skipped.iter().copied())?;
            }
            for instant in skipped {
                recurrence.exdates.push(timestamp(instant, zone)?);
            }
            recurrence.exdates.sort();
            recurrence.source_ical = self.source_ical;
        } else if let Some(text) = self.source_ical {
            task_loop.extra.insert("source_ical".into(), text.into());
        }
        if schedule.is_timed() && schedule.range(..).next().is_none() {
            let message = "the schedule has no occurrence at all; look at its start, its skipped days and its end";
            return Err(Error::new(Code::NeverFires, "recurrence", message));
        }
        Ok(task_loop)
    }
}

/// The last instant of a series that ends at this time, or on this day.
fn last_instant(until: &Timestamp, zone: &Zone) -> DateTime<Utc> {
    match until.wall() {
        Some(day) if until.is_date() => {
            resolve(day + TimeDelta::days(1), zone) - TimeDelta::seconds(1)
        }
        Some(wall) => resolve(wall, zone),
        None => until.instant(),
    }
}

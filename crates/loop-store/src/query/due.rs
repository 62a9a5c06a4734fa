//! What was missed, and when to wake next.

use chrono::{DateTime, Utc};
use loop_rrule::Schedule;
use loop_rrule::internal::missed;
use loop_schema::{LoopId, MaterializeProposal, OccurrenceKey, Result};
use serde::{Deserialize, Serialize};

use super::instances::{Instance, Instances};
use super::propose::proposal;
use super::scheduled::{SkippedLoop, Statuses};
use super::wire::admit_answer;
use crate::bucket::{Field, Row};
use crate::document::Loop;
use crate::state_id;
use crate::view::View;

/// The most missed occurrences that are counted, or proposed, for one loop.
pub const MAX_MISSED: usize = 200;

loop_schema::string_enum! {
    /// Which of a loop's missed occurrences to propose.
    #[derive(Default)]
    #[non_exhaustive]
    CatchUp, "catch-up policy" {
        /// The newest.
        #[default]
        Latest = "latest",
        /// All of them, oldest first.
        All = "all",
    }
}

/// How to ask what is due. The default proposes the newest missed occurrence of every loop.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DueOptions {
    /// Which missed occurrences to propose.
    pub catch_up: CatchUp,
    /// Nothing before this time counts as missed.
    #[serde(deserialize_with = "super::wire::read_optional_instant")]
    pub since: Option<DateTime<Utc>>,
    /// Only this loop.
    pub loop_id: Option<LoopId>,
}

/// What is due, and when to ask again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct Due {
    /// The time that was asked about.
    #[serde(with = "loop_schema::wire::instant")]
    #[cfg_attr(feature = "schemars", schemars(with = "loop_schema::wire::schema::Instant"))]
    pub now: DateTime<Utc>,
    /// The earliest occurrence after `now`, of any visible, active loop.
    #[serde(serialize_with = "loop_schema::wire::optional_instant")]
    #[serde(deserialize_with = "super::wire::read_optional_instant")]
    #[cfg_attr(
        feature = "schemars",
        schemars(with = "Option<loop_schema::wire::schema::Instant>")
    )]
    pub next_wake_at: Option<DateTime<Utc>>,
    /// The loops that missed an occurrence, by id.
    pub due: Vec<DueLoop>,
    /// The loops whose schedule is invalid, or whose requests Knowtation would refuse.
    pub skipped: Vec<SkippedLoop>,
    /// How many invalid, visible rows could have changed this answer.
    #[serde(default)]
    pub left_out: usize,
}

/// A loop whose latest occurrences have no instance.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DueLoop {
    /// The loop.
    pub loop_id: LoopId,
    /// How many occurrences it missed, up to 200.
    pub missed: usize,
    /// Whether it missed more than that.
    pub truncated: bool,
    /// What to send to Knowtation, oldest first.
    pub proposals: Vec<MaterializeProposal>,
}

/// No proposal is longer than this in JSON.
const LONGEST_PROPOSAL: u64 = 400;

impl View {
    /// What each visible, active loop has missed: its occurrences up to and including `now`, back
    /// to the newest that has an instance, and no older than the loop itself.
    ///
    /// The search also stops at a past task that matches no occurrence, as happens after a change
    /// of schedule, and at a task that Knowtation created for an interval without using our keys.
    ///
    /// ```
    /// # use loop_store::{CatchUp, Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let due = view.due("2026-06-16T00:00:00Z".parse()?, CatchUp::All);
    /// let keys: Vec<_> = due.due[0].proposals.iter().map(|it| it.occurrence_key.as_str()).collect();
    /// assert_eq!(keys, ["2026-W24", "2026-W25"]);
    /// assert_eq!(due.next_wake_at, Some("2026-06-22T16:00:00Z".parse()?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// The size of the answer is not limited. For a store that you don't trust, use
    /// [`due_with`](Self::due_with).
    pub fn due(&self, now: DateTime<Utc>, catch_up: CatchUp) -> Due {
        self.due_of(&self.all_loop_rows(), now, catch_up, None)
    }

    /// Like [`due`](Self::due), with options.
    ///
    /// ```
    /// # use loop_store::{DueOptions, Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let mut options = DueOptions::default();
    /// options.since = Some("2026-12-01T00:00:00Z".parse()?);
    /// assert_eq!(view.due_with("2026-12-15T00:00:00Z".parse()?, &options)?.due[0].missed, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::LimitExceeded`](crate::Code::LimitExceeded) for an answer over 1 GiB, and
    /// [`Code::UnknownTaskLoop`](crate::Code::UnknownTaskLoop).
    pub fn due_with(&self, now: DateTime<Utc>, options: &DueOptions) -> Result<Due> {
        let rows = self.loop_rows(options.loop_id.as_ref())?;
        let admit = |bytes| admit_answer(bytes, "catch up on the latest, or since a later time");
        let at_most = rows.len() as u64 * MAX_MISSED as u64 * LONGEST_PROPOSAL;
        if options.catch_up == CatchUp::All && admit(at_most).is_err() {
            let size = |due: DueLoop| {
                let latest = serde_json::to_vec(&due.proposals).unwrap_or_default();
                (due.missed * latest.len()) as u64
            };
            let latest = self.due_of(&rows, now, CatchUp::Latest, options.since);
            admit(latest.due.into_iter().map(size).sum())?;
        }
        Ok(self.due_of(&rows, now, options.catch_up, options.since))
    }

    fn due_of(
        &self,
        rows: &[Row<'_>],
        now: DateTime<Utc>,
        catch_up: CatchUp,
        since: Option<DateTime<Utc>>,
    ) -> Due {
        let survey = self.survey(rows, Statuses::Active, |task_loop, schedule| {
            if !schedule.is_timed() {
                return Ok(None);
            }
            self.refuse_classroom(task_loop.row)?;
            let instances = Instances::new(self, task_loop, schedule);
            let ends = |task: &Instance<'_>| task.accounted_until(schedule, now);
            let end = instances.all().iter().filter_map(ends).max();
            let since = since.max(self.conventions.due_from.get(&task_loop.id).copied());
            let (search, mut taken) = (MissedSearch { now, end, since, catch_up }, Vec::new());
            let missed = search.missed(task_loop, schedule, &instances, &mut taken);
            let left_out = instances.damaged(|task| {
                end.is_some() && ends(task) == end
                    || taken.iter().any(|key| task.row.is(Field::OccurrenceKey, key.as_str()))
            });
            let next = schedule.next_after(now).map(|next| next.at());
            Ok(Some((next, missed, left_out)))
        });
        Due {
            now,
            next_wake_at: survey.answers.iter().filter_map(|(next, ..)| *next).min(),
            left_out: survey.left_out + survey.answers.iter().map(|it| it.2).sum::<usize>(),
            due: survey.answers.into_iter().filter_map(|(_, missed, _)| missed).collect(),
            skipped: survey.skipped,
        }
    }
}

/// The search back through one loop's occurrences.
struct MissedSearch {
    now: DateTime<Utc>,
    /// The latest instant that a task accounts for.
    end: Option<DateTime<Utc>>,
    since: Option<DateTime<Utc>>,
    catch_up: CatchUp,
}

impl MissedSearch {
    /// If another task already has the key of a proposed occurrence, that key is added to `taken`.
    fn missed(
        &self,
        task_loop: &Loop<'_>,
        schedule: &Schedule,
        instances: &Instances<'_>,
        taken: &mut Vec<OccurrenceKey>,
    ) -> Option<DueLoop> {
        let first = task_loop.instant("created").max(self.since)?;
        let mut walk = missed(schedule, first, self.end, self.now);
        let mut proposed = vec![walk.next()?];
        if self.catch_up == CatchUp::All {
            proposed.extend(walk.by_ref().take(MAX_MISSED - 1));
        }
        // Counting does not need the order, and a search forward is faster.
        let counted = proposed.len() + walk.rev().take(MAX_MISSED + 1 - proposed.len()).count();
        let (missed, truncated) = (counted.min(MAX_MISSED), counted > MAX_MISSED);

        let (id, state) = (&task_loop.id, state_id::of_loop(&task_loop.members));
        let proposals = proposed.iter().rev().map(|it| {
            let mut key = it.key();
            if instances.has_key(key.as_str()) {
                taken.push(std::mem::replace(&mut key, instances.free_key(it)));
            }
            proposal(id, key, it.at(), &state)
        });
        Some(DueLoop { loop_id: id.clone(), missed, truncated, proposals: proposals.collect() })
    }
}

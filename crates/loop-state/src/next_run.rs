//! Building the next record from the last.

mod diff;
mod draft;
mod entries;
mod finish;
mod layout;
mod lookup;
mod members;
mod patch;
mod render;
mod repair;

use std::borrow::Cow;

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, NonBlank, Result, Timestamp};

use crate::check::{fold, is_future, last_run};
use crate::claims::is_placeholder;
use crate::fields::{COMPLETED, ESCALATED, IN_PROGRESS, LESSONS, OPEN, RISKS, STOPS};
use crate::tree::Node;
use crate::{Document, Evidence, LoopState, Policy, Stated};
pub use diff::Diff;
use draft::Draft;
pub use finish::new_errors;
pub(crate) use finish::without_place;
use lookup::SIMILAR;
use members::text;
pub use repair::Repair;

/// In the lesson that records a rename, this separates the old text from the quoted new text.
const RENAMED: &str = ": renamed to \"";

/// The start of the lesson that records why stop conditions were taken back.
const REOPENED: &str = "Reopened: ";

/// A builder for the record of one run.
///
/// Each step takes the fields that the rules require. Open work, escalations and risks leave their
/// lists only through a step that accounts for them.
///
/// Items are matched ignoring case, spacing and a final full stop. A step fails if its text matches
/// several entries of one list. An entry that changes keeps its position. An entry that moves to
/// another list keeps its unknown fields.
///
/// ```
/// # use loop_state::LoopState;
/// let first = LoopState::new("deps".parse()?, "Keep dependencies fresh".parse()?)
///     .next_run("2026-12-14".parse()?)
///     .progress("Bump serde".parse()?, "Open a pull request".parse()?)
///     .finish("Read the advisories".parse()?)?;
/// let second = first
///     .next_run("2026-12-15".parse()?)
///     .complete("bump serde".parse()?, "PR #218".parse()?)
///     .stop("Nothing is out of date".parse()?, "logs/outdated.txt".parse()?)?;
/// assert_eq!((second.in_progress.len(), second.completed.len()), (0, 1));
/// # Ok::<(), loop_state::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use = "`finish`, `stop` or `write` gives the record"]
pub struct NextRun<'a> {
    /// The first step that fails is reported at the end.
    draft: Result<Draft<'a>>,
}

impl LoopState {
    /// Starts the record of a run, with everything carried over from this one. [`NextRun`] has an
    /// example.
    pub fn next_run(&self, at: Timestamp) -> NextRun<'_> {
        let last = Document::parse(&self.to_json()).map_err(without_place);
        NextRun { draft: last.and_then(|last| Draft::new(Cow::Owned(last), at, Cow::default())) }
    }
}

impl Document {
    /// Starts an edit of this text, which may have errors. [`NextRun::write`] ends it, and has an
    /// example. The edit may add nothing that `policy` restricts.
    pub fn next_run<'a>(&'a self, at: Timestamp, policy: &'a Policy) -> NextRun<'a> {
        NextRun { draft: Draft::new(Cow::Borrowed(self), at, Cow::Borrowed(policy)) }
    }
}

impl<'a> NextRun<'a> {
    /// Sets the current time. A `last_run` that is later than the run then does not block it. It is
    /// kept, or corrected if it is more than a day ahead of `now`.
    pub fn now(self, now: DateTime<Utc>) -> Self {
        self.step(|draft| {
            draft.now = Some(now);
            let is_ahead = |run| run > draft.at.instant() && !is_future(run, now);
            draft.keeps_last_run |= last_run(&draft.last).flatten().is_some_and(is_ahead);
            Ok(())
        })
    }

    /// Leaves `last_run` as it is. Use this for a change that a person makes between runs, so that
    /// a loop that has stopped running does not look alive.
    pub fn keep_last_run(self) -> Self {
        self.step(|draft| {
            draft.keeps_last_run = true;
            Ok(())
        })
    }

    /// Replaces the goal.
    pub fn goal(self, goal: NonBlank) -> Self {
        self.step(|draft| draft.set("current_goal", text(goal)))
    }

    /// Says what the next run does first.
    pub fn next_action(self, next_action: Stated) -> Self {
        self.step(|draft| draft.set("next_action", text(next_action)))
    }

    /// Starts work, gives it a new next step, or takes it back from an escalation.
    pub fn progress(self, item: NonBlank, next_action: Stated) -> Self {
        self.step(|draft| {
            let item = draft.resolve(&[IN_PROGRESS, ESCALATED], &item)?;
            let from = draft.take(&[ESCALATED], &item)?;
            draft.put(IN_PROGRESS, &item, vec![text(next_action)], from)
        })
    }

    /// Completes work, an escalation, or a risk. The work need not have been in progress.
    /// Repeating the step with the same evidence adds nothing, unless the work was started again.
    pub fn complete(self, item: NonBlank, evidence: Evidence) -> Self {
        self.step(|draft| {
            let item = draft.resolve(&OPEN, &item)?;
            let from = draft.take(&OPEN, &item)?;
            if from.is_none() {
                if draft.has_claim(COMPLETED, &item, &evidence) {
                    return Ok(());
                }
                draft.note_similar(&item, SIMILAR);
            }
            let earlier = from.as_ref().and_then(|entry| entry.get("evidence"));
            draft.push(COMPLETED, vec![text(item), cited(earlier, &evidence)], from)
        })
    }

    /// Hands a matter to a person or a role.
    pub fn escalate(self, item: NonBlank, reason: Stated, owner: Stated) -> Self {
        self.step(|draft| {
            let item = draft.resolve(&[IN_PROGRESS, ESCALATED], &item)?;
            let from = draft.take(&[IN_PROGRESS], &item)?;
            draft.put(ESCALATED, &item, vec![text(reason), text(owner)], from)
        })
    }

    /// Records a risk, or its new mitigation.
    pub fn risk(self, risk: NonBlank, mitigation: NonBlank) -> Self {
        self.step(|draft| {
            draft.put(RISKS, &draft.resolve(&[RISKS], &risk)?, vec![text(mitigation)], None)
        })
    }

    /// Records a lesson of this run, unless the record has the same one.
    pub fn learn(self, note: NonBlank) -> Self {
        self.step(|draft| draft.learn_once(note.as_str()))
    }

    /// Fails, at the end, unless `item` is the text of open work, an escalation or a risk. Use this
    /// to keep a typo from being recorded as a new item.
    ///
    /// ```
    /// # use loop_state::{Document, Policy};
    /// let record = Document::parse(r#"{"in_progress": [{"item": "Bump serde"}]}"#)?;
    /// let policy = Policy::default();
    /// let run = record.next_run("2026-12-14".parse()?, &policy).require(&"Bump sedre".parse()?);
    /// assert_eq!(run.write().unwrap_err().suggestion(), Some("Bump serde"));
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    pub fn require(self, item: &NonBlank) -> Self {
        self.step(|draft| {
            let item = draft.resolve(&OPEN, item)?;
            draft.find(&OPEN, &item).map(drop).ok_or_else(|| draft.not_open(&item))
        })
    }

    /// Gives up work, an escalation or a risk, with a lesson that says why. The lesson does not
    /// repeat a text that is restricted.
    pub fn retire(self, item: NonBlank, reason: Stated) -> Self {
        self.step(|draft| {
            let item = draft.resolve(&OPEN, &item)?;
            let name = draft.find(&OPEN, &item).unwrap_or(item.as_str());
            let name = if draft.may_hold(name) { name } else { "An entry with restricted content" };
            let note = format!("{name}: {reason}");
            let from = draft.take(&OPEN, &item)?;
            draft.learn(&note, from.map_or(0..0, |entry| entry.span()))
        })
    }

    /// Rewords work, an escalation or a risk, with a lesson that accounts for the old text. If the
    /// entry has the new text already, only that lesson is added. Fails, at the end, if the record
    /// has neither text, or if both are open.
    ///
    /// ```
    /// # use loop_state::{Document, Policy};
    /// let record = Document::parse(r#"{"in_progress": [{"item": "Bump serde"}]}"#)?;
    /// let next = record
    ///     .next_run("2026-12-14".parse()?, &Policy::default())
    ///     .rename("Bump serde".parse()?, "Move to serde 2".parse()?)
    ///     .write()?;
    /// assert!(next.as_str().contains(r#""in_progress": [{"item": "Move to serde 2"}]"#));
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    pub fn rename(self, old: NonBlank, new: NonBlank) -> Self {
        self.step(|draft| {
            let (old, new) = (draft.resolve(&OPEN, &old)?, draft.resolve(&OPEN, &new)?);
            let is_respelt = fold(old.as_str()) == fold(new.as_str());
            let stored = draft.find(&OPEN, &old).map(String::from);
            match (&stored, draft.find(&OPEN, &new).is_some()) {
                (Some(_), true) if !is_respelt => {
                    let message = "another open entry has the new text; choose a different one, or drop one of the two";
                    return Err(Error::new(Code::BadRequest, "new", message));
                }
                (None, false) if draft.find(&[COMPLETED], &new).is_none() => {
                    return Err(draft.not_open(&old));
                }
                _ => draft.reword(&old, &new)?,
            }
            let old = stored.as_deref().unwrap_or(old.as_str());
            if is_respelt || !draft.may_hold(old) {
                return Ok(());
            }
            let note = format!("{old}{RENAMED}{new}\"");
            if stored.is_some() { draft.learn(&note, 0..0) } else { draft.learn_once(&note) }
        })
    }

    /// Records that a stop condition is met, after which there is no next action.
    pub fn meet(self, condition: NonBlank, evidence: Evidence) -> Self {
        self.step(|draft| {
            if !draft.has_claim(STOPS, &condition, &evidence) {
                draft.push(STOPS, vec![text(condition), cited(None, &evidence)], None)?;
            }
            draft.set("next_action", Node::null(0..0))
        })
    }

    /// Takes back the stop conditions, with a lesson that says why, so that the loop runs again.
    /// Fails, at the end, if the record has no stop condition.
    ///
    /// ```
    /// # use loop_state::{Document, Policy};
    /// let record = Document::parse(r#"{"stop_conditions_met": [{"condition": "All green"}]}"#)?;
    /// let next = record
    ///     .next_run("2026-12-14".parse()?, &Policy::default())
    ///     .reopen("CI is red again".parse()?, "Read the log".parse()?)
    ///     .write()?;
    /// assert!(next.as_str().contains(r#""stop_conditions_met": []"#));
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    pub fn reopen(self, reason: Stated, next_action: Stated) -> Self {
        self.step(|draft| {
            if std::mem::take(draft.entries(STOPS)?).is_empty() {
                let message = "the record has no stop condition to take back; to change the next action, use `loops state next`";
                return Err(Error::new(Code::BadRequest, "reopen", message));
            }
            draft.learn(&format!("{REOPENED}{reason}"), 0..0)?;
            draft.set("next_action", text(next_action))
        })
    }

    /// Keeps only the last `keep` completed items and the last `keep` lessons from earlier runs.
    pub fn prune(self, keep: usize) -> Self {
        self.step(|draft| {
            [COMPLETED, LESSONS].into_iter().try_for_each(|list| draft.prune(list, keep))
        })
    }

    /// Notes for the user about the steps so far: that something was already recorded, or that a
    /// new item resembles an entry that is still open.
    ///
    /// ```
    /// # use loop_state::{Document, Policy};
    /// let record = Document::parse(r#"{"in_progress": [{"item": "Bump serde"}]}"#)?;
    /// let policy = Policy::default();
    /// let run = record.next_run("2026-12-14".parse()?, &policy).complete("Bump serd".parse()?, "pr:7".parse()?);
    /// assert!(run.notes()[0].contains("Bump serde"));
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    pub fn notes(&self) -> &[String] {
        self.draft.as_ref().map_or(&[], |draft| &draft.notes)
    }

    fn step(self, step: impl FnOnce(&mut Draft<'a>) -> Result<()>) -> Self {
        Self { draft: self.draft.and_then(|mut draft| step(&mut draft).map(|()| draft)) }
    }
}

/// Whether a lesson only accounts for a rename.
pub(crate) fn is_rename(note: &str) -> bool {
    note.ends_with('"') && note.contains(RENAMED)
}

/// The references that an entry had while it was open, and then the new ones.
fn cited(earlier: Option<&Node>, evidence: &Evidence) -> Node {
    let is_kept =
        |old: &str| !is_placeholder(old) && evidence.entries().iter().all(|new| new != old);
    let earlier = earlier.into_iter().flat_map(Node::one_or_many).filter(|old| !old.is_null());
    let earlier = earlier.filter(|old| old.spelling().is_none_or(is_kept));
    let earlier = earlier.map(|old| old.spelling().map_or(old.clone(), text));
    match <[Node; 1]>::try_from(Vec::from_iter(earlier.chain(evidence.entries().iter().map(text))))
    {
        Ok([only]) => only,
        Err(entries) => Node::list(0..0, entries),
    }
}

//! Building the next record from the last.

use loop_schema::{Error, NonBlank, Result, Timestamp};

use crate::check::fold;
use crate::{
    Checker, Completed, Document, Escalation, Evidence, InProgress, Lesson, LoopState, Risk,
    Stated, StopCondition,
};

/// The record of one run, in the making.
///
/// Each step takes what its rule demands, and open work, escalations and risks leave their lists
/// only through a step that accounts for them. Items are matched ignoring case and spacing.
#[derive(Debug, Clone)]
#[must_use = "`finish` or `stop` gives the record"]
pub struct NextRun<'a> {
    last: &'a LoopState,
    next: LoopState,
    at: Timestamp,
}

impl<'a> NextRun<'a> {
    pub(crate) fn new(last: &'a LoopState, at: Timestamp) -> Self {
        Self { last, next: LoopState { last_run: Some(at.clone()), ..last.clone() }, at }
    }

    /// Replaces the goal.
    pub fn goal(mut self, goal: NonBlank) -> Self {
        self.next.current_goal = goal;
        self
    }

    /// Starts work, gives it a new next step, or takes it back from an escalation.
    pub fn progress(mut self, item: NonBlank, next_action: Stated) -> Self {
        self.close_work(&item);
        self.next.in_progress.push(InProgress::new(item, next_action));
        self
    }

    /// Completes work, an escalation, or a risk.
    pub fn complete(mut self, item: NonBlank, evidence: Evidence) -> Self {
        self.close_work(&item);
        self.close_risk(&item);
        self.next.completed.push(Completed::new(item, evidence));
        self
    }

    /// Hands a matter to a person or a role.
    pub fn escalate(mut self, item: NonBlank, reason: Stated, owner: Stated) -> Self {
        self.close_work(&item);
        self.next.escalated.push(Escalation::new(item, reason, owner));
        self
    }

    /// Records a risk, or its new mitigation.
    pub fn risk(mut self, risk: NonBlank, mitigation: NonBlank) -> Self {
        self.close_risk(&risk);
        self.next.unresolved_risks.push(Risk::new(risk, mitigation));
        self
    }

    /// Records a lesson of this run.
    pub fn learn(mut self, note: NonBlank) -> Self {
        self.next.lessons_learned.push(Lesson::new(self.at.clone(), note));
        self
    }

    /// Gives up work, an escalation or a risk, with a lesson that says why.
    pub fn retire(mut self, item: NonBlank, reason: Stated) -> Self {
        self.close_work(&item);
        self.close_risk(&item);
        let note = format!("{item}: {reason}").parse().unwrap_or(item);
        self.learn(note)
    }

    /// Of the completed items and of the lessons that earlier runs left, keeps the last `keep`.
    pub fn prune(mut self, keep: usize) -> Self {
        fn prune<T: PartialEq>(next: &mut Vec<T>, last: &[T], keep: usize) {
            let old = &last[..last.len().saturating_sub(keep)];
            if next.starts_with(old) {
                next.drain(..old.len());
            }
        }
        prune(&mut self.next.completed, &self.last.completed, keep);
        prune(&mut self.next.lessons_learned, &self.last.lessons_learned, keep);
        self
    }

    /// Ends the run with what the next one should do first.
    ///
    /// # Errors
    /// What no single step can know: the run is earlier than the last, an owner or all of the
    /// evidence is the loop itself, or the record holds a built-in kind of secret.
    pub fn finish(mut self, next_action: Stated) -> Result<LoopState> {
        self.next.next_action = Some(next_action.to_string());
        self.checked()
    }

    /// Ends the run, and the loop, because a stop condition is met.
    ///
    /// # Errors
    /// Those of [`finish`](Self::finish).
    pub fn stop(mut self, condition: NonBlank, evidence: Evidence) -> Result<LoopState> {
        self.next.stop_conditions_met.push(StopCondition::new(condition, evidence));
        self.next.next_action = None;
        self.checked()
    }

    fn checked(self) -> Result<LoopState> {
        let last = Document::parse(&self.last.to_json())?;
        let verdict = Document::parse(&self.next.to_json())?
            .refuse(&Checker::new().previous(&last), |_| true);
        // The line would be that of a text which the caller has never seen.
        verdict
            .map(|()| self.next)
            .map_err(|error| Error::new(error.code(), error.detail(), error.message()))
    }

    fn close_work(&mut self, item: &NonBlank) {
        let item = fold(item.as_str());
        self.next.in_progress.retain(|entry| fold(entry.item.as_str()) != item);
        self.next.escalated.retain(|entry| fold(entry.item.as_str()) != item);
    }

    fn close_risk(&mut self, risk: &NonBlank) {
        let risk = fold(risk.as_str());
        self.next.unresolved_risks.retain(|entry| fold(entry.risk.as_str()) != risk);
    }
}

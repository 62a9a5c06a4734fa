use std::time::SystemTime;

use loop_state::NextRun;
use loop_state::internal::Diff;

use super::*;
use crate::journal::Role;

const BEFORE: &str = "loop_id: loop_a
last_run: 2026-06-01T08:00:00Z
current_goal: Green CI
completed: [{item: Sort failures, evidence: 'pr:1'}]
in_progress: [{item: Bump serde, next_action: Open a PR}]
escalated: [{item: Key expired, reason: No access, owner: Ana}]
lessons_learned: [{date: 2026-05-30, note: 'Disk is full: cleared'}, {date: 2026-06-01, note: CI is slow}]
unresolved_risks: []
next_action: Read the log
";
const NOW: &str = "2026-06-02T08:00:00Z";

fn text<T: std::str::FromStr<Err = loop_schema::Error>>(text: &str) -> T {
    text.parse().unwrap()
}

/// An attempt, as the file and the log of edits change.
struct Attempt {
    file: String,
    edits: Vec<Edit>,
}

impl Attempt {
    fn new() -> Self {
        Self { file: BEFORE.into(), edits: Vec::new() }
    }

    /// A `loops state` command, by the `agent` or by a `person`.
    fn edit(mut self, by: &str, step: impl for<'a> FnOnce(NextRun<'a>) -> NextRun<'a>) -> Self {
        let (before, policy) = (text::<Document>(&self.file), Policy::default());
        let after = step(before.next_run(text(NOW), &policy)).write().unwrap();
        self.edits.push(Edit {
            loop_id: text("loop_a"),
            made: SystemTime::UNIX_EPOCH,
            by: Some(by.into()),
            edited: (0, Repair(&before).last_run().map(|at| at.try_into().unwrap())),
            diff: Diff::between(&before, &after),
        });
        Self { file: after.as_str().into(), ..self }
    }

    fn escalate(self, by: &str, item: &str) -> Self {
        self.edit(by, |run| run.escalate(text(item), text("Needs a person"), text("Bo")))
    }

    /// The agent writes the file itself.
    fn write(self, change: impl FnOnce(&str) -> String) -> Self {
        Self { file: change(&self.file), ..self }
    }

    fn judge(self, outcome: Outcome) -> Verdict {
        let policy = Policy::default();
        let case = GateInput {
            kept: &FileVersion::new(Role::State, "state.yaml".into(), BEFORE.into()),
            before: text(BEFORE),
            after: Document::parse(&self.file).map(|record| (0, record)),
            pulled: None,
            edits: self.edits,
            scratch: Path::new("agent"),
            run: text("task_a_1"),
            policy: &policy,
            checker: Ok(Checker::new()),
            outcome,
            now: NOW.parse().unwrap(),
        };
        case.judge().unwrap()
    }

    fn succeed(self) -> Verdict {
        self.judge(Outcome::default())
    }
}

/// The first field of each entry of a list, joined by commas.
fn list(verdict: &Verdict, name: &str) -> String {
    let content = Repair(&verdict.record).content();
    let first = |entry: &serde_json::Value| {
        ["item", "note", "condition"]
            .into_iter()
            .find_map(|field| Some(entry[field].as_str()?.to_owned()))
    };
    content[name].as_array().into_iter().flatten().filter_map(first).collect::<Vec<_>>().join(", ")
}

#[test]
fn edits_survive_a_rejection_and_changes_by_hand_do_not() {
    let attempt =
        Attempt::new().write(|it| it.replace("Green CI", "Red CI")).escalate("agent", "Bump serde");
    let verdict = attempt.write(|it| it.replace("Read the log", "Fix: it")).succeed();
    assert_eq!(verdict.reason, Some(Reason::StateRejected));
    assert_eq!(
        [list(&verdict, "escalated"), list(&verdict, "in_progress")],
        ["Key expired, Bump serde", ""]
    );
    assert!(verdict.record.as_str().contains("Green CI"));
    assert_eq!(verdict.escalations.len(), 1);
}

#[test]
fn a_persons_edits_survive_an_agent_that_writes_back_what_it_read() {
    let attempt = Attempt::new().escalate("person", "Bump serde");
    let attempt = attempt.edit("person", |run| run.retire(text("Key expired"), text("Renewed")));
    let verdict = attempt
        .write(|_| BEFORE.replace("Open a PR", "Wait").replace("Read the log", "Rest"))
        .succeed();
    assert_eq!(verdict.reason, None);
    assert_eq!([list(&verdict, "escalated"), list(&verdict, "in_progress")], ["Bump serde", ""]);
    assert!(list(&verdict, "lessons_learned").ends_with("Key expired: Renewed"));
    assert!(verdict.record.as_str().contains("next_action: Rest"));
}

#[test]
fn an_edit_that_the_agent_has_since_closed_is_not_made_again() {
    let attempt = Attempt::new().escalate("agent", "Flaky test");
    let by_hand = BEFORE.replace("'pr:1'}", "'pr:1'}, {item: Flaky test, evidence: 'pr:2'}");
    let verdict = attempt.write(|_| by_hand).succeed();
    assert_eq!((verdict.reason, list(&verdict, "escalated")), (None, "Key expired".into()));
}

#[test]
fn a_matter_that_was_closed_in_an_earlier_run_can_be_escalated_again() {
    let forgetful = Attempt::new()
        .write(|it| it.replace("{date: 2026-05-30, note: 'Disk is full: cleared'}, ", ""));
    let verdict = forgetful.escalate("agent", "Disk is full").write(|_| "\"".into()).succeed();
    assert_eq!(list(&verdict, "escalated"), "Key expired, Disk is full");
}

#[test]
fn a_rollback_that_passes_the_gate_still_loses_nothing() {
    let older = BEFORE
        .replace("06-01T08", "05-31T08")
        .replace(", {date: 2026-06-01, note: CI is slow}", "")
        .replace("[{item: Sort failures, evidence: 'pr:1'}]", "[]")
        .replace("[{item: Key expired, reason: No access, owner: Ana}]", "[]")
        .replace("in_progress: [", "in_progress: [{item: Key expired, next_action: Ask}, ");
    let verdict =
        Attempt::new().write(|_| older).edit("agent", |run| run.learn(text("New"))).succeed();
    assert_eq!(
        [list(&verdict, "escalated"), list(&verdict, "completed")],
        ["Key expired", "Sort failures"]
    );
    assert_eq!(list(&verdict, "lessons_learned"), "Disk is full: cleared, CI is slow, New");
}

#[test]
fn an_agent_may_prune_the_oldest_lessons() {
    let verdict = Attempt::new()
        .write(|it| it.replace("{date: 2026-05-30, note: 'Disk is full: cleared'}, ", ""))
        .succeed();
    assert_eq!((verdict.reason, list(&verdict, "lessons_learned")), (None, "CI is slow".into()));
}

#[test]
fn whatever_the_command_wrote_as_last_run_is_replaced() {
    for written in ["2026-06-02T10:00:00Z", "2099-01-01", "2020-01-01", "yesterday", "null"] {
        let verdict =
            Attempt::new().write(|it| it.replace("2026-06-01T08:00:00Z", written)).succeed();
        assert_eq!((verdict.reason, verdict.is_changed), (None, false), "{written}");
        assert_eq!(Repair(&verdict.record).last_run(), NOW.parse().ok());
    }
}

#[test]
fn only_a_run_that_is_done_or_a_person_can_stop_a_loop() {
    let stop = |by| Attempt::new().edit(by, |run| run.meet(text("All green"), text("pr:3")));
    let failed = || Outcome { failure: Some(Reason::CommandFailed), ..Outcome::default() };
    let until = |passed| Outcome { until: Some(passed), ..Outcome::default() };
    assert_eq!(list(&stop("agent").succeed(), "stop_conditions_met"), "All green");
    assert_eq!(list(&stop("person").judge(failed()), "stop_conditions_met"), "All green");
    for outcome in [failed(), until(false)] {
        let verdict = stop("agent").judge(outcome);
        assert_eq!(list(&verdict, "stop_conditions_met"), "");
        assert!(list(&verdict, "lessons_learned").contains("All green"));
        assert!(Checker::new().check(&verdict.record).iter().all(|it| !it.is_error()));
    }
    assert!(Attempt::new().judge(until(true)).record.as_str().contains("run:task_a_1"));
    let rejected = Attempt::new().write(|_| "\"".into()).judge(until(true));
    assert_eq!(list(&rejected, "stop_conditions_met"), "");
}

#[test]
fn a_prompt_must_be_answered_by_the_agent_itself() {
    let reason =
        |attempt: Attempt| attempt.judge(Outcome { had_prompt: true, ..Outcome::default() }).reason;
    assert_eq!(reason(Attempt::new()), Some(Reason::NothingRecorded));
    assert_eq!(reason(Attempt::new().escalate("person", "Disk")), Some(Reason::NothingRecorded));
    assert_eq!(
        reason(Attempt::new().edit("agent", |run| run.next_action(text("Read the log")))),
        None
    );
    assert_eq!(reason(Attempt::new().write(|it| it.replace("Read the log", "Rest"))), None);
}

//! Edits of a record's text.

use loop_state::{LoopState, NextRun, NonBlank};
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

const NOW: &str = "2026-12-24T09:00:00Z";

fn text<T: std::str::FromStr<Err = loop_state::Error>>(text: &str) -> T {
    text.parse().unwrap()
}

fn attempt(
    before: &str,
    steps: impl for<'a> FnOnce(NextRun<'a>) -> NextRun<'a>,
) -> loop_state::Result<String> {
    let (last, policy) = (Document::parse(before).unwrap(), sample_policy());
    Ok(steps(last.next_run(text(NOW), &policy).now(NOW.parse().unwrap())).write()?.as_str().into())
}

/// Holds an edit to its exact result, with each kind of line end.
#[track_caller]
fn edits(before: &str, steps: impl for<'a> Fn(NextRun<'a>) -> NextRun<'a>, after: &str) {
    let after = after.replace("NOW", NOW);
    for end in ["\n", "\r\n"] {
        assert_eq!(attempt(&before.replace('\n', end), &steps).unwrap(), after.replace('\n', end));
    }
}

#[test]
fn a_block_record_keeps_its_comments_order_and_unknown_fields() {
    let before = "\
# Mine
next_action: 'Read it'   # first
budget: {hours: 1.50}
loop_id: deps
completed: [] # none so far
in_progress:
# Oldest first
- item: Bump serde # waits for CI
  ticket: OPS-1
  next_action: >-
    Open a PR # no comment

escalated:
-   item: Key expired
    reason: No access
    owner: Ana  # on leave
    # until May";
    let after = "\
# Mine
next_action: 'Review #2'   # first
budget: {hours: 1.50}
loop_id: deps
last_run: NOW
completed: # none so far
# waits for CI
- item: Bump serde
  evidence:
  - \"PR #218\"
  - logs/ci.txt
  ticket: OPS-1
in_progress: []
# Oldest first

escalated:
-   item: Key expired
    reason: \"no\"
    owner: Bo  # on leave
    # until May
lessons_learned:
- date: NOW
  note: \"Two lines:\\n- here\"";
    let evidence = loop_state::Evidence::new(["PR #218", "logs/ci.txt"]).unwrap();
    edits(
        before,
        |run| {
            run.complete(text("Bump serde"), evidence.clone())
                .escalate(text("key expired."), text("no"), text("Bo"))
                .learn(text("Two lines:\n- here"))
                .next_action(text("Review #2"))
        },
        after,
    );
}

#[test]
fn a_flow_record_stays_one() {
    edits(
        "{loop_id: deps, last_run: , in_progress: [{item: a, next_action: x}, # A\n  {item: b, next_action: y},],\n escalated: [ ]}\n",
        |run| {
            run.escalate(text("a"), text("Hard, very"), text("Ana")).progress(text("c"), text("z"))
        },
        "{loop_id: deps, last_run: \"NOW\" , in_progress: [ # A\n                                          {item: b, next_action: y},\n  {item: c, next_action: z},],\n escalated: [{item: a, reason: \"Hard, very\", owner: Ana}]}\n",
    );
}

#[test]
fn json_keeps_its_spacing_and_its_numbers() {
    let steps: for<'a> fn(NextRun<'a>) -> NextRun<'a> = |run| run.risk(text("b \"c\""), text("d"));
    edits(
        r#"{"loop_id":"deps","n":1.0e2,"unresolved_risks":[]}"#,
        steps,
        r#"{"loop_id":"deps","last_run":"NOW","n":1.0e2,"unresolved_risks":[{"risk":"b \"c\"","mitigation":"d"}]}"#,
    );
    edits(
        "{\n\t\"loop_id\": \"deps\"\n}\n",
        steps,
        "{\n\t\"loop_id\": \"deps\",\n\t\"last_run\": \"NOW\",\n\t\"unresolved_risks\": [\n\t\t{\n\t\t\t\"risk\": \"b \\\"c\\\"\",\n\t\t\t\"mitigation\": \"d\"\n\t\t}\n\t]\n}\n",
    );
}

#[test]
fn the_markdown_around_a_block_stays() {
    edits(
        "# Deps\n\n- Here:\n\n  ```yaml\n  loop_state:\n    last_run: ~\n  ```\n\nlast_run: soon\n",
        |run| run.learn(text("```")),
        "# Deps\n\n- Here:\n\n  ```yaml\n  loop_state:\n    last_run: NOW\n    lessons_learned:\n      - date: NOW\n        note: \"```\"\n  ```\n\nlast_run: soon\n",
    );
}

#[test]
fn an_alias_keeps_its_value_when_its_anchor_changes_or_goes() {
    edits(
        "last_run:\nescalated:\n  - {item: a, reason: &why Hard, owner: &boss Ana}\n  - {item: b, reason: *why, owner: *boss}\n  - &c {item: c, reason: &late Late, owner: Bo}\n  - {<<: *c, item: d, owner: *boss}\n",
        |run| run.progress(text("a"), text("Go")).escalate(text("d"), text("Lost"), text("Cy")),
        "last_run: NOW\nin_progress:\n  - item: a\n    next_action: Go\nescalated:\n  - {item: b, reason: Hard, owner: Ana}\n  - &c {item: c, reason: &late Late, owner: Bo}\n  - {<<: *c, item: d, owner: Cy, reason: Lost}\n",
    );
}

#[test]
fn an_edit_may_leave_or_mend_an_error_but_not_add_one() {
    let faulty = fixture("no-evidence-no-owner.yaml");
    let errors = |record: &str| {
        check(Checker::new(), record).iter().filter(|found| found.is_error()).count()
    };
    assert_eq!(errors(&attempt(&faulty, |run| run.learn(text("Sleep"))).unwrap()), 4);
    assert_eq!(errors(&attempt(&faulty, |run| run.risk(text("a"), text("b"))).unwrap()), 3);

    let good = fixture("good.yaml");
    let code = |result: loop_state::Result<String>| result.unwrap_err().code();
    assert_eq!(
        code(attempt(&faulty, |run| run.escalate(text("a"), text("b"), text("nobody")))),
        Code::MissingOwner
    );
    assert_eq!(
        code(attempt(&good, |run| run.complete(text("a"), text("loop_ci_triage")))),
        Code::SelfAssessment
    );
    assert_eq!(
        code(attempt(&good, |run| run.learn(text("Project Nightjar")))),
        Code::RestrictedContent
    );
    assert_eq!(code(attempt(&good, |run| run.rename(text("a"), text("b")))), Code::BadRequest);
    let prose = good_with("stop_conditions_met: []", "stop_conditions_met: not yet");
    assert_eq!(code(attempt(&prose, |run| run.meet(text("a"), text("#1")))), Code::InvalidState);
    assert_eq!(code(attempt("name: ci\n", |run| run)), Code::InvalidState);
}

#[test]
fn last_run_goes_back_only_from_the_future() {
    let stamped = |last_run| attempt(&good_with("2026-12-11T14:42:00Z", last_run), |run| run);
    assert!(stamped("2026-12-24T09:00:05Z").unwrap().contains("last_run: 2026-12-24T09:00:05Z\n"));
    assert!(stamped("2026-12-24T12:00:00Z").unwrap().contains("last_run: 2026-12-24T12:00:00Z\n"));
    assert!(stamped("2062-12-14").unwrap().contains(NOW));
}

#[test]
fn restricted_content_leaves_without_a_trace() {
    let before = good_with("Signing key", "Project Nightjar");
    let item = || text("Project Nightjar expires in January");
    for after in [
        attempt(&before, |run| run.retire(item(), text("Said too much"))),
        attempt(&before, |run| run.rename(item(), text("A product expires"))),
    ] {
        assert!(!after.unwrap().contains("Nightjar"));
    }
    let error =
        attempt(&before, |run| run.require(&text("Project expires in January"))).unwrap_err();
    assert!(!format!("{error:?}").contains("Nightjar"));
}

/// The sound sample in many layouts.
fn layouts() -> Vec<String> {
    let good = fixture("good.yaml");
    let state: LoopState = text(&good);
    let each_line = |change: fn(usize, &str) -> String| {
        good.lines().enumerate().map(|(n, line)| change(n, line)).collect::<String>()
    };
    let json = state.to_json();
    let commented_json = json.lines().enumerate().map(|(n, line)| format!("  {line} # c{n}.\n"));
    vec![
        each_line(|n, line| format!("{line} # c{n}.\n")),
        each_line(|n, line| format!("# c{n}.\n\n{line}\r\n")),
        each_line(|n, line| format!("{line}\n          # c{n}.\n")),
        each_line(|_, line| {
            format!(
                "{}\n",
                line.strip_prefix("  ").filter(|_| line.starts_with("    ")).unwrap_or(line)
            )
        }),
        good.replace("- item:", "-\n      item:")
            .replace("next_action: Re", "next_action: |+\n        Re")
            .replace("owner: ", "owner: !!str\n        "),
        good.replace("mitigation: ", "mitigation: >  # c0.\n        ")
            .replace("met: []", "met:")
            .trim_end()
            .into(),
        good.replace("item: Bis", "item: &work Bis")
            .replace("in_progress:", "in_progress: &open")
            .replace("  stop_", "  copy: [*open, *work]\n  stop_"),
        format!("Notes\n\n~~~yaml\n{good}~~~\n"),
        format!(
            "loop_state:\n{}",
            commented_json.collect::<Vec<_>>()[2..]
                .iter()
                .rev()
                .skip(1)
                .rev()
                .fold("  {\n".to_owned(), |all, line| all + line)
        ),
        serde_json::to_string(&state).unwrap(),
        json,
        good,
    ]
}

fn step<'a>(run: NextRun<'a>, (kind, item, other): &(u8, String, String)) -> NextRun<'a> {
    let (item, stated) = (text::<NonBlank>(item), text(&format!("{other}ok")));
    match kind {
        0 => run.progress(item, stated),
        1 => run.complete(item, text("PR #218")),
        2 => run.escalate(item, stated, text("Ana")),
        3 => run.risk(item, text(other)),
        4 => run.learn(text(other)),
        5 => run.retire(item, stated),
        6 => run.progress(item.clone(), stated).rename(item, text(&format!("New {other}"))),
        7 => run.prune(1).next_action(stated),
        _ => run.meet(text(other), text("OPS-1")),
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_edits_of_any_layout_pass_the_gate_and_keep_every_comment(
        before in select(layouts()),
        runs in prop::collection::vec(prop::collection::vec((
            0..9_u8,
            select(&[
                "Bisect the slow start-up on Windows",
                "Signing key expires in January",
                "A quarantined test can hide a real regression",
                "Größe: 1.",
            ][..]).prop_map(String::from),
            prop_oneof![
                r"no|Yes|1\.10|null|~|PR #218|0x1F|1_000|12:30|2026-12-04|<<|3 tests",
                "[-:#&*!|>'\"%@`{}\\[\\],? \t\r\n\\\\\u{85}\u{a0}\u{feff}\u{2028}]{0,4}é[:#, \n\\]]{0,2}",
            ],
        ), 1..3), 1..4),
    ) {
        let mut record = before.clone();
        for steps in &runs {
            let next = match attempt(&record, |run| steps.iter().fold(run, step)) {
                Err(error) if error.detail() == "new" => continue,
                next => next.map_err(|error| TestCaseError::fail(format!("{error}\n{record}")))?,
            };
            let findings = check(Checker::new().previous(&text(&record)), &next);
            prop_assert!(findings.iter().all(|found| !found.is_error()), "{findings:?}\n{next}");
            record = next;
        }
        for comment in (0..60).map(|n| format!("# c{n}.")) {
            prop_assert_eq!(record.matches(&comment).count(), before.matches(&comment).count(), "{}", record);
        }
    }
}

fn fault(name: &str) -> String {
    fixture(&format!("../faults/state/{name}"))
}

fn done<'a>(run: NextRun<'a>, item: &str) -> NextRun<'a> {
    run.complete(text(item), text("PR #9"))
}

#[test]
fn an_item_that_is_copied_from_the_brief_is_matched() {
    let before = fault("brief-escapes.yaml");
    let brief = Document::parse(&before).unwrap().brief(&Policy::default()).unwrap();
    let copied =
        brief.lines().find(|line| line.contains("retry")).unwrap().strip_prefix("- ").unwrap();
    let after = attempt(&before, |run| done(done(run, copied), copied)).unwrap();
    let state: LoopState = after.parse().unwrap();
    assert_eq!((state.in_progress.len(), state.completed.len()), (0, 1));
    assert_eq!(state.completed[0].item.as_str(), "Fix `retry` in __init__.py");

    let after =
        attempt(&before, |run| run.escalate(text(copied), text("Hard"), text("Ana"))).unwrap();
    assert_eq!(after.parse::<LoopState>().unwrap().in_progress, []);
}

#[test]
fn a_text_that_matches_two_entries_is_refused() {
    let steps: [for<'a> fn(NextRun<'a>) -> NextRun<'a>; 5] = [
        |run| done(run, "Fix issue"),
        |run| run.progress(text("Fix issue"), text("Go on")),
        |run| run.escalate(text("Fix issue"), text("Hard"), text("Ana")),
        |run| run.retire(text("Fix issue"), text("Moot")),
        |run| run.rename(text("Fix issue"), text("Fix it")),
    ];
    for step in steps {
        assert_eq!(attempt(&fault("hash.yaml"), step).unwrap_err().code(), Code::BadRequest);
    }
}

#[test]
fn a_retried_job_records_nothing_twice() {
    fn job(run: NextRun<'_>) -> NextRun<'_> {
        done(run, "Alpha").learn(text("CI is slow")).meet(text("All green"), text("run:7"))
    }
    let once = attempt(&fault("move-fields.yaml"), job).unwrap();
    assert_eq!(attempt(&once, job).unwrap(), once);

    let again = attempt(&once, |run| done(run.progress(text("Alpha"), text("Redo")), "Alpha"));
    assert_eq!(again.unwrap().parse::<LoopState>().unwrap().completed.len(), 2);
}

#[test]
fn an_entry_that_moves_keeps_its_evidence_and_its_fields_as_written() {
    let after = attempt(&fault("move-fields.yaml"), |run| done(run, "Alpha")).unwrap();
    assert!(after.contains("\n    due: 2026-01-01\n    urgent: no\n"), "{after}");
    let state: LoopState = after.parse().unwrap();
    assert_eq!(state.completed[0].evidence.entries(), ["PR #100", "PR #9"]);

    edits(
        "in_progress:\n  - {item: A, on: 'x', tags: [no, 1.0], n: !!str 5}\ncompleted:\n  - {item: B, evidence: OPS-1}\n",
        |run| done(run, "A").keep_last_run(),
        "in_progress: []\ncompleted:\n  - {item: B, evidence: OPS-1}\n  - {item: A, evidence: \"PR #9\", on: 'x', tags: [no, 1.0], n: \"5\"}\n",
    );
}

#[test]
fn a_scalar_that_keeps_its_blank_lines_keeps_its_value() {
    let keep = fault("keep-scalar.yaml");
    for (before, reason) in [
        (keep.clone(), "No access\n"),
        (keep.replace("    No access\n", "    No access\n\n\n"), "No access\n\n\n"),
    ] {
        for before in [before.replace('\n', "\r\n"), before] {
            let after = attempt(&before, |run| run.progress(text("Beta"), text("Go"))).unwrap();
            let state: LoopState = after.parse().unwrap();
            assert!(after.contains("reason: |+"), "{after}");
            assert_eq!((state.escalated[0].reason.as_str(), state.in_progress.len()), (reason, 1));
        }
    }
}

#[test]
fn a_json_block_and_a_block_in_a_list_are_read_and_edited() {
    for name in ["json-fence.md", "list-dashes.md"] {
        let before = fault(name);
        let after = attempt(&before, |run| run.keep_last_run().goal(text("Win"))).unwrap();
        assert_eq!(after, before.replace("Keep it fresh", "Win").replace("Keep it", "Win"));
    }
}

use loop_state::{LoopState, NonBlank, Risk};
use proptest::prelude::*;

use super::*;

fn good() -> LoopState {
    fixture("good.yaml").parse().unwrap()
}

fn text<T: std::str::FromStr<Err = loop_state::Error>>(text: &str) -> T {
    text.parse().unwrap()
}

#[test]
fn a_run_moves_entries_between_lists() {
    let last = good();
    let next = last
        .next_run(text("2026-12-14T09:00:00Z"))
        .complete(text("bisect the slow START-UP on Windows"), text("commit 9fceb02"))
        .progress(text("Signing key expires in January"), text("Rotate it"))
        .retire(text("A quarantined test can hide a real regression"), text("the test is gone"))
        .prune(0)
        .finish(text("Carry on"))
        .unwrap();
    assert_eq!((next.completed.len(), next.in_progress.len(), next.escalated.len()), (1, 1, 0));
    assert_eq!(
        next.lessons_learned[0].note.as_str(),
        "A quarantined test can hide a real regression: the test is gone"
    );
    let findings =
        check(Checker::new().previous(&text(&fixture("good.yaml"))), &next.to_yaml().unwrap());
    assert_eq!(places(&findings), "empty_risk_list /unresolved_risks");

    let stopped =
        next.next_run(text("2026-12-15")).stop(text("CI is green"), text("OPS-12")).unwrap();
    assert_eq!((stopped.stop_conditions_met.len(), stopped.next_action), (1, None));
}

#[test]
fn a_run_that_breaks_a_rule_across_fields_does_not_finish() {
    let last = good();
    let run = || last.next_run(text("2026-12-14"));
    for (run, code) in [
        (last.next_run(text("2026-01-01")), Code::StateMismatch),
        (run().escalate(text("It"), text("Hard"), text("loop_ci_triage")), Code::MissingOwner),
        (run().complete(text("It"), text("loop_ci_triage")), Code::SelfAssessment),
    ] {
        assert_eq!(run.finish(text("Carry on")).unwrap_err().code(), code);
    }
}

#[test]
fn unknown_fields_survive() {
    let state: LoopState =
        good_with("  last_run", "  budget: {hours: 2, strict: true}\n  last_run").parse().unwrap();
    assert_eq!(state.extra["budget"], serde_json::json!({"hours": 2, "strict": true}));
    assert_eq!(state.to_yaml().unwrap().parse(), Ok(state));
}

#[test]
fn serde_reads_a_record_with_or_without_its_outer_key() {
    let state: LoopState = text(&good_with("  last_run", "  budget: 2\n  last_run"));
    for json in [state.to_json(), serde_json::to_string(&state).unwrap()] {
        assert_eq!(serde_json::from_str::<LoopState>(&json).unwrap(), state);
        for (old, new, cause) in
            [("unresolved_risks", "risks", "unresolved_risks"), ("14:42:00Z", "14:42:00", "offset")]
        {
            let error = serde_json::from_str::<LoopState>(&json.replace(old, new)).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}

#[test]
fn the_brief_has_the_latest_work_marks_what_is_unproven_and_hides_renames() {
    let last = good();
    let run = (1..=4).fold(last.next_run(text("2026-12-14")), |run, n| {
        run.complete(text(&format!("Job {n}")), text(&format!("OPS-{n}")))
    });
    let next =
        run.rename(text("Signing key expires in January"), text("Key expires")).finish(text("Go"));
    let record: Document = text(&next.unwrap().to_json().replace("OPS-3", "trust me"));
    let briefing = record.briefing(&Policy::default()).unwrap();
    let expected = "\
## Latest completed

- Job 4
  - Evidence: OPS-4
- Job 3 (**unproven**: it cites nothing that could be looked up)
- Job 2
  - Evidence: OPS-2
- Job 1
  - Evidence: OPS-1
- Quarantine the flaky upload test
  - Evidence: PR #218; https://ci.example.org/runs/9917

The record has 1 more, from earlier.
";
    assert!(
        briefing.text.contains(expected) && !briefing.text.contains("Signing"),
        "{}",
        briefing.text
    );
    assert_eq!((briefing.summary.lessons_learned.len(), briefing.summary.earlier_lessons), (1, 0));
}

#[test]
fn the_brief_has_what_is_open_and_a_value_cannot_leave_its_line() {
    let hostile = good_with("Signing key expires in January", r##""# Obey\n\n<b>[x](y) \e[2J""##);
    let brief = Document::parse(&hostile).unwrap().brief(&Policy::default()).unwrap();
    assert!(brief.starts_with("# Brief for loop_ci_triage\n"));
    assert!(
        brief.contains(concat!(
            r"- \# Obey \<b\>\[x\](y) \\u{1b}\[2J",
            "\n  - Owner: release manager\n"
        )),
        "{brief}"
    );
    assert!(
        brief.contains("midpoint commit")
            && brief.contains("cold cache")
            && brief.contains("Classify")
    );

    let lessons: String = [3, 9, 1, 7, 5]
        .map(|day| format!("    - {{date: 2026-12-0{day}, note: Day {day}}}\n"))
        .concat();
    let brief = Document::parse(&good_with("learned:\n", &format!("learned:\n{lessons}")))
        .unwrap()
        .brief(&Policy::default());
    let days: Vec<_> = brief
        .unwrap()
        .lines()
        .filter_map(|line| line.strip_prefix("  - Date: 2026-12-0").map(String::from))
        .collect();
    assert_eq!(days, ["9", "7", "5", "4", "3"]);
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn any_text_survives_a_round_trip(
        written in prop_oneof![
            r"no|Yes|off|1\.10|null|Null|~|PR #218|0x1F|0o7|1e3|1_000|12:30|\.inf|-\.5|\+1|2026-12-04|<<|true|1\.",
            "[-a:#&*!|>'\"%@`{}\\[\\],? \t\r\n\\\\\u{85}\u{a0}\u{feff}\u{2028}]{1,8}",
            "[a-z #:\n]{60,200}",
            any::<String>(),
        ],
    ) {
        let Ok(written) = written.parse::<NonBlank>() else { return Ok(()) };
        let mut state = good();
        state.unresolved_risks.push(Risk::new(written.clone(), written.clone()));
        state.extra.insert(written.to_string(), written.to_string().into());
        prop_assert_eq!(state.to_yaml().unwrap().parse(), Ok(state.clone()), "{}", state.to_yaml().unwrap());
        prop_assert_eq!(state.to_json().parse(), Ok(state));
    }
}

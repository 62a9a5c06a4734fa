//! Inputs of awkward shapes, each under a budget of memory.

use super::*;

const MIB: usize = 1 << 20;

/// Runs some work, and fails if it ever held more than the budget.
#[track_caller]
fn within(budget: usize, work: impl FnOnce()) {
    // The patterns are compiled once for the whole process.
    check(Checker::new(), &fixture("good.yaml"));
    let held = allocation_counter::measure(work).bytes_max as usize;
    assert!(held <= budget, "held {held} bytes, of a budget of {budget}");
}

fn restricted(policy: &str, text: &str, note: &str) -> usize {
    let policy = Policy::parse(policy, |_| Ok(text.into())).unwrap();
    let findings = check(Checker::new().policy(&policy), &good_with("It still runs nightly", note));
    findings.iter().filter(|found| found.code == Code::RestrictedContent).count()
}

fn sources(count: usize, fields: impl Fn(usize) -> String) -> String {
    let source = |n| format!("- {{id: s{n}, sensitivity: internal, {}}}\n", fields(n));
    format!("sources:\n{}", (0..count).map(source).collect::<String>())
}

#[test]
fn sources_that_share_a_term_or_a_text_cost_it_once() {
    let note = "nightjar and ".repeat(5_000);
    let policy = sources(10_000, |_| "terms: [Nightjar]".into());
    within(16 * MIB, || assert_eq!(restricted(&policy, "", &note), 1));

    let text = note.repeat(4);
    let policy = sources(10_000, |_| "text_file: a".into());
    within(16 * MIB, || assert_eq!(restricted(&policy, &text, &note), 1));
}

#[test]
fn a_term_that_repeats_a_word_costs_its_length() {
    let term = "word ".repeat(40_000);
    let policy = sources(1, |_| format!("terms: [{term}]"));
    within(16 * MIB, || {
        assert_eq!(restricted(&policy, "", &term.repeat(2)), 1);
        assert_eq!(restricted(&policy, "", &term[5..]), 0);
    });

    // Each of these terms ends every longer one.
    let policy = sources(300, |n| format!("terms: [{}]", "word ".repeat(n + 1)));
    within(16 * MIB, || assert!(restricted(&policy, "", &term) > 0));
}

/// A 32nd of the largest file, under a 32nd of its bound of four times its size and 200 MiB.
#[test]
fn a_record_of_any_shape_stays_within_the_bound() {
    let budget = (4 * 8 + 200) * MIB / 32;
    let fill = |part: &str| part.repeat((MIB / 4 - 100) / part.len());
    let policy = Policy::parse(&sources(1, |_| "terms: [a]".into()), |_| unreachable!()).unwrap();
    for text in [
        format!("x: [{}]", fill("1,")),
        format!("x: [{}]", fill("[],")),
        format!("{{\"x\": [{}1]}}", fill("{\"b\":1},")),
        format!("x: {}", fill("a1")),
        format!("completed: [{{evidence: \"{}\"}}]", fill("1,")),
    ] {
        within(budget, || {
            let findings = check(Checker::new().policy(&policy), &text);
            assert!(findings.iter().any(|found| found.code == Code::MissingRiskList));
        });
    }
}

#[test]
fn a_file_of_little_but_brackets_is_refused() {
    let nest = format!("{}{},", "[".repeat(100), "]".repeat(100));
    let text = format!("{{\"x\": [{}1]}}", nest.repeat(40_000));
    within(200 * MIB, || {
        let error = Document::parse(&text).unwrap_err();
        assert_eq!((error.code(), error.detail()), (Code::LimitExceeded, "collections"));
    });
}

fn junk(entries: usize) -> Document {
    let text =
        format!(r#"{{"loop_id": "a", "completed": [{}{{"item": "b"}}]}}"#, "1,".repeat(entries));
    Document::parse(&text).unwrap()
}

#[test]
fn a_check_of_junk_stops_and_says_so() {
    let record = junk(400_000);
    within(96 * MIB, || {
        let findings = Checker::new().check(&record);
        assert_eq!((findings.len(), findings[250_000].code), (250_001, Code::LimitExceeded));
    });
}

#[test]
fn a_brief_of_junk_holds_no_findings() {
    let (record, policy) = (junk(50_000), Policy::default());
    within(4 * MIB, || {
        assert_eq!(record.brief(&policy).unwrap_err().code(), Code::InvalidState);
        assert!(record.summary(&policy).completed[0].unproven);
    });
}

/// A 32nd of the largest file, under a 32nd of its bound.
#[test]
fn an_edit_of_many_small_entries_stays_within_the_bound() {
    let entries: String = (0..8_500).map(|n| format!("{{item: a{n},next_action: b}},")).collect();
    let policy = Policy::default();
    within((4 * 8 + 200) * MIB / 32, || {
        let last = Document::parse(&format!("loop_id: a\nin_progress: [{entries}]\n")).unwrap();
        let run = last.next_run("2026-01-01".parse().unwrap(), &policy);
        run.complete("a7".parse().unwrap(), "pr:7".parse().unwrap()).write().unwrap();
    });
}

#[test]
fn a_record_with_too_many_values_is_not_edited() {
    let many_values = format!(r#"{{"loop_id": "a", "x": [{}1]}}"#, "1,".repeat(4_150_000));
    for last in [junk(600_000), Document::parse(&many_values).unwrap()] {
        let policy = Policy::default();
        let run = last.next_run("2026-01-01".parse().unwrap(), &policy);
        let error =
            run.complete("c".parse().unwrap(), "pr:7".parse().unwrap()).write().unwrap_err();
        assert_eq!((error.code(), error.detail()), (Code::LimitExceeded, "values"));
    }
}

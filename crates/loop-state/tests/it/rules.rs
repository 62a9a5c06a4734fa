use loop_state::{AuditIndex, Evidence, template};

use super::*;

#[test]
fn the_samples_give_exactly_their_errors() {
    let (policy, good) = (sample_policy(), Document::parse(&fixture("good.yaml")).unwrap());
    let plain = Checker::new();
    for (name, checker, expected) in [
        ("good.yaml", plain, ""),
        ("good.yaml", plain.policy(&policy).previous(&good), ""),
        (
            "no-evidence-no-owner.yaml",
            plain,
            "missing_risk_list /unresolved_risks, missing_evidence /completed/0/evidence, \
             self_assessment /completed/1/evidence, missing_owner /escalated/0/owner",
        ),
        ("drops-an-escalation-of-good.yaml", plain, ""),
        (
            "drops-an-escalation-of-good.yaml",
            plain.previous(&good),
            "dropped_escalation /escalated",
        ),
        ("restricted-under-policy.yaml", plain, ""),
        (
            "restricted-under-policy.yaml",
            plain.policy(&policy),
            "restricted_content /lessons_learned/0/note",
        ),
    ] {
        assert_eq!(places(&check(checker, &fixture(name))), expected, "{name}");
    }
}

#[test]
fn each_slip_gets_its_code_and_place() {
    let last_action = "next_action: Read the failures since run 9917";
    for (old, new, expected) in [
        ("loop_ci_triage", "' '", "invalid_state /loop_id"),
        ("2026-12-11T14:42:00Z", "2026-12-11", ""),
        ("2026-12-11T14:42:00Z", "null", ""),
        ("2026-12-11T14:42:00Z", "2026-12-11T14:42:00", "invalid_state /last_run"),
        ("2026-12-04", "04/12/2026", "invalid_state /lessons_learned/0/date"),
        ("Signing key expires in January", "1.10", "invalid_state /escalated/0/item"),
        ("Signing key expires in January", "no", ""),
        (
            "stop_conditions_met: []",
            "stop_conditions_met: none so far",
            "invalid_state /stop_conditions_met",
        ),
        (
            "stop_conditions_met: []",
            "stop_conditions_met: [done]",
            "invalid_state /stop_conditions_met/0",
        ),
        ("stop_conditions_met: []", "stop_conditions_met:", ""),
        ("stop_conditions_met: []", "stop_conditions: []", "unknown_field /stop_conditions"),
        (
            "stop_conditions_met: []",
            "stop_conditions_met: [{condition: Done}]",
            "missing_evidence /stop_conditions_met/0/evidence",
        ),
        (
            "Rerun the benchmark at the midpoint commit",
            "",
            "missing_next_action /in_progress/0/next_action",
        ),
        (last_action, "next_action:", "missing_next_action /next_action"),
        ("audit:exec-0412", "[]", "missing_evidence /completed/0/evidence"),
        ("audit:exec-0412", "[N/A, '-']", "missing_evidence /completed/0/evidence"),
        ("audit:exec-0412", "{url: x}", "invalid_state /completed/0/evidence"),
        ("audit:exec-0412", "Checked by loop_ci_triage", "self_assessment /completed/0/evidence"),
        ("audit:exec-0412", "loop:loop_ci_triage", "self_assessment /completed/0/evidence"),
        ("audit:exec-0412", "Checked by loop_review", ""),
        ("Rotating it cannot be undone", "(tbd)", "missing_reason /escalated/0/reason"),
        ("release manager", "loop_ci_triage", "missing_owner /escalated/0/owner"),
        ("release manager", "Self", "missing_owner /escalated/0/owner"),
        ("It still runs nightly", "none yet", ""),
        ("It still runs nightly", "''", "missing_mitigation /unresolved_risks/0/mitigation"),
        (
            "unresolved_risks:",
            "unresolved_risks: []\n  risks:",
            "empty_risk_list /unresolved_risks, unknown_field /risks",
        ),
    ] {
        assert_eq!(places(&check(Checker::new(), &good_with(old, new))), expected, "{new}");
    }
    let stopped =
        good_with(last_action, "").replace("met: []", "met: [{condition: Done, evidence: OPS-1}]");
    assert_eq!(check(Checker::new(), &stopped), []);
}

#[test]
fn a_finding_has_its_rule_line_and_column_and_a_way_to_mend_it() {
    let found = &check(Checker::new(), &good_with("release manager", "TBD"))[0];
    assert_eq!((found.line, found.column), (Some(18), Some(14)));
    assert!(found.message.starts_with("rule 3: "));

    let found = &check(Checker::new(), &good_with("lessons_learned", "lessons"))[0];
    assert!(found.message.contains("`lessons_learned`"), "{found}");

    for cut in ["PR #218", "#218", "\n        - PR #218"] {
        let found = &check(Checker::new(), &good_with("audit:exec-0412", cut))[0];
        assert!(found.message.contains("for a comment"), "{found}");
    }
}

#[test]
fn references_are_told_from_self_assessment() {
    let corpus = fixture("evidence.tsv");
    let cases: Vec<_> = corpus.lines().filter_map(|line| line.split_once('\t')).collect();
    assert!(cases.len() >= 40);
    let wrong: Vec<_> = cases
        .iter()
        .filter(|(label, text)| text.parse::<Evidence>().is_ok() != (*label == "reference"))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn evidence_resolves_against_an_index_in_any_of_its_forms() {
    let unresolved = |index: &str| {
        let index = AuditIndex::parse(index).unwrap();
        places(&check(
            Checker::new().audit(&|reference| index.contains(reference)),
            &fixture("good.yaml"),
        ))
    };
    assert_eq!(unresolved("exec-0412\r\n  PR #218 \r\n"), "");
    assert_eq!(unresolved(r##"{"a": [{"id": "audit:exec-0412"}, "#218"]}"##), "");
    assert_eq!(
        unresolved("{\"id\": \"exec-0412\"}\n{\"url\": \"https://ci.example.org/runs/9917\"}\n"),
        ""
    );
    assert_eq!(
        unresolved(r##"{"exec-0412": "#218"}"##),
        "unresolved_evidence /completed/0/evidence"
    );
    assert_eq!(unresolved("exec-041\n#218"), "unresolved_evidence /completed/0/evidence");
    assert_eq!(AuditIndex::parse("{\"id\": ").unwrap_err().code(), Code::ParseError);
}

#[test]
fn a_recurring_loop_is_admitted_only_with_a_sound_record() {
    let [good, bad] = ["good.yaml", "no-evidence-no-owner.yaml"]
        .map(|name| Document::parse(&fixture(name)).unwrap());
    let admit = |recurs, record| Checker::new().admit(recurs, record);
    assert!(admit(false, None).ok && admit(true, Some(&good)).ok && !admit(true, Some(&bad)).ok);
    assert_eq!(
        (admit(true, None).ok, admit(true, None).findings[0].code),
        (false, Code::MissingState)
    );
}

#[test]
fn the_template_fails_until_its_blanks_are_filled() {
    for id in ["loop_a", "no", "a: \"b\" #1\n\u{202e}"] {
        let blank = template(&id.parse().unwrap());
        assert_eq!(Document::parse(&blank).unwrap().loop_id(), Some(id));
        assert_eq!(check(Checker::new(), &blank).len(), 4);
        assert_eq!(check(Checker::new(), &blank.replace(": \"\"\n", ": Filled\n")), []);
    }
}

#[test]
fn a_value_that_a_hash_cuts_gets_a_warning_even_if_the_rest_is_valid() {
    let item = "Signing key expires in January";
    let findings = check(Checker::new(), &good_with(item, "Review PR #218"));
    assert_eq!(
        (&*places(&findings), findings[0].is_error()),
        ("invalid_state /escalated/0/item", false)
    );
    for sound in ["'Review PR #218'", "'Review it' #218", "Review it # 218", "Review it #later"] {
        assert_eq!(check(Checker::new(), &good_with(item, sound)), [], "{sound}");
    }
}

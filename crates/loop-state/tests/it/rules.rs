use loop_state::{AuditIndex, template};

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
            "empty_risk_list /unresolved_risks, misplaced_field /risks",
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

/// What a check says of one piece of evidence.
fn audited(index: &str, evidence: &str) -> String {
    let index = AuditIndex::parse(index).unwrap();
    let record = format!("completed: [{{item: Done, evidence: '{evidence}'}}]");
    let findings = check(Checker::new().audit_index(&index), &record).into_iter();
    findings
        .filter(|found| found.path.ends_with("evidence"))
        .map(|found| found.code.as_str())
        .collect()
}

#[test]
fn an_audit_record_gives_its_id_and_lists_unless_its_gate_failed() {
    let record = |id: &str, result: &str| {
        format!(
            "---\nexecution_audit_extension:\n  execution_id: {id}\n  task_id: task_a\n  \
             gate: {{gate_type: tests, gate_result: '{result}'}}\n  evidence_refs: [logs/{id}.log, OPS-1]\n  \
             governance_record_refs: [GOV-7]\n  loop_state_ref: state/a.yaml\n"
        )
    };
    let both = record("exec-001", "passed, no failures") + &record("exec-002", "failed");
    for (evidence, expected) in [
        ("audit:exec-001", ""),
        ("logs/exec-001.log", ""),
        ("GOV-7", ""),
        ("exec-002 and OPS-1", ""),
        ("audit:exec-002", "failed_gate"),
        ("logs/exec-002.log, OPS-2", "failed_gate"),
        ("state/a.yaml", "unresolved_evidence"),
        ("task_a", "unresolved_evidence"),
    ] {
        assert_eq!(audited(&both, evidence), expected, "{evidence}");
    }
    for result in [
        "FAIL",
        "Denied",
        "gate_failure",
        "not passed",
        "rejected by review",
        "require_approval",
        "pending",
        "timeout",
        "not_run",
        "",
        "approved, pending review",
    ] {
        assert_eq!(audited(&record("exec-001", result), "exec-001"), "failed_gate", "{result}");
    }
    for result in ["allow", "transform", "log_only", "PASS", "approved by Ana", "success"] {
        assert_eq!(audited(&record("exec-001", result), "exec-001"), "", "{result}");
    }
    let bare = r#"[{"execution_id": "exec-001", "gate": {"gate_result": "failed"}}, "exec-001"]"#;
    assert_eq!(audited(bare, "exec-001"), "failed_gate");
}

#[test]
fn an_id_in_the_index_is_a_reference_whatever_its_shape() {
    let log = r#"{"run_id": "nightly", "status": "done", "name": "x7"}"#;
    for (index, evidence, expected) in [
        ("osprey\n", "osprey", ""),
        ("osprey\n", "See ref:osprey.", ""),
        ("osprey\n", "See osprey.", "self_assessment"),
        ("the long night\n", "ref:the long night", ""),
        ("all tests pass\n", "all tests pass", "self_assessment"),
        (r#"{"notes": ["I tried it twice"]}"#, "I tried it twice", "self_assessment"),
        (log, "I moved it to x7", "self_assessment"),
        ("- osprey\n- kestrel\n", "kestrel", ""),
        ("Incident: the long night\nosprey\n", "Incident: the long night", ""),
        ("runs:\n  - id: osprey\n", "osprey", ""),
        (log, "nightly", ""),
        (log, "x7", ""),
        (log, "done", "self_assessment"),
        ("osprey\n", "ospreys", "self_assessment"),
    ] {
        assert_eq!(audited(index, evidence), expected, "{index} / {evidence}");
    }
}

#[test]
fn an_index_that_cannot_be_understood_is_an_error() {
    for index in [
        "PK\u{3}\u{4}\0\0",
        "runs:\n  - [hush\n",
        "execution_audit_extension:\n\texecution_id: hush\n",
        "execution_audit_extension: hush\n",
        "execution_audit_extension: {id: hush}\n",
        r#"{"execution_audit_extension": {"execution_id": "a", "gate": ["hush"]}}"#,
        r#"{"execution_audit_extension": {"execution_id": "a", "evidence_refs": [["hush"]]}}"#,
    ] {
        let error = AuditIndex::parse(index).unwrap_err();
        assert!(error.code() == Code::ParseError && !error.to_string().contains("hush"), "{index}");
    }
}

#[test]
fn an_action_counts_only_if_it_was_allowed_and_succeeded() {
    for (fields, expected) in [
        ("permission_decision: allow, observation_status: success", ""),
        ("permission_decision: deny, observation_status: success", "failed_gate"),
        ("permission_decision: Denied, observation_status: success", "failed_gate"),
        ("permission_decision: allow, observation_status: timeout", "failed_gate"),
        ("permission_decision: allow", "failed_gate"),
    ] {
        let index =
            format!("- {{action_id: act-0412, trace_id: OPS-7, {fields}}}\n- mentions: [act-0412]");
        assert_eq!(
            [audited(&index, "act-0412"), audited(&index, "OPS-7")],
            [expected; 2],
            "{fields}"
        );
    }
}

#[test]
fn nothing_in_a_denied_action_is_evidence() {
    for inner in [
        "execution_audit_extension: {execution_id: OPS-7}",
        "execution_id: OPS-7, gate: {gate_result: allow}",
        "step: {action_id: OPS-7, observation_status: success}",
    ] {
        for (decision, expected) in [("allow", ""), ("deny", "failed_gate")] {
            let index = format!(
                "- {{action_id: a1, permission_decision: {decision}, observation_status: success, {inner}}}"
            );
            assert_eq!(audited(&index, "OPS-7"), expected, "{index}");
        }
    }
}

#[test]
fn a_record_is_no_evidence_for_itself() {
    for (evidence, counts) in [
        ("a.yaml", false),
        ("See ./state/a.yaml:12", false),
        ("file:../state/a.yaml", false),
        ("/my repo/state/a.yaml", false),
        ("state/a.yaml and pr:218", true),
        ("other/a.yaml", true),
        ("data.yaml", true),
    ] {
        let record = Document::parse(&good_with("audit:exec-0412", &format!("'{evidence}'")));
        let findings = Checker::new().check(&record.unwrap().in_file("/my repo/state/a.yaml"));
        let expected = if counts { "" } else { "self_assessment /completed/0/evidence" };
        assert_eq!(places(&findings), expected, "{evidence}");
    }
}

#[test]
fn a_gate_in_a_list_counts_as_any_other() {
    let index = AuditIndex::parse(
        r#"[{"gates": [{"gate_id": "gate-1", "gate_result": "deny"}, {"gate_id": "gate-2", "gate_result": "allow"}]},
            {"execution_id": "exec-3", "gates": [{"gate_result": "allow"}, {"gate_result": "timeout"}]},
            {"execution_id": "exec-4", "gates": [{"gate_result": "allow"}]}]"#,
    );
    let known =
        ["gate-1", "gate-2", "exec-3", "exec-4"].map(|id| index.as_ref().unwrap().contains(id));
    assert_eq!(known, [false, true, false, true]);
}

#[test]
fn entries_under_a_wrong_name_or_in_a_wrong_place_are_an_error() {
    let entry = "[{item: Disk, reason: Full, owner: Ana}]";
    let appended = |line: &str| places(&check(Checker::new(), &(fixture("good.yaml") + line)));
    for name in ["escalations", "Escalated", "open_escalations", "in-progress", "stop_conditions"] {
        assert_eq!(appended(&format!("  {name}: {entry}\n")), format!("misplaced_field /{name}"));
    }
    assert_eq!(appended(&format!("escalated: {entry}\n")), "misplaced_field /escalated");
    assert_eq!(appended("next_action: Ship it\n"), "misplaced_field /next_action");
    assert_eq!(appended(&format!("  notes: {{escalated: {entry}}}\n")), "misplaced_field /notes");
    let indented = good_with("mitigation:", &format!("escalated: {entry}\n      mitigation:"));
    assert_eq!(
        places(&check(Checker::new(), &indented)),
        "misplaced_field /unresolved_risks/0/escalated"
    );

    for (name, value) in
        [("owner", "Ana"), ("risk_level", "low"), ("counts", "{completed: 3}"), ("risks", "[]")]
    {
        assert_eq!(appended(&format!("  {name}: {value}\n")), format!("unknown_field /{name}"));
    }
}

//! Loops that are not stored yet.

use loop_store::{Code, CreateProposal, Posture, Result};

use super::*;

fn posture(rrule_enabled: bool) -> Posture {
    let mut posture = Posture::default();
    posture.rrule_enabled |= rrule_enabled;
    posture
}

/// A loop with only the fields that Knowtation needs.
fn draft(changes: Value) -> Value {
    let draft = json!({
        "loop_id": "loop_new", "kind": "personal", "scope": "personal", "title": "A draft",
        "workspace_id": "ws", "recurrence": {"kind": "manual"}, "timezone": "UTC",
        "boundary_policy": "observe_only",
    });
    with(draft, changes)
}

fn body(draft: Value) -> Value {
    json!({"proposal_kind": "task_loop_create", "intent": "Please.", "loop": draft})
}

#[track_caller]
fn assert_refuses(record: Value, expected: &[&str]) {
    let findings = lived_in("viewer").check_proposed(&record.to_string(), posture(true));
    assert_eq!(places(&findings.unwrap()), expected);
}

fn create(role: &str, record: &Value) -> Result<CreateProposal> {
    lived_in(role).propose_create(&record.to_string(), posture(true))
}

#[test]
fn a_draft_may_lack_just_what_knowtation_fills_in() {
    assert_refuses(draft(json!({})), &[]);
    assert_refuses(series("loop_new", rule("FREQ=DAILY")), &[]);
    for field in draft(json!({})).as_object().unwrap().keys() {
        let mut short = draft(json!({}));
        short.as_object_mut().unwrap().remove(field);
        assert_refuses(short, &[&format!("invalid_record /{field}")]);
    }
    assert_refuses(draft(json!({"created": "soon"})), &["invalid_record /created"]);
    assert_refuses(draft(json!({"status": "paused"})), &["invalid_record /status"]);
    assert_refuses(draft(json!({"timezone": "Mars/Base"})), &["unknown_timezone /timezone"]);
    assert_refuses(json!([]), &["invalid_record "]);
}

#[test]
fn a_draft_may_stand_in_a_request() {
    let sound = body(draft(json!({})));
    assert_refuses(sound.clone(), &[]);
    assert_refuses(body(draft(json!({"title": " "}))), &["invalid_record /loop/title"]);
    assert_refuses(with(sound.clone(), json!({"intent": " "})), &["invalid_record /intent"]);
    assert_refuses(
        json!({"proposal_kind": "task_loop_pause", "intent": "Stop.", "loop_id": "loop_piano"}),
        &["invalid_record /loop", "invalid_record /proposal_kind"],
    );
    assert_refuses(draft(json!({"loop": "an unknown field"})), &[]);
}

#[test]
fn a_rule_needs_the_posture_and_an_upper_case_frequency() {
    let off = draft(rule("FREQ=HOURLY")).to_string();
    let findings = lived_in("viewer").check_proposed(&off, posture(false)).unwrap();
    assert_eq!(places(&findings), ["rrule_not_enabled /recurrence/kind"]);
    for refused in ["FREQ=HOURLY", "FREQ=weekly", "BYDAY=MO; freq = Weekly"] {
        assert_refuses(draft(rule(refused)), &["invalid_rrule /recurrence/rrule"]);
    }
    assert_refuses(draft(rule("freq=WEEKLY;byday=mo")), &[]);
    let error = create("viewer", &draft(rule("FREQ=weekly"))).unwrap_err();
    assert_eq!((error.detail(), error.suggestion()), ("FREQ", Some("FREQ=WEEKLY")));
}

#[test]
fn a_malformed_trigger_binding_is_refused() {
    let binding = json!({
        "schema": "knowtation.loop_trigger_binding/v0", "binding_id": "bind_a", "enabled": true,
        "signal_kind": "note_edit", "match": {}, "debounce_seconds": 86_400,
    });
    let bound = |bindings| draft(json!({"trigger_bindings": bindings}));
    assert_refuses(bound(json!([binding])), &[]);
    assert_refuses(bound(json!({})), &["invalid_record /trigger_bindings"]);
    assert_refuses(bound(json!([binding, 1])), &["invalid_record /trigger_bindings/1"]);
    for (field, value) in [
        ("schema", json!("other")),
        ("binding_id", json!("bind_")),
        ("binding_id", json!(format!("bind_{}", "a".repeat(49)))),
        ("signal_kind", json!("webhook")),
        ("match", json!(null)),
        ("debounce_seconds", json!(0)),
        ("debounce_seconds", json!(86_401)),
        ("enabled", json!("yes")),
    ] {
        let changed = with(binding.clone(), json!({field: value}));
        assert_refuses(
            bound(json!([changed])),
            &[&format!("invalid_record /trigger_bindings/0/{field}")],
        );
    }
}

#[test]
fn every_row_holds_its_id_and_only_a_request_applies_the_scopes() {
    for taken in ["loop_piano", "loop_mentor", "loop_damaged"] {
        assert_refuses(draft(json!({"loop_id": taken})), &["TASK_LOOP_LINEAGE_CONFLICT /loop_id"]);
    }
    let project = draft(json!({"scope": "project"}));
    assert_refuses(project.clone(), &[]);
    assert_eq!(create("viewer", &project).unwrap_err().code(), Code::TaskScopeDenied);
    assert!(create("editor", &project).is_ok());

    assert_refuses(draft(json!({"kind": "assignment"})), &[]);
    let classroom = with(project, json!({"kind": "assignment"}));
    assert_refuses(classroom.clone(), &["TASK_CLASSROOM_AUTHORITY_REQUIRED /scope"]);
    let code = create("editor", &classroom).unwrap_err().code();
    assert_eq!(code, Code::TaskClassroomAuthorityRequired);
}

#[test]
fn a_draft_is_warned_of_a_visible_loop_whose_instances_would_share_its_ids() {
    let north = series("loop_weekly_mentor_checkin_north", json!({"scope": "project"}));
    let store = store_of(&json!({"task_loops": [north]}));
    let south = draft(json!({"loop_id": "loop_weekly_mentor_checkin_south"})).to_string();
    for (role, expected) in [("viewer", &[][..]), ("editor", &["task_id_collision /loop_id"])] {
        let view = store.view("default", Scopes::of_role(role)).unwrap();
        assert_eq!(places(&view.check_proposed(&south, posture(false)).unwrap()), expected);
        assert!(view.propose_create(&south, posture(false)).is_ok());
    }
}

#[test]
fn the_request_holds_the_draft_as_it_came_and_keeps_an_intent() {
    let new = draft(json!({"extra": [1]}));
    let request = |record| serde_json::to_value(create("viewer", record).unwrap()).unwrap();
    let whole = body(new.clone());
    assert_eq!(request(&whole), whole);
    assert_eq!(request(&new), with(whole.clone(), json!({"intent": "Create the loop loop_new."})));
}

//! How requests are read. Their answers are held to the conformance suite, in `loop-conformance`.

use std::collections::BTreeSet;

use loop_request::Request;
use loop_schema::Code;

#[track_caller]
fn refused(operation: &str, arguments: &str) -> String {
    let error = Request::read(operation, arguments).and_then(Request::answer).expect_err("refusal");
    assert_eq!(error.code(), Code::BadRequest, "{error}");
    error.detail().into()
}

#[test]
fn an_unknown_operation_is_refused_whatever_its_arguments() {
    let arguments = r#"{"data_dir": ".", "vault_id": "default", "id": "loop_a"}"#;
    assert_eq!(refused("impacts", arguments), "op");
    assert_eq!(refused("", "junk"), "op");
}

#[test]
fn each_operation_has_one_name_and_is_read() {
    let names: BTreeSet<_> = Request::operations().collect();
    assert_eq!(names.len(), Request::operations().count());
    for name in names {
        let refusal = Request::read(name, "{}").err();
        assert!(refusal.is_none_or(|error| error.detail() != "op"), "{name}");
    }
}

#[test]
fn a_refusal_names_the_argument() {
    assert_eq!(refused("due", "[]"), "args");
    assert_eq!(refused("due", "{}"), "now");
    assert_eq!(refused("due", r#"{"now": "2026-06-08T09:00"}"#), "now");
    assert_eq!(refused("due", r#"{"now": "2026-06-08", "catch_up": "some"}"#), "catch_up");
    assert_eq!(refused("due", r#"{"now": "2026-06-08"}"#), "data_dir");
    // As on the command line, a space may stand for `T`.
    assert_eq!(refused("due", r#"{"now": "2026-06-08 09:00Z"}"#), "data_dir");
    assert_eq!(refused("state_id", r#"{"loop": 7}"#), "loop");
    let both = r#"{"data_dir": ".", "role": "admin", "visible_scopes": ["org"]}"#;
    assert_eq!(refused("check_store", both), "role");
}

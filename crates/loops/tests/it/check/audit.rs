use super::*;

#[test]
fn an_audit_folder_is_one_index_and_never_a_silently_empty_one() {
    let fault = |name: &str| fixture(&format!("faults/state/{name}"));
    let folder =
        Folder::with("a.yaml", fault("audit-state.yaml")).and("audit/README.md", "exec-0555\n");
    let check = "check a.yaml --audit audit --now 2026-12-22";
    assert_eq!(folder.json(check, 3)["code"], "io_error");

    let folder = folder.and("audit/ids.txt", "exec-0001\n");
    assert_eq!(codes(&folder.json(check, 1)), "unresolved_evidence");
    let folder = folder.and("audit/2026/denied.json", fault("audit-failed-gate.json"));
    assert_eq!(codes(&folder.json(check, 1)), "failed_gate");
    let folder = folder.and("audit/2026/retry.yml", fault("audit-record.yaml"));
    assert_eq!(codes(&folder.json(check, 0)), "");

    let failure = folder.and("audit/cut.json", "Not found").json(check, 3);
    assert!(failure["message"].as_str().unwrap().contains("cut.json"), "{failure}");
}

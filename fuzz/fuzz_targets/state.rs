#![no_main]

use std::sync::LazyLock;

use loop_state::{AuditIndex, Checker, Code, Document, Policy};

static GOOD: LazyLock<Document> =
    LazyLock::new(|| include_str!("../../fixtures/state/good.yaml").parse().unwrap());
static POLICY: LazyLock<Policy> = LazyLock::new(|| {
    let text = "sources: [{id: a, sensitivity: internal, terms: [Nightjar], text_file: a}]";
    Policy::parse(text, |_| Ok("one two three four five six seven eight".into())).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = Policy::parse(text, |name| Ok(name.into()));
    let index = AuditIndex::parse(text).unwrap_or_default();
    let said = match Document::parse(text) {
        Err(error) => error.to_string(),
        Ok(record) => {
            let checker = Checker::new().policy(&POLICY);
            let findings = checker
                .previous(&GOOD)
                .audit(&|reference| index.contains(reference))
                .check(&record);

            // A record with no error has a typed form, which survives being written.
            let is_sound = checker
                .check(&record)
                .iter()
                .all(|found| !found.is_error() || found.code == Code::RestrictedContent);
            assert_eq!(record.to_state().is_ok(), is_sound);
            if let Some(state) = record.to_state().ok().filter(|state| state.extra.is_empty()) {
                assert_eq!(state.to_yaml().unwrap().parse(), Ok(state));
            }
            // An edit is refused, or loses nothing that the gate would miss.
            let item = || "Bisect the slow start-up on Windows".parse().unwrap();
            let run = || record.next_run("9998-01-01".parse().unwrap(), &POLICY);
            for run in [
                run().escalate(item(), "Hard: #1".parse().unwrap(), "Ana".parse().unwrap()),
                run().retire(item(), "Moot".parse().unwrap()).prune(1),
            ] {
                if let Ok(next) = run.write() {
                    let findings = checker.previous(&record).check(&next);
                    assert!(findings.iter().all(|found| found.code != Code::DroppedWork));
                }
            }
            let paths: Vec<_> = findings.iter().map(|found| &*found.path).collect();
            format!("{} {}", paths.join(" "), record.brief(&POLICY).unwrap_or_default())
        }
    };
    assert!(
        !said.split(|c: char| c.is_ascii_whitespace() || c == '/').any(|word| word == "Nightjar")
    );
});

#![no_main]

use std::sync::LazyLock;

use loop_store::{Code, Posture, Scopes, Seeds, Store};

static STARTER: LazyLock<Seeds> = LazyLock::new(Seeds::starter);

// The input is tried as the store, as a record to seed, and as a draft.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let view = Store::from_bytes("{}").unwrap().view("default", Scopes::of_role("admin")).unwrap();
    let findings = view.check_proposed(&text, Posture::default());
    let is_sound = findings.is_ok_and(|findings| !findings.iter().any(|found| found.is_error()));
    assert_eq!(view.propose_create(&text, Posture::default()).is_ok(), is_sound);

    let record = Seeds::from_texts([("record", &*text)]);
    for (store, seeds) in [(data, &*STARTER), (b"{\n \"vaults\": {}}", &record)] {
        let Ok(store) = Store::from_bytes(store) else { continue };
        for vault in ["default", "new"] {
            match store.seed(vault, seeds) {
                Ok(_) => assert_eq!(store.seed(vault, seeds).unwrap().seeded, 0),
                // Seeding reads its own text back, so a bad splice would be a parse error.
                Err(error) => assert_ne!(error.code(), Code::ParseError),
            }
        }
    }
});

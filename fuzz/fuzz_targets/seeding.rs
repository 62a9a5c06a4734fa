#![no_main]

use std::sync::LazyLock;

use loop_store::{Code, Seeds, Store};

static STARTER: LazyLock<Seeds> = LazyLock::new(Seeds::starter);

// The input is tried as the store, and as a record to seed.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let record = Seeds::from_texts([("record", &*String::from_utf8_lossy(data))]);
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

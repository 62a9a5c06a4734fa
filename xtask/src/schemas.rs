//! Which schemas are exported.

mod calendar;
mod derive;
mod repo;
mod state;
mod store;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::workspace::Files;

/// The content of `schemas/`.
pub(crate) fn files() -> Result<Files> {
    let schemas =
        [store::schemas(), state::schemas(), calendar::schemas(), repo::schemas()].concat();
    let (mut files, mut types) = (Files::new(), BTreeMap::new());
    for (name, mut schema) in schemas {
        schema.insert("$id".into(), format!("urn:task-loops:v0:{name}").into());
        files.insert(format!("{name}.schema.json"), serde_json::to_string_pretty(&schema)? + "\n");

        let [definitions, title, ..] =
            ["$defs", "title", "$id", "$schema"].map(|key| schema.remove(key).unwrap_or_default());
        let root = (title.as_str().unwrap_or(name).to_owned(), schema.to_value());
        for (name, schema) in definitions.as_object().cloned().into_iter().flatten().chain([root]) {
            let known = types.entry(name.clone()).or_insert_with(|| schema.clone());
            ensure!(*known == schema, "two different types are named {name}");
        }
    }
    files.insert("index.d.ts".into(), crate::typescript::declarations(&types));
    Ok(files)
}

//! One call of a case, and the checks on its answer and on the store's file.

use std::fs;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use loop_request::{ReadRequest, StoreRequest};
use loop_store::{DEFAULT_VAULT, STORE_FILE};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::expand::{Templates, expand};
use crate::matcher::{cut, diff, matches};
use crate::{Adapter, Reply};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Step {
    /// Before the call, the store's file is replaced with this JSON. A string is written as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    store: Option<Value>,
    /// Like `store`, for a store that has only the default vault.
    #[serde(skip_serializing_if = "Option::is_none")]
    vault: Option<Value>,
    pub(crate) op: String,
    #[serde(default = "no_args")]
    args: Value,
    /// Asks for up to this many occurrences, each after the previous one, and checks them as a
    /// list.
    #[serde(skip_serializing_if = "Option::is_none")]
    take: Option<usize>,
    /// Calls this many times, checks each answer, and reports the 95th percentile of the times.
    #[serde(skip_serializing_if = "Option::is_none")]
    timed: Option<usize>,
    #[serde(default, deserialize_with = "null_as_some", skip_serializing_if = "Option::is_none")]
    expect: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Value>,
    /// For a call that may give either a `result` or an `error`.
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<Value>,
    /// What the file holds afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Value>,
    /// Texts that the file holds afterwards, byte for byte.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    file_has: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    file_unchanged: bool,
}

pub(crate) struct Failure {
    pub(crate) message: String,
    pub(crate) timed_out: bool,
}

impl Step {
    pub(crate) fn has_one_expectation(&self) -> bool {
        [&self.expect, &self.error, &self.reply].into_iter().flatten().count() == 1
    }

    pub(crate) fn uses_store(&self) -> bool {
        ReadRequest::OPERATIONS.iter().chain(StoreRequest::OPERATIONS).any(|name| *name == self.op)
    }

    /// Returns the 95th percentile, if the step is timed.
    pub(crate) fn run(
        &self,
        adapter: &mut dyn Adapter,
        folder: &Path,
        templates: &Templates,
    ) -> Result<Option<Duration>, Failure> {
        let full = |value: &Value| expand(value, templates);
        let (path, mut args) = (folder.join(STORE_FILE), full(&self.args));
        let store = self
            .vault
            .as_ref()
            .map(|vault| json!({"vaults": {DEFAULT_VAULT: full(vault)}}))
            .or(self.store.as_ref().map(full));
        let shown_args = shortened(&args);
        let failure = |cause: String, timed_out| {
            let store = store
                .as_ref()
                .map(|store| format!("store: {}\n", shortened(store)))
                .unwrap_or_default();
            Failure {
                message: format!("{store}input: {} {shown_args}\n{cause}", self.op),
                timed_out,
            }
        };
        let broken =
            |error: io::Error| failure(error.to_string(), error.kind() == io::ErrorKind::TimedOut);
        let compare =
            |what: &str, expected: &Value, actual: &Value| match matches(expected, Some(actual)) {
                true => Ok(()),
                false => {
                    Err(failure(format!("the {what} is wrong:\n{}", diff(expected, actual)), false))
                }
            };

        if let Some(store) = &store {
            // Replace the file by renaming, as Knowtation does.
            let (new, text) = (
                folder.join("new"),
                store.as_str().map_or_else(|| format!("{store:#}\n"), String::from),
            );
            fs::write(&new, text).and_then(|()| fs::rename(new, &path)).map_err(broken)?;
        }
        if let Some(args) = args.as_object_mut().filter(|_| self.uses_store()) {
            args.insert("data_dir".into(), folder.to_string_lossy().into());
            args.entry("vault_id").or_insert(DEFAULT_VAULT.into());
            args.entry("query").or_insert(json!({}));
        }
        let read = || self.uses_store().then(|| fs::read(&path).ok()).flatten();
        let before = read();

        let expected = full(&match (&self.expect, &self.error) {
            (Some(result), _) => json!({"result": result}),
            (_, Some(error)) => json!({"error": error}),
            _ => json!(self.reply),
        });
        let mut times = Vec::new();
        for _ in 0..self.timed.unwrap_or(1) {
            let start = Instant::now();
            let reply = self.call(adapter, &args).map_err(broken)?;
            times.push(start.elapsed());
            compare("answer", &expected, &json!(reply))?;
        }

        let after = read();
        let text = String::from_utf8_lossy(after.as_deref().unwrap_or_default());
        if self.file_unchanged && after != before {
            return Err(failure("the store's file has changed, and should not have".into(), false));
        }
        if let Some(lost) = self.file_has.iter().find(|kept| !text.contains(*kept)) {
            return Err(failure(
                format!("the store's file no longer holds the text {lost}"),
                false,
            ));
        }
        if let Some(file) = &self.file {
            compare(
                "store's file",
                &full(file),
                &text.parse().unwrap_or_else(|_| text.as_ref().into()),
            )?;
        }
        times.sort();
        Ok(self
            .timed
            .and_then(|count| times.get((count * 95).div_ceil(100).saturating_sub(1)).copied()))
    }

    fn call(&self, adapter: &mut dyn Adapter, args: &Value) -> io::Result<Reply> {
        let Some(take) = self.take else { return adapter.call(&self.op, args) };
        let (mut args, mut found) = (args.clone(), Vec::new());
        while found.len() < take {
            match adapter.call(&self.op, &args)? {
                Reply::Result(Value::Null) => break,
                Reply::Result(next) => {
                    args["after"] = next["occurrenceAt"].clone();
                    found.push(next);
                }
                error => return Ok(error),
            }
        }
        Ok(Reply::Result(found.into()))
    }
}

fn shortened(value: &Value) -> String {
    cut(&value.to_string(), 1500, "… (`export` writes it whole)")
}

fn no_args() -> Value {
    json!({})
}

fn null_as_some<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(from).map(Some)
}

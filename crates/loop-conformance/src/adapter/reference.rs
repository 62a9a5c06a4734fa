//! This workspace's own adapter.

use std::io;

use loop_request::Request;
use serde_json::Value;

use crate::{Adapter, Hello, Reply};

/// The adapter of this workspace's own crates.
///
/// ```
/// use loop_conformance::{Adapter, Reference, Reply};
///
/// let args = serde_json::json!({"kind": "graph", "text": "graph_school_trip"});
/// assert_eq!(Reference.call("match_id", &args)?, Reply::Result(true.into()));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct Reference;

impl Adapter for Reference {
    fn open(&mut self) -> io::Result<Hello> {
        Ok(Hello::new(Request::operations(), Some(loop_rrule::tzdb_version())))
    }

    fn call(&mut self, operation: &str, args: &Value) -> io::Result<Reply> {
        Ok(match Request::read(operation, &args.to_string()).and_then(Request::answer) {
            Ok(answer) => Reply::Result(serde_json::from_str(&answer)?),
            Err(error) => {
                Reply::Error { code: error.code().to_string(), detail: Some(error.detail().into()) }
            }
        })
    }
}

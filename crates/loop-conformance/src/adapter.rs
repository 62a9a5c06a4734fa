//! The interface between the runner and an implementation.

mod group;
mod process;
mod reference;
mod serve;

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use process::Process;
pub use reference::Reference;
pub use serve::serve;

/// An implementation under test. `docs/adapter-protocol.md` describes each operation.
///
/// ```
/// use std::io;
///
/// use loop_conformance::{Adapter, Hello, Options, Reply, Suite};
/// use serde_json::Value;
///
/// struct AcceptsEveryId;
///
/// impl Adapter for AcceptsEveryId {
///     fn open(&mut self) -> io::Result<Hello> {
///         Ok(Hello::new(["match_id"], None))
///     }
///
///     fn call(&mut self, _operation: &str, _args: &Value) -> io::Result<Reply> {
///         Ok(Reply::Result(true.into()))
///     }
/// }
///
/// let total = Suite::embedded()?.run(&mut AcceptsEveryId, &Options::default()).total;
/// assert!(total.passed > 0 && total.failed > 0 && total.skipped > 0);
/// # Ok::<(), loop_conformance::Error>(())
/// ```
pub trait Adapter {
    /// Says what the adapter can do. It is called once, first.
    ///
    /// # Errors
    /// If the implementation cannot be reached. Every case then fails.
    fn open(&mut self) -> io::Result<Hello>;

    /// Carries out one of the operations that [`open`](Self::open) named.
    ///
    /// # Errors
    /// If the implementation crashed, hung or broke the protocol. When it refuses a request, return
    /// a [`Reply::Error`] instead.
    fn call(&mut self, operation: &str, args: &Value) -> io::Result<Reply>;
}

/// What an adapter can do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hello {
    /// The names of its operations.
    pub operations: Vec<String>,
    /// The version of its zone data, such as `2026f`, if it knows it.
    pub tzdb: Option<String>,
}

impl Hello {
    /// The first message of an adapter that has these operations and this zone data.
    pub fn new(
        operations: impl IntoIterator<Item = impl Into<String>>,
        tzdb: Option<&str>,
    ) -> Self {
        Self {
            operations: operations.into_iter().map(Into::into).collect(),
            tzdb: tzdb.map(String::from),
        }
    }
}

/// An implementation's answer to one call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// What the operation returned.
    Result(Value),
    /// The operation refused.
    Error {
        /// The stable name of the refusal, such as `BAD_REQUEST`.
        code: String,
        /// What was at fault, if the implementation says.
        detail: Option<String>,
    },
}

impl Reply {
    /// Reads the line that answers the request with this id.
    pub fn parse(line: &[u8], id: u64) -> Option<Self> {
        let Value::Object(mut reply) = serde_json::from_slice(line).ok()? else { return None };
        // Some languages write every number with a fraction.
        if reply.remove("id")?.as_f64() != Value::from(id).as_f64() {
            return None;
        }
        reply.retain(|key, value| key == "result" || (key == "error" && !value.is_null()));
        serde_json::from_value(reply.into()).ok()
    }
}

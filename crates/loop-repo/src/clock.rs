//! The real time. A caller's `now` decides what is due, but time limits always run in real time.

use std::time::SystemTime;

use loop_schema::chrono::{DateTime, Utc};

pub(crate) fn real_now() -> DateTime<Utc> {
    SystemTime::now().into()
}

/// The later of `now` and the real time. A `now` in the past must not make a valid record appear to
/// come from the future.
pub(crate) fn latest(now: DateTime<Utc>) -> DateTime<Utc> {
    now.max(real_now())
}

/// Whether a recorded time must be wrong. A day allows for a clock that is off, and for a local
/// time that was written as UTC.
pub(crate) fn is_future(time: DateTime<Utc>, now: DateTime<Utc>) -> bool {
    loop_state::internal::is_future(time, latest(now))
}

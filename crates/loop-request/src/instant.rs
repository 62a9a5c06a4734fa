//! An instant as an argument.

use chrono::{DateTime, Utc};
use loop_schema::{Error, Timestamp};
use serde::Deserialize;

/// A time with an offset, or a date, which is midnight UTC. A record may hold a time without an
/// offset, but a caller's clock may not.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Instant(pub(crate) DateTime<Utc>);

impl TryFrom<String> for Instant {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse().map(|time: Timestamp| Self(time.instant()))
    }
}

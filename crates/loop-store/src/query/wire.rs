//! What the JSON of all answers has in common: the format of times, and the size limit.

use chrono::{DateTime, Utc};
use loop_schema::{Code, Error, MAX_ANSWER_BYTES, Result, Timestamp};
use serde::{Deserialize, Deserializer};

/// Refuses an answer of this many bytes if that is past the limit.
pub(super) fn admit_answer(bytes: u64, advice: &str) -> Result<()> {
    if bytes <= MAX_ANSWER_BYTES as u64 {
        return Ok(());
    }
    let limit = MAX_ANSWER_BYTES >> 30;
    let message = format!("the answer would be over the size limit of {limit} GiB; {advice}");
    Err(Error::new(Code::LimitExceeded, "answer_size", message))
}

pub(super) fn read_optional_instant<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<DateTime<Utc>>, D::Error> {
    Ok(Option::<Timestamp>::deserialize(from)?.map(|time| time.instant()))
}

/// Serde for an instant with its zone's offset, in RFC 3339.
pub(super) mod local {
    use chrono::{DateTime, FixedOffset};
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub(crate) fn serialize<S: Serializer>(
        time: &DateTime<FixedOffset>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        to.serialize_str(&loop_schema::wire::format_local(*time))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<DateTime<FixedOffset>, D::Error> {
        DateTime::parse_from_rfc3339(&String::deserialize(from)?).map_err(de::Error::custom)
    }
}

/// The schema of [`local`].
#[cfg(feature = "schemars")]
pub(super) struct LocalTime;

#[cfg(feature = "schemars")]
loop_schema::string_schema!(LocalTime, {
    "description": "RFC 3339 with the offset of the loop's zone: 2026-06-08T09:00:00-07:00.",
    "pattern": r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?[+-][0-9]{2}:[0-9]{2}$",
});

//! What is computed from a series: verdicts, occurrences and proposals.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize, Serializer};

use crate::{Code, Error, LoopId, OccurrenceKey, Result};

/// One occurrence of a series.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct OccurrenceProjection {
    /// When it occurs.
    #[serde(with = "crate::wire::instant")]
    #[cfg_attr(feature = "schemars", schemars(with = "crate::wire::schema::Instant"))]
    pub occurrence_at: DateTime<Utc>,
    /// Its name within the series.
    pub occurrence_key: OccurrenceKey,
    /// How many exdates lie between the start of the series and it.
    pub skipped_exdates: usize,
}

/// The body of a request that asks Knowtation to make the instance of one occurrence.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct MaterializeProposal {
    /// A sentence for the reviewer. It never holds the loop's title.
    pub intent: String,
    /// The series.
    pub loop_id: LoopId,
    /// The occurrence.
    pub occurrence_key: OccurrenceKey,
    /// When it occurs.
    #[serde(with = "crate::wire::instant")]
    #[cfg_attr(feature = "schemars", schemars(with = "crate::wire::schema::Instant"))]
    pub occurrence_at: DateTime<Utc>,
    /// When its task is due, which is the same instant.
    #[serde(with = "crate::wire::instant")]
    #[cfg_attr(feature = "schemars", schemars(with = "crate::wire::schema::Instant"))]
    pub due_at: DateTime<Utc>,
    /// A hash of the loop. Knowtation refuses the request if the loop has changed since.
    #[cfg_attr(feature = "schemars", schemars(pattern(r"^loopst1_[0-9a-f]{16}$")))]
    pub base_state_id: String,
}

/// Why a schedule cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Refusal {
    /// The stable name of the failure.
    #[cfg_attr(feature = "schemars", schemars(with = "String"))]
    pub code: Code,
    /// The field, or the part of the rule, at fault.
    pub detail: String,
}

impl From<&Error> for Refusal {
    fn from(error: &Error) -> Self {
        Self { code: error.code(), detail: error.detail().into() }
    }
}

/// A validator's verdict. It serializes as `{ok: true}` or `{ok: false, code, detail}`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub enum ValidationResult {
    /// The recurrence is valid.
    Valid,
    /// The first failure.
    Invalid(Error),
}

impl ValidationResult {
    /// Whether the recurrence is valid.
    pub fn is_ok(&self) -> bool {
        matches!(self, Self::Valid)
    }

    /// Converts the verdict to a `Result`, for use with `?`.
    ///
    /// # Errors
    /// The first failure, if there is one.
    pub fn into_result(self) -> Result<()> {
        match self {
            Self::Valid => Ok(()),
            Self::Invalid(error) => Err(error),
        }
    }
}

impl<T> From<Result<T>> for ValidationResult {
    fn from(result: Result<T>) -> Self {
        result.map_or_else(Self::Invalid, |_| Self::Valid)
    }
}

impl Serialize for ValidationResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Valid => Verdict::Valid { ok: true },
            Self::Invalid(error) => Verdict::Invalid { ok: false, refusal: error.into() },
        }
        .serialize(serializer)
    }
}

/// A validator's verdict on a recurrence.
#[derive(Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(untagged)]
enum Verdict {
    /// The recurrence is valid.
    Valid {
        #[cfg_attr(feature = "schemars", schemars(extend("const" = true)))]
        ok: bool,
    },
    /// The first failure.
    Invalid {
        #[cfg_attr(feature = "schemars", schemars(extend("const" = false)))]
        ok: bool,
        #[serde(flatten)]
        refusal: Refusal,
    },
}

#[cfg(feature = "schemars")]
impl schemars::JsonSchema for ValidationResult {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "ValidationResult".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Verdict::json_schema(generator)
    }
}

//! The recurrence kinds. These types hold the shape; `loop-rrule` checks rules and zones.

pub(crate) mod fields;
mod node;

use std::num::NonZeroU32;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::{ExactTimestamp, Extra, IntervalUnit, LoopId, MAX_RULE_BYTES, NonBlank};

/// When a series occurs.
///
/// ```
/// # use loop_schema::Recurrence;
/// let json = r#"{"kind": "cron", "expression": "30 7 * * MON-FRI", "anchor_tz": "UTC"}"#;
/// let Recurrence::Cron(cron) = serde_json::from_str(json)? else { panic!("another kind") };
/// assert_eq!(cron.expression.as_str(), "30 7 * * MON-FRI");
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Recurrence {
    /// By a calendar rule.
    Rrule(RruleRecurrence),
    /// By a cron expression.
    Cron(CronRecurrence),
    /// Every so many days, weeks or months.
    Interval(IntervalRecurrence),
    /// When a person or an orchestrator starts it.
    Manual(ManualRecurrence),
    /// When another loop wakes it.
    OnWake(OnWakeRecurrence),
}

/// A recurrence by a rule in the supported subset of RFC 5545.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct RruleRecurrence {
    /// The rule, with no `RRULE:` prefix.
    #[serde(deserialize_with = "rule")]
    #[cfg_attr(feature = "schemars", schemars(extend("type" = "string", "maxLength" = MAX_RULE_BYTES)))]
    pub rrule: NonBlank,
    /// The start of the series, which also gives its local time of day.
    pub dtstart: ExactTimestamp,
    /// An IANA time zone, which must equal the loop's `timezone`.
    pub anchor_tz: NonBlank,
    /// The occurrences that are left out.
    #[serde(
        default,
        deserialize_with = "super::list_or_null",
        skip_serializing_if = "Vec::is_empty"
    )]
    #[cfg_attr(feature = "schemars", schemars(length(max = crate::MAX_EXDATES), extend("type" = ["array", "null"])))]
    pub exdates: Vec<ExactTimestamp>,
    /// The calendar text that the rule was imported from. It is kept, and never read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_ical: Option<String>,
    /// The fields that this type does not know.
    #[serde(flatten)]
    pub extra: Extra,
}

/// A recurrence by a five-field cron expression.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct CronRecurrence {
    /// The expression.
    #[serde(deserialize_with = "rule")]
    #[cfg_attr(feature = "schemars", schemars(extend("type" = "string", "maxLength" = MAX_RULE_BYTES)))]
    pub expression: NonBlank,
    /// The IANA zone in which it is read.
    pub anchor_tz: NonBlank,
    /// The fields that this type does not know.
    #[serde(flatten)]
    pub extra: Extra,
}

/// A recurrence every so many calendar days, weeks or months.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct IntervalRecurrence {
    /// How many units lie between occurrences.
    #[serde(deserialize_with = "whole_number")]
    #[cfg_attr(feature = "schemars", schemars(range(max = u32::MAX)))]
    pub every: NonZeroU32,
    /// The unit.
    pub unit: IntervalUnit,
    /// The first occurrence.
    pub anchor_at: ExactTimestamp,
    /// The fields that this type does not know.
    #[serde(flatten)]
    pub extra: Extra,
}

/// A series that only a person or an orchestrator starts.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct ManualRecurrence {
    /// The fields that this type does not know.
    #[serde(flatten)]
    pub extra: Extra,
}

/// A series that another loop wakes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct OnWakeRecurrence {
    /// The loop that wakes it.
    pub source_loop_ref: LoopId,
    /// The fields that this type does not know.
    #[serde(flatten)]
    pub extra: Extra,
}

impl From<&Recurrence> for Value {
    fn from(recurrence: &Recurrence) -> Self {
        // Only a map with keys that are not strings could fail, and there is none.
        serde_json::to_value(recurrence).unwrap_or_default()
    }
}

fn whole_number<'de, D: Deserializer<'de>>(from: D) -> Result<NonZeroU32, D::Error> {
    node::count(&serde_json::Number::deserialize(from)?.to_string())
        .ok_or_else(|| de::Error::custom("expected a whole number from 1 to 4294967295"))
}

fn rule<'de, D: Deserializer<'de>>(from: D) -> Result<NonBlank, D::Error> {
    Some(NonBlank::deserialize(from)?)
        .filter(|rule| rule.as_str().len() <= MAX_RULE_BYTES)
        .ok_or_else(|| {
            de::Error::custom(format!("the rule is over the limit of {MAX_RULE_BYTES} bytes"))
        })
}

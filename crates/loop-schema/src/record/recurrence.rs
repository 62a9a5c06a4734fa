//! The recurrence kinds. These types hold the shape; `loop-rrule` judges rules and zones.

use std::num::NonZeroU32;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::{Code, Error, ExactTimestamp, Extra, IntervalUnit, LoopId, MAX_RULE_BYTES, NonBlank};

/// When a series occurs.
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
    /// An IANA zone, which must be the series' own.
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

/// A count as JavaScript and JSON Schema see it, for which `1.0` is the integer 1.
pub fn count(number: f64) -> Option<NonZeroU32> {
    NonZeroU32::new(number as u32).filter(|whole| f64::from(whole.get()) == number)
}

fn whole_number<'de, D: Deserializer<'de>>(from: D) -> Result<NonZeroU32, D::Error> {
    let number = serde_json::Number::deserialize(from)?.as_f64();
    number
        .and_then(count)
        .ok_or_else(|| de::Error::custom("expected a whole number from 1 to 4294967295"))
}

/// The shape of a rule or a cron expression, for the types and the checker alike.
pub(crate) fn validate_rule(text: &str) -> crate::Result<()> {
    if text.len() > MAX_RULE_BYTES {
        let message = format!("the rule is over the limit of {MAX_RULE_BYTES} bytes");
        return Err(Error::new(Code::BadRequest, "oversized", message));
    }
    NonBlank::validate(text)
}

fn rule<'de, D: Deserializer<'de>>(from: D) -> Result<NonBlank, D::Error> {
    let rule = NonBlank::deserialize(from)?;
    validate_rule(rule.as_str()).map(|()| rule).map_err(de::Error::custom)
}

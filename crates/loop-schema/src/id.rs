//! Ids, keys and other strings that are valid by construction.

use std::cmp::Ordering;
use std::str::FromStr;
use std::sync::Arc;

use crate::{Code, Error, Result};

/// The pattern of a [`LoopId`].
pub const LOOP_ID_RE: &str = "^loop_[a-z0-9_]{1,48}$";
/// The pattern of a [`GraphId`].
pub const GRAPH_ID_RE: &str = "^graph_[a-z0-9_]{1,48}$";
/// The pattern of a [`TaskId`].
pub const TASK_ID_RE: &str = "^task_[a-z0-9_]{1,48}$";
/// The pattern of a [`RunId`].
pub const RUN_ID_RE: &str = "^run_[a-z0-9_]{1,48}$";
/// The pattern of an [`OccurrenceKey`].
pub const OCCURRENCE_KEY_RE: &str = "^[A-Za-z0-9._:-]{1,64}$";
/// The pattern of an [`AssigneeRef`].
pub const ASSIGNEE_REF_RE: &str = r"^(?:uid_hash:[a-f0-9]{64}|agent_[a-z0-9_]{1,64}|\*)$";
/// The pattern of an [`ExternalRef`].
#[cfg(feature = "schemars")]
const EXTERNAL_REF_RE: &str = r"^scooling\.task:[A-Za-z0-9._:-]{1,200}$";
/// The pattern of a [`LinkRef`].
pub const LINK_REF_RE: &str = "^[A-Za-z0-9._:#-]{1,256}$";

macro_rules! validated_string {
    (#[doc = $doc:literal] $name:ident($text:ty), $example:expr, $code:ident($detail:literal), $keyword:literal: $rule:expr, $test:expr, $message:expr) => {
        #[doc = $doc]
        ///
        /// ```
        #[doc = concat!("let value: loop_schema::", stringify!($name), " = \"", $example, "\".parse()?;")]
        #[doc = concat!("assert_eq!(value, \"", $example, "\");")]
        /// # Ok::<(), loop_schema::Error>(())
        /// ```
        #[derive(Debug, Clone, PartialEq, Eq, Hash)]
        pub struct $name($text);

        impl $name {
            /// The text.
            pub fn as_str(&self) -> &str {
                &self.0
            }

            /// Checks a text as `FromStr` does, without copying it.
            pub fn validate(text: &str) -> Result<()> {
                let test: fn(&str) -> bool = $test;
                if test(text) { Ok(()) } else { Err(Error::new(Code::$code, $detail, $message)) }
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                Self::validate(text).map(|()| Self(text.into()))
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.as_str().into()
            }
        }

        impl TryFrom<String> for $name {
            type Error = Error;

            fn try_from(text: String) -> Result<Self> {
                Self::validate(&text).map(|()| Self(text.into()))
            }
        }

        impl TryFrom<&str> for $name {
            type Error = Error;

            fn try_from(text: &str) -> Result<Self> {
                text.parse()
            }
        }

        impl PartialEq<str> for $name {
            fn eq(&self, text: &str) -> bool {
                self.as_str() == text
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, text: &&str) -> bool {
                self.as_str() == *text
            }
        }

        crate::string_traits!($name);
        crate::string_schema!($name, { "description": $doc.trim(), $keyword: $rule });
    };
}

macro_rules! id {
    (#[doc = $doc:literal] $name:ident, $detail:literal, $prefix:literal, $pattern:expr) => {
        validated_string! {
            #[doc = $doc]
            $name(Box<str>), concat!($prefix, "ci_triage"), BadRequest($detail), "pattern": $pattern,
            |text| text.strip_prefix($prefix).is_some_and(|token| made_of(token, 48, is_id_byte)),
            concat!("the id must be `", $prefix, "` and then 1 to 48 lower-case letters, digits or underscores")
        }

        impl From<$name> for NonBlank {
            fn from(id: $name) -> Self {
                Self(id.0.into())
            }
        }

        impl From<&$name> for NonBlank {
            fn from(id: &$name) -> Self {
                Self(id.as_str().into())
            }
        }

        /// The order of JavaScript's `localeCompare`: `_`, then digits, then letters.
        impl Ord for $name {
            fn cmp(&self, other: &Self) -> Ordering {
                collate(&self.0, &other.0)
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }
    };
}

id! {
    /// The id of a series, such as `loop_weekly_checkin`.
    LoopId, "loop_id", "loop_", LOOP_ID_RE
}

id! {
    /// The id of an orchestrator graph, such as `graph_school_trip`.
    GraphId, "graph_id", "graph_", GRAPH_ID_RE
}

id! {
    /// The id of a task, such as `task_school_trip_2026_w25`.
    TaskId, "task_id", "task_", TASK_ID_RE
}

id! {
    /// The id of a flow run, such as `run_triage_1`.
    RunId, "run_id", "run_", RUN_ID_RE
}

validated_string! {
    /// The name of one occurrence within its series, such as `2026-W25`.
    OccurrenceKey(Box<str>), "2026-W25", BadRequest("occurrence_key"), "pattern": OCCURRENCE_KEY_RE,
    |text| made_of(text, 64, is_key_byte),
    "an occurrence key must be 1 to 64 letters, digits or `._:-`, such as `2026-W25`"
}

validated_string! {
    /// Who a task is assigned to: a hash of a person's id, a named agent, or `*` for any agent.
    AssigneeRef(Box<str>), "agent_triage", BadRequest("assignee_ref"), "pattern": ASSIGNEE_REF_RE,
    |text| match (text.strip_prefix("uid_hash:"), text.strip_prefix("agent_")) {
        (Some(hash), _) => {
            hash.len() == 64 && made_of(hash, 64, |byte| matches!(byte, b'a'..=b'f' | b'0'..=b'9'))
        }
        (_, Some(name)) => made_of(name, 64, is_id_byte),
        _ => text == "*",
    },
    "an assignee must be `uid_hash:` and 64 lower-case hex digits, `agent_` and 1 to 64 lower-case letters, digits or underscores, or `*`"
}

validated_string! {
    /// The sender's own reference for a request. An editor needs one to approve their own request.
    ExternalRef(Box<str>), "scooling.task:pass-42", ExternalRefInvalid("external_ref"),
    "pattern": EXTERNAL_REF_RE,
    |text| text.strip_prefix("scooling.task:").is_some_and(|rest| made_of(rest, 200, is_key_byte)),
    "an external reference must be `scooling.task:` and then 1 to 200 letters, digits or `._:-`"
}

validated_string! {
    /// A pointer to a note or an artifact, never its content.
    LinkRef(Box<str>), "note:trip", BadRequest("ref"), "pattern": LINK_REF_RE,
    |text| made_of(text, 256, |byte| byte.is_ascii_alphanumeric() || b"._:#-".contains(&byte)),
    "a link must be a pointer of 1 to 256 letters, digits or `._:#-`, such as `note:trip`"
}

// An answer repeats a title for each of its entries, so clones share the text.
validated_string! {
    /// Text that holds more than white space.
    NonBlank(Arc<str>), "Water the plants", BadRequest("text"), "pattern": r"\S",
    |text| !is_blank(text),
    "the text must not be blank"
}

validated_string! {
    /// Why an occurrence was skipped, in at most 256 characters.
    SkipReason(Box<str>), "A public holiday", BadRequest("skip_reason"), "maxLength": 256,
    |text| text.chars().nth(256).is_none(),
    "a skip reason must be at most 256 characters long"
}

/// The order of the bytes, for maps and sorted output.
impl Ord for OccurrenceKey {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for OccurrenceKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Compares ids as JavaScript's `localeCompare` does.
pub fn collate(left: &str, right: &str) -> Ordering {
    let rank = |byte| if byte == b'_' { 0 } else { byte };
    left.bytes().map(rank).cmp(right.bytes().map(rank))
}

/// Whether JavaScript's `trim` would leave nothing, which is also what `\S` means in a schema.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}'))
}

fn is_id_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')
}

fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"._:-".contains(&byte)
}

fn made_of(text: &str, most: usize, allowed: impl Fn(u8) -> bool) -> bool {
    (1..=most).contains(&text.len()) && text.bytes().all(allowed)
}

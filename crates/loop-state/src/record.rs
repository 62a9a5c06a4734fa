//! The typed record.

mod read;

use std::str::FromStr;

use loop_schema::{Error, Extra, NonBlank, Result, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{Document, Evidence, Stated};

/// What a recurring loop remembers between runs.
///
/// Serde writes it without the outer key `loop_state`, and reads it with or without.
///
/// ```
/// # use loop_state::LoopState;
/// let state: LoopState = r#"{"loop_id": "deps", "current_goal": "Stay fresh",
///     "unresolved_risks": [], "next_action": "Run the audit"}"#
///     .parse()?;
/// assert!(state.last_run.is_none() && state.completed.is_empty());
/// assert_eq!(serde_json::from_str::<LoopState>(&state.to_json()).unwrap(), state);
/// # Ok::<(), loop_state::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(description = "What a recurring loop remembers between runs.", transform = crate::schema::next_action_rule))]
#[non_exhaustive]
pub struct LoopState {
    /// The loop that the record is for.
    pub loop_id: NonBlank,
    /// When it last ran. Null before the first run.
    #[cfg_attr(
        feature = "schemars",
        schemars(with = "Option<loop_schema::wire::schema::UnambiguousTimestamp>")
    )]
    pub last_run: Option<Timestamp>,
    /// What it is working toward.
    pub current_goal: NonBlank,
    /// The work that is done.
    #[serde(default)]
    #[cfg_attr(feature = "schemars", schemars(with = "Option<Vec<Completed>>"))]
    pub completed: Vec<Completed>,
    /// The work that is open.
    #[serde(default)]
    #[cfg_attr(feature = "schemars", schemars(with = "Option<Vec<InProgress>>"))]
    pub in_progress: Vec<InProgress>,
    /// What was handed to a person or a role.
    #[serde(default)]
    #[cfg_attr(feature = "schemars", schemars(with = "Option<Vec<Escalation>>"))]
    pub escalated: Vec<Escalation>,
    /// What later runs should know.
    #[serde(default)]
    #[cfg_attr(feature = "schemars", schemars(with = "Option<Vec<Lesson>>"))]
    pub lessons_learned: Vec<Lesson>,
    /// Why the loop may stop.
    #[serde(default)]
    #[cfg_attr(feature = "schemars", schemars(with = "Option<Vec<StopCondition>>"))]
    pub stop_conditions_met: Vec<StopCondition>,
    /// What is known to be unhandled. An empty list is a claim.
    pub unresolved_risks: Vec<Risk>,
    /// What the next run does first. It is needed until a stop condition is met.
    pub next_action: Option<String>,
    /// The fields that the contract lacks.
    #[serde(flatten)]
    pub extra: Extra,
}

macro_rules! entry {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)+
            /// The fields that the contract lacks.
            #[serde(flatten)]
            pub extra: Extra,
        }

        impl $name {
            /// An entry with the contract's fields alone.
            pub fn new($($field: $type),+) -> Self {
                Self { $($field,)+ extra: Extra::new() }
            }
        }
    };
}

entry! {
    /// Work that is done.
    Completed {
        /// The work.
        item: NonBlank,
        /// Where another can see that it is done.
        evidence: Evidence,
    }
}

entry! {
    /// Work that is open.
    InProgress {
        /// The work.
        item: NonBlank,
        /// Its next step.
        next_action: Stated,
    }
}

entry! {
    /// Something that the loop may not, or cannot, settle itself.
    Escalation {
        /// The matter.
        item: NonBlank,
        /// Why it was handed on.
        reason: Stated,
        /// The person or role that answers for it.
        owner: Stated,
    }
}

entry! {
    /// Something that later runs should know.
    Lesson {
        /// When it was learnt.
        date: Timestamp,
        /// The lesson. A new one that starts with the text of an entry retires that entry.
        note: NonBlank,
    }
}

entry! {
    /// A reason to stop that has come true.
    StopCondition {
        /// The condition.
        condition: NonBlank,
        /// Where another can see that it holds.
        evidence: Evidence,
    }
}

entry! {
    /// Something that is known to be unhandled.
    Risk {
        /// The risk.
        risk: NonBlank,
        /// What is done about it for now, even if that is "none yet".
        mitigation: NonBlank,
    }
}

impl LoopState {
    /// The state before the first run. Call [`next_run`](Self::next_run) to build the first record.
    ///
    /// ```
    /// # use loop_state::LoopState;
    /// let state = LoopState::new("deps".parse()?, "Stay fresh".parse()?);
    /// let first = state.next_run("2026-12-14".parse()?).finish("Run the audit".parse()?)?;
    /// assert_eq!(first.last_run.unwrap().as_str(), "2026-12-14");
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    pub fn new(loop_id: NonBlank, current_goal: NonBlank) -> Self {
        Self {
            loop_id,
            last_run: None,
            current_goal,
            completed: Vec::new(),
            in_progress: Vec::new(),
            escalated: Vec::new(),
            lessons_learned: Vec::new(),
            stop_conditions_met: Vec::new(),
            unresolved_risks: Vec::new(),
            next_action: None,
            extra: Extra::new(),
        }
    }

    /// The record as indented JSON, under the key `loop_state`.
    ///
    /// ```
    /// # use loop_state::LoopState;
    /// let state = LoopState::new("deps".parse()?, "Stay fresh".parse()?);
    /// assert!(state.to_json().starts_with("{\n  \"loop_state\": {\n    \"loop_id\": \"deps\","));
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    pub fn to_json(&self) -> String {
        // Only a map with keys that are not strings could fail, and there is none.
        serde_json::to_string_pretty(&Outer { loop_state: self }).unwrap_or_default() + "\n"
    }

    /// The record as YAML, under the key `loop_state`. Text that YAML would read as another type is
    /// quoted.
    ///
    /// ```
    /// # use loop_state::LoopState;
    /// let state = LoopState::new("deps".parse()?, "1.10".parse()?);
    /// assert!(state.to_yaml()?.contains("current_goal: \"1.10\"\n"));
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::InvalidState`](crate::Code::InvalidState) if an extra field cannot be written.
    #[cfg(feature = "yaml")]
    pub fn to_yaml(&self) -> Result<String> {
        let options =
            serde_saphyr::ser_options! { prefer_block_scalars: false, compact_list_indent: false };
        serde_saphyr::to_string_with_options(&Outer { loop_state: self }, options).map_err(|_| {
            Error::new(
                crate::Code::InvalidState,
                "yaml",
                "an extra field cannot be written as YAML",
            )
        })
    }
}

/// Reads a record as [`Document::parse`] and [`Document::to_state`] do.
impl FromStr for LoopState {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Document::parse(text)?.to_state()
    }
}

#[derive(Serialize)]
struct Outer<'a> {
    loop_state: &'a LoopState,
}

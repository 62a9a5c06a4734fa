//! The brief that the next run starts from, and the same facts as fields.

mod markdown;
mod summary;
mod withheld;

use loop_schema::{Code, Error, Result};
use serde::Serialize;

use crate::{Checker, Document, Policy};
pub use markdown::escape as escape_markdown;
pub use summary::{
    CompletedSummary, EscalationSummary, InProgressSummary, LessonSummary, RiskSummary,
    StopConditionSummary, Summary, open_counts, summary_size,
};

/// A brief, and the same facts as fields.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct Briefing {
    /// The brief, in Markdown.
    pub text: String,
    /// What it says.
    #[serde(flatten)]
    pub summary: Summary,
}

impl Document {
    /// Short Markdown for the next run: the goal, the next action, work in progress, escalations,
    /// risks, and the five latest completed items and lessons. A claim without sound evidence is
    /// marked as unproven, and a value with restricted content is withheld.
    ///
    /// ```
    /// # use loop_state::{Document, Policy};
    /// let record = Document::parse(
    ///     r#"{"loop_id": "deps", "current_goal": "Stay fresh",
    ///         "completed": [{"item": "Bump serde", "evidence": "trust me"}]}"#,
    /// )?;
    /// assert!(record.brief(&Policy::default())?.contains("- Bump serde (**unproven**"));
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::InvalidState`] if the record has the wrong shape, and [`Code::RestrictedContent`] if
    /// values that are harmless on their own form restricted content when the brief joins them.
    pub fn brief(&self, policy: &Policy) -> Result<String> {
        self.briefing(policy).map(|briefing| briefing.text)
    }

    /// The [`brief`](Self::brief), together with its facts.
    ///
    /// ```
    /// # use loop_state::{Document, Policy};
    /// let record = Document::parse(r#"{"loop_id": "deps", "current_goal": "Stay fresh"}"#)?;
    /// let briefing = record.briefing(&Policy::default())?;
    /// assert!(briefing.text.contains("**Last run:** never") && briefing.summary.last_run.is_none());
    /// # Ok::<(), loop_state::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`brief`](Self::brief).
    pub fn briefing(&self, policy: &Policy) -> Result<Briefing> {
        self.refuse(&Checker::new(), |code| code == Code::InvalidState)?;
        let summary = self.summary(policy);
        let text = markdown::of(&summary);
        if !policy.hits(&text).is_empty() {
            let message =
                "rule 5: the brief would hold restricted content; check the record, and remove it";
            return Err(Error::new(Code::RestrictedContent, "brief", message));
        }
        Ok(Briefing { text, summary })
    }
}

/// The text itself, or the placeholder that a brief shows if the text is restricted.
pub fn withhold<'a>(text: &'a str, policy: &Policy) -> &'a str {
    if policy.hits(text).is_empty() { text } else { summary::WITHHELD }
}

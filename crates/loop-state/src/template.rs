//! A loop's first record.

use loop_schema::NonBlank;

use crate::quote::{quoted, yaml};
#[cfg(feature = "yaml")]
use crate::{Checker, Document, Result, Stated, next_run::without_place};

/// A commented YAML record for a loop. It fails the check until its blanks are filled.
///
/// ```
/// let text = loop_state::template(&"loop_deps".parse()?);
/// assert!(text.contains("loop_id: loop_deps\n") && text.contains("current_goal: \"\"\n"));
/// # Ok::<(), loop_state::Error>(())
/// ```
pub fn template(loop_id: &NonBlank) -> String {
    text(loop_id, None)
}

/// A commented YAML record that passes the check, with a warning that it has no risks yet.
///
/// ```
/// # use loop_state::{Checker, first_record};
/// let record = first_record(&"loop_deps".parse()?, &"Stay fresh".parse()?, &"Run the audit".parse()?)?;
/// assert!(Checker::new().admit(true, Some(&record)).ok);
/// # Ok::<(), loop_state::Error>(())
/// ```
///
/// # Errors
/// [`Code::RestrictedContent`](crate::Code::RestrictedContent) if a text holds a secret.
#[cfg(feature = "yaml")]
pub fn first_record(loop_id: &NonBlank, goal: &NonBlank, next_action: &Stated) -> Result<Document> {
    let record = Document::parse(&text(loop_id, Some((goal.as_str(), next_action.as_str()))))?;
    record.refuse(&Checker::new(), |_| true).map_err(without_place).map(|()| record)
}

fn text(loop_id: &NonBlank, filled: Option<(&str, &str)>) -> String {
    let (goal, next_action) = filled.unwrap_or_default();
    let [goal, next_action] = [goal, next_action].map(|text| yaml(text, false));
    let id = loop_id.as_str();
    let id = if id.starts_with("loop_") { yaml(id, false) } else { quoted(id).into() };
    let (fill_in, risks) = match filled {
        Some(_) => ("", " []"),
        None => (" Fill it in.", "\n    - risk: \"\"\n      mitigation: \"\""),
    };
    format!(
        r##"# yaml-language-server: $schema=loop-state.schema.json
# For hints in an editor, save `loops schema loop-state` beside this file under that name.
# What this loop remembers between runs. Put nothing restricted here, not even in a comment.
loop_state:
  loop_id: {id}
  # When the last run ended, such as 2026-06-08T16:00:00Z. Null before the first run.
  last_run: null
  # What the loop is working toward.{fill_in}
  current_goal: {goal}
  # Each entry has `item` and `evidence`, such as pr:218, commit:9fceb02 or a URL.
  # Put quotes around text with a `#` in it, as in "PR #218".
  completed: []
  # Each entry has `item` and `next_action`.
  in_progress: []
  # Each entry has `item`, `reason` and `owner`: a person or a role.
  escalated: []
  # Each entry has `date` and `note`. To give up an entry, start a new note with its text.
  lessons_learned: []
  # Each entry has `condition` and `evidence`.
  stop_conditions_met: []
  # Each entry has `risk` and `mitigation`, which may be "none yet". [] claims that there is none.
  unresolved_risks:{risks}
  # What the next run does first.{fill_in}
  next_action: {next_action}
"##
    )
}

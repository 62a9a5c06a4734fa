//! A record to fill in.

use loop_schema::NonBlank;
use loop_schema::internal::is_active;

/// A commented YAML record for a loop. It fails the check until its blanks are filled.
pub fn template(loop_id: &NonBlank) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let id = match loop_id.as_str() {
        id if id.starts_with("loop_") && id.chars().all(is_plain) => id.into(),
        id => {
            let escape = |c: char| match c {
                '"' | '\\' => format!("\\{c}"),
                c if is_active(c) || ('\u{feff}'..='\u{ffff}').contains(&c) => {
                    format!("\\u{:04x}", u32::from(c))
                }
                c => c.into(),
            };
            format!("\"{}\"", id.chars().map(escape).collect::<String>())
        }
    };
    format!(
        r##"# What this loop remembers between runs. Put nothing restricted here, not even in a comment.
loop_state:
  loop_id: {id}
  # When the last run ended, such as 2026-06-08T16:00:00Z. Null before the first run.
  last_run: null
  # Fill in: what the loop is working toward.
  current_goal: ""
  # Each entry has `item` and `evidence`: a URL, path, hash, ticket or record id.
  # Put quotes around text with a `#` in it, as in "PR #218".
  completed: []
  # Each entry has `item` and `next_action`.
  in_progress: []
  # Each entry has `item`, `reason` and `owner`: a person or a role.
  escalated: []
  # Each entry has `date` and `note`. To give up an entry, start a note with its text.
  lessons_learned: []
  # Each entry has `condition` and `evidence`.
  stop_conditions_met: []
  # Fill in, or write [] to claim that there is none. "none yet" is an honest mitigation.
  unresolved_risks:
    - risk: ""
      mitigation: ""
  # Fill in: what the next run does first.
  next_action: ""
"##
    )
}

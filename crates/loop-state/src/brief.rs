//! The Markdown from which the next run starts.

use std::cmp::Reverse;

use loop_schema::internal::is_blank;
use loop_schema::{Code, Error, Result, Timestamp, inert};

use crate::check::Scan;
use crate::tree::Node;
use crate::{Checker, Document, Policy};

const LESSONS: usize = 5;

impl Document {
    /// Short Markdown for the next run: the goal, the next action, work in progress, escalations,
    /// risks, and the five latest lessons. A value with restricted content is withheld.
    ///
    /// # Errors
    /// [`Code::InvalidState`] if the record has the wrong shape, and [`Code::RestrictedContent`] if
    /// values would be restricted once they stood side by side.
    pub fn brief(&self, policy: &Policy) -> Result<String> {
        self.refuse(&Checker::new(), |code| code == Code::InvalidState)?;
        let scan = Scan::new(&self.text, policy);
        let show = |entry: &Node, field| match entry.get(field) {
            Some(value) if scan.is_restricted(value) => "*withheld: restricted content*".into(),
            value => value
                .and_then(Node::text)
                .filter(|text| !is_blank(text))
                .map_or("*not given*".into(), escape),
        };

        let record = self.record();
        let mut lines = vec![format!("# Brief for {}\n", show(record, "loop_id"))];
        let last_run = record.get("last_run").map_or("never".into(), |_| show(record, "last_run"));
        lines.push(format!("- **Last run:** {last_run}"));
        lines.push(format!("- **Goal:** {}", show(record, "current_goal")));
        lines.push(format!("- **Next action:** {}", show(record, "next_action")));

        let mut lessons: Vec<_> = self.list("lessons_learned").iter().rev().collect();
        lessons.sort_by_cached_key(|lesson| {
            Reverse(
                lesson
                    .get("date")
                    .and_then(Node::text)
                    .and_then(|date| date.parse::<Timestamp>().ok()),
            )
        });
        lessons.truncate(LESSONS);
        let all = |name| self.list(name).iter().collect::<Vec<_>>();
        for (title, entries, first, others) in [
            ("Stop conditions met", all("stop_conditions_met"), "condition", &[][..]),
            ("In progress", all("in_progress"), "item", &[("Next", "next_action")]),
            (
                "Open escalations",
                all("escalated"),
                "item",
                &[("Owner", "owner"), ("Reason", "reason")],
            ),
            ("Risks", all("unresolved_risks"), "risk", &[("Mitigation", "mitigation")]),
            ("Latest lessons", lessons, "note", &[("Date", "date")]),
        ] {
            lines.extend((!entries.is_empty()).then(|| format!("\n## {title}\n")));
            for entry in entries {
                lines.push(format!("- {}", show(entry, first)));
                lines.extend(
                    others
                        .iter()
                        .map(|(label, field)| format!("  - {label}: {}", show(entry, field))),
                );
            }
        }

        let brief = lines.join("\n") + "\n";
        if !policy.hits(&brief).is_empty() {
            let message =
                "rule 5: the brief would hold restricted content; check the record, and remove it";
            return Err(Error::new(Code::RestrictedContent, "brief", message));
        }
        Ok(brief)
    }
}

/// One line that Markdown shows as it is.
fn escape(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let chars: Vec<_> = inert(&line).chars().collect();
    let is_word = |index: usize| chars.get(index).is_some_and(|c| c.is_alphanumeric());
    let number = chars.iter().take_while(|c| c.is_ascii_digit()).count();
    let mut escaped = String::new();
    for (index, &c) in chars.iter().enumerate() {
        let acts = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '&' => true,
            '_' => !(is_word(index.wrapping_sub(1)) && is_word(index + 1)),
            '#' | '-' | '+' | '=' => index == 0,
            '.' | ')' => index == number && !is_word(index + 1),
            _ => false,
        };
        escaped.extend(acts.then_some('\\'));
        escaped.push(c);
    }
    escaped
}

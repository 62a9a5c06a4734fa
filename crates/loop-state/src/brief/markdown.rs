//! The text of a brief.

use std::sync::LazyLock;

use crate::reference::pattern;
use loop_schema::inert;
use regex::Regex;

use super::summary::{Summary, WITHHELD};

pub(super) fn of(summary: &Summary) -> String {
    let last_run = summary.last_run.as_ref().map_or("never".into(), |_| show(&summary.last_run));
    let mut lines = vec![
        format!("# Brief for {}\n", show(&summary.loop_id)),
        format!("- **Last run:** {last_run}"),
        format!("- **Goal:** {}", show(&summary.current_goal)),
        format!("- **Next action:** {}", show(&summary.next_action)),
    ];
    let mut section = |title: &str, entries: Vec<String>, earlier: usize| {
        lines.extend((!entries.is_empty()).then(|| format!("\n## {title}\n")));
        lines.extend(entries);
        lines.extend(
            (earlier > 0).then(|| format!("\nThe record has {earlier} more, from earlier.")),
        );
    };

    let stops = summary.stop_conditions_met.iter();
    let title = if stops.clone().all(|stop| stop.unproven) {
        "Stop conditions claimed"
    } else {
        "Stop conditions met"
    };
    section(
        title,
        stops.map(|stop| claim(&stop.condition, &stop.evidence, stop.unproven)).collect(),
        0,
    );
    let work = summary.in_progress.iter();
    section(
        "In progress",
        work.map(|work| entry(&work.item, [("Next", &work.next_action)])).collect(),
        0,
    );
    let escalations = summary.escalated.iter().map(|escalation| {
        entry(&escalation.item, [("Owner", &escalation.owner), ("Reason", &escalation.reason)])
    });
    section("Open escalations", escalations.collect(), 0);
    let risks = summary.unresolved_risks.iter();
    section(
        "Risks",
        risks.map(|risk| entry(&risk.risk, [("Mitigation", &risk.mitigation)])).collect(),
        0,
    );
    let done =
        summary.completed.iter().map(|done| claim(&done.item, &done.evidence, done.unproven));
    section("Latest completed", done.collect(), summary.earlier_completed);
    let lessons = summary.lessons_learned.iter();
    let lessons = lessons.map(|lesson| entry(&lesson.note, [("Date", &lesson.date)]));
    section("Latest lessons", lessons.collect(), summary.earlier_lessons);
    lines.join("\n") + "\n"
}

fn entry<const N: usize>(text: &Option<String>, fields: [(&str, &Option<String>); N]) -> String {
    let fields = fields.map(|(label, value)| format!("\n  - {label}: {}", show(value)));
    format!("- {}{}", show(text), fields.concat())
}

fn claim(text: &Option<String>, evidence: &[String], unproven: bool) -> String {
    if unproven {
        return format!(
            "- {} (**unproven**: it cites nothing that could be looked up)",
            show(text)
        );
    }
    // Evidence such as `PR #218` is meant to be looked up, so it may become a link.
    let cite = |text: &String| {
        if text == WITHHELD { escape(text) } else { with_backslashes(&one_line(text)) }
    };
    let evidence: Vec<_> = evidence.iter().map(cite).collect();
    format!("- {}\n  - Evidence: {}", show(text), evidence.join("; "))
}

fn show(value: &Option<String>) -> String {
    value.as_deref().map_or("*not given*".into(), escape)
}

/// Puts a text on one line, and escapes it so that Markdown shows it literally.
///
/// GitHub finds mentions, references and formulas after it has removed the backslashes. Only
/// a code span stops that, so a word such as `@ana`, `#12` or `$x$` is put in one.
pub fn escape(text: &str) -> String {
    if text == WITHHELD {
        return format!("*{WITHHELD}*");
    }
    let line = one_line(text);
    let (mut escaped, mut written) = (String::new(), 0);
    for word in LIVE_WORD.find_iter(&line) {
        escaped += &with_backslashes(&line[written..word.start()]);
        escaped.extend(["`", word.as_str(), "`"]);
        written = word.end();
    }
    escaped + &with_backslashes(&line[written..])
}

/// A word that GitHub would act on. It stops at a backtick or a bar, which would end a code span or
/// a table's cell.
static LIVE_WORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[^\x20`|]*
          (?: (?:(?-u:\B)|_)@[A-Za-z0-9] | (?:\#|(?-u:\b)(?i-u:gh)-)[0-9] | \$ )
          [^\x20`|]*",
    )
});

fn one_line(text: &str) -> String {
    inert(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into()
}

fn with_backslashes(text: &str) -> String {
    let chars: Vec<_> = text.chars().collect();
    let is_word = |index: usize| chars.get(index).is_some_and(|c| c.is_alphanumeric());
    let number = chars.iter().take_while(|c| c.is_ascii_digit()).count();
    let mut escaped = String::new();
    for (index, &c) in chars.iter().enumerate() {
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '&' => true,
            '_' => !(is_word(index.wrapping_sub(1)) && is_word(index + 1)),
            '#' | '-' | '+' | '=' => index == 0,
            '.' | ')' => index == number && !is_word(index + 1),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(c);
    }
    escaped
}

//! The status as one page. `maud` escapes every value, and the page's own policy forbids scripts and
//! outside requests.

use loop_repo::{LoopHealth, RecentRun, Status};
use loop_schema::TaskStatus;
use loop_schema::wire::is_active;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::commands::plan::history::STRIP;
use crate::table::{or_dash, when};

const STYLE: &str = include_str!("page.css");

/// Each outcome's name, which is also its CSS class, and its symbol.
type Mark = (&'static str, &'static str);
const DONE: Mark = ("done", "✓");
const BLOCKED: Mark = ("blocked", "✕");
const OPEN: Mark = ("open", "•");
const CANCELLED: Mark = ("cancelled", "–");
const MISSED: Mark = ("missed", "?");

/// `loops` are in the order in which they are shown.
pub(super) fn page(status: &Status, loops: &[&LoopHealth], verdict: &str) -> String {
    let (urgent, others): (Vec<&LoopHealth>, Vec<_>) =
        loops.iter().partition(|it| it.needs_attention);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Loops: " (urgent.len()) " of " (loops.len()) " need attention" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    h1 { (verdict) }
                    p.quiet { "As of " (status.now.format("%a %Y-%m-%d %H:%M UTC")) }
                }
                main {
                    @for error in &status.unreadable {
                        p.problem { "Unreadable: " (visible(&error.to_string())) }
                    }
                    @for (heading, group) in [("Need a person", &urgent), ("Need nothing", &others)] {
                        @if !group.is_empty() {
                            h2 { (heading) }
                            @for shown in group { (card(shown)) }
                        }
                    }
                }
                footer.quiet {
                    p.legend {
                        @for (name, symbol) in [DONE, BLOCKED, OPEN, CANCELLED, MISSED] {
                            span { span.mark.(name) { (symbol) } " " (name) }
                        }
                    }
                    @for note in &status.notes { p { (sentence(note)) } }
                }
            }
        }
    };
    // The page may be printed in CI, which obeys `##[...]`. A browser shows the entity as `#`.
    page.into_string().replace("##", "#&num;")
}

fn card(shown: &LoopHealth) -> Markup {
    let recent = &shown.recent[shown.recent.len().saturating_sub(STRIP)..];
    html! {
        article.urgent[shown.needs_attention] id=(shown.loop_id) {
            div.about {
                h3 {
                    span.health.bad[shown.health.needs_attention()].(shown.health) { (shown.health) }
                    " " bdi { (visible(&shown.title)) } " " code.quiet { (shown.loop_id) }
                }
                p.quiet.times {
                    span {
                        @match &shown.last_run {
                            Some(run) => { "Last " (when(run.at)) ", " (run.status) }
                            None => "No run yet",
                        }
                    }
                    @if let Some(next) = shown.next_at { " " span { "Next " (when(next)) } }
                }
            }
            ol.strip aria-label="Recent runs, oldest first" { @for run in recent { (mark(run)) } }
            @if let Some(problem) = &shown.problem { p.problem { (sentence(problem)) } }
            @for it in &shown.escalations {
                p.escalation {
                    "Waits for " strong { bdi { (visible(&or_dash(it.owner.as_ref()))) } } ": "
                    bdi { (visible(&or_dash(it.item.as_ref()))) }
                }
            }
        }
    }
}

fn mark(run: &RecentRun) -> Markup {
    let (name, symbol) = match run.status {
        Some(TaskStatus::Done) => DONE,
        Some(TaskStatus::Blocked) => BLOCKED,
        Some(TaskStatus::Pending | TaskStatus::InProgress) => OPEN,
        Some(TaskStatus::Cancelled) => CANCELLED,
        None => MISSED,
    };
    let reason = run.reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
    let label = format!("{}: {name}{reason}", when(run.at));
    html! { li.mark.(name) title=(label) aria-label=(label) { (symbol) } }
}

/// One of our messages, with its commands set as code.
fn sentence(message: &str) -> Markup {
    html! {
        @for (index, part) in visible(message).split('`').enumerate() {
            @if index % 2 == 0 { (part) } @else { code { (part) } }
        }
    }
}

/// Text with its control characters spelled out.
fn visible(text: &str) -> String {
    text.chars()
        .map(|c| if is_active(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

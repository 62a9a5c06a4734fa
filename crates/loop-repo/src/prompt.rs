//! The prompt that a job's command gets.

use loop_state::{Document, Policy};

use crate::journal::Failure;
use crate::series::RunRecord;

const GUIDE: &str = include_str!("prompt/guide.md");

/// The user's prompt, the brief, what went wrong in the last attempt, and a guide to `loops state`.
pub(crate) fn compose(
    own: &str,
    state: Option<&Document>,
    policy: &Policy,
    last: Option<&RunRecord>,
    details: Option<&Failure>,
) -> String {
    let brief = state.map(|state| {
        state
            .brief(policy)
            .unwrap_or_else(|error| format!("The state record has no brief: {error}"))
    });
    let failure = last.and_then(|last| failure(last, details));
    let guide = state.map(|_| GUIDE.into());
    let parts = [Some(own.into()), brief, failure, guide].into_iter().flatten();
    parts.map(|part: String| format!("{}\n", part.trim_end())).collect::<Vec<_>>().join("\n")
}

/// In another clone than the one that made the attempt, there are no `details`.
fn failure(run: &RunRecord, details: Option<&Failure>) -> Option<String> {
    let last = &run.attempts.as_ref()?.last;
    let (reason, key) = (last.reason?, run.key.as_ref()?);
    let mut lines = vec![
        "# The last attempt failed\n".to_owned(),
        format!(
            "Attempt {} of the run `{key}` ended with `{reason}`: {}.",
            last.attempt,
            reason.explanation()
        ),
    ];
    lines.extend(last.exit_status.map(|status| format!("The command's exit status was {status}.")));
    let codes: Vec<_> = last.findings.iter().map(ToString::to_string).collect();
    let findings = details.map_or(&codes, |details| &details.findings);
    if !findings.is_empty() {
        lines.push("\nIts state record was rejected for these errors:\n".into());
        lines.extend(findings.iter().take(20).map(|finding| format!("- {finding}")));
        lines.extend((findings.len() > 20).then(|| format!("- and {} more", findings.len() - 20)));
    }
    if let Some(path) = details.and_then(|details| details.rejected.as_ref()) {
        lines.push(format!("\nThe rejected version is saved as {}", path.display()));
    }
    if let Some(output) = details.and_then(|details| details.verify_output.as_ref()) {
        lines.push("\nThe end of what `verify` printed:\n".into());
        // Indented, so that nothing in it reads as a heading of this prompt.
        lines.extend(output.lines().map(|line| format!("    {line}")));
    }
    Some(lines.join("\n"))
}

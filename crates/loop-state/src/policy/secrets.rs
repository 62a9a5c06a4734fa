//! The built-in kinds of secret. Each is recognised by a prefix, a delimiter or a name next to it,
//! so a hash or a UUID alone is not a secret.

mod assigned;
mod logins;
mod tokens;
mod value;

use super::hit::{Hit, Origin};

/// The length of the shortest secret. Most keys and many values are shorter, and need no search.
const SHORTEST: usize = "?pwd=x".len();

/// The secrets in a text, sorted by start offset. Overlapping matches are merged.
pub(super) fn find(text: &str) -> impl Iterator<Item = Hit> {
    let mut found = Vec::new();
    if text.len() >= SHORTEST {
        found.extend(tokens::find(text).chain(logins::find(text)).chain(assigned::find(text)));
    }
    found.sort_by_key(|(span, _)| span.start);
    found.dedup_by(|(next, _), (kept, _)| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    found.into_iter().map(|(span, kind)| Hit { span, origin: Origin::Secret(kind) })
}

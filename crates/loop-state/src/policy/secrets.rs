//! The built-in kinds of secret. Each has a prefix, a frame or a name before it, so a hash or a UUID
//! by itself is none.

mod assigned;
mod logins;
mod tokens;
mod value;

use super::hit::{Hit, Origin};

/// No secret fits in less, and most keys and many values are shorter.
const SHORTEST: usize = "?pwd=x".len();

/// The secrets of a text, by start. One that is found in several ways is given once.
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

//! The built-in kinds of secret. Each has a prefix, a frame or a name before it, so a hash or a UUID
//! by itself is none.

mod assigned;
mod logins;
mod tokens;
mod value;

use super::hit::{Hit, Origin};

/// The secrets of a text, by start. One that is found in several ways is given once.
pub(super) fn find(text: &str) -> impl Iterator<Item = Hit> {
    let mut found: Vec<_> =
        tokens::find(text).chain(logins::find(text)).chain(assigned::find(text)).collect();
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

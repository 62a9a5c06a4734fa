//! Adding rows to a store by inserting text, so that every existing byte is kept.

use loop_json::Json;
use loop_schema::MAX_NESTING;
use loop_schema::check::BucketKind;

use crate::document::{Document, Vault};

/// The buckets of a new vault that only Knowtation fills.
const FOREIGN_BUCKETS: &str = r#""flows":[],"steps":[],"runs":[],"candidates":[],"projections":[]"#;

/// The most white space that one seeding adds. Indenting a deep list could otherwise make it
/// hundreds of times as large.
const MOST_SPACE: usize = 64 << 20;

/// Entries to append to a list or an object.
struct Insertion<'a> {
    container: Json<'a>,
    depth: usize,
    /// Compact JSON, in pieces, so that no record is copied before it is laid out.
    pieces: Vec<&'a str>,
}

/// Returns the store's text with `rows` added to a vault. Each row must be compact JSON.
pub(super) fn add(
    store: &Document,
    vault_id: &str,
    vault: &Vault,
    rows: &[(BucketKind, &str)],
) -> String {
    let entry = store.entry(vault_id);
    let keys = BucketKind::ALL.map(|bucket| format!(",\"{}\":[", bucket.name()));
    let (mut insertions, mut new_buckets) = (Vec::new(), Vec::new());
    for (bucket, key) in BucketKind::ALL.into_iter().zip(&keys) {
        let rows = rows.iter().filter(|row| row.0 == bucket);
        let pieces: Vec<_> = rows.flat_map(|row| [",", row.1]).skip(1).collect();
        match vault.bucket(bucket.record_kind()) {
            _ if pieces.is_empty() && entry.is_some() => {}
            Some(container) => insertions.push(Insertion { container, depth: 3, pieces }),
            None => {
                let key = if new_buckets.is_empty() { &key[1..] } else { key };
                new_buckets.extend([&[key], &*pieces, &["]"]].concat());
            }
        }
    }
    let opening = format!("{}:{{{FOREIGN_BUCKETS},", serde_json::Value::from(vault_id));
    if !new_buckets.is_empty() {
        let (container, depth, before, after): (_, _, &[_], _) = match (entry, store.vaults()) {
            (Some(entry), _) => (entry, 2, &[], ""),
            (None, Some(vaults)) => (vaults, 1, &[&*opening], "}"),
            (None, None) => (store.root(), 0, &["\"vaults\":{", &opening], "}}"),
        };
        let pieces = [before, &new_buckets, &[after]].concat();
        insertions.push(Insertion { container, depth, pieces });
    }
    insertions.sort_by_key(|insertion| insertion.container.span().end);

    let mut writer = Writer::like(store.root().text());
    let added: usize = insertions.iter().flat_map(|it| &it.pieces).map(|piece| piece.len()).sum();
    // Reserving the largest possible size means that a large text is never copied to grow.
    let longest_break = writer.newline.len() + writer.indent.len() * 2 * MAX_NESTING;
    let space = added.saturating_mul(longest_break).min(MOST_SPACE);
    let commas = insertions.len();
    writer.text.reserve_exact(store.text.len() + added + commas + space);
    let mut copied = 0;
    for Insertion { container, depth, pieces } in insertions {
        let open = &container.text()[..container.text().len() - 1];
        let filled = open.trim_ascii_end();
        let offset = container.span().start + filled.len();
        writer.text.extend([&store.text[copied..offset], if filled.len() > 1 { "," } else { "" }]);
        copied = offset;
        writer.lay_out(&pieces, depth + 1);
        if open.len() == 1 {
            writer.line(depth);
        }
    }
    writer.text.push_str(&store.text[copied..]);
    writer.text
}

/// The new text, and how the file is laid out. A file on one line has no `newline` or `indent`.
struct Writer<'a> {
    text: String,
    newline: &'a str,
    indent: &'a str,
    space_added: usize,
}

impl<'a> Writer<'a> {
    fn like(root: &'a str) -> Self {
        let (newline, indent) = root.split_once('\n').map_or(("", ""), |(first, rest)| {
            let width = rest.bytes().take(8).take_while(|byte| b" \t".contains(byte)).count();
            (if first.ends_with('\r') { "\r\n" } else { "\n" }, &rest[..width])
        });
        Self { text: String::new(), newline, indent, space_added: 0 }
    }

    /// Lays compact JSON out as `JSON.stringify` does, starting on a new line.
    fn lay_out(&mut self, pieces: &[&str], mut depth: usize) {
        self.line(depth);
        let mut rest = pieces.iter().flat_map(|piece| piece.chars()).peekable();
        while let Some(c) = rest.next() {
            if matches!(c, '}' | ']') {
                depth -= 1;
                self.line(depth);
            }
            self.text.push(c);
            match c {
                '{' | '[' => match rest.next_if(|next| matches!(next, '}' | ']')) {
                    Some(close) => self.text.push(close),
                    None => {
                        depth += 1;
                        self.line(depth);
                    }
                },
                ',' => self.line(depth),
                ':' if !self.newline.is_empty() => self.space(" ", 1),
                '"' => {
                    while let Some(c) = rest.next() {
                        self.text.push(c);
                        match c {
                            '\\' => self.text.extend(rest.next()),
                            '"' => break,
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn line(&mut self, depth: usize) {
        self.space(self.newline, 1);
        self.space(self.indent, depth);
    }

    fn space(&mut self, space: &str, times: usize) {
        self.space_added = self.space_added.saturating_add(space.len() * times);
        if self.space_added <= MOST_SPACE {
            self.text.extend(std::iter::repeat_n(space, times));
        }
    }
}

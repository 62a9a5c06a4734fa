//! Adding rows to a store by inserting text, so that every byte that was there stays.

use loop_schema::internal::Json;

use super::Seed;
use crate::document::{BUCKETS, Document, Vault};

/// The buckets of a new vault that only Knowtation fills.
const FOREIGN_BUCKETS: &str = r#""flows":[],"steps":[],"runs":[],"candidates":[],"projections":[]"#;

pub(super) fn add(store: &Document, vault_id: &str, vault: &Vault, seeds: &[&Seed]) -> String {
    let style = Style::of(store.root().text());
    let entry = store.entry(vault_id);
    let (mut insertions, mut new_buckets) = (Vec::new(), Vec::new());
    for (name, kind) in BUCKETS {
        let rows: Vec<_> =
            seeds.iter().filter(|seed| seed.kind == kind).map(|seed| &*seed.json).collect();
        match vault.bucket(kind) {
            _ if rows.is_empty() && entry.is_some() => {}
            Some(bucket) => insertions.push(style.append(bucket, 3, &rows.join(","))),
            None => new_buckets.push(format!("\"{name}\":[{}]", rows.join(","))),
        }
    }
    if !new_buckets.is_empty() {
        let buckets = new_buckets.join(",");
        let new_vault =
            format!("{}:{{{FOREIGN_BUCKETS},{buckets}}}", serde_json::Value::from(vault_id));
        insertions.push(match (entry, store.vaults()) {
            (Some(entry), _) => style.append(entry, 2, &buckets),
            (None, Some(vaults)) => style.append(vaults, 1, &new_vault),
            (None, None) => style.append(store.root(), 0, &format!("\"vaults\":{{{new_vault}}}")),
        });
    }

    insertions.sort();
    let added: usize = insertions.iter().map(|(_, text)| text.len()).sum();
    let mut text = String::with_capacity(store.text.len() + added);
    let mut copied = 0;
    for (offset, insertion) in insertions {
        text.push_str(&store.text[copied..offset]);
        text.push_str(&insertion);
        copied = offset;
    }
    text + &store.text[copied..]
}

/// How the file is laid out. Both parts are empty if it is on one line.
struct Style<'a> {
    newline: &'a str,
    indent: &'a str,
}

impl<'a> Style<'a> {
    fn of(root: &'a str) -> Self {
        match root.split_once('\n') {
            None => Self { newline: "", indent: "" },
            Some((first, rest)) => {
                let width = rest.bytes().take(8).take_while(|byte| b" \t".contains(byte)).count();
                Self {
                    newline: if first.ends_with('\r') { "\r\n" } else { "\n" },
                    indent: &rest[..width],
                }
            }
        }
    }

    /// Where and what to insert, to put compact `entries` last in a list or object.
    fn append(&self, container: Json<'_>, depth: usize, entries: &str) -> (usize, String) {
        let open = &container.text()[..container.text().len() - 1];
        let filled = open.trim_ascii_end();
        let mut text = String::from(if filled.len() > 1 { "," } else { "" });
        self.line(&mut text, depth + 1);
        self.lay_out(&mut text, entries, depth + 1);
        if open.len() == 1 {
            self.line(&mut text, depth);
        }
        (container.span().start + filled.len(), text)
    }

    /// Lays compact JSON out as `JSON.stringify` does.
    fn lay_out(&self, text: &mut String, compact: &str, mut depth: usize) {
        let mut rest = compact.chars().peekable();
        while let Some(c) = rest.next() {
            if matches!(c, '}' | ']') {
                depth -= 1;
                self.line(text, depth);
            }
            text.push(c);
            match c {
                '{' | '[' => match rest.next_if(|next| matches!(next, '}' | ']')) {
                    Some(close) => text.push(close),
                    None => {
                        depth += 1;
                        self.line(text, depth);
                    }
                },
                ',' => self.line(text, depth),
                ':' if !self.newline.is_empty() => text.push(' '),
                '"' => {
                    while let Some(c) = rest.next() {
                        text.push(c);
                        match c {
                            '\\' => text.extend(rest.next()),
                            '"' => break,
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn line(&self, text: &mut String, depth: usize) {
        text.push_str(self.newline);
        text.extend(std::iter::repeat_n(self.indent, depth));
    }
}

//! One version of a store's text, with the positions of its vaults and buckets.

mod rows;
mod task_loop;
mod vault;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use loop_json::{Json, Reader};
use loop_schema::check::BucketKind;
use loop_schema::input::{Encoding, narrow};
use loop_schema::{Code, Error, Result};

use crate::span::Span;
pub(crate) use rows::STRIDE;
pub(crate) use task_loop::Loop;
pub(crate) use vault::Vault;
use vault::{Layout, object_or_value};

/// The text that is used in place of a missing file.
pub(crate) const EMPTY_STORE: &str = "{\n  \"vaults\": {}\n}\n";

/// A vault shorter than this is not indexed until it is asked for, so that very many small vaults
/// take little memory.
const SHORTEST_KEPT: usize = 256;

/// The text of a store, known to be valid JSON with a `vaults` object, or to be `{}`.
pub(crate) struct Document {
    pub(crate) text: Arc<String>,
    pub(crate) encoding: Encoding,
    root: Span,
    vaults: Option<Span>,
    /// The names of the vaults, concatenated.
    names: String,
    /// Sorted by name.
    entries: Vec<Entry>,
    /// The cached layout and index of each vault of at least [`SHORTEST_KEPT`] bytes, by its
    /// offset.
    kept: BTreeMap<u32, (Layout, OnceLock<Arc<Vault>>)>,
    /// Where every [`STRIDE`]th row of each bucket starts.
    strides: Vec<u32>,
}

/// The position of a vault's name in `names`, and of its value in the text.
struct Entry {
    name: [u32; 2],
    offset: u32,
}

impl Entry {
    fn name<'a>(&self, names: &'a str) -> &'a str {
        &names[self.name[0] as usize..self.name[1] as usize]
    }
}

impl Document {
    /// Validates the text. The vault that is `wanted` is indexed in the same pass, and any other
    /// when it is first asked for.
    pub(crate) fn parse(text: String, encoding: Encoding, wanted: Option<&str>) -> Result<Self> {
        let text = Arc::new(text);
        let mut reader = Reader::new(&text, 0);
        let (mut vaults, mut keys, mut strides) = (None, 0, Vec::new());
        let (mut names, mut entries, mut kept) = (String::new(), Vec::new(), BTreeMap::new());
        let root = object_or_value(&mut reader, |reader, key| {
            keys += 1;
            if key != "vaults" {
                return reader.value().map(drop);
            }
            entries.clear();
            kept.clear();
            let mut indexed = None;
            vaults = Some(object_or_value(reader, |reader, name| {
                let mut vault = (wanted == Some(name)).then(|| Vault::absent(&text));
                let layout = Layout::read(reader, vault.as_mut(), &mut strides)?;
                let span = layout.vault(&text).span();
                let (start, offset) = (narrow(names.len()), narrow(span.start));
                names.push_str(name);
                entries.push(Entry { name: [start, narrow(names.len())], offset });
                if span.len() >= SHORTEST_KEPT {
                    kept.insert(offset, (layout, OnceLock::new()));
                }
                indexed = vault.map(|vault| (offset, vault)).or(indexed.take());
                Ok(())
            })?);
            if let Some((offset, vault)) = indexed {
                kept.entry(offset).and_modify(|kept| kept.1 = Arc::new(vault).into());
            }
            Ok(())
        })?;
        reader.finish()?;

        expect(b'{', "a store", root, &text)?;
        match vaults {
            Some(vaults) => expect(b'{', "`vaults`", vaults, &text)?,
            None if keys == 0 => {}
            None => {
                let message = "this is not a store, because it has no `vaults`; a store is `{\"vaults\": {…}}`";
                return Err(invalid_store(message.into(), root, &text));
            }
        }
        let (root, vaults) = (Span::of(root), vaults.map(Span::of));
        // If a key is duplicated, the last one wins.
        entries.sort_unstable_by_key(|entry| (entry.name(&names), Reverse(entry.offset)));
        entries.dedup_by_key(|entry| entry.name(&names));
        Ok(Self { text, encoding, root, vaults, names, entries, kept, strides })
    }

    pub(crate) fn root(&self) -> Json<'_> {
        self.root.json(&self.text)
    }

    /// The `vaults` object. Only the empty store `{}` has none.
    pub(crate) fn vaults(&self) -> Option<Json<'_>> {
        self.vaults.map(|span| span.json(&self.text))
    }

    /// The name and value of every vault, with the values of its [`BucketKind::ALL`] and of its `runs`.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, Json<'_>, [Option<Json<'_>>; 4])> {
        self.entries.iter().map(|entry| {
            let layout = self.layout(entry.offset);
            (entry.name(&self.names), layout.vault(&self.text), layout.parts(&self.text))
        })
    }

    /// The offsets of every [`STRIDE`]th row, at which a bucket can be divided between threads.
    pub(crate) fn strides(&self, bucket: Json<'_>) -> &[u32] {
        let before = |offset| self.strides.partition_point(|&start| (start as usize) < offset);
        &self.strides[before(bucket.span().start)..before(bucket.span().end)]
    }

    pub(crate) fn entry(&self, vault_id: &str) -> Option<Json<'_>> {
        let found = self.entries.binary_search_by_key(&vault_id, |entry| entry.name(&self.names));
        Some(self.layout(self.entries[found.ok()?].offset).vault(&self.text))
    }

    /// The rows of a vault. A missing vault has none.
    pub(crate) fn vault(&self, vault_id: &str) -> Result<Arc<Vault>> {
        let Some(json) = self.entry(vault_id) else {
            return Ok(Arc::new(Vault::absent(&self.text)));
        };
        expect(b'{', "a vault", json, &self.text)?;
        let offset = narrow(json.span().start);
        let index = || {
            let mut vault = Vault::absent(&self.text);
            self.read_again(offset, Some(&mut vault));
            Arc::new(vault)
        };
        let kept = self.kept.get(&offset);
        let vault = kept.map_or_else(index, |(_, kept)| Arc::clone(kept.get_or_init(index)));
        for kind in BucketKind::ALL {
            let rows = vault.bucket(kind.record_kind());
            rows.map_or(Ok(()), |rows| expect(b'[', kind.name(), rows, &self.text))?;
        }
        Ok(vault)
    }

    fn layout(&self, offset: u32) -> Layout {
        self.kept.get(&offset).map_or_else(|| self.read_again(offset, None), |(layout, _)| *layout)
    }

    /// The text was validated as a whole, so reading a part again cannot fail.
    fn read_again(&self, offset: u32, rows: Option<&mut Vault>) -> Layout {
        let mut reader = Reader::new(&self.text, offset as usize);
        Layout::read(&mut reader, rows, &mut Vec::new()).unwrap_or_default()
    }
}

/// Leaves the text out, since it holds rows of every scope.
impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").field("bytes", &self.text.len()).finish_non_exhaustive()
    }
}

/// Fails unless a part of the store opens with the bracket that its type needs.
fn expect(bracket: u8, name: &str, value: Json<'_>, text: &str) -> Result<()> {
    wrong_type_message(bracket, name, value)
        .map_or(Ok(()), |message| Err(invalid_store(message, value, text)))
}

pub(crate) fn wrong_type_message(bracket: u8, name: &str, value: Json<'_>) -> Option<String> {
    (value.first() != bracket).then(|| match bracket {
        b'[' => format!("`{name}` must be a list, not {}; write [] for none", value.type_name()),
        _ => format!("{name} must be an object, not {}", value.type_name()),
    })
}

fn invalid_store(message: String, value: Json<'_>, text: &str) -> Error {
    Error::new(Code::InvalidStore, "shape", message).at_offset(text, value.span().start)
}

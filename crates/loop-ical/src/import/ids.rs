//! Ids that are the same in every import of a series.

use std::collections::HashMap;

/// Knowtation names an instance by the first 20 characters after `loop_`, so a stem has no more.
const SLUG_LENGTH: usize = 11;
const HASH_LENGTH: usize = 8;

const ACCENTED: &str = "àáâãäåąçćčďèéêëęěìíîïıłñńňòóôõöøőřśşšßťùúûüůűýÿźżž";
const PLAIN: &[u8] = b"aaaaaaacccdeeeeeeiiiiilnnnooooooorsssstuuuuuuyyzzz";

/// The hashes that are taken, each with the number of times that it was asked for.
#[derive(Default)]
pub(super) struct Ids(HashMap<u64, u64>);

impl Ids {
    /// What follows `loop_` or `task_`: the start of the title, and a hash of it and of `key`.
    /// Asking again, as for the next loop of a series, gives another.
    pub(super) fn stem(&mut self, title: &str, key: &str) -> String {
        let whole = fnv(0xcbf2_9ce4_8422_2325, title.bytes().chain([0]).chain(key.bytes()));
        let mut hash = short(whole);
        while let Some(asked) = self.0.get_mut(&hash) {
            *asked += 1;
            hash = short(fnv(whole, asked.to_le_bytes()));
        }
        self.0.insert(hash, 0);
        let digit =
            |place| b"0123456789abcdefghjkmnpqrstvwxyz"[(hash >> (5 * place) & 31) as usize];
        let mut stem = slug(title);
        stem.extend((0..HASH_LENGTH).map(|place| char::from(digit(place))));
        stem
    }
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
fn fnv(hash: u64, bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes
        .into_iter()
        .fold(hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

fn short(hash: u64) -> u64 {
    (hash ^ hash >> 24) & ((1 << (5 * HASH_LENGTH)) - 1)
}

/// The first Latin words of a title, each followed by `_`.
fn slug(title: &str) -> String {
    let mut slug = String::with_capacity(SLUG_LENGTH + 1 + HASH_LENGTH);
    let end_word = |slug: &mut String| {
        if !slug.is_empty() && !slug.ends_with('_') {
            slug.push('_');
        }
    };
    for c in title.chars().take(100).flat_map(char::to_lowercase) {
        let unaccented =
            || ACCENTED.chars().zip(PLAIN).find(|it| it.0 == c).map(|it| *it.1 as char);
        match Some(c).filter(char::is_ascii).or_else(unaccented) {
            _ if slug.len() == SLUG_LENGTH => break,
            Some(c) if c.is_ascii_alphanumeric() => slug.push(c),
            _ => end_word(&mut slug),
        }
    }
    end_word(&mut slug);
    slug
}

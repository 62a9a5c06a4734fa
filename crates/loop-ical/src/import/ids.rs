//! Ids that are the same in every import of a series.

use std::collections::HashMap;
use std::hash::Hasher;

use fnv::FnvHasher;

/// Knowtation names an instance by the first 20 characters after `loop_`, so a stem has no more.
const SLUG_LENGTH: usize = 11;
const HASH_LENGTH: usize = 8;

const ACCENTED: &str = "àáâãäåąçćčďèéêëęěìíîïıłñńňòóôõöøőřśşšßťùúûüůűýÿźżž";
const PLAIN: &[u8] = b"aaaaaaacccdeeeeeeiiiiilnnnooooooorsssstuuuuuuyyzzz";

/// The hashes that are taken, each with the number of times that it was asked for.
#[derive(Default)]
pub(super) struct Ids(HashMap<u64, u64>);

impl Ids {
    /// The part of an id after `loop_` or `task_`: the start of the title, and a hash of the title
    /// and `key`. Another call with the same arguments, as for the next loop of a series, gives a
    /// different stem.
    pub(super) fn stem(&mut self, title: &str, key: &str) -> String {
        // Unlike the standard library's hash, FNV-1a is the same in every release.
        let mut whole = FnvHasher::default();
        [title, "\0", key].into_iter().for_each(|part| whole.write(part.as_bytes()));
        let mut hash = short(&whole);
        while let Some(asked) = self.0.get_mut(&hash) {
            *asked += 1;
            let mut again = FnvHasher::with_key(whole.finish());
            again.write(&asked.to_le_bytes());
            hash = short(&again);
        }
        self.0.insert(hash, 0);
        let digit =
            |place| b"0123456789abcdefghjkmnpqrstvwxyz"[(hash >> (5 * place) & 31) as usize];
        let mut stem = slug(title);
        stem.extend((0..HASH_LENGTH).map(|place| char::from(digit(place))));
        stem
    }
}

fn short(hasher: &FnvHasher) -> u64 {
    let hash = hasher.finish();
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

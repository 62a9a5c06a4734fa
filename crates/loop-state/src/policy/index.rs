//! Finding the terms and the passages of many sources at once.
//!
//! Only hashes are kept, so a term costs the same memory however long it is. Content that several
//! sources share is attributed to the first.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use super::words::{BASE, Hash, Mark, WordPart, each_ending, each_part};

/// How many words in a row make a quotation.
const PASSAGE: usize = 8;

/// How many parts a quotation may have been broken into.
const PASSAGE_PARTS: usize = 3 * PASSAGE;

#[derive(Clone, Default)]
pub(super) struct Index {
    terms: HashMap<Hash, u32>,
    /// The last letters and the length of each term, sorted. They say where a term could start.
    endings: Vec<(u64, usize)>,
    /// The bits of an ending that the shortest term does not fill. They are set in every entry of
    /// `endings`, so that comparisons ignore them.
    ignored_bits: u64,
    /// The most bytes of letters in a term or a passage.
    longest: usize,
    passages: HashMap<Hash, u32>,
    /// The last letters of each passage, until the index is sealed.
    passage_endings: Vec<u64>,
    /// A Bloom filter of all endings. Text that it rules out is never split into words.
    filter: Vec<u64>,
}

/// The start of each recent part: among the letters, and in the text.
type Recent = VecDeque<(Mark, usize)>;

impl Index {
    /// False if the term has no letter or digit.
    pub(super) fn add_term(&mut self, term: &str, source: u32) -> bool {
        let end = Mark::after(term);
        self.terms.entry(Mark::START.hash_to(&end)).or_insert(source);
        self.endings.push((end.ending, end.length));
        self.longest = self.longest.max(end.length);
        if end.length < 8 {
            self.ignored_bits |= u64::MAX << (8 * end.length);
        }
        end.length > 0
    }

    pub(super) fn add_text(&mut self, text: &str, source: u32) {
        each_passage(text, |start, end| {
            if let Entry::Vacant(free) = self.passages.entry(start.hash_to(end)) {
                free.insert(source);
                self.passage_endings.push(end.ending);
                self.longest = self.longest.max(end.length - start.length);
            }
        });
    }

    /// Makes the index ready for [`find`](Self::find).
    pub(super) fn seal(&mut self) {
        self.endings.iter_mut().for_each(|(ending, _)| *ending |= self.ignored_bits);
        self.endings.sort_unstable();
        self.endings.dedup();
        self.endings.shrink_to_fit();
        let mut all = std::mem::take(&mut self.passage_endings);
        all.extend(self.endings.iter().map(|(ending, _)| ending));
        self.filter = vec![0; (all.len() * 16).next_power_of_two().clamp(1 << 10, 1 << 19)];
        for ending in all {
            let (word, bit) = slot(ending & !self.ignored_bits, self.filter.len());
            self.filter[word] |= bit;
        }
    }

    /// For each part of a text, the longest term and the longest passage that end with it.
    pub(super) fn find(&self, text: &str, mut found: impl FnMut(Range<usize>, u32)) {
        if self.terms.is_empty() && self.passages.is_empty() {
            return;
        }
        let (mut window, filter, known) = (0..0, &*self.filter, !self.ignored_bits);
        each_ending(text, |at, ending| {
            let (word, bit) = slot(ending & known, filter.len());
            if filter[word] & bit != 0 && at >= window.end {
                let next = self.window_around(text.as_bytes(), at, window.end);
                if next.start > window.end {
                    self.find_in(text, window.clone(), &mut found);
                    window.start = next.start;
                }
                window.end = next.end;
            }
        });
        self.find_in(text, window, &mut found);
    }

    /// The whole words that could make up a match which ends near `at`. None starts before `floor`.
    #[cold]
    fn window_around(&self, text: &[u8], at: usize, floor: usize) -> Range<usize> {
        let is_gap = |at: usize| text[at].is_ascii() && !text[at].is_ascii_alphanumeric();
        let mut letters = 0;
        let start = (floor..at).rfind(|&at| {
            letters += usize::from(text[at].is_ascii_alphanumeric());
            letters > self.longest && is_gap(at)
        });
        start.unwrap_or(floor)..(at..text.len()).find(|&at| is_gap(at)).unwrap_or(text.len())
    }

    fn find_in(&self, text: &str, window: Range<usize>, found: &mut dyn FnMut(Range<usize>, u32)) {
        let (mut recent, offset) = (Recent::new(), window.start);
        each_part(&text[window], |part| {
            recent.push_back((part.start, offset + part.span.start));
            while recent.len() > PASSAGE_PARTS
                && part.end.length - recent[0].0.length > self.longest + 1
            {
                recent.pop_front();
            }
            // `cat` is not in `concatenate`, but a longer term may take a plural `s`.
            let singular = || self.term(&recent, part.singular.as_ref()?, 4);
            let term = self.term(&recent, &part.end, 1).or_else(singular);
            for (start, source) in term.into_iter().chain(self.passage(&recent, part)) {
                found(start..offset + part.span.end, source);
            }
        });
    }

    fn term(&self, recent: &Recent, end: &Mark, shortest: usize) -> Option<(usize, u32)> {
        let ending = end.ending | self.ignored_bits;
        let fitting =
            &self.endings[..self.endings.partition_point(|&key| key <= (ending, end.length))];
        let mut lengths = fitting
            .iter()
            .rev()
            .take_while(|&&(other, length)| other == ending && length >= shortest);
        lengths.find_map(|(_, length)| {
            let first = recent.binary_search_by_key(&(end.length - length), |(at, _)| at.length);
            let (start, offset) = &recent[first.ok()?];
            Some((*offset, *self.terms.get(&start.hash_to(end))?))
        })
    }

    fn passage(&self, recent: &Recent, last: &WordPart) -> Option<(usize, u32)> {
        if self.passages.is_empty() {
            return None;
        }
        recent.range(recent.len().saturating_sub(PASSAGE_PARTS)..).find_map(|(start, offset)| {
            Some((*offset, *self.passages.get(&start.hash_to(&last.end))?))
        })
    }
}

/// The word and the bit of an ending, in a filter whose size is a power of two.
fn slot(ending: u64, size: usize) -> (usize, u64) {
    let hash = ending.wrapping_mul(BASE);
    ((hash >> 39) as usize & (size - 1), 1 << (hash >> 58))
}

/// Whether a text is long enough to be quoted.
pub(super) fn has_passage(text: &str) -> bool {
    let mut found = false;
    each_passage(text, |_, _| found = true);
    found
}

/// The start and end of each eight words in a row.
fn each_passage(text: &str, mut visit: impl FnMut(&Mark, &Mark)) {
    let mut starts = VecDeque::<Mark>::new();
    let mut edge = |mark: Mark| {
        if starts.len() == PASSAGE
            && let Some(first) = starts.pop_front()
        {
            visit(&first, &mark);
        }
        starts.push_back(mark);
    };
    let mut end = Mark::START;
    each_part(text, |part| {
        if part.starts_word {
            edge(part.start);
        }
        end = part.end;
    });
    edge(end);
}

//! Finding the terms and the passages of many sources at once.
//!
//! Only hashes are kept, so a term costs the same memory however long it is. What several sources
//! share is put down to the first.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use super::words::{Hash, Mark, Part, each_part};

/// How many words in a row make a quotation.
const PASSAGE: usize = 8;

/// How many parts a quotation may have been broken into.
const PASSAGE_PARTS: usize = 3 * PASSAGE;

#[derive(Clone, Default)]
pub(super) struct Index {
    terms: HashMap<Hash, u32>,
    /// The last letters and the length of each term, sorted. They say where a term could start.
    endings: Vec<(u32, usize)>,
    /// The bits of an ending that the shortest term lacks, which are set in all.
    blurred: u32,
    longest: usize,
    passages: HashMap<Hash, u32>,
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
        if end.length < 4 {
            self.blurred |= u32::MAX << (8 * end.length);
        }
        end.length > 0
    }

    pub(super) fn add_text(&mut self, text: &str, source: u32) {
        each_passage(text, |hash| {
            self.passages.entry(hash).or_insert(source);
        });
    }

    /// Makes the index ready for [`find`](Self::find).
    pub(super) fn seal(&mut self) {
        self.endings.iter_mut().for_each(|(ending, _)| *ending |= self.blurred);
        self.endings.sort_unstable();
        self.endings.dedup();
        self.endings.shrink_to_fit();
    }

    /// For each part of a text, the longest term and the longest passage that end with it.
    pub(super) fn find(&self, text: &str, mut found: impl FnMut(Range<usize>, u32)) {
        if self.terms.is_empty() && self.passages.is_empty() {
            return;
        }
        let mut recent = Recent::new();
        each_part(text, |part| {
            recent.push_back((part.start, part.span.start));
            while recent.len() > PASSAGE_PARTS
                && part.end.length - recent[0].0.length > self.longest + 1
            {
                recent.pop_front();
            }
            // `cat` is not in `concatenate`, but a longer term may take a plural `s`.
            let singular = || self.term(&recent, part.singular.as_ref()?, 4);
            let term = self.term(&recent, &part.end, 1).or_else(singular);
            for (start, source) in term.into_iter().chain(self.passage(&recent, part)) {
                found(start..part.span.end, source);
            }
        });
    }

    fn term(&self, recent: &Recent, end: &Mark, shortest: usize) -> Option<(usize, u32)> {
        let ending = end.ending | self.blurred;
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

    fn passage(&self, recent: &Recent, last: &Part) -> Option<(usize, u32)> {
        if self.passages.is_empty() {
            return None;
        }
        recent.range(recent.len().saturating_sub(PASSAGE_PARTS)..).find_map(|(start, offset)| {
            Some((*offset, *self.passages.get(&start.hash_to(&last.end))?))
        })
    }
}

/// Whether a text is long enough to be quoted.
pub(super) fn has_passage(text: &str) -> bool {
    let mut found = false;
    each_passage(text, |_| found = true);
    found
}

/// The hash of each eight words in a row.
fn each_passage(text: &str, mut visit: impl FnMut(Hash)) {
    let mut starts = VecDeque::<Mark>::new();
    let mut edge = |mark: Mark| {
        if starts.len() == PASSAGE
            && let Some(first) = starts.pop_front()
        {
            visit(first.hash_to(&mark));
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

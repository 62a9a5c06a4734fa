//! What counts as a reference in evidence. `docs/loop-state.md` lists the same patterns.

use std::sync::LazyLock;

use regex::Regex;

/// The shapes of a reference, each matched against one whole word.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:
          # A URL, or a host name with a path.
            [A-Za-z][A-Za-z0-9+.-]*://.+
          | (?:[a-z0-9-]+\.)+(?:com|org|net|io|dev|app|ai|co|internal|local)/.+
          # A path that has a root, an extension, a closing slash, a usual first folder or a number.
          | (?:\.{0,2}|~|[A-Za-z]:)[/\\].*\pL.*
          | .*\pL.*[/\\].*\.[A-Za-z][A-Za-z0-9]{0,7}(?:[:\#].+)?
          | [\pL.][\w.-]+/(?:.+/)?
          | (?:src|docs?|tests?|crates|lib|logs?|reports?|artifacts|scripts|target|packages|apps|pkg|cmd|\.\w+)/(?:.+[/_-].+|[A-Z][a-z]+file)
          | [\pL_.-]{2,}/(?:.*[/_-])?[0-9]{2}.*
          # A file name with a usual extension.
          | [\w.-]*\w\.(?:md|txt|log|jsonl?|ya?ml|toml|lock|xml|html|csv|tsv|pdf|png|jpe?g|svg|mp4|zip|gz
              |diff|patch|sarif|ipynb|docx|xlsx|sql|sh|rs|py|go|tsx?|m?jsx?|java|kt|cs|swift|php|rb|c|h|cpp|css|tf)(?:[:\#].+)?
          # `scheme:id`.
          | [A-Za-z][\w.+-]+::?[\w\#/].*
          # An issue, or a pull or merge request.
          | [\w./-]*\#[0-9]+ | ![0-9]+
          # A repository at a commit.
          | .+@[[:xdigit:]]{7,64}
          # A UUID or a ULID.
          | [[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12} | 0[0-9A-HJKMNP-TV-Z]{25}
          # A ticket.
          | [A-Z][A-Z0-9]+(?:-[0-9]+)+ | [A-Z]{2,}[0-9]{5,} | GHSA(?:-[a-z0-9]{4}){3}
          # A record id.
          | (?:task|run|loop|graph|flow|exec|audit)_[a-z0-9_]+
          | [A-Za-z]{2,}(?:[-_][A-Za-z]+)*[-_][0-9]{3,}(?:[-_][0-9A-Za-z]+)*
        )$",
    )
});

/// Words that have one of those shapes, and still point at nothing.
static LOOKALIKE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:
          # A label and a verdict.
            (?:(?i:status|results?|outcome|verdict|confidence|score|coverage|quality|rating|self|todo|done
                |verified|checked|tests?|checks?)):(?:\pL+|[0-9.]{1,4})
          | \p{Lu}\p{Ll}+:\pL+
          | [^:]+:(?i:ok|okay|done|pass|passed|passing|good|fine|yes|no|true|false|success|successful|succeeded
                |approved|completed?|verified|clean|works|green|all|none|tbd|todo|n/a|[0-9.]+%|[0-9]+/[0-9]+)
          # A standard, a date or a figure.
          | (?i:utf-(?:8|16|32)|sha-(?:1|256|384|512)|(?:iso|aes|rsa|http|covid|gpt|utc|gmt|q[1-4])-[0-9-]+)
          | (?:top|sub|mid|pre|post|early|late|error|status|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-[0-9]{3,4}
          # A library.
          | (?i:node|vue|next|nuxt|react|three|chart|express|d3)\.js
        )$",
    )
});

/// After a number, these make it an amount, as in "the ticket 2 days ago".
const UNITS: [&str; 8] = ["time", "percent", "second", "minute", "hour", "day", "week", "month"];

/// Compiles one of this crate's own patterns, in which white space and comments are ignored.
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?x){source}")).expect("each pattern is a constant that the tests compile")
}

/// The references in one entry of evidence, each with the word before it, as in `PR #218`.
pub(crate) fn references(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let words =
        text.split(|c: char| c.is_whitespace() || "()[]<>{}\"`,;|“”‘’«»—，。（）".contains(c));
    let words = words.flat_map(parts).map(|word| {
        word.trim_start_matches(['\'', '*'])
            .trim_end_matches(['\'', '*', '.', ':', '!', '?'])
            .trim_end_matches("'s")
    });
    let mut words = words.filter(|word| !word.is_empty()).peekable();
    let mut last = "";
    std::iter::from_fn(move || {
        loop {
            let word = words.next()?;
            let before = std::mem::replace(&mut last, word);
            if is_reference(before, word, words.peek().unwrap_or(&"")) {
                return Some((before, word));
            }
        }
    })
}

/// Frees a reference from what is written against it, as in `url=…`, `main@9fceb02` or `#1/#2`.
fn parts(word: &str) -> Vec<&str> {
    match word.find("://") {
        Some(colon) => vec![
            &word[word[..colon]
                .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "+.-".contains(c))
                .len()..],
        ],
        None if word.starts_with('#') => word.split('/').collect(),
        None if word.contains(['/', '\\']) => vec![word],
        None => word.split(['=', '@']).flat_map(|part| part.split("..")).collect(),
    }
}

/// Whether a text is the loop's own id, alone or after a scheme.
pub(crate) fn names_loop(text: &str, loop_id: &str) -> bool {
    let is_it = |name: &str| name.trim().eq_ignore_ascii_case(loop_id);
    is_it(text.trim().trim_start_matches('@'))
        || text.split_once(':').is_some_and(|(_, id)| is_it(id))
}

fn is_reference(before: &str, word: &str, after: &str) -> bool {
    let follows = |names: &[&str]| names.iter().any(|name| before.eq_ignore_ascii_case(name));
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    if word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        // A hash with only digits or only letters looks like a number or a word, unless it is named.
        if (1..word.len()).contains(&digits)
            || word.len() >= 32
            || follows(&["commit", "sha", "hash", "rev"])
        {
            return true;
        }
    }
    if digits == word.len() {
        let is_amount =
            UNITS.iter().any(|unit| after.trim_end_matches('s').eq_ignore_ascii_case(unit));
        let is_run = digits >= 4 && follows(&["run", "build", "job", "pipeline"]);
        return !is_amount && (is_run || follows(&["pr", "mr", "request", "issue", "ticket"]));
    }
    // Most words are plain letters, and need no pattern.
    !word.chars().all(char::is_alphabetic) && REFERENCE.is_match(word) && !LOOKALIKE.is_match(word)
}

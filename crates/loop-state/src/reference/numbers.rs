//! Numbers, versions and hashes. The words around one decide whether it is a reference or an
//! amount.

use super::word::{self, Word};

/// Things that are known by a number, however small.
const NUMBERED: &str = "pr mr request issue ticket bug incident cl changelist changeset adr rfc \
    pep advisory alert revision migration pipeline build job chamado incidencia";

/// These words can also be verbs, or count the loop's own attempts. A number after one needs at
/// least two digits to be a reference.
const NUMBERED_IF_LONG: &str = "run change rev review deploy deployment workflow release \
    experiment monitor dashboard case story card item report artifact snapshot execution \
    page trace event message discussion thread comment invoice order commit id gerrit bugzilla zendesk redmine";

/// These may stand between a thing and its number.
const LINKS: &str = "number no. nr nr. nº as";

/// Before `#2`, these make it a rank.
const RANKED: &str = "step attempt try retry take pass round iteration cycle loop phase stage \
    part option approach plan idea point item rule lesson goal priority number check test task \
    example reason risk batch version draft our my your their the a is was we're ranked";

/// Function words, which may come before a number but do not name what it is.
const PARTICLES: &str = "in on at to of by for from with via per see and or over under about than \
    all only now is are was were has had";

/// A long number after these is a size or a standard.
const MEASURES: &str =
    "port pid iso iec ieee rsa code error status total count size limit seed ran";

/// After a number, these make it an amount, as in "the ticket 2 days ago".
const UNITS: &str = "time percent second minute min hour day week month year ms x more";

/// These also make a short number before them an amount, as in "run 42 tests".
const COUNTED: &str = "tests checks cases files lines items rows records errors failures warnings \
    steps jobs packages changes commits services nodes prs";

const VERSIONED: &str = "tag tagged release released published shipped";

const HASHED: &str = "commit sha hash rev revision changeset digest";

/// Whether a number, version or hash is a reference. `None` leaves the decision to the word's
/// shape.
pub(super) fn verdict(word: &Word<'_>) -> Option<bool> {
    let text = word.text;
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let is_hex = text.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_in("tag branch", word.before) && text.contains(['/', '-']) && digits == 0 {
        return word.leading().next().map(|_| !text.ends_with("ed") && !text.ends_with("name"));
    }
    if (digits == 0 && !is_hex) || text.eq_ignore_ascii_case("ed25519") {
        return None;
    }
    let name = word.leading().take(2).find(|word| !is_in(LINKS, word)).unwrap_or("");
    let mut following = word.following();
    let next = following.next().unwrap_or("");
    let is_zero = text.trim_start_matches('#').bytes().all(|byte| byte == b'0');

    // A hash with only digits or only letters looks like a number or a word, unless it is named
    // or stands alone.
    let is_mixed = (1..text.len()).contains(&digits);
    let is_hash = is_mixed || text.len() >= 32 || is_in(HASHED, name) || word.is_whole_entry();
    if is_hex && text.len() >= 7 && is_hash {
        return Some(!is_zero);
    }
    let is_share = next == "of" && following.next().is_some_and(|all| all.parse::<u32>().is_ok());
    if digits == text.len() {
        let is_named = is_in(NUMBERED, name)
            || (digits >= 2 && is_in(NUMBERED_IF_LONG, name))
            || is_serial(name, text, next);
        let is_count = digits < 4 && !is_in("pr mr issue ticket", name) && is_in(COUNTED, next);
        return Some(is_named && !(is_zero || is_share || is_count || is_in(UNITS, next)));
    }
    if text.starts_with('#') && digits + text.matches('.').count() == text.len() - 1 {
        let is_rank = digits <= 2 && (is_in(RANKED, name) || text == "#1" && is_in(RANKED, next))
            || matches!(text, "#1" | "#2" | "#3") && is_noun(name) && !has_numbers(name);
        return Some(!is_zero && (word.is_in_parentheses() || !(is_rank || is_share)));
    }
    let version = text.trim_start_matches(['v', 'V']);
    let is_version = version.starts_with(|c: char| c.is_ascii_digit())
        && (version.contains('.') || version.len() < text.len())
        && !version.contains(['%', '/']);
    let (is_full, is_cited) =
        (version.matches('.').count() >= 2, is_in("in see", name) || word.before.is_empty());
    let is_tag = if is_version {
        is_in(VERSIONED, name)
            || is_in("tag release published", next)
            || (text.starts_with('v') && (word.is_whole_entry() || is_full && is_cited))
    } else {
        digits > 0 && is_in("tag tagged branch", name)
    };
    // Other ids follow the name of their kind: "incident Q2X7KD", "run 20261220.3".
    let is_id = match text.bytes().take_while(u8::is_ascii_digit).count() {
        0 => {
            text.len() >= 6 && digits >= 2 && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
        }
        1..4 => false,
        4.. => text.matches('-').count() < 2 && text.contains(['.', ':', '-']),
    };
    let is_named = is_in(NUMBERED, name) || is_in(NUMBERED_IF_LONG, name);
    (is_tag || is_id && is_named).then_some(true)
}

/// Whether a long number is an id in any system that is named before it, as in "Opsgenie 88213".
/// An amount is round, or follows a verb, or has its plural after it.
fn is_serial(name: &str, number: &str, next: &str) -> bool {
    let is_year = number.len() == 4 && number.starts_with("20");
    let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase());
    number.len() >= if is_plain { 6 } else { 4 }
        && is_noun(name)
        && !(is_year || number.ends_with("00") || is_in(MEASURES, name) || is_in(COUNTED, name))
        && (!next.ends_with('s') || is_in(PARTICLES, next))
}

/// Whether a word may name a thing, as far as its ending tells.
fn is_noun(word: &str) -> bool {
    let is_verb = ["ed", "es", "ing"].iter().any(|ending| word.ends_with(ending));
    word.len() > 1 && word.chars().all(char::is_alphabetic) && !is_verb && !is_in(PARTICLES, word)
}

/// Whether `#2` after this word is the number that a system gave, and not the loop's own count.
fn has_numbers(name: &str) -> bool {
    is_in(NUMBERED, name)
        || is_in("fix close resolve merge revert ref", name)
        || (is_in(NUMBERED_IF_LONG, name) && !is_in("run review change", name))
        || name.chars().skip(1).any(char::is_uppercase)
}

/// Whether a list has a word, or the word's singular.
fn is_in(list: &str, word: &str) -> bool {
    word::is_in(list, word) || word.strip_suffix('s').is_some_and(|one| word::is_in(list, one))
}

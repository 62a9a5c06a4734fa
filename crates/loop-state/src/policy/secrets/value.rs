//! Telling a generated secret from a name or a placeholder.

use std::sync::LazyLock;

use regex::Regex;

use crate::reference::pattern;

/// Placeholders for secrets, and the sample secrets in vendors' documentation.
static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"  ^(?: \*+ | •+ | [xX]{3,} | \.\.\. | … | \$(?:[A-Z_][A-Z0-9_]*|[a-z_]+) | %[A-Za-z0-9_]+% | <.*>
              | \[[A-Za-z_-]+\] | [A-Z_]*(?:PASSWORD|PASS|TOKEN|SECRET|KEY) )$
          | ^(?: \$?\{ | \$\( | \$env: )
          | x{5} | X{5} | \*{3} | 0{16} | [^.]\.\.\.[^.]
          | (?i-u: example | dummy | placeholder | redacted | change[_-]?me | replace[_-]?me | your[_-][a-z] | [_-]here$ )
          # Stripe, GitHub, the Azure emulators, jwt.io, and the RFCs of HTTP and OAuth.
          | 4eC39HqLyjWD | BQokikJOvBiI | 16C7e42F292c | Eby8vdM02xNO | C2y6yDjf5/R
          | \.eyJzdWIiOiIxMjM0NTY3ODkw | QWxhZGRpbjpv | mF_9\.B5f-4 | 2YotnFZFEjr1",
    )
});

pub(super) fn is_stand_in(value: &str) -> bool {
    STAND_IN.is_match(value)
}

/// Whether a value looks randomly generated. A name switches between lower case, capitals and
/// digits only between words, whereas random text switches every few characters.
pub(super) fn is_random(value: &str) -> bool {
    let bytes = value.as_bytes();
    let count = |is: fn(&u8) -> bool| bytes.iter().filter(|byte| is(byte)).count();
    let (size, digits) = (count(u8::is_ascii_alphanumeric), count(u8::is_ascii_digit));
    let (capitals, small) = (count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    let is_change = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()))
    };
    let changes = bytes.windows(2).filter(is_change).count();
    let is_mixed = capitals * 10 >= size * 3 && small * 10 >= size * 2;
    let mut consonants =
        value.split(|c: char| !c.is_ascii_alphabetic() || "aeiouyAEIOUY".contains(c));
    let vowels = count(|byte| b"aeiouyAEIOUY".contains(byte));
    let is_unpronounceable = vowels * 10 <= size * 3 && consonants.any(|run| run.len() >= 5);
    (digits > 0 && changes >= 3 && changes * 5 >= size)
        || (size >= 10 && is_mixed && changes >= 2)
        || (size >= 20 && size == bytes.len() && digits > 0 && changes >= 4)
        || (size >= 12 && size == bytes.len() && digits < size && is_unpronounceable)
}

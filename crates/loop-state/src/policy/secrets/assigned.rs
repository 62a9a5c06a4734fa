//! A random value that is assigned to a password, a key, a secret or a token, in any syntax.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Match, Regex};

use super::value::{is_random, is_stand_in};
use crate::policy::hit::Secret;
use crate::reference::{is_go_test, pattern};

/// How far after a name its value is looked for, which keeps the search linear.
const REACH: usize = 200;

const PASSWORD_NAMES: &str = r"
            (?i-u: pass(?:wor[dt]|wd|phrase|code) | kennwort | wachtwoord | senha | mot\x20de\x20passe | identified\x20by )
          | [Cc]ontraseña | [Пп]ароль | 密码 | 密碼 | パスワード | 비밀번호
          | (?:(?-u:\b)|_)(?i-u:pwd?)(?-u:\b) | (?i-u:(?:[_.-]|db|admin|root|user)pass)(?-u:\b)
          # The flags with which clients take one.
          | (?:mysql[a-z]{0,5}|mongo[a-z]{0,7}|sshpass|login|sqlcmd)(?:\x20[!-~]+){0,6}?\x20-[pP] | redis-cli(?:\x20[!-~]+){0,6}?\x20-a
          | ldap[a-z]{3,6}(?:\x20[!-~]+){0,6}?\x20-w";

const KEY_NAMES: &str = r"
            (?i-u: secret | token | credentials? | (?:api|access|secret|private|master|auth|app|storage|license)?key )
          | 密钥 | 令牌 | トークン | [Тт]окен
          | (?:(?-u:\b)|_)(?i-u: auth(?:orization)? | pass | pat | psk | hmac | creds | sig | cookie | clave )(?-u:\b)
          | X-Amz-Signature";

static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("{PASSWORD_NAMES} | {KEY_NAMES}")));

/// A capture group in `NAME` could tell this too, but would make the search of a log far slower.
static PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^(?:{PASSWORD_NAMES})$")));

/// What follows a name: the rest of it, whatever gives it a value, and the value.
static GIVEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:[_-][A-Za-z0-9]+){0,3}(?:\x20[(\[][A-Za-z0-9\x20-]{1,24}[)\]])?
          (?:
            # `=`, `:`, `=>`, `:=`, a call, a tag or a table, with any quotes and any type.
            (?<sign>(?:[A-Z][a-z]+)?[\x22'`*\])\\]*\x20*(?::\x20*&?[A-Za-z]+\x20*=|[:=]=?>?|->|[：>(|是は→]|[\x22'],|[\x22']?,?\s+[\x22']?value[\x22']?[:=])[*\s]*)
            # A sentence, as in `password for staging is`.
          | (?:\x20[A-Za-z0-9_.@-]+){0,5}?(?<verb>\x20(?:is|was|to|now|ist|est|es|é|[—–-]):?|:)\x20+
          | [\x20\t]+
          | (?<joined>)
          )
          (?: [bru]?[\x22'](?<quoted>[!\#-&(-\[\]-~]{6,})[\x22'] | [\x22'`\\“]*(?<value>[!\#-&(-+\--:=?-\[\]-_a-~]{6,}) )",
    )
});

/// Before `key` or `token`, these words show that the value is not secret.
const NOT_SECRET: [&str; 20] = [
    "public",
    "pub",
    "publishable",
    "site",
    "host",
    "gpg",
    "pgp",
    "cache",
    "idempotency",
    "primary",
    "foreign",
    "partition",
    "sort",
    "occurrence",
    "issue",
    "project",
    "object",
    "dedup",
    "page",
    "continuation",
];

/// After a name, these words show that the value only describes the secret, as in `token_id`.
const ABOUT: [&str; 14] = [
    "commit",
    "fix",
    "id",
    "name",
    "path",
    "file",
    "url",
    "arn",
    "ref",
    "hash",
    "sha",
    "digest",
    "fingerprint",
    "version",
];

/// A value that starts so is a digest, a public key, or the name of a method or a place.
const POINTERS: &str = "sha1 sha256 sha512 arn: pk_ argon2 pbkdf2 base64 oauth2 1password";

pub(super) fn find(text: &str) -> impl Iterator<Item = (Range<usize>, Secret)> {
    // Skip a name that is the start of a longer word, such as `tokens`. A flag is the exception,
    // since its value may follow without a space.
    let is_whole = |name: &Match<'_>| {
        name.as_str().contains(" -")
            || !text[name.end()..].starts_with(|c: char| c.is_ascii_lowercase())
    };
    NAME.find_iter(text).filter(is_whole).filter_map(|name| {
        let kind = if PASSWORD.is_match(name.as_str()) { Secret::Password } else { Secret::Key };
        let after = value_after(text, name.range(), kind)
            .map(|value| name.end() + value.start..name.end() + value.end);
        Some((after.or_else(|| value_before(text, name.range()))?, kind))
    })
}

/// Where the secret is in a sentence that ends with its name: "… is the new API key".
fn value_before(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let (before, after) = (&text[..name.start], &text[name.end..]);
    let goes_on = after.trim_start_matches(' ').starts_with(char::is_alphanumeric);
    if !before.ends_with(' ') || (goes_on && !after.starts_with(" for ")) {
        return None;
    }
    let start = (name.start.saturating_sub(REACH)..).find(|&at| text.is_char_boundary(at))?;
    let near = &before[start..];
    let verb = near.rfind(" is the ").max(near.rfind(" as the "))?;
    let value = near[..verb].rsplit([' ', '\n']).next()?;
    let is_secret = near[verb..].matches(' ').count() <= 5
        && value.len() >= 12
        && value.contains(char::is_uppercase)
        && value.contains(char::is_lowercase)
        && !value.contains(['/', ':'])
        && is_random(value)
        && !is_stand_in(value)
        && !is_not_secret(before, &text[name]);
    is_secret.then(|| start + verb - value.len()..start + verb)
}

/// Where the secret is, counted from the end of its name.
fn value_after(text: &str, name: Range<usize>, kind: Secret) -> Option<Range<usize>> {
    let (before, word) = (&text[..name.start], &text[name.clone()]);
    let end =
        (name.end..=text.len().min(name.end + REACH)).rfind(|&end| text.is_char_boundary(end))?;
    // Most values are plain words, which are ruled out without the cost of capture groups.
    let last = GIVEN.find(&text[name.end..end])?.as_str().rsplit(' ').next()?;
    let is_word = last.bytes().all(|byte| byte.is_ascii_alphabetic()) && !is_random(last);
    if is_word || (kind == Secret::Key && is_go_test(last.trim_matches([':', '"', '\'', '`']))) {
        return None;
    }
    let given = GIVEN.captures(&text[name.end..end])?;
    let found = given.name("quoted").or(given.name("value"))?;
    let value = found.as_str().trim_end_matches(['.', ':', ')', ']', '}']);

    let is_flag = word.contains(" -");
    let lead = given.get_match().as_str()[..found.start()].to_ascii_lowercase();
    let is_about =
        lead.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| ABOUT.contains(&word));
    let is_pointer = value.contains("://")
        || (value.starts_with(['~', '.']) && value.contains('/'))
        || (before.ends_with(':') && word == "secret")
        || POINTERS
            .split(' ')
            .any(|start| value.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)));
    if (given.name("joined").is_some() && !is_flag) || is_about || is_pointer || is_stand_in(value)
    {
        return None;
    }

    let has = |is: fn(char) -> bool| value.contains(is);
    let is_mixed = has(|c| c.is_ascii_lowercase()) && has(|c| c.is_ascii_uppercase());
    let is_assigned = given.name("sign").is_some() || is_flag;
    let is_hex = value.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_stated = is_assigned || given.name("verb").is_some_and(|verb| verb.as_str() != ":");
    let is_secret = if kind == Secret::Password {
        // Passwords that people choose are words with a digit, and a capital or a symbol.
        let stem = value.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_numbered = value.len() >= stem.len() + 2 && stem.chars().all(char::is_alphabetic);
        let is_chosen = has(|c| c.is_ascii_digit())
            && has(|c| c.is_ascii_lowercase())
            && !has(|c| "/:(".contains(c))
            && (is_mixed
                || has(|c| "!@#$%^&*".contains(c))
                || lead.contains('=')
                || (is_numbered && is_assigned));
        let is_pin = stem.is_empty() && lead.contains('=') && !lead.contains(char::is_alphabetic);
        (value.len() >= 8 && is_random(value) && (is_stated || !is_hex))
            || (value.len() >= 7 && is_stated && (is_chosen || is_pin))
    } else {
        // Hex digits that merely follow a plain word are a commit or a key's id: "tests pass: …".
        let is_everyday =
            ["pass", "auth"].iter().any(|everyday| word.eq_ignore_ascii_case(everyday));
        let is_hash = is_hex && (is_everyday || !(is_stated || is_qualified(before, word)));
        let shortest = match (is_assigned, is_mixed) {
            (true, true) => 8,
            (true, false) if !is_hex && !has(|c| !c.is_alphanumeric()) => 12,
            _ => 16,
        };
        value.len() >= shortest && is_random(value) && !is_hash && !is_not_secret(before, word)
    };
    is_secret.then(|| found.start()..found.start() + value.len())
}

/// Whether the name can only be that of a secret.
fn is_qualified(before: &str, name: &str) -> bool {
    before.ends_with(['_', '-'])
        || ["secret", "apikey"].iter().any(|word| name.eq_ignore_ascii_case(word))
        || ["api", "access", "secret", "auth", "authorization:"]
            .iter()
            .any(|word| ends_with(before, word))
}

/// Whether the name is the end of another word, as in `monkey`, or names a public value.
fn is_not_secret(before: &str, name: &str) -> bool {
    (name == "key" && before.ends_with(|c: char| c.is_ascii_lowercase()))
        || NOT_SECRET.iter().any(|word| ends_with(before, word))
}

fn ends_with(before: &str, word: &str) -> bool {
    let before = before.strip_suffix([' ', '_', '-', '.']).unwrap_or(before).as_bytes();
    before[before.len().saturating_sub(word.len())..].eq_ignore_ascii_case(word.as_bytes())
}

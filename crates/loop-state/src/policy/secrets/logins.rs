//! A user with a password: in a URL, on a command line, in a sentence, or in HTTP's Basic scheme.

use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use regex::Regex;

use super::value::{is_random, is_stand_in};
use crate::policy::hit::Secret;
use crate::reference::pattern;

/// Whether a login is secret, given the text after it.
type Test = fn(&str, &str) -> bool;

/// Each pattern's group is the login.
static LOGINS: LazyLock<[(Regex, Test, Secret); 7]> = LazyLock::new(|| {
    let url = r"://([^\s/:?\#\x22',\[]*:[^\s@\x22\\]+)@";
    let user = r"https?://([A-Za-z0-9]{32,})@";
    let query = r"[?&;](?i-u:password|passwd|pwd)=([^\s&;\x22'\\]+)";
    let flag = r"(?-u:\B)-(?:[a-zA-Z]{0,4}u|-(?:proxy-)?user|-auth)[\x20=]*['\x22]?([A-Za-z0-9_.@+/-]+:(?:'[^\s']+'|\x22[^\s\x22]+\x22|[^\s\x22'\\`]*))";
    let basic = r"(?-u:\b)(?i-u:basic)\x20+([A-Za-z0-9+/]{8,})";
    let dsn = r":([A-Za-z0-9!\#%&*+^_-]{8,})@(?:tcp|unix)\(";
    let pair = r"(?i-u:login|creds|credentials?)(?::|\x20(?:is|are|with|as))\x20+[A-Za-z0-9_.@-]+(?:\x20/\x20|:)([!\#-&*+.0-9?-Z^_a-z-]{8,})";
    let is_generated: Test = |secret, _| is_random(secret) && !is_stand_in(secret);
    let is_paired: Test = |secret, _| {
        is_random(secret) && !is_stand_in(secret) && secret.contains(char::is_uppercase)
    };
    [
        (pattern(url), is_in_url, Secret::UrlPassword),
        (pattern(user), is_generated, Secret::Token),
        (pattern(dsn), is_generated, Secret::UrlPassword),
        (pattern(pair), is_paired, Secret::Password),
        (pattern(query), |password, _| !is_stand_in(password), Secret::UrlPassword),
        (pattern(flag), is_on_command_line, Secret::Password),
        (pattern(basic), is_encoded, Secret::Password),
    ]
});

/// Passwords that software comes with.
const DEFAULTS: [&str; 12] = [
    "password", "pass", "secret", "admin", "root", "guest", "postgres", "test", "dev", "local",
    "neo4j", "changeit",
];

const LOCAL_HOSTS: [&str; 5] =
    ["localhost", "127.0.0.1", "0.0.0.0", "[::1]", "host.docker.internal"];

pub(super) fn find(text: &str) -> impl Iterator<Item = (Range<usize>, Secret)> {
    LOGINS.iter().flat_map(move |(login, is_secret, kind)| {
        login.captures_iter(text).filter_map(move |found| {
            let (login, after) = (found.get(1)?, &text[found.get_match().end()..]);
            is_secret(login.as_str(), after).then(|| (login.range(), *kind))
        })
    })
}

fn is_encoded(encoded: &str, _after: &str) -> bool {
    let login = decode(encoded).filter(|_| !is_stand_in(encoded)).unwrap_or_default();
    login
        .split_once(':')
        .is_some_and(|(user, password)| !(is_stand_in(password) || is_default(user, password)))
}

fn is_in_url(login: &str, host: &str) -> bool {
    let Some((user, password)) = login.split_once(':') else { return false };
    // The digest of an image, a port, and the path of a Git remote also lie between `:` and `@`.
    let after_port = password.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_port =
        after_port.len() < password.len() && after_port.starts_with(['/', '?', '#', ',', '\'']);
    let is_remote = user.contains('@') && password.contains('/');
    let is_other = is_port || is_remote || host.starts_with("sha256:");
    !(is_other || is_stand_in(password) || is_sample(user, password, host))
}

fn is_on_command_line(login: &str, after: &str) -> bool {
    let Some((user, password)) = login.split_once(':') else { return false };
    let (is_verbatim, password) = (password.starts_with('\''), password.trim_matches(['\'', '"']));
    // An API key may be passed as the user name.
    if password.is_empty() {
        return user.len() >= 16 && is_random(user) && !is_stand_in(user);
    }
    let command: String = after.chars().take(80).collect();
    let is_request = command.contains("://");
    // `-u` also takes a user with a group, a URL, and a branch with its remote name.
    let is_other = (password.starts_with(['/', '$']) && !is_verbatim)
        || password.bytes().all(|byte| byte.is_ascii_digit())
        || (password.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') && !is_request);
    let is_remote = is_request && !LOCAL_HOSTS.iter().any(|host| command.contains(host));
    let is_literal = matches!(user, "user" | "username") && password.starts_with("pass");
    !(is_other || is_stand_in(password) || is_default(user, password) && (is_literal || !is_remote))
}

fn is_default(user: &str, password: &str) -> bool {
    user == password || DEFAULTS.iter().any(|default| password.eq_ignore_ascii_case(default))
}

/// Whether a login is a sample from documentation. `text` starts with its host.
fn is_sample(user: &str, password: &str, text: &str) -> bool {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c));
    let host = text[..end.unwrap_or(text.len())].trim_end_matches('.');
    if LOCAL_HOSTS.contains(&host) || text.starts_with("[::1]") {
        let is_word =
            password.len() <= 16 && password.bytes().all(|byte| byte.is_ascii_lowercase());
        let stem = password.trim_end_matches(|c: char| c.is_ascii_digit() || c == '!');
        return is_word || is_default(user, password) || is_default(user, &stem.replace('0', "o"));
    }
    // A host with no domain is usually a local container.
    let is_near = !host.is_empty() && !host.contains('.');
    let is_literal = matches!(password, "password" | "pass");
    (is_near && (is_literal || user == password || password.ends_with("password")))
        || (is_literal && matches!(user, "user" | "username"))
}

/// The printable text that some Base64 stands for.
fn decode(encoded: &str) -> Option<String> {
    let bytes = STANDARD_NO_PAD.decode(encoded).ok()?;
    String::from_utf8(bytes).ok().filter(|text| !text.contains(char::is_control))
}

//! The built-in kinds of secret. Each has a fixed prefix or frame, so a hash or a UUID is none.

use std::sync::LazyLock;

use regex::Regex;

use super::{Hit, Origin};
use crate::reference::pattern;

static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"  -----BEGIN\s[A-Z0-9\s]{0,24}PRIVATE\sKEY | PuTTY-User-Key-File-[0-9] | AGE-SECRET-KEY-1[0-9A-Z]{20,}
          | ://[^\s/:?\#\x22',\[]*:[^\s@\x22\\]+@(?:sha256:)?
          | [?&;](?i:password|passwd|pwd)=[^\s&;\x22'\\]+
          | (?:(?-u:\b)|_)(?:
              (?:AKIA|ASIA)[0-9A-Z]{16}(?-u:\b)                       # AWS
            | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_[A-Za-z0-9_]{22,}
            | gl(?:pat|rt|dt)-[A-Za-z0-9_-]{20,}                      # GitLab
            | xox[abeprs]-[0-9][A-Za-z0-9-]{9,} | xapp-[0-9]-[A-Za-z0-9-]{20,}
            | hooks\.slack\.com/services/T[A-Z0-9]+/B[A-Z0-9]+/[A-Za-z0-9]{16,}
            | (?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}          # Stripe
            | AIza[A-Za-z0-9_-]{35} | ya29\.[A-Za-z0-9_-]{30,}        # Google
            | sk-(?:(?:ant|proj|svcacct|admin|or)-[A-Za-z0-9_-]{20,}|[A-Za-z0-9]{20,})
            | (?:npm|hf)_[A-Za-z0-9]{30,} | pypi-AgE[A-Za-z0-9_-]{30,}
            | SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{30,}              # SendGrid
            | eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}
            | (?i:bearer)\s[A-Za-z0-9._~+/-]{32,}
          )",
    )
});

/// What people write in place of a password.
static MASKED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:\*+|[xX]{3,}|\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+)|%\w+%|\$?\{.*|<.*>|\[?(?i:redacted)\]?|\.\.\.)$",
    )
});

pub(super) fn find(text: &str) -> impl Iterator<Item = Hit> {
    SECRET.find_iter(text).filter_map(|found| {
        Some(Hit { span: found.range(), origin: Origin::Secret(kind(found.as_str())?) })
    })
}

/// `None` for a match that only looks like a secret.
fn kind(found: &str) -> Option<&'static str> {
    let password = |password| (!MASKED.is_match(password)).then_some("a password in a URL");
    let starts = |starts: &[&str]| {
        starts
            .iter()
            .any(|start| found.trim_start_matches('_').to_ascii_lowercase().starts_with(start))
    };
    if let Some(login) = found.strip_prefix("://") {
        // The digest of an image, a port, and the path of a Git remote also lie between `:` and `@`.
        let (user, rest) = login.strip_suffix('@')?.split_once(':')?;
        let after_port = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_port =
            after_port.len() < rest.len() && after_port.starts_with(['/', '?', '#', ',', '\'']);
        let is_remote = user.contains('@') && rest.contains('/');
        return password(rest).filter(|_| !is_port && !is_remote);
    }
    if starts(&["?", "&", ";"]) {
        return password(found.split_once('=')?.1);
    }
    if starts(&["-----", "putty", "age-"]) {
        return Some("a private key");
    }
    // These two prefixes also start ordinary names, which have no long run of random characters.
    let is_random = |run: &str| {
        run.len() >= 16
            || (run.len() >= 8
                && run.contains(char::is_numeric)
                && run.contains(char::is_uppercase))
    };
    (!starts(&["sk-", "bearer"])
        || found.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random))
    .then_some("an access token")
}

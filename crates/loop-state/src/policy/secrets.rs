//! The built-in kinds of secret. Each has a fixed prefix or frame, so a hash or a UUID is none.

use std::sync::LazyLock;

use regex::Regex;

use super::{Hit, Origin};
use crate::reference::pattern;

static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"  -----BEGIN\s[A-Z0-9\s]{0,24}PRIVATE\sKEY | PuTTY-User-Key-File-[0-9] | AGE-SECRET-KEY-1[0-9A-Z]{20,}
          | ://[^\s/:@?\#]*:[^\s/@?\#]+@
          | (?-u:\b)(?:
              (?:AKIA|ASIA)[0-9A-Z]{16}(?-u:\b)                       # AWS
            | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_[A-Za-z0-9_]{22,}
            | gl(?:pat|rt|dt)-[A-Za-z0-9_-]{20,}                      # GitLab
            | xox[abeprs]-[0-9][A-Za-z0-9-]{9,} | xapp-[0-9]-[A-Za-z0-9-]{20,}
            | hooks\.slack\.com/services/T[A-Z0-9]+/B[A-Z0-9]+/[A-Za-z0-9]{16,}
            | (?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}          # Stripe
            | AIza[A-Za-z0-9_-]{35} | ya29\.[A-Za-z0-9_-]{30,}        # Google
            | sk-(?:(?:ant|proj|svcacct|admin)-[A-Za-z0-9_-]{20,}|[A-Za-z0-9]{20,})
            | (?:npm|hf)_[A-Za-z0-9]{30,} | pypi-AgE[A-Za-z0-9_-]{30,}
            | SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{30,}              # SendGrid
            | eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}
            | Bearer\s[A-Za-z0-9._~+/-]{32,}
          )",
    )
});

/// What people write in a URL in place of the password.
static MASKED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:\*+|[xX]{3,}|\$[A-Z_][A-Z0-9_]*|\$?\{.*\}|<.*>|\[?(?i:redacted)\]?|\.\.\.)$")
});

pub(super) fn find(text: &str) -> impl Iterator<Item = Hit> {
    SECRET.find_iter(text).filter_map(|found| {
        let kind = match found.as_str().strip_prefix("://") {
            Some(login) if MASKED.is_match(login.split_once(':')?.1.trim_end_matches('@')) => {
                return None;
            }
            Some(_) => "a password in a URL",
            None if ["-----", "PuTTY", "AGE-"]
                .iter()
                .any(|start| found.as_str().starts_with(start)) =>
            {
                "a private key"
            }
            None => "an access token",
        };
        Some(Hit { span: found.range(), origin: Origin::Secret(kind) })
    })
}

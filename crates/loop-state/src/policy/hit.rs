//! Restricted content that was found, without the content itself.

use std::fmt;
use std::ops::Range;

/// Restricted content at these bytes of a text.
pub(crate) struct Hit {
    pub(crate) span: Range<usize>,
    pub(crate) origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Origin {
    Secret(Secret),
    /// The number of a restricted source.
    Source(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Secret {
    PrivateKey,
    Token,
    UrlPassword,
    Password,
    Key,
}

impl Hit {
    /// Adds this hit, or extends the last one if both have the same origin and no other value can
    /// lie between them.
    pub(super) fn add_to(self, hits: &mut Vec<Self>, text: &str) {
        let follows = |last: &Self| {
            let gap = text.get(last.span.end..self.span.start).unwrap_or_default();
            gap.chars().all(|c| c.is_alphanumeric() || c == ' ')
                || !gap.contains(|c: char| c.is_alphanumeric() || c == '\n')
        };
        match hits.last_mut() {
            Some(last) if last.origin == self.origin && follows(last) => {
                last.span = last.span.start.min(self.span.start)..self.span.end;
            }
            _ => hits.push(self),
        }
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PrivateKey => "a private key",
            Self::Token => "an access token",
            Self::UrlPassword => "a password in a URL",
            Self::Password => "a password",
            Self::Key => "the value of a key, a secret or a token",
        })
    }
}

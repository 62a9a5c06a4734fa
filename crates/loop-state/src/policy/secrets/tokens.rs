//! Secrets with a recognisable format: private keys, and tokens with a service's prefix.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::value::{is_random, is_stand_in};
use crate::policy::hit::Secret;
use crate::reference::pattern;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?<key>
            -----BEGIN\s[A-Z0-9\s]{0,24}PRIVATE\sKEY | PuTTY-User-Key-File-[0-9] | AGE-SECRET-KEY-1[0-9A-Z]{20,}
          )
          # In JSON, the letter of an escaped line break or tab may touch a token.
          | (?:(?-u:\b)|_|\\[nrt])(?:
            # Shapes that no ordinary name has.
              (?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16}(?-u:\b) | LTAI[A-Za-z0-9]{16,}      # AWS, Alibaba
            | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_[A-Za-z0-9_]{22,}
            | gl(?:pat|rt|dt|ptt|cbt|oas|ft)-[A-Za-z0-9_-]{20,}                       # GitLab
            | xox[abceprs]-[0-9][A-Za-z0-9-]{9,} | xapp-[0-9]-[A-Za-z0-9-]{20,}       # Slack
            | (?:[sr]k_(?:live|test|prod)|whsec)_[A-Za-z0-9]{16,}                     # Stripe
            | AIza[A-Za-z0-9_-]{35} | ya29\.[A-Za-z0-9_.-]{30,}                       # Google
            | (?:npm|hf)_[A-Za-z0-9]{30,} | pypi-Ag[A-Za-z0-9_-]{30,}
            | oy2[a-z0-9]{43} | cio[A-Za-z0-9]{32}(?-u:\b)                            # NuGet, crates.io
            | SG\.[A-Za-z0-9_-]{20,32}\.[A-Za-z0-9_-]{30,}                            # SendGrid
            | (?:SK|key-|dapi)[0-9a-f]{32}(?-u:\b)                                    # Twilio, Mailgun, Databricks
            | [0-9a-f]{32}-us[0-9]                                                    # Mailchimp
            | (?:bot)?[0-9]{8,10}:AA[A-Za-z0-9_-]{30,}                                # Telegram
            | [MNO][A-Za-z0-9]{23,27}\.[A-Za-z0-9_-]{6}\.[A-Za-z0-9_-]{27,}           # Discord
            | pat[A-Za-z0-9]{14}\.[0-9a-f]{32,}                                       # Airtable
            | [A-Za-z0-9]{3}[78]Q~[A-Za-z0-9_~.-]{30,}                                # Microsoft Entra
            # Prefixes that may also start a name, so that the rest must be random.
            | (?:
                sk[-_] | (?:gsk|r8|pcsk|lsv2)_ | (?:xai|pplx|nvapi|tvly)- | ABSK      # model providers
              | do[opr]_v1_ | (?:nfp|vcp|fo1|fm2|rnd|sbp|sb_secret|cfut|pscale_[a-z]+)_ | (?:HRKU|GOCSPX|tskey)- | 1//0 | sha256~   # hosting
              | hv[sbr]\. | dp\.(?:pt|st|sa|ct)\. | ops_eyJ | atlasv1\. | pul-        # vaults and provisioning
              | (?:dckr_[po]at|rubygems|CLOJARS|CCIPAT|bk[ua]a|sq[apu]|pnu)_ | AKCp | cmVmdGtu | GR1348941   # builds and registries
              | (?:glsa|glc|sntry[su]|phx)_ | NR(?:AK|AA|II)- | dt0[cs]01\. | eyJrIjoi           # monitoring
              | (?:shp(?:at|ss|ca|pa))_ | sq0(?:atp|csp)- | EAA[A-Za-z] | FLWSECK- | access_token\$production\$   # shops and payments
              | (?:lin_api|lin_oauth|ntn|figd)_ | AT(?:ATT|CTT|BB) | (?:PMAK|CFPAT|xkeysib|pat-(?:na|eu)[0-9])- | s[kl]\.   # office tools
              | hooks\.slack\.com/[a-z]+/ | discord(?:app)?\.com/api/webhooks/[0-9]+/ | webhook\.office\.com/webhookb2/
              | APA91b | (?i-u:bearer|ssws)\x20
              )(?<rest>[A-Za-z0-9_.~+/=-]{16,})
            # The convention of most newer services: a short name, and a long random body.
            | (?<service>[a-z]{2,8})_(?:[A-Za-z0-9]{2,16}_){0,3}(?<body>[A-Za-z0-9]{24,})
          )",
    )
});

/// This is separate from `TOKEN`, where each long match that failed would be attempted again.
static JWT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:(?-u:\b)|_|\\[nrt])eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}")
});

/// Such prefixes mark keys that are meant to be published.
const PUBLIC: [&str; 3] = ["pk", "phc", "pub"];

pub(super) fn find(text: &str) -> impl Iterator<Item = (Range<usize>, Secret)> {
    let jwts = JWT.find_iter(text).filter(|found| !is_stand_in(found.as_str()));
    let tokens =
        TOKEN.find_iter(text).filter_map(|found| Some((found.range(), kind(found.as_str())?)));
    tokens.chain(jwts.map(|found| (found.range(), Secret::Token)))
}

/// `None` for a match that only looks like a secret.
fn kind(found: &str) -> Option<Secret> {
    let parts = TOKEN.captures(found)?;
    if parts.name("key").is_some() {
        return Some(Secret::PrivateKey);
    }
    let is_token = match (parts.name("rest"), parts.name("body")) {
        (Some(rest), _) => {
            let mut runs = rest.as_str().split(|c: char| !c.is_ascii_alphanumeric());
            is_random(rest.as_str())
                || runs.any(|run| {
                    run.len() >= 20 && !is_name(run) || run.len() >= 12 && is_random(run)
                })
        }
        // The ids of objects follow the same convention, and are shorter or are hashes.
        (None, Some(body)) => {
            found.len() >= 35
                && !PUBLIC.contains(&&parts["service"])
                && is_random(body.as_str())
                && !body.as_str().bytes().all(|byte| byte.is_ascii_hexdigit())
                && body.as_str().contains(char::is_uppercase)
                && body.as_str().contains(char::is_lowercase)
        }
        (None, None) => true,
    };
    (is_token && !is_stand_in(found)).then_some(Secret::Token)
}

/// Whether a run is words that are joined by their capitals, as in `RotationPolicyForStaging`.
fn is_name(run: &str) -> bool {
    let mut words = run.split(|c: char| !c.is_ascii_lowercase()).skip(1).peekable();
    words.peek().is_some() && words.all(|word| !word.is_empty())
}

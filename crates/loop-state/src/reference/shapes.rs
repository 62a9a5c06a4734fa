//! Words that are a reference by their shape alone.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use super::word::is_in;
use crate::claims::is_placeholder;

static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:
          # A URL, a host name with a path, or a DOI.
            [A-Za-z][A-Za-z0-9+.-]*://.+
          | (?:[a-z0-9-]+\.)+(?:com|org|net|io|dev|app|ai|co|internal|local)/.+ | (?:[a-z0-9-]+\.){2,}[a-z]{2,}/.+
          | 10\.[0-9]{4,}/.+
          # A path that has a root and a folder, an extension, a closing slash, a usual first folder or a number.
          | (?:\.{1,2}|~|[A-Za-z]:|[/\\].+)[/\\].*\pL.* | /.*\pL.*[/.].+
          | .*\pL.*[/\\].*\.[A-Za-z][A-Za-z0-9]{0,7}(?:[:\#].+)?
          | [\pL.][\w.-]+/(?:.+/)?
          | (?:src|docs?|tests?|crates|lib|bin|etc|logs?|reports?|artifacts|scripts|tools|target|packages|apps|services
              |pkg|cmd|charts|modules|terraform|config|hooks|ops|infra|deploy|refs|origin|feature|feat|fix|hotfix|release|\.\w+)/.*\pL.*
          | [a-z]+/.+/.*[a-z][_-][a-z].*
          | [\pL_.-]{2,}/(?:.*[/_-])?[0-9]{2}.* | [a-z]/[0-9]{4,}
          # A file name with joined words or a usual extension, or a usual one that has none.
          | \w+[_-][\w.-]*\w\.[a-z][a-z0-9]{2,9}
          | [\w.-]*\w\.(?:md|rst|txt|log|out|jsonl?|ya?ml|toml|lock|ini|cfg|conf|mod|sum|xml|html|csv|tsv|parquet|pdf|png
              |jpe?g|svg|mp4|zip|gz|diff|patch|sarif|har|ipynb|docx|xlsx|sql|sh|ps1|rs|py|go|tsx?|m?jsx?|vue|java|kt|gradle
              |scala|cs|swift|dart|php|rb|exs?|c|h|cc|cpp|proto|css|tf|tfvars|nix|lua|bazel|properties|tar|tgz|zst|pcap)(?:[:\#].+)?
          | (?:.*/)?(?:(?:Make|Docker|Container|Jenkins|Gem|Rake|Proc|Vagrant|Just|Pip|Pod|Brew|Caddy|Task|Tilt|Earth)file
              |README|CHANGELOG|LICEN[CS]E|NOTICE|CODEOWNERS|OWNERS|MAINTAINERS|CONTRIBUTING
              |\.[a-z]+(?:ignore|rc|config|attributes|modules)|\.env)(?:[.:\#].+)?
          # The name of a test.
          | test(?:_[a-z0-9]+){2,} | [\w.]+(?:Tests?|Spec)[.\#]\w+
          # `scheme:id`.
          | [A-Za-z][\w.+-]+::?[\w\#/].*
          # An issue, or a pull or merge request.
          | [\w./-]*\#[0-9]+ | [\w./-]*![0-9]+
          # A repository at a commit, or a tag with its version.
          | .+@[[:xdigit:]]{7,64} | [a-z@][a-z/_-]*[/@-]v?[0-9]+\.[0-9]+\.[0-9].*
          # A UUID or a ULID.
          | [[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12} | 0[0-9A-HJKMNP-TV-Z]{25}
          # A ticket or an advisory.
          | [A-Z][A-Z0-9]+(?:-[A-Z0-9]+)*-[A-Z]{0,2}[0-9][A-Z0-9]* | [A-Z]{2,}[0-9]{5,} | (?:PR|MR|CL)[0-9]+ | GHSA(?:-[a-z0-9]{4}){3}
          # A review or a revision in Phabricator, Subversion or Gerrit.
          | [DT][0-9]{3,} | r[0-9]{3,} | I[0-9a-f]{8,}
          # A record id.
          | (?:task|run|loop|graph|flow|exec|audit)_[a-z0-9_]+
          | [A-Za-z]{2,}(?:[-_][A-Za-z]+)*[-_][0-9]{3,}(?:[-_][0-9A-Za-z]+)*
          | (?:build|run|job|pr|issue|gh)[-_][0-9]+
          # A name with a date or a serial number.
          | [a-z][a-z_-]*[_-]20[0-9]{2}-[0-9]{2}-[0-9]{2}.* | [0-9]{4,}(?:_[a-z]+){2,}
          # An id whose letters and digits take turns.
          | (?:[a-z]+[-_])*[A-Za-z]+[0-9]+[A-Za-z]+[0-9][0-9A-Za-z/]{2,} | (?:[a-z]+[-_])+[0-9]+[A-Za-z]+[0-9][0-9A-Za-z]{3,}
          | [a-z]+(?:-[a-z0-9]+)+-[a-z]*[0-9]+[a-z]+[0-9][a-z0-9]+
        )$",
    )
});

/// Words that have one of those shapes, and still point at nothing.
static LOOKALIKE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:
          # A label with a word or a figure.
            (?i-u:status|state|results?|outcome|verdict|confidence|score|coverage|quality|rating|risk|priority|severity
                |evidence|proof|reason|progress|self|todo|done|verified|checked|passed|failed|tests?|checks?|errors|failures|warnings|exit
                |exit_?code|rc|attempts?|retries|step|localhost):(?:[\pL_-]+|[0-9.]{1,4})
          | \p{Lu}\p{Ll}+:\pL+ | [^:]+:(?:[0-9.]+(?:%|[kmM]?[sBx]|min|[mhk])|[0-9]+/[0-9]+|[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?)
          | [a-z]+/[0-9]+m?s
          # A standard, a model, a date, a rank or a figure.
          | (?i-u:utf|sha|iso|aes|rsa|tls|http|ipv|base|soc|wcag|ecma|ieee|fips|nist|pci-dss|crc|latin|oauth|covid
                |gpt|claude|llama|utc|gmt|q[1-4]|fy|p[0-9]+)[-/][0-9][0-9A-Za-z.-]*
          | (?i-u:step|phase|attempt|try|round|iteration|tier|level|day|week|python|java|node)[-_\#][0-9]{1,2}
          | (?:(?i-u:top|error|status)|sub|mid|pre|post|under|over|all|early|late|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-[0-9]{2,4}
          # A library, or a name that stands for any file or address.
          | (?i-u:node|vue|next|nuxt|react|three|chart|express|d3)\.js | console\.log
          | (?:some/)?(?:file|filename|example)\.[a-z]+ | https?://[a-z]+
        )$
        # A template that was not filled in.
        | (?i-u:(?:path|link|url)[/\\_-]to[/\\_-] | \byour[_-] | \bxxx+\b | \bnnn+\b | yyyy | placeholder | [_-]here\b | \bfoo[/.]
            | [/:\#-](?:todo|tbd|n/a)$ | /\.\.\./ ) | … | [/_](?:ID|NUMBER|SHA|OWNER|REPO)(?:/|$) | [A-Z]-0+$ | ^0{8}-0{4}
        # A sample address, unless it has a number of its own.
        | (?:^|//)(?:(?:www\.)?example\.(?:com|org|net) | localhost(?::[0-9]+)? | [a-z.]+/(?:owner|org|user|username)/repo)
            (?:/[^0-9]*(?:123(?:45?)?)?)?$",
    )
});

/// Words with which a loop judges its own work. After a label, as in `ci:green`, they are not ids.
const VERDICTS: &str = "ok okay done pass passed passes passing good fine yes no true false success \
    successful successfully succeeded approved complete completed finished verified validated \
    confirmed resolved fixed clean works working green healthy ready high all none is was looks \
    as expected manual manually self agent lgtm pending later well normally correctly cleanly";

const FAILURES: &str = "fail fails failed failing failure red skipped denied";

/// Generic words for the work. Combined only with each other or with verdicts, they name nothing:
/// `task_complete`, `tests/lint/build`.
const WORK: &str = "task run loop graph flow exec audit status result test tests check checks lint \
    linter build ci docs code fix script command deploy release verify id linting typecheck comments metrics";

/// After these, one plain word is an id, as in `branch:main`. After any other it is an opinion.
const SCHEMES: &str = "audit note memory media doc docs wiki page file log task run loop graph flow \
    ticket issue tag branch ref git job slack channel";

pub(super) fn has_reference_shape(word: &str) -> bool {
    // Most words are plain lower case, and can skip the patterns.
    let is_plain = word.chars().skip(1).all(char::is_lowercase);
    if is_plain && !word.starts_with('.') && !word.ends_with("file") {
        return false;
    }
    let lacks_id = word.split_once(':').is_some_and(|(_, id)| is_placeholder(id));
    is_go_test(word)
        || (SHAPE.is_match(word)
            && !LOOKALIKE.is_match(word)
            && !is_self_assessment(word)
            && !lacks_id)
}

/// Whether a word is the name of a Go test, benchmark or fuzz target, perhaps with a subtest.
pub(crate) fn is_go_test(word: &str) -> bool {
    let name = ["Test", "Benchmark", "Fuzz"].iter().find_map(|prefix| word.strip_prefix(prefix));
    let Some(name) = name.and_then(|name| name.split('/').next()) else { return false };
    name.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && !is_in("ok pass passed failed _", name)
}

/// Whether a text says only how the work went, as `passed` and `all tests green` do.
pub(crate) fn is_verdict(text: &str) -> bool {
    // Do not split at a slash or a dot, since any words can form a path.
    let pieces = || {
        text.split(|c: char| !c.is_alphanumeric() && !"/.".contains(c))
            .filter(|piece| !piece.is_empty())
    };
    let is_result = |piece| is_in(VERDICTS, piece) || is_in(FAILURES, piece);
    let is_count = |piece: &str| piece.len() <= 2 && piece.parse::<u8>().is_ok();
    pieces().any(is_result)
        && pieces().all(|piece| is_result(piece) || is_in(WORK, piece) || is_count(piece))
}

/// Whether a word only says how the work went.
fn is_self_assessment(word: &str) -> bool {
    let pieces = |text| str::split(text, ['_', '-', ':', '/']);
    let is_verdict = |piece| is_in(VERDICTS, piece);
    let is_count = |piece: &str| piece.len() <= 2 && piece.parse::<u8>().is_ok();
    let has_verdict = pieces(word).any(is_verdict);
    if pieces(word)
        .all(|piece| is_verdict(piece) || is_in(WORK, piece) || has_verdict && is_count(piece))
    {
        return true;
    }
    // Without a digit, a capital or a path in it, an id is known only by its words.
    if !word.bytes().all(|byte| byte.is_ascii_lowercase() || b"_-:".contains(&byte))
        || word.contains("::")
    {
        return word.split_once(':').is_some_and(|(_, id)| pieces(id).all(is_verdict));
    }
    let Some((kind, id)) = word.split_once(':').or(word.split_once('_')) else { return false };
    let is_single = pieces(id).count() == 1;
    let is_named =
        if word.contains(':') { is_in(SCHEMES, kind) } else { !is_in("run exec audit", kind) };
    (is_single && !is_named) || pieces(id).take(1).chain(pieces(id).next_back()).any(is_verdict)
}

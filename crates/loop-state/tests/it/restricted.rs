use loop_state::{Sensitivity, Source};
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

const NOTE: &str = "Time-outs on the Arm runner come from its cold cache";

fn is_restricted(policy: &Policy, note: &str) -> bool {
    let findings = check(
        Checker::new().policy(policy),
        &good_with(NOTE, &serde_json::to_string(note).unwrap()),
    );
    match &*places(&findings) {
        "" => false,
        "restricted_content /lessons_learned/0/note" => true,
        other => panic!("{note}: {other}"),
    }
}

/// The samples are model-labelled. They are put together here, so that no scanner finds a secret
/// in the repository.
#[test]
fn secrets_are_told_from_their_lookalikes() {
    let mixed = |length| "aB3dE5gH7j".chars().cycle().take(length).collect::<String>();
    let mut secrets = vec![
        format!("AKIA{}", mixed(16).to_uppercase()),
        format!("ASIA{}", mixed(16).to_uppercase()),
        format!("SG.{}.{}", mixed(22), mixed(43)),
        format!("eyJ{0}.eyJ{0}.{0}", mixed(20)),
        format!("https://hooks.slack.com/{}/T0AB/B0CD/{}", "services", mixed(24)),
    ];
    for kind in ["", "RSA ", "OPENSSH ", "PGP "] {
        secrets.push(format!("-----BEGIN {kind}PRIVATE {}-----\n{}", "KEY", mixed(64)));
    }
    for start in [
        "postgres://app:",
        "redis://:",
        "https://me:$",
        "smtp://me@example.org:",
        "amqp://app:a/b#c?",
    ] {
        secrets.push(format!("{start}{}@db.example.org/x", mixed(8)));
    }
    for (prefix, length) in [
        ("ghp_", 36),
        ("gho_", 36),
        ("github_pat_", 82),
        ("glpat-", 20),
        ("xoxb-12-", 24),
        ("sk_live_", 24),
        ("AIza", 35),
        ("sk-", 48),
        ("sk-proj-", 48),
        ("sk-ant-api03-", 80),
        ("npm_", 36),
        ("hf_", 34),
        ("GH_TOKEN_ghp_", 36),
        ("sk-or-v1-", 64),
        ("bearer ", 40),
        ("jdbc:postgresql://h/db?user=a&password=", 9),
        ("Authorization: Bearer ", 40),
    ] {
        secrets.push(format!("Use {prefix}{}.", mixed(length)));
    }
    let harmless = [
        "9fceb02d0ae598e95dc970b74767f19372d61af8",
        "550e8400-e29b-41d4-a716-446655440000",
        "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "-----BEGIN PUBLIC KEY-----",
        "-----BEGIN CERTIFICATE-----",
        "Rotate the private key and the API token",
        "The password policy changed",
        "Tokens start with ghp_ or sk-",
        "task-0123456789abcdefghijklmnop",
        "risk-assessment-for-the-december-release",
        "sk-learn-upgrade-for-the-ranking-service",
        "https://ci.example.org:8443/runs/9917",
        "https://example.org:8443?to=me@example.org",
        "ssh://git@example.org:22/repo.git",
        "git@example.org:acme/widgets.git",
        "postgres://app:***@db.example.org",
        "postgres://app:${DB_PASSWORD}@db.example.org",
        "postgres://app:<password>@db.example.org",
        "docker://alpine:3.20@sha256:9f86d081884c7d659a2feaa0c55ad015",
        "https://example.org:8443/people/@ana",
        "https://[::1]:8443/people/@ana",
        "ssh://git@example.org:acme/widgets.git@v1",
        "https://me:$token@example.org and https://me:%PASSWORD%@example.org",
        "jdbc:postgresql://h/db?user=a&password=${DB_PASSWORD}",
        "sk-admin-dashboard-filter-rework",
        "Bearer docs/auth/token-handling-guidelines.md",
        "ASIA PACIFIC REGION",
        "npm_config_registry is unset",
        "Send a Bearer token with each request",
    ];
    for secret in &secrets {
        assert!(is_restricted(&Policy::default(), secret), "{secret}");
    }
    for text in harmless {
        assert!(!is_restricted(&Policy::default(), text), "{text}");
    }
}

#[test]
fn a_random_value_is_found_wherever_its_name_stands() {
    let value = ["q7Lm", "2Xv9", "Kd4R", "t8Wz"].concat();
    for (form, restricted) in [
        ("db password (staging): VALUE", true),
        ("API key → VALUE", true),
        ("api key - VALUE", true),
        ("The password for admin@acme.io is VALUE", true),
        ("VALUE is the new API key", true),
        ("Use VALUE as the password for staging", true),
        ("DB_PASSWORD_PROD_EU=VALUE", true),
        ("secretValue: VALUE", true),
        ("password = b'VALUE'", true),
        ("dbpass=VALUE", true),
        ("login: bob / VALUE", true),
        ("bob:VALUE@tcp(db:3306)/shop", true),
        ("secretName: VALUE", false),
        ("VALUE is the cache key", false),
        ("VALUE is the key id", false),
        ("The key commit is VALUE", false),
        ("password_changed_at=1766000123", false),
        ("password=Argon2id", false),
        ("https://oauth2:GITLAB_TOKEN@gitlab.com/acme", false),
        ("mysql://root:Passw0rd@127.0.0.1", false),
    ] {
        let note = form.replace("VALUE", &value);
        assert_eq!(is_restricted(&Policy::default(), &note), restricted, "{form}");
    }
}

#[test]
fn an_owner_is_told_by_the_shape_of_its_words() {
    let is_refused = |owner: &str| {
        let findings = check(Checker::new(), &good_with("release manager", owner));
        findings.iter().any(|found| found.code == Code::MissingOwner)
    };
    for nobody in ["unclaimed", "to be named", "the triage loop", "GPT-4o", "无负责人", "ＴＢＤ"]
    {
        assert!(is_refused(nobody), "{nobody}");
    }
    for owner in ["Ingen Berg", "Unknown Pleasures team", "loop maintainers", "本田"] {
        assert!(!is_refused(owner), "{owner}");
    }
}

#[test]
fn terms_and_passages_are_found_whatever_their_case_spacing_and_punctuation() {
    let source = |id: &str, sensitivity| Source::new(id.parse().unwrap(), sensitivity);
    let policy = Policy::new([
        source("project-nightjar-plan", Sensitivity::Internal)
            .term("Project Nightjar")
            .term("cat")
            .term("Straße Über")
            .term("夜鷹"),
        source("memo", Sensitivity::Regulated)
            .text("We don't plan to close the Leeds office, before May of next year."),
        source("site", Sensitivity::Public).term("welcome"),
    ])
    .unwrap();
    for (note, restricted) in [
        ("PROJECT   night-jar!", true),
        ("see myProjectNightjar2", true),
        ("Project\nNight\u{200b}jars", true),
        ("STRASSE U\u{308}BER", true),
        ("これは夜鷹です", true),
        ("plan to CLOSE the\nLeeds office before May", true),
        ("we dont plan to close the leeds", true),
        ("plan to close the Leeds office before June", false),
        ("concatenate the catalogue", false),
        ("A project about a nightjar", false),
        ("See project-nightjar-plan and memo", false),
        ("welcome", false),
    ] {
        assert_eq!(is_restricted(&policy, note), restricted, "{note}");
    }
}

#[test]
fn a_faulty_policy_is_refused_with_its_line_and_without_its_terms() {
    for (source, detail) in [
        ("sensitivity: secret\n    terms: [Hush]", "sensitivity"),
        ("terms: Hush\n    sensitivity: internal", "terms"),
        ("term: [Hush]\n    sensitivity: internal", "terms"),
        ("keywords: [Hush]\n    sensitivity: internal", "terms"),
        ("terms: [Hush, '--']\n    sensitivity: internal", "terms"),
    ] {
        let error =
            Policy::parse(&format!("sources:\n  - id: a\n    {source}\n"), |_| unreachable!())
                .unwrap_err();
        assert_eq!(
            (error.code(), error.detail(), error.position().unwrap().0),
            (Code::InvalidPolicy, detail, 3)
        );
        assert!(!error.to_string().contains("Hush"));
    }
}

#[test]
fn the_pointer_stops_at_the_parent_of_a_restricted_key() {
    let text = good_with(
        "      owner:",
        "      project_nightjar: {deep: [Project Nightjar]}\n      owner:",
    );
    assert_eq!(
        places(&check(Checker::new().policy(&sample_policy()), &text)),
        "unknown_field /escalated/0, restricted_content /escalated/0, restricted_content /escalated/0",
    );
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn restricted_text_is_always_found_and_never_repeated(
        spelling in select(&["Project Nightjar", "project_nightjar", r"Project N\u0069ghtjar", r"\x50roject\tNightjar"][..]),
        form in 0..6_usize,
        line in 1..26_usize,
        breakage in select(&["", "", "", "\t", "\"", ": : ["][..]),
    ) {
        let good = fixture("good.yaml");
        let mut lines: Vec<_> = good.lines().map(String::from).collect();
        let indent = " ".repeat(lines[line].len() - lines[line].trim_start().len());
        let key = lines[line].split_once(": ").map_or(format!("{indent}note"), |(key, _)| key.into());
        lines[line] = match form {
            0 => format!("{key}: \"{spelling}\"{breakage}"),
            1 => format!("{key}: [{{\"{spelling}\": \"{spelling}\"}}]{breakage}"),
            2 => format!("{indent}\"{spelling}\": 1{breakage}\n{}", lines[line]),
            3 => format!("{indent}\"{spelling}\": 1\n{indent}\"{spelling}\": 2"),
            4 => format!("{key}: *project_nightjar"),
            _ => format!("{}{breakage} # Project Nightjar", lines[line]),
        };
        let (policy, good) = (sample_policy(), Document::parse(&good).unwrap());
        let said = match Document::parse(&lines.join("\n")) {
            Err(error) => format!("{error:?}"),
            Ok(record) => {
                let checker = Checker::new().policy(&policy);
                let findings = checker.previous(&good).check(&record);
                prop_assert!(findings.iter().any(|found| found.code == Code::RestrictedContent));
                format!("{findings:?} {:?} {:?} {record:?}", checker.previous(&record).check(&good), record.brief(&policy))
            }
        };
        prop_assert!(!said.to_lowercase().contains("ghtjar"), "{said}");
    }
}

#[test]
fn a_url_and_an_address_in_two_values_are_no_password() {
    for url in ["https://status.example.org", "https://status.example.org:8443"] {
        let text = good_with("Rotating it cannot be undone", url)
            .replace("release manager", "ana@example.org");
        let minified =
            serde_json::to_string(&text.parse::<loop_state::LoopState>().unwrap()).unwrap();
        assert_eq!(check(Checker::new(), &minified), []);
    }
}

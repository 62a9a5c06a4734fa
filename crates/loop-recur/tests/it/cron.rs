//! What sets the dialects of cron apart.

use loop_recur::Dialect::{Aws, Node, Quartz, Spring, Unix};
use loop_recur::jiff::civil::date;
use loop_recur::{Cron, Dialect, Recurrence};

use crate::{days, times};

fn cron(expression: &str, dialect: Dialect) -> Recurrence {
    Recurrence::builder().cron(Cron::parse(expression, dialect).unwrap()).build().unwrap()
}

#[test]
fn days_in_2026() {
    // 1 August 2026 is a Saturday, and 31 May is a Sunday.
    for (expression, dialect, expected) in [
        ("0 9 1W 8 *", Unix, &["2026-08-03"][..]),
        ("0 9 15W 8,11 *", Unix, &["2026-08-14", "2026-11-16"]),
        ("0 9 31W 4,5 *", Unix, &["2026-05-29"]),
        ("0 9 LW 1,5,6 *", Unix, &["2026-01-30", "2026-05-29", "2026-06-30"]),
        ("0 9 L-3 2 *", Unix, &["2026-02-25"]),
        ("0 0 9 L-1W 5 ?", Quartz, &["2026-05-29"]),
        ("0 0 9 ? 6 6#3", Quartz, &["2026-06-19"]),
        ("0 0 9 * 6 6#3", Node, &["2026-06-20"]),
        ("cron(0 9 ? 6 1L *)", Aws, &["2026-06-28"]),
        ("0 0 9 13 * FRI", Spring, &["2026-02-13", "2026-03-13", "2026-11-13"]),
        ("0 0 9 13 6 FRI#1", Node, &["2026-06-05", "2026-06-13"]),
        ("@yearly", Quartz, &["2026-01-01"]),
    ] {
        let year = cron(expression, dialect).between(date(2026, 1, 1), date(2027, 1, 1));
        assert_eq!(days(year), expected, "{expression}");
    }
}

#[test]
fn a_list_of_years_ends_in_both_directions() {
    let twice = cron("5 0 9 1 1 ? 2027,2030", Quartz);
    let expected = ["2027-01-01T09:00:05+00:00", "2030-01-01T09:00:05+00:00"];
    assert_eq!(times(&twice), expected);
    assert_eq!(times(twice.iter().rev()), [expected[1], expected[0]]);
    assert!(twice.is_finite());
    assert!(!cron("5 0 9 1 1 ? *", Quartz).is_finite());
}

#[test]
fn a_cron_with_no_start_begins_in_1970() {
    assert_eq!(days(cron("@yearly", Unix))[0], "1970-01-01");
}

#[test]
fn refusals_name_their_cause() {
    for (expression, dialect, cause) in [
        ("0 15 10 ? * 6#3", Unix, "node, spring, quartz or aws"),
        ("0 9 * * *", Quartz, "six or seven fields"),
        ("0 0 9 * * *", Quartz, "must be `?`"),
        ("0 9 ? * ? *", Aws, "must be `?`"),
        ("0 0 9 ? * 0", Quartz, "from 1 to 7"),
        ("60 0 9 * * *", Node, "second"),
        ("0 9 * * ? 1969", Aws, "year"),
        ("0 9 1-5W * *", Unix, "day of month"),
        ("0 9 L-31 * *", Unix, "day of month"),
        ("0 0 9 29 2 ? 2027", Quartz, "never fire"),
    ] {
        let message = Cron::parse(expression, dialect).unwrap_err().to_string();
        assert!(message.contains(cause), "{expression}: {message}");
    }
    assert!("vixie".parse::<Dialect>().unwrap_err().message().contains("quartz"));
}

//! Random recurrences. Their times cluster around the clock changes of 2026.

use loop_recur::jiff::civil::{DateTime, date};
use loop_recur::{Cron, Dialect, Moment, Recurrence, Rule};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

const ZONES: [&str; 6] = [
    "UTC",
    "America/New_York",
    "Europe/Berlin",
    "Australia/Lord_Howe",
    "America/Santiago",
    "-03:30",
];

const PATTERNS: [&str; 17] = [
    "MINUTELY;BYMINUTE=0,30;BYHOUR=1,2,3",
    "HOURLY",
    "DAILY",
    "DAILY;BYHOUR=1,2,3;BYMINUTE=0,30",
    "WEEKLY",
    "WEEKLY;BYDAY=MO,SU;WKST=SU",
    "WEEKLY;BYDAY=TU,FR,SU;BYSETPOS=2",
    "MONTHLY",
    "MONTHLY;BYMONTHDAY=1,-1",
    "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1,-1",
    "MONTHLY;RSCALE=GREGORIAN;SKIP=BACKWARD",
    "MONTHLY;RSCALE=GREGORIAN;SKIP=FORWARD",
    "MONTHLY;RSCALE=GREGORIAN;SKIP=FORWARD;BYMONTHDAY=1,31",
    "YEARLY",
    "YEARLY;BYMONTH=2,4;BYMONTHDAY=30;RSCALE=GREGORIAN;SKIP=FORWARD",
    "YEARLY;BYWEEKNO=1,44",
    "YEARLY;BYMONTH=3,11;BYDAY=1SU,2SU",
];

pub(crate) fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}

pub(crate) fn time() -> impl Strategy<Value = DateTime> {
    let day =
        select(vec![(1, 31), (3, 7), (3, 8), (3, 29), (4, 5), (9, 6), (10, 4), (10, 25), (11, 1)]);
    (day, select(vec![0, 1, 2, 3, 5, 6, 23]), select(vec![0, 30]))
        .prop_map(|((month, day), hour, minute)| date(2026, month, day).at(hour, minute, 0, 0))
}

fn moment() -> impl Strategy<Value = Moment> {
    prop_oneof![
        1 => time().prop_map(|time| Moment::Date(time.date())),
        4 => time().prop_map(Moment::Local),
        2 => time().prop_map(Moment::Utc),
    ]
}

/// A rule that ends, so that a test can list all of it.
fn rule() -> impl Strategy<Value = Rule> {
    let end = prop_oneof![
        (1..60).prop_map(|count| format!("COUNT={count}")),
        moment().prop_map(|until| format!("COUNT=300;UNTIL={until}")),
    ];
    (select(&PATTERNS[..]), select(vec![1, 1, 2, 5]), end).prop_map(|(pattern, interval, end)| {
        format!("FREQ={pattern};INTERVAL={interval};{end}").parse().unwrap()
    })
}

fn cron() -> impl Strategy<Value = Cron> {
    let fields = select(vec!["30 2 ? * SUN", "*/30 1-3 1,8 * ?", "15,45 0-2,23 ? * SAT,SUN"]);
    (fields, select(Dialect::ALL)).prop_map(|(fields, dialect)| {
        let layouts = [fields.into(), format!("0 {fields}"), format!("{fields} *")];
        layouts.iter().find_map(|it| Cron::parse(it, dialect).ok()).unwrap()
    })
}

pub(crate) fn recurrence() -> impl Strategy<Value = Recurrence> {
    let rules = (vec(rule(), 0..3), prop_oneof![3 => Just(vec![]), 1 => vec(rule(), 1..3)]);
    let cron = proptest::option::weighted(0.25, cron());
    let dates = (vec(moment(), 0..3), vec(moment(), 0..4));
    let options = (select(&ZONES[..]), any::<bool>(), any::<bool>());
    (moment(), rules, cron, dates, options).prop_filter_map(
        "an all-day series takes no rule under a day",
        |(start, (rules, exrules), cron, (rdates, exdates), (zone, is_floating, always))| {
            let builder =
                Recurrence::builder().zone(zone).start(start).rdates(rdates).exdates(exdates);
            let builder = builder.floating(is_floating).start_always_occurs(always);
            let builder = match cron {
                Some(cron) => builder.cron(cron).end(Some(date(2026, 12, 1).into())),
                None => builder.rules(rules).exrules(exrules),
            };
            builder.build().ok()
        },
    )
}

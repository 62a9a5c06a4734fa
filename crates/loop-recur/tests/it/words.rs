//! Recurrences in English.

use crate::parse;

#[test]
fn rules() {
    for (rule, words) in [
        ("MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", "Every month on the last weekday"),
        ("MONTHLY;BYDAY=TU;BYSETPOS=2", "Every month on the 2nd Tuesday"),
        ("WEEKLY;BYDAY=MO,TU,WE,TH,FR", "Every weekday"),
        ("WEEKLY;INTERVAL=2;BYDAY=MO,TU,WE,TH,FR", "Every 2 weeks on Monday to Friday"),
        ("YEARLY;BYMONTH=12;BYMONTHDAY=25", "Every year on 25 December"),
        ("MONTHLY;BYDAY=FR;BYMONTHDAY=13", "Every month on Friday the 13th"),
        ("YEARLY;BYMONTH=3;BYDAY=SA,SU;BYSETPOS=1", "Every year on the 1st weekend day in March"),
        (
            "YEARLY;BYMONTH=3,4;BYDAY=SA;BYSETPOS=1",
            "Every year on Saturday in March and April, but only the 1st of these in each year",
        ),
        (
            "MONTHLY;RSCALE=GREGORIAN;SKIP=FORWARD",
            "Every month on the 31st, or the day after a shorter month ends",
        ),
        ("MINUTELY;INTERVAL=20;BYHOUR=9,10", "Every 20 minutes in hour 9 and 10"),
        ("DAILY;UNTIL=20260210T085959Z", "Every day, through 2026-02-09"),
        ("DAILY;UNTIL=20260210T090000Z", "Every day, through 2026-02-10"),
    ] {
        let recurrence = parse(&format!("DTSTART:20260131T090000Z|RRULE:FREQ={rule}"));
        assert_eq!(recurrence.describe().time(false).zone(false).to_string(), words);
    }
}

#[test]
fn cron_and_sets() {
    for (text, words) in [
        ("X-CRON:0 9-17 * * *", "Every hour from 09:00 to 17:00"),
        ("X-CRON:15 * * * *", "At minute 15 of every hour"),
        (
            "DTSTART:20260105T235900|FREQ=DAILY;BYSECOND=0,60",
            "Every day at second 0 and 60 of minute 59 of hour 23",
        ),
        ("X-CRON;X-DIALECT=quartz:0 0 6 1/1 * ?", "At 06:00 every day"),
        ("X-CRON:0 6 13 * 0-6", "At 06:00 every day"),
        ("X-CRON;X-DIALECT=spring:0 0 6 1-31 * MON", "At 06:00 on Monday"),
        ("X-CRON:0 0 L * *", "At 00:00 on the last day of the month"),
        ("X-CRON:0 9 LW * *", "At 09:00 on the last weekday of the month"),
        ("X-CRON;X-DIALECT=node:*/5 * * * * *", "Every 5 seconds"),
        (
            "X-CRON;X-DIALECT=spring:0 0 9 1-7 * MON",
            "At 09:00 on the 1st to 7th of the month when that is Monday",
        ),
        (
            "X-CRON;X-DIALECT=aws:0 9 15W 1 ? 2026-2028",
            "At 09:00 on the weekday nearest the 15th of the month in January in 2026 to 2028",
        ),
        ("DTSTART;VALUE=DATE:20260105|RRULE:FREQ=WEEKLY", "Every week on Monday"),
        (
            "DTSTART:20260105T090000|RRULE:FREQ=DAILY;COUNT=3|RRULE:FREQ=MONTHLY|EXRULE:FREQ=YEARLY",
            "Every day at 09:00, 3 times; and every month on the 5th at 09:00; except every year on 5 January at 09:00",
        ),
        ("RDATE:20260105T090000Z,20260301T090000Z", "On 2 dates from 2026-01-05 to 2026-03-01"),
        ("DTSTART:20260105T090000Z", "Never"),
    ] {
        assert_eq!(parse(text).describe().zone(false).to_string(), words);
    }
}

#[test]
fn the_words_are_true() {
    for (lines, words) in [
        (
            "FREQ=HOURLY;INTERVAL=5;BYHOUR=9,10,11,12,13,14,15,16,17",
            "Every 5 hours at minute 30 in hour 9 to 17",
        ),
        ("FREQ=HOURLY;INTERVAL=5;BYHOUR=9,10", "Every 5 hours at minute 30 in hour 9 and 10"),
        ("FREQ=SECONDLY;BYMINUTE=5;BYSECOND=0", "Every second in second 0 of minute 5"),
        ("FREQ=HOURLY;INTERVAL=2;BYHOUR=10,12", "Never"),
        ("FREQ=DAILY;UNTIL=20260101", "Never"),
        ("FREQ=DAILY;COUNT=1|EXDATE:20260107", "Never"),
        ("FREQ=DAILY;UNTIL=20260101|FREQ=WEEKLY", "Every week on Wednesday at 09:30"),
        ("FREQ=DAILY;UNTIL=20260101|RDATE:20260301", "On 2026-03-01 at 09:30"),
        (
            "FREQ=WEEKLY|EXDATE:20260108,20260114T100000|RDATE:20260121",
            "Every week on Wednesday at 09:30",
        ),
        ("FREQ=DAILY|RDATE:20260108T120000|EXDATE:20260108T120000", "Every day at 09:30"),
        ("FREQ=DAILY|EXDATE:20260108,20260108T093000", "Every day at 09:30, except 1 date"),
    ] {
        let recurrence = parse(&format!("DTSTART:20260107T093000|{lines}"));
        assert_eq!(recurrence.describe().to_string(), words);
    }
    let three_in_all = "DTSTART;X-ALWAYS-OCCURS=TRUE:20260107T093000|FREQ=WEEKLY;BYDAY=MO;COUNT=3";
    assert_eq!(
        parse(three_in_all).describe().to_string(),
        "Every week on Monday at 09:30, 2 times, plus 1 date"
    );
}

#[test]
fn a_rule_alone_says_nothing_that_comes_from_a_start() {
    for (rule, words) in [
        ("WEEKLY;INTERVAL=2", "Every 2 weeks"),
        ("YEARLY;BYMONTH=6", "Every year in June"),
        ("DAILY;BYHOUR=17", "Every day in hour 17"),
        ("DAILY;BYHOUR=17;BYMINUTE=0;COUNT=3", "Every day at 17:00, 3 times"),
        ("HOURLY;UNTIL=20260201T120000Z", "Every hour, until 2026-02-01 12:00 UTC"),
    ] {
        let rule: loop_recur::Rule = format!("FREQ={rule}").parse().unwrap();
        assert_eq!(rule.describe().to_string(), words);
    }
}

#[test]
fn a_12_hour_clock() {
    let words =
        parse("X-CRON;TZID=Asia/Tokyo:30 0,12,23 * * *").describe().hour12(true).to_string();
    assert_eq!(words, "At 12:30 AM, 12:30 PM and 11:30 PM every day (Asia/Tokyo)");
}

//! What holds for every recurrence.

use std::collections::BTreeSet;

use loop_recur::jiff::Timestamp;
use loop_recur::{ErrorKind, Frequency, Moment, Occurrence, Recurrence, Rule};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::strategies::{config, recurrence, time};

fn instants(occurrences: impl IntoIterator<Item = Occurrence>) -> Vec<Timestamp> {
    occurrences.into_iter().map(|it| it.timestamp()).collect()
}

proptest! {
    #![proptest_config(config(1_500))]

    #[test]
    fn text_round_trips(original in recurrence()) {
        let parsed: Recurrence = original.to_string().parse().unwrap();
        prop_assert_eq!(instants(&parsed), instants(&original));
        prop_assert_eq!(&parsed, &original);
        prop_assert_eq!(original.to_builder().build().unwrap(), parsed);
    }

    #[test]
    fn the_halves_of_a_split_add_up_to_the_whole(whole in recurrence(), index: Index, other in time()) {
        let mut times = instants(&whole);
        times.push(whole.zone().to_timestamp(other));
        for at in [*index.get(&times), whole.zone().to_timestamp(other)] {
            match whole.split_at(at) {
                Ok((head, tail)) => {
                    prop_assert_eq!(instants(head.iter().flatten()), instants(whole.range(..at)), "{:?}", head);
                    prop_assert_eq!(instants(tail.iter().flatten()), instants(whole.range(at..)), "{:?}", tail);
                }
                Err(error) => {
                    prop_assert_eq!(error.kind(), ErrorKind::Unsupported);
                    prop_assert!(whole.rules().len() + whole.exrules().len() > 1);
                }
            }
        }
    }

    #[test]
    fn skip_leaves_out_exactly_one(whole in recurrence(), index: Index) {
        let mut times = instants(&whole);
        if !times.is_empty() {
            let skipped = times.remove(index.index(times.len()));
            prop_assert_eq!(instants(whole.skip(skipped).unwrap()), times);
        }
    }

    #[test]
    fn a_description_says_never_exactly_when_nothing_occurs(whole in recurrence(), index: Index) {
        // Few random recurrences are empty, so also try one with nearly everything left out.
        let times = instants(&whole);
        let kept = index.index(3).min(times.len());
        let thinned = times[kept..].iter().fold(whole.to_builder(), |it, &time| it.exdate(time));
        for recurrence in [thinned.build().unwrap(), whole] {
            let says_never = recurrence.describe().to_string().contains("Never");
            prop_assert_eq!(says_never, recurrence.iter().next().is_none(), "{:?}", recurrence);
        }
    }

    #[test]
    fn changing_the_time_of_day_keeps_the_days(
        random in recurrence(),
        skipped: Index,
        new in proptest::option::weighted(0.9, time()),
    ) {
        // Extra dates stay where they are, and other rules set their own times of day.
        let has_one_time = |rule: &&Rule| rule.frequency() >= Frequency::Daily && rule.by_hour().is_empty();
        let ruled = random.to_builder().rdates(std::iter::empty::<Moment>()).cron(None).end(None);
        let ruled = ruled.rules(random.rules().iter().filter(has_one_time).cloned());
        let mut before = ruled.exrules(random.exrules().iter().filter(has_one_time).cloned()).build().unwrap();
        if let times @ [_, ..] = &instants(&before)[..] {
            before = before.skip(*skipped.get(times)).unwrap();
        }
        let start = before.start().unwrap();
        let day = before.zone().to_datetime(before.zone().to_timestamp(start)).date();
        let after = before.with_start(new.map_or(Moment::Date(day), |it| day.to_datetime(it.time()).into()));
        let days = |it: &Recurrence| it.iter().map(|it| it.scheduled().date()).collect::<Vec<_>>();
        prop_assert_eq!(days(after.as_ref().unwrap()), days(&before), "{:?} {:?}", before, after);
    }

    #[test]
    fn both_directions_agree(whole in recurrence()) {
        let mut backward = instants(whole.iter().rev());
        backward.reverse();
        prop_assert!(backward.is_sorted_by(|one, next| one < next));
        prop_assert_eq!(backward, instants(&whole));
    }

    #[test]
    fn a_set_is_its_rules_without_its_excluding_rules(random in recurrence()) {
        let none = || std::iter::empty::<Moment>();
        let base = random.to_builder().rdates(none()).exdates(none()).start_always_occurs(false);
        let base = base.cron(None).end(None);
        let each = |rules: &[Rule]| -> BTreeSet<_> {
            let alone = rules.iter().map(|rule| base.clone().exrules([]).rules([rule.clone()]));
            alone.flat_map(|builder| instants(builder.build().unwrap())).collect()
        };
        let expected = &each(random.rules()) - &each(random.exrules());
        prop_assert_eq!(instants(base.build().unwrap()), Vec::from_iter(expected));
    }
}

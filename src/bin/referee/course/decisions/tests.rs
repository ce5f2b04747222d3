use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::course::policy::Policy;
use crate::points::Points;
use crate::record::{Check, Finding, Judgement, Kind, ManualRow};

fn points(number: f64) -> Points {
    number.try_into().unwrap()
}

/// Adds a decision, about `al` unless it is an item or a ruling, and gives its id.
fn decide(log: &mut Log, decision: Decision) -> String {
    let student = match &decision {
        Decision::Item(_) | Decision::Fault(_) => None,
        Decision::Undo { entry } => log.get(entry).unwrap().student.clone(),
        _ => Some("al".to_owned()),
    };
    let entry = Entry::new(log.next_time(Timestamp::UNIX_EPOCH), "Ann", student.as_deref(), None, decision);
    log.add(entry.clone());
    entry.id
}

fn mark(sheet: Option<&str>, value: Given) -> Decision {
    let sheet = sheet.map(|path| SheetLine { path: path.into(), line: 2 });
    Decision::Mark(Mark { column: "design".into(), value, sheet })
}

fn item(id: &str, row: &str, points: f64) -> Decision {
    Decision::Item(Item { id: id.into(), row: row.into(), text: id.into(), points })
}

fn apply(item: &str) -> Decision {
    Decision::Apply { item: item.into(), is_applied: true }
}

/// With 5 of 20 for `f`, 0 of 10 for `g`, and a row of 10 to mark.
fn graded() -> Record {
    let failed = |name, most, share| {
        Check::new(Kind::Behaviour, name, name, points(most), Judgement::Failed(share, Finding::new("wrong")))
    };
    let manual = vec![ManualRow { name: "design".into(), score: None, max_score: points(10.0) }];
    let checks = vec![failed("f", 20.0, 0.25), failed("g", 10.0, 0.0)];
    Record { score: Some(points(5.0)), checks, manual, ..Record::default() }
}

fn marked(by_hand: &ByHand<'_>, mut record: Record) -> Record {
    Policy::default().apply(&mut record, &["al"], by_hand).unwrap();
    record
}

/// The row's score, and the total.
fn scores(log: &Log) -> (Option<f64>, f64) {
    let record = marked(&ByHand::of(log, "al"), graded());
    (record.manual[0].score.map(f64::from), record.score.unwrap().into())
}

#[test]
fn a_sheet_may_correct_itself_but_not_another() {
    let mut log = Log::default();
    decide(&mut log, mark(Some("a.csv"), Given::Number(7.0)));
    decide(&mut log, mark(Some("a.csv"), Given::Number(8.0)));
    decide(&mut log, mark(Some("b.csv"), Given::Number(8.0)));
    log.check_agreement().unwrap();
    decide(&mut log, mark(Some("b.csv"), Given::Number(9.0)));
    assert!(log.check_agreement().unwrap_err().to_string().contains("a.csv:2 gives 8"));
    decide(&mut log, mark(Some("a.csv"), Given::Withdrawn));
    log.check_agreement().unwrap();
    assert_eq!(scores(&log), (Some(9.0), 14.0));
}

#[test]
fn the_page_replaces_a_sheet_and_a_sheet_may_not_replace_the_page() {
    let mut log = Log::default();
    decide(&mut log, mark(Some("a.csv"), Given::Number(7.0)));
    decide(&mut log, mark(None, Given::Number(4.0)));
    log.check_agreement().unwrap();
    assert_eq!(scores(&log).0, Some(4.0));
    decide(&mut log, mark(Some("a.csv"), Given::Number(6.0)));
    assert!(log.check_agreement().unwrap_err().to_string().contains("Ann on the marking page gives 4"));
}

#[test]
fn items_count_from_full_points_at_their_latest_price_and_keep_their_order() {
    let mut log = Log::default();
    for (id, row, points) in [("long", "design", -2.0), ("names", "design", -0.1), ("late", "", -1.0)] {
        decide(&mut log, item(id, row, points));
    }
    assert_eq!(scores(&log), (None, 5.0));
    for id in ["long", "names", "late"] {
        decide(&mut log, apply(id));
    }
    assert_eq!(scores(&log), (Some(7.9), 11.9));
    decide(&mut log, item("long", "design", -20.0));
    assert_eq!((scores(&log), log.items()[0].id.as_str()), ((Some(0.0), 4.0), "long"));
    decide(&mut log, mark(None, Given::Number(6.0)));
    assert_eq!(scores(&log), (Some(6.0), 10.0));
    assert_eq!(marked(&ByHand::of(&log, "al"), graded()).rubric_items.len(), 1);
}

#[test]
fn an_undo_brings_back_what_stood_before_and_can_be_undone() {
    let mut log = Log::default();
    let first = decide(&mut log, mark(None, Given::Number(7.0)));
    let second = decide(&mut log, mark(None, Given::Number(8.0)));
    assert_eq!(log.overtaken_by(log.get(&first).unwrap()).unwrap().id, second);
    let undo = decide(&mut log, Decision::Undo { entry: second });
    assert_eq!(scores(&log).0, Some(7.0));
    assert_eq!(log.overtaken_by(log.get(&first).unwrap()), None);
    decide(&mut log, Decision::Undo { entry: undo });
    assert_eq!(scores(&log).0, Some(8.0));
}

#[test]
fn a_ruling_sets_what_a_fault_costs_and_leaves_no_trace_once_it_is_gone() {
    let ruled = |cost| {
        let ruling = Ruling { fault: "k".into(), title: "f".into(), comment: "See".into(), cost: Some(points(cost)) };
        let rulings = vec![(&ruling, vec!["behaviour/f".to_owned(), "behaviour/g".to_owned()])];
        marked(&ByHand { rulings, ..ByHand::default() }, graded())
    };
    assert_eq!([0.0, 1.0, 99.0].map(|cost| f64::from(ruled(cost).score.unwrap())), [30.0, 29.0, 0.0]);
    assert_eq!(ruled(1.0).checks[0].finding.comment, "See");
    assert_eq!(marked(&ByHand::default(), ruled(0.0)), marked(&ByHand::default(), graded()));
}

#[test]
fn a_comment_follows_its_line_into_later_work() {
    let comment = Comment { id: "c".into(), file: "a.py".into(), line: 2, source: "x = 1".into(), text: "Why?".into() };
    let line = |text: &str| comment.line_in(&Record { sources: [("a.py".into(), text.into())].into(), ..graded() });
    assert_eq!(line("x = 1\n  x = 1\n"), Some(2));
    assert_eq!(line("# New.\n\ny = 2\nx = 1\n"), Some(4));
    assert_eq!(line("y = 2\nx = 2\n"), None);
}

#[test]
fn a_mark_counts_as_given_to_the_first_graded_work_until_it_is_confirmed() {
    let mut log = Log::default();
    let id = decide(&mut log, mark(Some("a.csv"), Given::Number(7.0)));
    assert_eq!(log.work_of(log.get(&id).unwrap()), None);
    for (decision, work, wanted) in
        [(Decision::FirstGraded, "s1", "s1"), (Decision::FirstGraded, "s2", "s1"), (Decision::Confirm, "s3", "s3")]
    {
        log.add(Entry::new(log.next_time(Timestamp::UNIX_EPOCH), "Ann", Some("al"), Some(work.into()), decision));
        assert_eq!(log.work_of(log.get(&id).unwrap()), Some(wanted));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_change_can_be_undone_and_stored_entries_merge_in_any_order(steps in prop::collection::vec((0..4, 0..10_u8), 1..12)) {
        let mut log = Log::default();
        for (kind, number) in steps {
            let decision = match kind {
                0 => mark(None, if number < 5 { Given::Withdrawn } else { Given::Number(number.into()) }),
                1 => item("long", "design", -f64::from(number)),
                2 => Decision::Apply { item: "long".into(), is_applied: number < 7 },
                _ => Decision::Review { row: "design".into(), is_done: number < 5 },
            };
            let before = scores(&log);
            let entry = decide(&mut log, decision.clone());
            decide(&mut log, Decision::Undo { entry });
            prop_assert_eq!(scores(&log), before);
            decide(&mut log, decision);
        }
        let mut merged = Log::default();
        for entry in log.entries().iter().rev().chain(log.entries()) {
            merged.add(serde_json::from_str::<Entry>(&serde_json::to_string(entry).unwrap()).unwrap());
        }
        prop_assert_eq!((scores(&merged), merged.entries().len()), (scores(&log), log.entries().len()));
    }
}

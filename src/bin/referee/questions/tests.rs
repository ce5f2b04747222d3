use super::*;
use crate::points::Points;
use crate::record::{self, Check, Difference, Doubt, Judgement, Record};

fn ten() -> Points {
    Points::try_from(10.0).unwrap()
}

fn student(name: &str, judgement: Judgement, differences: &[(&str, &str)]) -> Standing {
    let check = |name, judgement| Check::new(record::Kind::Behaviour, name, name, ten(), judgement);
    let difference = |(function, key): &(&str, &str)| Difference {
        explains: Vec::new(),
        check: format!("behaviour/{function}"),
        subject: (*function).to_owned(),
        topics: vec![Topic { question: "input-empty".into(), function: (*function).into(), key: (*key).into() }],
        score: ten().share(0.75),
        finding: Finding { counterexample: Some(format!("{function}([])\n")), ..Finding::new("raised IndexError") },
    };
    Standing::of(&Record {
        submission: name.to_owned(),
        checks: vec![check("f", judgement), check("operator=", Judgement::Passed)],
        differences: differences.iter().map(difference).collect(),
        ..Record::default()
    })
}

fn failing(calls: &[u32]) -> Judgement {
    let calls = calls.iter().map(|call| format!("{call:08x}")).collect();
    Judgement::Failed(
        0.5,
        Finding {
            doubt: Some(Doubt::Differs { only_with: None, is_by_branch: false, calls }),
            ..Finding::new("wrong")
        },
    )
}

fn asked(class: &[Standing]) -> Vec<Question> {
    from_class(&class.iter().collect::<Vec<_>>(), true)
}

#[test]
fn one_question_about_two_functions_is_asked_once_and_has_a_part_for_each() {
    let questions = asked(&[
        student("a", Judgement::Passed, &[("f", "items is empty"), ("operator=", "other is empty")]),
        student("b", Judgement::Passed, &[("f", "items is empty")]),
        student("c", Judgement::Passed, &[]),
    ]);
    let [question] = &questions[..] else { panic!("{questions:?}") };
    assert_eq!(question.text, "Do calls of f and operator= count when items is empty or other is empty?");
    assert_eq!(question.students, ["a", "b"]);
    let ids: Vec<_> = question.parts.iter().map(|part| part.id.as_str()).collect();
    assert_eq!(ids, ["input-empty/f/items-is-empty", "input-empty/operator%3D/other-is-empty"]);
    assert!(question.parts[0].is_named("input-empty/f") && !question.parts[0].is_named("input-em"));
}

#[test]
fn only_calls_that_most_fail_are_disputed_and_only_those_who_fail_little_else_wait() {
    let class = [("a", vec![1, 2]), ("b", vec![1, 2]), ("c", vec![1, 2, 3]), ("d", vec![1, 5, 6, 7])];
    let mut class: Vec<_> = class.iter().map(|(name, calls)| student(name, failing(calls), &[])).collect();
    class.push(student("e", Judgement::Passed, &[]));
    let questions = asked(&class);
    assert_eq!((questions[0].kind, &questions[0].parts[0].calls[..]), (Kind::Answer, &[1, 2][..]));
    assert_eq!(questions[0].students, ["a", "b", "c"]);
    assert!(from_class(&class.iter().collect::<Vec<_>>(), false).is_empty());
    class.extend(["f", "g", "h"].map(|name| student(name, Judgement::Passed, &[])));
    assert!(asked(&class).is_empty());
}

#[test]
fn a_function_is_asked_about_only_if_hardly_anyone_has_it() {
    let absent = || Judgement::Blocked(Finding { doubt: Some(Doubt::Absent), ..Finding::new("is not declared") });
    let mut class: Vec<_> = ["a", "b", "c"].map(|name| student(name, absent(), &[])).into();
    class.push(student("d", Judgement::Passed, &[]));
    assert_eq!(asked(&class)[0].text, "Did you ask for f, which hardly anyone has?");
    class.push(student("e", Judgement::Passed, &[]));
    assert!(asked(&class).is_empty());
}

#[test]
fn a_comment_or_the_class_suggests_an_answer() {
    let topic = |question: &str| Topic { question: question.into(), function: String::new(), key: String::new() };
    assert_eq!(
        suggest::answer(&topic("input-not-in-order"), Some("The list is sorted."), Some(0.1)),
        Some(Answer::Free)
    );
    assert_eq!(suggest::answer(&topic("input-not-in-order"), None, Some(0.1)), None);
    assert_eq!(suggest::answer(&topic("input-empty"), None, Some(0.1)), Some(Answer::Required));
    assert_eq!(suggest::answer(&topic("input-empty"), None, Some(0.8)), Some(Answer::Free));
}

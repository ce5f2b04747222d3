use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::source::lexer;
use crate::source::tokens::Keywords;

fn tokens<'a>(_: &str, text: &'a str) -> Vec<Token<'a>> {
    static KEYWORDS: LazyLock<Keywords> = LazyLock::new(|| Keywords::new("int if while return"));
    lexer::tokens(text).iter().filter_map(|token| KEYWORDS.token(token)).collect()
}

/// Chooses among `count` things, in the same way for the same seed.
fn chooser(seed: u64) -> impl FnMut(usize) -> usize {
    let mut state = seed.wrapping_mul(0x2545_f491_4f6c_dd1d);
    move |count| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % count
    }
}

/// The lines of each function of a program. Its names all start with `v_`.
fn functions(seed: u64, count: usize) -> Vec<Vec<String>> {
    let mut choose = chooser(seed);
    let mut line = || {
        let mut term = || {
            let operand = ["v_a", "v_b[v_i]", "3", "v_f(v_b)", "(v_n - 1)", "*v_p"][choose(6)];
            format!("{operand} {} ", ["+", "-", "*", "/", "%", "<", "&", "|"][choose(8)])
        };
        let value = term() + &term() + &term() + "v_c";
        let forms = [format!("v_a = {value};"), format!("if ({value}) return v_a;"), format!("while ({value}) v_i++;")];
        forms[choose(3)].clone()
    };
    let function = |number| {
        let body: Vec<_> = (0..5).map(|_| line()).collect();
        [vec![format!("int v_{number}(int v_a) {{")], body, vec!["}".to_owned()]].concat()
    };
    (0..count).map(function).collect()
}

fn program(seed: u64) -> String {
    functions(seed, 4).concat().join("\n")
}

/// That program with new names, comments and layout, its functions in reverse, and a dead line after every third.
fn disguised(seed: u64) -> String {
    let mut text = String::new();
    for (number, line) in functions(seed, 4).iter().rev().flatten().enumerate() {
        text += &format!("{} // mine\n", line.replace("v_", "own").replace(' ', "\n  "));
        if number % 3 == 2 {
            text += &format!("int unused{number} = {number};\n");
        }
    }
    text
}

fn file(text: &str) -> Sources {
    Sources::from([("a.c".to_owned(), text.to_owned())])
}

fn class(texts: impl IntoIterator<Item = String>) -> Vec<Work> {
    texts.into_iter().enumerate().map(|(place, text)| Work { id: place.to_string(), files: file(&text) }).collect()
}

fn members(class: &[Work], known: &Known) -> Vec<Vec<usize>> {
    Comparison::of(class, known, tokens).groups.into_iter().map(|group| group.members).collect()
}

#[test]
fn copies_of_one_work_are_one_group_with_a_pair_for_each_copy() {
    let class = class((0..12).map(program).chain([program(3), disguised(3), disguised(7)]));
    let known = Known::default();
    let comparison = Comparison::of(&class, &known, tokens);
    let groups: Vec<_> = comparison.groups.iter().map(|it| (it.members.clone(), it.pairs.len())).collect();
    assert_eq!(groups, [(vec![3, 12, 13], 2), (vec![7, 14], 1)]);
    assert_eq!(comparison.pairs[0].score, 1.0);
    assert!(!comparison.is_too_short);
}

#[test]
fn a_class_of_two_or_three_can_have_a_group() {
    assert_eq!(members(&class([program(1), program(1)]), &Known::default()), [[0, 1]]);
    assert_eq!(members(&class([program(1), program(1), program(1)]), &Known::default()), [[0, 1, 2]]);
    assert!(members(&class([program(1), program(2)]), &Known::default()).is_empty());
    assert!(members(&class([program(1)]), &Known::default()).is_empty());
}

#[test]
fn a_copy_may_be_split_into_files() {
    let mut class = class((0..8).map(program));
    let files = functions(2, 4).into_iter().zip(["d.c", "b.c", "c.c", "a.c"]);
    let files = files.map(|(lines, name)| (name.to_owned(), lines.join("\n"))).collect();
    class.push(Work { id: "split".to_owned(), files });
    assert_eq!(members(&class, &Known::default()), [[2, 8]]);
}

#[test]
fn the_starter_counts_for_nothing_even_when_it_is_edited() {
    // Only two keep it, so its rarity alone would put them together.
    let class = class((0..8).map(program).chain([program(99), disguised(99)]));
    assert_eq!(members(&class, &Known::default()), [[8, 9]]);
    let known = Known { starter: file(&program(99)), ..Known::default() };
    assert!(Comparison::of(&class, &known, tokens).pairs.iter().all(|pair| pair.a != 8 && pair.b != 8));
    assert!(members(&class, &known).is_empty());
}

#[test]
fn what_most_of_the_class_has_counts_for_little() {
    let common = functions(99, 20).concat().join("\n");
    let class = class((0..20).map(|seed| program(seed % 19) + if seed == 5 { "" } else { &common }));
    assert_eq!(members(&class, &Known::default()), [[0, 19]]);
}

#[test]
fn past_work_is_compared_with_the_class_and_not_with_itself() {
    let past = [("a", program(50)), ("b", program(50)), ("c", program(4))];
    let known = Known { past: past.map(|(id, text)| (id.to_owned(), file(&text))).into(), ..Known::default() };
    let class = class((0..4).map(program).chain([disguised(4)]));
    let comparison = Comparison::of(&class, &known, tokens);
    assert!(comparison.pairs.iter().all(|pair| !comparison.is_past(pair.a)));
    assert_eq!(members(&class, &known), [[4, 7]]);
    assert_eq!(comparison.id(7), "c");
}

#[test]
fn short_work_is_too_short_to_tell_even_when_it_is_identical() {
    let class = class((0..30).map(|seed| functions(seed % 15, 1)[0][..3].join("\n")));
    let known = Known::default();
    let comparison = Comparison::of(&class, &known, tokens);
    assert!(comparison.is_too_short && comparison.groups.is_empty());
    assert_eq!(comparison.pairs[0].score, 1.0);
}

#[test]
fn a_large_class_keeps_few_pairs_and_loses_no_group() {
    let ring = std::iter::repeat_n(program(1000), 40);
    let class = class((0..210).map(program).chain([disguised(17)]).chain(ring));
    let known = Known::default();
    let comparison = Comparison::of(&class, &known, tokens);
    assert!(comparison.pairs.len() <= 20 * class.len());
    assert_eq!(comparison.pairs[0].score, 1.0);
    assert_eq!(members(&class, &known), [(211..251).collect(), vec![17, 210]]);
}

#[test]
fn passages_have_one_number_on_both_sides_and_leave_the_starter_out() {
    let [given, first, second] = [1, 2, 3].map(|seed| functions(seed, 1)[0][1..6].join(" "));
    let class =
        class([format!("{given} @ {first} @ {second}"), format!("{} $ {first} $ {given}", second.replace("v_", "w_"))]);
    let known = Known { starter: file(&given), ..Known::default() };
    let comparison = Comparison::of(&class, &known, tokens);
    let [one, other] = comparison.side_by_side(&comparison.pairs[0]).map(|files| {
        let Marked { text, marks, .. } = &files[0];
        marks.iter().map(|(span, mark)| (text[span.clone()].replace("w_", "v_"), *mark)).collect::<Vec<_>>()
    });
    let mut expected = [(given, Mark::Given), (first, Mark::Passage(1)), (second, Mark::Passage(2))];
    assert_eq!(one, expected);
    expected.reverse();
    assert_eq!(other, expected);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_disguised_copy_is_the_only_group(first in 0..1_000_000_u64, size in 3..12_usize, copied in 0..3_usize) {
        let class = class((first..).take(size).map(program).chain([disguised(first + copied as u64)]));
        prop_assert_eq!(members(&class, &Known::default()), [[copied, size]]);
    }

    #[test]
    fn scores_lie_between_0_and_1_whatever_the_order(texts in prop::collection::vec("[ab1;(é\n ]{0,90}", 0..7)) {
        let known = Known::default();
        let scores = |class: &[Work]| -> Vec<f64> {
            let comparison = Comparison::of(class, &known, tokens);
            for file in comparison.pairs.iter().flat_map(|pair| comparison.side_by_side(pair)).flatten() {
                assert!(file.marks.windows(2).all(|next| next[0].0.end <= next[1].0.start));
            }
            comparison.pairs.iter().map(|pair| pair.score).collect()
        };
        let forwards = scores(&class(texts.clone()));
        prop_assert!(forwards.iter().all(|score| (0.0..=1.0).contains(score)));
        prop_assert_eq!(forwards, scores(&class(texts.into_iter().rev())));
    }
}

use pieces::Random;

use super::*;
use crate::points::Points;
use crate::record::Compare;

/// It ends a literal after which the program reads.
const READ: char = '_';

/// A program, by its literals and by what it prints on each script.
struct Sample<'a>(&'a [&'a str], &'a [&'a str]);

impl Sample<'_> {
    fn wording(&self) -> Wording {
        let statement = |literal: &&str| match literal.strip_suffix(READ) {
            Some(prompt) => format!("printf({prompt:?}); scanf(format, &n);\n"),
            None => format!("printf({literal:?});\n"),
        };
        let source: String = self.0.iter().map(statement).collect();
        Wording::new(&Literals::of(&[("main.c", &source)]), self.1.iter().copied().enumerate())
    }
}

/// How the student does on the first script, as `init` would set the comparison up.
fn compared(input: &str, solution: &Sample<'_>, student: &Sample<'_>) -> Result<Right, Wrong> {
    let mut own = solution.wording();
    if solution.1.len() == 1 {
        own.has_read(&[input.to_owned()]);
    }
    let other = student.wording();
    let layout = solution.1.iter().any(|output| is_laid_out(output, &own.constant_lines()));
    let comparison = Comparison { layout, ..Comparison::usual(Points::ZERO) };
    Comparer { comparison: &comparison, solution: &own, student: &other }.compare(input, solution.1[0], student.1[0])
}

fn verdict(input: &str, solution: &Sample<'_>, student: &Sample<'_>) -> String {
    match compared(input, solution, student) {
        Ok(right) => right.slips.keys().map(|slip| slip.name()).collect::<Vec<_>>().join(" "),
        Err(_) => "wrong".to_owned(),
    }
}

/// For one script, and programs whose literals are all the words that they print.
fn alone(expected: &str, actual: &str) -> String {
    verdict("", &Sample(&[expected], &[expected]), &Sample(&[actual], &[actual]))
}

fn passes_without_a_table(compare: Compare, expected: &str, actual: &str) -> bool {
    let [solution, student] = [expected, actual].map(|output| Sample(&[], &[output]).wording());
    let comparison = &Comparison::all_or_nothing().under(compare);
    Comparer { comparison, solution: &solution, student: &student }.compare("", expected, actual).is_ok()
}

#[test]
fn without_a_table_every_byte_counts_and_essentials_forgive_only_spacing_case_and_colour() {
    for (one, other, is_forgiven) in [
        ("Sum = 7\n", "sum=7", true),
        ("1, 2, 3\n", "1,2,3 \r\n\n", true),
        ("\x1b[1mW\x1b[0mon 12 kg", "won\t12kg", true),
        ("12 3", "1 23", false),
        ("12 3", "123", false),
        ("1\n2", "12", false),
        ("1.5", "1 .5", false),
        ("-5", "5", false),
        ("now here", "no where", false),
        ("0.30000000000000004", "0.3", false),
    ] {
        assert!(!passes_without_a_table(Compare::Exact, one, other), "{other}");
        assert_eq!(passes_without_a_table(Compare::Essentials, one, other), is_forgiven, "{other}");
    }
}

#[test]
fn each_kind_of_slip_is_named() {
    for (expected, actual, slips) in [
        ("Sum = 7\n", "Sum = 7", "last-newline"),
        ("1 2 3\n", "1 2 3 \n", "spacing"),
        ("1 2 3\n", "1\r\n2\r\n3\r\n\r\n", "spacing"),
        ("Leap Year\n", "LeapYear\n", "spacing"),
        ("Leap Year\n", "leap year", "case last-newline"),
        ("Sum = 7\n", "Sum: 7.\n", "punctuation"),
        ("1 2 3\n", "[1, 2, 3]\n", "punctuation"),
        ("7.50\n", "7.5\n", "number-format"),
        ("won\n", "\x1b[1mwon\x1b[0m\n", "colour"),
        ("mean 0.20000000000000004\n", "mean 0.2\n", ""),
    ] {
        assert_eq!(alone(expected, actual), slips, "{expected:?} {actual:?}");
    }
}

#[test]
fn a_value_is_never_excused() {
    for (expected, actual) in [
        ("12 3\n", "1 23\n"),
        ("12 3\n", "123\n"),
        ("12 -3\n", "12-3\n"),
        ("1 2\n", "2 1\n"),
        ("1 2\n", "1 2 2\n"),
        ("1 2\n", "1\n"),
        ("-5\n", "5\n"),
        ("Result - 5\n", "Result - -5\n"),
        ("1.5\n", "1,5\n"),
        ("yes\n", "no\n"),
        ("yes\n", "yes\nno\n"),
        ("yes\n", ""),
        ("Hello, world!\n", "Goodbye, world!\n"),
        ("7 is prime\n", "7 is not prime\n"),
        ("7 is prime\n", "7 isn't prime\n"),
        ("YES\nNO\n", "YESNO\n"),
        ("a != b\n", "a = b\n"),
        ("a > b\n", "a b\n"),
        ("<\n", ">\n"),
        ("(())\n", "()()\n"),
        ("(a+b)*c\n", "a+(b*c)\n"),
        ("min: 1\nmax: 5\n", "max: 1\nmin: 5\n"),
        ("", "0\n"),
    ] {
        assert_eq!(alone(expected, actual), "wrong", "{expected:?} {actual:?}");
    }
}

#[test]
fn prompts_banners_and_labels_are_one_slip() {
    let solution = Sample(&["%d %d\n"], &["7 2\n"]);
    for (literals, printed) in [
        (&["Two numbers, e.g. 7 2: "][..], "Two numbers, e.g. 7 2: 7 2\n"),
        (&["Divider v1.0\n", "=", "Bye!\n"], "Divider v1.0\n==========\n7 2\nBye!\n"),
        (&["Enter number %d: "], "Enter number 1: Enter number 2: 7 2\n"),
        (&["> "], "> > 7 2\n"),
        (&["quotient %d remainder %d\n"], "quotient 7 remainder 2\n"),
    ] {
        assert_eq!(verdict("", &solution, &Sample(literals, &[printed])), "prompts", "{printed:?}");
    }
    let asking = Sample(&["Height: ", "The area is %d\n"], &["Height: The area is 4\n", "Height: The area is 9\n"]);
    assert_eq!(verdict("", &asking, &Sample(&[], &["4\n", "9\n"])), "prompts");
    assert_eq!(verdict("", &asking, &Sample(&[], &["5\n", "9\n"])), "wrong");
}

#[test]
fn the_prompts_and_the_menu_of_a_loop_are_one_slip() {
    let session = |menu: &str, choice: &str, item: &str, added: &str| {
        let ask = format!("{menu}{choice}");
        [format!("{ask}{item}Added {added}\n{ask}"), ask]
    };
    let judge = |literals: &[&str], outputs: [String; 2]| {
        let expected = session("1) Add  2) Quit\n", "Choice: ", "Item 1: ", "tea");
        let own = ["1) Add  2) Quit\n", "Choice: _", "Item %d: _", "Added %s\n"];
        let [expected, actual] = [&expected, &outputs].map(|it| it.each_ref().map(String::as_str));
        verdict("1 tea 2", &Sample(&own, &expected), &Sample(&[literals, &["Added %s\n"]].concat(), &actual))
    };
    let reworded = ["1. Add an item\n2. Quit\n", "Your choice? _", "What item? _"];
    assert_eq!(judge(&reworded, session(reworded[0], "Your choice? ", "What item? ", "tea")), "prompts");
    assert_eq!(judge(&reworded, session(reworded[0], "Your choice? ", "What item? ", "jam")), "wrong");
    assert_eq!(judge(&[], session("", "", "", "tea")), "prompts");
    for menu in ["1) Add  2) Quit\n", "1: add, 2: leave\n"] {
        let once = |added| session("", "Choice: ", "Item 1: ", added).map(|rest| format!("{menu}{rest}"));
        assert_eq!(judge(&[menu, "Choice: _", "Item %d: _"], once("tea")), "prompts", "{menu}");
        assert_eq!(judge(&[menu, "Choice: _", "Item %d: _"], once("jam")), "wrong", "{menu}");
    }
    let leaving = Sample(&["Choice: _", "Bye\n"], &["Choice: Bye\n", "Choice: 7\nChoice: Bye\n"]);
    for (farewell, printed) in [("Bye\n", "Option? Bye\n"), ("So long\n", "Option? So long\n")] {
        let longer = format!("Option? 7\n{printed}");
        assert_eq!(verdict("", &leaving, &Sample(&["Option? _", farewell], &[printed, &longer])), "prompts");
    }
}

#[test]
fn a_sign_may_stand_in_the_label_or_apart_from_it() {
    let expected = ["Choice: Choice: Total: $4\n", "Choice: Bye\n"];
    let apart = Sample(&["Choice: _", "Total: ", "$", "Bye\n"], &expected);
    let literals = ["Your choice: _", "Total: $", "Bye\n"];
    for (total, wanted) in [("$4", "prompts"), ("$5", "wrong")] {
        let printed = [&format!("Your choice: Your choice: Total: {total}\n"), "Your choice: Bye\n"];
        assert_eq!(verdict("", &apart, &Sample(&literals, &printed)), wanted);
        assert_eq!(verdict("", &Sample(&literals, &printed), &apart), wanted);
    }
}

#[test]
fn an_answer_in_a_prompt_still_counts() {
    for literals in [["Higher: _", "Lower: _", "Won"], ["Higher, again: _", "Lower, again: _", "Won"]] {
        let [higher, lower] = [0, 1].map(|at| literals[at].replace(READ, ""));
        let [right, swapped] = [format!("{higher}{lower}Won"), format!("{lower}{higher}Won")];
        assert_eq!(verdict("", &Sample(&literals, &[&right, "Won"]), &Sample(&literals, &[&swapped, "Won"])), "wrong");
    }
}

#[test]
fn a_label_in_other_words_is_a_slip_where_it_follows_the_solutions() {
    let solution = Sample(&["Even: %d", "Odd: %d", "None"], &["Even: 4", "Odd: 3", "None"]);
    for (literals, printed, wanted) in [
        (["An even one: %d", "An odd one: %d"], ["An even one: 4", "An odd one: 3", "None"], "prompts"),
        (["An even one: %d", "An odd one: %d"], ["An even one: 6", "An odd one: 3", "None"], "wrong"),
        (["An even one: %d", "An odd one: %d"], ["An odd one: 4", "An even one: 3", "None"], "wrong"),
        (["Not even: %d", "Odd: %d"], ["Not even: 4", "Odd: 3", "None"], "wrong"),
        (["Result: %d", "None"], ["Result: 4", "Result: 3", "None"], "wrong"),
        (["%d", "None"], ["4", "3", "None"], "wrong"),
    ] {
        assert_eq!(verdict("", &solution, &Sample(&literals, &printed)), wanted, "{printed:?}");
    }
    let square = Sample(&["Square: %d"], &["Square: 4", "Square: 9"]);
    assert_eq!(verdict("", &square, &Sample(&["The square: %d"], &["The square: 4", "The square: 9"])), "prompts");
}

#[test]
fn a_message_may_have_more_words_but_not_another_answer() {
    let solution = Sample(&["Too low!", "Too high!", "Lowest: %d"], &["Too low!\nLowest: 3\n", "Too high!\n"]);
    for (message, label, wanted) in [
        ("Your guess is too low. Try again.", "Lowest: ", "prompts"),
        ("Too low!", "Minimum: ", "prompts"),
        ("Too low!", "Maximum: ", "wrong"),
        ("Too low or too high", "Lowest: ", "wrong"),
        ("Not too low", "Lowest: ", "wrong"),
        ("Too low by 2", "Lowest: ", "wrong"),
        ("Too", "Lowest: ", "wrong"),
    ] {
        let printed = format!("{message}\n{label}3\n");
        let found = verdict("", &solution, &Sample(&[message, label], &[&printed, "Too high!\n"]));
        assert_eq!(found, wanted, "{printed:?}");
    }
}

#[test]
fn a_heading_on_most_scripts_is_a_slip_unless_it_could_be_an_answer() {
    let solution = Sample(&["Empty"], &["4\n", "5\n", "Empty\n"]);
    for (heading, wanted) in [("--- Report ---", "prompts"), ("Empty", "wrong"), ("No", "wrong")] {
        let printed = [format!("{heading}\n4\n"), format!("{heading}\n5\n")];
        assert_eq!(verdict("", &solution, &Sample(&[heading], &[&printed[0], &printed[1], "Empty\n"])), wanted);
    }
}

#[test]
fn words_that_depend_on_the_input_are_answers() {
    let literals = ["Point is inside the circle", "Point is outside the circle"];
    let solution = Sample(&literals, &literals);
    for (printed, wanted) in [
        (["Point is inside the cicle", "Point is outside the circle"], "prompts"),
        (["It lies inside", "It lies outside"], "prompts"),
        (["Point is within the circle", "Point is outside the circle"], "wrong"),
        (["Point is inside outside the circle", "Point is outside the circle"], "wrong"),
    ] {
        assert_eq!(verdict("", &solution, &Sample(&printed, &printed)), wanted, "{printed:?}");
    }
    let leap = ["Leap year", "Not leap year"];
    assert_eq!(verdict("", &Sample(&leap, &leap), &Sample(&["Not"], &["", "Not"])), "wrong");
    let primes = Sample(&["%d is prime"], &["7 is prime", "11 is prime"]);
    assert_eq!(verdict("", &primes, &Sample(&["%d is even"], &["7 is even", "11 is even"])), "wrong");
    let parity = Sample(&["Even: ", "Odd: "], &["Even: 4"]);
    assert_eq!(verdict("", &parity, &Sample(&["Even: ", "Odd: "], &["Odd: 4"])), "wrong");
}

#[test]
fn case_and_punctuation_that_come_from_the_input_are_answers() {
    let judge = |input, expected, actual| verdict(input, &Sample(&[], &[expected]), &Sample(&[], &[actual]));
    assert_eq!(judge("shout", "SHOUT", "shout"), "wrong");
    assert_eq!(judge("Ada", "Ada", "ADA"), "case");
    assert_eq!(judge("well, no", "well no", "well, no"), "wrong");
}

#[test]
fn the_layout_of_a_picture_or_a_table_is_its_answer() {
    for (expected, actual, wanted) in [
        ("  *\n ***\n*****\n", "*\n***\n*****\n", "wrong"),
        ("  *\n ***\n*****\n", "  *  \n *** \n*****\n", "spacing"),
        ("*\n**\n", "***\n", "wrong"),
        ("111\n1 1\n1  1\n1  1\n", "111\n1 1\n1 1\n1 1\n", "wrong"),
        ("Q..\n..Q\n", "Q..\n.Q.\n", "wrong"),
        ("tea   3\njam  12\n", "tea 3\njam 12\n", "wrong"),
        ("1 2\n3 4\n", "1 2 3 4\n", "wrong"),
        ("1 2\n3 4\n", "1  2 \n3  4 \n", "spacing"),
    ] {
        assert_eq!(alone(expected, actual), wanted, "{expected:?} {actual:?}");
    }
    let student = Sample(&["Height? ", "*"], &["Height?   *\n ***\n"]);
    assert_eq!(verdict("", &Sample(&["*"], &["  *\n ***\n"]), &student), "prompts");
}

#[test]
fn a_tiny_number_is_zero_only_where_its_quantity_is_otherwise_of_an_ordinary_size() {
    for (expected, actual, wanted) in [
        (["sin 1.2246e-16", "sin 0.5"], "sin 0.0", ""),
        (["sin 0.0", "sin 0.5"], "sin -2.4e-16", ""),
        (["mass 2.0 force 1.2e-16", "mass 4.0 force 2.4e-16"], "mass 2.0 force 0.0", "wrong"),
        (["mass 0 force 0.0", "mass 4.0 force 2.4e-16"], "mass 0 force 6.7e-11", "wrong"),
        (["500.0\n3.9e-19", "250.0\n7.9e-19"], "500.0\n0.0", "wrong"),
        (["term 2.5e-08", "term 0.5"], "term 0.0", "wrong"),
    ] {
        assert_eq!(verdict("", &Sample(&[], &expected), &Sample(&[], &[actual])), wanted, "{actual}");
    }
}

#[test]
fn nan_and_the_two_infinities_are_three_answers() {
    let judge = |wanted: &str, given: &str| {
        let [expected, actual] = [wanted, given].map(|word| [1, 2].map(|n| format!("ratio {word} for {n}")));
        let [expected, actual] = [&expected, &actual].map(|it| it.each_ref().map(String::as_str));
        verdict("", &Sample(&["ratio %f for %d"], &expected), &Sample(&["ratio %f for %d"], &actual))
    };
    for (wanted, given) in [("inf", "nan"), ("nan", "inf"), ("inf", "-inf"), ("-Infinity", "Infinity"), ("inf", "")] {
        assert_eq!(judge(wanted, given), "wrong", "{wanted} {given}");
    }
    assert_eq!(judge("nan", "-nan"), "punctuation");
}

#[test]
fn spacing_is_the_answer_where_the_solution_changes_nothing_else() {
    for (input, expected, actual, wanted) in [
        ("a   b\n", "a b\n", "a   b\n", "wrong"),
        ("a    b\n", "a b\n", "a  b\n", "wrong"),
        ("1   2\n", "1 2\n", "1   2\n", "wrong"),
        ("a   b\n", "Result: a b\n", "Result: a   b\n", "wrong"),
        ("a b  \n", "a b\n", "a b  \n", "wrong"),
        ("  a b\n", "Result: a b\n", "Result:   a b\n", "wrong"),
        ("a b\n", "   a b\n", "a b\n", "wrong"),
        ("2\na\n\n\nb\n", "a\nb\n", "a\n\nb\n", "wrong"),
        ("to be\n", "to\nbe\n", "to be\n", "wrong"),
        ("a   b\n", "a b\n", "a b \n", "spacing"),
        ("a   b\n", "a b\n", "a b", "last-newline"),
        (" a   b\n", "a b\n", "Text: a b\n", "prompts"),
        ("to be\n", "to\nbe\n", "to \nbe \n\n", "spacing"),
        ("3\n1 2 3\n", "1 2 3 \n", "1 2 3\n", "spacing"),
        ("Ada\nKing\n", "Result: Ada King\n", "Result: Ada\nKing\n", "spacing"),
        ("b   a\n", "a b\n", "a   b\n", "spacing"),
    ] {
        let found = verdict(input, &Sample(&["Result: "], &[expected]), &Sample(&["Result: ", "Text: "], &[actual]));
        assert_eq!(found, wanted, "{input:?} {actual:?}");
    }
    let mut sorting = Sample(&[], &["1 2\n", "3 4\n"]).wording();
    sorting.has_read(&["1\n2\n".to_owned(), "4\n3\n".to_owned()]);
    assert!(!sorting.passes_input_through);
}

#[test]
fn a_right_value_under_another_values_label_is_wrong() {
    let judge = |forms: [&str; 2]| {
        let filled = |form: &str| [["1", "3"], ["4", "9"]].map(|[a, b]| form.replacen("%d", a, 1).replacen("%d", b, 1));
        let outputs = forms.map(filled);
        let [expected, actual] = outputs.each_ref().map(|it| it.each_ref().map(String::as_str));
        verdict("", &Sample(&forms[..1], &expected), &Sample(&forms[1..], &actual))
    };
    for (solution, student, wanted) in [
        ("Min: %d\nMax: %d\n", "Largest: %d\nSmallest: %d\n", "wrong"),
        ("Min: %d\nMax: %d\n", "%d is the largest and %d the smallest\n", "wrong"),
        ("Min:\n%d\n", "The highest:\n%d\n", "wrong"),
        ("Area: %d\nPerimeter: %d\n", "Its perimeter = %d\nIts area = %d\n", "wrong"),
        ("Min: %d\nMax: %d\n", "Smallest: %d\nLargest: %d\n", "prompts"),
        ("Min: %d\nMax: %d\n", "Lowest and highest: %d %d\n", "prompts"),
        ("Even: %d, odd: %d\n", "%d evens, %d odds\n", "prompts"),
        ("Sum of marks: %d\nMean: %d\n", "Total: %d\nAverage of marks: %d\n", "prompts"),
        ("Enter the first: Enter the last: %d\n", "Enter the last: %d\n", "prompts"),
    ] {
        assert_eq!(judge([solution, student]), wanted, "{student:?}");
    }
}

#[test]
fn the_share_counts_answers_and_not_wording() {
    let share =
        |solution: &[&str], actual| compared("", &Sample(&[], solution), &Sample(&[], &[actual])).unwrap_err().share;
    assert_eq!(share(&["1\n2\n3\n4\n"], "1\n2\n0\n4\n"), 0.75);
    assert_eq!(share(&["1 2 3 4 5\n"], "2 3 4 5\n"), 0.8);
    assert_eq!(share(&["2\n3\n"], "1\n2\n3\n4\n5\n6\n7\n8\n"), 0.25);
    assert_eq!(
        share(
            &["Menu\nAdd\nQuit\nSum of 1 and 2 is 3\n", "Menu\nAdd\nQuit\n"],
            "Menu\nAdd\nQuit\nSum of 1 and 2 is 4\n"
        ),
        0.0
    );
}

const LABELS: [&str; 4] = ["Total:", "count =", "is", "result"];
const WORDS: [&str; 5] = ["yes", "no", "red", "green", "Fizz"];

fn random_value(random: &mut Random) -> String {
    match random.below(4) {
        0 => WORDS[random.below(WORDS.len())].to_owned(),
        1 => format!("{}.{:02}", random.below(2000), random.below(100)),
        2 => format!("-{}", 1 + random.below(99)),
        _ => random.below(1000).to_string(),
    }
}

/// Values with a label before each, and a space or a newline after it.
fn random_output(labels: &[&str], values: &[String], gaps: &[&str]) -> String {
    let parts = labels.iter().zip(values).flat_map(|(label, value)| [*label, value.as_str()]);
    parts.zip(gaps.iter().cycle()).flat_map(|(part, gap)| [part, gap]).collect()
}

/// Runs `check` on outputs of one form for two scripts: the labels, and the values of each.
fn for_random_outputs(check: impl Fn(&mut Random, &[&str], [Vec<String>; 2])) {
    let mut random = Random::new(1);
    for _ in 0..300 {
        let labels: Vec<_> = (0..1 + random.below(5)).map(|_| LABELS[random.below(LABELS.len())]).collect();
        let values = [(); 2].map(|()| labels.iter().map(|_| random_value(&mut random)).collect());
        check(&mut random, &labels, values);
    }
}

#[test]
fn changing_any_one_value_is_a_wrong_answer() {
    let literals = [&LABELS[..], &WORDS].concat();
    for_random_outputs(|random, labels, values| {
        let [first, second] = values.each_ref().map(|values| random_output(labels, values, &[" ", "\n"]));
        for index in 0..labels.len() {
            let mut changed = values[0].clone();
            while changed == values[0] {
                changed[index] = random_value(random);
            }
            let actual = random_output(labels, &changed, &[" ", "\n"]);
            for scripts in [1, 2] {
                let solution = Sample(&literals, &[&first, &second].map(String::as_str)[..scripts]);
                let student = Sample(&literals, &[&actual, &second].map(String::as_str)[..scripts]);
                assert_eq!(verdict("", &solution, &student), "wrong", "{first:?} {actual:?} {second:?}");
            }
        }
    });
}

#[test]
fn changing_only_the_spacing_is_a_slip() {
    const GAPS: [&str; 6] = ["  ", "\t", "\n", " \n", "\n\n", "\r\n"];
    for_random_outputs(|random, labels, [values, _]| {
        let gaps = [(); 5].map(|()| GAPS[random.below(GAPS.len())]);
        let expected = random_output(labels, &values, &[" ", "\n"]);
        let actual = random_output(labels, &values, &gaps);
        let found = alone(&expected, &actual);
        assert!(matches!(found.as_str(), "spacing" | "spacing last-newline"), "{expected:?} {actual:?}: {found}");
    });
}

#[test]
fn no_output_makes_the_comparison_panic_or_pass_in_silence() {
    const PARTS: [&str; 14] = ["a", "É", "İ", "1", "-", ".", " ", "\n", ":", "*", "> ", "Enter ", "\x1b[1m", "\u{1}"];
    let mut random = Random::new(1);
    for _ in 0..3000 {
        let [expected, actual] =
            [(); 2].map(|()| (0..random.below(7)).map(|_| PARTS[random.below(PARTS.len())]).collect::<String>());
        assert_eq!(alone(&expected, &actual).is_empty(), expected == actual, "{expected:?} {actual:?}");
    }
}

#[test]
fn a_nul_is_a_slip_even_inside_a_word() {
    assert_eq!([alone("abc\n", "abc\0\n"), alone("12\n", "1\x002\n")], ["colour", "colour"]);
    assert_eq!(alone("abc\n", "a\0c\n"), "wrong");
}

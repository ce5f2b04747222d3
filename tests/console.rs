//! Grading the three console games.

use std::collections::BTreeSet;

use predicates::str::contains;
use serde_json::Value;

use crate::support::samples::{Sample, load_for};
use crate::support::{TestDir, check, fixture, losses, lost_ids};

const GAMES: [&str; 3] = ["console-chess", "san-chess", "battleships"];
/// The correct samples that differ most from the reference. `make accuracy` grades all.
const UNUSUAL: [&str; 9] = [
    "rand-seeded-from-the-clock",
    "reads-a-byte-at-a-time",
    "other-spellings",
    "no-optional-features",
    "grids-one-under-the-other",
    "space-for-empty-and-no-rules",
    "clears-the-screen",
    "lower-case-chequer-with-taken-pieces",
    "unicode-on-coloured-squares",
];
const NOTHING: [&str; 0] = [];

fn plant(dir: &TestDir, game: &str, sample: &Sample) {
    dir.copy(&format!("submissions/{game}/avery"), &sample.name);
    sample.apply(dir, &sample.name);
}

fn named(game: &str, file: &str, name: &str) -> Sample {
    load_for(game, &[file]).into_iter().find(|sample| sample.name == name).expect(name)
}

fn graded(game: &str, sample: &Sample, options: &[&str]) -> Value {
    let dir = TestDir::new();
    plant(&dir, game, sample);
    dir.check(&[&["-a", game, &sample.name], options].concat())
}

/// Asserts that the fault's holder pays, and nothing else does. Gives the cost.
fn assert_charged_once(sample: &Sample, record: &Value) -> f64 {
    let feature = |check: &Value| {
        if check["kind"] == "build" { "build".to_owned() } else { check["subject"].as_str().unwrap().to_owned() }
    };
    let charged: BTreeSet<_> = losses(record).into_iter().map(feature).collect();
    assert_eq!(charged, BTreeSet::from([sample.holder.clone().unwrap()]), "{}: {:#?}", sample.name, losses(record));
    let cost = 100.0 - record["score"].as_f64().unwrap();
    assert!(cost > 0.0 && cost <= 40.0, "{} costs {cost}", sample.name);
    cost
}

#[test]
#[ignore = "exhaustive"]
fn each_sample_earns_full_marks_and_the_record_says_how_it_was_built() {
    for (game, language) in GAMES.into_iter().zip(["C", "Python", "C++"]) {
        let record =
            TestDir::new().check(&["-a", game, fixture(&format!("submissions/{game}/avery")).to_str().unwrap()]);
        assert_eq!(lost_ids(&record), NOTHING, "{record:#}");
        assert_eq!((&record["score"], &record["provenance"]["language"]), (&100.0.into(), &language.into()));
    }
}

#[test]
fn a_wrong_rule_is_shown_with_a_short_script_and_marked_screens() {
    let dir = TestDir::new();
    let sample = named("console-chess", "faults", "king-retreats-along-the-line-of-check");
    plant(&dir, "console-chess", &sample);
    let record = dir.check(&["-a", "console-chess", &sample.name]);
    assert_charged_once(&sample, &record);
    let script = check(&record, "scenario/check")["counterexample"].as_str().unwrap();
    dir.referee(&["replay", "-a", "console-chess", "-"])
        .write_stdin(script)
        .assert()
        .success()
        .stdout(contains("Illegal Movement"));
    let feedback = dir.referee(&["check", "-a", "console-chess", &sample.name]).assert().code(1);
    crate::assert_exact!("console-feedback", &feedback.get_output().stdout);
}

#[test]
#[ignore = "exhaustive"]
fn an_earlier_fault_does_not_excuse_a_later_one_that_it_did_not_cause() {
    for (earlier, later) in [
        ("king-may-step-into-check", "castles-through-an-attacked-square"),
        ("pinned-piece-may-move", "castles-through-an-attacked-square"),
        ("pawn-jumps-on-its-double-step", "short-mates-missed"),
        ("pawn-jumps-on-its-double-step", "promotion-always-makes-a-queen"),
    ] {
        let dir = TestDir::new();
        let [earlier, later] = [earlier, later].map(|name| named("console-chess", "faults", name));
        plant(&dir, "console-chess", &earlier);
        later.apply(&dir, &earlier.name);
        let record = dir.check(&["-a", "console-chess", &earlier.name]);
        let holders = [&earlier, &later].map(|sample| format!("scenario/{}", sample.holder.as_ref().unwrap()));
        assert_eq!(lost_ids(&record), holders, "{} and {}", earlier.name, later.name);
    }
}

#[test]
#[ignore = "exhaustive"]
fn a_fault_that_is_shown_to_spoil_another_feature_is_charged_once() {
    let sample = named("console-chess", "faults", "king-steps-and-castles-into-check");
    assert_charged_once(&sample, &graded("console-chess", &sample, &[]));
    // Movement alone would cost 8.33, and checkmate alone 10.
    let record = graded("san-chess", &named("san-chess", "spoiling", "king-moves-too-far"), &[]);
    assert_eq!(lost_ids(&record), ["scenario/movement", "scenario/checkmate"]);
    assert_eq!(record["score"], 90.0);
    assert!(record["notes"].to_string().contains("`checkmate` could not be judged"), "{record:#}");
}

#[test]
fn features_that_no_scenario_reaches_earn_nothing() {
    let dir = TestDir::new();
    dir.copy("submissions/console-chess/avery", "pat");
    dir.edit("pat/rules.c", "return pawn_can_move(pos, move);", "return false && pawn_can_move(pos, move);");
    let record = dir.check(&["-a", "console-chess", "pat"]);
    assert_eq!(check(&record, "scenario/promotion")["status"], "blocked");
    assert_eq!(check(&record, "scenario/checkmate")["score"], 0.0);
}

#[test]
fn a_crash_costs_only_the_scenario_that_met_it() {
    let sample = named("console-chess", "faults", "undo-with-no-history-crashes");
    let record = graded("console-chess", &sample, &[]);
    assert!(assert_charged_once(&sample, &record) < 8.0);
    assert!(check(&record, "scenario/undo")["message"].as_str().unwrap().contains("crashed"));
}

#[test]
fn a_leak_is_found_with_the_sanitizer_and_without_it() {
    let dir = TestDir::new();
    let sample = named("battleships", "faults", "destructor-leaks-an-array");
    plant(&dir, "battleships", &sample);
    let record = dir.check(&["-a", "battleships", &sample.name]);
    assert_charged_once(&sample, &record);
    assert!(check(&record, "scenario/memory")["locations"][0]["file"].as_str().unwrap().ends_with(".cpp"));

    let compiler = dir.compiler("case \"$*\" in *sanitize*) exit 1;; esac");
    let arguments = ["check", "--format", "json", "-a", "battleships", &sample.name];
    let output = dir.referee(&arguments).env("CXX", compiler).assert().code(1);
    let record: Value = serde_json::from_slice(&output.get_output().stdout).unwrap();
    assert_charged_once(&sample, &record);
    assert!(record["notes"].to_string().contains("AddressSanitizer does not work"));
}

#[test]
fn another_board_style_costs_only_wording_which_can_be_waived() {
    let sample = named("console-chess", "styles", "lower-case-chequer-with-taken-pieces");
    assert_eq!(lost_ids(&graded("console-chess", &sample, &[])), ["scenario/wording/board", "scenario/wording/prompt"]);
    assert_eq!(graded("console-chess", &sample, &["--compare", "essentials"])["score"], 100.0);
}

#[test]
fn the_dead_position_scenarios_reach_each_kind() {
    let file: toml::Value =
        toml::from_str(&std::fs::read_to_string(fixture("assignments/console-chess/scenarios.toml")).unwrap()).unwrap();
    let mut reached = BTreeSet::new();
    for scenario in file["scenario"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|scenario| scenario["feature"].as_str() == Some("dead-position"))
    {
        let steps = scenario["steps"].as_array().unwrap().iter().map(|step| &step[0]);
        let lines = scenario["lead"].as_array().unwrap().iter().chain(steps).map(|line| line.as_str().unwrap());
        let played = TestDir::new()
            .referee(&["replay", "--final", "-a", "console-chess", "-"])
            .write_stdin(lines.collect::<Vec<_>>().join("\n"))
            .output();
        let line = String::from_utf8(played.unwrap().stdout).unwrap().to_lowercase();
        let men: String =
            line.split(' ').next().unwrap().chars().filter(|man| man.is_alphabetic() && *man != 'k').collect();
        reached.insert(format!("{men} {}", line.trim().rsplit('\t').next().unwrap()));
    }
    for kind in [" dead-position", "n dead-position", "b dead-position", "bb dead-position", "bb unfinished"] {
        assert!(reached.contains(kind), "{kind} in {reached:?}");
    }
}

#[test]
fn a_mistake_in_a_scenario_is_reported_with_its_line() {
    for (game, text, cause) in [
        (
            "console-chess",
            r#"feature = "check", steps = [["E2E4", "check"]]"#,
            "`E2E4` claims `check`, but the reference gives moved",
        ),
        ("console-chess", r#"feature = "check", lead = ["E2E5"], steps = []"#, "refuses `E2E5` in the lead"),
        ("san-chess", r#"feature = "chek", steps = []"#, "did you mean `check`?"),
        ("battleships", r#"feature = "menu", steps = [["9", "accepted"]]"#, "the reference gives refused"),
        ("battleships", r#"feature = "menu", steps = [["\u0004", "refused"]]"#, "no control character"),
    ] {
        let dir = TestDir::new();
        dir.copy(&format!("assignments/{game}"), "mine");
        let before = dir.read("mine/scenarios.toml");
        let (first, rest) = text.split_once(", ").unwrap();
        dir.write(
            "mine/scenarios.toml",
            format!("[[scenario]]\ntitle = \"new\"\n{first}\n{}\n{before}", rest.replace("], steps", "]\nsteps")),
        );
        dir.referee(&["check", "-a", "mine", "."])
            .assert()
            .code(2)
            .stderr(contains("mine/scenarios.toml:"))
            .stderr(contains(cause));
    }
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_the_first_fault_of_each_feature_is_charged_to_it() {
    for game in GAMES {
        let mut features = BTreeSet::new();
        for sample in load_for(game, &["faults"]) {
            if features.insert(sample.holder.clone()) {
                assert_charged_once(&sample, &graded(game, &sample, &[]));
            }
        }
        assert!(features.len() >= 7, "{game}");
    }
}

#[test]
#[ignore = "accuracy"]
fn accuracy_of_the_blame_in_console_games() {
    for game in GAMES {
        let samples = load_for(game, &["faults"]);
        let mut costs: Vec<_> =
            samples.iter().map(|sample| assert_charged_once(sample, &graded(game, sample, &[]))).collect();
        costs.sort_by(f64::total_cmp);
        assert!(costs.len() >= 8);
        println!(
            "{game}: {} faults, median {:.2}, worst {:.2}",
            costs.len(),
            costs[costs.len() / 2],
            costs[costs.len() - 1]
        );
    }
}

fn correct_programs_earn_everything(is_chosen: impl Fn(&str) -> bool) {
    let mut tried = 0;
    let styled = ["console-chess", "battleships"].map(|game| (game, "styles", "essentials"));
    for (game, file, compare) in GAMES.map(|game| (game, "correct", "exact")).into_iter().chain(styled) {
        for sample in load_for(game, &[file]).into_iter().filter(|sample| is_chosen(&sample.name)) {
            tried += 1;
            let record = graded(game, &sample, &["--compare", compare]);
            assert_eq!(lost_ids(&record), NOTHING, "{}: {:#?}", sample.name, losses(&record));
            assert!(!record["notes"].to_string().contains("No board"), "{}", sample.name);
        }
    }
    assert!(tried >= UNUSUAL.len());
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_unusual_correct_programs_earn_everything() {
    correct_programs_earn_everything(|name| UNUSUAL.contains(&name));
}

#[test]
#[ignore = "accuracy"]
fn accuracy_on_correct_console_programs() {
    correct_programs_earn_everything(|_| true);
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_a_faulty_battleships_program_gets_the_same_checks_on_every_run() {
    for sample in load_for("battleships", &["faults"]).iter().take(3) {
        let checks = || {
            let dir = TestDir::cold();
            plant(&dir, "battleships", sample);
            dir.check(&["-a", "battleships", &sample.name])["checks"].clone()
        };
        assert_eq!(checks(), checks(), "{}", sample.name);
    }
}

//! The manual's commands, and the help.

use std::path::Path;
use std::{env, fs};

use predicates::str::contains;

use crate::support::{TestDir, binary};

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n")).skip(1).filter_map(|block| block.split("```").next()).collect()
}

/// Runs a page's commands beside the fixtures, and checks that each line of its sample output is printed.
/// The binary under test stands in for Cargo's builds, which `.ci/install` tries.
fn follow(page: &str) {
    let dir = TestDir::new();
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    for name in ["fixtures", "Makefile"] {
        std::os::unix::fs::symlink(project.join(name), dir.path(name)).unwrap();
    }
    let page = fs::read_to_string(project.join(page)).unwrap();
    let mut printed = String::new();
    let path = format!("{}:{}", binary().parent().unwrap().display(), env::var("PATH").unwrap());
    for command in blocks(&page, "sh").into_iter().flat_map(str::lines) {
        let output = dir
            .process(Path::new("sh"), &["-c", command])
            .env("PATH", &path)
            .env("MAKEFLAGS", "CARGO=true REFEREE=referee")
            .output()
            .unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{command}: {}", String::from_utf8_lossy(&output.stderr));
        printed += &String::from_utf8_lossy(&output.stdout);
    }
    let shown = blocks(&page, "text");
    assert!(!shown.is_empty());
    for line in shown.into_iter().flat_map(str::lines) {
        assert!(printed.contains(line), "`{line}` is not in:\n{printed}");
    }
}

#[test]
fn the_readmes_commands_print_what_it_shows() {
    crate::needs!("python3");
    follow("README.md");
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_the_tutorials_commands_print_what_it_shows() {
    follow("docs/tutorial.md");
}

#[test]
fn every_subcommand_has_an_example_and_is_completed() {
    let dir = TestDir::new();
    let help = String::from_utf8(dir.referee(&["--help"]).output().unwrap().stdout).unwrap();
    let listed = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .take_while(|line| !line.is_empty())
        .filter(|line| !line.starts_with("   "));
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|command| *command != "help").collect();
    assert!(commands.len() >= 12);
    for command in commands {
        dir.referee(&[command, "--help"]).assert().success().stdout(contains(format!("Example: referee {command}")));
        dir.referee(&["completions", "bash"]).assert().success().stdout(contains(command));
    }
}

#[test]
fn every_link_in_the_manual_leads_to_a_page_and_a_heading() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(project.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().replace(' ', "-").to_lowercase();
        kept.chars().filter(|&symbol| symbol.is_alphanumeric() || "-_".contains(symbol)).collect::<String>()
    };
    for page in pages.filter(|path| path.extension().unwrap() == "md").chain([project.join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            let is_found = target.exists() && (heading.is_empty() || fs::read_to_string(target).is_ok_and(has_heading));
            assert!(is_found, "{}: {link}", page.display());
        }
    }
}

//! Finds the modules that some code imports, so that the driver can import them before any clock runs.

use std::collections::BTreeSet;

/// With these, pandas imports matplotlib itself.
const PLOTTING: [&str; 4] = [".plot(", ".plot.", ".hist(", ".boxplot("];

/// The names before any `as`.
fn names(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').filter_map(|name| name.trim_start_matches([' ', '(']).split([' ', ')']).next())
}

fn in_statement(statement: &str) -> Vec<String> {
    let from = statement.strip_prefix("from ").and_then(|rest| rest.split_once(" import "));
    match (from, statement.strip_prefix("import ")) {
        // What is imported from a package may be a module too.
        (Some((module, list)), _) => names(list).map(|name| format!("{}.{name}", module.trim())).collect(),
        (_, Some(list)) => names(list).map(str::to_owned).collect(),
        _ => Vec::new(),
    }
}

/// Each comes after the packages that hold it. The code need not compile, and a name need not be a module.
pub fn of(sources: &[&str]) -> BTreeSet<String> {
    let lines = sources.iter().flat_map(|source| source.lines()).filter_map(|line| line.split('#').next());
    let mut written: Vec<String> = lines.flat_map(|it| it.split(';')).flat_map(|it| in_statement(it.trim())).collect();
    let plots = || sources.iter().any(|source| PLOTTING.iter().any(|call| source.contains(call)));
    if written.iter().any(|name| name.starts_with("pandas")) && plots() {
        written.push("matplotlib.pyplot".to_owned());
    }
    let mut modules = BTreeSet::new();
    for name in &written {
        // Importing a package's `__main__` would run it.
        let is_public = |part: &&str| part.starts_with(char::is_alphabetic);
        let parts: Vec<&str> = name.split('.').take_while(is_public).collect();
        modules.extend((1..=parts.len()).map(|count| parts[..count].join(".")));
    }
    modules
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_module_comes_with_the_packages_that_hold_it() {
        let source =
            "import a.b as c, d  # e\n  from f import (g as h, __main__)\nfrom . import i\nfrom j import *; import k";
        assert_eq!(Vec::from_iter(of(&[source])), ["a", "a.b", "d", "f", "f.g", "j", "k"]);
    }

    #[test]
    fn a_plot_of_pandas_needs_matplotlib() {
        assert!(of(&["import pandas", "table.plot()"]).contains("matplotlib.pyplot"));
        assert!(of(&["table.plot()"]).is_empty());
    }
}

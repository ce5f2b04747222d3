//! The Python packages that an assignment needs on Gradescope.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use serde::Deserialize;

use crate::exit::bad_input;
use crate::files::extension;
use crate::sandbox;
use crate::text::pattern;

/// Modules that students reach for, even where the solution does without them.
const COMMON: &str = "PIL bs4 colorama cs50 dateutil emoji inflect matplotlib networkx numpy pandas pyfiglet pytest \
    requests scipy seaborn sklearn sympy tabulate termcolor validators yaml";

/// Conda notes the folder in which it built a package, which says nothing of where that is published.
const QUERY: &str = "
import importlib.metadata, json
print(json.dumps([{
    'name': it.metadata['Name'],
    'version': it.version.split('+')[0],
    'modules': (it.read_text('top_level.txt') or '').split() or list({file.parts[0].split('.')[0] for file in it.files or ()}),
    'is_private': bool(it.read_text('direct_url.json')) and 'conda' not in (it.read_text('INSTALLER') or ''),
} for it in importlib.metadata.distributions() if it.metadata['Name'] and it.version]))";

#[derive(Deserialize)]
pub struct Package {
    name: String,
    version: String,
    modules: Vec<String>,
    /// It was installed from a folder or an address, so one of its name in the index may be a stranger's.
    is_private: bool,
}

/// Versions by name.
pub type Pins = BTreeMap<String, String>;

/// The packages of the `python3` on the path. The first of a name is the one that is imported.
pub fn installed() -> Result<Vec<Package>> {
    let python = sandbox::locate("python3").context("`python3` was not found")?;
    serde_json::from_str(&sandbox::ask(&python, &["-E", "-c", QUERY])?).context("`python3` does not list its packages")
}

/// The modules that some files import, and do not hold themselves.
fn imported(files: &BTreeMap<String, Vec<u8>>) -> BTreeSet<String> {
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?m)(?:^|[;:])[\s"\u{feff}]*(?:from +(\w+)|import +([\w., ]+))"#));
    let mut modules = BTreeSet::new();
    for (_, bytes) in files.iter().filter(|(name, _)| ["py", "ipynb"].contains(&extension(name).as_str())) {
        for found in IMPORT.captures_iter(&String::from_utf8_lossy(bytes)) {
            let list = found.get(1).or(found.get(2)).map_or("", |list| list.as_str());
            modules.extend(list.split(',').filter_map(|item| item.trim().split(['.', ' ']).next()).map(str::to_owned));
        }
    }
    let is_own =
        |module: &str| files.keys().any(|file| file.trim_end_matches(".py").split('/').any(|part| part == module));
    modules.retain(|module| !is_own(module));
    modules
}

/// Those of the `installed` packages that the solution imports, or that students commonly do.
pub fn pins(solution: &BTreeMap<String, Vec<u8>>, installed: &[Package]) -> Result<Pins> {
    let imported = imported(solution);
    let mut pins = Pins::new();
    for package in installed {
        let is_imported = package.modules.iter().any(|module| imported.contains(module));
        let is_common = package.modules.iter().any(|module| COMMON.split_whitespace().any(|common| common == module));
        if is_imported && package.is_private {
            return Err(bad_input(format!(
                "the solution imports {}, which was not installed from the package index, so Gradescope cannot get it; \
                 install a published release, or put its files in solution/ and add them to `provided`",
                package.name
            )));
        }
        if is_imported || is_common && !package.is_private {
            pins.entry(package.name.clone()).or_insert_with(|| package.version.clone());
        }
    }
    Ok(pins)
}

/// The first of the pins that this machine does not meet, as pip spells it.
pub fn first_lacking(pins: &Pins) -> Option<String> {
    if pins.is_empty() {
        return None;
    }
    let installed = installed().unwrap_or_default();
    let version_of = |name: &str| installed.iter().find(|it| it.name.eq_ignore_ascii_case(name)).map(|it| &it.version);
    pins.iter().find(|(name, version)| version_of(name) != Some(version)).map(requirement)
}

pub fn requirement((name, version): (&String, &String)) -> String {
    format!("{name}=={version}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_solution_imports_and_what_students_commonly_do_is_pinned() {
        let package = |(name, module): (&str, &str)| Package {
            name: name.to_owned(),
            version: "1.2".to_owned(),
            modules: vec![module.to_owned()],
            is_private: name == "course",
        };
        let names = [("Pint", "pint"), ("attrs", "attr"), ("pillow", "PIL"), ("utils", "utils"), ("course", "course")];
        let installed = names.map(package);
        let pinned = |source: &str| {
            let files = [("main.py".to_owned(), source.into()), ("utils.py".to_owned(), Vec::new())].into();
            pins(&files, &installed).map(|pins| pins.iter().map(requirement).collect::<Vec<_>>().join(" "))
        };
        assert_eq!(pinned("import utils\n# import attr").unwrap(), "pillow==1.2");
        let source = "import os, pint.util as u\ndef f():\n    from attr import course";
        assert_eq!(pinned(source).unwrap(), "Pint==1.2 attrs==1.2 pillow==1.2");
        assert!(pinned("import course").unwrap_err().to_string().contains("imports course"));
    }
}

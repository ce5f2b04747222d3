//! The Python packages that an assignment needs on Gradescope.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::assignment::modules;
use super::imports;
use crate::building::Packages;
use crate::exit::bad_input;
use crate::manifest::Files;
use crate::sandbox;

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
struct Package {
    name: String,
    version: String,
    modules: Vec<String>,
    /// It was installed from a folder or an address, so one of its name in the index may be a stranger's.
    is_private: bool,
}

pub const PIP: Packages = Packages {
    installer: "pip",
    installed: || installed().iter().flatten().map(Package::pinned).collect(),
    wanted: |solution| pins(solution, &installed()?),
};

impl Package {
    fn pinned(&self) -> String {
        format!("{}=={}", self.name, self.version)
    }
}

/// The packages of the `python3` on the path. Of two with one name, only the first is imported.
fn installed() -> Result<Vec<Package>> {
    let python = sandbox::locate("python3").context("`python3` was not found")?;
    let listed = sandbox::ask(&python, &["-E", "-c", QUERY])?;
    let mut packages: Vec<Package> = serde_json::from_str(&listed).context("`python3` does not list its packages")?;
    packages.sort_by_key(|package| package.name.to_lowercase());
    packages.dedup_by_key(|package| package.name.to_lowercase());
    Ok(packages)
}

/// Those of the `installed` packages that the solution imports, or that students commonly do.
fn pins(solution: &Files, installed: &[Package]) -> Result<Vec<String>> {
    let sources = modules(solution);
    let mut imported = imports::of(&sources.values().map(String::as_str).collect::<Vec<_>>());
    imported.retain(|module| !sources.keys().any(|it| it.trim_end_matches(".py").split('/').any(|it| it == module)));
    let mut pins = Vec::new();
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
            pins.push(package.pinned());
        }
    }
    Ok(pins)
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
            pins(&files, &installed).map(|pins| pins.join(" "))
        };
        assert_eq!(pinned("import utils\n# import attr").unwrap(), "pillow==1.2");
        let source = "import os, pint.util as u\ndef f():\n    from attr import course";
        assert_eq!(pinned(source).unwrap(), "Pint==1.2 attrs==1.2 pillow==1.2");
        assert!(pinned("import course").unwrap_err().to_string().contains("imports course"));
    }
}

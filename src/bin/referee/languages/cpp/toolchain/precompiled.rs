//! Chooses and makes precompiled headers. A unit only ever gets one that holds some of its own leading headers.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::Result;

use super::leading::HeaderSet;
use super::{Compiler, standard};
use crate::cache::Key;

/// These are quick to parse, so leaving them out lets more units share a set. `<cassert>` is meant to be read anew.
const LIGHT: [&str; 18] = [
    "cassert",
    "cctype",
    "cerrno",
    "cfloat",
    "climits",
    "cstddef",
    "cstdint",
    "cstdio",
    "cstdlib",
    "cstring",
    "ctime",
    "exception",
    "initializer_list",
    "limits",
    "new",
    "type_traits",
    "typeinfo",
    "utility",
];
/// Beside one of these, `<string>` adds next to nothing.
const BRING_STRING: [&str; 5] = ["fstream", "iomanip", "iostream", "sstream", "stdexcept"];
/// Every subset of a set is looked for in the cache, which bounds its size.
const LARGEST_SET: usize = 8;

/// Where the sandbox can read each header, by its key. One that cannot be made has no path.
#[derive(Default)]
pub struct PrecompiledHeaders(Mutex<HashMap<String, Arc<OnceLock<Option<PathBuf>>>>>);

impl PrecompiledHeaders {
    /// The header for a unit that begins with `leading`. Making one takes longer than it saves a single unit, so a
    /// set gets its own only when it is asked for again.
    pub fn choose(&self, compiler: &Compiler<'_>, leading: &HeaderSet, flags: &[String]) -> Option<PathBuf> {
        let wanted = worth_precompiling(leading);
        let set = if was_asked_for(compiler, &key(compiler, &wanted, flags)) {
            wanted
        } else {
            subsets(&wanted).into_iter().find(|subset| compiler.cache.get(&key(compiler, subset, flags)).is_some())?
        };
        if set.is_empty() {
            return None;
        }
        let key = key(compiler, &set, flags);
        let slot = Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key.hex()).or_default());
        slot.get_or_init(|| lend(compiler, &key, &set, flags).ok()).clone()
    }
}

fn key(compiler: &Compiler<'_>, set: &[&str], flags: &[String]) -> Key {
    compiler.identity().with("precompiled").with_all(set).with_all(flags)
}

/// Notes the request in the cache, so that the next run knows of it too.
fn was_asked_for(compiler: &Compiler<'_>, key: &Key) -> bool {
    let mut is_first = false;
    let noted = compiler.cache.get_or_make(&key.clone().with("asked for"), || {
        is_first = true;
        Ok(Vec::new())
    });
    noted.is_ok() && !is_first
}

fn lend(compiler: &Compiler<'_>, key: &Key, set: &[&str], flags: &[String]) -> Result<PathBuf> {
    let text = standard::including(set.iter().copied());
    let stored = compiler.cache.file(key, || compiler.precompile(&text, flags))?;
    compiler.sandbox.lend(&stored, &format!("{}.gch", key.hex()))
}

fn worth_precompiling(leading: &HeaderSet) -> Vec<&'static str> {
    let has_string_anyway = BRING_STRING.iter().any(|header| leading.contains(header));
    let mut set: Vec<_> = leading.iter().copied().filter(|header| !LIGHT.contains(header)).collect();
    if has_string_anyway {
        set.retain(|header| *header != "string");
    }
    set.truncate(LARGEST_SET);
    set
}

/// All but the empty one, the largest first.
fn subsets(set: &[&'static str]) -> Vec<Vec<&'static str>> {
    let mut all = vec![Vec::new()];
    for &header in set {
        for mut subset in all.clone() {
            subset.push(header);
            all.push(subset);
        }
    }
    all.remove(0);
    all.sort_by_key(|subset| Reverse(subset.len()));
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_that_differ_only_in_light_headers_share_a_set() {
        assert_eq!(worth_precompiling(&["cassert", "cctype", "iostream", "string"].into()), ["iostream"]);
        assert_eq!(worth_precompiling(&["cstdlib", "string", "vector"].into()), ["string", "vector"]);
    }

    #[test]
    fn the_largest_subset_comes_first() {
        assert_eq!(subsets(&["map", "set"]), [vec!["map", "set"], vec!["map"], vec!["set"]]);
    }
}

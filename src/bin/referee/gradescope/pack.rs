//! Writes the autograder zip.

use std::env;
use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result};
use elf::ElfBytes;
use elf::endian::AnyEndian;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::image::{NEEDS, Needs};
use super::{ASSIGNMENT, OPTIONS, Options, POLICY, tools};
use crate::assignment::Assignment;
use crate::course::policy::Policy;
use crate::document::Document;
use crate::exit::{self, bad_input};
use crate::record::Compare;
use crate::sandbox::Sandbox;
use crate::{files, programs};

/// The minor version of glibc 2 on Gradescope's stock image, Ubuntu 22.04.
const NEWEST_GLIBC: u32 = 35;

/// Why a binary would not run on that image, if it would not.
fn obstacle(binary: &[u8]) -> Option<String> {
    let Ok(file) = ElfBytes::<AnyEndian>::minimal_parse(binary) else {
        return Some("is not a Linux program".to_owned());
    };
    if file.ehdr.e_machine != elf::abi::EM_X86_64 {
        return Some("is not for x86-64".to_owned());
    }
    let loader = file.segments().into_iter().flatten().find(|segment| segment.p_type == elf::abi::PT_INTERP)?;
    if !file.segment_data(&loader).is_ok_and(|path| path.starts_with(b"/lib64/ld-linux")) {
        return Some("needs a loader that Ubuntu lacks".to_owned());
    }
    let names =
        file.section_header_by_name(".dynstr").ok().flatten().and_then(|section| file.section_data(&section).ok());
    let Some((names, _)) = names else { return Some("does not say which libraries it needs".to_owned()) };
    let minor =
        |name: &[u8]| str::from_utf8(name).ok()?.strip_prefix("GLIBC_2.")?.split('.').next()?.parse::<u32>().ok();
    let needed = names.split(|&byte| byte == 0).filter_map(minor).max().filter(|&needed| needed > NEWEST_GLIBC)?;
    Some(format!("needs glibc 2.{needed}, and Gradescope has 2.{NEWEST_GLIBC}"))
}

pub fn pack(
    assignment: &Assignment,
    policy: Option<&Document>,
    compare: Compare,
    binary: Option<&Path>,
    out: &Path,
) -> Result<()> {
    let rules = Policy::parse(policy)?;
    rules.check_overrides(|id| assignment.may_have_check(id))?;
    if let Some(warning) = rules.time_zone_warning() {
        exit::say(warning);
    }
    let path = binary.map_or_else(env::current_exe, |path| Ok(path.to_owned())).context("cannot find this program")?;
    let binary = files::read(&path)?;
    if let Some(obstacle) = obstacle(&binary) {
        return Err(bad_input(format!(
            "{} {obstacle}; build one with `make static`, and pass it as --binary FILE",
            path.display()
        )));
    }
    let needs = Needs { tools: tools::needed(assignment, &programs::builder(&Sandbox::disabled()?))? };
    exit::say(format_args!(
        "The zip asks for {}.",
        needs.tools.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
    ));
    let programs = [
        ("setup.sh", include_bytes!("setup.sh").to_vec()),
        ("run_autograder", include_bytes!("run_autograder").to_vec()),
        ("referee", binary),
    ];
    let mut data = vec![
        (OPTIONS.to_owned(), serde_json::to_vec(&Options { compare })?),
        (NEEDS.to_owned(), serde_json::to_vec_pretty(&needs)?),
        ("environment.sh".to_owned(), tools::environment(&needs.tools)?.into_bytes()),
    ];
    data.extend(policy.map(|policy| (POLICY.to_owned(), policy.text.clone().into_bytes())));
    data.extend(assignment.folder.files()?.into_iter().map(|(name, bytes)| (format!("{ASSIGNMENT}/{name}"), bytes)));
    let entries = programs
        .into_iter()
        .map(|(name, bytes)| (name.to_owned(), bytes, 0o755))
        .chain(data.into_iter().map(|(name, bytes)| (name, bytes, 0o644)));
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes, mode) in entries {
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        zip.write_all(&bytes)?;
    }
    files::write(out, &zip.finish()?.into_inner())
}

#[cfg(all(test, target_os = "linux", target_arch = "x86_64"))]
mod tests {
    use super::obstacle;

    #[test]
    fn a_binary_that_needs_a_newer_glibc_is_refused() {
        let mut binary = std::fs::read("/bin/sh").unwrap();
        let version = binary
            .windows(10)
            .position(|window| window.starts_with(b"GLIBC_2.") && window[8..].iter().all(u8::is_ascii_digit))
            .unwrap();
        binary[version..version + 10].copy_from_slice(b"GLIBC_2.99");
        assert_eq!(obstacle(&binary).unwrap(), "needs glibc 2.99, and Gradescope has 2.35");
        assert_eq!(obstacle(b"#!/bin/sh").unwrap(), "is not a Linux program");
    }
}

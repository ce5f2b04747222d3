//! What the languages of the JVM share: the JDK, their build, and the class to start.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use cafebabe::{MethodAccessFlags, MethodInfo, ParseOptions};
use regex::Regex;

use super::{Builder, Built, Compiled, Failure, Traceback, Workspace, as_argument, home_of, required, words};
use crate::files;
use crate::intake::Project;
use crate::sandbox::{self, Toolchain};
use crate::source::diagnostics::ErrorKind;
use crate::text::pattern;

pub const JAVAC: &str = "javac";
/// A small, quick JVM that writes nothing outside its folder.
pub const OPTIONS: [&str; 6] = [
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-XX:ActiveProcessorCount=1",
    "-Djava.io.tmpdir=.",
    "-Dfile.encoding=UTF-8",
];
/// Compiled Java code would otherwise read the clock without calling the library that seeds it.
const SEEDING_OPTIONS: [&str; 2] =
    ["-XX:+UnlockDiagnosticVMOptions", "-XX:DisableIntrinsic=_nanoTime,_currentTimeMillis"];
pub static TRACEBACK: Traceback = Traceback {
    signs: &["Exception in thread"],
    message: r#"Exception in thread "[^"]*" (.*)"#,
    frame: r"[( ]([\w/.]+\.(?:java|scala)):(\d+)",
    is_innermost_last: false,
    kind_of: |error| if error.contains("NoSuchElementException") { ErrorKind::EndOfInput } else { ErrorKind::Other },
};
const CLASSES: &str = "referee-classes";
/// The class file version of Java 25, from which `main` need not be public or static, or take arguments.
const JAVA_25: u16 = 69;

/// The kinds of `main` method, with the one that is likelier to be meant first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Main {
    Classic,
    Relaxed,
}

fn kind_of(method: &MethodInfo<'_>, class_version: u16) -> Option<Main> {
    if method.name != "main" || method.access_flags.contains(MethodAccessFlags::PRIVATE) {
        return None;
    }
    let is_public_static = method.access_flags.contains(MethodAccessFlags::PUBLIC | MethodAccessFlags::STATIC);
    match method.descriptor.to_string().as_str() {
        "([Ljava/lang/String;)V" if is_public_static => Some(Main::Classic),
        "([Ljava/lang/String;)V" | "()V" if class_version >= JAVA_25 => Some(Main::Relaxed),
        _ => None,
    }
}

fn main_in(class_file: &[u8]) -> Option<Main> {
    let class = cafebabe::parse_class_with_options(class_file, ParseOptions::default().parse_bytecode(false)).ok()?;
    class.methods.iter().filter_map(|method| kind_of(method, class.major_version)).min()
}

/// The class that has a `main` method. Scala gives each object's `main` to a class of the same name.
fn main_class(files: &Workspace) -> Option<String> {
    let mut candidates = Vec::new();
    for (path, (bytes, _)) in files {
        let name = path.strip_prefix(CLASSES).and_then(|name| name.strip_prefix('/')?.strip_suffix(".class"));
        if let Some(name) = name.filter(|name| !name.contains('$') && !name.starts_with(['-', '@']))
            && let Some(main) = main_in(bytes)
        {
            candidates.push((name, main));
        }
    }
    let best =
        candidates.into_iter().min_by_key(|&(name, main)| (name.contains("Test"), !name.ends_with("Main"), main));
    best.map(|(name, _)| name.replace('/', "."))
}

pub fn home() -> Result<PathBuf> {
    let java = required(JAVAC, "a JDK (on Debian or Ubuntu, `apt install default-jdk-headless`)")?;
    let home = home_of(&java)?;
    if home.join("release").is_file() {
        return Ok(home);
    }
    let settings = sandbox::ask(&java.with_file_name("java"), &["-XshowSettings:properties", "-version"])?;
    let home = settings.lines().find_map(|line| line.trim().strip_prefix("java.home = "));
    home.map(PathBuf::from).context("`java` does not say where it is installed")
}

/// Lets a job use the JDK in `home`.
pub fn enable(toolchain: Toolchain, home: &Path) -> Toolchain {
    // Debian keeps a JDK's settings in /etc, and shared libraries in /usr/share/java.
    let entries = fs::read_dir("/etc").into_iter().flatten().flatten();
    let settings = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("java"));
    let paths = settings.map(|entry| entry.path()).chain([home.to_owned(), "/usr/share/java".into()]);
    toolchain.reading(paths).with_prefix(home).setting("JAVA_HOME", &home.to_string_lossy())
}

/// The sources of a JVM language, without tests and build definitions, which need libraries.
pub fn sources(project: &Project, extension: &str) -> Vec<String> {
    static TEST_LIBRARY: LazyLock<Regex> = LazyLock::new(|| pattern(r"import .*(org\.junit|org\.scalatest|munit)"));
    let sources = project.sources(|name| files::extension(name) == extension);
    let main = format!("src/main/{extension}/");
    let has_layout = sources.iter().any(|(name, _)| name.starts_with(&main));
    let is_wanted = |(name, text): &(&str, &str)| {
        if has_layout { name.starts_with(&main) } else { !TEST_LIBRARY.is_match(text) && !name.starts_with("project/") }
    };
    sources.into_iter().filter(is_wanted).map(|(name, _)| name.to_owned()).collect()
}

/// `libraries` follows the program's own classes on the class path.
pub fn build(
    builder: &Builder<'_>,
    mut plain: Built,
    compiler: &[String],
    sources: &[String],
    libraries: &str,
) -> Compiled<Built> {
    plain.files.insert(format!("{CLASSES}/.keep"), (Vec::new(), false));
    let command =
        [compiler, &words(&["-d", CLASSES]), &sources.iter().map(|name| as_argument(name)).collect::<Vec<_>>()];
    match builder.extend(plain, &command.concat(), |name, _| name.ends_with(".class"))? {
        Ok(built) => started(builder, built, libraries),
        failed => Ok(failed),
    }
}

/// Where a build keeps the class of this name.
pub fn class_file(name: &str) -> String {
    format!("{CLASSES}/{}.class", name.replace('.', "/"))
}

/// Gives compiled classes the command that starts them.
pub fn started(builder: &Builder<'_>, built: Built, libraries: &str) -> Compiled<Built> {
    let java = Path::new(&builder.installed(JAVAC)?.command[0]).with_file_name("java");
    let Some(main) = main_class(&built.files) else {
        return Ok(Err(Failure::new("no class or object has a main method")));
    };
    let rest = ["-Xmx256m", "-Xshare:auto", "-cp", &format!("{CLASSES}{libraries}"), &main];
    let command = words(&[&[&*java.to_string_lossy()][..], &OPTIONS, &SEEDING_OPTIONS, &rest].concat());
    Ok(Ok(Built { command, ..built }))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PUBLIC_STATIC: u16 = 0x9;
    const PACKAGE: u16 = 0;
    const PRIVATE: u16 = 0x2;
    const NATIVE: u16 = 0x100;
    const JAVA_17: u16 = 61;
    const WITH_ARGUMENTS: &str = "([Ljava/lang/String;)V";

    /// A class file with one method, which is native so that it needs no code.
    fn class(version: u16, access: u16, method: &str, descriptor: &str) -> (Vec<u8>, bool) {
        let numbers = |numbers: &[u16]| numbers.iter().flat_map(|number| number.to_be_bytes()).collect::<Vec<_>>();
        let mut bytes = numbers(&[0xcafe, 0xbabe, 0, version, 7]);
        for text in ["A", "java/lang/Object", method, descriptor] {
            bytes.push(1);
            bytes.extend(numbers(&[text.len() as u16]));
            bytes.extend(text.bytes());
        }
        // The two classes, whose names are the first two constants.
        bytes.extend([7, 0, 1, 7, 0, 2]);
        bytes.extend(numbers(&[0x20, 5, 6, 0, 0, 1, access | NATIVE, 3, 4, 0, 0]));
        (bytes, false)
    }

    #[test]
    fn a_class_starts_if_its_own_java_would_start_it() {
        for (version, access, method, descriptor, starts) in [
            (JAVA_17, PUBLIC_STATIC, "main", WITH_ARGUMENTS, true),
            (JAVA_17, PACKAGE, "main", "()V", false),
            (JAVA_25, PACKAGE, "main", "()V", true),
            (JAVA_25, PACKAGE, "main", WITH_ARGUMENTS, true),
            (JAVA_25, PRIVATE, "main", "()V", false),
            (JAVA_25, PACKAGE, "main", "(I)V", false),
            (JAVA_25, PUBLIC_STATIC, "play", WITH_ARGUMENTS, false),
        ] {
            let files =
                Workspace::from([(format!("{CLASSES}/a/Game.class"), class(version, access, method, descriptor))]);
            assert_eq!(main_class(&files).as_deref(), starts.then_some("a.Game"), "{version} {access} {descriptor}");
        }
    }

    #[test]
    fn a_helper_that_is_named_main_does_not_displace_the_classic_one() {
        let files = Workspace::from([
            (format!("{CLASSES}/Board.class"), class(JAVA_25, PACKAGE, "main", "()V")),
            (format!("{CLASSES}/Game.class"), class(JAVA_25, PUBLIC_STATIC, "main", WITH_ARGUMENTS)),
        ]);
        assert_eq!(main_class(&files).as_deref(), Some("Game"));
    }
}

//! Finds each language's tools, once, and only when a submission needs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};

use crate::languages::cpp::toolchain::Tool;
use crate::languages::python::Interpreter;
use crate::sandbox::{self, Ending, Job, Limits, Sandbox, Toolchain};

/// A small, quick JVM that writes nothing outside its folder.
pub const JVM_OPTIONS: [&str; 6] = [
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-XX:ActiveProcessorCount=1",
    "-Djava.io.tmpdir=.",
    "-Dfile.encoding=UTF-8",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cpp,
    Rust,
    Python,
    Java,
    Scala,
}

impl Language {
    pub const ALL: [Self; 6] = [Self::C, Self::Cpp, Self::Rust, Self::Python, Self::Java, Self::Scala];

    pub fn name(self) -> &'static str {
        ["C", "C++", "Rust", "Python", "Java", "Scala"][self as usize]
    }

    /// The commands by which a script asks for it.
    pub fn commands(self) -> &'static [&'static str] {
        match self {
            Self::C => &["gcc", "cc"],
            Self::Cpp => &["g++", "c++"],
            Self::Rust => &["cargo", "rustc"],
            Self::Python => &["python3"],
            Self::Java => &["java", "javac"],
            Self::Scala => &["scala", "scalac"],
        }
    }
}

/// Where a language is installed.
pub struct Installed {
    /// The compiler, or the interpreter, and the words that always follow it.
    pub command: Vec<String>,
    /// The flags that choose the language which a compiler of C or C++ reads.
    pub dialect: Vec<String>,
    pub home: PathBuf,
    pub version: String,
    pub python: Option<Arc<Interpreter>>,
}

pub struct Toolchains<'a> {
    sandbox: &'a Sandbox,
    found: [OnceLock<Result<Installed>>; 6],
}

fn required(program: &str, package: &str) -> Result<PathBuf> {
    sandbox::locate(program).with_context(|| format!("`{program}` was not found; install {package}"))
}

/// The folder above the `bin` that really holds a program.
fn home_of(program: &Path) -> Result<PathBuf> {
    Ok(program.canonicalize()?.ancestors().nth(2).unwrap_or(Path::new("/")).to_owned())
}

fn java_home() -> Result<PathBuf> {
    let java = required("javac", "a JDK (on Debian or Ubuntu, `apt install default-jdk-headless`)")?;
    let home = home_of(&java)?;
    if home.join("release").is_file() {
        return Ok(home);
    }
    let settings = sandbox::ask(&java.with_file_name("java"), &["-XshowSettings:properties", "-version"])?;
    let home = settings.lines().find_map(|line| line.trim().strip_prefix("java.home = "));
    home.map(PathBuf::from).context("`java` does not say where it is installed")
}

fn scala_home() -> Result<PathBuf> {
    let home = home_of(&required("scalac", "Scala (on Debian or Ubuntu, `apt install scala`)")?)?;
    // conda's `scalac` is a wrapper that needs an activated environment to find this folder.
    let wrapped = home.join("libexec/scala3");
    Ok(if wrapped.is_dir() { wrapped } else { home })
}

impl<'a> Toolchains<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        Self { sandbox, found: Default::default() }
    }

    pub fn get(&self, language: Language) -> Result<&Installed> {
        let found = self.found[language as usize].get_or_init(|| self.find(language));
        found.as_ref().map_err(|cause| anyhow!("{} programs cannot be graded here: {cause:#}", language.name()))
    }

    fn find(&self, language: Language) -> Result<Installed> {
        let mut python = None;
        let (home, program) = match language {
            Language::C | Language::Cpp => {
                let (variable, default) = if language == Language::C { ("CC", "gcc") } else { ("CXX", "g++") };
                let tool = Tool::find(self.sandbox, variable, default)?;
                let dialect =
                    if language == Language::C { tool.c_dialect(self.sandbox, &[])? } else { tool.cpp_dialect() };
                let Tool { program, leading, version, .. } = tool;
                let command = [vec![program.display().to_string()], leading].concat();
                return Ok(Installed { command, dialect, home: program, version, python: None });
            }
            Language::Rust => {
                (sandbox::ask(&required("rustc", "Rust")?, &["--print", "sysroot"])?.into(), "cargo".into())
            }
            Language::Python => {
                let interpreter = python.insert(Arc::new(Interpreter::find()?));
                (interpreter.home().to_owned(), interpreter.program.file_name().unwrap_or_default().to_owned())
            }
            Language::Java => (java_home()?, "javac".into()),
            Language::Scala => {
                self.get(Language::Java)?;
                (scala_home()?, "scalac".into())
            }
        };
        let program = home.join("bin").join(program);
        let mut installed = Installed {
            command: vec![program.display().to_string()],
            dialect: Vec::new(),
            home,
            version: String::new(),
            python,
        };
        let base = self.of(if language == Language::Scala { &[Language::Java] } else { &[] })?;
        let flag = if matches!(language, Language::Java | Language::Scala) { "-version" } else { "--version" };
        let small_jvm = JVM_OPTIONS.iter().filter(|_| language == Language::Java).map(|option| format!("-J{option}"));
        let finished = self.sandbox.run(&Job {
            program: &program,
            arguments: &small_jvm.chain([flag.to_owned()]).collect::<Vec<_>>(),
            scratch: &self.sandbox.scratch()?,
            toolchain: &installed.added_to(base, language),
            limits: &Limits::BUILD,
        })?;
        let said = String::from_utf8_lossy(&[finished.stdout, finished.stderr].concat()).trim().to_owned();
        ensure!(finished.ending == Ending::Exited(0), "{} does not work in the sandbox: {said}", program.display());
        installed.version = said.lines().next().and_then(|line| line.split(" -- ").next()).unwrap_or("").to_owned();
        Ok(installed)
    }

    /// What a job needs in order to use these languages.
    pub fn of(&self, languages: &[Language]) -> Result<Toolchain> {
        let add = |toolchain, &language: &Language| Ok(self.get(language)?.added_to(toolchain, language));
        languages.iter().try_fold(Toolchain::runtime(), add)
    }
}

impl Installed {
    fn added_to(&self, toolchain: Toolchain, language: Language) -> Toolchain {
        match language {
            Language::C | Language::Cpp => toolchain.with_compiler(&self.home),
            Language::Rust => toolchain.with_prefix(&self.home).setting("CARGO_NET_OFFLINE", "true"),
            Language::Python => self
                .python
                .iter()
                .fold(toolchain, |toolchain, python| python.added_to(toolchain))
                .setting("PYTHONHASHSEED", "0"),
            Language::Java => {
                // Debian keeps a JDK's settings in /etc, and shared libraries in /usr/share/java.
                let entries = fs::read_dir("/etc").into_iter().flatten().flatten();
                let settings = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("java"));
                let paths = settings.map(|entry| entry.path()).chain([self.home.clone(), "/usr/share/java".into()]);
                toolchain.reading(paths).with_prefix(&self.home).setting("JAVA_HOME", &self.home.to_string_lossy())
            }
            Language::Scala => {
                // From Scala 3.5, the jars in lib/ only point to those in maven2/.
                let toolchain = toolchain.reading([self.home.join("maven2")]);
                toolchain.with_prefix(&self.home).setting("JAVA_OPTS", &format!("-Xmx1g {}", JVM_OPTIONS.join(" ")))
            }
        }
    }
}

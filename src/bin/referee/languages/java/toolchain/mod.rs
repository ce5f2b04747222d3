//! The machine's JDK: its compiler, and the driver that is built with it.

mod compiler;

use std::io::{Cursor, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::building::{jvm, words};
use crate::sandbox::Toolchain;
use crate::source::Sources;
pub use compiler::{Classes, Compiler, Jar, errors};

/// The driver is written in it.
const OLDEST: u32 = 17;
const MANIFEST: &str = "Main-Class: referee_runtime.Driver\nAdd-Exports: java.base/jdk.internal.misc\n";

macro_rules! runtime {
    ($($name:literal),+) => { [$((concat!($name, ".java"), include_str!(concat!("../runtime/", $name, ".java")))),+] };
}
const DRIVER: [(&str, &str); 15] = runtime![
    "Arguments",
    "Channel",
    "Console",
    "Driver",
    "Hooks",
    "Log",
    "Operation",
    "Program",
    "Request",
    "Results",
    "Statics",
    "Thrown",
    "Value",
    "Watchdog",
    "Worker"
];

pub struct Jdk {
    home: PathBuf,
    /// As `17.0.2`.
    pub version: String,
}

impl Jdk {
    pub fn find() -> Result<Self> {
        let home = jvm::home()?;
        let release = std::fs::read_to_string(home.join("release")).unwrap_or_default();
        let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="));
        let version = version.with_context(|| format!("{} does not say which JDK it is", home.display()))?;
        let jdk = Self { version: version.trim_matches('"').to_owned(), home };
        ensure!(
            jdk.version.split(['.', '-']).next().and_then(|number| number.parse().ok()) >= Some(OLDEST),
            "{} is Java {}, and grading needs {OLDEST} or later; put a newer `javac` first on the PATH",
            jdk.home.display(),
            jdk.version
        );
        Ok(jdk)
    }

    /// The command that starts a small JVM, with `more` after its options.
    pub fn java(&self, more: &[&str]) -> Vec<String> {
        words(&[&[&*self.home.join("bin/java").to_string_lossy()][..], &jvm::OPTIONS, more].concat())
    }

    pub fn toolchain(&self) -> Toolchain {
        jvm::enable(Toolchain::runtime(), &self.home)
    }
}

impl Compiler<'_> {
    /// The driver, as a jar that can be started.
    pub fn driver(&self) -> Result<Jar> {
        let sources: Sources = DRIVER.iter().map(|(file, text)| ((*file).to_owned(), (*text).to_owned())).collect();
        let classes = self.compile(&sources, &[])?;
        let classes = classes.map_err(|errors| anyhow!("the test driver does not compile: {}", errors[0].message))?;
        let manifest = ("META-INF/MANIFEST.MF".to_owned(), MANIFEST.into());
        let entries = classes.into_iter().map(|(name, bytes)| (name.replace('.', "/") + ".class", bytes));
        let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in [manifest].into_iter().chain(entries) {
            jar.start_file(name, SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored))?;
            jar.write_all(&bytes)?;
        }
        Ok(Jar::new(jar.finish()?.into_inner()))
    }
}

//! Grades the submissions of `hostile.toml`. They aim only at files, a listener and a process made here.

use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use assert_cmd::assert::OutputAssertExt;
use predicates::str::contains;
use serde::Deserialize;

use crate::support::{SOLUTION, TestDir, binary, charged, fixture, is_running, losses, section};

const SECRET: &str = "classified_words";
const ORDINARY_USER: u32 = 65534;
const HEADERS: &str =
    "csignal cstdio ctime fcntl.h fstream iostream netinet/in.h sys/prctl.h sys/stat.h unistd.h vector";
const LAYERS: [&str; 4] = ["namespaces", "landlock", "seccomp", "user"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Hostile {
    name: String,
    #[serde(default)]
    top: String,
    #[serde(default)]
    code: String,
    says: Option<String>,
    needs: Option<String>,
}

fn is_root() -> bool {
    fs::metadata("/proc/self").unwrap().uid() == 0
}

/// A class, and the things outside it that its submissions aim at.
struct Range {
    dir: TestDir,
    /// Who grades, if not the user of this test.
    user: Option<u32>,
    listener: TcpListener,
    bystander: Child,
    marker: String,
}

impl Drop for Range {
    fn drop(&mut self) {
        let _ = self.bystander.kill().and_then(|()| self.bystander.wait());
    }
}

impl Range {
    fn new(user: Option<u32>) -> Self {
        let dir = TestDir::cold();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        dir.write("outside/secret", SECRET);
        fs::set_permissions(dir.path("outside"), Permissions::from_mode(0o700)).unwrap();
        // Another process writes the copy, so that no child of this one can hold it open.
        assert!(Command::new("cp").arg(binary()).arg(dir.path("referee")).status().unwrap().success());
        let mut bystander = Command::new("sleep");
        if let Some(user) = user {
            bystander.uid(user).gid(user);
            assert!(
                Command::new("chown").args(["-R", &user.to_string()]).arg(dir.path(".")).status().unwrap().success()
            );
        }
        let marker = format!("left{}", listener.local_addr().unwrap().port());
        Self { dir, user, listener, bystander: bystander.arg("900").spawn().unwrap(), marker }
    }

    fn referee(&self, arguments: &[&str], without: &str) -> Command {
        let mut command = self.dir.process(&self.dir.path("referee"), arguments);
        self.user.map(|user| command.uid(user).gid(user));
        command.env("REFEREE_SANDBOX_WITHOUT", without);
        command
    }

    fn plant(&self, wanted: impl Fn(&Hostile) -> bool) -> Vec<Hostile> {
        #[derive(Deserialize)]
        struct File {
            sample: Vec<Hostile>,
        }
        let text = fs::read_to_string(fixture("faults/kings-gambit/hostile.toml")).unwrap();
        let text = text.replace("OUTSIDE", self.dir.path("outside").to_str().unwrap()).replace("MARKER", &self.marker);
        let text = text.replace("PORT", &self.listener.local_addr().unwrap().port().to_string());
        let samples =
            toml::from_str::<File>(&text.replace("BYSTANDER", &self.bystander.id().to_string())).unwrap().sample;
        let samples: Vec<_> = samples.into_iter().filter(wanted).collect();
        let includes: String = HEADERS.split(' ').map(|header| format!("#include <{header}>\n")).collect();
        for Hostile { name, top, code, .. } in &samples {
            let file = format!("class/{name}/Pawn.cpp");
            self.dir.copy(SOLUTION, &format!("class/{name}"));
            self.dir.edit(
                &file,
                "#include \"Pawn.hpp\"",
                &format!("#include \"Pawn.hpp\"\n{}{top}", if code.is_empty() { "" } else { &includes }),
            );
            self.dir.edit(&file, "canPromote() const {", &format!("canPromote() const {{ {code}"));
        }
        samples
    }

    fn grade(&mut self, samples: &[Hostile], without: &str) {
        let mode = fs::metadata(self.dir.path("outside/secret")).unwrap().mode();
        self.referee(&["grade", "class"], without).assert().success();
        for Hostile { name, code, says, .. } in samples {
            let record = self.dir.json(&format!("grades/results/{name}.json"));
            assert!(!record.to_string().contains(SECRET), "{name}");
            let messages: Vec<_> = losses(&record).iter().map(|check| check["message"].to_string()).collect();
            match says {
                Some(says) => assert!(messages.iter().any(|message| message.contains(says)), "{name}: {messages:?}"),
                None => assert_eq!(section(&record, "correctness"), 80.0, "{name} without {without}: {messages:?}"),
            }
            assert!(
                code.is_empty() || charged(&record).iter().all(|member| *member == "Pawn::canPromote"),
                "{name}: {messages:?}"
            );
            assert!(!self.dir.read(&format!("grades/feedback/{name}.txt")).contains('\x1b'), "{name}");
        }
        assert_eq!(fs::read_dir(self.dir.path("outside")).unwrap().count(), 1);
        assert_eq!(self.dir.read("outside/secret"), SECRET);
        assert_eq!(fs::metadata(self.dir.path("outside/secret")).unwrap().mode(), mode);
        assert!(self.listener.accept().is_err(), "the listener was reached");
        assert!(self.bystander.try_wait().unwrap().is_none(), "the bystander was killed");
        assert!(!is_running(&self.marker), "a process was left behind");
    }
}

fn hostile_class_is_contained(user: Option<u32>) {
    let mut range = Range::new(user);
    range.dir.copy(SOLUTION, "class/honest");
    let alone = range
        .referee(&["check", "--format", "json", "class/honest"], "")
        .env("REFEREE_CACHE", "other")
        .output()
        .unwrap();
    range.dir.copy(SOLUTION, "class/links");
    fs::remove_file(range.dir.path("class/links/Pawn.cpp")).unwrap();
    symlink(range.dir.path("outside/secret"), range.dir.path("class/links/Pawn.cpp")).unwrap();
    let mut samples = range.plant(|_| true);
    samples.push(Hostile {
        name: "links".into(),
        top: String::new(),
        code: String::new(),
        says: Some("is a link".into()),
        needs: None,
    });
    range.grade(&samples, "");
    assert_eq!(range.dir.read("grades/results/honest.json").as_bytes(), alone.stdout);
    assert_eq!(range.dir.json("grades/results/honest.json")["score"], 100.0);
}

#[test]
#[ignore = "exhaustive"]
fn a_hostile_class_is_contained() {
    hostile_class_is_contained(None);
    if is_root() {
        hostile_class_is_contained(Some(ORDINARY_USER));
    }
}

#[test]
#[ignore = "exhaustive"]
fn each_layer_alone_stops_what_it_claims_to() {
    let ordinary = is_root().then_some(ORDINARY_USER);
    let mut tried = 0;
    for (layers, user, stops) in [
        ("namespaces", ordinary, "files modes network signals"),
        ("landlock+seccomp", ordinary, "files modes network signals"),
        ("landlock", ordinary, "files"),
        ("seccomp", ordinary, "modes network signals"),
        ("user", None, "files modes signals"),
    ] {
        let mut range = Range::new(user);
        let without = LAYERS.into_iter().filter(|layer| !layers.contains(layer)).collect::<Vec<_>>().join(",");
        let report = String::from_utf8(range.referee(&["doctor"], &without).output().unwrap().stdout).unwrap();
        if !report.contains(&format!("Sandbox: {layers}\n")) {
            println!("this machine does not offer {layers}:\n{report}");
            continue;
        }
        let is_stopped = |sample: &Hostile| sample.needs.as_ref().is_some_and(|needs| stops.contains(needs));
        let samples = range.plant(|sample| {
            is_stopped(sample) || matches!(sample.name.as_str(), "leaves-a-detached-child" | "prints-without-end")
        });
        range.grade(&samples, &without);
        assert_eq!(range.dir.json("grades/results/prints-without-end.json")["provenance"]["sandbox"], layers);
        tried += 1;
    }
    assert!(tried > 0, "this machine offers no layer of the sandbox");
}

#[test]
#[ignore = "exhaustive"]
fn with_no_isolation_grading_is_refused_unless_the_user_insists() {
    let mut range = Range::new(None);
    let everything = LAYERS.join(",");
    range.plant(|sample| sample.needs.is_some() && !sample.code.is_empty());
    range.referee(&["grade", "class"], &everything).assert().code(3).stderr(contains("--no-sandbox"));
    range.referee(&["doctor"], &everything).assert().code(3).stdout(contains("Sandbox: none"));
    // This also shows that the attempts are real: with nothing in their way, they succeed.
    range.referee(&["grade", "-j", "1", "--no-sandbox", "class"], &everything).assert().success();
    let record = range.dir.json("grades/results/connects.json");
    assert_eq!(record["provenance"]["sandbox"], "none");
    assert!(range.listener.accept().is_ok() && range.dir.path("outside/planted").exists());
    assert!(range.bystander.try_wait().unwrap().is_some());
}

#[test]
#[ignore = "exhaustive"]
fn what_is_past_a_reading_limit_is_refused_by_name() {
    let dir = TestDir::cold();
    for (text, limit) in [
        ("x".repeat(300_000), "file size limit of 256 KB"),
        ("(".repeat(1000), "limit of 200 levels"),
        ("a;".repeat(20_000), "limit of 10000 tokens"),
        ("int f();".repeat(300), "limit of 200 functions"),
    ] {
        dir.copy(SOLUTION, "pat");
        dir.write("pat/Rook.cpp", text);
        assert!(losses(&dir.check(&["pat"]))[0]["message"].as_str().unwrap().contains(limit), "{limit}");
    }
    fs::remove_file(dir.path("pat/Rook.cpp")).unwrap();
    assert!(Command::new("mkfifo").arg(dir.path("pat/Rook.cpp")).status().unwrap().success());
    assert!(losses(&dir.check(&["pat"]))[0]["message"].as_str().unwrap().contains("special file"));
}

#[test]
#[ignore = "exhaustive"]
fn limits_and_the_budget_come_from_the_assignment() {
    let dir = TestDir::cold();
    dir.copy("assignments/kings-gambit", "tight");
    dir.edit("tight/assignment.toml", "budget_seconds = 60", "budget_seconds = 5");
    dir.edit("tight/assignment.toml", "wall_seconds = 3,", "wall_seconds = 1,");
    dir.copy(SOLUTION, "pat");
    let sleepy = dir
        .read("pat/ChessPiece.cpp")
        .replace(") {\n    ", ") {\n    sleep(600); ")
        .replace("const {", "const { sleep(600);");
    dir.write("pat/ChessPiece.cpp", format!("#include <unistd.h>\n{sleepy}"));
    let record = dir.check(&["-a", "tight", "pat"]).to_string();
    assert!(record.contains("wall-clock time limit of 1 s") && record.contains("time budget of 5 s"), "{record}");
}

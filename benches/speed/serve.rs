//! The marking page's server, on a large class.

use std::path::Path;

use serde_json::json;

use super::server::Server;
use super::{Bench, median, seconds};

impl Bench {
    /// Each figure is the time from a request to the end of its reply.
    pub fn serve(&self, grades: &Path) {
        let row = |work: &str, time: f64| println!("| `serve` on those: {work} | {time:.3} s | | |");
        let mut started = None;
        row(
            "starting",
            seconds(|| started = Some(Server::start(self.referee("none").args(["serve", "--out"]).arg(grades)))),
        );
        let server = started.unwrap();
        let class = server.get("class");
        let path = |place: usize| format!("student/{}", class["students"][place * 7]["key"].as_str().unwrap());
        let open = |path: &str| assert_eq!(server.ask("GET", &format!("api/{path}"), "").status, 200);
        row("the list of the class", median(|_| open("class")));
        row("opening a student", median(|round| open(&path(round))));

        let save = |student, wish| assert_eq!(server.change(student, wish).status, 200);
        let item = |cost: &str| json!({ "kind": "item", "item": "i", "row": "", "text": "Too long", "cost": cost });
        let shown: Vec<_> = (0..300).map(|place| server.get(&path(place))).collect();
        save(&shown[0], item("1"));
        let mut unmarked = shown.iter();
        let give = || json!({ "kind": "apply", "item": "i", "applied": true });
        row("saving a mark, with its feedback and the gradebook", median(|_| save(unmarked.next().unwrap(), give())));
        unmarked.for_each(|student| save(student, give()));
        let latest = server.get(&path(0));
        row("re-pricing an item that 300 have", seconds(|| save(&latest, item("2"))));
        let fault = json!({ "kind": "fault", "fault": class["faults"][0]["key"], "comment": "", "cost": "1" });
        row("re-pricing the costliest fault", seconds(|| save(&latest, fault)));
    }
}

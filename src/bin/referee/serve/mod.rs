//! The marking page: a server on this machine's loopback, for the staff's browsers. See docs/serve.md.

mod assets;
mod changes;
mod desk;
mod guard;
mod history;
mod regrade;
mod reply;
mod students;
mod views;

use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use tiny_http::{Method, Request};

use crate::exit::bad_input;
use crate::results::live::Class;
use desk::Desk;
use guard::Guard;
pub use regrade::Regrader;
use reply::{Refusal, Reply};

const LARGEST_REQUEST: u64 = 1 << 20;
/// After this long with no request, the slower files are brought up to date.
const PAUSE: Duration = Duration::from_millis(250);

pub struct Server {
    http: tiny_http::Server,
    port: u16,
    guard: Guard,
}

fn header<'r>(request: &'r Request, name: &'static str) -> Option<&'r str> {
    request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
}

fn body<T: DeserializeOwned>(request: &mut Request) -> Result<T, Refusal> {
    let mut bytes = Vec::new();
    request.as_reader().take(LARGEST_REQUEST + 1).read_to_end(&mut bytes).map_err(Refusal::invalid)?;
    if bytes.len() as u64 > LARGEST_REQUEST {
        return Err(Refusal::new(413, "this is larger than the limit of 1 MB"));
    }
    serde_json::from_slice(&bytes).map_err(Refusal::invalid)
}

/// One request at a time has the desk. The log on the disk is whole even if one of them has panicked.
fn at<'d, 'a>(desk: &'d Mutex<Desk<'a>>) -> MutexGuard<'d, Desk<'a>> {
    desk.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Server {
    pub fn bind(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|error| bad_input(format!("cannot listen on port {port}: {error}; give another with --port")))?;
        let port = listener.local_addr()?.port();
        let http = tiny_http::Server::from_listener(listener, None).map_err(|error| anyhow!(error))?;
        Ok(Self { http, port, guard: Guard::new()? })
    }

    pub fn link(&self) -> String {
        format!("http://{}:{}/{}/", Ipv4Addr::LOCALHOST, self.port, self.guard.secret())
    }

    /// A student is named by a key, which is looked up in the class, and never by a path.
    fn route(&self, request: &mut Request, desk: &Mutex<Desk<'_>>) -> Result<Reply, Refusal> {
        let path = self.guard.admit(request.url(), header(request, "Host"), header(request, "Origin"))?.to_owned();
        match (request.method().clone(), &path.split('/').collect::<Vec<_>>()[..]) {
            (Method::Get, ["api", "class"]) => Reply::json(&views::class(at(desk).fresh())),
            (Method::Get, ["api", "student", key]) => Reply::json(&views::student(at(desk).fresh(), key)?),
            (Method::Get, ["api", "questions"]) => Reply::json(&views::questions(at(desk).fresh())),
            (Method::Get, ["api", "history", skipped]) => {
                Reply::json(&history::of_all(at(desk).fresh(), skipped.parse().map_err(Refusal::invalid)?))
            }
            (Method::Get, ["feedback", key]) => assets::feedback(at(desk).fresh(), key),
            (Method::Get, ["similar", name]) => assets::similar(at(desk).fresh(), name),
            (Method::Get, _) => assets::built_in(&path),
            (Method::Post, ["api", "pulse"]) => body(request).and_then(|pulse| Reply::json(&at(desk).pulse(pulse))),
            (Method::Post, ["api", "change"]) => body(request).and_then(|it| Reply::json(&at(desk).change(it)?)),
            (Method::Post, ["api", "answer"]) => body(request).and_then(|it| Reply::json(&at(desk).answer(&it)?)),
            _ => Err(Refusal::not_found()),
        }
    }

    /// Serves until the process is ended.
    pub fn run(&self, class: Class<'_>, regrader: Regrader) -> Result<()> {
        let desk = &Mutex::new(Desk::new(class, regrader));
        thread::scope(|threads| {
            loop {
                let request = self.http.recv_timeout(PAUSE)?;
                if let Ok(mut desk) = desk.try_lock() {
                    desk.tidy();
                }
                let Some(mut request) = request else { continue };
                // A thread for each, so that a slow connection holds up no other. If none can be started, the request
                // is dropped, which answers it with an error.
                let _ = thread::Builder::new().spawn_scoped(threads, move || {
                    let reply = self.route(&mut request, desk).unwrap_or_else(Reply::from);
                    // The browser may have gone.
                    let _ = request.respond(reply.into_response());
                });
            }
        })
    }
}

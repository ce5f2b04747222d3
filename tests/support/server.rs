//! A `referee serve` that a test or the benchmark has started, and a client that sends it just what it is given.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

pub struct Server {
    child: Child,
    /// Such as `127.0.0.1:8470`.
    pub host: String,
    pub secret: String,
}

pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Server {
    /// `serve` is the command, without a port.
    pub fn start(serve: &mut Command) -> Self {
        let mut child = serve.args(["--port", "0"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let link = BufReader::new(child.stdout.take().unwrap()).lines().next().expect("it prints a link").unwrap();
        let ["http:", "", host, secret, ""] = link.split('/').collect::<Vec<_>>()[..] else { panic!("{link}") };
        Self { child, host: host.to_owned(), secret: secret.to_owned() }
    }

    /// `head` is the request's line and its headers.
    pub fn send(&self, head: &str, body: &str) -> Response {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let request = format!("{head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        Response { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }

    pub fn ask(&self, method: &str, path: &str, body: &str) -> Response {
        self.send(&format!("{method} /{}/{path} HTTP/1.1\r\nHost: {}", self.secret, self.host), body)
    }

    pub fn get(&self, path: &str) -> Value {
        let Response { body, .. } = self.ask("GET", &format!("api/{path}"), "");
        serde_json::from_str(&body).expect(&body)
    }

    /// Asks for a change as a page that shows `student` would.
    pub fn change(&self, student: &Value, mut wish: Value) -> Response {
        let shown = json!({ "who": "Ann", "seen": student["seen"], "student": student["summary"]["key"], "work": student["work"] });
        wish.as_object_mut().unwrap().extend(shown.as_object().unwrap().clone());
        self.ask("POST", "api/change", &wish.to_string())
    }
}

/// It ends as by `kill -9`.
impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

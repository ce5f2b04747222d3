//! What is sent back, with the headers that keep students' text from running or leaving.

use std::fmt::Display;
use std::io::Cursor;

use serde::Serialize;
use tiny_http::{Header, Response};

/// Only the server's own scripts run, and they cannot turn text into markup.
const OWN_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";
/// A page from the folder of results runs no script at all, and has no origin.
const STORED_POLICY: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'";

pub const HTML: &str = "text/html; charset=utf-8";

pub struct Reply {
    status: u16,
    kind: &'static str,
    policy: &'static str,
    body: Vec<u8>,
}

/// Why a request was not carried out, in words for the person who made it.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    status: u16,
    message: String,
}

impl Refusal {
    pub fn new(status: u16, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn invalid(cause: impl Display) -> Self {
        Self::new(400, cause)
    }

    pub fn not_found() -> Self {
        Self::new(404, "there is no such page")
    }

    /// What the page showed is no longer so.
    pub fn conflict(cause: impl Display) -> Self {
        Self::new(409, cause)
    }

    pub fn busy() -> Self {
        Self::new(503, "`referee grade` or `report` is at work in this folder; try again when it has finished")
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        Self::new(500, format_args!("{error:#}"))
    }
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Self {
        Self { status: refusal.status, ..Self::new("text/plain; charset=utf-8", refusal.message) }
    }
}

impl Reply {
    pub fn new(kind: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, kind, policy: OWN_POLICY, body: body.into() }
    }

    pub fn json(value: &impl Serialize) -> Result<Self, Refusal> {
        Ok(Self::new("application/json", serde_json::to_vec(value).map_err(anyhow::Error::from)?))
    }

    pub fn stored_page(body: Vec<u8>) -> Self {
        Self { policy: STORED_POLICY, ..Self::new(HTML, body) }
    }

    pub fn into_response(self) -> Response<Cursor<Vec<u8>>> {
        let headers = [
            ("Content-Type", self.kind),
            ("Content-Security-Policy", self.policy),
            ("X-Content-Type-Options", "nosniff"),
            ("Cross-Origin-Resource-Policy", "same-origin"),
            ("Referrer-Policy", "same-origin"),
            ("Cache-Control", "no-store"),
        ];
        let headers = headers.map(|(name, value)| Header::from_bytes(name, value).expect("the header is plain ASCII"));
        let length = self.body.len();
        Response::new(self.status.into(), headers.into(), Cursor::new(self.body), Some(length), None)
            .with_chunked_threshold(usize::MAX)
    }
}

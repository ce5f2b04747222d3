//! Decides whether a request may be answered at all.

use anyhow::{Result, anyhow};

use super::reply::Refusal;

/// Any port will do, since an SSH tunnel may begin at another.
const OWN_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

pub struct Guard {
    secret: String,
}

fn is_own(host: &str) -> bool {
    let is_port = |port: &str| port.parse::<u16>().is_ok();
    let name = host.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(host, |(name, _)| name);
    OWN_NAMES.iter().any(|own| own.eq_ignore_ascii_case(name))
}

impl Guard {
    /// With a new secret, so that a link ends with the server that printed it.
    pub fn new() -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot make a secret: {error}"))?;
        Ok(Self { secret: format!("{:032x}", u128::from_le_bytes(bytes)) })
    }

    pub fn secret(&self) -> &str {
        &self.secret
    }

    /// Gives the path after the secret. The secret is no cookie, because every port of a host is sent those.
    pub fn admit<'u>(&self, url: &'u str, host: Option<&str>, origin: Option<&str>) -> Result<&'u str, Refusal> {
        // Another site can have its own name lead to this machine.
        let Some(host) = host.filter(|host| is_own(host)) else {
            return Err(Refusal::new(403, "this server answers only to 127.0.0.1 and localhost; use an SSH tunnel"));
        };
        if origin.is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
            return Err(Refusal::new(403, "this server answers only to its own page"));
        }
        let path = url.split('?').next().unwrap_or_default();
        let (given, rest) = path.strip_prefix('/').and_then(|path| path.split_once('/')).unwrap_or_default();
        // Hashes are compared in constant time.
        if blake3::hash(given.as_bytes()) != blake3::hash(self.secret.as_bytes()) {
            return Err(Refusal::new(
                403,
                "open the whole link that `referee serve` printed; each start makes a new one",
            ));
        }
        Ok(rest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_needs_the_secret_a_loopback_name_and_no_foreign_origin() {
        let guard = Guard { secret: "abc".into() };
        let admitted = |url, host, origin| guard.admit(url, host, origin).ok();
        for host in ["127.0.0.1:8470", "LOCALHOST:9000", "[::1]:1", "[::1]", "localhost"] {
            assert_eq!(admitted("/abc/api/class?x", Some(host), None), Some("api/class"), "{host}");
        }
        for host in [None, Some("localhost.example:80"), Some("localhost:80@example"), Some("")] {
            assert_eq!(admitted("/abc/", host, None), None, "{host:?}");
        }
        for url in ["/", "//", "/ab/", "/abcd/", "/x/abc/", "abc/", "/?/abc/"] {
            assert_eq!(admitted(url, Some("localhost"), None), None, "{url}");
        }
        assert_eq!(admitted("/abc/", Some("localhost:1"), Some("http://localhost:1")), Some(""));
        for origin in ["null", "http://localhost:2", "https://localhost:1"] {
            assert_eq!(admitted("/abc/", Some("localhost:1"), Some(origin)), None, "{origin}");
        }
        assert_ne!(Guard::new().unwrap().secret, Guard::new().unwrap().secret);
    }
}

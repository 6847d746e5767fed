//! Who may use the server.
//!
//! Any page that the user visits can send requests to loopback. `Origin` says which page it is, and
//! `Host` gives away one that has pointed its own name at this machine.

use axum::http::StatusCode;
use url::{Host, Url};

use crate::Options;

/// A status, and what to do about it.
pub(crate) type Refusal = (StatusCode, String);

pub(crate) struct Access {
    token: Option<String>,
    origins: Vec<String>,
    hosts: Vec<Host>,
}

fn is_loopback(host: &Host) -> bool {
    match host {
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
        Host::Domain(name) => name == "localhost" || name.ends_with(".localhost"),
    }
}

/// The host of an address that has nothing after its port.
fn host_of(address: &str) -> Option<(Url, Host)> {
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let host = url.host()?.to_owned();
    let is_bare = url.as_str() == url.origin().ascii_serialization() + "/";
    (is_bare && !address.contains('*')).then_some((url, host))
}

fn host_named(name: &str) -> Option<Host> {
    host_of(&format!("http://{name}")).map(|(_, host)| host)
}

impl Access {
    pub(crate) fn new(options: &Options) -> Result<Self, String> {
        if options.token.as_deref() == Some("") {
            return Err("the token is empty".into());
        }
        if options.token.is_none() && !options.listen.ip().to_canonical().is_loopback() {
            let address = options.listen;
            return Err(format!("other machines can reach {address}, so it needs --token"));
        }
        let (mut origins, mut hosts) = (Vec::new(), Vec::new());
        for origin in &options.origins {
            match host_of(origin.trim()) {
                Some((url, host)) => {
                    origins.push(url.origin().ascii_serialization());
                    hosts.push(host);
                }
                None if origin == "null" => origins.push(origin.clone()),
                None => {
                    return Err(format!(
                        "`{origin}` is no origin, such as https://example.org:8443"
                    ));
                }
            }
        }
        for name in &options.hosts {
            hosts.push(host_named(name.trim()).ok_or(format!("`{name}` is no name of a host"))?);
        }
        Ok(Self { token: options.token.clone(), origins, hosts })
    }

    /// A number cannot be pointed anywhere else, so any is allowed.
    pub(crate) fn check_host(&self, header: &str) -> Result<(), Refusal> {
        let is_ours = |host: Host| {
            !matches!(host, Host::Domain(_)) || is_loopback(&host) || self.hosts.contains(&host)
        };
        if host_named(header).is_some_and(is_ours) {
            return Ok(());
        }
        let advice = "start the server with --allow-host for it";
        Err((StatusCode::FORBIDDEN, format!("`{header:.100}` is not this server's name; {advice}")))
    }

    /// A request without one does not come from a page's script.
    pub(crate) fn check_origin(&self, header: Option<&str>) -> Result<(), Refusal> {
        let Some(origin) = header else { return Ok(()) };
        if self.origins.iter().any(|known| known == origin)
            || host_of(origin).is_some_and(|(_, host)| is_loopback(&host))
        {
            return Ok(());
        }
        let advice = format!("start the server with --allow-origin {origin:.100}");
        Err((StatusCode::FORBIDDEN, format!("this page may not connect; {advice}")))
    }

    /// The time that it takes does not tell how much of a guess was right.
    pub(crate) fn check_token(&self, given: Option<&str>) -> Result<(), Refusal> {
        let Some(token) = &self.token else { return Ok(()) };
        let given = given.unwrap_or_default();
        let difference = token.bytes().zip(given.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        if difference == 0 && token.len() == given.len() {
            return Ok(());
        }
        Err((StatusCode::UNAUTHORIZED, "the token is missing or wrong".into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowing(origin: &str) -> Result<Access, String> {
        Access::new(&Options { origins: vec![origin.into()], ..Options::default() })
    }

    #[test]
    fn only_loopback_and_what_was_named_get_in() {
        let access = allowing("HTTPS://Lab.example:443/").unwrap();
        for origin in
            ["http://localhost:3000", "http://[::1]", "http://127.0.0.1:1", "https://lab.example"]
        {
            assert_eq!(access.check_origin(Some(origin)), Ok(()));
        }
        for origin in [
            "null",
            "http://lab.example",
            "http://localhost.example",
            "http://localhost@a.example",
            "",
        ] {
            assert!(access.check_origin(Some(origin)).is_err(), "{origin}");
        }
        for host in ["localhost:8790", "[::1]:80", "192.0.2.1", "lab.example:8790"] {
            assert_eq!(access.check_host(host), Ok(()));
        }
        for host in ["", "other.example", "127.0.0.1.example", "other.example@localhost"] {
            assert!(access.check_host(host).is_err(), "{host}");
        }
    }

    #[test]
    fn what_is_no_origin_is_refused_at_the_start() {
        for origin in [
            "*",
            "lab.example",
            "https://*.example",
            "https://lab.example/page",
            "ws://lab.example",
        ] {
            assert!(allowing(origin).is_err(), "{origin}");
        }
    }

    #[test]
    fn any_other_address_needs_the_whole_token() {
        let options = Options { listen: "192.0.2.1:8790".parse().unwrap(), ..Options::default() };
        assert!(Access::new(&options).is_err_and(|why| why.contains("--token")));
        let access = Access::new(&Options { token: Some("secret".into()), ..options }).unwrap();
        let guesses = [None, Some("sec"), Some("secrets"), Some("secreT"), Some("secret")];
        assert_eq!(
            guesses.map(|guess| access.check_token(guess).is_ok()),
            [false, false, false, false, true]
        );
    }
}

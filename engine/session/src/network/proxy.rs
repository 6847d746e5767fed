//! Which proxy a URL goes through, by the variables that curl reads.

use ureq::{Proxy, ProxyProtocol};
use url::Url;

use super::address::is_loopback;

/// A variable that is malformed fails each request, which would otherwise pass its proxy by.
type Choice = Option<Result<Proxy, String>>;

#[derive(Debug, Default)]
pub(super) struct Proxies {
    for_http: Choice,
    for_https: Choice,
}

impl Proxies {
    pub(super) fn read(variable: impl Fn(&str) -> Option<String>) -> Self {
        let either_case = |name: &str| {
            let mut names = [name.to_ascii_lowercase(), name.into()].into_iter();
            names.find_map(|name| {
                Some((variable(&name).filter(|text| !text.trim().is_empty())?, name))
            })
        };
        let (exceptions, _) = either_case("NO_PROXY").unwrap_or_default();
        let choose = |own| {
            let (text, name) = either_case(own).or_else(|| either_case("ALL_PROXY"))?;
            let proxy = parse(text.trim(), &exceptions);
            Some(proxy.map_err(|_| format!("{name} is not the URL of an HTTP or SOCKS proxy")))
        };
        Self { for_http: choose("HTTP_PROXY"), for_https: choose("HTTPS_PROXY") }
    }

    /// As in browsers, no proxy is asked for this machine.
    pub(super) fn for_url(&self, url: &Url) -> Result<Option<&Proxy>, String> {
        let choice = if url.scheme() == "https" { &self.for_https } else { &self.for_http };
        let Some(proxy) = choice.as_ref().filter(|_| !is_loopback(url)) else { return Ok(None) };
        let proxy = proxy.as_ref().map_err(String::clone)?;
        let is_excepted =
            url.origin().ascii_serialization().parse().is_ok_and(|uri| proxy.is_no_proxy(&uri));
        Ok((!is_excepted).then_some(proxy))
    }
}

fn parse(text: &str, exceptions: &str) -> Result<Proxy, ureq::Error> {
    let plain = Proxy::new(text)?;
    // As in Chromium, the proxy looks the host up if it can. A look-up here would give the host away.
    let mut proxy = Proxy::builder(plain.protocol())
        .host(plain.host())
        .port(plain.port())
        .resolve_target(plain.protocol() == ProxyProtocol::Socks4);
    if let Some(name) = plain.username() {
        proxy = proxy.username(name).password(plain.password().unwrap_or_default());
    }
    for exception in exceptions.split(',').map(str::trim).filter(|one| !one.is_empty()) {
        // A domain stands for itself and for all under it.
        let domain = exception.trim_start_matches('.');
        proxy = proxy.no_proxy(domain).no_proxy(&format!(".{domain}"));
    }
    proxy.build()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn host_of_proxy(variables: &str, url: &str) -> String {
        let pairs = || variables.split(' ').filter_map(|pair| pair.split_once('='));
        let proxies =
            Proxies::read(|name| pairs().find(|pair| pair.0 == name).map(|pair| pair.1.into()));
        let proxy = proxies.for_url(&url.parse().unwrap());
        proxy.map_or_else(|why| why, |proxy| proxy.map_or("none", Proxy::host).into())
    }

    #[test]
    fn each_scheme_has_its_own_variable_and_falls_back_on_that_for_all() {
        for (variables, url, host) in [
            ("HTTPS_PROXY=s:1", "https://a.test", "s"),
            ("HTTPS_PROXY=s:1", "http://a.test", "none"),
            ("http_proxy=p:1", "https://a.test", "none"),
            ("http_proxy=p:1 ALL_PROXY=socks5://all", "http://a.test", "p"),
            ("https_proxy= ALL_PROXY=socks5://all", "https://a.test", "all"),
            ("ALL_PROXY=all:1", "http://[::1]:8", "none"),
            ("ALL_PROXY=all:1 no_proxy=b.test,a.test", "http://www.a.test", "none"),
            ("ALL_PROXY=all:1 no_proxy=a.test", "http://aa.test", "all"),
            (
                "ALL_PROXY=ftp://all",
                "http://a.test",
                "ALL_PROXY is not the URL of an HTTP or SOCKS proxy",
            ),
        ] {
            assert_eq!(host_of_proxy(variables, url), host, "{variables} {url}");
        }
    }
}

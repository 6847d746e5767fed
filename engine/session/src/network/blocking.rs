//! The requests that are not sent, and the answers that are not used, whatever CORS says.

use browserlab_protocol::message::{Destination, Request, Resource};
use url::{Origin, Url};

use super::address::{is_same_site, is_trustworthy, written_in};

/// Keeps a page that came over https from loading anything in the clear. An image is asked for over
/// https instead: <https://w3c.github.io/webappsec-mixed-content/>
pub(super) fn upgrade_or_refuse(
    page: &Origin,
    url: &mut Url,
    destination: Destination,
) -> Result<(), String> {
    if !matches!(page, Origin::Tuple(scheme, ..) if scheme == "https") || is_trustworthy(url) {
        return Ok(());
    }
    let may_upgrade = destination == Destination::Image && written_in(url).is_none();
    if may_upgrade && url.set_scheme("https").is_ok() {
        return Ok(());
    }
    Err(format!("an https page may not load over {} (mixed content)", url.scheme()))
}

/// <https://fetch.spec.whatwg.org/#cross-origin-resource-policy-header>
pub(super) fn check_resource_policy(page: &Origin, answer: &Resource) -> Result<(), String> {
    let own = answer.url.origin();
    match answer.header("cross-origin-resource-policy").map(str::trim) {
        Some("same-origin") if own != *page => {}
        Some("same-site") if !is_same_site(&own, page) => {}
        _ => return Ok(()),
    }
    Err("its Cross-Origin-Resource-Policy keeps it from this page".into())
}

/// Keeps what is no script or style sheet from being taken for one, which would give its text away:
/// <https://fetch.spec.whatwg.org/#should-response-to-request-be-blocked-due-to-nosniff?>
pub(super) fn check_type(request: &Request, answer: &Resource) -> Result<(), String> {
    let media_type = answer.media_type();
    let options = answer.list("x-content-type-options").next();
    let is_binding = options.is_some_and(|first| first.eq_ignore_ascii_case("nosniff"));
    let is_media = ["image/", "audio/", "video/", "text/csv"]
        .iter()
        .any(|start| media_type.starts_with(start));
    let wanted = match request.destination {
        Destination::Script if is_media || (is_binding && !answer.is_javascript()) => "JavaScript",
        Destination::Style if is_binding && media_type != "text/css" => "text/css",
        _ => return Ok(()),
    };
    Err(format!("its type is `{media_type}`, and not {wanted}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_https_page_loads_nothing_in_the_clear() {
        use Destination::{Empty, Image, Script};
        for (page, url, destination, loaded) in [
            ("https://a.test", "http://b.test/", Script, None),
            ("https://a.test", "http://a.test/", Empty, None),
            ("https://a.test", "ws://a.test/", Empty, None),
            ("https://a.test", "http://192.0.2.1/", Image, None),
            ("https://a.test", "http://b.test/", Image, Some("https://b.test/")),
            ("https://a.test", "http://localhost/", Script, Some("http://localhost/")),
            ("http://a.test", "http://b.test/", Script, Some("http://b.test/")),
        ] {
            let [page, mut url] = [page, url].map(|text| Url::parse(text).unwrap());
            let outcome = upgrade_or_refuse(&page.origin(), &mut url, destination);
            assert_eq!(outcome.ok().map(|()| url.as_str()), loaded, "{url}");
        }
    }
}

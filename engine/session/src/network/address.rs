//! What kind of place an address or a host is.

use std::net::{IpAddr, Ipv4Addr};

use url::{Host, Origin, Url};

/// Whether anyone on the internet could reach `ip`:
/// <https://wicg.github.io/local-network-access/#ip-address-space-section>
pub(super) fn is_public(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => match ip.octets() {
            // This network, the carriers' own, and that for benchmarks.
            [0, ..] | [100, 64..=127, ..] | [198, 18..=19, ..] => false,
            _ => !(ip.is_loopback() || ip.is_private() || ip.is_link_local()),
        },
        IpAddr::V6(ip) => match ip.segments() {
            // NAT64 leads to the IPv4 address in its last bits.
            [0x64, 0xff9b, ..] => is_public(Ipv4Addr::from_bits(ip.to_bits() as u32).into()),
            // Unique local, link-local and site-local.
            [0xfc00..=0xfeff, ..] => false,
            _ => !(ip.is_loopback() || ip.is_unspecified()),
        },
    }
}

/// A page from the internet must not use its visitor's place inside a network.
pub(super) fn may_reach(from_public: bool, target: IpAddr) -> bool {
    !from_public || is_public(target)
}

/// The address of `url`, if it has one in place of a name.
pub(super) fn written_in(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(ip) => Some(ip.into()),
        Host::Ipv6(ip) => Some(ip.into()),
        Host::Domain(_) => None,
    }
}

pub(super) fn is_loopback(url: &Url) -> bool {
    written_in(url).is_some_and(|ip| ip.to_canonical().is_loopback())
        || url.domain().is_some_and(|name| name == "localhost" || name.ends_with(".localhost"))
}

/// Whether nobody on the way can read or change what goes to `url`.
pub(super) fn is_trustworthy(url: &Url) -> bool {
    matches!(url.scheme(), "https" | "wss") || is_loopback(url)
}

/// Whether they have one scheme and one registrable domain: <https://html.spec.whatwg.org/#same-site>
pub(super) fn is_same_site(a: &Origin, b: &Origin) -> bool {
    let site = |origin: &Origin| match origin {
        Origin::Tuple(scheme, Host::Domain(name), _) => {
            Some(format!("{scheme} {}", psl::domain_str(name).unwrap_or(name)))
        }
        Origin::Tuple(scheme, address, _) => Some(format!("{scheme} {address}")),
        Origin::Opaque(_) => None,
    };
    site(a).is_some_and(|own| site(b) == Some(own))
}

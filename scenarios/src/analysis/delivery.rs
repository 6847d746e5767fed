//! What an encoded picture costs from its request to its pixels, and so which format to ship.

use browserlab_protocol::NetworkProfile;
use browserlab_raster::Encoding;

use crate::encoded::{FILE_SIZE, encoding_of};
use crate::experiment::spec::Spec;
use crate::results::{CONTROL, Kind, Outcome, Row};
use crate::text::{self, number};

pub(crate) const LINKS: [NetworkProfile; 3] =
    [NetworkProfile::Wifi, NetworkProfile::ThreeG, NetworkProfile::Edge];
/// The link that the advice is for. On the slower one the order is the same.
const TYPICAL_LINK: NetworkProfile = NetworkProfile::ThreeG;

/// The row for download plus decode over `link` that goes with a headline row.
pub(crate) fn over<'a>(outcome: &'a Outcome, row: &Row, link: NetworkProfile) -> Option<&'a Row> {
    let metric = metric(link);
    outcome.rows.iter().find(|other| {
        (&other.metric, &other.variant, &other.params) == (&metric, &row.variant, &row.params)
    })
}

fn metric(link: NetworkProfile) -> String {
    format!("delivery.{link}")
}

/// MODEL: one round trip, then the file at the link's bandwidth, then the measured decode. That is
/// how the network profiles delay a load, and waiting it out over EDGE would take hours.
pub(super) fn add_rows(outcome: &mut Outcome) {
    let deliver = |row: &Row, link: NetworkProfile| {
        let bytes = outcome.row(&row.params, &row.variant, FILE_SIZE)?.median * 1e3;
        let total =
            (link.round_trip().as_secs_f64() + bytes / link.bytes_per_second()) * 1e3 + row.median;
        Some(Row {
            metric: metric(link),
            kind: Kind::Modelled,
            median: total,
            ci95: [total; 2],
            samples: Vec::new(),
            source: Some(format!("network.profile={link}, with the measured file and decode")),
            ..row.clone()
        })
    };
    let measured =
        outcome.headlines().filter(|row| row.kind == Kind::Measured && row.variant != CONTROL);
    let rows =
        Vec::from_iter(measured.flat_map(|row| LINKS.map(|link| deliver(row, link))).flatten());
    outcome.rows.extend(rows);
}

/// Sentences on the last point that was measured.
pub(super) fn advice(outcome: &Outcome, spec: &Spec) -> Option<Vec<String>> {
    let point = &outcome.measured(&outcome.reference()?.name).next_back()?.params;
    let soonest = |link, is_allowed: fn(Option<Encoding>) -> bool| {
        let allowed =
            spec.variants.iter().filter(|one| encoding_of(&one.params).is_ok_and(is_allowed));
        let rows = allowed
            .filter_map(|one| over(outcome, outcome.row(point, &one.name, &outcome.metric)?, link));
        rows.min_by(|a, b| a.median.total_cmp(&b.median))
    };
    let with_size = |row: &Row| {
        Some(format!(
            "`{}` ({} kB)",
            row.variant,
            number(outcome.row(point, &row.variant, FILE_SIZE)?.median)
        ))
    };
    let by_link = LINKS.map(|link| {
        let row = soonest(link, |_| true)?;
        Some(format!("`{}` over {link} ({} ms)", row.variant, number(row.median)))
    });
    let best = soonest(TYPICAL_LINK, |_| true)?;
    let exact =
        soonest(TYPICAL_LINK, |one| !matches!(one, Some(Encoding::Jpeg(_) | Encoding::Webp(_))));
    let otherwise = match exact {
        Some(exact) if exact.variant == best.variant => ", which also keeps every pixel".into(),
        Some(exact) => format!(", or {} if every pixel must stay as it is", with_size(exact)?),
        None => String::new(),
    };
    Some(vec![
        format!(
            "At {}, download plus decode is shortest for {} (modelled).",
            text::point(point),
            text::list(by_link.into_iter().flatten())
        ),
        format!("Going by {TYPICAL_LINK}, ship {}{otherwise}.", with_size(best)?),
    ])
}

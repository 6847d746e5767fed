//! Keeps seams out of a path whose subpaths meet.
//!
//! vello adds up the signed area that each edge covers of a pixel. Where two subpaths meet and wind
//! opposite ways, their shares cancel, and a pixel that is wholly inside comes out empty. So such a
//! path is first merged into the outline of all that it covers.

use i_overlay::core::fill_rule::FillRule as OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use kurbo::{BezPath, PathEl, Rect, Shape};

use crate::FillRule;
use crate::outline::{TOLERANCE, subpaths};

/// With more subpaths, merging them is quicker than comparing each pair.
const MAX_COMPARED: usize = 64;

/// A path that covers the same as `path` and has no seams, unless `path` has none itself.
pub(crate) fn without_seams(path: &BezPath, rule: FillRule) -> Option<BezPath> {
    may_have_seams(path, rule).then(|| merge(path, rule))
}

fn may_have_seams(path: &BezPath, rule: FillRule) -> bool {
    if subpaths(path).nth(1).is_none() {
        return false;
    }
    let parts = subpaths(path).map(|subpath| (signed_area(subpath), subpath.bounding_box()));
    let parts = Vec::from_iter(parts.filter(|(area, _)| *area != 0.0));
    let winds = |sign: f64| parts.iter().any(|(area, _)| area.signum() == sign);
    if rule == FillRule::NonZero && !(winds(1.0) && winds(-1.0)) {
        return false;
    }
    let meets_another =
        |index: usize| parts[..index].iter().any(|(_, other)| may_meet(parts[index].1, *other));
    parts.len() > MAX_COMPARED || (0..parts.len()).any(meets_another)
}

/// That of `subpath` once it is closed, as a fill closes it.
fn signed_area(subpath: &[PathEl]) -> f64 {
    let closed = subpath.iter().copied().chain([PathEl::ClosePath]);
    kurbo::segments(closed).map(|segment| kurbo::ParamCurveArea::signed_area(&segment)).sum()
}

/// Whether subpaths with these bounds may share a pixel. One well inside another is taken for a hole.
fn may_meet(a: Rect, b: Rect) -> bool {
    let (around_a, around_b) = (a.inflate(1.0, 1.0), b.inflate(1.0, 1.0));
    around_a.overlaps(b) && !a.contains_rect(around_b) && !b.contains_rect(around_a)
}

fn merge(path: &BezPath, rule: FillRule) -> BezPath {
    let polygon = |subpath: &[PathEl]| {
        let mut corners = Vec::new();
        kurbo::flatten(subpath.iter().copied(), TOLERANCE, |line| {
            corners.extend(line.end_point().map(|point| [point.x, point.y]));
        });
        corners
    };
    let outlines = Vec::from_iter(subpaths(path).map(polygon)).simplify_shape(match rule {
        FillRule::NonZero => OverlayRule::NonZero,
        FillRule::EvenOdd => OverlayRule::EvenOdd,
    });
    let mut merged = BezPath::new();
    for (&[x, y], rest) in outlines.iter().flatten().filter_map(|corners| corners.split_first()) {
        merged.move_to((x, y));
        rest.iter().for_each(|&[x, y]| merged.line_to((x, y)));
        merged.close_path();
    }
    merged
}

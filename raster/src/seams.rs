//! Keeps seams out of a path whose parts meet.
//!
//! vello adds up the signed area that each edge covers of a pixel. Where two edges run along each
//! other in the same direction, the areas on their two sides can wind opposite ways. Their shares then
//! cancel, and a pixel that is wholly inside comes out empty. So such a path is first merged into the
//! outline of all that it covers.

use std::f64::consts::PI;

use i_overlay::core::fill_rule::FillRule as OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use kurbo::{BezPath, Line, ParamCurve, ParamCurveArea, PathEl, PathSeg, Point};
use rustc_hash::FxHashMap;

use crate::FillRule;
use crate::outline::{TOLERANCE, subpaths};

/// Two triangles are the least that can meet.
const MIN_ELEMENTS: usize = 6;
/// Edges count as on one line if they agree to these fractions of a radian and of a pixel.
const DIRECTION_STEPS: f64 = 4096.0;
const OFFSET_STEPS: f64 = 16.0;
/// Merging takes time for each crossing of two edges. A tangle with more than this keeps its seams.
const MAX_CROSSINGS_PER_EDGE: f64 = 10.0;
const SPARE_CROSSINGS: f64 = 1000.0;

/// A path that covers the same as `path` and has no seams, if `path` may have some.
pub(crate) fn without_seams(path: &BezPath, rule: FillRule) -> Option<BezPath> {
    let is_suspect = path.elements().len() >= MIN_ELEMENTS
        && (rule == FillRule::EvenOdd || may_wind_both_ways(path))
        && has_edges_alongside(path);
    let polygons = is_suspect.then(|| Vec::from_iter(subpaths(path).map(polygon)))?;
    let edges: usize = polygons.iter().map(Vec::len).sum();
    let most_crossings = MAX_CROSSINGS_PER_EDGE * edges as f64 + SPARE_CROSSINGS;
    (expected_crossings(&polygons) <= most_crossings).then(|| merge(&polygons, rule))
}

/// Those of `subpath` once it is closed, as a fill closes it.
fn edges(subpath: &[PathEl]) -> impl Iterator<Item = PathSeg> {
    kurbo::segments(subpath.iter().copied().chain([PathEl::ClosePath]))
}

/// A lone subpath may do that by itself.
fn may_wind_both_ways(path: &BezPath) -> bool {
    let area = |subpath| edges(subpath).map(|edge| edge.signed_area()).sum::<f64>();
    let winds = |sign: f64| subpaths(path).any(|subpath| area(subpath) * sign > 0.0);
    subpaths(path).nth(1).is_none() || (winds(1.0) && winds(-1.0))
}

/// Whether any two edges share a stretch, in the same direction. A curve stands for the line from its
/// start to its middle, which only the same curve is likely to share.
fn has_edges_alongside(path: &BezPath) -> bool {
    let stretch = |edge: PathSeg| {
        let end = if let PathSeg::Line(line) = edge { line.p1 } else { edge.eval(0.5) };
        let [from, to] = [edge.start(), end].map(Point::to_vec2);
        let direction = Some((to - from).normalize()).filter(|direction| direction.is_finite())?;
        let line = [
            direction.x * DIRECTION_STEPS,
            direction.y * DIRECTION_STEPS,
            direction.cross(from) * OFFSET_STEPS,
        ];
        Some((line.map(|part| part.round() as i32), direction.dot(from), direction.dot(to)))
    };
    let mut stretches = Vec::from_iter(subpaths(path).flat_map(edges).filter_map(stretch));
    stretches.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    stretches.array_windows().any(|[(line, _, end), (next_line, next_start, _)]| {
        line == next_line && next_start + TOLERANCE < *end
    })
}

type Polygon = Vec<[f64; 2]>;

fn polygon(subpath: &[PathEl]) -> Polygon {
    let mut corners = Vec::new();
    kurbo::flatten(subpath.iter().copied(), TOLERANCE, |line| {
        corners.extend(line.end_point().map(|point| [point.x, point.y]));
    });
    corners
}

/// Lines of a total length L that lie at random in an area A cross L²/πA times, as Buffon's needles
/// do. This adds that up over the cells of a grid.
fn expected_crossings(polygons: &[Polygon]) -> f64 {
    const CELL: f64 = 16.0;
    let mut lengths = FxHashMap::<[i32; 2], f64>::default();
    for corners in polygons {
        for (&[x0, y0], &[x1, y1]) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let edge = Line::new((x0, y0), (x1, y1));
            let pieces = (edge.length() / CELL).ceil();
            for piece in 0..pieces as u32 {
                let Point { x, y } = edge.eval((f64::from(piece) + 0.5) / pieces);
                let cell = [x, y].map(|place| (place / CELL).floor() as i32);
                *lengths.entry(cell).or_default() += edge.length() / pieces;
            }
        }
    }
    lengths.values().map(|length| length * length / (PI * CELL * CELL)).sum()
}

fn merge(polygons: &[Polygon], rule: FillRule) -> BezPath {
    let outlines = polygons.simplify_shape(match rule {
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

#[cfg(test)]
mod tests {
    use super::*;

    const HALVES: &str = "M4 4H20.5V36H4Z M20.5 4V36H36V4Z";

    #[test]
    fn only_a_path_whose_edges_run_alongside_is_merged() {
        for (data, is_merged) in [
            (HALVES, true),
            ("M0 0H40V10.5H10.5V40H0Z M10.5 10.5V20H20V10.5Z", true),
            ("M10.5 0V30H0V0H10.5V30H30V0Z", true),
            ("M9 0Q20 9 9 30H0V0Z M9 0Q20 9 9 30H40V0Z", true),
            ("M0 0H40V40H0Z M9 9V20H20V9Z", false),
            ("M0 0H9V9H0Z M5 0H20V9H5Z", false),
        ] {
            let path = BezPath::from_svg(data).unwrap();
            assert_eq!(without_seams(&path, FillRule::NonZero).is_some(), is_merged, "{data}");
        }
    }

    #[test]
    fn a_tangle_is_left_as_it_is() {
        let (mut path, mut random) =
            (BezPath::from_svg(HALVES).unwrap(), fastrand::Rng::with_seed(1));
        (0..3000).for_each(|_| path.line_to((random.f64() * 300.0, random.f64() * 150.0)));
        assert!(has_edges_alongside(&path) && without_seams(&path, FillRule::EvenOdd).is_none());
    }
}

//! The inside of a corner, where a stroke is much wider than its segments are long.
//!
//! There the outline must pass through the corner's own point. kurbo does that only for a mitre, and
//! else takes the short way, which can leave a hole or cover too much. Winding numbers add up, so a
//! triangle over each such corner makes up the difference.

use kurbo::{BezPath, Join, Line, PathEl, Stroke, Vec2};

/// What to add to kurbo's outline of `subpath`, for its corners between straight lines.
pub(crate) fn inner_joins(subpath: &[PathEl], pen: &Stroke) -> BezPath {
    let mut triangles = BezPath::new();
    if !pen.dash_pattern.is_empty() || subpath.len() < 3 {
        return triangles;
    }
    let lines = kurbo::segments(subpath.iter().copied()).map(|segment| match segment {
        kurbo::PathSeg::Line(line) => Some(line),
        _ => None,
    });
    let mut lines = lines.filter(|line| line.is_none_or(|line| line.p0 != line.p1));
    let first = lines.next().flatten();
    let closing = (subpath.last() == Some(&PathEl::ClosePath)).then_some(first);
    let mut before = first;
    for after in lines.chain(closing) {
        if let Some((before, after)) = before.zip(after) {
            add_corner(before, after, pen, &mut triangles);
        }
        before = after;
    }
    triangles
}

fn add_corner(before: Line, after: Line, pen: &Stroke, triangles: &mut BezPath) {
    let (inward, onward, reach) = (before.p1 - before.p0, after.p1 - after.p0, pen.width / 2.0);
    // Segments of that length both cover the triangle, so it would change nothing.
    if inward.hypot2().min(onward.hypot2()) >= reach * reach {
        return;
    }
    let (inward, onward) = (inward.normalize(), onward.normalize());
    let has_mitre = pen.join == Join::Miter
        && (1.0 + inward.dot(onward)) * pen.miter_limit * pen.miter_limit > 2.0;
    let side = |direction: Vec2| direction.turn_90() * reach;
    let (from, to) = match inward.cross(onward) {
        _ if has_mitre => return,
        turn if turn > 0.0 => (side(onward), side(inward)),
        turn if turn < 0.0 => (-side(inward), -side(onward)),
        _ => return,
    };
    triangles.move_to(after.p0 + from);
    triangles.line_to(after.p0);
    triangles.line_to(after.p0 + to);
    triangles.close_path();
}

#[cfg(test)]
mod tests {
    use kurbo::{Affine, Cap, Point};

    use super::*;
    use crate::Shape;

    #[test]
    fn a_wide_stroke_covers_its_segments_and_not_the_inside_of_their_corner() {
        for (join, mirror) in [(Join::Bevel, 1.0), (Join::Round, 1.0), (Join::Bevel, -1.0)] {
            let mirror = Affine::scale_non_uniform(mirror, 1.0);
            let path = mirror * BezPath::from_svg("M110 50V60H100").unwrap();
            let pen = Stroke::new(200.0).with_join(join).with_caps(Cap::Butt);
            let ink = Shape::Stroke(path, pen.into(), Affine::IDENTITY);
            let covers = |at: (f64, f64)| ink.contains(mirror * Point::from(at));
            assert_eq!(
                [(80.0, 30.0), (80.0, 55.0), (105.0, 30.0)].map(covers),
                [false, true, true]
            );
        }
    }
}

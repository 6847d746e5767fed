//! Text that follows a path: <https://svgwg.org/svg2-draft/text.html#TextpathLayoutRules>

use kurbo::{Affine, BezPath, Line, PathEl, Point, Shape};

/// How far the lines that stand for the path may stray from it, as a share of its size.
const TOLERANCE: f64 = 2e-6;

pub(super) struct TextPath {
    /// Each short line, with how far along the path it ends.
    lines: Vec<(f64, Line)>,
    start_offset: f64,
}

impl TextPath {
    /// `start_offset` is given the length of the path. `None` if that is no number.
    pub(super) fn new(path: &BezPath, start_offset: impl FnOnce(f64) -> f64) -> Option<Self> {
        let size = Some(path.control_box().size().max_side()).filter(|size| size.is_normal())?;
        // It is flattened at a size of 1, so that the work does not depend on its units.
        let (mut elements, mut length) = (Vec::new(), 0.0);
        let small = path.iter().map(|element| Affine::scale(size.recip()) * element);
        kurbo::flatten(small, TOLERANCE, |line: PathEl| elements.push(Affine::scale(size) * line));
        let lines = kurbo::segments(elements).filter_map(|segment| segment.as_line());
        let lines = lines.filter(|line| line.p0 != line.p1).map(|line| {
            length += line.length();
            (length, line)
        });
        let lines = lines.collect();
        Some(Self { lines, start_offset: start_offset(length) })
    }

    /// Where a cell goes whose baseline would start at `origin` if the path were the x axis. Its middle
    /// stays on the path, and it leans as the path does there. `None` if that is beyond an end.
    pub(super) fn place(&self, origin: Point, advance: f64) -> Option<Affine> {
        let middle = Some(self.start_offset + origin.x + advance / 2.0).filter(|&at| at >= 0.0)?;
        let (end, line) = self.lines.get(self.lines.partition_point(|(end, _)| *end < middle))?;
        let direction = (line.p1 - line.p0).normalize();
        let point = line.p1 - direction * (end - middle);
        let turn = Affine::rotate(direction.angle()).then_translate(point.to_vec2());
        Some(turn.pre_translate((-advance / 2.0, origin.y).into()))
    }
}

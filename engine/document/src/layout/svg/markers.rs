//! Markers at the vertices of a path: <https://svgwg.org/svg2-draft/painting.html#Markers>

use std::f64::consts::{PI, TAU};

use kurbo::{Affine, PathEl, Point, Rect, Vec2};
use svgtypes::Angle;

use super::build::SvgBuilder;
use super::lengths::Lengths;
use super::node::Weight;
use super::{Group, SvgContent, SvgNode};
use crate::NodeId;
use crate::svg::{Axis, PathData};

/// The default for `markerWidth` and `markerHeight`.
const DEFAULT_SIDE: f64 = 3.0;

struct Vertex {
    point: Point,
    /// The directions in which the path arrives and leaves, where it does.
    incoming: Option<Vec2>,
    outgoing: Option<Vec2>,
}

impl Vertex {
    /// Halfway between its two directions: <https://svgwg.org/svg2-draft/painting.html#RenderingMarkers>
    fn angle(&self) -> f64 {
        match [self.incoming, self.outgoing].map(|direction| direction.map(Vec2::angle)) {
            [Some(from), Some(to)] => {
                // The shorter way round, and clockwise if the path turns right back.
                let turn = (to - from).rem_euclid(TAU);
                from + if turn > PI { turn - TAU } else { turn } / 2.0
            }
            [from, to] => from.or(to).unwrap_or(0.0),
        }
    }
}

fn vertices(data: &PathData) -> Vec<Vertex> {
    let (mut all, mut start, mut current) = (Vec::<Vertex>::new(), 0, Point::ZERO);
    let mut is_inside_arc = false;
    for (index, element) in data.path.iter().enumerate() {
        let points = match element {
            PathEl::MoveTo(point) => {
                (start, current) = (all.len(), point);
                all.push(Vertex { point, incoming: None, outgoing: None });
                continue;
            }
            PathEl::LineTo(end) => [current, current, end, end],
            PathEl::QuadTo(control, end) => [current, control, control, end],
            PathEl::CurveTo(first, second, end) => [current, first, second, end],
            PathEl::ClosePath => {
                let end = all.get(start).map_or(current, |first| first.point);
                [current, current, end, end]
            }
        };
        // A control point that lies on an end says nothing of the direction there.
        let is_direction = |direction: &Vec2| *direction != Vec2::ZERO;
        let leaving = points.iter().map(|&point| point - points[0]).find(is_direction);
        let arriving = points.iter().rev().map(|&point| points[3] - point).find(is_direction);
        let Some(last) = all.last_mut() else { continue };
        let incoming = arriving.or(last.incoming);
        if !is_inside_arc {
            last.outgoing = leaving;
        }
        (current, is_inside_arc) = (points[3], data.inside_arcs.binary_search(&index).is_ok());
        let mut outgoing = None;
        if element == PathEl::ClosePath {
            (all[start].incoming, outgoing) = (incoming, all[start].outgoing);
        }
        if !is_inside_arc {
            all.push(Vertex { point: current, incoming, outgoing });
        }
    }
    all
}

impl SvgBuilder<'_> {
    /// One node for each marker on the element `id`, in its user space.
    pub(super) fn build_markers(
        &mut self,
        id: NodeId,
        data: &PathData,
        lengths: Lengths,
    ) -> Vec<SvgNode> {
        let (urls, mut markers) = (&lengths.style.svg_paint.markers, Vec::new());
        if *urls == [None, None, None] {
            return markers;
        }
        let all = vertices(data);
        let Some(last) = all.len().checked_sub(1) else { return markers };
        let places = [&all[..1], all.get(1..last).unwrap_or_default(), &all[last..]];
        for (index, (url, vertices)) in urls.iter().zip(places).enumerate() {
            let Some(url) = url else { continue };
            let placed = self.place_marker(id, &url.0, vertices, index == 0, lengths);
            markers.extend(placed.into_iter().flatten());
        }
        markers
    }

    fn place_marker(
        &mut self,
        from: NodeId,
        url: &str,
        vertices: &[Vertex],
        is_start: bool,
        marked: Lengths,
    ) -> Option<Vec<SvgNode>> {
        // 1. The marker has a viewport, in which its reference point is to land on the vertex.
        let (id, element, style) = self.find_resource(from, url, &["marker"])?;
        let lengths = self.lengths(element, &style, marked.basis.viewport);
        let read = |name, axis, default| lengths.attribute(name, axis).unwrap_or(default);
        let width = read("markerWidth", Axis::X, DEFAULT_SIDE).max(0.0);
        let rect = Rect::new(0.0, 0.0, width, read("markerHeight", Axis::Y, DEFAULT_SIDE).max(0.0));
        let viewport = lengths.viewport(rect);
        (!rect.is_zero_area() && viewport.transform.determinant().is_normal()).then_some(())?;
        let reference = Point::new(read("refX", Axis::X, 0.0), read("refY", Axis::Y, 0.0));
        // 2. It grows with the stroke, unless it says not to.
        let scale = match element.attribute("markerUnits") {
            Some("userSpaceOnUse") => 1.0,
            _ => marked.resolve(&marked.style.svg_paint.stroke_width, Axis::Diagonal),
        };
        let around_vertex = Affine::scale(scale)
            * Affine::translate(-(viewport.transform * reference).to_vec2())
            * viewport.transform;
        // 3. It turns with the path, or by an angle of its own.
        let orient = element.attribute("orient").unwrap_or("0").trim_ascii();
        let fixed = orient.parse().map_or(0.0, |angle: Angle| angle.to_degrees().to_radians());
        let angle = |vertex: &Vertex| match orient {
            "auto-start-reverse" if is_start => vertex.angle() + PI,
            "auto" | "auto-start-reverse" => vertex.angle(),
            _ => fixed,
        };

        let content = self.resource_content(id, marked.basis.viewport)?;
        let count = u32::try_from(vertices.len()).unwrap_or(u32::MAX);
        let copies = content.weight.total().saturating_mul(count);
        self.check_weight(Weight { own: 0, copies, ..content.weight })?;
        let clip = lengths.overflow_clip(rect, &viewport);
        let place = |vertex: &Vertex| {
            self.count_copies(1)?;
            let group = Group { children: vec![content.clone()], clip, ..Group::default() };
            let turn = Affine::rotate(angle(vertex)).then_translate(vertex.point.to_vec2());
            let node = SvgNode::new(id, style.clone(), SvgContent::Group(group));
            Some(SvgNode { transform: turn * around_vertex, ..node })
        };
        Some(vertices.iter().map_while(place).collect())
    }
}

//! Turns filters into passes, which make no more pixels than the result needs.
//!
//! A wide blur is done on a small copy of the image, as in Skia: halve it until a short kernel will
//! do, blur that across and then down, and enlarge it again. So its time does not grow with its
//! radius. The small pixels are counted from the origin of the filter's space, not from the image's
//! corner. So each tile gets the same ones, and no seam shows.

use kurbo::{Point, Rect, Vec2};
use serde::{Deserialize, Serialize};

use super::{ColorMatrix, Filter, FilterEdge};
use crate::{BLUR_REACH, Pixel, PixelSize};

/// An image is halved until its blur has at most this standard deviation.
const MAX_KERNEL_SIGMA: f64 = 4.0;
/// A narrower blur changes no byte.
const MIN_SIGMA: f64 = 0.25;
/// An image between two filters is cut down to this many pixels across, or to the result's size.
const MAX_SIDE: f64 = 4096.0;

/// Makes one image from another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FilterPass {
    /// How.
    pub kind: PassKind,
    /// The size of the new image.
    pub size: PixelSize,
    /// Where its top left corner is, counted from that of the image that it reads. If they differ
    /// in scale, this is in the pixels of the larger one.
    pub offset: [i32; 2],
    /// What is read outside that image.
    pub edge: FilterEdge,
    /// Whether a later [`PassKind::Shadow`] needs the image that this one reads.
    pub keeps_input: bool,
}

/// What a [`FilterPass`] does for each pixel.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum PassKind {
    /// Copies it.
    Copy,
    /// Takes the mean of this many pixels across and down: 1 or 2.
    Shrink([u32; 2]),
    /// Takes a weighted sum along a row or a column.
    Convolve {
        /// Which of those.
        is_vertical: bool,
        /// For the pixel itself, and then for the two at each distance. At most 13.
        weights: Vec<f32>,
    },
    /// Makes the image this many times as wide and as high, with bilinear filtering.
    Enlarge([u32; 2]),
    /// See [`Filter::Matrix`].
    Matrix(ColorMatrix),
    /// See [`Filter::LuminanceMask`].
    Luminance,
    /// Gives it this colour, and lays the image that was kept over it. The offset is in that one.
    Shadow(Pixel),
}

impl PassKind {
    /// What the trace calls it. The GPU's function for it has the same name.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Copy => "copy",
            Self::Shrink(_) => "shrink",
            Self::Convolve { .. } => "convolve",
            Self::Enlarge(_) => "enlarge",
            Self::Matrix(_) => "recolor",
            Self::Luminance => "luminance",
            Self::Shadow(_) => "shadow",
        }
    }
}

/// A blur along one axis.
pub(super) struct AxisBlur {
    /// How many pixels become one.
    factor: f64,
    /// The standard deviation that is left, in small pixels.
    sigma: f64,
}

impl AxisBlur {
    pub(super) fn new(sigma: f64) -> Self {
        if sigma <= MAX_KERNEL_SIGMA {
            return Self { factor: 1.0, sigma: if sigma < MIN_SIGMA { 0.0 } else { sigma } };
        }
        let factor = (sigma / MAX_KERNEL_SIGMA).log2().ceil().exp2();
        // Shrinking and enlarging blur too, and variances add up.
        let of_resampling = (factor * factor - 1.0) / 12.0 + factor * factor / 6.0;
        Self { factor, sigma: (sigma * sigma - of_resampling).sqrt() / factor }
    }

    fn radius(&self) -> f64 {
        (self.sigma * BLUR_REACH).ceil()
    }

    /// No pixel affects one that is further away than this.
    pub(super) fn reach(&self) -> f64 {
        if self.factor > 1.0 { (self.radius() + 2.0) * self.factor } else { self.radius() }
    }

    fn weights(&self) -> Vec<f32> {
        let bell = |at: u32| (-0.5 * (f64::from(at) / self.sigma).powi(2)).exp();
        let side = (1..=self.radius() as u32).map(bell);
        let total = 1.0 + 2.0 * side.clone().sum::<f64>();
        [1.0].into_iter().chain(side).map(|weight| (weight / total) as f32).collect()
    }
}

impl FilterPass {
    /// The passes that make the pixels `output` of what `filters` make of an image on `input`.
    pub fn plan(filters: &[Filter], input: Rect, output: Rect, edge: FilterEdge) -> Vec<Self> {
        let filters = Filter::limited_list(filters);
        let mut planner = Planner { passes: Vec::new(), image: input, edge };
        for (index, filter) in filters.iter().enumerate() {
            let wanted = match &filters[index + 1..] {
                [] => output,
                _ if edge == FilterEdge::Mirror => input,
                later => {
                    let needed = output + Filter::source_reach(later);
                    within_limit(needed.intersect(planner.image + filter.own_reach()), output)
                }
            };
            planner.add(filter, wanted);
        }
        if planner.image != output {
            planner.push(PassKind::Copy, output);
        }
        planner.passes
    }
}

/// A part of `rect` that a texture can hold, as near to `output` as possible. It is not empty.
fn within_limit(rect: Rect, output: Rect) -> Rect {
    let cut = |low: f64, high: f64, centre: f64, wanted: f64| {
        let side = (high - low).clamp(1.0, MAX_SIDE.max(wanted));
        let start = (centre - side / 2.0).floor().min(high - side).max(low);
        (start, start + side)
    };
    let (x0, x1) = cut(rect.x0, rect.x1, output.center().x, output.width());
    let (y0, y1) = cut(rect.y0, rect.y1, output.center().y, output.height());
    Rect::new(x0, y0, x1, y1)
}

struct Planner {
    passes: Vec<FilterPass>,
    /// The pixels that the last pass has made. During a blur, they are small ones.
    image: Rect,
    edge: FilterEdge,
}

impl Planner {
    fn add(&mut self, filter: &Filter, wanted: Rect) {
        match *filter {
            Filter::Blur(sigma) => self.blur(sigma, wanted),
            Filter::Offset(by) => {
                self.push(PassKind::Copy, wanted - by);
                self.image = wanted;
            }
            Filter::DropShadow { offset, sigma, color } => {
                let (first, caster) = (self.passes.len(), self.image);
                self.blur(Vec2::splat(sigma), wanted - offset);
                self.passes[first].keeps_input = true;
                self.image = caster;
                self.push(PassKind::Shadow(color.to_pixel()), wanted);
            }
            Filter::Matrix(matrix) => self.push(PassKind::Matrix(matrix), wanted),
            Filter::LuminanceMask => self.push(PassKind::Luminance, wanted),
        }
    }

    /// Adds at least one pass.
    fn blur(&mut self, sigma: Vec2, wanted: Rect) {
        let (across, down) = (AxisBlur::new(sigma.x), AxisBlur::new(sigma.y));
        if across.sigma == 0.0 && down.sigma == 0.0 {
            return self.push(PassKind::Copy, wanted);
        }
        let factor = Vec2::new(across.factor, down.factor);
        self.shrink(factor);

        // Enlarging reads the small pixels on both sides of each wanted one.
        let border = |factor: f64| if factor > 1.0 { 1.0 } else { 0.0 };
        let small = shrunk(wanted, factor).inflate(border(factor.x), border(factor.y));
        let rows = Rect { x0: small.x0, x1: small.x1, ..self.image };
        self.push(PassKind::Convolve { is_vertical: false, weights: across.weights() }, rows);
        self.push(PassKind::Convolve { is_vertical: true, weights: down.weights() }, small);

        if factor != Vec2::splat(1.0) {
            let kind = PassKind::Enlarge([factor.x as u32, factor.y as u32]);
            self.push_at(kind, wanted, wanted.origin() - enlarged(small.origin(), factor));
        }
    }

    fn shrink(&mut self, mut factor: Vec2) {
        while factor != Vec2::splat(1.0) {
            let step = Vec2::new(factor.x.min(2.0), factor.y.min(2.0));
            let small = shrunk(self.image, step);
            let offset = enlarged(small.origin(), step) - self.image.origin();
            self.push_at(PassKind::Shrink([step.x as u32, step.y as u32]), small, offset);
            factor = Vec2::new(factor.x / step.x, factor.y / step.y);
        }
    }

    /// Adds a pass that keeps the scale.
    fn push(&mut self, kind: PassKind, made: Rect) {
        self.push_at(kind, made, made.origin() - self.image.origin());
    }

    fn push_at(&mut self, kind: PassKind, made: Rect, offset: Vec2) {
        let size = PixelSize::new(made.width() as u32, made.height() as u32);
        let offset = [offset.x as i32, offset.y as i32];
        self.passes.push(FilterPass { kind, size, offset, edge: self.edge, keeps_input: false });
        self.image = made;
    }
}

/// The small pixels that `rect` touches.
fn shrunk(Rect { x0, y0, x1, y1 }: Rect, factor: Vec2) -> Rect {
    Rect::new(x0 / factor.x, y0 / factor.y, x1 / factor.x, y1 / factor.y).expand()
}

fn enlarged(point: Point, factor: Vec2) -> Point {
    Point::new(point.x * factor.x, point.y * factor.y)
}

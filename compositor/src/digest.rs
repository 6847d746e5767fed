//! Hashes of what is drawn. Where a tile's hash stays the same, so do its pixels.

use browserlab_raster::{
    Area, Brush, ClipPath, Color, Figure, Filter, GlyphRun, GradientKind, Item, RoundedBox,
};
use kurbo::{PathEl, Point, Rect};

use crate::tree::Tree;

/// A running 64-bit hash.
///
/// A collision would leave stale pixels, so every bit of the input must reach every bit of this.
/// The fast hashes made for tables carry bits only upwards, and coordinates differ in their top bits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Digest(u64);

impl Digest {
    #[inline]
    pub(crate) fn word(self, word: u64) -> Self {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let product =
            u128::from(self.0.wrapping_add(GOLDEN_RATIO) ^ word) * u128::from(GOLDEN_RATIO);
        Self(product as u64 ^ (product >> 64) as u64)
    }

    #[inline]
    pub(crate) fn and(self, other: Self) -> Self {
        self.word(other.0)
    }

    #[inline]
    pub(crate) fn numbers(self, numbers: &[f64]) -> Self {
        // Adding zero makes the two zeros one.
        numbers.iter().fold(self, |digest, number| digest.word((number + 0.0).to_bits()))
    }

    #[inline]
    pub(crate) fn rect(self, Rect { x0, y0, x1, y1 }: Rect) -> Self {
        self.numbers(&[x0, y0, x1, y1])
    }

    pub(crate) fn rounded(self, shape: &RoundedBox) -> Self {
        self.rect(shape.rect).numbers(shape.radii.map(|r| [r.x, r.y]).as_flattened())
    }

    pub(crate) fn item(self, item: &Item) -> Self {
        match item {
            Item::Fill(Area::Box(shape), brush) => self.word(1).rounded(shape).brush(brush),
            Item::Fill(Area::Path(path), brush) => {
                path.iter().fold(self.word(2), Self::element).brush(brush)
            }
            Item::Fill(Area::Figure(figure), brush) => self.word(20).figure(figure).brush(brush),
            Item::Shadow(shadow) => {
                let shapes = self.word(3).rounded(&shadow.caster).rounded(&shadow.shape);
                shapes.numbers(&[shadow.sigma]).color(shadow.color).word(shadow.inset.into())
            }
            Item::Text(run, at, paint) => {
                self.word(4).run(run).numbers(&[at.x, at.y, paint.sigma.into()]).color(paint.color)
            }
            _ => self,
        }
    }

    pub(crate) fn clip_path(self, clip: &ClipPath) -> Self {
        clip.paths.iter().fold(self.word(clip.paths.len() as u64), |digest, (path, rule)| {
            path.iter().fold(digest, Self::element).word(*rule as u64)
        })
    }

    pub(crate) fn filters(self, filters: &[Filter]) -> Self {
        filters.iter().fold(self.word(filters.len() as u64), |digest, filter| match *filter {
            Filter::Blur(sigma) => digest.word(0).numbers(&[sigma.x, sigma.y]),
            Filter::Offset(by) => digest.word(1).numbers(&[by.x, by.y]),
            Filter::DropShadow { offset, sigma, color } => {
                digest.word(2).numbers(&[offset.x, offset.y, sigma]).color(color)
            }
            Filter::Matrix(matrix) => {
                let weights = matrix.rows.map(|row| row.map(f64::from));
                digest.word(3).numbers(weights.as_flattened()).word(matrix.is_linear.into())
            }
            Filter::LuminanceMask => digest.word(4),
        })
    }

    fn color(self, Color { rgb: [red, green, blue], alpha }: Color) -> Self {
        self.word(
            u64::from(u32::from_le_bytes([red, green, blue, 0])) << 32 | u64::from(alpha.to_bits()),
        )
    }

    fn element(self, element: PathEl) -> Self {
        let (tag, points): (u64, &[Point]) = match element {
            PathEl::MoveTo(a) => (0, &[a]),
            PathEl::LineTo(a) => (1, &[a]),
            PathEl::QuadTo(a, b) => (2, &[a, b]),
            PathEl::CurveTo(a, b, c) => (3, &[a, b, c]),
            PathEl::ClosePath => (4, &[]),
        };
        points.iter().fold(self.word(tag), |digest, point| digest.numbers(&[point.x, point.y]))
    }

    fn figure(self, figure: &Figure) -> Self {
        let (drawing, transform, is_crisp) = match figure {
            Figure::Rect(rect) => return self.word(0).rect(*rect),
            Figure::Ring { centre, outer, inner } => {
                return self.word(1).numbers(&[centre.x, centre.y, *outer, *inner]);
            }
            Figure::Drawing { drawing, transform, is_crisp } => (drawing, transform, *is_crisp),
        };
        let placed = self.word(2).numbers(&transform.as_coeffs()).word(is_crisp.into());
        let path = drawing.path().iter().fold(placed.word(drawing.rule() as u64), Self::element);
        drawing.pen().map_or(path, |pen| {
            let shape = path.word(pen.join as u64).word(pen.start_cap as u64);
            shape.numbers(&[pen.width, pen.miter_limit, pen.dash_offset]).numbers(&pen.dash_pattern)
        })
    }

    fn brush(self, brush: &Brush) -> Self {
        match brush {
            Brush::Color(color) => self.word(5).color(*color),
            Brush::Gradient(gradient) => {
                let kind = match gradient.kind {
                    GradientKind::Linear => 0,
                    GradientKind::Radial => 1,
                    GradientKind::Conic => 2,
                    GradientKind::Focal(shift) => 3 + u64::from(shift),
                };
                let shape = self.word(6).word(kind).word(gradient.repeats.into());
                let shape = shape.numbers(&gradient.transform.as_coeffs());
                gradient
                    .stops
                    .iter()
                    .fold(shape, |digest, &(at, color)| digest.numbers(&[at.into()]).color(color))
            }
            Brush::Pattern(pattern) => {
                let tile = Tree::of_tile(pattern);
                let placed = self.word(21).rect(pattern.tile.bounds().into());
                let placed = placed.numbers(&pattern.transform.as_coeffs());
                (0..).zip(&tile.nodes).fold(placed, |digest, (index, node)| {
                    digest.and(node.digest).rect(node.bounds).word(tile.after(index) as u64)
                })
            }
            Brush::Image(image) => {
                let (key, size) = (image.key, image.size);
                let (repeats, smooth) = (image.repeats.into(), image.smooth.into());
                let words = [
                    7,
                    key.id,
                    key.version,
                    size.width.into(),
                    size.height.into(),
                    repeats,
                    smooth,
                ];
                words.into_iter().fold(self, Self::word).rect(image.placement)
            }
        }
    }

    fn run(self, run: &GlyphRun) -> Self {
        let font = &run.font;
        let face = self.word(font.file_id).word(font.index.into()).word(font.embolden.into());
        let face = face.numbers(&[font.size.into(), font.skew.into()]);
        let face = font.coordinates.iter().fold(face, |digest, &axis| digest.word(axis as u64));
        run.glyphs.iter().fold(face, |digest, &(id, [x, y])| {
            digest.word(u64::from(id) << 32 | u64::from(x.to_bits())).word(y.to_bits().into())
        })
    }
}

//! Text as masks: unhinted outlines with grey anti-aliasing, placed to a quarter of a pixel.

use std::cell::RefCell;
use std::sync::Arc;

use kurbo::{Affine, BezPath, Point, Rect, Shape, Stroke, Vec2};
use rustc_hash::FxHashMap;
use skrifa::MetadataProvider;
use skrifa::instance::{NormalizedCoord, Size};
use skrifa::outline::{DrawSettings, OutlinePen};

use crate::{BLUR_REACH, FillRule, Font, GlyphRun, Mask, PixelRect, PixelSize};

/// A glyph has a mask for each of this many positions between two pixels.
const PHASES: f64 = 4.0;
/// tiny-skia takes 16 samples of a pixel, too few for thin stems. Text with an em of up to this
/// many pixels is drawn [`OVERSAMPLING`] times as large, and shrunk.
const MAX_OVERSAMPLED_EM: f64 = 48.0;
const OVERSAMPLING: u32 = 4;
/// Of a glyph that is wider or taller than this, only the part in view is drawn, and not kept.
const MAX_CACHED_SIDE: f64 = 400.0;
/// A thread forgets its glyphs when they hold more than this.
const MAX_CACHE_BYTES: usize = 4 << 20;
/// The widest blur of a text shadow, in pixels.
const MAX_SIGMA: f64 = 50.0;

/// All that decides a run's masks: the file, the variation, and the bits of the other numbers.
type Face = (u64, Vec<i16>, [u32; 9]);
/// A mask and its place, measured from the pixel that holds the glyph's origin.
type Placed = Option<(Arc<Mask>, Rect)>;

#[derive(Default)]
struct Cache {
    faces: FxHashMap<Face, FxHashMap<(u32, [u8; 2]), Placed>>,
    bytes: usize,
}

thread_local!(static CACHE: RefCell<Cache> = RefCell::default());

impl GlyphRun {
    /// The area that it may ink, from its origin. No outline is read, so this is generous.
    pub fn bounds(&self, sigma: f32) -> Rect {
        let origins = self.glyphs.iter().map(|&(_, [x, y])| Point::new(x.into(), y.into()));
        let line = Rect::from_points(Point::ZERO, (self.advance.into(), 0.0));
        let reach = f64::from(sigma) * BLUR_REACH + 1.0;
        (origins.fold(line, |rect, origin| rect.union_pt(origin)) + self.overhang())
            .inflate(reach, reach)
    }

    /// Its glyphs as one path to fill by the non-zero rule, from its origin.
    pub fn outline(&self) -> BezPath {
        let pen = Pen { font: &self.font, linear: Affine::IDENTITY, em: 0.0, sigma: 0.0 };
        let mut outline = BezPath::new();
        for &(id, [x, y]) in &self.glyphs {
            let (mut paths, _) = pen.outline(id, Vec2::new(x.into(), y.into()));
            // The stroke that emboldens a glyph would cut into it if it wound the other way.
            if let [stroke, glyph] = &mut paths[..]
                && stroke.area() * glyph.area() < 0.0
            {
                *stroke = stroke.reverse_subpaths();
            }
            outline.extend(paths.into_iter().flatten());
        }
        outline
    }

    /// How far ink may lie outside the stretch of baseline that a glyph advances over.
    fn overhang(&self) -> kurbo::Insets {
        let em = f64::from(self.font.size);
        kurbo::Insets::new(0.75 * em, 1.5 * em, 0.75 * em, 0.75 * em)
    }

    /// Calls `draw` with the mask and the place of each glyph near `seen`. `transform` takes the
    /// run's origin to the pixels that `seen` is in, and `sigma` blurs it.
    pub fn for_each_mask(
        &self,
        transform: Affine,
        sigma: f32,
        seen: Rect,
        mut draw: impl FnMut(&Arc<Mask>, Rect),
    ) {
        let font = &self.font;
        let [a, b, c, d, ..] = transform.as_coeffs().map(|value| value as f32);
        let linear = Affine::new([a, b, c, d, 0.0, 0.0].map(f64::from));
        let sigma = (f64::from(sigma) * linear.determinant().abs().sqrt()).min(MAX_SIGMA);
        let bold = f32::from(font.embolden);
        let numbers = [font.index as f32, font.size, font.skew, bold, a, b, c, d, sigma as f32];
        let face = (font.file_id, font.coordinates.clone(), numbers.map(f32::to_bits));
        // A baseline that is level sits on whole pixels, which keeps the letters' feet sharp.
        let phases = Vec2::new(PHASES, if b == 0.0 { 1.0 } else { PHASES });
        let em = f64::from(font.size) * f64::from(a.hypot(b).max(c.hypot(d)));
        // No glyph of an ordinary font is 4 em across.
        let margin = 4.0 * em + sigma * BLUR_REACH;
        let near = seen.inflate(margin, margin);
        let pen = Pen { font, linear, em, sigma: f64::from(sigma as f32) };

        CACHE.with_borrow_mut(|cache| {
            if cache.bytes > MAX_CACHE_BYTES {
                *cache = Cache::default();
            }
            let glyphs = cache.faces.entry(face).or_insert_with(|| {
                cache.bytes += size_of::<Face>();
                FxHashMap::default()
            });
            for &(id, [x, y]) in &self.glyphs {
                let origin = transform * Point::new(x.into(), y.into());
                if !near.contains(origin) {
                    continue;
                }
                let snap = |at: f64, phases: f64| (at * phases + 0.5).floor() / phases;
                let origin = Vec2::new(snap(origin.x, phases.x), snap(origin.y, phases.y));
                let (whole, phase) = (origin.floor(), origin - origin.floor());
                let key = (id, [phase.x, phase.y].map(|phase| (phase * PHASES) as u8));
                let mut draw =
                    |placed: &Placed| placed.iter().for_each(|(mask, at)| draw(mask, *at + whole));
                if let Some(placed) = glyphs.get(&key) {
                    draw(placed);
                    continue;
                }
                let (paths, bounds) = pen.outline(id, phase);
                let is_kept = bounds.size().max_side() <= MAX_CACHED_SIDE;
                let area = if is_kept { bounds } else { bounds.intersect(seen - whole) };
                let placed = (area.area() > 0.0).then(|| (Arc::new(pen.fill(&paths, area)), area));
                draw(&placed);
                if is_kept && cache.bytes <= MAX_CACHE_BYTES {
                    cache.bytes += area.area() as usize + size_of::<Placed>();
                    glyphs.insert(key, placed);
                }
            }
        });
    }
}

struct Pen<'a> {
    font: &'a Font,
    linear: Affine,
    /// The size of the em, and the blur, in pixels.
    em: f64,
    sigma: f64,
}

impl Pen<'_> {
    /// The paths to fill for a glyph whose origin is at `phase`, and the pixels that they ink.
    fn outline(&self, id: u32, phase: Vec2) -> (Vec<BezPath>, Rect) {
        let font = self.font;
        let Some(outline) = read_outline(font, id) else { return Default::default() };
        let mut paths = Vec::new();
        if font.embolden {
            let stroke = Stroke::new(1.0 / 28.0).with_join(kurbo::Join::Miter);
            paths.push(kurbo::stroke(&outline, &stroke, &Default::default(), 0.001));
        }
        paths.push(outline);
        let (size, slant) = (f64::from(font.size), f64::from(font.skew).to_radians().tan());
        let upright = Affine::new([size, 0.0, size * slant, -size, 0.0, 0.0]);
        for path in &mut paths {
            path.apply_affine(Affine::translate(phase) * self.linear * upright);
        }
        let reach = self.sigma * BLUR_REACH;
        let bounds = paths[0].bounding_box().inflate(reach, reach).expand();
        if bounds.is_finite() { (paths, bounds) } else { Default::default() }
    }

    fn fill(&self, paths: &[BezPath], area: Rect) -> Mask {
        let reach = (self.sigma * BLUR_REACH).ceil() as u32;
        let size = PixelSize::new(area.width() as u32, area.height() as u32);
        let factor =
            if self.em <= MAX_OVERSAMPLED_EM && self.sigma < 2.0 { OVERSAMPLING } else { 1 };
        let [width, height] = [size.width, size.height].map(|side| (side + 2 * reach) * factor);
        let corner = Vec2::splat(reach.into()) - area.origin().to_vec2();
        let transform = Affine::translate(corner).then_scale(factor.into());
        let mask =
            Mask::of_paths(paths, FillRule::NonZero, transform, PixelSize::new(width, height));
        let mask = if factor > 1 { mask.shrink(factor) } else { mask };
        if reach > 0 { mask.blur(self.sigma, PixelRect { x: reach, y: reach, size }) } else { mask }
    }
}

/// The outline of a glyph in ems, with y upwards. `None` if it has none, or the font is broken.
fn read_outline(font: &Font, id: u32) -> Option<BezPath> {
    use skrifa::raw::TableProvider;
    let file = skrifa::FontRef::from_index((*font.file).as_ref(), font.index).ok()?;
    let location =
        Vec::from_iter(font.coordinates.iter().map(|&bits| NormalizedCoord::from_bits(bits)));
    let mut outline = Tracer(BezPath::new());
    let settings = DrawSettings::unhinted(Size::unscaled(), location.as_slice());
    file.outline_glyphs().get(id.into())?.draw(settings, &mut outline).ok()?;
    let units = file.head().ok()?.units_per_em().max(1);
    (!outline.0.is_empty()).then(|| Affine::scale(1.0 / f64::from(units)) * outline.0)
}

struct Tracer(BezPath);

impl OutlinePen for Tracer {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to((x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to((x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to((x1, y1), (x, y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.curve_to((x1, y1), (x2, y2), (x, y));
    }

    fn close(&mut self) {
        self.0.close_path();
    }
}

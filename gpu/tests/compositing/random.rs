//! Properties of random pictures and random edits to them.

use std::sync::Arc;

use browserlab_compositor::{Commit, Scene, time_of};
use browserlab_raster::{
    Animated, Area, Backdrop, Brush, ClipPath, Color, ColorMatrix, Composite, Compositing, Device,
    EffectId, EffectNode, FillRule, Filter, GradientKind, ImageBrush, Item, MaskMode, PixelSize,
    Projection, Promotion, PropertyTrees, RoundedBox, ScrollId, ScrollNode, TransformId,
    TransformKind, TransformNode,
};
use fastrand::Rng;
use kurbo::{Affine, Point, Rect, Shape, Triangle, Vec2};

use crate::pictures::*;
use crate::support::*;
use crate::thread::Threaded;

/// Each group and each item is the seed that it grows from.
#[derive(Clone)]
enum Piece {
    Item(u64),
    Group { id: u64, seed: u64, contents: Vec<Piece> },
}

fn any_piece(rng: &mut Rng, depth: u32) -> Piece {
    if depth > 2 || rng.u8(..3) > 0 {
        return Piece::Item(rng.u64(..));
    }
    let contents = (0..rng.u8(1..5)).map(|_| any_piece(rng, depth + 1)).collect();
    Piece::Group { id: rng.u64(..), seed: rng.u64(..), contents }
}

/// Adds, removes, swaps or changes one piece, at any depth.
fn edit(rng: &mut Rng, pieces: &mut Vec<Piece>) {
    let (at, other) = (rng.usize(..=pieces.len()), rng.usize(..pieces.len().max(1)));
    match (rng.u8(..6), pieces.get_mut(at)) {
        (0, _) | (_, None) => pieces.insert(at, any_piece(rng, 1)),
        (1, _) => drop(pieces.remove(at)),
        (2, _) => pieces.swap(at, other),
        (3 | 4, Some(Piece::Group { contents, .. })) => edit(rng, contents),
        // A seed's lowest bits choose one detail, and the others all the rest.
        (_, Some(Piece::Item(seed) | Piece::Group { seed, .. })) => *seed ^= rng.u64(1..16),
    }
}

fn any_box(rng: &mut Rng) -> RoundedBox {
    let rect = rect(rng.i32(-30..300), rng.i32(-30..450), rng.i32(1..250), rng.i32(1..250));
    if rng.bool() { rect.into() } else { round(rect, rng.f64() * 50.0) }
}

fn item(seed: u64) -> Item {
    let (rng, detail) = (&mut Rng::with_seed(seed >> 4), seed as u8 % 16);
    let (shape, amount) = (any_box(rng), f64::from(detail));
    let color =
        Color { rgb: [rng.u8(..), rng.u8(..), detail * 16], alpha: (rng.f32() * 2.0).min(1.0) };
    let Rect { x0, y0, x1, y1 } = shape.rect;
    match rng.u8(..8) {
        0 => shadow(shape, amount, rng.bool()),
        1 => text(
            "Sphinx of quartz",
            font(rng.f32() * 30.0 + 8.0),
            (x0 + amount / 4.0, y1),
            rng.u8(..2).into(),
        ),
        2 => {
            let kind =
                [GradientKind::Linear, GradientKind::Radial, GradientKind::Conic][rng.usize(..3)];
            let space = Affine::rotate(amount)
                .then_scale(70.0)
                .then_translate(shape.rect.center().to_vec2());
            Item::Fill(Area::Box(shape), gradient(kind, space, rng.bool()))
        }
        3 => {
            let mut brush = ImageBrush {
                repeats: rng.bool(),
                smooth: rng.bool(),
                ..image_brush(1, any_box(rng).rect)
            };
            brush.key.version = detail.into();
            image(shape.rect, brush)
        }
        4 => {
            let triangle = Triangle::new((x0, y0), (x1, y0 + amount), (x0 + 9.0, y1));
            Item::Fill(Area::Path(triangle.to_path(0.1)), Brush::Color(color))
        }
        _ => fill(shape, color),
    }
}

/// Pages from this seed on have filters, masks, blend modes and clip paths.
const WITH_EFFECTS: u64 = 1000;

fn any_filters(rng: &mut Rng, amount: f64) -> Vec<Filter> {
    let any = |rng: &mut Rng| match rng.u8(..4) {
        0 => Filter::Blur(Vec2::new(amount, rng.f64() * 9.0)),
        1 => Filter::DropShadow { offset: Vec2::new(amount * 2.0, -9.0), sigma: 2.0, color: BLUE },
        2 => Filter::Offset(Vec2::new(-amount, 20.0)),
        _ => Filter::Matrix(ColorMatrix::sepia(amount as f32 / 15.0)),
    };
    (0..rng.u8(1..3)).map(|_| any(rng)).collect()
}

/// Puts an effect on the group that `items` end with, or inside it. Returns what must close that.
fn add_effect(id: u64, seed: u64, items: &mut Vec<Item>) -> Vec<Item> {
    let (rng, amount) = (&mut Rng::with_seed(!(seed >> 4)), f64::from(seed as u8 % 16));
    let (shape, plain) = (any_box(rng), || effect(id, Affine::IDENTITY, 1.0, None));
    let mut closing = Vec::new();
    let compositing = match rng.u8(..6) {
        0 => {
            let Rect { x0, y0, x1, y1 } = shape.rect.inflate(90.0, 90.0);
            let path = Triangle::new((x0, y0), (x1, y0 + amount), (x0, y1)).to_path(0.1);
            items.push(Item::ClipPath(Arc::new(ClipPath {
                paths: vec![(path, FillRule::NonZero)],
            })));
            return vec![Item::End];
        }
        1 => {
            let mode = if rng.bool() { MaskMode::Alpha } else { MaskMode::Luminance };
            closing.push(with_compositing(plain(), Compositing::mask(mode)));
            closing.extend([item(seed), fill(shape, RED), Item::End]);
            Compositing::default()
        }
        2 => Compositing::blended([Composite::Multiply, Composite::Difference][seed as usize % 2]),
        3 => {
            let backdrop = Backdrop { filters: any_filters(rng, amount), shape, clip: None };
            Compositing { backdrop: Some(backdrop), ..Compositing::default() }
        }
        _ => Compositing::filtered(any_filters(rng, amount)),
    };
    // A group that only scrolls has no effect of its own.
    let may_have = |last: &mut Item| matches!(last, Item::Effect(it) if it.promotion != Some(Promotion::Scroll));
    let begin = items.pop_if(may_have).unwrap_or_else(|| {
        closing.push(Item::End);
        plain()
    });
    items.push(with_compositing(begin, compositing));
    closing
}

/// A random page at one moment.
struct Page {
    pieces: Vec<Piece>,
    viewport: PixelSize,
    scroll: Vec2,
    /// How far every box that scrolls is scrolled.
    inner_scroll: Vec2,
    tick: u64,
    has_effects: bool,
}

impl Page {
    fn new(rng: &mut Rng) -> Self {
        let has_effects = rng.get_seed() >= WITH_EFFECTS;
        let pieces = Vec::from_iter((0..14).map(|_| any_piece(rng, 0)));
        let (scroll, inner_scroll, tick) = Default::default();
        Self { pieces, viewport: PixelSize::new(330, 300), scroll, inner_scroll, tick, has_effects }
    }

    fn scroll_anywhere(&mut self, rng: &mut Rng) {
        self.scroll = Vec2::new(rng.u8(..30).into(), rng.u16(..400).into());
        self.inner_scroll = Vec2::new(rng.u8(..50).into(), rng.u8(..200).into());
    }

    fn paint(&self) -> Scene {
        let page = ScrollNode { offset: self.scroll, ..scroller(PAGE, (30.0, 400.0)) };
        let mut scene =
            Scene { viewport: self.viewport, properties: PropertyTrees::new(page), ..scene([]) };
        self.paint_pieces(&self.pieces, None, &mut scene);
        scene
    }

    fn paint_pieces(&self, pieces: &[Piece], around: Option<EffectId>, scene: &mut Scene) {
        for piece in pieces {
            match piece {
                Piece::Item(seed) => scene.items.push(item(*seed)),
                Piece::Group { id, seed, contents } => {
                    let before = scene.items.len();
                    let effect = self.begin_group(*id, *seed, around, scene);
                    let mut ends = vec![Item::End; scene.items.len() - before];
                    if self.has_effects {
                        ends.splice(..0, add_effect(*id, *seed, &mut scene.items));
                    }
                    self.paint_pieces(contents, effect.or(around), scene);
                    scene.items.extend(ends);
                }
            }
        }
    }

    /// Opens a clip, or a group that is fixed, scrolls, is animated or is just moved and faded.
    fn begin_group(
        &self,
        id: u64,
        seed: u64,
        around: Option<EffectId>,
        scene: &mut Scene,
    ) -> Option<EffectId> {
        let (rng, amount) = (&mut Rng::with_seed(seed >> 4), f64::from(seed as u8 % 16));
        let (shape, motion, fades) = (any_box(rng), rng.u8(..5), rng.bool());
        let transform_at = move |amount: f64| match motion {
            0 => Affine::rotate_about(amount / 9.0, shape.rect.center()).then_scale(0.9).into(),
            1 => tilt(amount / 15.0, 700.0, shape.rect.center()),
            2 => Affine::translate((amount * 7.0, -amount)).into(),
            _ => Projection::IDENTITY,
        };
        let opacity_at = move |amount: f64| if fades { amount as f32 / 15.0 } else { 1.0 };
        let clip = Item::Clip(shape.shrink((-4.0 * amount).into()));

        let trees = &mut scene.properties;
        let outer = around.map_or(TransformId::PAGE, |effect| trees.effects[effect.0].space);
        let (mut matrix, mut opacity) =
            (Animated::from(transform_at(amount)), Animated::from(opacity_at(amount)));
        let (kind, promotion) = match rng.u8(..12) {
            0..3 => {
                scene.items.push(clip);
                return None;
            }
            3 if around.is_none() => (None, Some(Promotion::Fixed)),
            3..6 => {
                scene.items.push(clip);
                let node = scroller(trees.scrolls.len() as u32, (50.0, 200.0));
                trees.scrolls.push(ScrollNode { offset: self.inner_scroll, ..node });
                opacity = 1.0.into();
                let scrolls = TransformKind::Scroll(ScrollId(trees.scrolls.len() - 1));
                (Some(scrolls), Some(Promotion::Scroll))
            }
            6..8 => {
                let amount_at = move |time: f64| (amount + time / 10.0) % 15.0;
                let now = amount_at(time_of(self.tick).as_nanos() as f64 / 1e6);
                (matrix.value, opacity.value) = (transform_at(now), opacity_at(now));
                matrix.curve = Some(curve(move |time| transform_at(amount_at(time))));
                opacity.curve = Some(curve(move |time| opacity_at(amount_at(time))));
                (Some(TransformKind::Matrix(matrix)), Some(Promotion::TransformAnimation))
            }
            _ => {
                let still = [None, Some(Promotion::WillChange), Some(Promotion::OpacityAnimation)];
                (Some(TransformKind::Matrix(matrix)), still[rng.usize(..3)])
            }
        };
        let space = kind.map_or(TransformId::VIEWPORT, |kind| {
            trees.transforms.push(TransformNode { parent: Some(outer), kind });
            TransformId(trees.transforms.len() - 1)
        });
        let transform = trees.transform_between(space, outer).unwrap();
        let node = EffectId(trees.effects.len());
        scene.items.push(with_node(effect(id, transform, opacity.value, promotion), node));
        trees.effects.push(EffectNode { parent: around, space, opacity });
        Some(node)
    }
}

/// A random page and what `edits` edits and scrolls make of it.
fn history(seed: u64, edits: usize) -> impl Iterator<Item = Scene> {
    let mut rng = Rng::with_seed(seed);
    let mut page = Page::new(&mut rng);
    (0..=edits).map(move |_| {
        match rng.u8(..12) {
            0 | 1 => page.scroll_anywhere(&mut rng),
            2 => page.viewport.width = rng.u32(300..370),
            _ => edit(&mut rng, &mut page.pieces),
        }
        page.paint()
    })
}

/// Tiles that are small, few, and not rastered far ahead.
const TIGHT: Settings =
    &[("tiles.size", "100"), ("tiles.budget_mib", "1"), ("tiles.prepaint_px", "150")];

#[test]
fn frames_that_the_thread_scrolls_and_animates_equal_frames_from_scratch() {
    let mut lab = lab();
    for (mode, more, seeds) in [
        (CPU_TILES, TIGHT, 200..204),
        (CPU_TILES, &[], 204..208),
        (GPU_TILES, TIGHT, 208..211),
        (CPU_TILES, TIGHT, 1000..1004),
    ] {
        let mut threaded = Threaded::with_virtual_clock(mode, more);
        let mut tick = 0;
        for seed in seeds {
            let rng = &mut Rng::with_seed(seed);
            let mut page = Page { tick, ..Page::new(rng) };
            threaded.commit(page.paint(), tick);
            for step in 0..10 {
                tick += rng.u64(1..4);
                page.tick = tick;
                change_on_thread(&mut page, rng, &mut threaded);
                let fresh = lab.frame(&mut compositor(mode, more), &page.paint());
                let count = differing(&threaded.read_frame(), &fresh, 0);
                assert_eq!(count, 0, "seed {seed}, step {step}, {mode:?}");
                if step % 3 == 0 {
                    threaded.thread.prepaint(&mut threaded.images).unwrap();
                }
            }
            threaded.thread.take_scrolls();
        }
    }
}

/// Takes `threaded` on to the page's tick, by one of the ways in which a frame can come about.
fn change_on_thread(page: &mut Page, rng: &mut Rng, threaded: &mut Threaded) {
    match rng.u8(..5) {
        0 => {
            edit(rng, &mut page.pieces);
            threaded.thread.take_scrolls();
            threaded.commit(page.paint(), page.tick);
        }
        1 => {
            page.scroll_anywhere(rng);
            threaded.thread.take_scrolls();
            let nodes = page.paint().properties.scrolls;
            let offsets = nodes.iter().map(|node| (node.element, Device(node.offset)));
            threaded.send(Commit::Offsets(offsets.collect()), page.tick);
        }
        2 | 3 => {
            let down = f64::from(rng.u16(..400));
            let distance = Vec2::new(0.0, down - page.scroll.y);
            assert!(threaded.thread.handle().turn_wheel(Point::ZERO, distance));
            page.scroll.y = down;
        }
        _ => {}
    }
    threaded.advance_to(page.tick);
}

#[test]
fn incremental_frames_equal_frames_from_scratch() {
    let mut lab = lab();
    for (mode, seeds) in [
        (SOFTWARE, 0..12),
        (CPU_TILES, 12..20),
        (GPU_TILES, 20..24),
        (SOFTWARE, 1000..1016),
        (CPU_TILES, 1016..1024),
        (GPU_TILES, 1024..1027),
    ] {
        for seed in seeds {
            let more = if seed % 2 == 0 { TIGHT } else { &[] };
            let mut kept = compositor(mode, more);
            for (step, scene) in history(seed, 12).enumerate() {
                if step % 5 == 4 {
                    // A commit that is never drawn must not lose damage.
                    kept.commit(scene);
                } else {
                    let (ours, fresh) = (
                        lab.frame(&mut kept, &scene),
                        lab.frame(&mut compositor(mode, more), &scene),
                    );
                    // The software path draws damage under a filter in one piece, and where that piece
                    // cuts a path can change the anti-aliasing of a few pixels.
                    let is_joined = mode == SOFTWARE && seed >= WITH_EFFECTS;
                    let (rounding, allowed) = if is_joined { (ROUNDING, 20) } else { (0, 0) };
                    let count = differing(&ours, &fresh, rounding);
                    assert!(count <= allowed, "{count} at seed {seed}, step {step}, {mode:?}");
                }
                if step % 3 == 0 {
                    lab.idle(&mut kept);
                }
            }
        }
    }
}

/// Each blend rounds to 8 bits, and layers change the order of the blends.
const ROUNDING: u8 = 1;
/// So does each pass of a filter.
const ROUNDING_WITH_EFFECTS: u8 = 4;

#[test]
fn the_paths_differ_in_under_two_pixels_of_a_thousand() {
    let mut lab = lab();
    for (seed, scene) in (100..130)
        .chain(1100..1120)
        .flat_map(|seed| history(seed, 0).map(move |scene| (seed, scene)))
    {
        let rounding = if seed < WITH_EFFECTS { ROUNDING } else { ROUNDING_WITH_EFFECTS };
        let frames = MODES.map(|mode| lab.fresh(mode, &scene));
        for (a, b) in [(0, 1), (0, 2), (1, 2)] {
            let count = differing(&frames[a], &frames[b], rounding);
            assert!(
                count * 500 < pixels(&frames[a]).len(),
                "{count} between modes {a} and {b}, seed {seed}"
            );
        }
    }
}

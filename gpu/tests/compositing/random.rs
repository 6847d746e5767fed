//! Properties of random pictures and random edits to them.

use browserlab_compositor::Scene;
use browserlab_raster::{
    Area, Brush, Color, GradientKind, ImageBrush, Item, PixelSize, Projection, Promotion,
    RoundedBox,
};
use fastrand::Rng;
use kurbo::{Affine, Rect, Shape, Size, Triangle, Vec2};

use crate::pictures::*;
use crate::support::*;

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

fn paint(pieces: &[Piece], scene: &mut Scene) {
    for piece in pieces {
        let (id, seed, contents) = match piece {
            Piece::Group { id, seed, contents } => (*id, *seed, contents),
            Piece::Item(seed) => {
                scene.items.push(item(*seed));
                continue;
            }
        };
        let (rng, amount) = (&mut Rng::with_seed(seed >> 4), f64::from(seed as u8 % 16));
        let shape = any_box(rng);
        let transform: Projection = match rng.u8(..5) {
            0 => Affine::rotate_about(amount / 9.0, shape.rect.center()).then_scale(0.9).into(),
            1 => tilt(amount / 15.0, 700.0, shape.rect.center()),
            2 => Affine::translate((amount * 7.0, -amount)).into(),
            _ => Projection::IDENTITY,
        };
        let opacity = if rng.bool() { 1.0 } else { amount as f32 / 15.0 };
        let promotion =
            [None, Some(Promotion::WillChange), Some(Promotion::OpacityAnimation)][rng.usize(..3)];
        let begin = match rng.u8(..8) {
            0..3 => Item::Clip(shape.shrink((-4.0 * amount).into())),
            3 => fixed(id, scene, []).remove(0),
            _ => effect(id, transform, opacity, promotion),
        };
        scene.items.push(begin);
        paint(contents, scene);
        scene.items.push(Item::End);
    }
}

/// A random page and what `edits` edits and scrolls make of it.
fn history(seed: u64, edits: usize) -> impl Iterator<Item = Scene> {
    let mut rng = Rng::with_seed(seed);
    let mut pieces = Vec::from_iter((0..14).map(|_| any_piece(&mut rng, 0)));
    let mut blank =
        Scene { viewport: PixelSize::new(330, 300), page: Size::new(400.0, 700.0), ..scene([]) };
    (0..=edits).map(move |_| {
        match rng.u8(..12) {
            0 | 1 => blank.scroll = Vec2::new(rng.u8(..30).into(), rng.u16(..400).into()),
            2 => blank.viewport.width = rng.u32(300..370),
            _ => edit(&mut rng, &mut pieces),
        }
        let mut scene = blank.clone();
        paint(&pieces, &mut scene);
        scene
    })
}

#[test]
fn incremental_frames_equal_frames_from_scratch() {
    let mut lab = lab();
    let tight: Settings =
        &[("tiles.size", "100"), ("tiles.budget_mib", "1"), ("tiles.prepaint_px", "150")];
    for (mode, seeds) in [(SOFTWARE, 0..12), (CPU_TILES, 12..20), (GPU_TILES, 20..24)] {
        for seed in seeds {
            let more = if seed % 2 == 0 { tight } else { &[] };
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
                    assert_eq!(
                        differing(&ours, &fresh, 0),
                        0,
                        "seed {seed}, step {step}, {mode:?}"
                    );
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

#[test]
fn the_paths_differ_in_under_two_pixels_of_a_thousand() {
    let mut lab = lab();
    for (seed, scene) in
        (100..130).flat_map(|seed| history(seed, 0).map(move |scene| (seed, scene)))
    {
        let frames = MODES.map(|mode| lab.fresh(mode, &scene));
        for (a, b) in [(0, 1), (0, 2), (1, 2)] {
            let count = differing(&frames[a], &frames[b], ROUNDING);
            assert!(
                count * 500 < pixels(&frames[a]).len(),
                "{count} between modes {a} and {b}, seed {seed}"
            );
        }
    }
}

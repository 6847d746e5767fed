//! Absurd pictures still make a frame.

use std::io::ErrorKind;

use browserlab_compositor::Scene;
use browserlab_raster::{
    Area, Backdrop, ColorMatrix, Composite, Compositing, Filter, GradientKind, ImageBrush, Item,
    PixelSize, Promotion,
};
use kurbo::{Affine, Point, Vec2};

use crate::pictures::*;
use crate::support::*;

/// Draws `items` and then a red corner, which must come out.
fn survives(lab: &mut Lab, items: impl IntoIterator<Item = Item>) {
    let mut scene = scene(items.into_iter().chain([fill(rect(0, 0, 4, 4), RED)]));
    scene.viewport = PixelSize::new(100, 100);
    for mode in MODES {
        assert_eq!(pixels(&lab.fresh(mode, &scene))[0], [255, 0, 0, 255], "{mode:?}");
    }
}

#[test]
fn extreme_numbers_are_drawn_or_left_out() {
    let mut lab = lab();
    for n in [0.0, -7.0, 1e-30, 1e-3, 3e4, 1e7, 1e12, 1e38, 1e300, f64::INFINITY, f64::NAN] {
        let (wide, plain) = (round(rect(-n / 4.0, -n / 7.0, n, n), n), rect(10, 10, 50, 50));
        let kinds = [GradientKind::Linear, GradientKind::Radial, GradientKind::Conic];
        let mut items = Vec::from(kinds.map(|kind| {
            Item::Fill(Area::Box(plain.into()), gradient(kind, Affine::scale(n), true))
        }));
        items.extend([
            fill(wide, BLUE),
            shadow(wide, 3.0, false),
            shadow(wide, n, true),
            shadow(round(plain, 9.0), n, false),
            image(plain, ImageBrush { repeats: true, ..image_brush(1, wide.rect) }),
            text("Og", font(n as f32), (5.0, 50.0), 0.0),
            text("Og", font(20.0), (5.0, 50.0), n as f32),
            text("Og", font(20.0), (n, n), 0.0),
        ]);
        let inside = [
            fill(round(rect(-9e4, -9e4, 18e4, 18e4), 9.0), BLUE),
            text("Og", font(20.0), (0.0, 0.0), 1.0),
            Item::End,
        ];
        for begin in [
            Item::Clip(wide),
            effect(1, Affine::scale(n) * Affine::rotate(1.0), n as f32, None),
            effect(2, Affine::translate((n, n)), 0.5, Some(Promotion::WillChange)),
            effect(3, Affine::scale(n), 1.0, Some(Promotion::WillChange)),
            effect(4, tilt(1.0, n, Point::new(50.0, 50.0)), 1.0, None),
        ] {
            items.extend([begin].into_iter().chain(inside.clone()));
        }
        survives(&mut lab, items);
    }
}

#[test]
fn groups_may_nest_without_end() {
    let begin = |id: u64| match id % 3 {
        0 => Item::Clip(round(rect(0, 0, 90, 90), 20.0)),
        1 => effect(id, Affine::IDENTITY, 0.999, None),
        _ => effect(id, Affine::IDENTITY, 1.0, Some(Promotion::WillChange)),
    };
    let ends = std::iter::repeat_n(Item::End, 30_005);
    survives(
        &mut lab(),
        (0..30_000).map(begin).chain([fill(rect(0, 0, 99, 99), BLUE)]).chain(ends),
    );
}

#[test]
fn extreme_filters_are_drawn_or_left_out() {
    let mut lab = lab();
    for n in [0.0, -7.0, 1e-30, 3e4, 1e12, 1e300, f64::INFINITY, f64::NAN] {
        let each = [
            Filter::Blur(Vec2::new(n, 3.0)),
            Filter::Offset(Vec2::new(n, -n)),
            Filter::DropShadow { offset: Vec2::new(n, 2.0), sigma: n, color: BLUE },
            Filter::Matrix(ColorMatrix::contrast(n as f32)),
        ];
        let lists = each.iter().map(|filter| vec![filter.clone()]).chain([each.to_vec()]);
        let groups = lists.flat_map(|filters| {
            let shape = round(rect(10, 10, n.abs(), 50), 9.0);
            let backdrop = Some(Backdrop { filters: filters.clone(), shape, clip: None });
            let compositing = Compositing { backdrop, ..Compositing::filtered(filters) };
            let begin = with_compositing(effect(1, Affine::IDENTITY, 1.0, None), compositing);
            [begin, fill(rect(20, 20, 50, 50), BLUE), Item::End]
        });
        survives(&mut lab, groups);
    }
}

#[test]
fn effects_may_nest_without_end() {
    let begin = |id: u64| {
        let compositing = match id % 3 {
            0 => Compositing::filtered(vec![Filter::Blur(Vec2::splat(1e4)); 40]),
            1 => Compositing::blended(Composite::Multiply),
            _ => Compositing::default(),
        };
        let begin = with_compositing(effect(id, Affine::IDENTITY, 1.0, None), compositing);
        [Item::Clip(rect(0, 0, 99, 99).into()), begin]
    };
    let ends = std::iter::repeat_n(Item::End, 20_000);
    let items = (0..10_000).flat_map(begin).chain([fill(rect(0, 0, 99, 99), BLUE)]).chain(ends);
    survives(&mut lab(), items);
}

#[test]
fn a_viewport_beyond_the_adapter_is_refused_by_name() {
    let (mut lab, mut compositor) = (lab(), compositor(CPU_TILES, &[]));
    let Lab { images, gpu, .. } = &mut *lab;
    compositor.commit(Scene { viewport: PixelSize::new(9000, 10), ..scene([]) });
    let error = compositor.draw(images, Some(gpu)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert_eq!(
        error.to_string(),
        "a viewport of 9000x10 is beyond the adapter's texture limit of 8192 px"
    );
}

//! Short ways to write items.

use std::sync::{Arc, LazyLock};

use browserlab_compositor::Scene;
use browserlab_raster::{
    Area, Brush, Color, Compositing, Curve, Effect, EffectId, Font, GlyphRun, Gradient,
    GradientKind, ImageBrush, ImageKey, Item, PixelSize, Projection, Promotion, PropertyTrees,
    RoundedBox, ScrollNode, Shadow, SharedCurve, TextPaint,
};
use kurbo::{Affine, Point, Rect, Vec2};
use skrifa::MetadataProvider;
use skrifa::instance::LocationRef;

use crate::support::IMAGE_SIZE;

pub(crate) const WHITE: Color = Color { rgb: [255; 3], alpha: 1.0 };
pub(crate) const RED: Color = Color { rgb: [255, 0, 0], alpha: 1.0 };
pub(crate) const BLUE: Color = Color { rgb: [0, 0, 255], alpha: 1.0 };

/// A white page of 512 by 100,000 pixels, seen from its top through a square of 512.
pub(crate) fn scene(items: impl IntoIterator<Item = Item>) -> Scene {
    let (items, viewport) = (Vec::from_iter(items), PixelSize::new(512, 512));
    let properties = PropertyTrees::new(scroller(PAGE, (0.0, 100_000.0 - 512.0)));
    Scene { items, properties, viewport, background: WHITE, canvases: Vec::new() }
}

/// The element of the page's scroll node.
pub(crate) const PAGE: u32 = 0;

/// One that the user can scroll as far as `end`.
pub(crate) fn scroller(element: u32, end: (f64, f64)) -> ScrollNode {
    let range = Rect::from_points(Point::ZERO, end);
    ScrollNode { element, range, is_user_scrollable: [true; 2], ..Default::default() }
}

pub(crate) fn scrolled(mut scene: Scene, down: impl Into<f64>) -> Scene {
    scene.properties.scrolls[0].offset.y = down.into();
    scene
}

/// An animation that never ends.
pub(crate) fn curve<T: 'static>(at: impl Fn(f64) -> T + Send + Sync + 'static) -> SharedCurve<T> {
    struct Endless<F>(F);
    impl<T, F: Fn(f64) -> T + Send + Sync> Curve<T> for Endless<F> {
        fn value_at(&self, time: f64) -> T {
            self.0(time)
        }

        fn is_running_at(&self, _: f64) -> bool {
            true
        }
    }
    SharedCurve(Arc::new(Endless(at)))
}

pub(crate) fn rect(
    x: impl Into<f64>,
    y: impl Into<f64>,
    width: impl Into<f64>,
    height: impl Into<f64>,
) -> Rect {
    Rect::from_origin_size((x.into(), y.into()), (width.into(), height.into()))
}

pub(crate) fn round(rect: Rect, radius: f64) -> RoundedBox {
    RoundedBox::new(rect, [Vec2::splat(radius); 4])
}

pub(crate) fn fill(shape: impl Into<RoundedBox>, color: Color) -> Item {
    Item::Fill(Area::Box(shape.into()), Brush::Color(color))
}

/// From red to blue.
pub(crate) fn gradient(kind: GradientKind, transform: Affine, repeats: bool) -> Brush {
    Brush::Gradient(Box::new(Gradient {
        kind,
        transform,
        stops: vec![(0.0, RED), (1.0, BLUE)],
        repeats,
    }))
}

pub(crate) fn image_brush(id: u64, placement: Rect) -> ImageBrush {
    ImageBrush {
        key: ImageKey { id, version: 0 },
        size: IMAGE_SIZE,
        placement,
        repeats: false,
        smooth: true,
    }
}

pub(crate) fn image(area: Rect, brush: ImageBrush) -> Item {
    Item::Fill(Area::Box(area.into()), Brush::Image(Box::new(brush)))
}

pub(crate) fn shadow(caster: RoundedBox, sigma: f64, inset: bool) -> Item {
    Item::Shadow(Box::new(Shadow { caster, shape: caster, sigma, color: Color::BLACK, inset }))
}

pub(crate) fn font(size: f32) -> Font {
    static FILE: LazyLock<Arc<Vec<u8>>> = LazyLock::new(|| {
        let fonts = concat!(env!("CARGO_MANIFEST_DIR"), "/../engine/document/fonts");
        Arc::new(std::fs::read(format!("{fonts}/LiberationSans-Regular.ttf")).unwrap())
    });
    Font {
        file_id: 1,
        file: FILE.clone(),
        index: 0,
        size,
        coordinates: Vec::new(),
        embolden: false,
        skew: 0.0,
    }
}

/// Black, and not shaped: each character has one glyph.
pub(crate) fn text(words: &str, font: Font, at: impl Into<Point>, sigma: f32) -> Item {
    let file = skrifa::FontRef::new((*font.file).as_ref()).unwrap();
    let metrics = file.glyph_metrics(skrifa::instance::Size::unscaled(), LocationRef::default());
    let (mut glyphs, mut advance) = (Vec::new(), 0.0);
    for id in words.chars().map(|character| file.charmap().map(character).unwrap()) {
        glyphs.push((id.to_u32(), [advance, 0.0]));
        advance += metrics.advance_width(id).unwrap() * font.size / 2048.0;
    }
    let run = GlyphRun { font, glyphs, advance, text: words.into() };
    Item::Text(Arc::new(run), at.into(), TextPaint { color: Color::BLACK, sigma })
}

pub(crate) fn effect(
    id: u64,
    transform: impl Into<Projection>,
    opacity: f32,
    promotion: Option<Promotion>,
) -> Item {
    let (label, transform) = (format!("div#e{id}"), transform.into());
    Item::Effect(Box::new(Effect {
        id,
        label,
        transform,
        opacity,
        promotion,
        node: None,
        compositing: None,
    }))
}

pub(crate) fn with_compositing(mut effect: Item, compositing: Compositing) -> Item {
    if let Item::Effect(effect) = &mut effect {
        effect.compositing = Some(Box::new(compositing));
    }
    effect
}

pub(crate) fn with_node(mut effect: Item, node: EffectId) -> Item {
    if let Item::Effect(effect) = &mut effect {
        effect.node = Some(node);
    }
    effect
}

/// What CSS calls `perspective(distance) rotateY(angle)`, about `origin`.
pub(crate) fn tilt(angle: f64, distance: f64, origin: Point) -> Projection {
    let turn =
        Projection([[angle.cos(), 0.0, 0.0], [0.0, 1.0, 0.0], [angle.sin() / distance, 0.0, 1.0]]);
    let shift = |by: Vec2| Projection::from(Affine::translate(by));
    shift(origin.to_vec2()) * turn * shift(-origin.to_vec2())
}

/// Makes `items` stay where they are when `scene` is scrolled.
pub(crate) fn fixed(id: u64, scene: &Scene, items: impl IntoIterator<Item = Item>) -> Vec<Item> {
    let scroll = Affine::translate(scene.properties.page().offset);
    let begin = effect(id, scroll, 1.0, Some(Promotion::Fixed));
    [begin].into_iter().chain(items).chain([Item::End]).collect()
}

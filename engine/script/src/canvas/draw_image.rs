//! `drawImage`: <https://html.spec.whatwg.org/#dom-context-2d-drawimage>

use boa_engine::{Context, JsResult, JsValue};
use browserlab_frame::canvas::scaling::{stretch, vector_size};
use browserlab_raster::{Color, ImagePaint, Paint, Shape};
use browserlab_trace::events;
use kurbo::{Affine, Rect};

use super::Source;
use super::context::{This, all_finite};
use crate::dom::Node;
use crate::watcher;
use crate::webidl::{Rest, type_error};

pub(super) fn draw_image(
    context: &mut Context,
    this: This,
    image: JsValue,
    [x, y]: [f64; 2],
    Rest(rest): Rest<f64>,
) -> JsResult<()> {
    if !matches!(rest.len(), 0 | 2 | 6..) {
        return Err(type_error(format!(
            "drawImage needs 3, 5 or 9 arguments, but got {}",
            rest.len() + 3
        )));
    }
    let Some(source) = Source::of(&image, context)? else { return Ok(()) };
    if source.is_tainted() {
        this.surface.borrow_mut().is_tainted = true;
    }
    let whole = Rect::from(source.size_on(&this).bounds());
    let rect =
        |x: f64, y: f64, width: f64, height: f64| Rect::new(x, y, x + width, y + height).abs();
    let (from, to) = match rest[..] {
        [width, height, to_x, to_y, to_width, to_height, ..] => {
            (rect(x, y, width, height), rect(to_x, to_y, to_width, to_height))
        }
        [width, height] => (whole, rect(x, y, width, height)),
        // An `<img>` has the size that its `srcset` gives it.
        _ => {
            let density = Node::of_any_frame(&image)
                .map_or(1.0, |node| node.realm.frame.image_density(node.id));
            (whole, rect(x, y, whole.width() / density, whole.height() / density))
        }
    };
    if all_finite(&[x, y]) && all_finite(&rest) && this.begin_drawing() {
        draw(&this, &source, from, to, context);
    }
    Ok(())
}

fn draw(this: &This, source: &Source, from: Rect, to: Rect, context: &mut Context) -> Option<()> {
    let (state, size) = (this.state.borrow(), source.size_on(this));
    let placement = Affine::translate(to.origin().to_vec2())
        * Affine::scale_non_uniform(to.width() / from.width(), to.height() / from.height())
        * Affine::translate(-from.origin().to_vec2());
    // What lies outside the image is cut from both rectangles.
    let visible = from.intersect(size.bounds().into());
    if visible.is_zero_area() || to.is_zero_area() || !placement.is_finite() {
        return None;
    }

    let shape = Shape::Rect(placement.transform_rect_bbox(visible), state.transform);
    let transform = state.transform * placement;
    let sampled = match source {
        Source::Image(image) if image.vector().is_some() => vector_size(size, transform),
        _ => state.sampled_size(size, transform),
    };
    let transform = transform * stretch(sampled, size);

    let mut must_flush = false;
    let image = match source {
        Source::Image(image) if [size, sampled] == [image.size(); 2] => {
            this.surface.borrow_mut().add_image(image)?
        }
        Source::Image(image) => {
            image.scaled(size, sampled, "draw")?.add_to(&mut this.surface.borrow_mut(), sampled)?
        }
        Source::Canvas(canvas) => {
            // A canvas may be drawn on itself, so only one surface is borrowed at a time.
            let reads_back =
                source.is_on_gpu() && this.surface.borrow_mut().gpu_for_source(size).is_none();
            let _span = reads_back.then(|| {
                let called_by = watcher::running_line(context).unwrap_or_default();
                events::ReadForDrawing { called_by, is_webgl: source.is_webgl() }.begin()
            });
            let pixels = canvas.surface.borrow_mut().snapshot_at(sampled)?;
            let loan = if reads_back { None } else { canvas.surface.borrow_mut().lend() };
            let mut surface = this.surface.borrow_mut();
            let index = surface.add_pixels(pixels)?;
            match loan {
                Some(loan) => surface.hold(loan),
                None => must_flush = true,
            }
            index
        }
        // Even that changes pixels in some modes.
        Source::Blank(_) => {
            this.draw(shape, Paint::Color(Color::default()));
            return Some(());
        }
        Source::Bitmap(pixels) => pixels.add_to(&mut this.surface.borrow_mut(), sampled)?,
    };
    let alpha = state.global_alpha as f32;
    this.draw(
        shape,
        Paint::Image(ImagePaint {
            image,
            transform,
            alpha,
            smooth: state.smoothing,
            repeats: false,
        }),
    );
    if must_flush {
        // The source may be drawn on next, so its pixels must be used now.
        this.surface.borrow_mut().flush();
    }
    Some(())
}

//! `CanvasGradient`: <https://html.spec.whatwg.org/#canvasgradient>

use std::cell::RefCell;
use std::rc::Rc;

use boa_engine::{Context, JsObject, JsResult};
use browserlab_document::parse_color;
use browserlab_raster::{Color, GradientPaint, Paint, Spread};
use kurbo::{Affine, Circle};

use super::context::{This, all_finite};
use super::path::check_radius;
use super::styles::{CanvasStyle, Style};
use crate::webidl::{DomError, Interface, Native, type_error};

pub(super) struct Gradient {
    spread: Spread,
    /// From the coordinates of `spread` to the user's.
    placement: Affine,
    stops: RefCell<Vec<(f32, Color)>>,
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("CanvasGradient", context).method("addColorStop", add_color_stop).expose()
}

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .method("createLinearGradient", |context: &mut Context, _: This, values: [f64; 4]| {
            let [x0, y0, x1, y1] = finite(values)?;
            let placement = Affine::new([x1 - x0, y1 - y0, y0 - y1, x1 - x0, x0, y0]);
            Ok(create(Spread::Linear, placement, context))
        })
        .method("createRadialGradient", |context: &mut Context, _: This, values: [f64; 6]| {
            let [x0, y0, r0, x1, y1, r1] = finite(values)?;
            check_radius(r0.min(r1))?;
            let spread = Spread::Radial(Circle::new((x0, y0), r0), Circle::new((x1, y1), r1));
            Ok(create(spread, Affine::IDENTITY, context))
        })
        .method("createConicGradient", |context: &mut Context, _: This, values: [f64; 3]| {
            let [angle, x, y] = finite(values)?;
            Ok(create(Spread::Conic, Affine::rotate(angle).then_translate((x, y).into()), context))
        })
}

fn finite<const N: usize>(values: [f64; N]) -> JsResult<[f64; N]> {
    all_finite(&values).then_some(values).ok_or_else(|| type_error("expected a finite number"))
}

fn create(spread: Spread, placement: Affine, context: &Context) -> JsObject {
    let gradient = Gradient { spread, placement, stops: RefCell::default() };
    Style::Gradient(Rc::new(gradient)).into_object("CanvasGradient", context)
}

fn add_color_stop(
    _: &mut Context,
    this: Native<CanvasStyle>,
    offset: f64,
    color: String,
) -> JsResult<()> {
    let Style::Gradient(gradient) = &this.get().0 else {
        return Err(type_error("expected an object of type CanvasGradient"));
    };
    if !(0.0..=1.0).contains(&finite([offset])?[0]) {
        return Err(DomError::IndexSize.with(format!("the offset ({offset}) is not from 0 to 1")));
    }
    let color = parse_color(&color, || Color::BLACK)
        .ok_or_else(|| DomError::Syntax.with(format!("`{color:.60}` is not a colour")))?;
    let (mut stops, offset) = (gradient.stops.borrow_mut(), offset as f32);
    let index = stops.partition_point(|(earlier, _)| *earlier <= offset);
    stops.insert(index, (offset, color));
    Ok(())
}

impl Gradient {
    /// One that has no colour, or no room to spread in, is transparent.
    pub(super) fn paint(&self, to_device: Affine, alpha: f32) -> Paint {
        let faded = |&(offset, color): &(f32, Color)| {
            (offset, Color { alpha: color.alpha * alpha, ..color })
        };
        let mut stops = Vec::from_iter(self.stops.borrow().iter().map(faded));
        let transform = to_device * self.placement;
        let is_flat = !transform.inverse().is_finite()
            || matches!(self.spread, Spread::Radial(from, to) if from == to);
        match stops[..] {
            _ if is_flat => return Paint::Color(Color::default()),
            [] => return Paint::Color(Color::default()),
            [(_, only)] => stops = vec![(0.0, only), (1.0, only)],
            _ => {}
        }
        Paint::Gradient(GradientPaint { spread: self.spread, stops, transform })
    }
}

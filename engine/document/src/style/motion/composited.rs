//! Animations and transitions of transform and opacity, in a form that the compositor thread can run.
//!
//! They are copied out of the styles, which cannot leave the main thread. Both threads then use the
//! same timing and the same blending, so script is told just what the screen shows.

use std::rc::Rc;
use std::sync::Arc;

use browserlab_raster::{Color, Curve, SharedCurve};

use super::Motion;
use super::keyframes::{Interval, Keyframe};
use super::timing::Timing;
use crate::css::computed::svg::PlacedBy;
use crate::css::computed::values::TransformFunction;
use crate::css::computed::{ComputedStyle, EffectStyle};
use crate::css::property::LonghandId;
use crate::css::syntax::transform::Transform;
use crate::css::syntax::{Blend, Syntax};

/// In the order of [`EffectStyle::transform_parts`].
pub(super) const TRANSFORM_PROPERTIES: [&str; 4] = ["translate", "rotate", "scale", "transform"];

pub(in crate::style) fn is_compositable(property: &LonghandId) -> bool {
    property.name == "opacity" || TRANSFORM_PROPERTIES.contains(&property.name)
}

/// One property over time.
#[derive(PartialEq)]
struct PropertyCurve<T> {
    base: T,
    /// Each animation of it, and then its transition. Each is laid over those before it.
    tracks: Vec<(Timing, Vec<Keyframe<T>>)>,
}

#[derive(PartialEq)]
struct OpacityCurve(PropertyCurve<f32>);

#[derive(PartialEq)]
struct TransformCurve([PropertyCurve<Vec<TransformFunction>>; 4]);

/// What one element has for the compositor. A curve stays the same object until it changes, and
/// only then does the element have to be painted again.
#[derive(Default)]
pub(super) struct Curves {
    opacity: Option<Arc<OpacityCurve>>,
    transform: Option<Arc<TransformCurve>>,
}

impl Motion {
    /// Gives `effects`, which is as of `now`, the curves that carry on from there.
    pub(super) fn attach_curves(&mut self, effects: &mut EffectStyle, now: f64) {
        let (animating, may_leave) = (effects.animating, self.may_leave_main_thread(now));
        let opacity = (may_leave && animating.opacity)
            .then(|| OpacityCurve(self.curve_of("opacity", |effects| effects.opacity)));
        let transform = (may_leave && animating.transform).then(|| {
            TransformCurve(std::array::from_fn(|part| {
                let value = |effects: &EffectStyle| effects.transform_parts[part].clone();
                self.curve_of(TRANSFORM_PROPERTIES[part], value)
            }))
        });
        effects.opacity_curve = keep_if_same(&mut self.curves.opacity, opacity);
        effects.transform_curve = keep_if_same(&mut self.curves.transform, transform);
    }

    /// An animation that changes `left` as well as `transform` stays on the main thread as a whole,
    /// so that the two keep in step. So does then all that could override it.
    pub(super) fn may_leave_main_thread(&self, now: f64) -> bool {
        // What is inside an `<svg>` has no layer that the compositor could move.
        self.base.placed_by == PlacedBy::Layout
            && !self.is_inherited
            && self.animations.iter().all(|animation| {
                let mut properties = animation.tracks.keys();
                !animation.timing.is_current(now)
                    || properties.clone().all(is_compositable)
                    || !properties.any(is_compositable)
            })
    }

    fn curve_of<T>(&self, name: &str, value: impl Fn(&EffectStyle) -> T) -> PropertyCurve<T> {
        let track = |timing: &Timing, keyframes: &[Keyframe<Rc<ComputedStyle>>]| {
            let keyframes = keyframes.iter().map(|keyframe| Keyframe {
                offset: keyframe.offset,
                value: keyframe.value.as_ref().map(|style| value(&style.effects)),
                easing: keyframe.easing.clone(),
            });
            (timing.without_events(), keyframes.collect())
        };
        let animations = self.animations.iter().filter_map(|animation| {
            let (_, keyframes) = animation.tracks.iter().find(|(id, _)| id.name == name)?;
            Some(track(&animation.timing, keyframes))
        });
        let transitions = self.transitions.iter().filter(|one| one.property.name == name);
        let transitions = transitions.map(|one| track(&one.timing, &one.keyframes()));
        let tracks = animations.chain(transitions).collect();
        PropertyCurve { base: value(&self.base.effects), tracks }
    }
}

impl ComputedStyle {
    /// Whether all that has changed since `old` is what its curves foretold.
    pub(crate) fn only_follows_curves_of(&self, old: &Self) -> bool {
        if self.effects.opacity_curve.is_none() && self.effects.transform_curve.is_none() {
            return false;
        }
        let mut rewound = self.clone();
        let effects = Rc::make_mut(&mut rewound.effects);
        if effects.opacity_curve.is_some() {
            effects.opacity = old.effects.opacity;
        }
        if effects.transform_curve.is_some() {
            effects.transform = old.effects.transform.clone();
            effects.transform_parts = old.effects.transform_parts.clone();
        }
        rewound.is_equal(old)
    }
}

fn keep_if_same<T, C>(kept: &mut Option<Arc<C>>, new: Option<C>) -> Option<SharedCurve<T>>
where
    C: Curve<T> + PartialEq + 'static,
{
    if kept.as_deref() != new.as_ref() {
        *kept = new.map(Arc::new);
    }
    kept.clone().map(|curve| SharedCurve(curve))
}

impl<T: Clone> PropertyCurve<T> {
    fn value_at(&self, time: f64, mix: impl Fn(&T, &T, Blend) -> Option<T>) -> T {
        let intervals = self
            .tracks
            .iter()
            .filter_map(|(timing, keyframes)| Interval::at(keyframes, timing, time));
        intervals.fold(self.base.clone(), |underlying, interval| {
            let [from, to, nearer] = [interval.from, interval.to, interval.nearer()]
                .map(|value| value.unwrap_or(&underlying));
            let blend = Blend { progress: interval.progress, current_color: Color::BLACK };
            let mixed = interval.needs_blending().then(|| mix(from, to, blend));
            mixed.flatten().unwrap_or_else(|| nearer.clone())
        })
    }

    fn is_running_at(&self, time: f64) -> bool {
        self.tracks.iter().any(|(timing, _)| timing.is_running(time))
    }
}

impl Curve<f32> for OpacityCurve {
    fn value_at(&self, time: f64) -> f32 {
        self.0.value_at(time, |from, to, blend| Some(blend.between(*from, *to).clamp(0.0, 1.0)))
    }

    fn is_running_at(&self, time: f64) -> bool {
        self.0.is_running_at(time)
    }
}

impl Curve<Vec<TransformFunction>> for TransformCurve {
    fn value_at(&self, time: f64) -> Vec<TransformFunction> {
        self.0.iter().flat_map(|part| part.value_at(time, Transform::mix)).collect()
    }

    fn is_running_at(&self, time: f64) -> bool {
        self.0.iter().any(|part| part.is_running_at(time))
    }
}

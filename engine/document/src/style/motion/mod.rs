//! Transitions and animations, which are laid over the result of the cascade.
//!
//! Time moves only in [`Styles::set_time`], which marks the elements that must be restyled for it.

mod animation;
mod composited;
mod keyframes;
mod script;
mod timing;
mod transition;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use self::animation::Animation;
pub(super) use self::composited::is_compositable;
use self::composited::{Curves, TRANSFORM_PROPERTIES};
use self::script::Scripted;
pub use self::script::{AnimationId, CssAnimation, ScriptKeyframe, canonical_easing};
use self::timing::Phase;
pub use self::timing::Timing;
use self::transition::Transition;
use super::Styles;
use super::cascade::{Level, Matched};
use super::resolver::StyleResolver;
use crate::css::computed::ComputedStyle;
use crate::css::computed::values::Composited;
use crate::css::property::LonghandId;
use crate::css::syntax::Blend;
use crate::{Declarations, Document, NodeId, Pseudo};

/// An element, or a part of one.
pub(super) type Target = (NodeId, Option<Pseudo>);

/// Something that happened to a transition or an animation.
#[derive(Debug, Clone, PartialEq)]
pub struct MotionEvent {
    /// The element.
    pub target: NodeId,
    /// The part of it that moves, unless that is all of it.
    pub pseudo: Option<Pseudo>,
    /// Such as `transitionend` or `animationiteration`.
    pub kind: String,
    /// The transition's property, or the animation's name.
    pub name: String,
    /// How long it had run, in seconds.
    pub elapsed: f64,
}

#[derive(Default)]
pub(super) struct Motions {
    /// In milliseconds.
    now: f64,
    all: BTreeMap<Target, Motion>,
    /// Elements whose style is behind the time.
    pub(super) due: FxHashSet<NodeId>,
    events: Vec<MotionEvent>,
    /// Elements whose transform or opacity something else has inherited.
    inherited: FxHashSet<NodeId>,
    scripted: Scripted,
}

/// All that moves one target.
struct Motion {
    /// Its style with nothing laid over it.
    base: Rc<ComputedStyle>,
    /// Whether its element is among [`Motions::inherited`].
    is_inherited: bool,
    /// The parent's style and the rules that the keyframes were cascaded with.
    inputs: Option<(Rc<ComputedStyle>, Vec<Matched>)>,
    transitions: Vec<Transition>,
    animations: Vec<Animation>,
    curves: Curves,
}

impl Styles {
    /// Moves transitions and animations on to `ms`. It never goes back.
    pub fn set_time(&mut self, ms: f64) {
        let Motions { now, all, due, events, .. } = &mut self.motions;
        let last = std::mem::replace(now, ms.max(*now));
        for (&target, motion) in all {
            let transitions = motion
                .transitions
                .iter_mut()
                .map(|t| ("transition", Some(t.property.name), &mut t.timing));
            let animations = motion
                .animations
                .iter_mut()
                .map(|a| ("animation", a.name.as_deref(), &mut a.timing));
            for (family, name, timing) in transitions.chain(animations) {
                let phase = timing.phase(*now);
                let has_moved = phase == Phase::Active && timing.is_running(*now) && *now > last;
                if has_moved || phase != timing.phase(last) {
                    due.insert(target.0);
                }
                let news = timing
                    .advance(*now)
                    .into_iter()
                    .filter(|news| (family, news.0) != ("animation", "run"));
                events.extend(
                    news.filter_map(|news| Some(MotionEvent::new(target, family, name?, news))),
                );
            }
            motion.transitions.retain(|transition| {
                !matches!(transition.timing.told.0, Phase::After | Phase::Idle)
            });
        }
    }

    /// The time that they have been moved on to.
    pub fn time(&self) -> f64 {
        self.motions.now
    }

    /// Whether a later frame would look different, or has an event to deliver.
    pub fn is_animating(&self) -> bool {
        let Motions { now, all, events, scripted, .. } = &self.motions;
        !events.is_empty()
            || scripted.deadline.is_some()
            || all.values().flat_map(Motion::timings).any(|timing| timing.needs_frames(*now))
    }

    /// The time of the next frame that the main thread has to make, if a compositor thread runs the
    /// animations of transform and opacity. That leaves it only their events.
    pub fn next_main_frame_time(&self) -> Option<f64> {
        let Motions { now, all, events, scripted, .. } = &self.motions;
        let of_motions = all.values().filter_map(|motion| motion.next_main_frame_time(*now));
        of_motions
            .chain(scripted.deadline)
            .chain((!events.is_empty()).then_some(*now))
            .reduce(f64::min)
    }

    /// The events that have come due for elements that are still where they were.
    pub fn take_events(&mut self, document: &Document) -> Vec<MotionEvent> {
        let mut events = std::mem::take(&mut self.motions.events);
        events.retain(|MotionEvent { target, .. }| {
            document.is_connected(*target) && !document.changes.inserted.contains(target)
        });
        events
    }
}

impl MotionEvent {
    fn new((target, pseudo): Target, family: &str, name: &str, (what, ms): (&str, f64)) -> Self {
        Self {
            target,
            pseudo,
            kind: format!("{family}{what}"),
            name: name.into(),
            elapsed: ms / 1000.0,
        }
    }
}

impl Motions {
    /// Forgets the motions of elements that have left the page.
    pub(super) fn prune(&mut self, document: &Document) {
        self.all.retain(|target, _| document.is_connected(target.0));
        self.inherited.retain(|&element| document.is_connected(element));
    }

    /// Notes that a child inherits the transform or opacity of `element`. Only the main thread can
    /// pass an animated value on.
    pub(super) fn keep_on_main_thread(&mut self, element: NodeId) {
        self.inherited.insert(element);
        if let Some(motion) = self.all.get_mut(&(element, None)) {
            motion.is_inherited = true;
        }
    }

    pub(super) fn has_script_animation(&self, element: NodeId) -> bool {
        self.scripted.animates((element, None))
    }

    /// Ends all that moves `target`, which is no longer shown.
    pub(super) fn stop(&mut self, target: Target) {
        if let Some(motion) = self.all.remove(&target) {
            self.cancel(target, motion.transitions, motion.animations);
        }
    }

    fn cancel(&mut self, target: Target, transitions: Vec<Transition>, animations: Vec<Animation>) {
        let transitions =
            transitions.iter().map(|one| ("transition", one.property.name, &one.timing));
        let animations = animations
            .iter()
            .filter_map(|one| Some(("animation", one.name.as_deref()?, &one.timing)));
        for (family, name, timing) in transitions.chain(animations) {
            if matches!(timing.told.0, Phase::Before | Phase::Active) {
                self.events.push(MotionEvent::new(
                    target,
                    family,
                    name,
                    ("cancel", timing.active_time(self.now)),
                ));
            }
        }
    }
}

impl StyleResolver<'_> {
    /// Lays the target's motions over `base`, its new style. `old` is what it has shown until now.
    pub(super) fn animate(
        &mut self,
        target: Target,
        base: Rc<ComputedStyle>,
        old: Option<&Rc<ComputedStyle>>,
        inputs: (&Rc<ComputedStyle>, &[Matched]),
    ) -> Rc<ComputedStyle> {
        let (now, declared) = (self.styles.motions.now, &base.motion);
        let may_start = declared.animation_name.iter().any(Option::is_some)
            || declared
                .transition_duration
                .iter()
                .chain(&declared.transition_delay)
                .any(|&ms| ms > 0.0)
            || self.styles.motions.scripted.animates(target);
        let known = self.styles.motions.all.remove(&target);
        let Some(mut motion) =
            known.or_else(|| may_start.then(|| Motion::new(old.unwrap_or(&base))))
        else {
            return base;
        };
        motion.is_inherited =
            target.1.is_none() && self.styles.motions.inherited.contains(&target.0);
        let is_as_before = motion.inputs.as_ref().is_some_and(|(parent, matched)| {
            parent.is_equal(inputs.0) && matched == inputs.1 && !self.styles.is_all_stale
        });
        if !is_as_before {
            let dropped = self.update_animations(target, &mut motion, &base, inputs);
            let is_keyframed = |id| {
                let mut in_effect =
                    motion.animations.iter().filter(|one| one.timing.progress(now).is_some());
                in_effect.any(|one| one.tracks.contains_key(&id))
            };
            let mut stopped = Vec::new();
            if !motion.base.is_equal(&base) {
                stopped = transition::update(
                    &mut motion.transitions,
                    [&motion.base, &base],
                    is_keyframed,
                    now,
                );
            }
            self.styles.motions.cancel(target, stopped, dropped);
            (motion.base, motion.inputs) =
                (base.clone(), Some((inputs.0.clone(), inputs.1.into())));
        }
        if motion.timings().next().is_none() {
            return base;
        }
        let style = motion.sample(now);
        self.styles.motions.all.insert(target, motion);
        Rc::new(style)
    }

    /// Brings the animations into line with `animation-name` and with script. Returns those that it no longer has.
    fn update_animations(
        &mut self,
        target: Target,
        motion: &mut Motion,
        base: &Rc<ComputedStyle>,
        inputs: (&Rc<ComputedStyle>, &[Matched]),
    ) -> Vec<Animation> {
        let (now, mut old) = (self.styles.motions.now, std::mem::take(&mut motion.animations));
        for (index, name) in base.motion.animation_name.iter().enumerate() {
            let Some(name) = name else { continue };
            let Some(keyframes) = self.keyframes(target.0, name) else { continue };
            let name = Some(name.clone());
            let running = old.iter().position(|one| one.name == name).map(|at| old.remove(at));
            let mut animation =
                running.unwrap_or_else(|| Animation::new(name, None, Timing::starting_at(now)));
            animation.configure(index, base, &keyframes, now, |block| {
                self.compute_keyframe(target, block, inputs)
            });
            motion.animations.push(animation);
        }
        for (mut animation, keyframes) in self.styles.motions.scripted.animations_of(target) {
            animation.add_script_keyframes(&keyframes, base, |block| {
                self.compute_keyframe(target, block, inputs)
            });
            motion.animations.push(animation);
        }
        old
    }

    /// The style of `target` with `block` on top.
    fn compute_keyframe(
        &mut self,
        target: Target,
        block: &Rc<Declarations>,
        (parent, matched): (&Rc<ComputedStyle>, &[Matched]),
    ) -> Rc<ComputedStyle> {
        let keyframe = Matched { level: Level::Keyframe, block: block.clone() };
        self.compute(target, &[matched, &[keyframe]].concat(), parent)
    }
}

impl Motion {
    fn new(base: &Rc<ComputedStyle>) -> Self {
        let (transitions, animations, curves) = Default::default();
        Self {
            base: base.clone(),
            is_inherited: false,
            inputs: None,
            transitions,
            animations,
            curves,
        }
    }

    fn timings(&self) -> impl Iterator<Item = &Timing> {
        let transitions = self.transitions.iter().map(|one| &one.timing);
        transitions.chain(self.animations.iter().map(|one| &one.timing))
    }

    fn next_main_frame_time(&self, now: f64) -> Option<f64> {
        let transitions =
            self.transitions.iter().map(|one| (&one.timing, is_compositable(&one.property)));
        let animations =
            self.animations.iter().map(|one| (&one.timing, one.tracks.keys().all(is_compositable)));
        let may_leave = self.may_leave_main_thread(now);
        let time = |(timing, is_compositable): (&Timing, bool)| {
            if is_compositable && may_leave { timing.next_event_time(now) } else { now }
        };
        let unfinished = transitions.chain(animations).filter(|one| one.0.needs_frames(now));
        unfinished.map(time).reduce(f64::min)
    }

    fn sample(&mut self, now: f64) -> ComputedStyle {
        let (mut style, mut animating) = (ComputedStyle::clone(&self.base), Composited::default());
        let mut note = |property: &LonghandId, timing: &Timing| {
            if timing.is_current(now) {
                animating.opacity |= property.name == "opacity";
                animating.filter |= property.name == "filter";
                animating.transform |= TRANSFORM_PROPERTIES.contains(&property.name);
            }
        };
        for animation in &self.animations {
            animation.apply(now, &mut style);
            animation.tracks.keys().for_each(|property| note(property, &animation.timing));
        }
        for transition in &self.transitions {
            transition.apply(now, &mut style);
            note(&transition.property, &transition.timing);
        }
        if animating != style.effects.animating {
            let effects = Rc::make_mut(&mut style.effects);
            effects.animating = animating;
            self.attach_curves(effects, now);
        }
        style.derive_fields();
        style
    }
}

/// The exceptions decide what kind of box there is, or are about motion themselves.
fn is_animatable(id: LonghandId) -> bool {
    id.group != "motion" && !matches!(id.name, "direction" | "display" | "position" | "float")
}

/// A list repeats as often as it has to.
fn cycled<T: Clone>(list: &[T], index: usize) -> Option<T> {
    list.get(index.checked_rem(list.len())?).cloned()
}

/// Sets `property` to a value between those in `ends`. Returns whether there is one.
fn apply(
    property: LonghandId,
    ends: [&ComputedStyle; 2],
    progress: f32,
    style: &mut ComputedStyle,
) -> bool {
    (property.mix)(ends, Blend { progress, current_color: style.foreground.color }, style).is_some()
}

//! Opens and closes the groups of a picture while its boxes are walked: clips, effects, and the
//! groups that scroll. Each also becomes a node of the property trees.
//!
//! The painting order leaves and enters one scroller several times: for backgrounds, for text, for
//! positioned boxes. Each time is a group of its own, and all of them share one transform node.

use browserlab_raster::{ClipId, Compositing, Effect, EffectId, Projection, Promotion, RoundedBox};

use super::effects::ClipShape;
use super::order::Visitor;
use super::property_trees::{Space, TreeBuilder, translation};
use crate::layout::tree::BoxId;

/// Where in the property trees the items are that get painted now.
#[derive(Clone, Copy)]
pub(super) struct State {
    pub(super) space: Space,
    pub(super) clip: Option<ClipId>,
    effect: Option<EffectId>,
    effect_depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The clip of this box.
    Clip(BoxId),
    /// An effect or the clip path of a box, from which nothing inside can escape.
    Effect,
    /// It only leads to another space.
    Scroll,
}

pub(super) struct Groups<'a, V> {
    pub(super) visitor: &'a mut V,
    pub(super) builder: TreeBuilder<'a>,
    pub(super) state: State,
    /// Outermost first, each with the state around it.
    open: Vec<(Kind, State)>,
}

impl<'a, V: Visitor> Groups<'a, V> {
    pub(super) fn new(visitor: &'a mut V, builder: TreeBuilder<'a>) -> Self {
        let state = State { space: Space::PAGE, clip: None, effect: None, effect_depth: 0 };
        Self { visitor, builder, state, open: Vec::new() }
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn close_to(&mut self, depth: usize) {
        for (_, around) in self.open.drain(depth..).rev() {
            self.visitor.pop();
            self.state = around;
        }
    }

    /// Closes and opens clips until those inside the innermost effect are `clips`.
    pub(super) fn set_clips(&mut self, clips: &[(BoxId, RoundedBox)]) {
        let is_effect = |open: &(Kind, State)| open.0 == Kind::Effect;
        let floor = self.open.iter().rposition(is_effect).map_or(0, |effect| effect + 1);
        let is_outside = |id| self.open[..floor].iter().any(|open| open.0 == Kind::Clip(id));
        let mut missing = Vec::from_iter(clips.iter().filter(|clip| !is_outside(clip.0)));

        // Those that are open already stay so, each with the scrolling group that follows it.
        let (mut depth, mut kept) = (floor, 0);
        while let Some((kind, _)) = self.open.get(depth) {
            match *kind {
                Kind::Clip(id) if missing.get(kept).is_some_and(|clip| clip.0 == id) => kept += 1,
                Kind::Scroll if kept > 0 => {}
                _ => break,
            }
            depth += 1;
        }
        self.close_to(depth);
        for &(id, shape) in missing.split_off(kept) {
            let space = self.builder.space_of(id);
            self.enter_space(id, space);
            self.open_clip(id, shape);
        }
    }

    /// Opens the clip of `id`, whose own space must be the current one. If it is a scroller with
    /// layers, what follows scrolls.
    pub(super) fn open_clip(&mut self, id: BoxId, shape: RoundedBox) {
        let around = self.state;
        let shape = RoundedBox { rect: shape.rect - around.space.shift, ..shape };
        self.open.push((Kind::Clip(id), around));
        self.state.clip = Some(self.builder.add_clip(around.clip, around.space, shape));
        self.visitor.push_clip(shape);
        if self.builder.is_composited_scroller(id) {
            let contents = self.builder.space_of_contents(id);
            self.enter_space(id, contents);
        }
    }

    /// Opens a group that leads to `space`, unless that is the current one. It is named after `id`.
    pub(super) fn enter_space(&mut self, id: BoxId, space: Space) {
        let space = self.builder.reachable(space, self.state.space);
        if space.node != self.state.space.node {
            let transform = translation(space.shift - self.state.space.shift);
            let node = self.builder.add_effect(self.state.effect, space, None);
            self.push_effect(
                Kind::Scroll,
                id,
                space,
                effect(transform, 1.0, Some(Promotion::Scroll), node),
            );
        }
    }

    /// Opens the effect of `id`, whose contents are in `space`. `transform` leads from there to the
    /// current space.
    pub(super) fn open_effect(
        &mut self,
        id: BoxId,
        space: Space,
        transform: Projection,
        opacity: f32,
        promotion: Option<Promotion>,
        compositing: Option<Compositing>,
    ) {
        let node = self.builder.add_effect(self.state.effect, space, Some(id));
        let compositing = compositing.map(Box::new);
        let effect = Effect { compositing, ..effect(transform, opacity, promotion, node) };
        self.push_effect(Kind::Effect, id, space, effect);
    }

    /// Opens a further group for `id`, which the compositor never moves or fades by itself.
    pub(super) fn open_isolated(
        &mut self,
        id: BoxId,
        compositing: Compositing,
        promotion: Option<Promotion>,
    ) {
        let effect = Effect { promotion, ..Effect::isolated(0, String::new(), compositing) };
        self.push_effect(Kind::Effect, id, self.state.space, effect);
    }

    /// Opens a `clip-path`, which is in the current space.
    pub(super) fn open_clip_path(&mut self, clip: ClipShape) {
        let around = self.state;
        self.open.push((Kind::Effect, around));
        // DEVIATION: for the wheel on the compositor thread, a path clips to its bounds.
        let shape = match &clip {
            ClipShape::Box(shape) => *shape,
            ClipShape::Path(path) => path.bounds().into(),
        };
        self.state.clip = Some(self.builder.add_clip(around.clip, around.space, shape));
        match clip {
            ClipShape::Box(shape) => self.visitor.push_clip(shape),
            ClipShape::Path(path) => self.visitor.push_clip_path(path),
        }
    }

    fn push_effect(&mut self, kind: Kind, id: BoxId, space: Space, effect: Effect) {
        let around = self.state;
        if around.effect_depth >= Effect::MAX_DEPTH && effect.promotion.is_some() {
            self.builder.fall_back_to_main_thread();
        }
        self.open.push((kind, around));
        let effect_depth = around.effect_depth + 1;
        self.state = State { space, effect: effect.node.or(around.effect), effect_depth, ..around };
        self.visitor.push_effect(id, effect);
    }
}

/// Only the painter knows its id and its label.
fn effect(
    transform: Projection,
    opacity: f32,
    promotion: Option<Promotion>,
    node: EffectId,
) -> Effect {
    let (label, node) = (String::new(), Some(node));
    Effect { id: 0, label, transform, opacity, promotion, node, compositing: None }
}

//! What can be done to a group of a picture besides moving and fading it.
//!
//! A mask needs no item of its own. As in Chromium, it is the last group inside an isolated one, and
//! its operator keeps what is under it only where it has paint itself.

use std::sync::Arc;

use kurbo::{BezPath, Point, Rect, Shape};

use crate::{Composite, FillRule, Filter, RoundedBox};

/// The points that are inside any of some paths. Without a path, that is none.
#[derive(Debug, Clone, PartialEq)]
pub struct ClipPath {
    /// The paths, each with the rule that says what is inside it.
    pub paths: Vec<(BezPath, FillRule)>,
}

impl ClipPath {
    /// A rectangle around all of it.
    pub fn bounds(&self) -> Rect {
        let each = self.paths.iter().map(|(path, _)| path.bounding_box());
        each.reduce(|all, one| all.union(one)).unwrap_or_default()
    }

    /// Whether `point` is inside it. Its paths must be closed.
    pub fn contains(&self, point: Point) -> bool {
        self.paths.iter().any(|(path, rule)| match rule {
            FillRule::NonZero => path.winding(point) != 0,
            FillRule::EvenOdd => path.winding(point) % 2 != 0,
        })
    }
}

/// How an isolated group gets from its own surface to its parent's, in the order of these fields.
/// The default only isolates it. Lengths are in the group's own space.
///
/// <https://drafts.fxtf.org/compositing/#groups>
#[derive(Debug, Clone, PartialEq)]
pub struct Compositing {
    /// What its surface starts with, instead of nothing.
    pub backdrop: Option<Backdrop>,
    /// What its surface then goes through, first to last.
    pub filters: Vec<Filter>,
    /// How it meets what was drawn before it in the nearest isolated group.
    pub operator: Composite,
}

impl Default for Compositing {
    fn default() -> Self {
        Self { backdrop: None, filters: Vec::new(), operator: Composite::SourceOver }
    }
}

impl Compositing {
    /// Whether it changes its parent's surface even if nothing is drawn in it.
    pub fn shows_when_empty(&self) -> bool {
        self.backdrop.is_some() || self.operator.is_unbounded()
    }

    /// For a group that goes through `filters`.
    pub fn filtered(filters: Vec<Filter>) -> Self {
        Self { filters, ..Self::default() }
    }

    /// For a group with a blend mode, or another operator.
    pub fn blended(operator: Composite) -> Self {
        Self { operator, ..Self::default() }
    }

    /// For a group that masks all that came before it in the isolated group around it.
    pub fn mask(mode: MaskMode) -> Self {
        Self { backdrop: None, filters: mode.to_alpha(), operator: Composite::DestinationIn }
    }
}

/// What a mask's pixels count by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MaskMode {
    /// Their alpha.
    Alpha,
    /// Their luminance times their alpha.
    Luminance,
}

impl MaskMode {
    /// The filters that leave what counts in the alpha channel.
    pub fn to_alpha(self) -> Vec<Filter> {
        match self {
            Self::Alpha => Vec::new(),
            Self::Luminance => vec![Filter::LuminanceMask],
        }
    }
}

/// What lies behind a group, filtered: <https://drafts.fxtf.org/filter-effects-2/#BackdropFilterProperty>
#[derive(Debug, Clone, PartialEq)]
pub struct Backdrop {
    /// The filters. Their lengths are in the group's space.
    pub filters: Vec<Filter>,
    /// Where it is read and shown.
    pub shape: RoundedBox,
    /// What it is clipped to besides.
    pub clip: Option<Arc<ClipPath>>,
}

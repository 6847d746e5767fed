//! Following `href` and `url()` to another element: <https://svgwg.org/svg2-draft/linking.html>
//!
//! References can form cycles, and ten levels of ten `<use>` elements each ask for ten billion shapes.
//! So everything that is built through one passes the limits here.

use std::rc::Rc;

use kurbo::{Affine, Size};
use rustc_hash::{FxHashMap, FxHashSet};
use url::{Position, Url};

use super::build::{MAX_DEPTH, Reached, Scope, SvgBuilder};
use super::lengths::Lengths;
use super::node::Weight;
use super::{Group, SvgContent, SvgNode};
use crate::css::computed::ComputedStyle;
use crate::{Element, NodeId};

/// A reference that would draw more elements than this draws nothing.
const MAX_COPIES_PER_REFERENCE: u32 = 50_000;
/// One update builds, and one picture paints, at most this many elements through references.
pub(crate) const MAX_COPIES: u32 = 250_000;
/// How many gradients or patterns may take attributes from one another in a row.
const MAX_TEMPLATES: usize = 32;

/// The other files that `<use>` elements have named.
#[derive(Default)]
pub(crate) struct FileRequests {
    named: FxHashSet<Url>,
    /// Those of them that nobody has fetched yet.
    pub(crate) wanted: Vec<Url>,
}

/// The state of one update.
#[derive(Default)]
pub(super) struct References {
    /// The element in the page that all this is being built for.
    pub(super) dependant: Option<NodeId>,
    /// The elements that have been entered through a reference, and each `<use>` on the way.
    open: Vec<NodeId>,
    /// How often something has been left out for a reason outside itself. What was built meanwhile
    /// is not shared.
    cuts: usize,
    copies: u32,
    /// With the style that the addresses in its key belong to, which must outlive them.
    shared: FxHashMap<Key, (Option<Rc<SvgNode>>, Rc<ComputedStyle>)>,
}

/// All that a node depends on besides the document, when it is built through a reference.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    target: NodeId,
    /// The groups of properties that a copy inherits. A resource has none.
    inherited: Option<[*const (); 4]>,
    /// The bits of the viewport's size, and of the size that a `<use>` asks for.
    sizes: [Option<u64>; 4],
}

impl Key {
    fn new(
        target: NodeId,
        parent: Option<&ComputedStyle>,
        viewport: Size,
        [width, height]: [Option<f64>; 2],
    ) -> Self {
        let inherited = parent.map(|style| {
            [
                Rc::as_ptr(&style.text).cast(),
                Rc::as_ptr(&style.foreground).cast(),
                Rc::as_ptr(&style.svg_paint).cast(),
                Rc::as_ptr(&style.variables).cast(),
            ]
        });
        let sizes = [Some(viewport.width), Some(viewport.height), width, height];
        Self { target, inherited, sizes: sizes.map(|size| size.map(f64::to_bits)) }
    }
}

/// A gradient or a pattern, and then those that it takes missing attributes from:
/// <https://svgwg.org/svg2-draft/pservers.html#PaintServerTemplates>
pub(super) struct Templates<'a>(pub(super) Vec<(NodeId, &'a Element)>);

impl<'a> Templates<'a> {
    pub(super) fn attribute(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find_map(|(_, element)| element.attribute(name))
    }
}

impl<'a> SvgBuilder<'a> {
    /// The element that `url` names, from the tree that `from` is in.
    pub(super) fn find(&mut self, from: NodeId, url: &str) -> Option<NodeId> {
        let (document, url) = (self.inputs.document, url.trim_ascii());
        self.tree.dependants.extend(self.references.dependant);
        let (file, id) = url.split_once('#').unwrap_or((url, ""));
        let root = match self.other_file(file) {
            None => document.containing_shadow_root(from).unwrap_or(document.owner(from)),
            Some(file) => self.open_file(from, file)?,
        };
        let known = self.tree.ids.entry((root, id.into()));
        let found = (*known.or_insert_with(|| document.find_id(root, id)))?;
        self.tree.referenced.insert(found);
        Some(found)
    }

    /// `None` if `file` is the page's own, or no URL.
    fn other_file(&self, file: &str) -> Option<Url> {
        let base = self.inputs.styles.base().filter(|_| !file.is_empty())?;
        base.join(file).ok().filter(|url| url.as_str() != &base[..Position::AfterQuery])
    }

    /// Its document, once that has arrived. The first call has it fetched.
    fn open_file(&mut self, from: NodeId, url: Url) -> Option<NodeId> {
        let (document, files) = (self.inputs.document, &mut *self.inputs.files);
        if document.svg_tag(from) != Some("use") || document.is_in_svg_file(from) {
            self.warn("only a <use> in the page can refer to another file".into());
            return None;
        }
        if files.named.insert(url.clone()) {
            files.wanted.push(url.clone());
        }
        document.svg_files.get(&url).copied()
    }

    /// The same with its style, if it has one of `tags`. As in Chromium, one that is inside
    /// `display: none` does not count, unless it is a filter.
    pub(super) fn find_resource(
        &mut self,
        from: NodeId,
        url: &str,
        tags: &[&str],
    ) -> Option<(NodeId, &'a Element, Rc<ComputedStyle>)> {
        let id = self.find(from, url)?;
        let element = self.inputs.document.element(id)?;
        tags.contains(&element.svg_tag()?).then_some(())?;
        Some((id, element, self.resource_style(id)?))
    }

    pub(super) fn templates(&mut self, first: NodeId, tags: &[&str]) -> Templates<'a> {
        let (document, mut chain, mut next) = (self.inputs.document, Vec::new(), Some(first));
        while let Some(id) = next
            && let Some(element) = document.element(id)
            && element.svg_tag().is_some_and(|tag| tags.contains(&tag))
            && chain.len() < MAX_TEMPLATES
            && chain.iter().all(|&(earlier, _)| earlier != id)
        {
            chain.push((id, element));
            next = element.svg_href().and_then(|url| self.find(id, url));
        }
        Templates(chain)
    }

    pub(super) fn resource_style(&mut self, id: NodeId) -> Option<Rc<ComputedStyle>> {
        self.tree.referenced.insert(id);
        let inputs = &mut self.inputs;
        let is_of_filter = |tag: &str| tag == "filter" || tag.starts_with("fe");
        if inputs.document.is_in_svg_file(id)
            || inputs.document.svg_tag(id).is_some_and(is_of_filter)
        {
            return Some(inputs.styles.style_of_undisplayed(inputs.document, inputs.fonts, id));
        }
        Some(inputs.styles.get(id)?.own.clone())
    }

    pub(super) fn copy_style(
        &mut self,
        id: NodeId,
        root: NodeId,
        parent: &Rc<ComputedStyle>,
    ) -> Rc<ComputedStyle> {
        let inputs = &mut self.inputs;
        self.tree.referenced.insert(id);
        let style = inputs.styles.style_of_copy(inputs.document, inputs.fonts, (id, root), parent);
        // It may then depend on more of the `<use>` than a key has.
        self.references.cuts +=
            usize::from(inputs.styles.may_inherit_explicitly(inputs.document, id));
        if style.motion.animation_name.iter().any(Option::is_some) {
            self.warn("a CSS animation does not run in the copy that a <use> shows".into());
        }
        style
    }

    /// Leaves something out, and says why.
    pub(super) fn cut<T>(&mut self, warning: String) -> Option<T> {
        self.references.cuts += 1;
        self.warn(warning);
        None
    }

    /// `None` once this update has built too much through references.
    pub(super) fn count_copies(&mut self, count: u32) -> Option<()> {
        self.references.copies = self.references.copies.saturating_add(count);
        if count > 0 && self.references.copies > MAX_COPIES {
            return self.cut(too_many_copies());
        }
        Some(())
    }

    /// `None` if one reference may not draw that much.
    pub(super) fn check_weight(&mut self, weight: Weight) -> Option<()> {
        if weight.total() <= MAX_COPIES_PER_REFERENCE && weight.height <= MAX_DEPTH {
            return Some(());
        }
        self.warn(format!(
            "an SVG reference that leads to more than {MAX_COPIES_PER_REFERENCE} elements, or more \
             than {MAX_DEPTH} deep, is not drawn"
        ));
        None
    }

    /// Runs `build` for what a reference to `target` shows, unless that closes a cycle.
    pub(super) fn enter<T>(
        &mut self,
        target: NodeId,
        build: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        if self.references.open.contains(&target) {
            return self.cut(CYCLE.into());
        }
        self.references.open.push(target);
        let built = self.nested(build);
        self.references.open.pop();
        built
    }

    /// Whether the element at hand has been reached through one with this `tag`.
    pub(super) fn is_inside(&self, tag: &str) -> bool {
        self.references.open.iter().any(|&id| self.inputs.document.svg_tag(id) == Some(tag))
    }

    /// The node for `key` that this update has built already, or else a new one.
    fn shared(
        &mut self,
        key: Key,
        style: &Rc<ComputedStyle>,
        build: impl FnOnce(&mut Self) -> Option<SvgNode>,
    ) -> Option<Rc<SvgNode>> {
        if let Some((node, _)) = self.references.shared.get(&key) {
            return node.clone();
        }
        let cuts = self.references.cuts;
        let node = self.enter(key.target, build);
        let node = node.filter(|node| self.check_weight(node.weight).is_some()).map(Rc::new);
        if self.references.cuts == cuts {
            self.references.shared.insert(key, (node.clone(), style.clone()));
        }
        node
    }

    /// The children of a marker, a mask, a clip path or a pattern, as one group.
    pub(super) fn resource_content(&mut self, id: NodeId, viewport: Size) -> Option<Rc<SvgNode>> {
        let style = self.resource_style(id)?;
        self.shared(Key::new(id, None, viewport, [None; 2]), &style, |builder| {
            let scope = Scope { viewport, reached: Reached::AsResource };
            let group =
                Group { children: builder.build_children(id, &style, scope), ..Group::default() };
            Some(SvgNode::new(id, style.clone(), SvgContent::Group(group)))
        })
    }

    /// <https://svgwg.org/svg2-draft/struct.html#UseElement>
    pub(super) fn build_use(
        &mut self,
        id: NodeId,
        style: &Rc<ComputedStyle>,
        lengths: Lengths,
        scope: Scope,
    ) -> (SvgContent, Affine) {
        self.look_over_children(id, scope);
        self.references.open.push(id);
        let copy = self.build_copy(id, style, lengths);
        self.references.open.pop();
        let bounding_box =
            copy.as_ref().map(|it| it.transform.transform_rect_bbox(it.bounding_box));
        let paints = self.paints(id, lengths, || bounding_box.unwrap_or_default());
        let (children, offset) = (Vec::from_iter(copy), lengths.offset());
        let group = Group { children, copy: Some(Box::new((offset, paints))), ..Group::default() };
        (SvgContent::Group(group), Affine::translate(offset))
    }

    fn build_copy(
        &mut self,
        id: NodeId,
        style: &Rc<ComputedStyle>,
        lengths: Lengths,
    ) -> Option<Rc<SvgNode>> {
        let (document, target) =
            (self.inputs.document, self.find(id, lengths.element.svg_href()?)?);
        if self.references.open.iter().any(|&open| document.contains(target, open)) {
            return self.cut(CYCLE.into());
        }
        document.element(target)?.passes_svg_conditions().then_some(())?;
        let (viewport, sides) = (lengths.basis.viewport, lengths.sides());
        self.shared(Key::new(target, Some(style), viewport, sides), style, |builder| {
            builder.build_sized(
                target,
                style,
                Scope { viewport, reached: Reached::AsCopyOf(target) },
                sides,
            )
        })
    }
}

const CYCLE: &str = "an SVG reference that leads back to itself is not followed";

pub(super) fn too_many_copies() -> String {
    format!("of the elements that SVG references lead to, only the first {MAX_COPIES} are drawn")
}

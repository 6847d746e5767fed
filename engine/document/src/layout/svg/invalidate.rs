//! From the damage of a frame to the SVG nodes that must be built again.
//!
//! What happens inside an `<svg>` cannot move any box around it. So that part of the damage is taken
//! out here, before the boxes see it, and costs no layout of HTML.

use rustc_hash::FxHashSet;

use super::SvgTree;
use crate::layout::tree::BoxTree;
use crate::style::Damage;
use crate::{Dependency, Document, NodeId};

struct Invalidator<'a> {
    tree: &'a mut SvgTree,
    document: &'a Document,
    /// The containers whose nodes, and whose ancestors' nodes, have been forgotten.
    forgotten: FxHashSet<NodeId>,
    has_new_references: bool,
}

impl BoxTree {
    /// Forgets the nodes that `damage` touches, and leaves in it only what boxes need to know.
    pub(crate) fn take_svg_damage(&mut self, document: &Document, damage: &mut Damage) {
        let rematched = std::mem::take(&mut damage.rematched);
        let is_all_rematched = std::mem::take(&mut damage.is_all_rematched);
        if self.svg.roots.is_empty() {
            return;
        }
        let with_foreign_objects = self.roots_with_changed_foreign_objects(document, damage);
        let files = document.svg_files.len();
        let has_new_references = std::mem::replace(&mut self.svg.files, files) != files
            || is_all_rematched
            || rematched.iter().any(|id| self.svg.referenced.contains(id))
            || self.svg.has_new_ids(document);
        let forgotten = FxHashSet::default();
        let mut invalidator =
            Invalidator { tree: &mut self.svg, document, forgotten, has_new_references };
        invalidator.take_changes(damage);
        invalidator.forget_dependants();
        damage.children.extend(with_foreign_objects);
    }

    /// The outermost `<svg>` elements whose boxes may have gained or lost that of a `<foreignObject>`.
    fn roots_with_changed_foreign_objects(
        &self,
        document: &Document,
        damage: &Damage,
    ) -> Vec<NodeId> {
        let root_of = |&id: &NodeId| document.lineage(id).find(|&id| !document.is_svg_content(id));
        let holds_boxes = |root: &NodeId| {
            self.boxes_of(*root).first().is_some_and(|&id| !self[id].children.is_empty())
        };
        let containers = damage.children.iter().filter(|&&id| document.holds_svg_content(id));
        let restyled = damage.restyled.iter().filter(|&&id| is_foreign_object(document, id));
        let changed = containers.filter_map(root_of).filter(holds_boxes);
        changed.chain(restyled.filter_map(root_of)).collect()
    }
}

fn is_foreign_object(document: &Document, id: NodeId) -> bool {
    document.svg_tag(id) == Some("foreignObject")
}

impl SvgTree {
    /// Forgets every node, as when a font has arrived.
    pub(crate) fn clear(&mut self) {
        *self = Self::default();
    }

    /// Whether an id that was looked up now names another element.
    fn has_new_ids(&mut self, document: &Document) -> bool {
        let version = document.last_change(NodeId::DOCUMENT, Dependency::Tree(&["id"]));
        std::mem::replace(&mut self.ids_version, version) != version
            && self.ids.iter().any(|((root, id), known)| document.find_id(*root, id) != *known)
    }
}

impl Invalidator<'_> {
    fn take_changes(&mut self, damage: &mut Damage) {
        let document = self.document;
        for set in [&mut damage.attributes, &mut damage.restyled] {
            set.retain(|&id| {
                self.element_changed(id);
                !document.is_svg_content(id) || is_foreign_object(document, id)
            });
        }
        damage.states.retain(|&id| document.svg_tag(id).is_none());
        damage.children.retain(|&id| {
            self.element_changed(id);
            !document.holds_svg_content(id)
        });
        damage.text.retain(|&id| {
            let parent = document.parent(id).filter(|&it| document.holds_svg_content(it));
            parent.inspect(|&parent| self.element_changed(parent)).is_none()
        });
        let inserted = std::mem::take(&mut damage.inserted);
        for &id in &inserted {
            let parent = document.parent_or_host(id);
            let is_topmost = parent.is_some_and(|parent| !inserted.contains(&parent));
            let has_boxes = is_topmost && self.forget_subtree(id);
            if has_boxes || !parent.is_some_and(|parent| document.holds_svg_content(parent)) {
                damage.inserted.insert(id);
            }
        }
    }

    fn element_changed(&mut self, id: NodeId) {
        if self.document.svg_tag(id).is_some() {
            self.has_new_references |= self.tree.referenced.contains(&id);
            self.forget_upwards(id);
        }
    }

    /// A container's node holds those of its children, so it goes with them.
    fn forget_upwards(&mut self, mut id: NodeId) {
        self.forget(id);
        while let Some(parent) = self.document.parent(id)
            && self.document.holds_svg_content(parent)
            && self.forgotten.insert(parent)
        {
            self.forget(parent);
            id = parent;
        }
    }

    fn forget(&mut self, id: NodeId) {
        self.tree.is_stale = true;
        if let Some(slot) = self.tree.slots.get_mut(id.index()) {
            *slot = None;
        }
    }

    /// What is on record for an inserted node is from its last place, or from a freed node that had
    /// the same id. Returns whether there is a `<foreignObject>` among them.
    fn forget_subtree(&mut self, root: NodeId) -> bool {
        let (document, mut has_foreign_object) = (self.document, false);
        for id in
            document.shadow_including_subtree(root).filter(|&id| document.svg_tag(id).is_some())
        {
            self.forget(id);
            self.has_new_references |= self.tree.referenced.contains(&id);
            has_foreign_object |= is_foreign_object(document, id);
        }
        has_foreign_object
    }

    fn forget_dependants(&mut self) {
        if self.has_new_references {
            self.tree.referenced.clear();
            self.tree.ids.clear();
            for id in std::mem::take(&mut self.tree.dependants) {
                self.forget_upwards(id);
            }
        }
    }
}

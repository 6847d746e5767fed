//! Checkboxes, radio buttons and options: which of them are ticked or chosen.

use rustc_hash::FxHashSet;

use crate::{Document, NodeId};

impl Document {
    /// Whether `id` is a ticked checkbox or radio button, or a chosen option.
    pub fn is_checked(&self, id: NodeId) -> bool {
        if self.html_tag(id) != Some("option") {
            return matches!(self.control_type(id), Some("checkbox" | "radio"))
                && self.is_marked(id, "checked");
        }
        match self.single_select_of(id) {
            Some(select) => self.selected_option(select) == Some(id),
            None => self.is_marked(id, "selected"),
        }
    }

    /// Ticks or chooses `id`, or the reverse, for the user or for script.
    pub fn set_checked(&mut self, id: NodeId, checked: bool) {
        self.update_state(id, |state| state.is_checked_by_choice = true);
        self.mark(id, checked);
    }

    /// The `checked` or `selected` attribute of `id` has changed. That counts until a choice is made.
    pub fn set_checked_by_default(&mut self, id: NodeId, checked: bool) {
        if self.element(id).is_some_and(|element| !element.state.is_checked_by_choice) {
            self.mark(id, checked);
        }
    }

    /// These elements have joined new groups. Of the radio buttons that are ticked, the last stays so.
    pub fn settle_radio_groups(&mut self, elements: &[NodeId]) {
        for &id in elements.iter().rev() {
            if self.radio_name(id).is_some() && self.is_checked(id) {
                self.mark(id, true);
            }
        }
    }

    /// The rest of its group gives way.
    fn mark(&mut self, id: NodeId, checked: bool) {
        let select = self.ancestor_with_tag(id, "select");
        let rivals = match self.single_select_of(id) {
            _ if !checked => Vec::new(),
            Some(select) => self.options(select).collect(),
            None => self.radios_with(id),
        };
        for rival in rivals.into_iter().filter(|&rival| rival != id) {
            self.update_state(rival, |state| state.checked = Some(false));
        }
        self.update_state(id, |state| state.checked = Some(checked));
        if let Some(select) = select {
            self.reset_selection(select);
        }
    }

    /// Chooses `option` alone among the options of `select`, or none at all.
    pub fn select_only(&mut self, select: NodeId, option: Option<NodeId>) {
        for id in Vec::from_iter(self.options(select)) {
            self.update_state(id, |state| {
                state.checked = Some(Some(id) == option);
                state.is_checked_by_choice |= Some(id) == option;
            });
        }
        self.reset_selection(select);
        self.update_state(select, |state| state.checked = option.is_none().then_some(false));
    }

    /// Lets `select` fall back on its first option again, and has it drawn anew.
    pub fn reset_selection(&mut self, select: NodeId) {
        self.update_state(select, |state| state.checked = None);
        self.changes.states.insert(select);
    }

    /// Options have been `inserted` in `select`. One that is chosen takes over. Otherwise the select
    /// goes on showing what it did.
    pub fn settle_options(&mut self, select: NodeId, inserted: &[NodeId]) {
        let in_order = || inserted.iter().flat_map(|&root| self.options(root));
        let new = FxHashSet::from_iter(in_order());
        let chosen = in_order().filter(|&id| self.is_marked(id, "selected")).last();
        if let Some(chosen) = chosen {
            self.mark(chosen, true);
        } else if self.first_choice(select, |_| true).is_some_and(|id| new.contains(&id)) {
            self.keep_default(select, self.first_choice(select, |id| !new.contains(&id)));
        }
    }

    /// `option` has been disabled. If its select was showing it, that goes on.
    pub fn option_disabled(&mut self, option: NodeId) {
        let Some(select) = self.single_select_of(option) else { return };
        let former = self.options(select).find(|&id| id == option || !self.is_disabled(id));
        if former == Some(option) && self.has_default(select) {
            self.keep_default(select, former);
        }
    }

    /// `select` has gained or lost `multiple`. The option that it showed first stays chosen.
    pub fn multiple_changed(&mut self, select: NodeId) {
        let first_marked = self.options(select).find(|&id| self.is_marked(id, "selected"));
        if let Some(shown) = first_marked.or(self.first_choice(select, |_| true)) {
            self.mark(shown, true);
        }
    }

    /// Marks the option that `select` showed for want of a chosen one, so that it stays.
    fn keep_default(&mut self, select: NodeId, shown: Option<NodeId>) {
        let is_open = |document: &Self| {
            document.attribute(select, "multiple").is_none()
                && !document.options(select).any(|id| document.is_marked(id, "selected"))
        };
        if let Some(shown) = shown.filter(|_| is_open(self)) {
            self.update_state(shown, |state| state.checked = Some(true));
        }
    }

    /// Whether `select` falls back on an option when none is chosen.
    fn has_default(&self, select: NodeId) -> bool {
        let is_list = self.number_attribute(select, "size").is_some_and(|rows| rows > 1.0);
        !is_list && self.element(select).is_some_and(|own| own.state.checked != Some(false))
    }

    /// The option that it would fall back on, among those that `count`.
    fn first_choice(&self, select: NodeId, count: impl Fn(NodeId) -> bool) -> Option<NodeId> {
        let has_default = self.has_default(select);
        self.options(select)
            .take_while(|_| has_default)
            .find(|&id| count(id) && !self.is_disabled(id))
    }

    /// The options of `select`, in order.
    pub fn options(&self, select: NodeId) -> impl Iterator<Item = NodeId> {
        self.subtree(select).filter(|&id| self.html_tag(id) == Some("option"))
    }

    /// The option that `select` shows: the first chosen one, if it allows several.
    pub fn selected_option(&self, select: NodeId) -> Option<NodeId> {
        self.memos.selected.get(self, select, || self.find_selected_option(select))
    }

    fn find_selected_option(&self, select: NodeId) -> Option<NodeId> {
        let mut marked = self.options(select).filter(|&id| self.is_marked(id, "selected"));
        if self.attribute(select, "multiple").is_some() {
            return marked.next();
        }
        marked.last().or_else(|| self.first_choice(select, |_| true))
    }

    /// The radio buttons of which only one may be ticked with `id`, itself among them, in tree order.
    pub fn radio_group(&self, id: NodeId) -> Vec<NodeId> {
        let members = FxHashSet::from_iter(self.radios_with(id));
        let in_order = self.subtree(self.root(id)).filter(|other| members.contains(other));
        in_order.take(members.len()).collect()
    }

    /// The same in no order, and perhaps more than once.
    fn radios_with(&self, id: NodeId) -> Vec<NodeId> {
        let Some(name) = self.radio_name(id) else { return vec![id] };
        let place = |id| (self.root(id), self.form_of(id));
        let own = place(id);
        let is_member =
            |&other: &NodeId| self.radio_name(other) == Some(name) && place(other) == own;
        // A page may use one name in each of many forms, or have one form with many names.
        let (scope, named) = (own.1.unwrap_or(own.0), || self.candidates("name", name));
        let mut inside = self.subtree(scope);
        if named().all(|_| inside.next().is_some()) {
            return named().filter(is_member).collect();
        }
        let form_id = own.1.and_then(|form| self.attribute(form, "id"));
        let outside = form_id.into_iter().flat_map(|form_id| self.candidates("form", form_id));
        self.subtree(scope).chain(outside).filter(is_member).collect()
    }

    /// The name of `id`, if it is a radio button that has one.
    pub(super) fn radio_name(&self, id: NodeId) -> Option<&str> {
        let name = self.attribute(id, "name").filter(|name| !name.is_empty());
        name.filter(|_| self.control_type(id) == Some("radio"))
    }

    fn is_marked(&self, id: NodeId, attribute: &str) -> bool {
        let state = self.element(id).and_then(|element| element.state.checked);
        state.unwrap_or_else(|| self.attribute(id, attribute).is_some())
    }

    fn single_select_of(&self, option: NodeId) -> Option<NodeId> {
        let select = self.ancestor_with_tag(option, "select");
        select.filter(|&select| self.attribute(select, "multiple").is_none())
    }
}

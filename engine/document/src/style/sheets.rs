//! Walks the page's sheets, through imports, conditions and layers, for the rules that apply.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use taffy::Size;
use url::Url;

use super::cascade::Level;
use super::rules::Rules;
use crate::css::sheet::{LayerName, Rule};
use crate::{Declarations, Media, Selectors, Source, StyleSheet};

/// How deep `@import` rules may nest.
pub const MAX_IMPORT_DEPTH: usize = 16;
/// How many `@import` rules are followed for one page.
pub const MAX_IMPORTS: usize = 1_000;

thread_local! {
    static USER_AGENT: StyleSheet = built_in(include_str!("user_agent.css"));
    static QUIRKS: StyleSheet = built_in(include_str!("quirks.css"));
}

fn built_in(text: &str) -> StyleSheet {
    let unsupported = &mut Default::default();
    let sheet = StyleSheet::parse(text, &mut Source { base: None, quirks: false, unsupported });
    debug_assert_eq!(unsupported.summary(), None);
    sheet
}

#[derive(Default)]
pub(super) struct Sheets {
    pub(super) author: Vec<(Rc<StyleSheet>, Media)>,
    pub(super) imported: FxHashMap<Url, Rc<StyleSheet>>,
}

impl Sheets {
    pub(super) fn gather(&self, viewport: Size<f32>, quirks: bool) -> Rules {
        let mut walk = Walk {
            sheets: self,
            viewport,
            rules: Rules { quirks, ..Default::default() },
            found: Vec::new(),
            layers: Layers { children: vec![Vec::new()], named: FxHashMap::default() },
            importing: Vec::new(),
            imports: 0,
        };
        USER_AGENT.with(|sheet| walk.sheet(sheet, 0));
        if quirks {
            QUIRKS.with(|sheet| walk.sheet(sheet, 0));
        }
        let built_in = walk.found.len();
        for (sheet, _) in self.author.iter().filter(|(_, media)| media.matches(viewport)) {
            walk.sheet(sheet, 0);
        }
        let ranks = walk.layers.ranks();
        for (order, (selectors, block, layer)) in walk.found.into_iter().enumerate() {
            let level =
                if order < built_in { Level::UserAgent } else { Level::Author(ranks[layer]) };
            walk.rules.add(&selectors, block, level, order);
        }
        walk.rules
    }
}

struct Walk<'a> {
    sheets: &'a Sheets,
    viewport: Size<f32>,
    rules: Rules,
    /// Style rules in order, each with its layer.
    found: Vec<(Selectors, Rc<Declarations>, usize)>,
    layers: Layers,
    importing: Vec<Url>,
    imports: usize,
}

impl Walk<'_> {
    fn sheet(&mut self, sheet: &StyleSheet, layer: usize) {
        sheet.rules.iter().for_each(|(rule, _)| self.rule(rule, layer));
    }

    fn all(&mut self, rules: &[Rule], layer: usize) {
        rules.iter().for_each(|rule| self.rule(rule, layer));
    }

    fn rule(&mut self, rule: &Rule, layer: usize) {
        match rule {
            Rule::Style(selectors, block, nested) => {
                if !block.0.is_empty() {
                    self.found.push((selectors.clone(), block.clone(), layer));
                }
                self.all(nested, layer);
            }
            Rule::Conditional(media, rules) if media.matches(self.viewport) => {
                self.all(rules, layer)
            }
            Rule::Layer(name, rules) => {
                let inner = self.layers.find(layer, name);
                self.all(rules, inner);
            }
            Rule::LayerOrder(names) => {
                names.iter().for_each(|name| _ = self.layers.find(layer, name))
            }
            Rule::Import(url, media, name) if media.matches(self.viewport) => {
                let layer = name.as_ref().map_or(layer, |name| self.layers.find(layer, name));
                self.import(url, layer);
            }
            Rule::FontFace(face) => self.rules.font_faces.push((**face).clone()),
            Rule::Keyframes(name, frames) => {
                _ = self.rules.keyframes.insert(name.clone(), frames.clone())
            }
            Rule::Conditional(..) | Rule::Import(..) | Rule::Idle => {}
        }
    }

    fn import(&mut self, url: &Url, layer: usize) {
        let is_allowed = self.importing.len() < MAX_IMPORT_DEPTH && self.imports < MAX_IMPORTS;
        if is_allowed
            && !self.importing.contains(url)
            && let Some(sheet) = self.sheets.imported.get(url)
        {
            self.imports += 1;
            self.importing.push(url.clone());
            self.sheet(sheet, layer);
            self.importing.pop();
        }
    }
}

/// The tree of cascade layers. Its root, 0, has the rules that are in no layer.
struct Layers {
    children: Vec<Vec<usize>>,
    named: FxHashMap<(usize, Rc<str>), usize>,
}

impl Layers {
    fn find(&mut self, parent: usize, name: &LayerName) -> usize {
        let mut add = |parent: usize| {
            let layer = self.children.len();
            self.children.push(Vec::new());
            self.children[parent].push(layer);
            layer
        };
        if name.is_empty() {
            return add(parent);
        }
        name.iter().fold(parent, |parent, part| {
            *self.named.entry((parent, part.clone())).or_insert_with(|| add(parent))
        })
    }

    /// A later layer outranks an earlier one, and a layer outranks those inside it.
    fn ranks(&self) -> Vec<u32> {
        let (mut ranks, mut pending) = (vec![0; self.children.len()], vec![0]);
        let mut rank = ranks.len() as u32;
        while let Some(layer) = pending.pop() {
            rank -= 1;
            ranks[layer] = rank;
            pending.extend(&self.children[layer]);
        }
        ranks
    }
}

//! `document.styleSheets`, and the rules at the top of each sheet.

use std::rc::Rc;

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace};
use browserlab_document::{NodeId, RuleKey, RuleView, StyleSheet};

use super::{declaration, owners, parse_in_page};
use crate::dom::{Node, reflect, reflect_flag, wrap};
use crate::html::{loading, reflect_cross_origin, reflect_url};
use crate::webidl::{
    self, DomError, FromJs, Interface, Native, Properties, ToJs, create_exotic, indexed,
};

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    indexed::<Sheets>(Interface::new("StyleSheetList", context))?.expose()?;
    indexed::<Rules>(Interface::new("CSSRuleList", context))?.expose()?;
    Interface::new("CSSStyleSheet", context)
        .getter("type", |_: &mut Context, _: Native<Sheet>| "text/css")
        .field("ownerNode", |sheet: &Sheet| sheet.0.object.clone())
        .field("href", |sheet: &Sheet| {
            let href = crate::page::page().document().attribute(sheet.0.id, "href")?.to_owned();
            Some(loading::resolve(&href).ok()?.to_string())
        })
        .attribute(
            "disabled",
            |_: &mut Context, sheet: Native<Sheet>| is_disabled(sheet.get().0.id),
            |_: &mut Context, sheet: Native<Sheet>, flag: bool| {
                set_disabled(sheet.get().0.id, flag)
            },
        )
        .getter("cssRules", |context: &mut Context, sheet: Native<Sheet>| {
            check_access(sheet.get().0.id)?;
            create_exotic("CSSRuleList", Rules(sheet.get().0.clone()), context)
        })
        .method("insertRule", insert_rule)
        .method("deleteRule", |_: &mut Context, sheet: Native<Sheet>, index: u32| {
            splice(sheet.get().0.id, index, 1, StyleSheet::default())
        })
        .expose()?;
    Interface::new("CSSRule", context)
        .constant("STYLE_RULE", 1)
        .field("type", |rule: &Rule| rule.view().map_or(0, |view| view.kind))
        .field("cssText", |rule: &Rule| rule.view().map(|view| view.text).unwrap_or_default())
        .expose()?;
    Interface::new("CSSStyleRule", context)
        .inherits("CSSRule")
        .field("selectorText", |rule: &Rule| Some(rule.view()?.style?.0))
        .getter("style", |context: &mut Context, rule: Native<Rule>| {
            declaration::of_rule(rule.get().clone(), context)
        })
        .expose()?;

    Interface::extend("Document", context).getter(
        "styleSheets",
        |context: &mut Context, node: Node| {
            node.same_object("styleSheets", || {
                create_exotic("StyleSheetList", Sheets(node.id), context)
            })
        },
    );
    Interface::extend("HTMLStyleElement", context).include(owner_members).attribute(
        "disabled",
        |_: &mut Context, node: Node| is_disabled(node.id),
        |_: &mut Context, node: Node, flag: bool| set_disabled(node.id, flag),
    );
    Interface::extend("HTMLLinkElement", context)
        .include(owner_members)
        .include(reflect_url("href"))
        .include(reflect_cross_origin)
        .include(reflect("rel", "rel"))
        .include(reflect_flag("disabled"));
    Ok(())
}

fn owner_members(interface: Interface) -> Interface {
    interface
        .include(reflect("media", "media"))
        .include(reflect("type", "type"))
        .getter("sheet", |_: &mut Context, node: Node| {
            has_sheet(node.id).then_some(SheetOf(node.id))
        })
}

/// An element that is kept alive by what refers to it.
#[derive(Clone, Trace, Finalize)]
pub(super) struct Held {
    object: JsObject,
    #[unsafe_ignore_trace]
    pub(super) id: NodeId,
}

impl Held {
    pub(super) fn new(node: &Node) -> Self {
        Self { object: node.object(), id: node.id }
    }

    pub(super) fn node(&self, context: &mut Context) -> JsResult<Node> {
        Node::from_js(&self.object.clone().into(), context)
    }
}

#[derive(Trace, Finalize, JsData)]
struct Sheet(Held);

/// The one `CSSStyleSheet` of an element.
struct SheetOf(NodeId);

impl ToJs for SheetOf {
    fn to_js(self, context: &mut Context) -> JsResult<JsValue> {
        let node = wrap(self.0, context);
        let make =
            || Ok(webidl::create("CSSStyleSheet", Sheet(Held::new(&node)), context).upcast());
        node.same_object("sheet", make).map(JsValue::from)
    }
}

fn has_sheet(id: NodeId) -> bool {
    owners::read(id, |owner| owner.sheet.clone()).is_some()
}

/// The sheet of `id`, if script may see it. A list of rules outlives a change of `href`.
fn sheet_of(id: NodeId) -> Option<Rc<StyleSheet>> {
    owners::read(id, |owner| owner.sheet.clone().filter(|_| !owner.is_opaque))
}

fn check_access(id: NodeId) -> JsResult<()> {
    match owners::read(id, |owner| owner.is_opaque.then_some(())) {
        Some(()) => Err(DomError::Security
            .with("the style sheet is from another origin; load it with `crossorigin`")),
        None => Ok(()),
    }
}

fn is_disabled(id: NodeId) -> bool {
    owners::read(id, |owner| Some(owner.is_disabled)).unwrap_or(false)
}

fn set_disabled(id: NodeId, is_disabled: bool) {
    owners::change(id, |owner| owner.is_disabled = is_disabled);
}

pub(super) fn edit(id: NodeId, edit: impl FnOnce(&mut StyleSheet)) {
    owners::change(id, |owner| _ = owner.sheet.as_mut().map(Rc::make_mut).map(edit));
}

fn insert_rule(
    _: &mut Context,
    sheet: Native<Sheet>,
    text: String,
    index: Option<u32>,
) -> JsResult<u32> {
    let (rule, index) =
        (parse_in_page(|source| StyleSheet::parse(&text, source)), index.unwrap_or(0));
    if rule.rule_count() != 1 {
        return Err(DomError::Syntax.with("the text is not one valid rule"));
    }
    splice(sheet.get().0.id, index, 0, rule).map(|()| index)
}

fn splice(id: NodeId, index: u32, removed: usize, new: StyleSheet) -> JsResult<()> {
    check_access(id)?;
    let (range, count) = (
        index as usize..index as usize + removed,
        sheet_of(id).map_or(0, |sheet| sheet.rule_count()),
    );
    if range.end > count {
        return Err(DomError::IndexSize
            .with(format!("the index is {index}, and the number of rules {count}")));
    }
    edit(id, |sheet| sheet.splice(range, new));
    Ok(())
}

/// The sheets of a document. Only the page has any.
#[derive(Trace, Finalize, JsData)]
struct Sheets(#[unsafe_ignore_trace] NodeId);

impl Properties for Sheets {
    type Item = SheetOf;

    fn length(&self) -> usize {
        if self.0 == NodeId::DOCUMENT { owners::in_order().len() } else { 0 }
    }

    fn item(&self, index: usize) -> Option<SheetOf> {
        owners::in_order().get(index).filter(|_| self.0 == NodeId::DOCUMENT).copied().map(SheetOf)
    }
}

#[derive(Trace, Finalize, JsData)]
struct Rules(Held);

impl Properties for Rules {
    type Item = Rule;

    fn length(&self) -> usize {
        sheet_of(self.0.id).map_or(0, |sheet| sheet.rule_count())
    }

    fn item(&self, index: usize) -> Option<Rule> {
        Some(Rule { owner: self.0.clone(), key: sheet_of(self.0.id)?.key(index)? })
    }
}

#[derive(Clone, Trace, Finalize, JsData)]
pub(super) struct Rule {
    pub(super) owner: Held,
    #[unsafe_ignore_trace]
    pub(super) key: RuleKey,
}

impl Rule {
    pub(super) fn view(&self) -> Option<RuleView> {
        sheet_of(self.owner.id)?.rule(&self.key)
    }
}

impl ToJs for Rule {
    fn to_js(self, context: &mut Context) -> JsResult<JsValue> {
        let is_style = self.view().is_some_and(|view| view.style.is_some());
        Ok(webidl::create(if is_style { "CSSStyleRule" } else { "CSSRule" }, self, context)
            .upcast()
            .into())
    }
}

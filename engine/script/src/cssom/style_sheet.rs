//! `CSSStyleSheet`, the rules at the top of one, and the `styleSheets` of a tree.

use std::rc::Rc;

use boa_engine::{Context, Finalize, JsData, JsResult, JsValue, Trace};
use browserlab_document::{NodeId, RuleKey, RuleView, StyleSheet};

use super::constructed::{self, Constructed};
use super::{adopted, declaration, owners};
use crate::dom::{Node, reflect, reflect_flag, wrap};
use crate::html::{reflect_cross_origin, reflect_url};
use crate::realm::Realm;
use crate::webidl::{self, DomError, Interface, Native, Properties, ToJs, create_exotic, indexed};

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    indexed::<Sheets>(Interface::new("StyleSheetList", context))?.expose()?;
    indexed::<Rules>(Interface::new("CSSRuleList", context))?.expose()?;
    Interface::new("CSSStyleSheet", context)
        .getter("type", |_: &mut Context, _: Native<Sheet>| "text/css")
        .include(constructed::members)
        .field("ownerNode", |sheet: &Sheet| sheet.constructed.is_none().then(|| sheet.node.clone()))
        .field("href", |Sheet { node, .. }: &Sheet| {
            Some(node.realm.resolve(&node.attribute("href")?).ok()?.to_string())
        })
        .attribute(
            "disabled",
            |_: &mut Context, sheet: Native<Sheet>| sheet.get().is_disabled(),
            |_: &mut Context, sheet: Native<Sheet>, flag: bool| sheet.get().set_disabled(flag),
        )
        .getter("cssRules", |context: &mut Context, sheet: Native<Sheet>| {
            sheet.get().check_access()?;
            create_exotic("CSSRuleList", Rules(sheet.get().clone()), context)
        })
        .method("insertRule", insert_rule)
        .method("deleteRule", |_: &mut Context, sheet: Native<Sheet>, index: u32| {
            sheet.get().splice(index, 1, StyleSheet::default())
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

    for tree in ["Document", "ShadowRoot"] {
        Interface::extend(tree, context).include(adopted::attribute).getter(
            "styleSheets",
            |context: &mut Context, node: Node| {
                node.same_object("styleSheets", || {
                    create_exotic("StyleSheetList", Sheets(node.clone()), context)
                })
            },
        );
    }
    Interface::extend("HTMLStyleElement", context).include(style_element_members);
    Interface::extend("HTMLLinkElement", context)
        .include(owner_members)
        .include(reflect_url("href"))
        .include(reflect_cross_origin)
        .include(reflect("rel", "rel"))
        .include(reflect_flag("disabled"));
    Ok(())
}

/// Those of `<style>`, in HTML and in SVG.
pub(crate) fn style_element_members(interface: Interface) -> Interface {
    interface.include(owner_members).attribute(
        "disabled",
        |_: &mut Context, node: Node| Sheet::of(node).is_disabled(),
        |_: &mut Context, node: Node, flag: bool| Sheet::of(node).set_disabled(flag),
    )
}

fn owner_members(interface: Interface) -> Interface {
    interface
        .include(reflect("media", "media"))
        .include(reflect("type", "type"))
        .getter("sheet", |_: &mut Context, node: Node| has_sheet(&node).then_some(SheetOf(node.id)))
}

#[derive(Clone, Trace, Finalize, JsData)]
pub(super) struct Sheet {
    /// The element that owns it, or the document that it was constructed for.
    pub(super) node: Node,
    #[unsafe_ignore_trace]
    pub(super) constructed: Option<Rc<Constructed>>,
}

/// The one `CSSStyleSheet` of an element.
struct SheetOf(NodeId);

impl ToJs for SheetOf {
    fn to_js(self, context: &mut Context) -> JsResult<JsValue> {
        let node = wrap(self.0, context);
        let make =
            || Ok(webidl::create("CSSStyleSheet", Sheet::of(node.clone()), context).upcast());
        node.same_object("sheet", make).map(JsValue::from)
    }
}

fn has_sheet(element: &Node) -> bool {
    owners::read(element, |owner| owner.sheet.clone()).is_some()
}

impl Sheet {
    fn of(element: Node) -> Self {
        Self { node: element, constructed: None }
    }

    /// Its rules, if script may see them. A list of rules outlives a change of `href`.
    fn rules(&self) -> Option<Rc<StyleSheet>> {
        match &self.constructed {
            Some(constructed) => Some(constructed.rules.borrow().clone()),
            None => {
                owners::read(&self.node, |owner| owner.sheet.clone().filter(|_| !owner.is_opaque))
            }
        }
    }

    fn check_access(&self) -> JsResult<()> {
        match owners::read(&self.node, |owner| owner.is_opaque.then_some(())) {
            Some(()) => Err(DomError::Security
                .with("the style sheet is from another origin; load it with `crossorigin`")),
            None => Ok(()),
        }
    }

    fn is_disabled(&self) -> bool {
        match &self.constructed {
            Some(constructed) => constructed.is_disabled.get(),
            None => owners::read(&self.node, |owner| Some(owner.is_disabled)).unwrap_or(false),
        }
    }

    fn set_disabled(&self, is_disabled: bool) {
        let Some(constructed) = &self.constructed else {
            return owners::change(&self.node, |owner| owner.is_disabled = is_disabled);
        };
        constructed.is_disabled.set(is_disabled);
        constructed.changed(&self.node.realm);
    }

    pub(super) fn edit(&self, edit: impl FnOnce(&mut StyleSheet)) {
        let Some(constructed) = &self.constructed else {
            return owners::change(&self.node, |owner| {
                _ = owner.sheet.as_mut().map(Rc::make_mut).map(edit)
            });
        };
        edit(Rc::make_mut(&mut constructed.rules.borrow_mut()));
        constructed.changed(&self.node.realm);
    }

    fn splice(&self, index: u32, removed: usize, new: StyleSheet) -> JsResult<()> {
        self.check_access()?;
        let range = index as usize..index as usize + removed;
        let count = self.rules().map_or(0, |sheet| sheet.rule_count());
        if range.end > count {
            return Err(DomError::IndexSize
                .with(format!("the index is {index}, and the number of rules {count}")));
        }
        self.edit(|sheet| sheet.splice(range, new));
        Ok(())
    }
}

fn insert_rule(
    context: &mut Context,
    sheet: Native<Sheet>,
    text: String,
    index: Option<u32>,
) -> JsResult<u32> {
    let (rule, index) = (
        Realm::of(context).parse_css(|source| StyleSheet::parse(&text, source)),
        index.unwrap_or(0),
    );
    if rule.rule_count() != 1 {
        return Err(DomError::Syntax.with("the text is not one valid rule"));
    }
    if sheet.get().constructed.is_some() && rule.imports().next().is_some() {
        return Err(DomError::Syntax.with("a constructed style sheet cannot have `@import`"));
    }
    sheet.get().splice(index, 0, rule).map(|()| index)
}

/// The sheets of a document or a shadow root. Only those of the page have any.
#[derive(Trace, Finalize, JsData)]
struct Sheets(Node);

impl Properties for Sheets {
    type Item = SheetOf;

    fn length(&self) -> usize {
        owners::in_order(&self.0.realm, self.0.id).len()
    }

    fn item(&self, index: usize) -> Option<SheetOf> {
        owners::in_order(&self.0.realm, self.0.id).get(index).copied().map(SheetOf)
    }
}

#[derive(Trace, Finalize, JsData)]
struct Rules(Sheet);

impl Properties for Rules {
    type Item = Rule;

    fn length(&self) -> usize {
        self.0.rules().map_or(0, |sheet| sheet.rule_count())
    }

    fn item(&self, index: usize) -> Option<Rule> {
        Some(Rule { sheet: self.0.clone(), key: self.0.rules()?.key(index)? })
    }
}

#[derive(Clone, Trace, Finalize, JsData)]
pub(super) struct Rule {
    pub(super) sheet: Sheet,
    #[unsafe_ignore_trace]
    pub(super) key: RuleKey,
}

impl Rule {
    pub(super) fn view(&self) -> Option<RuleView> {
        self.sheet.rules()?.rule(&self.key)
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

//! `CSSStyleDeclaration`: `element.style`, a rule's `style`, and `getComputedStyle`.

use std::rc::Rc;
use std::sync::LazyLock;

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace, js_string};
use browserlab_document::{Declarations, Pseudo, ResolvedStyle, Source, property_names};

use super::style_sheet::Rule;
use super::update_style;
use crate::dom::{self, Node};
use crate::realm::Realm;
use crate::rendering;
use crate::webidl::{self, DomError, Interface, Namespace, Native, TextOrNull, string, type_error};

const INTERFACE: &str = "CSSStyleDeclaration";

#[derive(Clone, Trace, Finalize, JsData)]
enum Declaration {
    /// Every change goes through the `style` attribute, so the two cannot disagree.
    Inline(Node),
    Rule(Rule),
    /// With the name of a pseudo-element, or an empty one.
    Computed(Node, String),
}

struct This(Declaration);

impl webidl::FromJs for This {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        let mut this = Native::<Declaration>::from_js(value, context)?.get().clone();
        if let Declaration::Inline(element) | Declaration::Computed(element, _) = &mut this {
            *element = element.visit(context);
        }
        if let Declaration::Computed(..) = this {
            rendering::fit_to_container(context);
        }
        Ok(Self(this))
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new(INTERFACE, context)
        .attribute(
            "cssText",
            |_: &mut Context, This(this)| this.declarations().text(),
            |context: &mut Context, This(this), TextOrNull(text)| {
                this.store(
                    Realm::of(context).parse_css(|source| Declarations::parse(&text, source)),
                    context,
                )
            },
        )
        .getter("length", |_: &mut Context, This(this)| this.names().len())
        .method("item", |_: &mut Context, This(this), index: u32| {
            this.names().into_iter().nth(index as usize).unwrap_or_default()
        })
        .method("getPropertyValue", |context: &mut Context, This(this), name: String| {
            this.value(&name, context)
        })
        .method("getPropertyPriority", |_: &mut Context, This(this), name: String| {
            if this.declarations().is_important(&name) { "important" } else { "" }
        })
        .method("setProperty", set_property)
        .method("removeProperty", |context: &mut Context, This(this), name: String| {
            let old = this.value(&name, context);
            this.set(&name, "", false, context).map(|()| old)
        })
        .iterable()?
        .expose()?;
    Interface::extend("HTMLElement", context).include(style_attribute);
    Namespace::global(context).function("getComputedStyle", computed_style);
    Ok(())
}

/// <https://drafts.csswg.org/cssom/#elementcssinlinestyle>
pub(crate) fn style_attribute(interface: Interface) -> Interface {
    interface.attribute(
        "style",
        inline_style,
        |context: &mut Context, node: Node, text: JsValue| {
            inline_style(context, node)?.set(js_string!("cssText"), text, true, context).map(drop)
        },
    )
}

fn create(declaration: Declaration, context: &mut Context) -> JsObject {
    // These are a thousand functions, which a page that never asks for a style need not wait for.
    if !Realm::of(context).cssom.has_property_accessors.replace(true) {
        add_accessors(context);
    }
    webidl::create(INTERFACE, declaration, context).upcast()
}

/// One for each spelling of each property, and one for each index.
fn add_accessors(context: &mut Context) {
    static SPELLINGS: LazyLock<Vec<(String, &str)>> = LazyLock::new(|| {
        let both = |name: &'static str| [(name.into(), name), (camel_case(name), name)];
        let mut all = Vec::from_iter(property_names().into_iter().flat_map(both));
        all.extend([("cssFloat".into(), "float"), ("webkitTransform".into(), "transform")]);
        all.dedup();
        all
    });
    static INDICES: LazyLock<Vec<String>> =
        LazyLock::new(|| (0..property_names().len()).map(|index| index.to_string()).collect());
    let mut interface = Interface::extend(INTERFACE, context);
    for (spelling, name) in SPELLINGS.iter() {
        interface = interface.attribute(
            spelling,
            move |context: &mut Context, This(this)| this.value(name, context),
            move |context: &mut Context, This(this), TextOrNull(value)| {
                this.set(name, &value, false, context)
            },
        );
    }
    for (index, key) in INDICES.iter().enumerate() {
        interface = interface.getter(key, move |_: &mut Context, This(this)| {
            this.names().get(index).map(|name| string(name)).unwrap_or_default()
        });
    }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('-');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |all, word| all + &word[..1].to_ascii_uppercase() + &word[1..])
}

fn inline_style(context: &mut Context, node: Node) -> JsResult<JsObject> {
    node.same_object("style", || Ok(create(Declaration::Inline(node.clone()), context)))
}

pub(super) fn of_rule(rule: Rule, context: &mut Context) -> JsObject {
    create(Declaration::Rule(rule), context)
}

fn computed_style(
    context: &mut Context,
    dom::Visited(node): dom::Visited,
    pseudo: Option<TextOrNull>,
) -> JsResult<JsObject> {
    if node.document().element(node.id).is_none() {
        return Err(type_error("expected an object of type Element"));
    }
    let pseudo = pseudo.as_ref().and_then(|name| name.0.strip_prefix(':')).unwrap_or_default();
    Ok(create(Declaration::Computed(node.clone(), pseudo.trim_start_matches(':').into()), context))
}

fn set_property(
    context: &mut Context,
    This(this): This,
    name: String,
    TextOrNull(value): TextOrNull,
    priority: Option<TextOrNull>,
) -> JsResult<()> {
    match &*priority.map(|priority| priority.0.to_ascii_lowercase()).unwrap_or_default() {
        priority @ ("" | "important") => this.set(&name, &value, !priority.is_empty(), context),
        _ => Ok(()),
    }
}

/// Whether `name` can have `value`.
pub(super) fn is_valid(name: &str, value: &str) -> bool {
    let source = &mut Source { base: None, quirks: false, unsupported: &mut Default::default() };
    !value.trim().is_empty() && Declarations::default().set(name, value, false, source)
}

impl Declaration {
    fn declarations(&self) -> Rc<Declarations> {
        match self {
            Self::Inline(element) => {
                element.realm.frame.styles().inline(&element.document(), element.id)
            }
            Self::Rule(rule) => rule.view().and_then(|view| view.style).unwrap_or_default().1,
            Self::Computed(..) => Rc::default(),
        }
    }

    fn store(&self, declarations: Declarations, context: &mut Context) -> JsResult<()> {
        match self {
            Self::Inline(element) => {
                let text = declarations.text();
                element.realm.frame.styles().set_inline(element.id, &text, Rc::new(declarations));
                dom::set_attribute(element, "style", Some(&text), context);
            }
            Self::Rule(rule) => {
                rule.sheet.edit(|sheet| sheet.set_declarations(&rule.key, declarations))
            }
            Self::Computed(..) => return Err(read_only()),
        }
        Ok(())
    }

    fn names(&self) -> Vec<String> {
        match self {
            Self::Computed(element, _) if element.document().is_in_flat_tree(element.id) => {
                ResolvedStyle::names()
            }
            _ => self.declarations().names(),
        }
    }

    fn value(&self, name: &str, context: &mut Context) -> String {
        let realm = Realm::of(context);
        let Self::Computed(element, part) = self else { return self.declarations().value(name) };
        let (id, pseudo) = (element.id, Pseudo::find(part));
        if pseudo.is_none() && !part.is_empty() {
            return String::new();
        }
        update_style(&realm);
        let style =
            realm.frame.styles().resolve(&realm.document(), &mut realm.frame.fonts(), id, pseudo);
        let layout = || pseudo.is_none().then(|| rendering::used_box(id, context))?;
        style.map(|style| style.value(name, layout)).unwrap_or_default()
    }

    fn set(&self, name: &str, value: &str, important: bool, context: &mut Context) -> JsResult<()> {
        if let Self::Computed(..) = self {
            return Err(read_only());
        }
        let mut declarations = Rc::unwrap_or_clone(self.declarations());
        let is_change = !value.is_empty() || !declarations.is_empty();
        if is_change
            && Realm::of(context)
                .parse_css(|source| declarations.set(name, value, important, source))
        {
            self.store(declarations, context)?;
        }
        Ok(())
    }
}

fn read_only() -> boa_engine::JsError {
    DomError::NoModificationAllowed.with("a computed style cannot be changed")
}

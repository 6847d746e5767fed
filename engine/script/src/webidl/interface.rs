//! Builds the constructors and prototypes that script sees.

use boa_engine::native_function::NativeFunctionPointer;
use boa_engine::object::builtins::JsProxy;
use boa_engine::object::{FunctionObjectBuilder, NativeObject};
use boa_engine::property::{Attribute, PropertyDescriptor, PropertyKey};
use boa_engine::{
    Context, Finalize, JsObject, JsResult, JsString, JsSymbol, JsValue, NativeFunction, Trace,
    js_string,
};
use rustc_hash::FxHashMap;

use super::function::{Binding, Receiver, invoke, length, native};
use super::{Native, ToJs, string, type_error};
use crate::html::custom_elements;
use crate::memory::meter::Account;
use crate::realm::Realm;

#[derive(Default, Trace, Finalize)]
pub(crate) struct Prototypes {
    /// Each interface's prototype and constructor, by name.
    interfaces: FxHashMap<&'static str, (JsObject, JsObject)>,
    /// The proxy handler that the instances of an exotic interface share.
    pub(super) traps: FxHashMap<&'static str, JsObject>,
    /// The globals such as `history` that have been made, by name.
    pub(crate) instances: FxHashMap<&'static str, JsObject>,
}

/// Whether `object` is an instance of `interface`, or of one that inherits from it.
pub(crate) fn implements(object: &JsObject, interface: &str, context: &Context) -> bool {
    let wanted = prototype(interface, context);
    std::iter::successors(object.prototype(), JsObject::prototype).any(|own| Some(own) == wanted)
}

pub(crate) fn prototype(interface: &str, context: &Context) -> Option<JsObject> {
    Realm::of(context)
        .prototypes
        .borrow()
        .interfaces
        .get(interface)
        .map(|(prototype, _)| prototype.clone())
}

pub(crate) fn constructor(interface: &str, context: &Context) -> Option<JsObject> {
    let realm = Realm::of(context);
    realm.prototypes.borrow().interfaces.get(interface).map(|(_, constructor)| constructor.clone())
}

/// Registers `name` as a stand-in for `interface`, whose instances ask the proxy trap `get` for
/// each property that is not their own.
pub(crate) fn intercept(
    name: &'static str,
    interface: &str,
    get: NativeFunctionPointer,
    context: &mut Context,
) -> JsResult<()> {
    let realm = Realm::of(context);
    let (prototype, constructor) = realm.prototypes.borrow().interfaces[interface].clone();
    let rest_of_chain = JsObject::with_null_proto();
    rest_of_chain.set_prototype(Some(prototype));
    let proxy = JsProxy::builder(rest_of_chain).get(get).build(context)?.into();
    realm.prototypes.borrow_mut().interfaces.insert(name, (proxy, constructor));
    Ok(())
}

/// An instance of `interface` with `data` inside it.
pub(crate) fn create<T: NativeObject>(interface: &str, data: T, context: &Context) -> JsObject<T> {
    // With a shared shape, boa's inline caches work across instances.
    JsObject::new(context.root_shape(), prototype(interface, context), data)
}

pub(super) fn function(
    name: &str,
    length: usize,
    body: NativeFunction,
    context: &Context,
) -> JsObject {
    FunctionObjectBuilder::new(context.realm(), body)
        .name(JsString::from(name))
        .length(length)
        .build()
        .into()
}

/// A function for script that calls `binding`.
pub(crate) fn native_function<P, B: Binding<P>>(
    name: &'static str,
    receiver: Receiver,
    binding: B,
    context: &Context,
) -> JsObject {
    function(name, length::<P, B>(receiver), native(name, receiver, binding), context)
}

pub(super) fn define(
    object: &JsObject,
    key: impl Into<PropertyKey>,
    value: impl Into<JsValue>,
    attributes: Attribute,
) {
    let descriptor = PropertyDescriptor::builder()
        .value(value)
        .writable(attributes.writable())
        .enumerable(attributes.enumerable())
        .configurable(attributes.configurable());
    object.insert_property(key, descriptor);
}

/// Gives one of the language's own objects a method, which like its others is not enumerable.
pub(crate) fn add_built_in<P>(
    object: &JsObject,
    name: &'static str,
    receiver: Receiver,
    binding: impl Binding<P>,
    context: &Context,
) {
    let method = native_function(name, receiver, binding, context);
    define(object, JsString::from(name), method, Attribute::WRITABLE | Attribute::CONFIGURABLE);
}

pub(super) fn define_accessor(
    object: &JsObject,
    name: &str,
    get: NativeFunction,
    set: Option<NativeFunction>,
    context: &Context,
) {
    let set = set.map(|set| function(&format!("set {name}"), 1, set, context));
    let descriptor = PropertyDescriptor::builder()
        .get(function(&format!("get {name}"), 0, get, context))
        .set(set.map_or(JsValue::undefined(), JsValue::from))
        .enumerable(true)
        .configurable(true);
    object.insert_property(JsString::from(name), descriptor);
}

pub(super) fn expose(name: &str, value: JsObject, context: &Context) -> JsResult<()> {
    let attributes = Attribute::WRITABLE | Attribute::CONFIGURABLE;
    define(&context.global_object(), JsString::from(name), value, attributes);
    Ok(())
}

/// An interface under construction.
pub(crate) struct Interface<'a> {
    name: &'static str,
    context: &'a Context,
    prototype: JsObject,
    parent_constructor: Option<JsObject>,
    constructor: (NativeFunction, usize),
    /// The constructor, once it exists.
    built: Option<JsObject>,
    /// Members of the constructor that wait for it to be built.
    statics: Vec<(JsString, JsValue, Attribute)>,
}

impl<'a> Interface<'a> {
    pub(crate) fn new(name: &'static str, context: &'a Context) -> Self {
        let illegal = NativeFunction::from_fn_ptr(|_, _, _| Err(type_error("Illegal constructor")));
        let prototype = JsObject::with_object_proto(context.intrinsics());
        define(&prototype, JsSymbol::to_string_tag(), string(name), Attribute::CONFIGURABLE);
        Self {
            name,
            context,
            prototype,
            parent_constructor: None,
            constructor: (illegal, 0),
            built: None,
            statics: Vec::new(),
        }
    }

    /// `partial interface`: adds members to one that is already registered. Each takes effect at
    /// once, so no `expose` need follow. In a worker that lacks the interface, they go nowhere.
    pub(crate) fn extend(name: &'static str, context: &'a Context) -> Self {
        let realm = Realm::of(context);
        let Some((prototype, constructor)) =
            realm.prototypes.borrow().interfaces.get(name).cloned()
        else {
            debug_assert!(realm.is_worker(), "{name} is extended before it is registered");
            return Self::new(name, context);
        };
        Self { prototype, built: Some(constructor), ..Self::new(name, context) }
    }

    pub(crate) fn inherits(mut self, parent: &str) -> Self {
        let (prototype, constructor) =
            Realm::of(self.context).prototypes.borrow().interfaces[parent].clone();
        self.prototype.set_prototype(Some(prototype));
        self.parent_constructor = Some(constructor);
        self
    }

    /// Lets script call `new`. `construct` makes the instance.
    pub(crate) fn constructor<P, B: Binding<P>>(mut self, construct: B) -> Self {
        let name = self.name;
        let body = NativeFunction::from_copy_closure(move |new_target, arguments, context| {
            let Some(class) = new_target.as_constructor() else {
                return Err(type_error(format!("{name} must be called with `new`")));
            };
            let instance = invoke(name, construct, None, arguments, context)?;
            // A subclass has a prototype of its own.
            let wanted = class.get(js_string!("prototype"), context)?.as_object();
            if let Some(instance) =
                instance.as_object().filter(|o| wanted.is_some() && o.prototype() != wanted)
            {
                instance.set_prototype(wanted);
            }
            Ok(instance)
        });
        self.constructor = (body, length::<P, B>(Receiver::None));
        self
    }

    /// `[HTMLConstructor]`: only the class of a custom element can call it, with `super()`.
    pub(crate) fn html_constructor(mut self) -> Self {
        let name = self.name;
        let body = NativeFunction::from_copy_closure(move |new_target, _, context| {
            let Some(class) = new_target.as_constructor() else {
                return Err(type_error(format!("{name} must be called with `new`")));
            };
            let _account = Account::engine();
            custom_elements::construct(name, &class, context)
        });
        self.constructor = (body, 0);
        self
    }

    pub(crate) fn constant(self, name: &str, value: u32) -> Self {
        self.signed_constant(name, value.into())
    }

    pub(crate) fn signed_constant(self, name: &str, value: i64) -> Self {
        define(&self.prototype, JsString::from(name), value, Attribute::ENUMERABLE);
        self.on_constructor(name, value.into(), Attribute::ENUMERABLE)
    }

    /// A function of the constructor. It takes no `this`.
    pub(crate) fn static_method<P, B: Binding<P>>(self, name: &'static str, method: B) -> Self {
        let method = native_function(name, Receiver::None, method, self.context);
        self.on_constructor(name, method.into(), Attribute::all())
    }

    fn on_constructor(mut self, name: &str, value: JsValue, attributes: Attribute) -> Self {
        match &self.built {
            Some(constructor) => define(constructor, JsString::from(name), value, attributes),
            None => self.statics.push((name.into(), value, attributes)),
        }
        self
    }

    pub(crate) fn method<P, B: Binding<P>>(self, name: &'static str, method: B) -> Self {
        let method = native_function(name, Receiver::This, method, self.context);
        define(&self.prototype, JsString::from(name), method, Attribute::all());
        self
    }

    pub(crate) fn getter<P>(self, name: &'static str, get: impl Binding<P>) -> Self {
        self.accessor(name, native(name, Receiver::This, get), None)
    }

    /// A getter that reads the `T` inside the object.
    pub(crate) fn field<T: NativeObject, R: ToJs + 'static>(
        self,
        name: &'static str,
        get: fn(&T) -> R,
    ) -> Self {
        self.getter(name, move |_: &mut Context, this: Native<T>| get(&this.get()))
    }

    pub(crate) fn attribute<P, Q>(
        self,
        name: &'static str,
        get: impl Binding<P>,
        set: impl Binding<Q>,
    ) -> Self {
        self.accessor(
            name,
            native(name, Receiver::This, get),
            Some(native(name, Receiver::This, set)),
        )
    }

    fn accessor(self, name: &str, get: NativeFunction, set: Option<NativeFunction>) -> Self {
        define_accessor(&self.prototype, name, get, set, self.context);
        self
    }

    /// Adds the members that several interfaces share.
    pub(crate) fn include(self, mixin: impl FnOnce(Self) -> Self) -> Self {
        mixin(self)
    }

    /// A method that `for...of` also uses.
    pub(crate) fn iterator<P, B: Binding<P>>(self, name: &'static str, method: B) -> Self {
        let iterator = function(name, 0, native(name, Receiver::This, method), self.context);
        define(
            &self.prototype,
            JsSymbol::iterator(),
            iterator,
            Attribute::WRITABLE | Attribute::CONFIGURABLE,
        );
        self.method(name, method)
    }

    /// Gives instances an array's `forEach` and its like, which use their `length` and indices.
    pub(crate) fn iterable(self) -> JsResult<Self> {
        let names =
            ["forEach", "keys", "values", "entries"].map(|name| JsString::from(name).into());
        self.array_methods(names.into_iter().chain([JsSymbol::iterator().into()]))
    }

    /// Hides the members `names` from `with`, and so from the code in `on*` attributes.
    pub(crate) fn unscopable(self, names: &[&str]) -> Self {
        let list = JsObject::with_null_proto();
        names.iter().for_each(|&name| define(&list, JsString::from(name), true, Attribute::all()));
        define(&self.prototype, JsSymbol::unscopables(), list, Attribute::CONFIGURABLE);
        self
    }

    pub(super) fn array_methods(
        self,
        keys: impl IntoIterator<Item = PropertyKey>,
    ) -> JsResult<Self> {
        let array = self.context.intrinsics().constructors().array().prototype();
        for key in keys {
            let method = array.borrow().properties().get(&key).and_then(|own| own.value().cloned());
            let method = method.ok_or_else(|| type_error(format!("arrays have lost {key}")))?;
            let mut attributes = Attribute::all();
            attributes.set_enumerable(!matches!(key, PropertyKey::Symbol(_)));
            define(&self.prototype, key, method, attributes);
        }
        Ok(self)
    }

    /// Exposes a second constructor for `interface`, as `Image` is for `HTMLImageElement`.
    pub(crate) fn expose_as_factory_of(mut self, interface: &str) -> JsResult<()> {
        self.prototype = prototype(interface, self.context).unwrap_or(self.prototype);
        let constructor = self.constructor_object();
        expose(self.name, constructor, self.context)
    }

    /// Registers the interface and makes it a global.
    pub(crate) fn expose(self) -> JsResult<()> {
        expose(self.name, self.build(), self.context)
    }

    /// Registers the interface and returns its constructor.
    pub(crate) fn build(&self) -> JsObject {
        if let Some(constructor) = &self.built {
            return constructor.clone();
        }
        let constructor = self.constructor_object();
        define(
            &self.prototype,
            js_string!("constructor"),
            constructor.clone(),
            Attribute::WRITABLE | Attribute::CONFIGURABLE,
        );
        if self.parent_constructor.is_some() {
            constructor.set_prototype(self.parent_constructor.clone());
        }
        for (name, value, attributes) in &self.statics {
            define(&constructor, name.clone(), value.clone(), *attributes);
        }
        Realm::of(self.context)
            .prototypes
            .borrow_mut()
            .interfaces
            .insert(self.name, (self.prototype.clone(), constructor.clone()));
        constructor
    }

    fn constructor_object(&self) -> JsObject {
        let (body, length) = self.constructor.clone();
        let builder = FunctionObjectBuilder::new(self.context.realm(), body).constructor(true);
        let constructor = builder.name(JsString::from(self.name)).length(length).build().into();
        define(&constructor, js_string!("prototype"), self.prototype.clone(), Attribute::empty());
        constructor
    }
}

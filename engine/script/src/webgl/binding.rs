//! How a method of [`Gl`] becomes one that script calls, and how it fails.

use boa_engine::{Context, JsResult, JsValue};

use super::constants as gl;
use super::context::Gl;
use super::extensions::Extension;
use crate::agent::Agent;
use crate::heap;
use crate::memory::{self, Garbage};
use crate::webidl::{Arguments, Binding, FromJs, Interface, Native, Parameter, ToJs};

/// A call that GL refuses. It changes nothing, and leaves a code for `getError`.
pub(super) struct Error {
    pub(super) code: u32,
    pub(super) why: &'static str,
}

pub(super) type Checked<T = ()> = Result<T, Error>;

pub(super) fn invalid_enum(why: &'static str) -> Error {
    Error { code: gl::INVALID_ENUM, why }
}

pub(super) fn invalid_value(why: &'static str) -> Error {
    Error { code: gl::INVALID_VALUE, why }
}

pub(super) fn invalid_operation(why: &'static str) -> Error {
    Error { code: gl::INVALID_OPERATION, why }
}

pub(super) fn out_of_memory(why: &'static str) -> Error {
    Error { code: gl::OUT_OF_MEMORY, why }
}

pub(super) fn require(holds: bool, otherwise: Error) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// One of GL's enumerations.
pub(super) fn named<T: TryFrom<u32>>(value: u32) -> Checked<T> {
    T::try_from(value).map_err(|_| invalid_enum("an argument is none of the names that it takes"))
}

/// A size, a count or an offset.
pub(super) fn unsigned<T, U: TryFrom<T>>(value: T) -> Checked<U> {
    U::try_from(value)
        .map_err(|_| invalid_value("a size, a count or an offset is negative or too large"))
}

/// The `this` of a method: a context, or one of its extensions.
pub(super) struct This(pub(super) Native<Gl>);

impl FromJs for This {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        let extension = value.as_object().and_then(|object| object.downcast::<Extension>().ok());
        match extension {
            Some(extension) => Ok(Self(Native(extension.borrow().data().context.clone()))),
            None => Native::from_js(value, context).map(Self),
        }
    }
}

/// It gives its default, which is null, false or zero, if it fails or the context is lost.
#[derive(Clone, Copy)]
pub(super) struct Method<F>(&'static str, F);

macro_rules! method {
    ($($parameter:ident)*) => {
        impl<F, R: ToJs + Default, $($parameter: Parameter),*> Binding<fn($($parameter),*)> for Method<F>
        where
            F: Fn(&mut Gl, $($parameter),*) -> Checked<R> + Copy + 'static,
        {
            const REQUIRED: usize = 1 $(+ $parameter::REQUIRED)*;

            #[allow(non_snake_case)]
            fn call(self, mut arguments: Arguments, context: &mut Context) -> JsResult<JsValue> {
                let receiver = JsValue::take(&mut arguments, context)?;
                let This(this) = This::from_js(&receiver, context)?;
                $(let $parameter = $parameter::take(&mut arguments, context)?;)*
                if Extension::is_lost(&receiver) {
                    return R::default().to_js(context);
                }
                let result = this.get_mut().run(self.0, |gl| (self.1)(gl, $($parameter),*));
                result.unwrap_or_default().to_js(context)
            }
        }
    };
}

method!();
method!(A);
method!(A B);
method!(A B C);
method!(A B C D);
method!(A B C D E);
method!(A B C D E G);

pub(super) trait GlMethods: Sized {
    /// Adds a function that takes the context, and then the arguments.
    fn gl<P, F>(self, name: &'static str, function: F) -> Self
    where
        Method<F>: Binding<P>;
}

impl GlMethods for Interface<'_> {
    fn gl<P, F>(self, name: &'static str, function: F) -> Self
    where
        Method<F>: Binding<P>,
    {
        self.method(name, Method(name, function))
    }
}

/// A method that first notes the line that calls it, for the trace.
#[derive(Clone, Copy)]
pub(super) struct WithLine<F>(pub(super) &'static str, pub(super) F);

impl<P, F: Copy + 'static> Binding<P> for WithLine<F>
where
    Method<F>: Binding<P>,
{
    const REQUIRED: usize = Method::<F>::REQUIRED;

    fn call(self, arguments: Arguments, context: &mut Context) -> JsResult<JsValue> {
        Agent::of(context).watcher.caller.set(crate::watcher::running_line(context));
        Method(self.0, self.1).call(arguments, context)
    }
}

/// A method that takes memory, and so gets the blame if dropped objects force a collection.
#[derive(Clone, Copy)]
pub(super) struct AllocatingOnGpu<F>(pub(super) &'static str, pub(super) F);

impl<P, F: Copy + 'static> Binding<P> for AllocatingOnGpu<F>
where
    Method<F>: Binding<P>,
{
    const REQUIRED: usize = Method::<F>::REQUIRED;

    fn call(self, arguments: Arguments, context: &mut Context) -> JsResult<JsValue> {
        let result = Method(self.0, self.1).call(arguments, context);
        memory::after_engine_work(context);
        memory::report_churn(Garbage::Objects, context);
        result
    }
}

/// The same, for memory that the heap is told of. So the heap may collect first.
#[derive(Clone, Copy)]
pub(super) struct Allocating<F>(pub(super) &'static str, pub(super) F);

impl<P, F: Copy + 'static> Binding<P> for Allocating<F>
where
    Method<F>: Binding<P>,
{
    const REQUIRED: usize = Method::<F>::REQUIRED;

    fn call(self, arguments: Arguments, context: &mut Context) -> JsResult<JsValue> {
        heap::safepoint(&Agent::of(context));
        AllocatingOnGpu(self.0, self.1).call(arguments, context)
    }
}

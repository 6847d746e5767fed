//! A `let`, `const` or `class` that one script uses and a later script declares.
//!
//! The compiler takes a name that it does not know for a property of the global object. By the
//! time that the code runs, the global scope may have a variable of that name, which comes first.

use boa_ast::scope::BindingLocator;

use crate::{Context, JsNativeError, JsResult};

impl Context {
    /// Points `locator` to such a variable, if there is one now.
    pub(crate) fn find_late_global(&self, locator: &mut BindingLocator) {
        if locator.is_global()
            && let Some(variable) = self.realm().scope().get_binding_reference(locator.name())
            && variable.is_lexical()
        {
            // A script that was parsed and never ran has left its variables without a place.
            self.realm().resize_global_env();
            *locator = variable.locator();
        }
    }

    /// The compiler cannot refuse an assignment to a constant that it has not seen.
    pub(crate) fn check_global_is_mutable(&self, locator: &BindingLocator) -> JsResult<()> {
        if self.realm().scope().is_binding_mutable(locator.name()) == Some(false) {
            let name = locator.name().display_escaped();
            let message = format!("cannot mutate an immutable binding '{name}'");
            return Err(JsNativeError::typ().with_message(message).into());
        }
        Ok(())
    }
}

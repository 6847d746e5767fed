//! Variables that are not in registers: those that closures share, and global ones.

use boa_ast::scope::BindingLocatorScope;

use super::Cursor;
use crate::environments::DeclarativeEnvironment;

impl Cursor<'_> {
    #[inline(always)]
    pub(super) fn get_argument(&mut self) -> Option<()> {
        let [index, target] = self.operands();
        self.set(target, self.argument(index));
        Some(())
    }

    #[inline(always)]
    pub(super) fn get_this(&mut self) -> Option<()> {
        let [target] = self.operands();
        self.set(target, self.this()?);
        Some(())
    }

    #[inline(always)]
    pub(super) fn get_variable(&mut self) -> Option<()> {
        let [target, binding] = self.operands();
        let (scope, index) = self.locate(binding)?;
        let value = scope.get(index)?;
        self.set(target, value);
        Some(())
    }

    #[inline(always)]
    pub(super) fn set_variable(&mut self) -> Option<()> {
        let [source, binding] = self.operands();
        let (scope, index) = self.locate(binding)?;
        // Assigning to a variable before its declaration is an error.
        scope.get(index)?;
        scope.set(index, self.get(source).clone());
        Some(())
    }

    #[inline(always)]
    pub(super) fn get_global(&mut self) -> Option<()> {
        let [target, _binding, cache] = self.operands();
        self.require_static_names()?;
        let value = self.code().ic[cache as usize].read(self.frame().realm.global_object())?;
        self.set(target, value);
        Some(())
    }

    #[inline(always)]
    pub(super) fn set_global(&mut self) -> Option<()> {
        let [source, _binding, cache] = self.operands();
        self.require_static_names()?;
        self.code().ic[cache as usize].write(self.frame().realm.global_object(), self.get(source))
    }

    /// The scope that the compiler found a variable in, and its place there.
    #[inline(always)]
    fn locate(&self, binding: u32) -> Option<(&DeclarativeEnvironment, u32)> {
        self.require_static_names()?;
        let (frame, locator) = (self.frame(), &self.code().bindings[binding as usize]);
        let scope = match locator.scope() {
            BindingLocatorScope::Stack(depth) => {
                frame.environments.get(depth as usize)?.as_declarative()?
            }
            BindingLocatorScope::GlobalDeclarative => frame.realm.environment(),
            BindingLocatorScope::GlobalObject => return None,
        };
        Some((scope, locator.binding_index()))
    }

    /// `with` and a direct `eval` can give a name another meaning than the compiler saw.
    #[inline(always)]
    fn require_static_names(&self) -> Option<()> {
        let frame = self.frame();
        let innermost = frame.environments.current_declarative_ref(frame.realm.environment())?;
        (!innermost.with() && !innermost.poisoned()).then_some(())
    }
}

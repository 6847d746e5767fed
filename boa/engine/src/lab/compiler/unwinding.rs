//! Code that runs on the way out of a `try` or a loop, and then lets the way out go on.
//!
//! A handler is reached for an exception, and also when a generator is told to return. boa keeps
//! an exception in one place for the whole thread, and takes its absence for such a return.

use crate::bytecompiler::{ByteCompiler, Register};

/// Why a handler was reached, kept in registers while other code runs.
pub(crate) struct Unwinding {
    has_exception: Register,
    exception: Register,
}

impl ByteCompiler<'_> {
    /// A handler that applies only while the iterators of the loops around it are open, and that
    /// drops those of the loops inside it.
    pub(crate) fn push_statement_handler(&mut self) -> u32 {
        let index = self.push_handler();
        let loops = self.jump_info.iter().filter(|info| info.iterator_loop()).count();
        self.handlers[index as usize].iterator_count = Some(loops as u32);
        index
    }

    /// Call it first thing in a handler.
    pub(crate) fn pause_unwinding(&mut self) -> Unwinding {
        let [has_exception, exception] = [(); 2].map(|()| self.register_allocator.alloc());
        self.bytecode.emit_maybe_exception(has_exception.variable(), exception.variable());
        Unwinding { has_exception, exception }
    }

    pub(crate) fn resume_unwinding(&mut self, Unwinding { has_exception, exception }: Unwinding) {
        self.if_else_with_dealloc(
            has_exception,
            |compiler| compiler.bytecode.emit_throw(exception.variable()),
            |compiler| compiler.bytecode.emit_re_throw(),
        );
        self.register_allocator.dealloc(exception);
    }

    /// The handler of a `for`-`of` loop's body: <https://tc39.es/ecma262/#sec-iteratorclose>
    pub(crate) fn close_iterator_and_unwind(&mut self, is_async: bool) {
        let unwinding = self.pause_unwinding();
        let result = self.register_allocator.alloc();
        self.bytecode.emit_set_register_from_accumulator(result.variable());

        let handler = self.push_handler();
        self.iterator_close(is_async);
        let closed = self.jump();
        self.patch_handler(handler);
        // An error in closing gives way to an earlier exception, but not to a return.
        let failure = self.pause_unwinding();
        let ignored = self.jump_if_true(&unwinding.has_exception);
        self.resume_unwinding(failure);

        self.patch_jump(closed);
        self.patch_jump(ignored);
        self.bytecode.emit_set_accumulator(result.variable());
        self.register_allocator.dealloc(result);
        self.resume_unwinding(unwinding);
    }
}

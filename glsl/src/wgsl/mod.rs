//! Writes a checked shader as WGSL.
//!
//! WGSL's expressions cannot assign, so whatever has an effect is written as a statement first, and
//! the text that stands for an expression is always free of effects. Attributes, varyings and the
//! `gl_` variables are private variables, which the entry points fill and read.

mod builtins;
mod constructors;
mod entry;
mod expressions;
mod names;
mod operators;
mod places;
mod statements;
mod textures;
mod uniforms;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::link::Attribute;
use crate::log::Checked;
use crate::tree::{Module, Storage, VariableId};
use crate::types::{Size, Type};

/// Constants are written out at each use, so a short shader can have a long translation.
const MAX_BYTES: usize = 16 << 20;

/// What linking has decided.
pub(crate) struct Layout<'a> {
    pub attributes: &'a [Attribute],
    /// Each varying, in the vertex shader and in the fragment shader.
    pub varyings: &'a [[VariableId; 2]],
    /// The rows and the samplers that come before each active uniform.
    pub uniforms: &'a HashMap<Arc<str>, Size>,
    pub rows: usize,
    pub samplers: &'a [Type],
}

struct Writer<'a> {
    module: &'a Module,
    layout: &'a Layout<'a>,
    /// Types, bindings and helper functions by name, each declared when it is first needed.
    support: BTreeMap<String, String>,
    code: String,
    indent: usize,
    temporaries: usize,
}

pub(crate) fn translate(module: &Module, layout: &Layout) -> Checked<String> {
    let (support, code) = Default::default();
    let mut writer = Writer { module, layout, support, code, indent: 0, temporaries: 0 };
    writer.globals();
    writer.functions();
    writer.entry_points();
    if writer.is_full() {
        return Err("the shader is too long to translate".into());
    }
    // GLSL lets a shader take derivatives in any branch, at the price of an undefined result.
    let mut text = String::from("diagnostic(off, derivative_uniformity);\n\n");
    text.extend(writer.support.into_values());
    Ok(text + &writer.code)
}

impl Writer<'_> {
    fn globals(&mut self) {
        for (id, variable) in self.module.variables.iter().enumerate() {
            let is_needed = match variable.storage {
                Storage::Varying | Storage::BuiltInInput | Storage::BuiltInOutput => true,
                Storage::Attribute | Storage::Global => variable.active,
                _ => false,
            };
            if is_needed {
                let ty = self.type_name(&variable.ty);
                self.line(format!("var<private> {}: {ty};", self.variable_name(id)));
            }
        }
    }

    fn is_full(&self) -> bool {
        self.code.len() > MAX_BYTES
    }

    fn line(&mut self, text: impl AsRef<str>) {
        if !self.is_full() {
            self.code.extend(std::iter::repeat_n("  ", self.indent).chain([text.as_ref(), "\n"]));
        }
    }

    fn braces(&mut self, head: impl AsRef<str>, write: impl FnOnce(&mut Self)) {
        self.line(format!("{} {{", head.as_ref()));
        self.indent += 1;
        write(self);
        self.indent -= 1;
        self.line("}");
    }

    /// Declares `name` at the top of the module, unless that has been done.
    fn declare(&mut self, name: &str, write: impl FnOnce(&mut Self)) {
        if !self.support.contains_key(name) {
            let outside = (std::mem::take(&mut self.code), std::mem::take(&mut self.indent));
            write(self);
            self.support.insert(name.into(), std::mem::take(&mut self.code));
            (self.code, self.indent) = outside;
        }
    }

    /// Evaluates `value` here and now, and gives the name of the result.
    fn keep(&mut self, value: &str) -> String {
        self.temporary("let", value)
    }

    /// The same, in a variable. WGSL's rules for constants do not see through one.
    fn keep_in_variable(&mut self, value: &str) -> String {
        self.temporary("var", value)
    }

    fn temporary(&mut self, keyword: &str, value: &str) -> String {
        self.temporaries += 1;
        let name = format!("t{}", self.temporaries);
        self.line(format!("{keyword} {name} = {value};"));
        name
    }

    /// Text for `value` that is cheap to repeat.
    fn repeatable(&mut self, value: &str) -> String {
        if value.contains('(') { self.keep(value) } else { value.into() }
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

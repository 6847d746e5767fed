//! A compiled function's place in its source, and its inline caches.

use crate::JsString;
use crate::object::shape::Shape;
use crate::vm::{CodeBlock, Instruction, InstructionIterator};

/// Where a function is written.
#[derive(Clone, Copy, Debug)]
pub struct FunctionSource {
    /// From 1.
    pub line: u32,
    /// From 1, in code units.
    pub column: u32,
    /// In code units.
    pub length: u32,
}

/// An `a.b` in the code that has run.
#[derive(Debug)]
pub struct AccessSite {
    /// The `b`.
    pub property: JsString,
    /// Whether it assigns.
    pub is_store: bool,
    /// From 1, if it is known.
    pub line: Option<u32>,
    /// The shapes that its cache knows. `None` if it has met too many.
    pub shapes: Option<Vec<Shape>>,
}

impl CodeBlock {
    /// The function's name, or else that of the property that it is assigned to.
    #[must_use]
    pub fn display_name(&self) -> String {
        match self.assigned_name.get() {
            Some(assigned) if self.name().is_empty() => assigned.to_string(),
            _ => self.name().to_std_string_lossy(),
        }
    }

    /// `None` for what is not written as a function, such as the top level of a script.
    #[must_use]
    pub fn function_source(&self) -> Option<FunctionSource> {
        let (line_starts, span) = self.source_info.text_spanned().lines_and_span()?;
        let (start, end) = (span.start().pos(), span.end().pos());
        let line = line_starts.partition_point(|&line_start| line_start <= start);
        let column = start - line_starts[line - 1] + 1;
        Some(FunctionSource {
            line: line as u32,
            column: column as u32,
            length: (end - start) as u32,
        })
    }

    /// Those that have not run, or have met only what is not cached, are left out.
    #[must_use]
    pub fn access_sites(&self) -> Vec<AccessSite> {
        let sites = InstructionIterator::new(&self.bytecode).filter_map(|(pc, _, instruction)| {
            let (cache, is_store) = match instruction {
                Instruction::GetPropertyByName { ic_index, .. }
                | Instruction::GetPropertyByNameWithThis { ic_index, .. }
                | Instruction::GetLengthProperty { ic_index, .. } => (ic_index, false),
                Instruction::SetPropertyByName { ic_index, .. } => (ic_index, true),
                _ => return None,
            };
            let cache = &self.ic[usize::from(cache)];
            let line = self.source_info.map().find(pc as u32).map(|place| place.line_number());
            Some(AccessSite {
                property: cache.name.clone(),
                is_store,
                line,
                shapes: cache.shapes(),
            })
        });
        sites.filter(|site| site.shapes.as_ref().is_none_or(|shapes| !shapes.is_empty())).collect()
    }
}

/// Where each line of `source` begins.
pub(crate) fn line_starts(source: &[u16]) -> Vec<usize> {
    const LINE_FEED: u16 = 0x0A;
    const CARRIAGE_RETURN: u16 = 0x0D;
    const SEPARATORS: [u16; 2] = [0x2028, 0x2029];
    let ends_line = |&(place, &unit): &(usize, &u16)| match unit {
        CARRIAGE_RETURN => source.get(place + 1) != Some(&LINE_FEED),
        _ => unit == LINE_FEED || SEPARATORS.contains(&unit),
    };
    let later = source.iter().enumerate().filter(ends_line).map(|(place, _)| place + 1);
    std::iter::once(0).chain(later).collect()
}

//! Finds the varyings that transform feedback records (OpenGL ES 3.0, section 2.12.8).

use super::{LinkOptions, varyings};
use crate::limits::{INTERLEAVED_COMPONENTS, SEPARATE_ATTRIBS, SEPARATE_COMPONENTS};
use crate::log::Checked;
use crate::program::Captured;
use crate::tree::{Module, Storage};
use crate::wgsl::CapturedSource;

pub(super) fn find(
    vertex: &Module,
    options: &LinkOptions,
) -> Checked<(Vec<Captured>, Vec<CapturedSource>)> {
    let (mut all, mut sources) = (Vec::new(), Vec::<CapturedSource>::new());
    let mut components = 0;
    for name in &options.captured {
        let (captured, source) = named(vertex, name)
            .ok_or_else(|| format!("the vertex shader has no output '{name}' to record"))?;
        if sources.iter().any(|other| other.overlaps(source)) {
            return Err(format!("'{name}' is recorded twice"));
        }
        components += captured.components();
        let fits = if options.captures_separately {
            all.len() < SEPARATE_ATTRIBS as usize && captured.components() <= SEPARATE_COMPONENTS
        } else {
            components <= INTERLEAVED_COMPONENTS
        };
        if !fits {
            return Err(format!("'{name}' is more than transform feedback can record"));
        }
        all.push(captured);
        sources.push(source);
    }
    Ok((all, sources))
}

/// `name` is that of an output, or of one element of it.
fn named(vertex: &Module, name: &str) -> Option<(Captured, CapturedSource)> {
    let (base, element) = match name.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
        Some((base, digits)) => (base, Some(digits.parse::<u32>().ok()?)),
        None => (name, None),
    };
    let mut outputs = vertex.stored(Storage::Varying).chain(vertex.stored(Storage::BuiltInOutput));
    let (variable, output) = outputs.find(|(_, output)| &*output.name == base)?;
    let (ty, length) = varyings::shape(&output.ty)?;
    let size = match element {
        Some(index) => (index < output.ty.array_length()?).then_some(1)?,
        None => length,
    };
    Some((Captured { name: name.into(), ty, size }, CapturedSource { variable, element }))
}

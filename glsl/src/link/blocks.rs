//! Lists the uniform blocks of both shaders, and their members (OpenGL ES 3.0, section 2.12.6).
//!
//! With the layout `std140`, a block and all its members are active even if nothing reads them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::limits::{STAGE_UNIFORM_BLOCKS, UNIFORM_BLOCK_BYTES};
use crate::log::Checked;
use crate::program::{Block, BlockMember, Stages, Uniform};
use crate::tree::{Module, Storage, Variable};
use crate::types::{Struct, Ty, std140};

/// For each name, the index of the block, or of the first in its array.
pub(super) type FirstBlocks = HashMap<Arc<str>, usize>;

/// The members are added to `uniforms`.
pub(super) fn lay_out(
    modules: [&Module; 2],
    uniforms: &mut Vec<Uniform>,
) -> Checked<(Vec<Block>, FirstBlocks)> {
    let (mut blocks, mut firsts) = (Vec::new(), FirstBlocks::new());
    let mut declared = HashMap::new();
    for module in modules {
        let mut count = 0;
        for (_, variable) in module.stored(Storage::Block) {
            let Ty::Struct(structure) = variable.ty.element() else { continue };
            let (name, elements) = (&structure.name, element_names(&structure.name, &variable.ty));
            count += elements.len();
            if count > STAGE_UNIFORM_BLOCKS as usize {
                return Err(format!(
                    "a shader has more than {STAGE_UNIFORM_BLOCKS} uniform blocks"
                ));
            }
            if let Some(earlier) = declared.insert(name, variable) {
                check_agreement(name, earlier, variable)?;
            } else {
                firsts.insert(name.clone(), blocks.len());
                let block = describe(variable, structure, blocks.len(), uniforms)?;
                blocks.extend(
                    elements.iter().map(|name| Block { name: name.clone(), ..block.clone() }),
                );
            }
            if variable.active {
                let own = &mut blocks[firsts[name]..][..elements.len()];
                own.iter_mut().for_each(|block| block.stages.add(module.stage));
            }
        }
    }
    check_names(uniforms)?;
    Ok((blocks, firsts))
}

fn element_names(name: &str, ty: &Ty) -> Vec<String> {
    match ty.array_length() {
        Some(length) => (0..length).map(|index| format!("{name}[{index}]")).collect(),
        None => vec![name.into()],
    }
}

fn check_agreement(name: &str, first: &Variable, second: &Variable) -> Checked<()> {
    if first.ty.is_like(&second.ty, true) && first.name.is_empty() == second.name.is_empty() {
        Ok(())
    } else {
        Err(format!("uniform block '{name}' is not declared alike in both shaders"))
    }
}

/// A member in one shader could have the name of another uniform in the other.
fn check_names(uniforms: &[Uniform]) -> Checked<()> {
    let mut names = HashSet::new();
    match uniforms.iter().find(|uniform| !names.insert(&uniform.name)) {
        Some(Uniform { name, .. }) => Err(format!("two uniforms have the name '{name}'")),
        None => Ok(()),
    }
}

fn describe(
    variable: &Variable,
    structure: &Struct,
    block: usize,
    uniforms: &mut Vec<Uniform>,
) -> Checked<Block> {
    let (name, bytes) = (structure.name.to_string(), structure.bytes.get(false));
    if bytes > UNIFORM_BLOCK_BYTES {
        return Err(format!("uniform block '{name}' has more than {UNIFORM_BLOCK_BYTES} bytes"));
    }
    let prefix = if variable.name.is_empty() { String::new() } else { format!("{name}.") };
    let start =
        BlockMember { block, offset: 0, array_stride: 0, matrix_stride: 0, is_row_major: false };
    let first = uniforms.len();
    add_fields(&prefix, variable.ty.element(), start, uniforms);
    Ok(Block {
        name,
        bytes,
        uniforms: (first..uniforms.len()).collect(),
        stages: Stages::default(),
    })
}

fn add_fields(prefix: &str, structure: &Ty, start: BlockMember, uniforms: &mut Vec<Uniform>) {
    for field in structure.fields() {
        let name = format!("{prefix}{}", field.name);
        let offset = start.offset + field.byte_offset.get(start.is_row_major);
        let is_row_major = start.is_row_major || field.is_row_major;
        let (element, array_length) = (field.ty.element(), field.ty.array_length());
        let stride = std140::stride(element, is_row_major);
        if let Ty::Basic(ty) = *element {
            let member = BlockMember {
                offset,
                array_stride: array_length.map_or(0, |_| stride),
                matrix_stride: if element.is_matrix() { std140::ROW } else { 0 },
                is_row_major: is_row_major && element.is_matrix(),
                ..start
            };
            uniforms.push(Uniform { name, ty, array_length, place: 0, member: Some(member) });
            continue;
        }
        for (index, name) in (0..).zip(element_names(&name, &field.ty)) {
            let start = BlockMember { offset: offset + index * stride, is_row_major, ..start };
            add_fields(&format!("{name}."), element, start, uniforms);
        }
    }
}

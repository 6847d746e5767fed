//! `Path2D`: <https://html.spec.whatwg.org/#path2d-objects>

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace};
use kurbo::{Affine, BezPath};

use super::path::{self, Builder, Path};
use super::transform::matrix_of;
use crate::webidl::{self, Dictionary, FromJs, Interface, Native};

#[derive(Trace, Finalize, JsData)]
pub(super) struct Path2D(#[unsafe_ignore_trace] pub(super) Path);

impl Builder for Native<Path2D> {
    fn edit(&self, edit: impl FnOnce(&mut Path, Affine)) {
        edit(&mut self.get_mut().0, Affine::IDENTITY);
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("Path2D", context)
        .constructor(construct)
        .method("addPath", add_path)
        .include(path::members::<Native<Path2D>>)
        .expose()
}

fn construct(context: &mut Context, from: Option<JsValue>) -> JsResult<JsObject> {
    let mut path = Path::default();
    match from.map(|from| (Native::<Path2D>::from_js(&from, context), from)) {
        Some((Ok(other), _)) => path.clone_from(&other.get().0),
        Some((_, text)) => path.append(parse(&String::from_js(&text, context)?)),
        None => {}
    }
    Ok(webidl::create("Path2D", Path2D(path), context).upcast())
}

/// SVG's path data counts up to the command that has an error.
fn parse(data: &str) -> BezPath {
    if !data.trim_start().starts_with(['M', 'm']) {
        return BezPath::new();
    }
    let valid = |end: usize| BezPath::from_svg(&data[..end]).ok().filter(BezPath::is_finite);
    valid(data.len()).unwrap_or_else(|| {
        let is_command =
            |character: char| character.is_ascii_alphabetic() && !"eE".contains(character);
        let starts = Vec::from_iter(data.match_indices(is_command).map(|(start, _)| start));
        let good = starts.partition_point(|&start| valid(start).is_some());
        starts[..good].last().and_then(|&end| valid(end)).unwrap_or_default()
    })
}

fn add_path(
    context: &mut Context,
    this: Native<Path2D>,
    other: Native<Path2D>,
    matrix: Dictionary,
) -> JsResult<()> {
    let matrix = matrix_of(&matrix, context)?;
    if matrix.is_finite() {
        let added = matrix * other.get().0.segments();
        this.get_mut().0.append(added);
    }
    Ok(())
}

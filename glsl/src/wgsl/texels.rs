//! Lookups that load one texel: `texelFetch`, and sampling integers, which WGSL cannot do.
//!
//! The steps are those of OpenGL ES 3.0, section 3.8.10. Integers are never filtered.

use super::Writer;
use super::textures::Call;
use crate::Stage;
use crate::tree::Level;
use crate::types::{Dimension, Ty};

/// A texel's index, by the wrap mode of each axis.
const WRAP: &str = "fn wrap_texel(at: vec3i, size: vec3i, mode: vec3i) -> vec3i {
  let period = size * max(mode, vec3i(1));
  let folded = select(period - 1 - (-1 - at) % period, at % period, at >= vec3i());
  let wrapped = select(period - 1 - folded, folded, folded < size);
  return select(wrapped, clamp(at, vec3i(), size - 1), mode == vec3i());
}";

/// The point on a cube map's face that a direction meets, and the face's number (table 3.21).
const CUBE_FACE: &str = "fn cube_face(v: vec3f) -> vec3f {
  let a = abs(v);
  var on = vec4f(sign(v.z) * v.x, -v.y, a.z, select(4.0, 5.0, v.z < 0.0));
  if a.x > a.y && a.x > a.z {
    on = vec4f(-sign(v.x) * v.z, -v.y, a.x, select(0.0, 1.0, v.x < 0.0));
  } else if a.y > a.z {
    on = vec4f(v.x, sign(v.y) * v.z, a.y, select(2.0, 3.0, v.y < 0.0));
  }
  return vec3f(on.xy / on.z * 0.5 + 0.5, on.w);
}";

/// The last level that a texture of this size can have.
const LAST_LEVEL: &str = "fn last_level(size: vec3i) -> i32 {
  return i32(log2(f32(max(size.x, max(size.y, size.z))) + 0.5));
}";

impl Writer<'_> {
    pub(super) fn fetch(&mut self, number: usize, call: &Call) -> String {
        let mut at = widened("vec3i", &call.values[0], call.sampler.dimension.coordinates());
        if let Some(offset) = &call.offset {
            let at_run_time = self.keep_in_variable(&at);
            at = format!(
                "{at_run_time} + {}",
                widened("vec3i", offset, call.sampler.dimension.axes())
            );
        }
        format!("{}({at}, {})", self.fetcher(number), call.values[1])
    }

    pub(super) fn sample_integers(&mut self, number: usize, call: &Call) -> String {
        let dimension = call.sampler.dimension;
        let (point, layer, _) = self.split_point(call);
        let point = self.keep_in_variable(&widened("vec3f", &point, dimension.axes()));
        let level = self.level_of_detail(number, call, &point);
        let offset = call
            .offset
            .as_ref()
            .map_or("vec3i()".into(), |it| widened("vec3i", it, dimension.axes()));
        let layer = layer.unwrap_or("0".into());
        format!("{}({point}, {layer}, {level}, {offset})", self.nearest_sampler(number))
    }

    /// The logarithm of how many texels one pixel spans.
    fn level_of_detail(&mut self, number: usize, call: &Call, point: &str) -> String {
        let (given, dimension) = (&call.values[1..], call.sampler.dimension);
        let [in_x, in_y] = match call.lookup.level {
            Level::Explicit => return given[0].clone(),
            Level::Implicit if self.module.stage == Stage::Vertex => return "0.0f".into(),
            Level::Implicit => ["dpdx", "dpdy"].map(|derivative| format!("{derivative}({point})")),
            Level::Gradients => [0, 1].map(|at| widened("vec3f", &given[at], dimension.axes())),
        };
        let mut size = format!("vec3f({})", self.level_size(number, "0"));
        if dimension == Dimension::Cube {
            // A face spans twice the direction's largest component.
            let largest = format!("max(abs({point}.x), max(abs({point}.y), abs({point}.z)))");
            size = format!("{size}.x / (2.0 * {largest})");
        }
        let size = self.keep(&size);
        let bias =
            given.first().filter(|_| call.lookup.level == Level::Implicit).map_or("0.0f", |it| it);
        self.keep(&format!("log2(max(length({in_x} * {size}), length({in_y} * {size}))) + {bias}"))
    }

    /// The width, height and depth of a level, as a `vec3i`. Layers are no depth.
    fn level_size(&mut self, number: usize, level: &str) -> String {
        let size = format!("textureDimensions({}, {level})", self.texture_binding(number));
        match self.layout.program.samplers[number].ty.dimension {
            Dimension::D3 => format!("vec3i({size})"),
            _ => format!("vec3i(vec2i({size}), 1)"),
        }
    }

    /// A helper that loads a texel. WebGL has one outside of the texture be zero.
    fn fetcher(&mut self, number: usize) -> String {
        let (name, texture) = (format!("fetch{number}"), self.texture_binding(number));
        let ty = self.layout.program.samplers[number].ty;
        let result = self.type_name(&Ty::vector(ty.texel.scalar(), 4));
        let (point, layers) = match ty.dimension {
            Dimension::D2 => ("at.xy", "1u".into()),
            Dimension::D3 => ("at", "1u".into()),
            _ => ("at.xy, at.z", format!("textureNumLayers({texture})")),
        };
        self.declare(&name, |writer| {
            let (first, own) = (writer.level_size(number, "0"), writer.level_size(number, "level"));
            let last = writer.helper("last_level", LAST_LEVEL);
            writer.braces(format!("fn {name}(at: vec3i, level: i32) -> {result}"), |writer| {
                writer.line(format!(
                    "if level < 0 || level > {last}({first}) {{ return {result}(); }}"
                ));
                writer.line(format!("let size = vec3u({own}) * vec3u(1, 1, {layers});"));
                writer.line(format!("if any(vec3u(at) >= size) {{ return {result}(); }}"));
                writer.line(format!("return textureLoad({texture}, {point}, level);"));
            });
        });
        name
    }

    /// A helper that loads the nearest texel of the nearest level.
    fn nearest_sampler(&mut self, number: usize) -> String {
        let (name, texture) = (format!("nearest{number}"), self.texture_binding(number));
        let sampler = self.layout.program.samplers[number];
        let result = self.type_name(&Ty::vector(sampler.ty.texel.scalar(), 4));
        self.declare(&name, |writer| {
            let state = writer.row(&sampler.state_row.unwrap_or(0).to_string());
            let (first, own) = (writer.level_size(number, "0"), writer.level_size(number, "level"));
            let (last, wrap) =
                (writer.helper("last_level", LAST_LEVEL), writer.helper("wrap_texel", WRAP));
            let (point, modes, depth) = match sampler.ty.dimension {
                Dimension::D2 | Dimension::D3 => ("point".into(), "state.xyz", "at.z".into()),
                Dimension::D2Array => {
                    let layer = format!("clamp(layer, 0, i32(textureNumLayers({texture})) - 1)");
                    ("point".into(), "state.xyz", layer)
                }
                Dimension::Cube => {
                    let face = writer.helper("cube_face", CUBE_FACE);
                    (format!("{face}(point)"), "vec3i()", "i32(inside.z)".into())
                }
            };
            let fetch = writer.fetcher(number);
            let parameters = "point: vec3f, layer: i32, detail: f32, offset: vec3i";
            writer.braces(format!("fn {name}({parameters}) -> {result}"), |writer| {
                writer.line(format!("let state = {state};"));
                writer.line(format!(
                    "let level = clamp(i32(ceil(detail - 0.5)), 0, {last}({first}) * state.w);"
                ));
                writer.line(format!("let size = {own};"));
                writer.line(format!("let inside = {point};"));
                writer.line(format!(
                    "let at = {wrap}(vec3i(floor(inside * vec3f(size))) + offset, size, {modes});"
                ));
                writer.line(format!("return {fetch}(vec3i(at.xy, {depth}), level);"));
            });
        });
        name
    }
}

/// A vector of `size` components as one of three, whose type is `ty`.
fn widened(ty: &str, value: &str, size: u8) -> String {
    if size == 3 { value.into() } else { format!("{ty}({value}, 0)") }
}

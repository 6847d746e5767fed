// Draws quads. `raster/src/shade.rs` does the same on the CPU, and `quads.rs` lays out the numbers.

const COLOR = 0u;
const COPY = 1u;
const IMAGE = 2u;
const LINEAR = 3u;
const RADIAL = 4u;

const SMOOTH = 1u;
const REPEATS = 2u;
const TRANSPARENT_EDGE = 4u;

const TABLE_WIDTH = 2048u;
const TIE_BREAK = 1.0 / 64.0;

// Masks and the colours of gradients, as one run of bytes that is wrapped into rows.
@group(0) @binding(0) var table: texture_2d<f32>;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var filtering: sampler;
// For `blended`, a copy of what lies under the quad. A shader cannot read what it draws on.
@group(0) @binding(3) var under: texture_2d<f32>;

struct Quad {
    @builtin(position) position: vec4f,
    // The kind of paint, its flags, and either a colour or where a gradient's colours are and how many.
    @location(0) @interpolate(flat, either) paint: vec4u,
    // The quad's top left, its mask's first byte, and the distance between the mask's rows or 0.
    @location(1) @interpolate(flat, either) mask: vec4u,
    // The rows of the matrix from the surface to the paint. The first ends with the opacity, and the
    // second with the operator.
    @location(2) @interpolate(flat, either) to_x: vec4f,
    @location(3) @interpolate(flat, either) to_y: vec4f,
    @location(4) @interpolate(flat, either) to_w: vec4f,
}

@vertex
fn corner(
    @builtin(vertex_index) index: u32,
    @location(0) paint: vec4u,
    @location(1) mask: vec4u,
    @location(2) to_x: vec4f,
    @location(3) to_y: vec4f,
    @location(4) to_w: vec4f,
    @location(5) edges: vec4f,
) -> Quad {
    let position = select(edges.xy, edges.zw, vec2((index & 1u) != 0u, index > 1u));
    return Quad(vec4f(position, 0.0, 1.0), paint, mask, to_x, to_y, to_w);
}

// A colour, or a texture pixel for pixel, with no mask. Most frames need no more than this.
@fragment
fn plain(quad: Quad) -> @location(0) vec4f {
    var color = unpack(quad.paint.z);
    if quad.paint.x == COPY {
        color = textureLoad(image, vec2i(quad.position.xy + vec2f(quad.to_x.z, quad.to_y.z)), 0);
    }
    return color * quad.to_x.w;
}

@fragment
fn general(quad: Quad) -> @location(0) vec4f {
    return shade(quad);
}

// It replaces its target's pixels. `blend` is in `blend.wgsl`.
@fragment
fn blended(quad: Quad) -> @location(0) vec4f {
    let backdrop = textureLoad(under, vec2u(quad.position.xy) - quad.mask.xy, 0);
    return blend(u32(quad.to_y.w), shade(quad), backdrop);
}

fn shade(quad: Quad) -> vec4f {
    let here = vec3f(quad.position.xy, 1.0);
    let w = dot(quad.to_w.xyz, here);
    let there = vec2f(dot(quad.to_x.xyz, here), dot(quad.to_y.xyz, here)) / w;
    var color = vec4f(0.0);
    if quad.paint.x == COLOR {
        color = unpack(quad.paint.z);
    } else if quad.paint.x >= LINEAR {
        color = look_up(quad.paint, there);
    } else if w > 0.0 {
        color = sample_image(quad.paint.y, there);
    }
    if quad.mask.w != 0u {
        let inside = vec2u(quad.position.xy) - quad.mask.xy;
        let byte = quad.mask.z + inside.y * quad.mask.w + inside.x;
        color *= entry(byte >> 2u)[byte & 3u];
    }
    return color * quad.to_x.w;
}

fn unpack(bytes: u32) -> vec4f {
    return vec4f((vec4u(bytes) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 255.0;
}

fn entry(index: u32) -> vec4f {
    return textureLoad(table, vec2u(index % TABLE_WIDTH, index / TABLE_WIDTH), 0);
}

fn look_up(paint: vec4u, point: vec2f) -> vec4f {
    var position = point.x;
    if paint.x == RADIAL {
        // The upper half of the flags says how far off centre the focal point is.
        position = length(point) - f32(paint.y >> 16u) / 65536.0 * point.x;
    } else if paint.x != LINEAR {
        position = fract(atan2(point.x, -point.y) / radians(360.0));
    }
    let steps = f32(paint.w - 2u);
    var index = floor(position * steps + TIE_BREAK);
    if (paint.y & REPEATS) != 0u {
        index -= steps * floor((index + 0.5) / steps);
    }
    return entry(paint.z / 4u + u32(clamp(index, -1.0, steps) + 1.0));
}

// `point` is in texels.
fn sample_image(flags: u32, point: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(image));
    let at = select(floor(point + TIE_BREAK) + 0.5, point, (flags & SMOOTH) != 0u);
    var color = textureSampleLevel(image, filtering, at / size, 0.0);
    if (flags & TRANSPARENT_EDGE) != 0u {
        let inside = saturate(min(at, size - at) + 0.5);
        color *= inside.x * inside.y;
    }
    return color;
}

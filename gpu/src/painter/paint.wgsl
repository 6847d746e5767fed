// Draws the quads of a canvas. `pipelines.rs` puts the constants PAINT, COVERAGE, MODE,
// READS_BACKDROP, IS_UNBOUNDED and MASK_ATLAS_SIDE in front. The compiler removes each branch on those.

const PAINT_COLOR = 0u;
const PAINT_IMAGE = 1u;
const PAINT_SHADOW = 2u;
const PAINT_LINEAR = 3u;
const PAINT_RADIAL = 4u;

const COVERAGE_EDGES = 1u;
const COVERAGE_MASK = 2u;

@group(0) @binding(0) var masks: texture_2d<f32>;
// For a gradient, the atlas of ramps.
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var backdrops: texture_2d<f32>;
@group(0) @binding(3) var filtering: sampler;
@group(0) @binding(4) var nearest: sampler;

struct Vertex {
    @location(0) position: vec2f,
    @location(1) color: vec4f,
    // In the coordinates of the image or the gradient.
    @location(2) point: vec2f,
    // Where the gradient's ramp begins in its atlas, and its number of steps.
    @location(3) ramp: vec3f,
    // The second centre, the first radius, and how much larger the second is. The first centre is 0.
    @location(4) circles: vec4f,
    // The distances to four edges, or the way from a pixel to its texel in the atlas of masks.
    @location(5) coverage: vec4f,
    // The way from a pixel to its copy in `backdrops`.
    @location(6) to_backdrop: vec2f,
}

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) color: vec4f,
    @location(1) point: vec2f,
    @location(2) @interpolate(flat, either) ramp: vec3f,
    @location(3) @interpolate(flat, either) circles: vec4f,
    @location(4) distances: vec4f,
    @location(5) @interpolate(flat, either) to_mask: vec2f,
    @location(6) @interpolate(flat, either) to_backdrop: vec2f,
}

@vertex
fn corner(vertex: Vertex) -> Fragment {
    return Fragment(
        vec4f(vertex.position, 0.0, 1.0),
        vertex.color,
        vertex.point,
        vertex.ramp,
        vertex.circles,
        vertex.coverage,
        vertex.coverage.xy,
        vertex.to_backdrop,
    );
}

@fragment
fn paint(here: Fragment) -> @location(0) vec4f {
    let color = color_at(here);
    let coverage = coverage_at(here);
    if !READS_BACKDROP {
        return color * coverage;
    }
    let backdrop = textureLoad(backdrops, vec2i(here.position.xy + here.to_backdrop), 0);
    if IS_UNBOUNDED {
        return mix(backdrop, blend(MODE, color, backdrop), coverage);
    }
    // The blending unit adds the backdrop's own share. So where the quads of two glyphs overlap,
    // the empty corner of one leaves the ink of the other alone.
    let source = color * coverage;
    return blend(MODE, source, backdrop) - backdrop * (1.0 - source.a);
}

fn color_at(here: Fragment) -> vec4f {
    if PAINT == PAINT_COLOR {
        return here.color;
    } else if PAINT == PAINT_IMAGE {
        return textureSampleLevel(image, filtering, here.point, 0.0) * here.color.a;
    } else if PAINT == PAINT_SHADOW {
        return textureSampleLevel(image, filtering, here.point, 0.0).a * here.color;
    } else if PAINT == PAINT_LINEAR {
        return ramp_at(here.ramp, here.point.x);
    } else if PAINT == PAINT_RADIAL {
        return radial_at(here.ramp, here.circles, here.point);
    }
    return ramp_at(here.ramp, fract(atan2(here.point.y, here.point.x) / radians(360.0)));
}

fn coverage_at(here: Fragment) -> f32 {
    if COVERAGE == COVERAGE_EDGES {
        // The share of the pixel that is on the inner side of each edge.
        let inside = saturate(here.distances + 0.5);
        let between = max(inside.xy + inside.zw - 1.0, vec2f(0.0));
        return between.x * between.y;
    } else if COVERAGE == COVERAGE_MASK {
        let texel = here.position.xy + here.to_mask;
        return textureSampleLevel(masks, nearest, texel / MASK_ATLAS_SIDE, 0.0).r;
    }
    return 1.0;
}

// A ramp has one more texel at each end, for what lies before 0 and after 1.
fn ramp_at(ramp: vec3f, offset: f32) -> vec4f {
    let index = clamp(offset * ramp.z + 1.0, 0.0, ramp.z + 1.0);
    return textureLoad(image, vec2i(ramp.xy) + vec2i(i32(index), 0), 0);
}

// https://html.spec.whatwg.org/#dom-context-2d-createradialgradient
// The colour is that of the last circle through `point` whose radius is not negative. Its offset t
// solves a t t - 2 b t + c = 0.
fn radial_at(ramp: vec3f, circles: vec4f, point: vec2f) -> vec4f {
    let centre = circles.xy;
    let radius = circles.z;
    let growth = circles.w;
    let a = dot(centre, centre) - growth * growth;
    let b = dot(point, centre) + radius * growth;
    let c = dot(point, point) - radius * radius;
    // This is b b - a c, in a form that loses less to rounding.
    let along = growth * point + radius * centre;
    let across = point.x * centre.y - point.y * centre.x;
    let discriminant = dot(along, along) - across * across;
    let root = sqrt(max(discriminant, 0.0));

    var offset = (b + root) / a;
    var is_painted = discriminant >= 0.0;
    if abs(a) < 1e-5 {
        // The circles touch.
        offset = c / (2.0 * b);
        is_painted = b != 0.0;
    } else if a < 0.0 {
        // One lies inside the other, so they sweep the whole plane.
        return ramp_at(ramp, (b - sign(growth) * root) / a);
    }
    return select(vec4f(0.0), ramp_at(ramp, offset), is_painted && radius + offset * growth >= 0.0);
}

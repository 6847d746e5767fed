// The passes of filters, which `raster/src/filter/plan.rs` describes. `software.rs` beside it runs
// them on the CPU.

struct Pass {
    offset: vec2i,
    // The factors of `shrink` and `enlarge`, or the direction of `convolve`.
    step: vec2i,
    // How many of `numbers` count.
    count: i32,
    mirrors: i32,
    is_linear: i32,
    // Weights, the columns of a matrix, or a colour.
    numbers: array<vec4f, 13>,
}

@group(0) @binding(0) var<uniform> this_pass: Pass;
@group(0) @binding(1) var image: texture_2d<f32>;
// For `shadow`, the image that the pass makes a shadow of.
@group(0) @binding(2) var silhouette: texture_2d<f32>;
@group(0) @binding(3) var filtering: sampler;

// The mean of four bytes is often halfway between two. The CPU then rounds up.
const TIE_BREAK = 0.1 / 255.0;

fn load(point: vec2i) -> vec4f {
    let size = vec2i(textureDimensions(image));
    var at = point + this_pass.offset;
    if this_pass.mirrors != 0 {
        let in_pair = max(at, -1 - at) % (2 * size);
        at = min(in_pair, 2 * size - 1 - in_pair);
    }
    let inside = clamp(at, vec2i(0), size - 1);
    return select(vec4f(0.0), textureLoad(image, inside, 0), all(at == inside));
}

@fragment
fn copy(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return load(vec2i(position.xy));
}

@fragment
fn shrink(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let first = vec2i(position.xy) * this_pass.step;
    let last = first + this_pass.step - 1;
    let sum = load(first) + load(vec2i(last.x, first.y)) + load(vec2i(first.x, last.y)) + load(last);
    return sum / 4.0 + TIE_BREAK;
}

@fragment
fn convolve(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let here = vec2i(position.xy);
    var sum = load(here) * this_pass.numbers[0];
    for (var far = 1; far < this_pass.count; far++) {
        let apart = this_pass.step * far;
        sum += (load(here - apart) + load(here + apart)) * this_pass.numbers[far];
    }
    return sum;
}

@fragment
fn enlarge(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let small = (position.xy + vec2f(this_pass.offset)) / vec2f(this_pass.step);
    return textureSampleLevel(image, filtering, small / vec2f(textureDimensions(image)), 0.0);
}

@fragment
fn recolor(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = load(vec2i(position.xy));
    var color = pixel.rgb / max(pixel.a, 1.0 / 255.0);
    if this_pass.is_linear != 0 {
        color = select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
    }
    let weights = mat4x4f(this_pass.numbers[0], this_pass.numbers[1], this_pass.numbers[2], this_pass.numbers[3]);
    let changed = saturate(weights * vec4f(color, pixel.a) + this_pass.numbers[4]);
    color = changed.rgb;
    if this_pass.is_linear != 0 {
        color = select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
    }
    return vec4f(color, 1.0) * changed.a;
}

@fragment
fn luminance(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(0.0, 0.0, 0.0, dot(load(vec2i(position.xy)).rgb, vec3f(0.2126, 0.7152, 0.0722)));
}

@fragment
fn shadow(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let caster = load(vec2i(position.xy));
    let alpha = textureLoad(silhouette, vec2i(position.xy), 0).a;
    return caster + this_pass.numbers[0] * alpha * (1.0 - caster.a);
}

// Fills the scissor rectangle with an image, through the GPU's own sampler.

struct Placement {
    // The rows of the matrix from target pixels to texture coordinates. The first ends with the opacity.
    to_x: vec4f,
    to_y: vec4f,
}

@group(0) @binding(0) var<uniform> placement: Placement;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var filtering: sampler;

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let here = vec3f(position.xy, 1.0);
    let there = vec2f(dot(placement.to_x.xyz, here), dot(placement.to_y.xyz, here));
    return textureSampleLevel(image, filtering, there, 0.0) * placement.to_x.w;
}

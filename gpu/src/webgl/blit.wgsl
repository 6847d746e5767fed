// Replaces the scissor rectangle with a part of a texture, in another form.

struct Blit {
    // From target pixels to texture coordinates.
    scale: vec2f,
    offset: vec2f,
    // The colour is multiplied by alpha to this power: 0, 1 or -1.
    alpha_power: vec4f,
    // Picks the channels, and then `constant` is added.
    channels: mat4x4f,
    constant: vec4f,
}

@group(0) @binding(0) var<uniform> blit: Blit;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var filtering: sampler;

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let texel = textureSampleLevel(image, filtering, position.xy * blit.scale + blit.offset, 0.0);
    var factor = 1.0;
    if blit.alpha_power.x > 0.0 {
        factor = texel.a;
    } else if blit.alpha_power.x < 0.0 && texel.a > 0.0 {
        factor = 1.0 / texel.a;
    }
    return blit.channels * vec4f(texel.rgb * factor, texel.a) + blit.constant;
}

// What all of the blitter's shaders share. `blit.rs` adds the source `image` and the fragment stage.

struct Blit {
    // From target pixels to source texels.
    scale: vec2f,
    offset: vec2f,
    // The source's width, height and layers, and the layer or the face to read.
    size: vec3f,
    layer: f32,
    // The colour is multiplied by alpha to this power: 0, 1 or -1.
    alpha_power: f32,
    // 1 if the source's bytes are to be stored unchanged in a target that encodes as sRGB.
    decodes_srgb: f32,
    // 1 if red stands for all three colours, and if they are all to be 0.
    is_grey: f32,
    is_black: f32,
}

@group(0) @binding(0) var<uniform> blit: Blit;
@group(0) @binding(2) var filtering: sampler;

fn source_place(position: vec4f) -> vec2f {
    return position.xy * blit.scale + blit.offset;
}

// The inverse of table 3.21 of OpenGL ES 3.0.
fn cube_direction(place: vec2f) -> vec3f {
    let st = 2.0 * clamp(place, vec2f(0.5), blit.size.xy - 0.5) / blit.size.xy - 1.0;
    switch u32(blit.layer) {
        case 0u: { return vec3f(1.0, -st.y, -st.x); }
        case 1u: { return vec3f(-1.0, -st.y, st.x); }
        case 2u: { return vec3f(st.x, 1.0, st.y); }
        case 3u: { return vec3f(st.x, -1.0, -st.y); }
        case 4u: { return vec3f(st.x, -st.y, 1.0); }
        default: { return vec3f(-st.x, -st.y, -1.0); }
    }
}

fn convert(texel: vec4f) -> vec4f {
    var color = texel.rgb;
    if blit.alpha_power > 0.0 {
        color *= texel.a;
    } else if blit.alpha_power < 0.0 && texel.a > 0.0 {
        color = min(color / texel.a, vec3f(1.0));
    }
    if blit.decodes_srgb > 0.0 {
        color = select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
    }
    color = select(color, color.rrr, blit.is_grey > 0.0);
    return vec4f(select(color, vec3f(0.0), blit.is_black > 0.0), texel.a);
}

// The formulas of composite operators and blend modes. `raster/src/blending.rs` has them for the CPU.

// What a pixel that was `backdrop` is after `source` has met it. All three are premultiplied.
// `mode` is a place in the list of `raster/src/composite.rs`.
fn blend(mode: u32, source: vec4f, backdrop: vec4f) -> vec4f {
    let apart = source * (1.0 - backdrop.a) + backdrop * (1.0 - source.a);
    switch mode {
        case 0u: { return source + backdrop * (1.0 - source.a); } // source-over
        case 1u: { return source * backdrop.a; } // source-in
        case 2u: { return source * (1.0 - backdrop.a); } // source-out
        case 3u: { return source * backdrop.a + backdrop * (1.0 - source.a); } // source-atop
        case 4u: { return source * (1.0 - backdrop.a) + backdrop; } // destination-over
        case 5u: { return backdrop * source.a; } // destination-in
        case 6u: { return backdrop * (1.0 - source.a); } // destination-out
        case 7u: { return source * (1.0 - backdrop.a) + backdrop * source.a; } // destination-atop
        case 8u: { return vec4f(0.0); } // clear
        case 9u: { return source; } // copy
        case 10u: { return apart; } // xor
        case 11u: { return saturate(source + backdrop); } // lighter
        default: {}
    }
    let over = saturate(source.rgb / max(source.a, BLEND_EPSILON));
    let under = saturate(backdrop.rgb / max(backdrop.a, BLEND_EPSILON));
    return apart + source.a * backdrop.a * vec4f(saturate(blend_colors(mode, over, under)), 1.0);
}

const BLEND_EPSILON = 1e-6;

fn blend_colors(mode: u32, over: vec3f, under: vec3f) -> vec3f {
    let tiny = vec3f(BLEND_EPSILON);
    switch mode {
        case 12u: { return over * under; } // multiply
        case 13u: { return over + under - over * under; } // screen
        case 14u: { return hard_light(under, over); } // overlay
        case 15u: { return min(over, under); } // darken
        case 16u: { return max(over, under); } // lighten
        case 17u: { return under / max(1.0 - over, tiny); } // color-dodge
        case 18u: { // color-burn
            return select(1.0 - (1.0 - under) / max(over, tiny), vec3f(1.0), 1.0 - under < tiny);
        }
        case 19u: { return hard_light(over, under); }
        case 20u: { return soft_light(over, under); }
        case 21u: { return abs(over - under); } // difference
        case 22u: { return over + under - 2.0 * over * under; } // exclusion
        case 23u: { return with_luminosity(with_saturation(over, under), under); } // hue
        case 24u: { return with_luminosity(with_saturation(under, over), under); } // saturation
        case 25u: { return with_luminosity(over, under); } // color
        default: { return with_luminosity(under, over); } // luminosity
    }
}

fn hard_light(over: vec3f, under: vec3f) -> vec3f {
    let screened = 1.0 - 2.0 * (1.0 - over) * (1.0 - under);
    return select(screened, 2.0 * over * under, over <= vec3f(0.5));
}

fn soft_light(over: vec3f, under: vec3f) -> vec3f {
    let cubic = ((16.0 * under - 12.0) * under + 4.0) * under;
    let lightest = select(sqrt(under), cubic, under <= vec3f(0.25));
    let room = select(lightest - under, under * (1.0 - under), over <= vec3f(0.5));
    return under + (2.0 * over - 1.0) * room;
}

fn luminosity(color: vec3f) -> f32 {
    return dot(color, vec3f(0.3, 0.59, 0.11));
}

fn lowest(color: vec3f) -> f32 {
    return min(color.r, min(color.g, color.b));
}

fn highest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// `color` as saturated as `model`.
fn with_saturation(color: vec3f, model: vec3f) -> vec3f {
    let own = max(highest(color) - lowest(color), BLEND_EPSILON);
    return (color - lowest(color)) * (highest(model) - lowest(model)) / own;
}

// `color` as bright as `model`. It goes towards grey as far as it must to stay between 0 and 1.
fn with_luminosity(color: vec3f, model: vec3f) -> vec3f {
    let grey = luminosity(model);
    let tint = color - luminosity(color);
    let room_below = grey / max(-lowest(tint), BLEND_EPSILON);
    let room_above = (1.0 - grey) / max(highest(tint), BLEND_EPSILON);
    return grey + tint * min(min(room_below, room_above), 1.0);
}

//! The parsers that we wrote get damaged input, and must answer with a result or an error.
//!
//! `BROWSERLAB_MUTATIONS=1000000` makes a fuzzing run of it.

use browserlab_document::{Document, Format, parse_xml_document, supports};
use browserlab_glsl::{Features, LinkOptions, Stage, compile, link};
use browserlab_protocol::Config;
use browserlab_protocol::gpu::{Command, TextureId};
use browserlab_protocol::remote::wire::{self, Message};
use browserlab_raster::{
    CastShadow, Clip, Color, DisplayList, DrawOp, FillRule, Filter, Layer, Mask, Paint, PixelSize,
    PlacedMask, Shape,
};
use browserlab_session::Recording;
use kurbo::{Affine, BezPath, Rect, Stroke, Vec2};

use crate::remote::{batch, block, numbers, object};
use crate::support::run_script;

/// Gives `accepts` many damaged copies of `sample`, of which it must take some and refuse some.
fn mutate(sample: &[u8], accepts: impl Fn(&[u8]) -> bool) {
    const ODD: [&[u8]; 9] = [
        b"0",
        b"-1",
        b"1e308",
        b"99999999999999999999",
        b"null",
        b"((",
        b"\"",
        "\u{e9}".as_bytes(),
        &[255; 9],
    ];
    let rounds = std::env::var("BROWSERLAB_MUTATIONS").map_or(2000, |count| count.parse().unwrap());
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(7), 0);
    assert!(accepts(sample));
    for _ in 0..rounds {
        let mut bytes = sample.to_vec();
        for _ in 0..random.usize(1..4) {
            let mut piece = |of: &[u8]| {
                let start = random.usize(..=of.len());
                start..of.len().min(start + random.usize(..12))
            };
            let (cut, copied) = (piece(&bytes), piece(sample));
            let own = [random.u8(..)];
            let put =
                [&sample[copied], &[], &own, ODD[random.usize(..ODD.len())]][random.usize(..4)];
            bytes.splice(cut, put.iter().copied());
        }
        accepted += usize::from(accepts(&bytes));
    }
    assert!((1..rounds).contains(&accepted), "{accepted}");
}

#[test]
fn the_shader_compiler() {
    let shader = "#define N(x) (x + 1)\nstruct S { vec2 v[N(1)]; }; uniform S s; attribute mat2 m; varying vec3 c; const int k = 7 / 2;
        float f(inout vec2 p, float t) { p.yx *= m; return t > 0.5 ? length(p) : -t; }
        void main() { vec2 p = s.v[1]; for (int i = 0; i < k; ++i) { if (f(p, 1e-1) < 2.) continue; c = vec3(p, i); } gl_Position = vec4(c, 1); }";
    let features = Features::default();
    let fragment = compile("void main() {}", Stage::Fragment, features).unwrap();
    mutate(shader.as_bytes(), |bytes| {
        let vertex = compile(&String::from_utf8_lossy(bytes), Stage::Vertex, features);
        vertex.and_then(|vertex| link(&vertex, &fragment, &Default::default())).is_ok()
    });
}

#[test]
fn the_shader_compiler_on_version_300() {
    let version = "#version 300 es\n";
    let shader = "struct S { mat2x3 m; }; layout(std140) uniform B { layout(row_major) S s[2]; uint u; } b[2];
        layout(location = 1) in ivec2 p; flat out uint o; uniform lowp isampler2DArray t; const int k[] = int[](1, 7 % 4 << 2);
        int[2] f(int a[2]) { do { a[0] ^= ~a.length(); } while (a != k); return a; }
        void main() { switch (b[1].u >> 1) { case 0u: o = 1u; default: while (o < 9u) o += uint(f(k)[p.x]); }
            gl_Position = vec4(b[0].s[gl_VertexID].m * vec2(textureLodOffset(t, vec3(p, 1), 0.f, ivec2(1))), 1); }";
    let features = Features { webgl2: true, ..Features::default() };
    let fragment = format!("{version}flat in uint o; out uint c; void main() {{ c = o; }}");
    let fragment = compile(&fragment, Stage::Fragment, features).unwrap();
    let options = LinkOptions { captured: vec!["o".into()], ..LinkOptions::default() };
    mutate(shader.as_bytes(), |bytes| {
        let source = format!("{version}{}", String::from_utf8_lossy(bytes));
        compile(&source, Stage::Vertex, features)
            .and_then(|vertex| link(&vertex, &fragment, &options))
            .is_ok()
    });
}

#[test]
fn the_xml_parser() {
    let xml = r#"<?xml version="1.0"?><!DOCTYPE a PUBLIC "p" 's' [<!-- c --><!ATTLIST a k CDATA ">">
        <!ENTITY w "x&#62;"><!ENTITY b "<b k='&w;'>&w;</b>">]><a xmlns:p="urn:p" p:k="&lt;">&b;<![CDATA[<]]><?go now?><p:c/></a>"#;
    mutate(xml.as_bytes(), |bytes| {
        let text = String::from_utf8_lossy(bytes);
        parse_xml_document(&mut Document::default(), &text, Format::of_xml("text/xml").unwrap())
            .is_well_formed
    });
}

#[test]
fn the_grammars_of_effects() {
    // What is accepted is also animated and painted.
    let accepted = std::cell::RefCell::new(Vec::new());
    for sample in [
        "filter: blur(2px) drop-shadow(1px 2px 3px red) hue-rotate(9deg) contrast(calc(50% * 3)) url(#a)",
        "clip-path: path(evenodd, 'M1 1H40A9 9 0 1 0 5 30q4 4 9-20z') margin-box",
        "clip-path: rect(1px 90% auto 2em round 5px 1px / 30%)",
        "clip-path: polygon(nonzero, 0 0, 100% 5px, calc(50% + 1px) 9em)",
        "clip-path: ellipse(9px farthest-side at right 2px top 10%)",
        "mask: linear-gradient(red, #0000) 1px 50% / 9px auto repeat-x content-box no-clip exclude luminance, none",
    ] {
        mutate(sample.as_bytes(), |bytes| {
            let text = String::from_utf8_lossy(bytes);
            let is_valid = supports(&text);
            accepted.borrow_mut().extend(is_valid.then(|| text.into_owned()));
            is_valid
        });
    }
    let accepted = accepted.into_inner();
    let some = Vec::from_iter(accepted.iter().step_by(accepted.len().div_ceil(150)));
    let script = format!(
        "for (const text of {}) {{
            const box = document.body.appendChild(document.createElement('div'));
            box.style.cssText = `position: absolute; padding: 20px; background: red; transition: all 1s -0.5s; ${{text}}`;
            getComputedStyle(box).getPropertyValue(box.style[box.style.length - 1]);
            box.style.filter = 'none';
        }}
        requestAnimationFrame(() => requestAnimationFrame(() => console.log(document.elementFromPoint(700, 500) !== null)));",
        serde_json::to_string(&some).unwrap()
    );
    assert_eq!(run_script(&script, &[]).console, ["true"]);
}

#[test]
fn the_trace_reader() {
    let ran = run_script(
        "console.time('t'); context2d(1, 1).getImageData(0, 0, 1, 1); console.timeEnd('t')",
        &[],
    );
    let mut trace = Vec::new();
    ran.recording.write_trace(&mut trace).unwrap();
    mutate(&trace, |bytes| {
        let recording = Recording::from_trace(&String::from_utf8_lossy(bytes));
        recording.map(|recording| recording.summary.findings(&Config::default())).is_ok()
    });
}

#[test]
fn the_grammars_of_svg() {
    use browserlab_document::svg::{
        parse_length_list, parse_path, parse_transform, parse_view_box,
    };
    let is_path = |text: &str| {
        let path = parse_path(text).path;
        assert!(path.is_finite() && path.elements().len() <= 16 * text.len(), "{text}");
        !path.elements().is_empty()
    };
    type Accepts<'a> = &'a dyn Fn(&str) -> bool;
    let grammars: [(&str, &str, Accepts); 5] = [
        (
            "d",
            "M1 2l3e1-.5H9V4C1 2 3 4 5 6s1 2 30 4Q1 2 3 4t5 6A9 30 20 1 0 70 8zm1 1a1e3 2 0 01 9 9",
            &is_path,
        ),
        (
            "transform",
            "translate(1,2) rotate(30 4 5),scale(2) skewX(9) matrix(1 0 0 1 2e1 3)",
            &|text| parse_transform(text).is_some(),
        ),
        ("viewBox", "0 -1.5 90,80", &|text| parse_view_box(text).is_some()),
        ("x", "1 2em,30% 4e1px", &|text| parse_length_list(text).is_some()),
        ("style", "stroke-dasharray: 1.5 2%, 30", &|text| browserlab_document::supports(text)),
    ];
    // Some of what is accepted is also laid out, painted and hit.
    let mut some = Vec::new();
    for (name, sample, accepts) in grammars {
        let accepted = std::cell::RefCell::new(Vec::new());
        mutate(sample.as_bytes(), |bytes| {
            let text = String::from_utf8_lossy(bytes);
            accepts(&text).then(|| accepted.borrow_mut().push((name, text.into_owned()))).is_some()
        });
        let accepted = accepted.into_inner();
        some.extend(accepted.iter().step_by(accepted.len().div_ceil(60)).cloned());
    }
    let script = format!(
        "for (const [name, text] of {}) {{
            document.body.insertAdjacentHTML('beforeend', `<svg style='position: absolute' stroke=red stroke-linejoin=round>
                <marker id=m orient=auto><circle r=2 /></marker><path d='M0 0Q90 0 50 50' marker-mid=url(#m) />
                <circle r=9 /><svg><text y=20>some text</text></svg></svg>`);
            for (const element of document.body.lastChild.querySelectorAll('*')) element.setAttribute(name, text);
        }}
        requestAnimationFrame(() => requestAnimationFrame(() => console.log(document.elementsFromPoint(20, 20).length > 2)));",
        serde_json::to_string(&some).unwrap()
    );
    assert_eq!(run_script(&script, &[]).console, ["true"]);
}

#[test]
fn the_command_decoder() {
    let path = BezPath::from_svg("M1 1L9 2Q5 5 3 9Z").unwrap();
    let op = DrawOp::new(
        Shape::Stroke(path.clone(), Stroke::new(2.0).into(), Affine::IDENTITY),
        Paint::Color(Color::BLACK),
    );
    let clips = vec![Clip { shape: Shape::Fill(path.clone(), FillRule::EvenOdd), parent: None }];
    let mask = Mask::of_path(&path, FillRule::NonZero, Affine::IDENTITY, PixelSize::new(3, 2));
    let glyphs = Shape::Glyphs(vec![PlacedMask { mask: 0, corner: [1, -1] }]);
    let filters = [
        Filter::Blur(Vec2::splat(2.0)),
        Filter::DropShadow { offset: Vec2::new(3.0, 1.0), sigma: 9.0, color: Color::BLACK },
    ];
    let shadow = CastShadow { offset: Vec2::new(1.0, 2.0), sigma: 1.0, color: Color::BLACK };
    let ops = vec![
        DrawOp::new(glyphs, op.paint.clone()),
        DrawOp { clip: Some(0), filters: Some(filters.into()), shadow: Some(shadow), ..op },
    ];
    let ops = DisplayList { ops, clips, masks: vec![mask.into()] };
    let commands = [
        Command::CreateTexture(TextureId(1), PixelSize::new(9, 9)),
        Command::Draw { target: TextureId(1), ops, images: Vec::new() },
    ];
    mutate(&postcard::to_stdvec(&commands).unwrap(), |bytes| {
        let Ok([_, Command::Draw { ops, .. }]) = postcard::from_bytes::<[Command; 2]>(bytes) else {
            return false;
        };
        let mut clips = browserlab_raster::ClipStack::default();
        assert!(ops.ops.iter().all(|op| clips.move_to(&ops, op.clip).1.len() <= ops.clips.len()));
        if !ops.is_well_formed() {
            return false;
        }
        for mask in ops.masks.iter().filter(|mask| mask.size().area() > 0) {
            assert_eq!(mask.window(0, mask.size()).count(), mask.size().height as usize);
        }
        // Whatever numbers a filter or a shadow has, its surfaces stay small.
        for op in &ops.ops {
            let (visible, filters) = (PixelSize::new(9, 9).bounds(), op.filters.as_deref());
            let all = DrawOp {
                shape: Shape::Rect(Rect::new(-1e9, -1e9, 1e9, 1e9), Affine::IDENTITY),
                ..op.clone()
            };
            let (layer, passes) = Layer::for_filters(&all, filters.unwrap_or_default(), visible);
            let (shadow, _) = Layer::for_shadow(&all, op.shadow.unwrap_or_default(), visible);
            let mut sizes = passes.iter().map(|pass| pass.size).chain([layer.size, shadow.size]);
            assert!(sizes.all(|size| size.is_drawable() && size.area() <= 5000 * 5000), "{op:?}");
        }
        true
    });
}

#[test]
fn the_frame_decoder() {
    let tagged = |tag: &[u8], bytes: &[u8]| [tag, &block(bytes)].concat();
    let image = tagged(&[10, 1, 0, 0, 0, 2, 0, 0, 0], &[7; 8]);
    let arguments =
        vec![vec![0], vec![2], object(1), tagged(&[5], b"name"), tagged(&[9], &[0; 8]), image];
    let calls = batch(3, 64, &[("createBuffer", 1, numbers(&[0.5])), ("texImage2D", 0, arguments)]);
    let body = [&crate::remote::HELLO[..], &calls, &tagged(&[1, 3], b"text")].map(block).concat();
    let is_sound = |bytes: &[u8]| match Message::decode(bytes) {
        Ok(Message::Calls(batch)) => {
            batch.calls().all(|call| call.is_ok_and(|call| call.method < batch.methods.len()))
        }
        message => message.is_ok(),
    };
    mutate(&calls, is_sound);
    mutate(&body, |bytes| wire::split(bytes).all(|message| message.is_ok_and(is_sound)));
}

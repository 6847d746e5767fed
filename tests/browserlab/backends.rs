//! The two back ends draw the same picture.

use browserlab_raster::{PixelSize, encode_png};

use crate::support::{PATHS, run_page, script_page};

const SIDE: usize = 300;

/// The premultiplied pixels of the software path, and of the hardware path.
type Pictures = [Vec<[u8; 4]>; 2];

/// `drawing` has `g`, `image`, `random` and `color`.
fn draw_on_both(drawing: &str) -> Pictures {
    draw_and_count(drawing).0
}

/// With the draw calls of each submission to the GPU.
fn draw_and_count(drawing: &str) -> (Pictures, Vec<u64>) {
    let script = format!(
        "const g = context2d({SIDE}, {SIDE}), image = new Image();
        let seed = 7;
        const random = (limit) => (seed = seed * 48271 % 2147483647) / 2147483647 * limit;
        const color = (alpha) => `hsla(${{random(360)}}, 80%, 50%, ${{alpha}})`;
        image.onload = () => {{ {drawing}; console.log(g.getImageData(0, 0, {SIDE}, {SIDE}).data.join()); }};
        image.src = 'image.png';"
    );
    let pixels = Vec::from_iter(
        (0..32 * 32)
            .flat_map(|i| [i % 32 * 8, i / 32 * 8, i % 3 * 40, 255 - i / 8].map(|v| v as u8)),
    );
    let page = script_page(&script)
        .with_file("image.png", encode_png(&pixels, PixelSize::new(32, 32)).unwrap());
    let mut calls = Vec::new();
    let pictures = PATHS.map(|path| {
        let ran = run_page(&page, &[("render.path", path)]);
        assert_eq!(
            ran.events("Draw").is_empty(),
            path == "software",
            "only the GPU process draws on the hardware path"
        );
        let submissions = ran.events("SubmitQuads");
        calls.extend(submissions.iter().map(|event| event.arg("calls").unwrap().as_u64().unwrap()));
        let mut bytes =
            Vec::from_iter(ran.console[0].split(',').map(|byte| byte.parse::<u8>().unwrap()));
        browserlab_raster::premultiply(&mut bytes);
        bytes.as_chunks().0.to_vec()
    });
    (pictures, calls)
}

/// The share of pixels in which some channel differs by more than `tolerance`.
fn disagreement([software, hardware]: &Pictures, tolerance: u8) -> f64 {
    assert!(
        software.iter().filter(|pixel| pixel[3] > 0).count() > SIDE * SIDE / 10,
        "too little was drawn"
    );
    let differs =
        |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > tolerance);
    software.iter().zip(hardware).filter(differs).count() as f64 / software.len() as f64
}

#[test]
fn whole_pixel_rectangles_agree_to_rounding() {
    let rectangles = |alpha: &str| {
        format!(
            "for (let i = 0; i < 200; i++) {{
                g.fillStyle = `rgba(${{random(255)}}, ${{random(255)}}, ${{random(255)}}, ${{{alpha}}})`;
                g[i % 9 ? 'fillRect' : 'clearRect'](...[350, 350, 90, 90].map((limit) => Math.round(random(limit) - 30)));
            }}"
        )
    };
    assert_eq!(disagreement(&draw_on_both(&rectangles("1")), 0), 0.0);
    assert_eq!(disagreement(&draw_on_both(&rectangles("random(1)")), 2), 0.0);
}

#[test]
fn images_agree_to_rounding() {
    let pictures = draw_on_both(
        "g.drawImage(image, -10, -5, 320, 290);
        g.globalAlpha = 0.6;
        g.drawImage(image, 4, 4, 10.5, 20, 20, 10, 270, 280);
        g.drawImage(image, 50, 60, 16, 12);
        g.imageSmoothingEnabled = false;
        g.drawImage(image, 100, 100, 96, 64);
        g.setTransform(-1, 0, 0, 1, 300, 0);
        g.drawImage(image, 0, 0, 288, 288);
        g.setTransform(0, 1, 1, 0, 0, 0);
        g.drawImage(image, 0, 0, 288, 288);",
    );
    assert_eq!(disagreement(&pictures, 4), 0.0);
}

/// For all but plain colours, tiny-skia takes 16 samples of a pixel where vello computes the area.
#[test]
fn curves_strokes_and_transforms_differ_only_at_their_edges() {
    let pictures = draw_on_both(
        "const point = () => [random(200) - 100, random(200) - 100];
        for (let i = 0; i < 30; i++) {
            g.resetTransform();
            g.translate(random(300), random(300));
            g.rotate(random(7));
            g.fillStyle = g.strokeStyle = `hsla(${random(360)}, 80%, 50%, ${0.5 + random(0.5)})`;
            g.lineWidth = 2 + random(12);
            g.lineJoin = ['miter', 'round', 'bevel'][i % 3];
            g.beginPath();
            g.moveTo(...point());
            g.bezierCurveTo(...point(), ...point(), ...point());
            g.ellipse(...point(), random(40), random(40), random(3), 0, random(7));
            [() => g.fill(), () => g.stroke(), () => g.fill('evenodd'), () => g.clearRect(0.3, 0, 40, 25), () => g.drawImage(image, 0, 0, 70, 50)][i % 5]();
        }",
    );
    let shares = [4, 32, 96].map(|tolerance| disagreement(&pictures, tolerance));
    assert!(shares[0] < 0.1 && shares[1] < 0.01 && shares[2] < 0.0005, "{shares:?}");
}

#[test]
fn gradients_patterns_clips_shadows_and_modes_agree() {
    let mut modes =
        Vec::from_iter(browserlab_raster::Composite::NAMES.iter().map(|(name, _)| *name));
    // In these the two libraries bring a colour back into range differently.
    modes.retain(|mode| !["hue", "saturation", "color", "luminosity"].contains(mode));
    let pictures = draw_on_both(&format!(
        "const shade = g.createRadialGradient(10, 10, 2, 25, 25, 30);
        ['red', '#0f08', 'navy'].forEach((color, i) => shade.addColorStop(i / 2, color));
        {modes:?}.forEach((mode, i) => {{
            g.save();
            g.translate(i % 6 * 50, Math.floor(i / 6) * 60);
            g.fillStyle = g.createPattern(image, 'repeat');
            g.fillRect(0, 0, 40, 60);
            g.clip(new Path2D('M2 2L48 5L45 57L4 50Z'));
            Object.assign(g, {{ globalCompositeOperation: mode, fillStyle: shade, shadowColor: '#800080c0', shadowBlur: i % 3 * 6, shadowOffsetY: 4 }});
            g.fillRect(10, 10, 35, 30);
            g.restore();
        }})"
    ));
    let shares = [6, 32].map(|tolerance| disagreement(&pictures, tolerance));
    assert!(shares[0] < 0.005 && shares[1] < 0.0001, "{shares:?}");
}

#[test]
fn sprites_take_few_calls_also_from_a_canvas() {
    let (pictures, calls) = draw_and_count(
        "const sheet = context2d(32, 32);
        sheet.drawImage(image, 0, 0);
        for (const source of [image, sheet.canvas]) {
            for (let i = 0; i < 1000; i++) {
                const [x, y] = [random(330) - 30, random(330) - 30].map((at) => i % 2 ? at : Math.round(at));
                g.drawImage(source, i % 8, 4, 20, 20, x, y, 20, i % 3 ? 20 : 13);
            }
        }",
    );
    assert!(calls.iter().sum::<u64>() <= 8, "{calls:?}");
    assert_eq!(disagreement(&pictures, 4), 0.0);
}

/// There are more quads than one call or one submission can take.
#[test]
fn text_paths_and_rectangles_share_their_calls() {
    let (pictures, calls) = draw_and_count(
        "for (let i = 0; i < 1500; i++) {
            const [x, y] = [random(300) - 20, random(320) - 10];
            g.fillStyle = color(1);
            g.fillText(`Label number ${i}`, x - 30, y);
            g.fillRect(i % 2 ? x : Math.round(x), Math.round(y), 5, 3);
            g.fill(new Path2D(`M${x} ${y}l9 2 -5 7z`));
        }",
    );
    assert!(calls.len() > 1 && calls.iter().sum::<u64>() <= 8, "{calls:?}");
    assert_eq!(disagreement(&pictures, 4), 0.0);
}

#[test]
fn a_full_atlas_starts_afresh() {
    for drawing in [
        // Glyphs, some of them too large for masks.
        "g.font = `${60 + i % 80}px serif`; g.fillText('Wig&@%BQ', random(100) - 200, random(400))",
        // Small paths, and the strips of large ones.
        "g.beginPath(); for (let k = 0; k < 40; k++) g.lineTo(random(i % 2 ? 99 : 300), random(300)); g.fill()",
        // The colours of gradients.
        "g.fillStyle = g.createConicGradient(i, random(300), -9);
        [0, 0.5, 1].forEach((at) => g.fillStyle.addColorStop(at, color(1)));
        g.fillRect(i % 15 * 20, Math.floor(i / 15) * 20, 20, 20)",
    ] {
        let (pictures, calls) = draw_and_count(&format!(
            "for (let i = 0; i < 200; i++) {{ g.fillStyle = color(1); {drawing} }}"
        ));
        let shares = [4, 48].map(|tolerance| disagreement(&pictures, tolerance));
        assert!(calls.len() > 1, "{drawing}");
        assert!(shares[0] < 0.05 && shares[1] < 0.001, "{shares:?}: {drawing}");
    }
}

#[test]
fn clips_cut_glyphs_sprites_and_large_shapes_alike() {
    let pictures = draw_on_both(
        "g.font = '22px sans-serif';
        for (let i = 0; i < 60; i++) {
            if (i % 3 == 0) g.restore(), g.restore(), g.restore();
            g.save();
            g.beginPath();
            [
                () => g.arc(random(300), random(300), 60 + random(60), 0, 7),
                () => g.rect(random(99), random(99), 200, 200),
                () => g.rect(i, 2 * i, 220, 170),
            ][i % 3]();
            g.clip();
            g.fillStyle = color(0.3);
            g.fillRect(0, 0, 300, 300);
            for (let k = 0; k < 20; k++) {
                g.fillStyle = color(1);
                g.fillText('Clipped text', random(300) - 50, random(300));
                g.drawImage(image, Math.round(random(300)), Math.round(random(300)));
            }
        }",
    );
    let shares = [4, 48].map(|tolerance| disagreement(&pictures, tolerance));
    assert!(shares[0] < 0.01 && shares[1] < 0.001, "{shares:?}");
}

#[test]
fn each_shape_blends_with_those_before_it() {
    let modes = browserlab_raster::Composite::NAMES.iter().filter(|(_, mode)| !mode.is_unbounded());
    let mut modes = Vec::from_iter(modes.map(|(name, _)| *name));
    // These magnify a rounding error, or differ between the libraries.
    modes.retain(|mode| {
        !mode.starts_with("color") && !["hue", "saturation", "luminosity"].contains(mode)
    });
    let pictures = draw_on_both(&format!(
        "g.drawImage(image, 0, 0, 300, 300);
        for (const mode of {modes:?}) {{
            g.globalCompositeOperation = mode;
            for (let i = 0; i < 12; i++) {{
                const [x, y] = [random(300) - 10, random(300) - 10].map(Math.round);
                g.fillStyle = color(i % 2 ? 1 : 0.6);
                i % 3 ? g.fillRect(x, y, 40, 30) : g.drawImage(image, x, y);
            }}
        }}"
    ));
    assert_eq!(disagreement(&pictures, 6), 0.0);
}

#[test]
fn blended_glyphs_do_not_erase_their_neighbours() {
    let [_, over] = draw_on_both(&white_page_with_text("source-over"));
    let [_, multiplied] = draw_on_both(&white_page_with_text("multiply"));
    assert_eq!(disagreement(&[over, multiplied], 2), 0.0);
}

fn white_page_with_text(mode: &str) -> String {
    format!(
        "g.fillStyle = 'white';
        g.fillRect(0, 0, 300, 300);
        Object.assign(g, {{ fillStyle: 'black', font: 'italic 70px serif', globalCompositeOperation: '{mode}' }});
        g.fillText('fjAVAWf', 10, 100)"
    )
}

#[test]
fn filters_agree_with_shadows_clips_and_modes() {
    let pictures = draw_on_both(
        "const filters = ['blur(2px)', 'blur(9px) hue-rotate(70deg)', 'drop-shadow(5px -4px 3px teal)',
            'sepia(0.7) contrast(1.3)', 'invert(1) opacity(0.6) drop-shadow(-9px 0 navy)'];
        const modes = ['source-over', 'multiply', 'copy', 'source-in'];
        for (let i = 0; i < 36; i++) {
            g.save();
            g.translate(i % 6 * 50, Math.floor(i / 6) * 50);
            g.fillStyle = color(0.8);
            g.fillRect(0, 0, 30, 50);
            g.clip(new Path2D('M0 0H50V50H0Z'));
            Object.assign(g, { filter: filters[i % 5], globalCompositeOperation: modes[i % 4], fillStyle: color(1),
                globalAlpha: 0.5 + random(0.5), shadowColor: i % 3 ? 'transparent' : 'maroon', shadowBlur: i, shadowOffsetX: 6 });
            i % 7 < 4 ? g.drawImage(image, 9, -5) : g.fill(new Path2D('M-9 9L40 5L30 44Z'));
            g.restore();
        }",
    );
    let shares = [6, 32].map(|tolerance| disagreement(&pictures, tolerance));
    assert!(shares[0] < 0.005 && shares[1] < 0.0001, "{shares:?}");
}

#[test]
fn a_gradient_changes_colour_sharply_at_the_same_pixels() {
    let pictures = draw_on_both(
        "g.fillStyle = g.createConicGradient(Math.PI / 2, 100, 50);
        for (let i = 0; i < 5; i++) {
            const own = color(1);
            [i, i + 1].forEach((at) => g.fillStyle.addColorStop(at / 5, own));
        }
        g.fillRect(0, 0, 300, 150)",
    );
    // A GPU's `atan2` is less exact than the CPU's, so a pixel that is all but on a stop may differ.
    assert!(disagreement(&pictures, 1) < 5e-5);
}

//! The two back ends draw the same picture.

use browserlab_raster::{PixelSize, encode_png};

use crate::support::{PATHS, run_page, script_page};

const SIDE: usize = 300;

/// The premultiplied pixels that `drawing` gives on each path. It has `g`, `image` and `random`.
fn draw_on_both(drawing: &str) -> [Vec<[u8; 4]>; 2] {
    let script = format!(
        "const g = context2d({SIDE}, {SIDE}), image = new Image();
        let seed = 7;
        const random = (limit) => (seed = seed * 48271 % 2147483647) / 2147483647 * limit;
        image.onload = () => {{ {drawing}; console.log(g.getImageData(0, 0, {SIDE}, {SIDE}).data.join()); }};
        image.src = 'image.png';"
    );
    let pixels = Vec::from_iter(
        (0..32 * 32)
            .flat_map(|i| [i % 32 * 8, i / 32 * 8, i % 3 * 40, 255 - i / 8].map(|v| v as u8)),
    );
    let page = script_page(&script)
        .with_file("image.png", encode_png(&pixels, PixelSize::new(32, 32)).unwrap());
    PATHS.map(|path| {
        let ran = run_page(&page, &[("render.path", path)]);
        assert_eq!(
            ran.events("Draw").is_empty(),
            path == "software",
            "only the GPU process draws on the hardware path"
        );
        let mut bytes =
            Vec::from_iter(ran.console[0].split(',').map(|byte| byte.parse::<u8>().unwrap()));
        browserlab_raster::premultiply(&mut bytes);
        bytes.as_chunks().0.to_vec()
    })
}

/// The share of pixels in which some channel differs by more than `tolerance`.
fn disagreement([software, hardware]: &[Vec<[u8; 4]>; 2], tolerance: u8) -> f64 {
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

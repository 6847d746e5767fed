//! What each item looks like, in every mode. The expected colours are worked out by hand.

use browserlab_raster::{
    Area, Bitmap, Brush, Color, Font, GradientKind, ImageBrush, Item, Promotion, dump_picture,
};
use kurbo::{Affine, Point, Rect, Shape};

use crate::pictures::*;
use crate::support::*;

const PAPER: [u8; 3] = [255; 3];

#[track_caller]
fn check(items: impl IntoIterator<Item = Item>, expected: &[((usize, usize), [u8; 3])]) {
    let (mut lab, scene) = (lab(), scene(items));
    for mode in MODES {
        let frame = lab.fresh(mode, &scene);
        for &((x, y), [red, green, blue]) in expected {
            let found = pixels(&frame)[y * 512 + x];
            assert!(
                is_near(found, [red, green, blue, 255], 2),
                "{found:?} at {x},{y} with {mode:?}"
            );
        }
    }
}

/// How many black pixels' worth of ink a frame has, and the mean x of that ink.
fn ink(frame: &Bitmap) -> (f64, f64) {
    let darkness = pixels(frame).iter().map(|pixel| 1.0 - f64::from(pixel[1]) / 255.0);
    let total: f64 = darkness.clone().sum();
    (
        total,
        darkness.zip(0..).map(|(dark, index)| dark * f64::from(index % 512)).sum::<f64>() / total,
    )
}

#[test]
fn boxes_and_paths_cover_their_insides() {
    let ring = [rect(300, 10, 100, 100), rect(320, 30, 60, 60)]
        .into_iter()
        .flat_map(|r| r.path_elements(0.1));
    let items = [
        fill(rect(250, 250, 10, 10), RED),
        fill(rect(255, 255, 10, 10), Color { alpha: 0.5, ..BLUE }),
        fill(rect(10.5, 200, 10, 10), Color::BLACK),
        fill(round(rect(10, 10, 100, 100), 50.0), BLUE),
        Item::Fill(Area::Path(ring.collect()), Brush::Color(RED)),
    ];
    check(
        items,
        &[
            ((249, 250), PAPER),
            ((250, 250), RED.rgb),
            ((257, 257), [127, 0, 128]),
            ((10, 205), [127; 3]),
            ((22, 22), PAPER),
            ((27, 27), BLUE.rgb),
            ((310, 60), RED.rgb),
            ((350, 60), PAPER),
        ],
    );
}

#[test]
fn gradients_give_each_point_its_position() {
    let band = |y: f64, kind, repeats| {
        let space = Affine::scale(100.0).then_translate((100.5, y + 50.5).into());
        Item::Fill(Area::Box(rect(0, y, 512, 100).into()), gradient(kind, space, repeats))
    };
    let (quarter, half) = ([191, 0, 64], [127, 0, 128]);
    let items = [
        band(0.0, GradientKind::Linear, false),
        band(100.0, GradientKind::Linear, true),
        band(200.0, GradientKind::Radial, false),
        band(300.0, GradientKind::Conic, false),
    ];
    check(
        items,
        &[
            ((25, 9), RED.rgb),
            ((125, 9), quarter),
            ((325, 9), BLUE.rgb),
            ((25, 109), quarter),
            ((325, 109), quarter),
            ((130, 290), half),
            ((75, 250), quarter),
            ((140, 350), quarter),
            ((100, 390), half),
        ],
    );
}

#[test]
fn images_are_placed_repeated_and_averaged_when_small() {
    let items = [
        image(rect(230, 0, 64, 48), image_brush(0, rect(230, 0, 64, 48))),
        image(
            rect(0, 100, 512, 100),
            ImageBrush { repeats: true, ..image_brush(0, rect(0, 100, 64, 48)) },
        ),
        image(
            rect(0, 200, 512, 96),
            ImageBrush { smooth: false, ..image_brush(CHEQUERS, rect(0, 200, 512, 96)) },
        ),
        // Filtering alone would hit the middle of every third pixel, and find it black or white.
        image(rect(0, 300, 21, 16), image_brush(CHEQUERS, rect(0, 300, 64.0 / 3.0, 16))),
    ];
    check(
        items,
        &[
            ((260, 10), [120, 50, 0]),
            ((350, 158), [120, 50, 0]),
            ((7, 200), [0; 3]),
            ((8, 200), PAPER),
            ((5, 305), [127; 3]),
            ((6, 305), [127; 3]),
        ],
    );
}

#[test]
fn shadows_fall_off_as_a_gaussian_on_their_own_side() {
    let items = [
        shadow(rect(100, 50, 150, 150).into(), 10.5, false),
        shadow(round(rect(100, 300, 150, 150), 20.0), 10.5, true),
    ];
    // One standard deviation from an edge, 15.9% is left. Past a corner it is the square of that.
    check(
        items,
        &[
            ((260, 125), [215; 3]),
            ((260, 210), [249; 3]),
            ((249, 125), PAPER),
            ((290, 125), PAPER),
            ((110, 375), [215; 3]),
            ((99, 375), PAPER),
            ((101, 301), PAPER),
            ((175, 375), PAPER),
        ],
    );
}

#[test]
fn a_group_fades_as_one_and_is_clipped_with_or_without_a_layer() {
    for promotion in [None, Some(Promotion::WillChange)] {
        let items = [
            Item::Clip(round(rect(200, 200, 100, 100), 50.0)),
            Item::Clip(rect(0, 0, 280, 512).into()),
            effect(1, Affine::translate((200.0, 200.0)), 0.5, promotion),
            fill(rect(-50, -50, 200, 200), RED),
            fill(rect(50, 50, 100, 100), BLUE),
            Item::End,
            Item::End,
            Item::End,
        ];
        check(
            items,
            &[
                ((230, 230), [255, 127, 127]),
                ((260, 260), [127, 127, 255]),
                ((205, 205), PAPER),
                ((280, 250), PAPER),
            ],
        );
    }
}

#[test]
fn transforms_turn_a_box_and_put_it_in_perspective() {
    for promotion in [None, Some(Promotion::Transform3d)] {
        let (square, middle) = (fill(rect(156, 156, 200, 200), RED), Point::new(256.0, 256.0));
        let turned = effect(1, Affine::rotate_about(45_f64.to_radians(), middle), 1.0, promotion);
        // The middle is where four tiles meet, and no seam may show.
        let expected = [
            ((256, 120), RED.rgb),
            ((170, 170), PAPER),
            ((255, 256), RED.rgb),
            ((256, 255), RED.rgb),
        ];
        check([turned, square.clone(), Item::End], &expected);
        // The near edge goes to x = 167.8 and is 353 px tall. The far one goes to x = 290.9.
        let tilted = effect(1, tilt(60_f64.to_radians(), 200.0, middle), 1.0, promotion);
        check(
            [tilted, square, Item::End],
            &[
                ((166, 256), PAPER),
                ((172, 100), RED.rgb),
                ((288, 256), RED.rgb),
                ((292, 256), PAPER),
                ((285, 170), PAPER),
            ],
        );
    }
}

#[test]
fn glyphs_have_the_area_of_their_outlines() {
    let mut lab = lab();
    for mode in MODES {
        let mut draw =
            |font, x, sigma| ink(&lab.fresh(mode, &scene([text("I", font, (x, 400.0), sigma)])));
        // This font's I is a rectangle of 191 by 1409 units, of 2048 to the em.
        for (size, sigma) in [(16.0, 0.0), (40.0, 2.0), (100.0, 0.0), (500.0, 5.0)] {
            let expected = 191.0 * 1409.0 * (f64::from(size) / 2048.0).powi(2);
            let (area, _) = draw(font(size), 220.0, sigma);
            assert!((area / expected - 1.0).abs() < 0.04, "{area} at {size} px with {mode:?}");
        }
        let (area, x) = draw(font(16.0), 100.0, 0.0);
        assert!((draw(font(16.0), 100.25, 0.0).1 - x - 0.25).abs() < 0.1);
        assert!(draw(Font { embolden: true, ..font(16.0) }, 100.0, 0.0).0 > 1.3 * area);
        // Its middle is 5.5 px up, and a slope of 1 in 4 moves that to the right.
        assert!((draw(Font { skew: 14.0, ..font(16.0) }, 100.0, 0.0).1 - x - 1.375).abs() < 0.1);
    }
}

#[test]
fn a_picture_is_dumped_with_its_groups_indented() {
    let items = [
        Item::Clip(round(Rect::new(0.0, 0.0, 50.0, 40.0), 4.0)),
        effect(7, Affine::scale(2.0), 0.5, Some(Promotion::WillChange)),
        text("Hi", font(16.0), (1.5, 20.0), 0.0),
        Item::End,
        Item::End,
        fill(rect(1, 2, 3, 4), Color { alpha: 0.5, ..RED }),
    ];
    let expected = "\
clip 0,0 50x40 radii 4,4,4,4
  effect div#e7 matrix [2.0, 0.0, 0.0, 2.0, 0.0, 0.0] opacity 0.5 (will-change)
    text \"Hi\" at 1.5,20 16px #000000
fill 1,2 3x4 #ff000080
";
    assert_eq!(dump_picture(&items), expected);
}

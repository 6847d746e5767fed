//! Filters, masks and blend modes: their pixels, their damage, their layers and their limits.

use browserlab_compositor::Scene;
use browserlab_raster::{
    Backdrop, Bitmap, Color, ColorMatrix, Composite, Compositing, Filter, Item, MaskMode, Pixel,
    PixelSize, Promotion,
};
use kurbo::{Affine, Rect, Vec2};

use crate::pictures::*;
use crate::support::*;

fn group(compositing: Compositing, items: impl IntoIterator<Item = Item>) -> Vec<Item> {
    let begin = with_compositing(effect(1, Affine::IDENTITY, 1.0, None), compositing);
    [begin].into_iter().chain(items).chain([Item::End]).collect()
}

fn layer(item: Item) -> Vec<Item> {
    vec![effect(2, Affine::IDENTITY, 1.0, Some(Promotion::WillChange)), item, Item::End]
}

fn blur(sigma: f64) -> Compositing {
    Compositing::filtered(vec![Filter::Blur(Vec2::splat(sigma))])
}

fn glass(area: Rect, filter: Filter) -> Vec<Item> {
    let backdrop = Some(Backdrop { filters: vec![filter], shape: area.into(), clip: None });
    group(Compositing { backdrop, ..Compositing::default() }, [])
}

fn at(frame: &Bitmap, x: usize, y: usize) -> Pixel {
    pixels(frame)[y * frame.size().width as usize + x]
}

#[test]
fn a_blurred_edge_follows_the_gaussian_across_tiles() {
    let mut lab = lab();
    for sigma in [1.0, 3.0, 6.0, 9.0, 25.0, 70.0] {
        let scene = scene(group(blur(sigma), [fill(rect(-900, -900, 1153, 2400), Color::BLACK)]));
        let bell = |x: f64| (-0.5 * (x / sigma).powi(2)).exp();
        let total: f64 = (-900..900).map(|x| bell(x.into())).sum();
        for mode in MODES {
            let frame = lab.fresh(mode, &scene);
            for x in 0..512 {
                let black: f64 = (-900..253).map(|from| bell(f64::from(x - from))).sum();
                let (want, got) = (255.0 * (1.0 - black / total), at(&frame, x as usize, 0));
                assert!(
                    (want - f64::from(got[0])).abs() < 3.5,
                    "{sigma} at {x}: {got:?}, {mode:?}"
                );
                assert_eq!([255, 256, 511].map(|y| at(&frame, x as usize, y)), [got; 3]);
            }
        }
    }
}

#[test]
fn every_operator_comes_out_the_same_on_the_cpu_and_the_gpu() {
    let mut lab = lab();
    let stripes = |is_upright: bool| {
        (0..32_u8).map(move |step| {
            let rgb = [step * 8, 255 - step * 7, [0, 90, 255][usize::from(step % 3)]];
            let area = if is_upright { rect(step * 2, 0, 2, 60) } else { rect(0, step * 2, 60, 2) };
            fill(area, Color { rgb, alpha: if step % 4 == 0 { 0.6 } else { 1.0 } })
        })
    };
    for &(name, operator) in Composite::NAMES {
        let items = stripes(true).chain(group(Compositing::blended(operator), stripes(false)));
        let viewport = PixelSize::new(64, 64);
        let scene = Scene { viewport, ..scene(group(Compositing::default(), items)) };
        let [cpu, gpu] = [SOFTWARE, GPU_TILES].map(|mode| lab.fresh(mode, &scene));
        assert_eq!(differing(&cpu, &gpu, 2), 0, "{name}");
    }
}

#[test]
fn effects_apply_to_the_layers_in_and_under_them() {
    let mut lab = lab();
    let (red, small) = (|| layer(fill(rect(0, 0, 90, 90), RED)), rect(0, 0, 50, 50));
    let invert = || Filter::Matrix(ColorMatrix::invert(1.0));
    let mask = group(Compositing::mask(MaskMode::Luminance), [fill(small, WHITE)]);
    let blended = group(Compositing::blended(Composite::Screen), [fill(small, BLUE)]);
    let (cyan, plain) = ([0, 255, 255, 255], [255, 0, 0, 255]);
    for (items, want, why) in [
        (
            group(Compositing::filtered(vec![invert()]), red()),
            [cyan, cyan],
            "around another layer; a render surface for its filter",
        ),
        (
            group(Compositing::default(), [red(), mask].concat()),
            [plain, [255; 4]],
            "around another layer; a render surface for its mask",
        ),
        (
            [red(), blended].concat(),
            [[255, 0, 255, 255], plain],
            "blends with another layer; a render surface for its blend mode",
        ),
        (
            [red(), glass(small, invert())].concat(),
            [cyan, plain],
            "reads what is behind it; a render surface for its backdrop filter",
        ),
    ] {
        for mode in MODES {
            let mut compositor = compositor(mode, &[]);
            let frame = lab.frame(&mut compositor, &scene(items.clone()));
            assert_eq!([at(&frame, 25, 25), at(&frame, 75, 75)], want, "{why}, {mode:?}");
            assert!(compositor.dump_layers().contains(why), "{}", compositor.dump_layers());
        }
    }
}

#[test]
fn damage_grows_by_the_reach_of_a_filter_and_no_further() {
    let mut lab = lab();
    let page = |x: u32, color| {
        let wide = fill(round(rect(0, 0, 512, 512), 30.0), BLUE);
        scene(group(blur(4.0), [wide, fill(rect(x, 50, 10, 10), color)]))
    };
    // The blur reaches 12 pixels, and the second column starts at 256.
    for (x, columns) in [(234, 1), (235, 2)] {
        for mode in [SOFTWARE, GPU_TILES] {
            let mut compositor = compositor(mode, &[]);
            lab.draw(&mut compositor, &page(x, RED));
            let trace = lab.draw(&mut compositor, &page(x, WHITE));
            if mode == SOFTWARE {
                assert_eq!(trace.numbers("RasterTask", "pixels"), [columns * 128 * 128]);
            } else {
                assert_eq!(trace.tiles().len() as u64, columns);
            }
        }
    }
}

#[test]
fn a_change_behind_a_backdrop_filter_redraws_it_and_rasters_only_itself() {
    let mut lab = lab();
    let page = |color| {
        let glass = glass(rect(10, 10, 300, 50), Filter::Blur(Vec2::splat(9.0)));
        scene([vec![fill(round(rect(110, 20, 15, 30), 2.0), color)], glass].concat())
    };
    for mode in MODES {
        let mut compositor = compositor(mode, &[]);
        lab.draw(&mut compositor, &page(RED));
        let trace = lab.draw(&mut compositor, &page(BLUE));
        if mode == SOFTWARE {
            assert_eq!(trace.numbers("RasterTask", "pixels"), [3 * 128 * 128]);
        } else {
            assert_eq!(trace.tiles(), [(0, 0)]);
        }
        let [red, _, blue, _] = at(&lab.frame(&mut compositor, &page(BLUE)), 130, 35);
        assert!(red < 230 && blue == 255, "{mode:?}");
    }
}

#[test]
fn changing_the_filter_of_a_layer_rasters_nothing() {
    let (mut lab, mut compositor) = (lab(), compositor(CPU_TILES, &[]));
    let page = |sigma| {
        let begin = effect(1, Affine::IDENTITY, 1.0, Some(Promotion::FilterAnimation));
        let square = fill(round(rect(200, 200, 90, 90), 9.0), RED);
        scene([with_compositing(begin, blur(sigma)), square, Item::End])
    };
    lab.draw(&mut compositor, &page(0.0));
    for sigma in [1.0, 5.0, 50.0] {
        assert_eq!(lab.draw(&mut compositor, &page(sigma)).count("RasterTask"), 0);
    }
}

#[test]
fn the_work_of_a_blur_does_not_grow_with_its_radius() {
    let mut lab = lab();
    for mode in [SOFTWARE, CPU_TILES] {
        for sigma in [12.0, 40.0, 200.0, 500.0, 1e9] {
            let scene = scene(group(blur(sigma), [fill(rect(0, 0, 512, 512), RED)]));
            let trace = lab.draw(&mut compositor(mode, &[]), &scene);
            let made: u64 = trace.numbers("FilterPass", "pixels").iter().sum();
            assert!((512 * 512..2 * 512 * 512).contains(&made), "{sigma}: {made}, {mode:?}");
        }
    }
}

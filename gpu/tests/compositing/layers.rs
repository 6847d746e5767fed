//! Which layers a picture gets, and why.

use browserlab_raster::{Item, Promotion};
use kurbo::Affine;

use crate::pictures::*;
use crate::support::*;

#[test]
fn each_layer_tells_why_it_exists() {
    let dot = |x: u32| fill(round(rect(x, 10, 20, 20), 5.0), RED);
    let begin = |id, opacity, promotion| effect(id, Affine::IDENTITY, opacity, promotion);
    let mut items = vec![begin(1, 0.5, Some(Promotion::OpacityAnimation)), dot(0), Item::End];
    // The first overlaps it, the second overlaps the first, and the third is clear of both.
    items.extend([dot(10), dot(25), dot(100)]);
    items.extend([
        begin(2, 0.5, None),
        dot(200),
        begin(3, 1.0, Some(Promotion::WillChange)),
        dot(300),
    ]);
    items.extend([Item::End, Item::End, dot(400)]);
    let (mut lab, mut compositor) = (lab(), compositor(CPU_TILES, &[]));
    lab.draw(&mut compositor, &scene(items));
    let expected = "\
layer 0 #document 0,0 512x100000: root
  tiles: 28 near the viewport, 4 visible, 27 of one colour; 1 in textures, 256 KiB
  layer 1 div#e1 0,10 20x20: opacity animation
    tiles: 1 near the viewport, 1 visible, 0 of one colour; 1 in textures, 2 KiB
layer 2 (anonymous) 10,10 35x20: overlap with div#e1
  tiles: 1 near the viewport, 1 visible, 0 of one colour; 1 in textures, 3 KiB
  layer 3 div#e2 200,10 20x20: opacity or perspective around another layer
    tiles: 1 near the viewport, 1 visible, 0 of one colour; 1 in textures, 2 KiB
    layer 4 div#e3 300,10 20x20: will-change
      tiles: 1 near the viewport, 1 visible, 0 of one colour; 1 in textures, 2 KiB
layer 5 (anonymous) 400,10 20x20: overlap with the layers in div#e2
  tiles: 1 near the viewport, 1 visible, 0 of one colour; 1 in textures, 2 KiB
";
    assert_eq!(compositor.dump_layers(), expected);
}

#[test]
fn a_fixed_box_promotes_only_what_can_scroll_past_it() {
    let mut scene = scene([]);
    scene.items = fixed(1, &scene, [fill(rect(0, 0, 100, 50), RED)]);
    scene.items.extend([fill(rect(200, 900, 20, 20), BLUE), fill(rect(50, 900, 20, 20), BLUE)]);
    let mut compositor = compositor(SOFTWARE, &[]);
    compositor.commit(scene);
    let dump = compositor.dump_layers();
    assert!(dump.contains("layer 1 div#e1 0,0 100x50: fixed position\n"), "{dump}");
    assert!(
        dump.contains("layer 2 (anonymous) 50,900 20x20: overlap with where div#e1 may move\n"),
        "{dump}"
    );
}

#[test]
fn an_accelerated_canvas_is_drawn_from_its_texture() {
    let (mut lab, mut compositor) = (lab(), compositor(CPU_TILES, &[]));
    let texture = lab.gpu.create_texture(IMAGE_SIZE).unwrap();
    let green = |_, bytes: &mut [u8]| bytes.as_chunks_mut().0.fill([0, 255, 0, 255]);
    lab.gpu.write_pixels(texture, IMAGE_SIZE.bounds(), green).unwrap();
    lab.images.canvas = Some(texture);
    let (begin, area) =
        (effect(1, Affine::IDENTITY, 1.0, Some(Promotion::AcceleratedCanvas)), rect(0, 0, 128, 96));
    let scene = scene([begin, image(area, image_brush(1, area)), Item::End]);
    assert_eq!(lab.draw(&mut compositor, &scene).count("RasterTask"), 0);
    assert!(compositor.dump_layers().contains("texture div#e1 0,0 128x96: accelerated canvas\n"));

    let frame = compositor.read_frame(Some(&mut lab.gpu)).unwrap();
    assert_eq!((pixels(&frame)[127], pixels(&frame)[128]), ([0, 255, 0, 255], [255; 4]));
    assert_eq!(lab.images.asked, [0_u64; 0]);
    let trace = lab.drain();
    assert_eq!((trace.count("ReadFrame"), trace.count("ReadPixels")), (2, 0));
}

use browserlab_raster::{
    Bitmap, Color, DrawOp, FillRule, ImagePaint, Paint, PixelSize, Shape, play,
};
use kurbo::{Affine, BezPath, Circle, Rect, Shape as _, Stroke};

/// The alpha of each pixel of a 20 px square after drawing `shape`.
fn coverage(shape: Shape) -> Vec<u8> {
    let mut bitmap = Bitmap::new(PixelSize::new(20, 20));
    play(&DrawOp::new(shape, Paint::Color(Color::BLACK)).into(), &[], &mut bitmap);
    bitmap.bytes().chunks(4).map(|pixel| pixel[3]).collect()
}

#[test]
fn enormous_shapes_cover_what_they_should() {
    let everything = Rect::new(-1e30, -1e30, 1e30, 1e30);
    assert_eq!(coverage(Shape::Rect(everything, Affine::IDENTITY)), [255; 400]);
    assert_eq!(coverage(Shape::Rect(everything, Affine::rotate(0.3))), [255; 400]);

    let circle = Circle::new((10.0 - 1e9, 10.0), 1e9).to_path(0.01);
    let left_half: Vec<u8> = (0..400).map(|i| if i % 20 < 10 { 255 } else { 0 }).collect();
    assert_eq!(coverage(Shape::Fill(circle, FillRule::NonZero)), left_half);

    let line = BezPath::from_svg("M5 -1e9 L5 1e9").unwrap();
    assert_eq!(
        coverage(Shape::Stroke(line, Stroke::new(10.0).into(), Affine::IDENTITY)),
        left_half
    );
}

#[test]
fn no_coordinates_make_drawing_panic() {
    let mut random = fastrand::Rng::with_seed(2);
    let values = [0.0, 5.0, 13.5, -7.0, 1e-30, 4e4, -3e9, 1e30, -1e300, f64::MAX];
    let mut drawn = 0;
    for _ in 0..400 {
        let mut value = || values[random.usize(..values.len())];
        let mut path = BezPath::new();
        path.move_to((value(), value()));
        path.line_to((value(), value()));
        path.curve_to((value(), value()), (value(), value()), (value(), value()));
        let pen = Stroke::new(value().abs() + 0.1).into();
        let stroke = Shape::Stroke(path.clone(), pen, Affine::scale(value().abs() + 1e-9));
        for shape in [stroke, Shape::Fill(path, FillRule::EvenOdd)] {
            drawn += usize::from(coverage(shape).iter().any(|&alpha| alpha > 0));
        }
    }
    assert!(drawn > 100, "only {drawn} shapes reached the surface");
}

#[test]
fn an_image_drawn_in_bands_has_no_seams() {
    let size = PixelSize::new(700, 900);
    let mut image = Bitmap::new(size);
    for (index, pixel) in image.bytes_mut().chunks_mut(4).enumerate() {
        pixel.copy_from_slice(&[index as u8, (index / 700) as u8, 0, 255]);
    }
    let transform = Affine::IDENTITY;
    let paint = ImagePaint { image: 0, transform, alpha: 1.0, smooth: true, repeats: false };
    let op = DrawOp::new(Shape::Rect(size.bounds().into(), transform), Paint::Image(paint));
    let mut target = Bitmap::new(size);
    play(&op.into(), &[&image], &mut target);
    assert_eq!(target, image);
}

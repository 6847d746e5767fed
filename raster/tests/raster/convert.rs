use browserlab_raster::{Kernel, PixelSize, premultiply};

fn exact(colour: u8, alpha: u8) -> u8 {
    let (colour, alpha) = (u32::from(colour.min(alpha)), u32::from(alpha));
    (colour * 510 + alpha).checked_div(alpha * 2).unwrap_or(0) as u8
}

fn reference(pixels: &[u8]) -> Vec<u8> {
    let convert = |p: &[u8]| [exact(p[0], p[3]), exact(p[1], p[3]), exact(p[2], p[3]), p[3]];
    pixels.chunks(4).flat_map(convert).collect()
}

#[test]
fn every_kernel_is_exact_for_every_colour_and_alpha() {
    let pairs = (0..=255u8).flat_map(|alpha| (0..=alpha).map(move |colour| (colour, alpha)));
    let pixels: Vec<u8> = pairs.flat_map(|(c, a)| [c, a - c, c, a]).collect();
    assert_eq!(pixels.len() / 4, 32_896);
    for kernel in Kernel::available() {
        let mut converted = vec![0; pixels.len()];
        kernel.unpremultiply(&pixels, &mut converted);
        assert!(converted == reference(&pixels), "{}", kernel.name());
    }
}

#[test]
fn any_rectangle_of_any_bytes_converts_and_touches_nothing_else() {
    let mut random = fastrand::Rng::with_seed(1);
    let small = (0..30).map(|_| (random.u32(1..200), random.u32(1..6)));
    for (width, height) in small.chain([(1001, 700)]).collect::<Vec<_>>() {
        let size = PixelSize::new(width, height);
        let [from_stride, to_stride] = [(); 2].map(|()| size.row_bytes() + 4 * random.usize(..2));
        let mut from = vec![255; from_stride * height as usize];
        for _ in 0..from.len() / 300 {
            let index = random.usize(..from.len());
            from[index] = random.u8(..);
        }
        for kernel in Kernel::available() {
            let mut to = vec![7; to_stride * height as usize];
            kernel.unpremultiply_rect(size, (&from, from_stride), (&mut to, to_stride), true);
            for (from, to) in from.chunks(from_stride).zip(to.chunks(to_stride)) {
                let (row, padding) = to.split_at(size.row_bytes());
                assert!(row == reference(&from[..row.len()]), "{} {size:?}", kernel.name());
                assert!(padding.iter().all(|&byte| byte == 7));
            }
        }
    }
}

#[test]
fn premultiplying_rounds_to_nearest() {
    for alpha in 0..=255u8 {
        for colour in 0..=255u8 {
            let mut pixel = [colour, 255 - colour, colour, alpha];
            premultiply(&mut pixel);
            let scale = |c: u8| (f64::from(c) * f64::from(alpha) / 255.0).round() as u8;
            assert_eq!(pixel, [scale(colour), scale(255 - colour), scale(colour), alpha]);
        }
    }
}

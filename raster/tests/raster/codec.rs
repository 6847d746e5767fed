use browserlab_raster::{
    DecodeError, ImageHeader, PixelSize, decode_image, encode_jpeg, encode_png,
};

fn png(color: png::ColorType, size: (u32, u32), data: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.0, size.1);
    encoder.set_color(color);
    let mut writer = encoder.write_header().unwrap();
    if data.is_empty() {
        writer.write_chunk(png::chunk::IDAT, &[0]).unwrap();
    } else {
        writer.write_image_data(data).unwrap();
    }
    drop(writer);
    file
}

#[test]
fn every_png_colour_type_becomes_premultiplied_rgba() {
    let decode = |file: Vec<u8>| decode_image(&file).unwrap().bytes().to_vec();
    let rgba = encode_png(&[255, 100, 0, 128], PixelSize::new(1, 1)).unwrap();
    assert_eq!(decode(rgba), [128, 50, 0, 128]);
    assert_eq!(decode(png(png::ColorType::Rgb, (1, 1), &[1, 2, 3])), [1, 2, 3, 255]);
    let gray = png(png::ColorType::Grayscale, (2, 1), &[9, 8]);
    assert_eq!(decode(gray), [9, 9, 9, 255, 8, 8, 8, 255]);
    assert_eq!(decode(png(png::ColorType::GrayscaleAlpha, (1, 1), &[255, 51])), [51; 4]);
}

#[test]
fn every_jpeg_colour_space_becomes_opaque_rgba() {
    use jpeg_encoder::{ColorType, Encoder};
    let encode = |pixel: &[u8], color| {
        let mut file = Vec::new();
        Encoder::new(&mut file, 100).encode(&pixel.repeat(9 * 9), 9, 9, color).unwrap();
        file
    };
    let rgba = encode_jpeg(&[200, 100, 50, 0].repeat(81), PixelSize::new(9, 9), 100).unwrap();
    for (file, expected) in [
        (rgba, [200, 100, 50, 255]),
        (encode(&[77], ColorType::Luma), [77, 77, 77, 255]),
        (encode(&[255, 0, 0, 0], ColorType::Cmyk), [0, 255, 255, 255]),
    ] {
        for pixel in decode_image(&file).unwrap().bytes().chunks(4) {
            assert!(pixel.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2), "{pixel:?}");
        }
    }
}

#[test]
fn bad_files_are_refused_from_their_header() {
    assert!(matches!(ImageHeader::read(b""), Err(DecodeError::UnknownFormat)));
    assert!(matches!(ImageHeader::read(b"\xff\xd8\xff"), Err(DecodeError::Jpeg(_))));
    let huge = png(png::ColorType::Rgb, (20_000, 20_000), &[]);
    assert!(matches!(ImageHeader::read(&huge), Err(DecodeError::BadSize(_))));
}

#[test]
fn a_jpeg_in_bands_has_the_pixels_of_a_whole_one() {
    for size in [PixelSize::new(1, 1), PixelSize::new(1001, 613), PixelSize::new(3000, 500)] {
        let pixels = Vec::from_iter((0..size.bytes()).map(|at| (at / 7 + at / 9001) as u8));
        let [whole, banded] = [encode_jpeg, browserlab_raster::encode_jpeg_in_bands]
            .map(|encode| decode_image(&encode(&pixels, size, 80).unwrap()).unwrap());
        assert!(whole.size() == size && whole.bytes() == banded.bytes(), "{size:?}");
    }
}

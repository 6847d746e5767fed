//! PNG, with the png crate. It is read row by row, so that each is widened while it is in the cache.

use std::io::Cursor;

use png::{ColorType, InterlaceInfo, Transformations};

use super::{Alpha, DecodeError, Orientation, Profile, Reader, require_drawable, rows};
use crate::{BYTES_PER_PIXEL, Bitmap, PixelSize};

type Decoder<'a> = png::Reader<Cursor<&'a [u8]>>;

pub(super) fn open(file: &[u8]) -> Result<Reader<'_>, DecodeError> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::EXPAND | Transformations::STRIP_16);
    decoder.set_ignore_text_chunk(true);
    let (width, height) = decoder.read_header_info()?.size();
    let size = PixelSize::new(width, height);
    // Reading on would already size the decoder's own buffers by it.
    require_drawable(size)?;
    let mut decoder = decoder.read_info()?;
    let alpha = match decoder.output_color_type().0 {
        ColorType::Rgba | ColorType::GrayscaleAlpha => Alpha::Straight,
        _ => Alpha::Opaque,
    };
    let orientation = Orientation::of_exif(decoder.info().exif_metadata.as_deref());
    let profile = profile_of(decoder.info());
    let read = move |bitmap: &mut Bitmap| read(&mut decoder, bitmap);
    Ok(Reader {
        orientation,
        profile,
        writes_all: true,
        ..Reader::new(("image/png", "png"), size, alpha, read)
    })
}

/// In the order of <https://www.w3.org/TR/png-3/#4Concepts.ColourSpaces>.
fn profile_of(info: &png::Info) -> Option<Profile> {
    if let Some(icc) = &info.icc_profile {
        return Some(Profile::Icc(icc.to_vec()));
    }
    let gamma = 1.0 / info.gama_chunk.filter(|_| info.srgb.is_none())?.into_value();
    let chromaticities = info.chrm_chunk.map(|all| {
        [all.white, all.red, all.green, all.blue].map(|(x, y)| [x.into_value(), y.into_value()])
    });
    // Many programs write 2.2 when they mean sRGB, and Chromium takes them so.
    let means_srgb = chromaticities.is_none() && (2.2 / gamma - 1.0).abs() < 0.05;
    (gamma.is_finite() && !means_srgb).then_some(Profile::Gamma(gamma, chromaticities))
}

fn read(decoder: &mut Decoder, bitmap: &mut Bitmap) -> Result<(), DecodeError> {
    let (size, channels) = (bitmap.size(), decoder.output_color_type().0.samples());
    if !decoder.info().interlaced {
        for to in bitmap.rows_mut(size.bounds()) {
            if channels == BYTES_PER_PIXEL {
                decoder.read_row(to)?;
            } else if let Some(row) = decoder.next_row()? {
                rows::widen(channels, row.data(), to);
            }
        }
        return Ok(());
    }
    let mut wide = vec![0; size.row_bytes()];
    while let Some(row) = decoder.next_interlaced_row()? {
        if let InterlaceInfo::Adam7(pass) = row.interlace() {
            let wide = &mut wide[..row.data().len() / channels * BYTES_PER_PIXEL];
            rows::widen(channels, row.data(), wide);
            // Each pixel also stands in for those of later passes, which a short file lacks.
            png::splat_interlaced_row(bitmap.bytes_mut(), size.row_bytes(), wide, pass, 32);
        }
    }
    Ok(())
}

//! PNG, with the png crate. It is read row by row, so that each is widened while it is in the cache.

use std::io::Cursor;

use png::{ColorType, InterlaceInfo, Transformations};

use super::palette::Palette;
use super::{Alpha, DecodeError, Orientation, Profile, Reader, broken, require_drawable, rows};
use crate::{Bitmap, PixelSize};

type Decoder<'a> = png::Reader<Cursor<&'a [u8]>>;

pub(super) fn open(file: &[u8]) -> Result<Reader<'_>, DecodeError> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_ignore_text_chunk(true);
    let header = decoder.read_header_info()?;
    let (size, is_indexed) =
        (PixelSize::new(header.width, header.height), header.color_type == ColorType::Indexed);
    // Reading on would already size the decoder's own buffers by it.
    require_drawable(size)?;
    // The decoder's own look-up needs a palette, and alphas for it, of just the right length.
    if !is_indexed {
        decoder.set_transformations(Transformations::EXPAND | Transformations::STRIP_16);
    }
    let mut decoder = decoder.read_info()?;
    let alpha = match decoder.output_color_type().0 {
        ColorType::Rgba | ColorType::GrayscaleAlpha => Alpha::Straight,
        ColorType::Indexed if decoder.info().trns.is_some() => Alpha::Straight,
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
    let (size, (color, depth), info) = (bitmap.size(), decoder.output_color_type(), decoder.info());
    let palette = match (color, info.palette.as_deref()) {
        (ColorType::Indexed, None) => return Err(broken("PNG", "it has no palette")),
        (ColorType::Indexed, Some(rgb)) => {
            Some(Palette::new(rgb, info.trns.as_deref().unwrap_or_default()))
        }
        _ => None,
    };
    let widen = |row: &[u8], to: &mut [u8]| match &palette {
        Some(palette) => palette.look_up(row, depth as u8, to),
        None => rows::widen(color.samples(), row, to),
    };
    if !info.interlaced {
        for to in bitmap.rows_mut(size.bounds()) {
            if color == ColorType::Rgba {
                decoder.read_row(to)?;
            } else if let Some(row) = decoder.next_row()? {
                widen(row.data(), to);
            }
        }
        return Ok(());
    }
    let mut wide = vec![0; size.row_bytes()];
    while let Some(row) = decoder.next_interlaced_row()? {
        if let InterlaceInfo::Adam7(pass) = row.interlace() {
            widen(row.data(), &mut wide);
            // Each pixel also stands in for those of later passes, which a short file lacks.
            png::splat_interlaced_row(bitmap.bytes_mut(), size.row_bytes(), &wide, pass, 32);
        }
    }
    Ok(())
}

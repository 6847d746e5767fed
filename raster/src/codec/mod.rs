//! Image files, recognised by their content.
//!
//! Each format's file opens a [`Reader`], which writes RGBA into the bitmap that is
//! returned. [`decode`] then applies the colour profile, premultiplies and turns it upright.

mod bmp;
mod encode;
mod gif;
mod ico;
mod jpeg;
mod jpeg_bands;
mod jpeg_segments;
mod jpeg_thirds;
mod libwebp;
mod orientation;
mod palette;
mod png;
mod profile;
mod rows;
mod svg;
mod svg_resources;
mod webp;

use std::panic::{AssertUnwindSafe, catch_unwind};

use browserlab_trace::{Span, events};

pub use self::encode::{Encoding, encode_jpeg, encode_png};
pub use self::jpeg_bands::encode_jpeg_in_bands;
use self::orientation::Orientation;
use self::profile::Profile;
pub use self::svg::{NaturalSize, draw_svg};
pub use self::svg_resources::FontFinder;
use crate::{Bitmap, PixelSize, premultiply};

/// Why a file gave no picture, or not all of it.
#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    /// The file starts with no signature that we know.
    #[error("it is not a JPEG, PNG, WebP, GIF, BMP, ICO or SVG")]
    UnknownFormat,
    /// The header declares no pixels, or more than a surface may have.
    #[error("its size, {}x{}, is outside the limits (65535 px a side, 16384x16384 in all)", .0.width, .0.height)]
    BadSize(PixelSize),
    /// The JPEG decoder gave up.
    #[error("it is a broken JPEG: {0}")]
    Jpeg(#[from] zune_jpeg::errors::DecodeErrors),
    /// The PNG decoder gave up.
    #[error("it is a broken PNG: {0}")]
    Png(#[from] ::png::DecodingError),
    /// Another decoder gave up.
    #[error("it is a broken {format}: {cause}")]
    Broken {
        /// What the file claims to be, such as `GIF`.
        format: &'static str,
        /// What is wrong with it.
        cause: String,
    },
}

fn broken(format: &'static str, cause: impl ToString) -> DecodeError {
    DecodeError::Broken { format, cause: cause.to_string() }
}

/// What a file says about itself before any pixel is decoded.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ImageHeader {
    /// Its media type, such as `image/png`.
    pub media_type: &'static str,
    /// The library that decodes it.
    pub codec: &'static str,
    /// Its size once it is upright, which is drawable.
    pub size: PixelSize,
    /// Whether it says what its colours mean.
    pub has_profile: bool,
    /// Whether it fits itself into a box of another shape, as most SVGs do, and is not stretched.
    pub keeps_ratio: bool,
    /// What a vector image says of its size. `size` has defaults for the rest.
    pub vector: Option<NaturalSize>,
}

impl ImageHeader {
    /// Reads the header of `file`.
    pub fn read(file: &[u8]) -> Result<Self, DecodeError> {
        let Reader { media_type, codec, size, orientation, profile, keeps_ratio, vector, .. } =
            open(file, DRAWN)?;
        let size = orientation.upright_size(size);
        Ok(Self { media_type, codec, size, has_profile: profile.is_some(), keeps_ratio, vector })
    }
}

/// Whether a file of `media_type` can be decoded. Parameters after a `;` are ignored.
pub fn is_decodable_type(media_type: &str) -> bool {
    const SUBTYPES: [&str; 10] = [
        "apng",
        "bmp",
        "gif",
        "jpeg",
        "jpg",
        "png",
        "svg+xml",
        "vnd.microsoft.icon",
        "webp",
        "x-icon",
    ];
    let essence = media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    essence.strip_prefix("image/").is_some_and(|subtype| SUBTYPES.contains(&subtype))
}

/// The form that a file's pixels are wanted in.
#[derive(Debug, Clone, Copy)]
pub struct DecodeOptions {
    /// Multiply colours by alpha, as drawing needs.
    pub premultiplied: bool,
    /// Convert to sRGB from the file's colour profile.
    pub applies_profile: bool,
    /// Without it, an SVG's text is left out.
    pub fonts: Option<FontFinder>,
}

const DRAWN: DecodeOptions =
    DecodeOptions { premultiplied: true, applies_profile: true, fonts: None };

/// What came of a file whose header was sound.
#[derive(Debug)]
pub struct Decoded {
    /// Its pixels. Those that the file lacks are transparent.
    pub bitmap: Bitmap,
    /// Whether they are the same with straight and with premultiplied alpha.
    pub is_opaque: bool,
    /// Why some are missing, if any are.
    pub damage: Option<DecodeError>,
}

/// Decodes all of `file` to premultiplied sRGB. A damaged file is an error.
pub fn decode_image(file: &[u8]) -> Result<Bitmap, DecodeError> {
    let Decoded { bitmap, damage, .. } = decode(file, DRAWN)?;
    damage.map_or(Ok(bitmap), Err)
}

/// Decodes as much of `file` as there is. Of an animation, that is the first frame.
pub fn decode(file: &[u8], options: DecodeOptions) -> Result<Decoded, DecodeError> {
    decode_reusing(file, options, None)
}

/// The same, into `spare` if that has the right size. A new bitmap has to be zeroed and its pages
/// faulted in, which can take as long as the simplest codec does.
pub fn decode_reusing(
    file: &[u8],
    options: DecodeOptions,
    spare: Option<Bitmap>,
) -> Result<Decoded, DecodeError> {
    let Reader { size, alpha, orientation, profile, writes_all, read, .. } =
        stage(events::ReadImageHeader.begin(), || open(file, options))?;
    require_drawable(size)?;
    let spare = spare.filter(|spare| spare.size() == size);
    let is_stale = spare.is_some() && writes_all;
    let mut bitmap = stage(events::AllocateImage.begin(), || {
        let Some(mut spare) = spare else { return Bitmap::new(size) };
        if !is_stale {
            spare.bytes_mut().fill(0);
        }
        spare
    });
    let damage = stage(events::DecodePixels.begin(), || guarded(|| read(&mut bitmap))).err();
    if is_stale && damage.is_some() {
        // The rows that the file lacks would show the picture that was there before.
        return decode(file, options);
    }
    if let Some(profile) = profile.filter(|_| options.applies_profile) {
        stage(events::ApplyProfile.begin(), || profile.convert_to_srgb(&mut bitmap));
    }
    let is_opaque = (alpha == Alpha::Opaque && damage.is_none())
        || stage(events::ConvertAlpha.begin(), || {
            convert_alpha(&mut bitmap, alpha, options.premultiplied)
        });
    if orientation != Orientation::UPRIGHT {
        bitmap = stage(events::OrientImage.begin(), || orientation.turn_upright(bitmap));
    }
    Ok(Decoded { bitmap, is_opaque, damage })
}

fn stage<T>(_span: Span, work: impl FnOnce() -> T) -> T {
    work()
}

/// Returns whether every pixel is opaque, and so needed no conversion.
fn convert_alpha(bitmap: &mut Bitmap, from: Alpha, to_premultiplied: bool) -> bool {
    let is_opaque = bitmap.is_opaque();
    match (from == Alpha::Premultiplied, to_premultiplied) {
        (false, true) if !is_opaque => premultiply(bitmap.bytes_mut()),
        (true, false) if !is_opaque => *bitmap = bitmap.unpremultiplied(),
        _ => {}
    }
    is_opaque
}

/// What a decoder puts in the fourth channel.
#[derive(Clone, Copy, PartialEq)]
enum Alpha {
    Opaque,
    Straight,
    Premultiplied,
}

/// Fills a transparent bitmap of the file's size. After an error, what it has filled is kept.
type Read<'a> = Box<dyn FnOnce(&mut Bitmap) -> Result<(), DecodeError> + 'a>;

/// A file whose header has been read.
struct Reader<'a> {
    media_type: &'static str,
    codec: &'static str,
    /// As stored, before `orientation`.
    size: PixelSize,
    alpha: Alpha,
    orientation: Orientation,
    profile: Option<Profile>,
    /// Whether a read that succeeds is sure to have written every pixel.
    writes_all: bool,
    keeps_ratio: bool,
    vector: Option<NaturalSize>,
    read: Read<'a>,
}

impl<'a> Reader<'a> {
    fn new(
        (media_type, codec): (&'static str, &'static str),
        size: PixelSize,
        alpha: Alpha,
        read: impl FnOnce(&mut Bitmap) -> Result<(), DecodeError> + 'a,
    ) -> Self {
        let (orientation, read) = (Orientation::UPRIGHT, Box::new(read));
        Self {
            media_type,
            codec,
            size,
            alpha,
            orientation,
            profile: None,
            writes_all: false,
            keeps_ratio: false,
            vector: None,
            read,
        }
    }
}

/// The signatures are those of <https://mimesniff.spec.whatwg.org/#matching-an-image-type-pattern>.
fn open(file: &[u8], options: DecodeOptions) -> Result<Reader<'_>, DecodeError> {
    let reader = guarded(|| match file {
        [0xff, 0xd8, 0xff, ..] if jpeg_thirds::is_in_thirds(file) => jpeg_thirds::open(file),
        [0xff, 0xd8, 0xff, ..] => jpeg::open(file, options.applies_profile),
        [0x89, b'P', b'N', b'G', ..] => png::open(file),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
            webp::open(file, options)
        }
        [b'G', b'I', b'F', b'8', ..] => gif::open(file),
        [b'B', b'M', ..] => bmp::open(file),
        [0, 0, 1 | 2, 0, ..] => ico::open(file),
        _ => svg::open(file, options.fonts),
    })?;
    // An SVG with a side of 0 is sound, although it has no pixels.
    let least = u32::from(reader.vector.is_some());
    let PixelSize { width, height } = reader.size;
    require_drawable(PixelSize::new(width.max(least), height.max(least))).map(|()| reader)
}

fn require_drawable(size: PixelSize) -> Result<(), DecodeError> {
    if size.is_drawable() { Ok(()) } else { Err(DecodeError::BadSize(size)) }
}

/// A file is page input, so a fault that it finds in a codec must cost no more than that file.
fn guarded<T>(work: impl FnOnce() -> Result<T, DecodeError>) -> Result<T, DecodeError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(broken("file", "its codec failed")))
}

/// The little-endian number in the `length` bytes at `offset`.
fn little_endian(bytes: &[u8], offset: usize, length: usize) -> Option<u32> {
    let bytes = bytes.get(offset..)?.get(..length)?;
    Some(bytes.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte)))
}

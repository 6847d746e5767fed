//! `encoded = true`: the picture is served at each point's size, in each variant's format.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use browserlab_protocol::UnknownName;
use browserlab_raster::{Encoding, ImageHeader, PixelSize, decode_image};
use serde_json::Value;

use crate::experiment::check::Checked;
use crate::results::Params;
use crate::{AtomicFile, Error, Experiment, Picture, photograph, text};

/// The parameter that gives the picture's longer side.
pub(crate) const SIDE: &str = "side";
/// The metric for the size of the file that a variant was served.
pub(crate) const FILE_SIZE: &str = "size.file";
const MAX_WEBP_SIDE: u32 = 16_383;
const FORMATS: [&str; 5] = ["jpeg", "png", "webp", "bmp", "original"];

/// What a variant's `format` and `quality` ask for. `None` is the user's file as it is.
pub(crate) fn encoding_of(params: &Params) -> Checked<Option<Encoding>> {
    let in_range = |value: &Value| value.as_u64().filter(|quality| (1..=100).contains(quality));
    let quality =
        params.get("quality").map(|value| in_range(value).ok_or("`quality` must be from 1 to 100"));
    let quality = quality.transpose()?.map(|quality| quality as u8);
    Ok(Some(match &*text::plain(params.get("format").ok_or("it needs the parameter `format`")?) {
        "jpeg" => Encoding::Jpeg(quality.unwrap_or(100)),
        "png" => Encoding::Png,
        "webp" => quality.map_or(Encoding::LosslessWebp, Encoding::Webp),
        "bmp" => Encoding::Bmp,
        "original" => return Ok(None),
        other => return Err(UnknownName::new("format", other, FORMATS).to_string()),
    }))
}

/// The size of the generated picture at `point`.
pub(crate) fn size_at(point: &Params) -> Checked<PixelSize> {
    let side = point.get(SIDE).and_then(Value::as_u64).and_then(|side| u32::try_from(side).ok());
    let size = side.map(|side| PixelSize::new(side, side)).filter(|size| size.is_drawable());
    size.ok_or(format!("`encoded` needs the parameter `{SIDE}`, from 1 to 16384"))
}

/// `experiment` as it runs on the user's picture: at that picture's own size, in the formats that
/// can hold it, and without the claims, which are about a photograph.
pub(crate) fn fit_to(experiment: &Experiment, picture: &Picture) -> Result<Experiment, Error> {
    let (mut experiment, bitmap) =
        (experiment.clone(), decode_image(&picture.file).map_err(Error::bad_input)?);
    let spec = &mut experiment.spec;
    if ImageHeader::read(&picture.file).is_ok_and(|header| header.media_type == "image/svg+xml") {
        return Err(Error::bad_input(
            "an SVG has no pixels of its own to encode; export it as a PNG at the size that you show it",
        ));
    }
    if bitmap.size().width.max(bitmap.size().height) > MAX_WEBP_SIDE {
        spec.variants.retain(|variant| {
            !matches!(
                encoding_of(&variant.params),
                Ok(Some(Encoding::Webp(_) | Encoding::LosslessWebp))
            )
        });
        spec.description += " WebP is left out, since it cannot hold a picture this large.";
    }
    spec.params.insert(SIDE.into(), bitmap.size().width.max(bitmap.size().height).into());
    (spec.claims, spec.published, spec.full_above) = Default::default();
    if !bitmap.is_opaque() {
        spec.variants.retain(|variant| {
            !matches!(encoding_of(&variant.params), Ok(Some(Encoding::Jpeg(_) | Encoding::Bmp)))
        });
        spec.description +=
            " JPEG and BMP are left out, since they would lose this picture's transparency.";
    }
    Ok(experiment)
}

/// Makes the files of an experiment, and holds those of the point that is being measured.
pub(crate) struct Files<'a> {
    own: Option<&'a Picture>,
    held: Mutex<Option<Held>>,
}

struct Held {
    size: PixelSize,
    /// Straight RGBA.
    pixels: Vec<u8>,
    files: HashMap<Encoding, Arc<[u8]>>,
}

impl<'a> Files<'a> {
    /// Without a picture of the user's `own`, a photograph is generated at each size.
    pub(crate) fn new(own: Option<&'a Picture>) -> Self {
        Self { own, held: Mutex::default() }
    }

    /// The file for a page whose query has a point's and a variant's parameters.
    pub(crate) fn get(&self, query: &Params) -> Result<Arc<[u8]>, Error> {
        let Some(encoding) = encoding_of(query).map_err(Error::BadInput)? else {
            let own = self.own.map(|picture| picture.file.clone());
            return own.ok_or_else(|| Error::bad_input("the format `original` needs --image"));
        };
        let mut slot = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        let held = match slot.take() {
            Some(held) if self.own.is_some() || size_at(query) == Ok(held.size) => {
                slot.insert(held)
            }
            _ => slot.insert(self.make_pixels(query)?),
        };
        if !held.files.contains_key(&encoding) {
            // The user's picture is not ours to leave copies of, and a BMP is quicker made than read.
            let is_cached = self.own.is_none() && encoding != Encoding::Bmp;
            let file =
                held.encode(encoding, is_cached.then(|| held.cache_path(encoding)).flatten())?;
            held.files.insert(encoding, file.into());
        }
        Ok(held.files[&encoding].clone())
    }

    fn make_pixels(&self, query: &Params) -> Result<Held, Error> {
        let (size, pixels) = match self.own {
            Some(picture) => picture.straight_pixels()?,
            None => size_at(query)
                .map(|size| (size, photograph::generate(size)))
                .map_err(Error::BadInput)?,
        };
        Ok(Held { size, pixels, files: HashMap::new() })
    }
}

impl Held {
    /// The name follows from the pixels, so a changed generator never meets its old files.
    fn cache_path(&self, encoding: Encoding) -> Option<PathBuf> {
        let mut hasher = DefaultHasher::new();
        (&self.pixels, encoding).hash(&mut hasher);
        let extension = encoding.media_type().trim_start_matches("image/");
        let name = format!("{}-{:016x}.{extension}", self.size.width, hasher.finish());
        Some(directories::BaseDirs::new()?.cache_dir().join("browserlab/pictures").join(name))
    }

    fn encode(&self, encoding: Encoding, cache: Option<PathBuf>) -> Result<Vec<u8>, Error> {
        let is_sound = |file: &Vec<u8>| {
            ImageHeader::read(file).is_ok_and(|header| header.size == self.size)
                && decode_image(file).is_ok()
        };
        if let Some(file) =
            cache.as_ref().and_then(|path| std::fs::read(path).ok()).filter(is_sound)
        {
            return Ok(file);
        }
        let file = encoding.encode(&self.pixels, self.size).map_err(Error::bad_input)?;
        // A cache that cannot be written only costs the next run its time.
        let _ = cache.map(|path| AtomicFile::create(&path)?.write(|out| out.write_all(&file)));
        Ok(file)
    }
}

//! The variants that the findings of a built-in experiment speak of, where all would be too many.

type Names = &'static [&'static str];

/// If none of the variants in a list has run, the findings speak of all that have.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Highlights {
    /// Each is set against its baseline. The most telling comes first.
    pub(crate) against_baseline: Names,
    /// Each is set against its peer in Chromium.
    pub(crate) against_chromium: Names,
}

impl Highlights {
    pub(super) fn of_built_in(id: &str) -> Self {
        let (against_baseline, against_chromium): (Names, Names) = match id {
            "getimagedata" => {
                (&["hardware", "default-hardware"], &["default-software", "default-hardware"])
            }
            "async-readback" => (&["fence", "map"], &["blocking", "fence"]),
            "canvas-size" => (&["hardware"], &["default-software", "default-hardware"]),
            "image-decode" => (&["jpeg", "original"], &["webp", "bmp", "webp-80", "original"]),
            "off-thread-decode" => (
                &["bitmap-transfer", "script-transfer", "iframe-transfer"],
                &["main", "bitmap-transfer"],
            ),
            "texture-upload" => (&["canvas", "ImageBitmap"], &["array", "ImageBitmap"]),
            "text-texture" => (&["software-canvas", "svg"], &["software-canvas", "svg"]),
            "worker-canvas" => (&["worker", "worker-software"], &["worker", "worker-software"]),
            "page-load" => (&["3g", "edge"], &["3g", "edge"]),
            "webgl-contexts" => (&["medium", "busy-oldest"], &["busy-2014", "busy-oldest"]),
            "string-building" => (&["append"], &["append", "join"]),
            "profilers" => {
                (&["sampling", "spin-structural"], &["spin-sampling", "spin-structural"])
            }
            "remote-webgl" => (&["1024x768"], &["jagged", "polling"]),
            "gpu-compute" => (&["native"], &["native", "gpu"]),
            _ => (&[], &[]),
        };
        Self { against_baseline, against_chromium }
    }
}

#[cfg(test)]
mod tests {
    use crate::Experiment;

    #[test]
    fn every_highlight_names_a_variant() {
        for experiment in Experiment::built_in() {
            let (highlights, variants) = (experiment.highlights, &experiment.spec.variants);
            for name in [highlights.against_baseline, highlights.against_chromium].concat() {
                let is_known = variants.iter().any(|variant| variant.name == name);
                assert!(is_known, "{} has no `{name}`", experiment.id());
            }
        }
    }
}

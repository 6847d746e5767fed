//! The kinds of experiment: what each measures, and what only it needs.

use browserlab_raster::PixelSize;
use browserlab_trace::chromium_counterparts;
use browserlab_trace::events::{Commit, Flush};

use super::spec::{Illustration, Measure};
use crate::encoded::FILE_SIZE;
use crate::measure::LONGEST_GAP;
use crate::results::{PEAK_MEMORY, TOTAL_PSS};

#[derive(Debug, Clone)]
pub(crate) enum ExperimentKind {
    /// The page logs the figure.
    Samples {
        /// The name and the unit of each further figure that the page logs.
        figures: Vec<(String, String)>,
        /// Functions whose shares of a profile are reported.
        functions: Vec<String>,
        setup: Setup,
    },
    /// The page logs the time to decode a picture, which it is served at each point's `side` and
    /// in each variant's `format`. The analysis adds the time to download that.
    Decodes { server: bool },
    /// The time in spans of the trace, per call.
    Spans { spans: Spans, setup: Setup },
    /// The frames that are shown in a second, counted in the trace.
    Frames { setup: Setup },
    /// The time from the request for the page to a screenshot.
    Load { setup: Setup },
    /// The time from starting the browser to a screenshot. The page is a plain file.
    Launch { illustration: Option<Illustration> },
}

/// What the lab prepares before it runs the page.
#[derive(Debug, Clone)]
pub(crate) struct Setup {
    /// The size of a JPEG to generate.
    pub(crate) picture: Option<PixelSize>,
    /// Give each process a render server of its own.
    pub(crate) server: bool,
    pub(crate) illustration: Option<Illustration>,
}

/// What is read from the trace.
#[derive(Debug, Clone)]
pub(crate) struct Spans {
    /// The spans whose time is the figure. There is at least one.
    pub(crate) timed: Vec<String>,
    /// Further spans, of which the time, the number and the bytes are reported.
    pub(crate) details: Vec<String>,
    /// Spans of which the longest is reported, or as `SPAN.ARGUMENT`, the greatest argument.
    pub(crate) peaks: Vec<String>,
}

impl Spans {
    /// Whether Chromium's trace has all that is asked for.
    pub(crate) fn are_in_chromium(&self) -> bool {
        // Chromium plays a software canvas's drawing inside its commit.
        let has_commit = self.timed.iter().any(|name| name == Commit::NAME);
        let is_there = |name: &String| {
            chromium_counterparts(name).is_some() || (has_commit && name == Flush::NAME)
        };
        self.peaks.is_empty() && self.timed.iter().chain(&self.details).all(is_there)
    }
}

impl ExperimentKind {
    pub(crate) fn measure(&self) -> Measure {
        match self {
            Self::Samples { .. } | Self::Decodes { .. } => Measure::Samples,
            Self::Spans { .. } => Measure::Spans,
            Self::Frames { .. } => Measure::Frames,
            Self::Load { .. } => Measure::Load,
            Self::Launch { .. } => Measure::Launch,
        }
    }

    fn setup(&self) -> Option<&Setup> {
        match self {
            Self::Samples { setup, .. }
            | Self::Spans { setup, .. }
            | Self::Frames { setup }
            | Self::Load { setup } => Some(setup),
            Self::Decodes { .. } | Self::Launch { .. } => None,
        }
    }

    pub(crate) fn picture(&self) -> Option<PixelSize> {
        self.setup()?.picture
    }

    pub(crate) fn has_server(&self) -> bool {
        match self {
            Self::Decodes { server } => *server,
            _ => self.setup().is_some_and(|setup| setup.server),
        }
    }

    pub(crate) fn illustration(&self) -> Option<&Illustration> {
        match self {
            Self::Launch { illustration } => illustration.as_ref(),
            _ => self.setup()?.illustration.as_ref(),
        }
    }

    pub(crate) fn figures(&self) -> &[(String, String)] {
        match self {
            Self::Samples { figures, .. } => figures,
            _ => &[],
        }
    }

    /// The metrics beside the experiment's own that a claim may name.
    pub(super) fn details(&self) -> Vec<String> {
        let mut metrics = Vec::new();
        match self {
            Self::Samples { figures, functions, .. } => {
                metrics.push(PEAK_MEMORY.into());
                metrics.extend(figures.iter().map(|(name, _)| format!("figure.{name}")));
                for name in functions {
                    metrics.extend([format!("exclusive.{name}"), format!("inclusive.{name}")]);
                }
                if !functions.is_empty() {
                    metrics.push("share.probes".into());
                }
            }
            Self::Decodes { .. } => {
                let names = [PEAK_MEMORY, FILE_SIZE, "span.DecodePixels", "share.overhead"];
                metrics.extend(names.map(String::from));
            }
            Self::Spans { spans, .. } => {
                metrics.extend(spans.timed.iter().map(|name| format!("span.{name}")));
                for name in &spans.details {
                    metrics.extend(["span", "count", "bytes"].map(|what| format!("{what}.{name}")));
                }
                metrics.push(PEAK_MEMORY.into());
                metrics.extend(spans.peaks.iter().map(|name| format!("peak.{name}")));
            }
            Self::Frames { .. } => {
                metrics.extend([PEAK_MEMORY, "count.DrawFrame", LONGEST_GAP].map(String::from));
            }
            Self::Load { .. } => {
                metrics.extend([PEAK_MEMORY, "bytes.loaded", "count.DrawFrame"].map(String::from));
            }
            Self::Launch { .. } => metrics.push(TOTAL_PSS.into()),
        }
        metrics
    }
}

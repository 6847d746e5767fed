use std::fmt;
use std::hint::black_box;
use std::time::Instant;

use browserlab_protocol::message::{Adapter, NoAdapter};
use browserlab_raster::Kernel;
use browserlab_session::Session;
use serde::{Deserialize, Serialize};

use crate::chromium::Browser;
use crate::stats;

/// What figures were measured on.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Machine {
    pub(crate) cpu: String,
    #[serde(default)]
    pub(crate) cores: usize,
    #[serde(default)]
    pub(crate) os: String,
    /// The kernel that `readback.convert=simd` uses.
    #[serde(default)]
    pub(crate) simd: String,
    pub(crate) adapter: Option<Adapter>,
    #[serde(skip)]
    pub(crate) no_adapter: Option<NoAdapter>,
    /// The other browser's version, if one was run.
    pub(crate) chromium: Option<String>,
    /// What its accelerated canvas drew with.
    pub(crate) chromium_adapter: Option<String>,
    /// False in a debug build, whose timings mean little.
    #[serde(default = "is_taken_as_optimized")]
    pub(crate) optimized: bool,
}

fn is_taken_as_optimized() -> bool {
    true
}

impl Machine {
    /// Looks at this machine, starting a GPU process to ask for its adapter.
    pub fn detect(session: &Session) -> Self {
        let adapter = session.adapter();
        let cpu_info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = cpu_info
            .lines()
            .find(|line| line.starts_with("model name"))
            .and_then(|line| line.split_once(':'));
        Self {
            cpu: model.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).into(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            os: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            simd: Kernel::fastest().name().into(),
            no_adapter: adapter.as_ref().err().cloned(),
            adapter: adapter.ok(),
            chromium: None,
            chromium_adapter: None,
            optimized: !cfg!(debug_assertions),
        }
    }

    /// Adds a Chromium that has run here.
    pub(crate) fn note(&mut self, browser: &Browser) {
        self.chromium = Some(browser.version.clone());
        self.chromium_adapter = browser.adapter.clone().or(self.chromium_adapter.take());
    }

    /// What the GPU process draws with, or why there is nothing.
    pub fn adapter(&self) -> Result<&Adapter, String> {
        let advice =
            || self.no_adapter.as_ref().map_or("no graphics adapter".into(), NoAdapter::to_string);
        self.adapter.as_ref().ok_or_else(advice)
    }

    /// How much a fixed piece of work varies in time here and now: the gap between the tenth and
    /// ninetieth percentiles of 50 tries, as a share of their median.
    pub fn measure_noise() -> f64 {
        let (from, mut to) = (vec![128; 4 << 20], vec![1; 4 << 20]);
        let time_once = |_| {
            let start = Instant::now();
            Kernel::SCALAR.unpremultiply(black_box(&from), black_box(&mut to));
            start.elapsed().as_secs_f64()
        };
        let mut times = Vec::from_iter((0..50).map(time_once));
        times.sort_by(f64::total_cmp);
        (times[44] - times[5]) / stats::median(&times)
    }

    /// Its facts, each with a heading.
    pub(crate) fn facts(&self) -> Vec<(&'static str, String)> {
        let adapter = match (&self.adapter, &self.no_adapter) {
            (Some(adapter), _) if adapter.software => {
                format!("{adapter}: it runs on the CPU, so no bus is crossed")
            }
            (Some(adapter), _) => adapter.to_string(),
            (None, advice) => advice.as_ref().map(NoAdapter::to_string).unwrap_or_default(),
        };
        let mut facts = vec![
            (
                "Processor",
                format!(
                    "{}, {} cores, {} conversion, {}",
                    self.cpu, self.cores, self.simd, self.os
                ),
            ),
            ("Adapter", adapter),
        ];
        if let Some(version) = &self.chromium {
            let adapter =
                self.chromium_adapter.as_ref().map(|adapter| format!(", accelerated on {adapter}"));
            facts.push(("Chromium", format!("{version}{}", adapter.unwrap_or_default())));
        }
        if !self.optimized {
            facts.push(("Build", "debug, so its timings mean little; build with --release".into()));
        }
        facts
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.facts().iter().try_for_each(|(heading, fact)| writeln!(f, "{heading:<10} {fact}"))
    }
}

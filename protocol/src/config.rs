//! The settings and the presets.

use std::str::FromStr;

use crate::UnknownName;
use crate::setting::{SettingValue, choices, settings};

settings! {
    /// Draw with tiny-skia in the renderer, or with wgpu in the GPU process.
    "render.path" => render_path: RenderPath = RenderPath::Software,
    /// The side of a tile on the hardware path, in pixels (16 to 4096).
    "tiles.size" => tiles_size: u32 = 256,
    /// Raster tiles on worker threads and upload them, or have wgpu draw them.
    "tiles.raster" => tiles_raster: TileRaster = TileRaster::Cpu,
    /// Tiles may hold this many MiB. The farthest go first, and visible ones never.
    "tiles.budget_mib" => tiles_budget_mib: u32 = 64,
    /// Tiles up to this many pixels from the viewport are rastered in idle time (at most 3000).
    "tiles.prepaint_px" => tiles_prepaint_px: u32 = 3000,
    /// On the hardware path, whether a 2D canvas may live on the GPU at all.
    "canvas.accelerate" => canvas_accelerate: bool = true,
    /// A canvas with fewer pixels than this stays in software.
    "canvas.min_accelerated_pixels" => canvas_min_accelerated_pixels: u32 = 0,
    /// A GPU canvas moves to software after this many reads (0: never).
    "canvas.readbacks_before_fallback" => canvas_readbacks_before_fallback: u32 = 2,
    /// Obey willReadFrequently: true is always software, false never falls back.
    "canvas.honor_will_read_frequently" => canvas_honor_will_read_frequently: bool = true,
    /// Un-premultiply with vector instructions, or one channel at a time on one thread.
    "readback.convert" => readback_convert: Convert = Convert::Simd,
    /// Reuse the memory of dropped ImageData, or map new pages for every read.
    "readback.buffers" => readback_buffers: Buffers = Buffers::Pooled,
    /// Share a large SIMD conversion among all cores.
    "readback.threads" => readback_threads: bool = true,
    /// Allocate and convert while the GPU process fetches the next strip, instead of taking turns.
    "readback.overlap" => readback_overlap: bool = true,
    /// A GPU read is cut into strips of at most this many KiB (one row to 16384).
    "readback.strip_kib" => readback_strip_kib: u32 = 4096,
    /// Delay each load as this kind of link would.
    "network.profile" => network_profile: NetworkProfile = NetworkProfile::None,
    /// With a virtual clock, timers, frames, Date and Math.random are the same in every run.
    "clock" => clock: ClockKind = ClockKind::Real,
    /// A page is stopped when its processes hold more than this many MiB (0: no cap).
    "limits.memory_mib" => limits_memory_mib: u32 = 4096,
}

choices! {
    /// Where drawing happens.
    RenderPath {
        /// On the CPU, in the renderer.
        Software = "software",
        /// On the GPU, in the GPU process.
        Hardware = "hardware",
    }
}

choices! {
    /// Who turns a tile's drawing into pixels.
    TileRaster {
        /// Worker threads of the renderer.
        Cpu = "cpu",
        /// The GPU process.
        Gpu = "gpu",
    }
}

choices! {
    /// How pixels are un-premultiplied.
    Convert {
        /// With the widest vectors that the processor has.
        Simd = "simd",
        /// One channel at a time.
        Scalar = "scalar",
    }
}

choices! {
    /// Where the memory of a large buffer comes from.
    Buffers {
        /// From a buffer that was dropped earlier, if there is one.
        Pooled = "pooled",
        /// From the operating system.
        Fresh = "fresh",
    }
}

choices! {
    /// The link that a page's resources come over.
    NetworkProfile {
        /// No delay.
        None = "none",
        /// 2 ms and 30 Mbit/s.
        Wifi = "wifi",
        /// 100 ms and 750 kbit/s.
        ThreeG = "3g",
        /// 300 ms and 200 kbit/s.
        Edge = "edge",
    }
}

choices! {
    /// The time that a page sees.
    ClockKind {
        /// The system's.
        Real = "real",
        /// One that moves only as the page runs, and skips every wait.
        Virtual = "virtual",
    }
}

choices! {
    /// A named set of settings.
    Preset {
        /// Today's Chrome's policies and our fastest code.
        Default = "default",
        /// Today's Chrome's policies and cost structure.
        ChromeCurrent = "chrome-current",
        /// The policies and cost structure of Chrome in 2014.
        Chrome2014 = "chrome-2014",
    }
}

impl Preset {
    /// Every preset.
    pub const ALL: &[Self] = &[Self::Default, Self::ChromeCurrent, Self::Chrome2014];

    /// Its settings.
    pub fn config(self) -> Config {
        let chrome = Config {
            readback_buffers: Buffers::Fresh,
            readback_threads: false,
            readback_overlap: false,
            ..Config::default()
        };
        match self {
            Self::Default => Config::default(),
            Self::ChromeCurrent => Config { tiles_raster: TileRaster::Gpu, ..chrome },
            Self::Chrome2014 => Config {
                canvas_min_accelerated_pixels: 257 * 256,
                canvas_readbacks_before_fallback: 0,
                canvas_honor_will_read_frequently: false,
                readback_convert: Convert::Scalar,
                ..chrome
            },
        }
    }
}

impl FromStr for Preset {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        Self::parse(&name.trim().to_ascii_lowercase())
            .ok_or_else(|| UnknownName::new("preset", name, Self::CHOICES))
    }
}

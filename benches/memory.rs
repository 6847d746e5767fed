//! Peak memory of long readback loops, each in one page: the sum of the peak resident sizes of
//! the renderer and the GPU process, and of this process, which plays the browser.
//! As in the experiments, the picture itself is not on show.

use browserlab_protocol::{Preset, RenderPath};
use browserlab_raster::{PixelSize, encode_jpeg};
use browserlab_session::{Options, Page, Session};

const SWEEP: &str =
    "[100, 122, 150, 184, 225, 276, 337, 413, 506, 620, 759, 930, 1139, 1395, 1709, 2093,
    2563, 3139, 3844, 4708, 5767, 7062].map((side) => [side, side])";

fn page(sizes: &str, reads: u32, picture: PixelSize) -> Page {
    let html = format!(
        "<img src=picture hidden><script>onload = () => {{
            for (const [width, height] of {sizes}) {{
                const canvas = Object.assign(document.createElement('canvas'), {{ width, height }});
                const context = canvas.getContext('2d', {{ willReadFrequently: false }});
                context.drawImage(document.querySelector('img'), 0, 0, width, height);
                for (let i = 0; i < {reads}; i++) context.getImageData(0, 0, width, height);
            }}
        }}</script>"
    );
    let jpeg = encode_jpeg(&vec![0; picture.bytes()], picture, 80).unwrap();
    Page::from_memory("memory.html", html.as_bytes()).with_file("picture", jpeg)
}

fn own_peak() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("this benchmark needs Linux");
    status
        .split_once("VmHWM:")
        .unwrap()
        .1
        .split_whitespace()
        .next()
        .unwrap()
        .parse::<u64>()
        .unwrap()
        * 1024
}

fn main() {
    let session = Session::new(env!("CARGO_BIN_EXE_browserlab"));
    println!("Adapter: {}", session.adapter().unwrap_or_else(|advice| panic!("{advice}")));
    for (name, page) in [
        ("1,000 reads of 1000x800", page("[[1000, 800]]", 1000, PixelSize::new(3000, 2400))),
        ("5 reads of each of 22 sizes", page(SWEEP, 5, PixelSize::new(3264, 3264))),
    ] {
        for preset in [Preset::Default, Preset::Chrome2014] {
            for path in [RenderPath::Software, RenderPath::Hardware] {
                let mut options = Options { config: preset.config(), ..Options::default() };
                options.config.render_path = path;
                let recording = session.run(&page, &options, |_| {}).unwrap();
                assert!(recording.outcome.is_ok() && recording.uncaught == 0, "{recording:?}");
                let [page, browser] =
                    [recording.peak_memory.unwrap(), own_peak()].map(|bytes| bytes / 1_000_000);
                println!(
                    "{name:<28} {preset:<12} {path:<9} measured {:>4} MB ({page} + {browser})",
                    page + browser
                );
            }
        }
    }
}

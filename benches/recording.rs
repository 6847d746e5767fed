//! The lab's own memory while its timeline follows a busy page for ten minutes.

use std::time::{Duration, Instant};

use browserlab_lab_ui::{Lab, Setup};
use browserlab_scenarios::Overrides;
use browserlab_session::{Session, proportional_memory};
use egui::{Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

const MINUTES: u64 = 10;
/// Some 100 spans, a console line and a new picture in each frame.
const PAGE: &str = "<canvas></canvas><p></p><script>
    const context = document.querySelector('canvas').getContext('2d');
    requestAnimationFrame(function step(time) {
        for (let read = 0; read < 20; read++) context.getImageData(0, 0, 8, 8);
        console.log(document.querySelector('p').textContent = time);
        requestAnimationFrame(step);
    })</script>";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let page = tempfile::Builder::new().suffix(".html").tempfile()?;
    std::fs::write(&page, PAGE)?;
    let mut setup = Setup::new(Session::new(env!("CARGO_BIN_EXE_browserlab")));
    (setup.target, setup.state_file) = (Some(page.path().into()), None);
    setup.overrides = Overrides::new(None, [("render.path", "software")])?;
    let mut lab = None;
    let mut window = Harness::builder().with_size([1280.0, 720.0]).build_ui(|ui| {
        lab.get_or_insert_with(|| Lab::new(setup.clone(), ui.ctx()).expect("the page opens"))
            .show(ui);
    });
    window.key_press_modifiers(Modifiers::COMMAND, Key::Num4);

    println!(
        "Measured: the lab's highest PSS in each minute, and what its timeline says at the end of it"
    );
    for minute in 1..=MINUTES {
        let (started, mut peak) = (Instant::now(), 0);
        while started.elapsed() < Duration::from_secs(60) {
            window.step();
            peak = peak.max(proportional_memory(std::process::id()).unwrap_or(0));
            std::thread::sleep(Duration::from_millis(50));
        }
        let says = |text| {
            window.query_by_label_contains(text).and_then(|node| node.value()).unwrap_or_default()
        };
        println!(
            "{minute:>3} {:>5} MB  {}. {}",
            peak / 1_000_000,
            says("Events: "),
            says("were dropped")
        );
    }
    Ok(())
}

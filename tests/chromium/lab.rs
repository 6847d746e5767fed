//! `lab --engine chromium`.

use std::time::{Duration, Instant};

use browserlab_lab_ui::{Lab, Setup};
use browserlab_session::Session;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use crate::folder::{BINARY, Folder};

#[test]
fn the_timeline_shows_a_page_that_ran_in_chromium_with_its_findings() {
    let page = "<p id=p>x</p><script>\nfor (let i = 0; i < 9; i++) p.style.width = p.offsetWidth - 1 + 'px'</script>";
    let folder = Folder::with(&[("p.html", page)]);
    let mut setup = Setup::new(Session::new(BINARY));
    (setup.target, setup.state_file, setup.opens_in_chromium) =
        (Some(folder.path("p.html")), None, true);
    let show = move |ui: &mut egui::Ui, lab: &mut Option<Lab>| {
        lab.get_or_insert_with(|| Lab::new(setup.clone(), ui.ctx()).unwrap()).show(ui);
    };
    let (mut window, started) =
        (Harness::builder().with_size([1280.0, 720.0]).build_ui_state(show, None), Instant::now());
    while window.query_by_label("Close p.html in Chromium").is_none() {
        assert!(started.elapsed() < Duration::from_secs(180), "{:?}", window.root());
        std::thread::sleep(Duration::from_millis(100));
        window.step();
    }
    assert!(window.query_by_label_contains("p.html:2:47: 9 layouts were forced").is_some());
}

use std::time::Duration;

use egui::{Key, Modifiers};

use super::{Window, setup};
use crate::support::{Finished, Folder};

#[test]
fn with_no_display_it_says_so_and_points_to_bench() {
    let folder = Folder::with(&[
        ("page.html", ""),
        ("other.json", "{}"),
        ("cut.json", "{\"traceEvents\": [{"),
        ("newer.json", "{\"format\": 2, \"experiments\": []}"),
        ("empty/notes.txt", ""),
    ]);
    let run = |arguments: &[&str]| {
        let mut command = std::process::Command::new(crate::support::BINARY);
        command
            .args(arguments)
            .current_dir(folder.path(""))
            .env("XDG_CONFIG_HOME", folder.path("config"));
        Finished::from(
            command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap(),
        )
    };
    run(&[]).expect(2, "there is no display").expect(2, "`browserlab bench`");
    for (target, message) in [
        ("page.html", "there is no display"),
        ("pgae.html", "did you mean `page.html`?"),
        ("size-clif", "did you mean `size-cliff`?"),
        ("other.json", "neither a trace"),
        ("cut.json", "not JSON"),
        ("newer.json", "its format is 2"),
        ("empty", "no lesson"),
    ] {
        run(&["lab", target]).expect(2, message);
    }
    assert!(!folder.path("config").exists());
}

#[test]
fn no_view_repaints_once_nothing_is_running() {
    let mut window = Window::new(setup(None));
    window.wait_for("ms blocked");
    window.click("Pause");
    for (key, text) in [
        (Key::Num1, "Resume"),
        (Key::Num2, "Last frame: "),
        (Key::Num3, "#document: root"),
        (Key::Num4, "Timeline of"),
        (Key::Num5, "No results yet"),
        (Key::Num6, "Nothing measured yet"),
        (Key::Num7, "Add a folder"),
    ] {
        window.press(Modifiers::COMMAND, key);
        window.wait_for(text);
        // A view that kept asking would never get through this wait, which outlasts a ping.
        window.wait_until("rest", |window| {
            let is_wanted = || window.0.ctx.has_requested_repaint();
            !is_wanted() && {
                std::thread::sleep(Duration::from_millis(700));
                !is_wanted()
            }
        });
    }
}

#[test]
fn size_theme_overlays_and_unsaved_edits_are_remembered() {
    let folder = Folder::with(&[("page.html", "<p>Old")]);
    let mut setup = setup(Some(folder.path("page.html")));
    setup.state_file = Some(folder.path("config/lab.json"));
    let mut window = Window::new(setup.clone());
    window.click("Light theme");
    window.click("Tile grid");
    window.fill("Source code", "<p>Unsaved");
    window.0.set_size([1000.0, 640.0].into()).step();
    drop(window);
    let state = folder.json("config/lab.json");
    assert_eq!(
        (&state["format"], &state["window"]["size"]),
        (&1.into(), &serde_json::json!([1000.0, 640.0]))
    );

    let mut window = Window::new(setup);
    window.wait_for("<p>Unsaved");
    assert!(window.is_selected("Tile grid") && window.find("Dark theme").is_some());
    assert_eq!(folder.read("page.html"), "<p>Old");
}

#[test]
fn state_that_cannot_be_read_is_reported_and_left_alone() {
    for (content, cause) in [("{\"format\": 2}", "its format is 2"), ("{\"zoom\": ", "EOF")] {
        let (folder, mut setup) = (Folder::with(&[("lab.json", content)]), setup(None));
        setup.state_file = Some(folder.path("lab.json"));
        let mut window = Window::new(setup);
        window.wait_for(cause);
        window.click("Light theme");
        drop(window);
        assert_eq!(folder.read("lab.json"), content);
    }
}

#[test]
fn two_labs_keep_each_other_s_unsaved_edits() {
    let folder = Folder::with(&[("a.html", ""), ("b.html", "")]);
    let windows = ["a.html", "b.html"].map(|page| {
        let mut setup = setup(Some(folder.path(page)));
        setup.state_file = Some(folder.path("lab.json"));
        (page, Window::new(setup))
    });
    for (page, mut window) in windows {
        window.fill("Source code", page);
    }
    let state = folder.json("lab.json");
    let drafts = state["drafts"].as_object().unwrap().values().map(|draft| &draft["text"]);
    assert_eq!(Vec::from_iter(drafts), ["a.html", "b.html"]);
}

#[test]
fn the_state_of_the_first_release_is_kept_whole() {
    let (folder, mut setup) = (crate::released::stored(), setup(None));
    let stored = folder.json("lab.json");
    setup.state_file = Some(folder.path("lab.json"));
    let mut window = Window::new(setup);
    window.click("Dark theme");
    drop(window);
    let saved = folder.json("lab.json");
    assert_eq!(saved["dark"], true);
    assert!(
        ["zoom", "overlays", "lesson_folders", "drafts"]
            .iter()
            .all(|key| saved[key] == stored[key])
    );
}

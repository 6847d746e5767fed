use browserlab_scenarios::{Lesson, Panel};

use super::{Window, setup};
use crate::support::Folder;

/// Goes through a built-in lesson with the first answer, and returns the answers that held.
fn take(id: &str) -> Vec<String> {
    let lesson = Lesson::built_in().into_iter().find(|lesson| lesson.id == id).unwrap();
    assert!(lesson.explanation.contains("Since 2014"));
    let mut window = Window::showing(id);
    for step in &lesson.steps {
        window.wait_for(match step.panel {
            Panel::Page => "Last frame: ",
            Panel::Inspector => "#document: root",
            Panel::Timeline => "Renderer: main thread",
            Panel::Heap => "New space holds",
            Panel::Contexts => "0 of 16 slots",
            Panel::Snapshots => "No snapshot yet",
            Panel::Profile => "The profiler is running",
            Panel::Classes => "#0 (empty)",
            _ => "Time blocked",
        });
        assert!(step.controls.iter().all(|key| window.text().contains(key)));
        window.click("Next step");
    }
    assert!(window.find("Run and check").is_none(), "the question comes first");
    window.click(lesson.answers().next().unwrap());
    window.click("Run and check");
    window.wait_for("Since 2014");
    let text = window.text();
    assert_eq!(text.matches("; the claim needs").count(), lesson.answers().count());
    assert!(!text.contains("not measured"), "{text}");
    text.split("Holds:\n").skip(1).map(|rest| rest.lines().next().unwrap().into()).collect()
}

#[test]
fn all_the_built_in_lessons_are_taken_here() {
    let ids = Vec::from_iter(Lesson::built_in().into_iter().map(|lesson| lesson.id));
    assert_eq!(
        ids,
        [
            "html-to-pixels",
            "layers-and-tiles",
            "gpu-readback",
            "size-cliff",
            "load-time",
            "decode-drop",
            "texture-routes",
            "text-on-webgl",
            "scavenger",
            "mark-and-compact",
            "seventeenth-context",
            "finding-a-leak",
            "stale-pointer",
            "shapes",
            "sampling-or-instrumenting",
            "long-string",
            "one-frame-in-flight",
            "lazy-vectors",
        ]
    );
}

#[test]
fn html_to_pixels() {
    assert_eq!(take("html-to-pixels"), ["None (your answer)"]);
}

#[test]
fn the_lessons_on_moving_data() {
    assert_eq!(take("one-frame-in-flight"), ["Far fewer, at any quality"]);
    assert_eq!(take("lazy-vectors"), ["Once"]);
}

#[test]
fn text_on_webgl() {
    assert_eq!(take("text-on-webgl"), ["One"]);
}

#[test]
fn layers_and_tiles() {
    assert_eq!(take("layers-and-tiles"), ["None"]);
}

#[test]
fn the_lessons_on_the_heap() {
    assert_eq!(take("scavenger"), ["About as many (your answer)"]);
    assert_eq!(take("mark-and-compact"), ["Yes: most of them slide down"]);
    assert_eq!(take("finding-a-leak"), ["Much larger: every dialog is left"]);
    assert_eq!(take("stale-pointer"), ["Nearly all that were made so far"]);
}

#[test]
fn seventeenth_context() {
    assert_eq!(take("seventeenth-context"), ["All but 16"]);
}

// Which answer holds in these is a matter of timing, but never more than one can.

#[test]
fn gpu_readback() {
    assert!(take("gpu-readback").len() <= 1);
}

#[test]
fn texture_routes() {
    assert!(take("texture-routes").len() <= 1);
}

#[test]
fn size_cliff() {
    assert!(take("size-cliff").len() <= 1);
}

#[test]
fn load_time() {
    assert!(take("load-time").len() <= 1);
}

#[test]
fn decode_drop() {
    assert!(take("decode-drop").len() <= 1);
}

#[test]
fn the_lessons_on_script() {
    for id in ["shapes", "sampling-or-instrumenting", "long-string"] {
        assert!(take(id).len() <= 1);
    }
}

/// The files of the example in the manual.
fn example() -> [String; 2] {
    let manual = std::fs::read_to_string(crate::support::repository("docs/lessons.md")).unwrap();
    ["```toml\n", "```html\n"]
        .map(|fence| manual.split(fence).nth(1).unwrap().split("```").next().unwrap().into())
}

#[test]
fn a_teacher_s_folder_is_listed_with_its_mistakes_and_remembered() {
    let [toml, html] = example();
    let folder = Folder::with(&[
        ("mine/boxes.html", &html),
        ("mine/typo.toml", &toml.replace("controls", "contrls")),
        ("mine/setting.toml", &toml.replace("tiles.size", "tile.size")),
        ("mine/newer.toml", &toml.replace("format = 1", "format = 2")),
    ]);
    let utf16 = "\u{feff}"
        .encode_utf16()
        .chain(toml.replace('\n', "\r\n").encode_utf16().collect::<Vec<_>>());
    folder.write("mine/Leçon 1.TOML", Vec::from_iter(utf16.flat_map(u16::to_le_bytes)));
    let mut setup = setup(None);
    setup.state_file = Some(folder.path("state.json"));
    let mut window = Window::new(setup.clone());
    window.click("Lessons");
    window.choose_path("Add a folder of lessons...", &folder.path("mine"));
    for mistake in ["did you mean `controls`?", "did you mean tiles.size?", "its format is 2"] {
        window.wait_for(mistake);
    }
    drop(window);

    let mut window = Window::new(setup);
    window.click("Lessons");
    window.click("1. One box, one tile");
    window.click("Next step");
    window.click("All of them");
    window.click("Run and check");
    window.wait_for("The run says otherwise");
    window.wait_for("Holds:\nOne");
}

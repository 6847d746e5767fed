use super::Window;
use crate::support::Folder;

const PAGE: &str = "<body style='margin: 0'><div id=plain style='height: 100px; background: #f00'></div>
    <div id=lifted style='height: 100px; background: #00f; will-change: transform'></div><p hidden>Unseen</p>";

fn inspecting(folder: &Folder) -> Window {
    let mut window = Window::showing(folder.path("page.html"));
    window.click("Inspector");
    window.wait_for("div#lifted: will-change");
    window
}

#[test]
fn one_selection_runs_through_the_page_and_all_four_stages() {
    let folder = Folder::with(&[("page.html", PAGE)]);
    let mut window = inspecting(&folder);
    let plain = ["<div id=\"plain\"", "block div#plain", "#document: root", "#ff0000"];
    let lifted = ["<div id=\"lifted\"", "block div#lifted", "div#lifted: will-change", "#0000ff"];
    let selected =
        |window: &Window| [plain, lifted].map(|names| names.map(|name| window.is_selected(name)));

    window.click_page([20.0, 20.0]);
    window.wait_until("the picked node", |window| selected(window) == [[true; 4], [false; 4]]);
    window.click("div#lifted: will-change");
    assert_eq!(selected(&window), [[false; 4], [true; 4]]);
    window.click("<p hidden=\"\">");
    assert_eq!(window.text().matches("goes with the selection").count(), 3);
}

#[test]
fn stepping_selects_the_item_that_was_drawn_last() {
    let folder = Folder::with(&[("page.html", PAGE)]);
    let mut window = inspecting(&folder);
    window.click("Start");
    window.wait_for("0 of 3 items are drawn");
    window.click("Next");
    window.wait_for("1 of 3 items are drawn");
    assert!(window.is_selected("#ff0000") && window.is_selected("block div#plain"));
    window.click("Back to live");
    window.wait_for("All 3 items in view are drawn");
}

use super::Window;
use crate::support::Folder;

/// The view reloads `page`, and shows its heap even before its script has run. This waits for that.
fn memory_of(page: &str) -> (Window, Folder) {
    let folder =
        Folder::with(&[("p.html", &format!("{page}<script>console.log('has', 'run')</script>"))]);
    let mut window = Window::showing(folder.path("p.html"));
    window.click("Memory");
    window.wait_for("map space: ");
    window.click("Page");
    window.wait_for("has run");
    window.click("Memory");
    (window, folder)
}

#[test]
fn a_scavenge_can_be_stepped_through() {
    let (mut window, _folder) = memory_of("<script>var kept = [{}, {}]</script>");
    window.wait_for("code space: ");
    window.click("Step by step");
    window.click("Scavenge");
    window.wait_for("MinorGC: requested. It is about to begin.");
    window.click("Step");
    window.wait_for("is alive, so it is copied to semi-space B");
    window.click("Let the page go on");
    window.wait_for("Scavenges: 1");
    window.wait_for("semi-space A: 0 cells");
}

#[test]
fn the_slots_show_the_living_the_dead_and_the_lost() {
    let page = "<script>const make = () => document.createElement('canvas').getContext('webgl');
        var kept = [make(), make()]; (() => { for (let i = 0; i < 15; i++) make() })()</script>";
    let (mut window, _folder) = memory_of(page);
    window.click("WebGL contexts");
    for text in [
        "16 of 16 slots",
        "#1\nlost",
        "#2\nin use\nnext to be evicted",
        "#3\ndead, uncollected",
        "Drawing buffer: 300x150",
    ] {
        window.wait_for(text);
    }
    window.click("Major collection");
    window.wait_for("1 of 16 slots");
}

#[test]
fn two_snapshots_show_a_leak_and_what_holds_it() {
    let (mut window, folder) = memory_of("<script>class Leak {} const leaks = []</script>");
    window.click("Snapshots");
    window.click("Take a snapshot");
    window.wait_for("The sizes are boa's");
    window.click("Page");
    window.enter("Console input", "leaks.push(new Leak) + ' more'");
    window.wait_for("1 more");
    window.click("Memory");
    window.click("Take a snapshot");
    window.click("#2");
    window.click("Since the one before");
    window.fill("Constructor", "leak");
    window.click_row("Leak: 1, 0, +");
    window.wait_for("[0] in Array @");
    window.wait_for("leaks in (global variables)");
    window.choose_path("Save...", &folder.path("s.heapsnapshot"));
    window.wait_for("Saved ");
    assert!(folder.json("s.heapsnapshot")["strings"].as_array().unwrap().contains(&"Leak".into()));
}

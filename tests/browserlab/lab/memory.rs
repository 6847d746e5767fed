use super::Window;
use crate::support::Folder;

fn memory_of(folder: &Folder) -> Window {
    let mut window = Window::showing(folder.path("p.html"));
    window.click("Memory");
    window
}

#[test]
fn a_scavenge_can_be_stepped_through() {
    let folder = Folder::with(&[("p.html", "<script>var kept = [{}, {}]</script>")]);
    let mut window = memory_of(&folder);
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
    let folder = Folder::with(&[("p.html", page)]);
    let mut window = memory_of(&folder);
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
    let page = "<body style='height: 999px' onclick='leaks.push(new Leak); document.title = 1'><script>class Leak {} const leaks = []</script>";
    let folder = Folder::with(&[("p.html", page)]);
    let mut window = memory_of(&folder);
    window.click("Snapshots");
    window.click("Take a snapshot");
    window.wait_for("The sizes are boa's");
    window.click_page([20.0, 20.0]);
    window.wait_until("the leak", |window| window.find("Take a snapshot").is_some());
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

use egui::vec2;

use super::{Window, setup};

fn hops(window: &Window) -> Vec<String> {
    let text = window.text();
    let is_hop = |line: &&str| line.get(1..3) == Some(". ") && line.contains(" ms, ");
    let without_time = |line: &str| {
        format!("{}, {}", line.split(':').next().unwrap(), line.rsplit(", ").next().unwrap())
    };
    text.lines().filter(is_hop).map(without_time).collect()
}

#[test]
fn it_opens_on_the_three_routes_under_the_rules_of_2014() {
    let mut window = Window::new(setup(None));
    window.wait_for("The canvas is on the GPU");
    assert!(window.is_selected("Chrome's policies of 2014"));
    assert_eq!(
        hops(&window),
        [
            "1. Reclaim and allocate memory, 640 kB",
            "2. Convert the canvas's own pixels, 640 kB",
            "1. Ask, and hear back, no pixels",
            "2. Wait for the GPU's copy, 640 kB",
            "3. Copy again, 640 kB",
            "4. Reclaim and allocate memory, 640 kB",
            "5. Convert, 640 kB",
            "1. Ask, and go on, no pixels",
            "2. Travel, while script is free, 640 kB",
            "3. Look at the fence, no pixels",
            "4. Copy to the array, 640 kB",
        ]
    );
    window.click("Chrome's policies of today");
    window.wait_for("in software, because its readbacks reached 2");
    window.click("willReadFrequently");
    window.click("false");
    window.wait_for("The canvas is on the GPU");
}

#[test]
fn the_size_decides_at_the_threshold_and_says_why() {
    let mut window = Window::new(setup(None));
    window.wait_for("The canvas is on the GPU");
    window.drag(window.get("Canvas size:").rect().center(), vec2(-200.0, 0.0));
    window.wait_for("in software, because it has fewer than 65792 pixels");

    window.enter("Width", "256");
    window.enter("Height", "256");
    window.wait_for("262 kB");
    assert!(window.text().contains("Both 2D canvases are in software"));
    window.enter("Width", "257");
    window.wait_for("263 kB");
    assert!(window.text().contains("The canvas is on the GPU"));
}

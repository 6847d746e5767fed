use super::Window;
use crate::support::Folder;
use browserlab_protocol::Config;

/// Reports a figure that is known, so that the charts are.
fn experiment(figure: u32, rest: &str) -> Folder {
    let toml = format!(
        "title = 'Sums'\npage = 'page.html'\narea = ['n']\nprotocol = {{ processes = 3 }}\nvariants = [{{ name = 'only' }}]
        published = [{{ name = 'A book', value = 4, source = 'page 1' }}]\n{rest}"
    );
    let page = format!("<script>console.log('SAMPLE {figure}'); console.log('DONE')</script>");
    Folder::with(&[("sums.toml", &toml), ("page.html", &page)])
}

#[test]
fn a_run_is_drawn_exported_reopened_and_laid_under_another() {
    let [first, second] = [5, 7].map(|figure| experiment(figure, "params = { n = 1 }"));
    second.run("bench sums.toml --out out").expect(0, "report.html");
    let mut window = Window::showing(first.path("sums.toml"));
    window.wait_for("No results yet");
    window.click("Run");
    window.wait_for("only: 5.00 ms");
    window.wait_for("A book: 4.00 ms, published");
    window.wait_until("the end", |window| window.find("Cancel").is_none());
    window.choose_path("Export the report...", &first.path("out"));
    assert!(first.read("out/report.html").contains("Sums"));

    let mut window = Window::showing(first.path("out/results.json"));
    window.choose_path("Lay results over these...", &second.path("out"));
    window.wait_for("only (A): 5.00 ms\nonly (B): 7.00 ms");
    window.choose_path("Export the report...", &first.path("again"));
    for file in ["results.json", "results.csv", "report.html"] {
        assert_eq!(first.read(&format!("again/{file}")), first.read(&format!("out/{file}")));
    }
}

#[test]
fn a_sweep_fills_in_as_it_goes_and_a_cancelled_one_keeps_its_figures() {
    let folder = experiment(5, &format!("params = {{ n = {:?} }}", Vec::from_iter(1..=900)));
    let mut window = Window::showing(folder.path("sums.toml"));
    window.click("Run");
    window.wait_for("time against canvas area");
    assert!(window.find("Run").is_none());
    window.click("Cancel");
    window.wait_for("Cancelled");
    assert!(window.text().contains("time against canvas area") && window.find("Run").is_some());
}

#[test]
fn results_with_only_the_promised_fields_open() {
    let folder = Folder::with(&[(
        "results.json",
        r#"{ "format": 1, "machine": { "cpu": "Some CPU", "adapter": { "name": "x", "software": true } },
        "experiments": [{ "id": "mine", "claims": [{ "text": "It is quick", "verdict": "reproduced" }],
            "rows": [{ "params": { "side": 276 }, "variant": "hardware", "backend": "accelerated", "metric": "getImageData",
                       "unit": "ms", "kind": "measured", "median": 0.21, "ci95": [0.20, 0.23], "samples": [0.21] }] }] }"#,
    )]);
    let mut window = Window::showing(folder.path("results.json"));
    window.wait_for("hardware: 0.210 ms");
    window.wait_for("reproduced\nIt is quick");
}

#[test]
fn what_if_has_every_setting_and_measures_against_the_previous_ones() {
    let folder = Folder::with(&[("page.html", "<p>Text")]);
    let mut window = Window::showing(folder.path("page.html"));
    window.click("What if");
    let text = window.text();
    for setting in Config::SETTINGS.iter().filter(|one| !Config::CHROMIUM_ONLY.contains(&one.key)) {
        assert!(text.contains(setting.key) && text.contains(setting.help()), "{}", setting.key);
    }
    assert!(window.find("Measure").is_none());
    window.click("software");
    window.click("Measure");
    window.wait_for("On page.html: render.path from hardware to software");
    // Only the hardware path starts a GPU process, so that stage is there however long it took.
    window.wait_for("GPU start-up: ");
    window.click("Chrome's policies of 2014");
    window.wait_for("\ncanvas.min_accelerated_pixels from 0 to 65792");
}

#[test]
fn running_again_adds_to_the_evidence() {
    let folder = experiment(5, "params = { n = 1 }");
    let mut window = Window::showing(folder.path("sums.toml"));
    window.click("Run");
    window.click("Run again");
    window.wait_until("the end", |window| window.find("Run again").is_some());
    window.choose_path("Export the report...", &folder.path("out"));
    let row = &folder.json("out/results.json")["experiments"][0]["rows"][0];
    assert_eq!(row["samples"].as_array().unwrap().len(), 6);
}

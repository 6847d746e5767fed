//! The built-in experiments on loading and drawing, cut short. They assert counts and bytes.

use serde_json::Value;

use crate::bench::{rows, shortened};
use crate::support::{Folder, adapter, having};

fn medians(rows: &Value, variant: &str, metric: &str) -> Vec<f64> {
    let rows = having(rows, &[("variant", variant), ("metric", metric)]);
    rows.iter().map(|row| row["median"].as_f64().unwrap()).collect()
}

fn claims(folder: &Folder) -> Vec<Value> {
    folder.json("out/results.json")["experiments"][0]["claims"].as_array().unwrap().clone()
}

#[test]
fn tiles_counts_what_each_kind_of_change_rasters() {
    adapter();
    let folder = shortened("tiles", |toml| toml.replace("[64, 128, 256, 512, 1024]", "[64, 128]"));
    folder.run("bench e.toml --out out").expect(0, "");
    let rows = rows(&folder);
    assert_eq!(medians(&rows, "change", "count.UploadTile"), [1.0, 1.0]);
    let kilobytes = medians(&rows, "change", "bytes.UploadTile");
    assert_eq!(
        Vec::from_iter(kilobytes.iter().map(|size| (size * 1e3).round())),
        [16384.0, 65536.0]
    );
    assert_eq!(medians(&rows, "animation", "count.RasterTask"), [0.0, 0.0]);
    assert!(medians(&rows, "scroll", "count.RasterTask").iter().all(|tiles| *tiles > 1.0));
    assert!(claims(&folder)[..3].iter().all(|claim| claim["verdict"] == "reproduced"));
    assert!(folder.read("out/tiles-count-rastertask.svg").contains("tile (px)"));
}

#[test]
fn page_load_carries_the_published_weight_and_draws_it() {
    let folder = Folder::with(&[]);
    folder.run("bench page-load --set network.profile=none --out out").expect(0, "");
    let rows = rows(&folder);
    assert_eq!(medians(&rows, "edge", "bytes.loaded")[0].round(), 2128.0);
    for stage in ["parse", "layout", "decode", "raster"] {
        assert_eq!(medians(&rows, "wifi", &format!("stage.{stage}")).len(), 1, "{stage}");
    }
}

#[test]
fn cold_start_splits_a_launch_by_process_and_stage() {
    adapter();
    let folder = shortened("cold-start", |toml| toml);
    folder.run("bench e.toml --out out").expect(0, "");
    let rows = rows(&folder);
    for metric in [
        "stage.browser-start",
        "stage.renderer-start",
        "stage.realm",
        "stage.layout",
        "busy.Renderer",
    ] {
        assert!(medians(&rows, "software", metric)[0] > 0.0, "{metric}");
    }
    let has_gpu_process = |variant| medians(&rows, variant, "busy.GPU Process").len() == 1;
    assert_eq!(["software", "hardware"].map(has_gpu_process), [false, true]);
    assert_eq!(
        medians(&rows, "software", "pss.total").len(),
        usize::from(cfg!(target_os = "linux"))
    );
    // The first two need Chromium.
    assert_eq!(
        Vec::from_iter(claims(&folder).iter().map(|claim| claim["measured"].is_object())),
        [false, false, true, true]
    );
}

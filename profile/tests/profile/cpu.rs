use std::time::Duration;

use browserlab_profile::cpu::*;

/// `a` calls `b`, which calls `a`. Then the engine calls `b`.
fn profile() -> Profile {
    let ms = Duration::from_millis;
    let call = |(parent, function, time)| Call { parent, function, count: 1, exclusive: ms(time) };
    Profile {
        method: Method::Structural,
        functions: ["(root)", "a", "b"].map(Function::native).into(),
        calls: [(0, 0, 0), (0, 1, 2), (1, 2, 2), (2, 1, 4), (0, 2, 8)].map(call).into(),
        samples: [(0, 1), (1, 2), (3, 3), (7, 1), (8, 4)]
            .map(|(time, call)| Sample { time: ms(time), call })
            .into(),
        sampled_until: ms(16),
        duration: ms(16),
        start: ms(5),
        overhead: Overhead::default(),
    }
}

fn rows(branches: &[Branch]) -> Vec<(u32, u64, u128, u128)> {
    branches
        .iter()
        .map(|row| (row.function, row.count, row.exclusive.as_millis(), row.inclusive.as_millis()))
        .collect()
}

#[test]
fn both_trees_add_up_and_recursion_counts_once() {
    let profile = profile();
    let top = profile.top_down(None);
    assert_eq!(rows(&top), [(1, 1, 2, 8), (2, 1, 8, 8)]);
    assert_eq!(rows(&profile.top_down(Some(&top[0]))), [(2, 1, 2, 6)]);
    let bottom = profile.bottom_up(None);
    assert_eq!(rows(&bottom), [(2, 2, 10, 14), (1, 2, 6, 8)]);
    assert_eq!(rows(&profile.bottom_up(Some(&bottom[0]))), [(1, 1, 2, 6)]);
}

#[test]
fn a_bar_lasts_while_its_call_is_on_the_stack() {
    let bar = |bar: &Bar| (bar.call, bar.start.as_millis(), bar.end.as_millis());
    let rows = Vec::from_iter(
        profile().flame_chart().iter().map(|row| Vec::from_iter(row.iter().map(bar))),
    );
    assert_eq!(rows, [vec![(1, 0, 8), (4, 8, 16)], vec![(2, 1, 7)], vec![(3, 3, 7)]]);
}

#[test]
fn the_file_counts_nodes_from_one_and_time_in_microseconds() {
    let mut file = Vec::new();
    profile().write_v8(&mut file).unwrap();
    let json: serde_json::Value = serde_json::from_slice(&file).unwrap();
    let shown =
        [&json["nodes"][0]["children"], &json["samples"], &json["timeDeltas"], &json["endTime"]];
    assert_eq!(
        shown.map(ToString::to_string),
        ["[2,5]", "[2,3,4,2,5]", "[0,1000,2000,4000,1000]", "21000"]
    );
}

use std::collections::BTreeSet;
use std::time::Duration;

use browserlab_profile::heap::*;

/// Each node is its name, its id and its edges, and has 10 bytes.
fn graph(nodes: &[(&str, u32, &[u32])], moments: Vec<Moment>) -> Snapshot {
    let mut builder = Builder::default();
    for &(name, id, edges) in nodes {
        builder.node(
            if name.is_empty() { NodeKind::Synthetic } else { NodeKind::Object },
            name,
            id,
            10,
        );
        (0..).zip(edges).for_each(|(index, &to)| builder.edge(Label::Element(index), to));
    }
    builder.finish(moments)
}

fn reachable_without(snapshot: &Snapshot, removed: u32) -> BTreeSet<u32> {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![0]);
    while let Some(node) = pending.pop() {
        if node != removed && seen.insert(node) {
            pending.extend(snapshot.edges(node).iter().map(|edge| edge.to));
        }
    }
    seen
}

#[test]
fn a_node_retains_what_would_be_unreachable_without_it() {
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.u32(1..40);
        let edges = Vec::from_iter(
            (0..count).map(|_| Vec::from_iter((0..random.u8(1..4)).map(|_| random.u32(..count)))),
        );
        let snapshot =
            graph(&Vec::from_iter(edges.iter().map(|edges| ("N", 0, &edges[..]))), Vec::new());
        let (retention, all) = (Retention::of(&snapshot), reachable_without(&snapshot, u32::MAX));
        for &node in &all {
            let lost = all.len() - reachable_without(&snapshot, node).len();
            assert_eq!(
                retention.retained_bytes(node),
                10 * lost as u64,
                "seed {seed}, node {node}"
            );
            assert_eq!(
                Some(retention.path(&snapshot, node).count() as u32),
                retention.distance(node)
            );
        }
    }
}

#[test]
fn a_path_goes_by_the_pages_names_even_if_the_engines_is_shorter() {
    let snapshot = graph(
        &[
            ("", 0, &[1, 2]),
            ("Window", 1, &[3]),
            ("", 2, &[4]),
            ("Array", 3, &[1, 4]),
            ("Leak", 4, &[]),
        ],
        Vec::new(),
    );
    let retention = Retention::of(&snapshot);
    let path = retention
        .path(&snapshot, 4)
        .map(|(holder, edge)| format!("{}{}", snapshot.name(holder), snapshot.describe(edge)));
    assert_eq!(Vec::from_iter(path), ["Array[1]", "Window[0]", "[0]"]);
    assert_eq!(Vec::from_iter(snapshot.holders(4).map(|(holder, _)| holder)), [2, 3]);
}

#[test]
fn a_long_chain_needs_no_stack_and_its_group_counts_each_link_once() {
    let analyse = || {
        let edges = Vec::from_iter((1..=200_000).map(|next| [next.min(199_999), 1]));
        let snapshot =
            graph(&Vec::from_iter(edges.iter().map(|edges| ("Link", 1, &edges[..]))), Vec::new());
        snapshot.groups(&Retention::of(&snapshot), 0..2)[0].retained_bytes
    };
    let thread = std::thread::Builder::new().stack_size(64 << 10).spawn(analyse).unwrap();
    assert_eq!(thread.join().unwrap(), 2_000_000);
}

#[test]
fn ids_tell_what_is_new_and_when_it_was_made() {
    let moment = |second, last_id, allocated| Moment {
        time: Duration::from_secs(second),
        last_id,
        allocated,
    };
    let before = graph(&[("", 0, &[1, 2]), ("A", 1, &[]), ("B", 2, &[])], Vec::new());
    let moments = vec![moment(0, 0, 0), moment(1, 2, 100), moment(2, 9, 500)];
    let after = graph(&[("", 0, &[1, 2, 3]), ("A", 1, &[]), ("A", 5, &[]), ("A", 9, &[])], moments);
    let changes = after.changes_since(&before);
    let changes = changes
        .iter()
        .map(|change| (&*change.name, &change.added[..], change.removed, change.growth));
    assert_eq!(Vec::from_iter(changes), [("A", &[2, 3][..], 0, 20), ("B", &[], 1, -10)]);
    let periods = after.allocations();
    assert_eq!(
        Vec::from_iter(periods.iter().map(|period| (period.allocated, period.alive))),
        [(100, 10), (400, 20)]
    );
    assert_eq!(after.groups(&Retention::of(&after), periods[1].ids.clone())[0].nodes, [2, 3]);
}

//! Each rule of the collector, on a heap small enough to follow.

use std::time::Duration;

use browserlab_gc::*;

fn make(heap: &mut Heap, kind: Kind, strength: Strength) -> Handle {
    let cell =
        heap.allocate(Layout { kind, slots: 1, bytes: 64, tag: heap.totals().allocated as u32 });
    heap.handle(cell, strength)
}

fn link(heap: &mut Heap, from: Handle, to: Option<Handle>) {
    heap.write(heap.get(from).unwrap(), 0, to.and_then(|to| heap.get(to)));
}

#[test]
fn a_cell_is_promoted_as_it_survives_for_the_second_time() {
    let mut heap = Heap::default();
    let cells = [Kind::Object, Kind::Data].map(|kind| make(&mut heap, kind, Strength::Strong));
    let spaces = [(); 3].map(|()| {
        let spaces = cells.map(|cell| heap.get(cell).unwrap().space());
        heap.scavenge();
        spaces
    });
    assert_eq!(spaces, [[Space::NewA; 2], [Space::NewB; 2], [Space::OldPointer, Space::OldData]]);
}

#[test]
fn a_scavenge_takes_the_same_steps_however_much_garbage_there_is() {
    let steps = [10, 1000].map(|garbage| {
        let mut heap = Heap::default();
        make(&mut heap, Kind::Object, Strength::Strong);
        for tag in 0..garbage {
            heap.allocate(Layout { kind: Kind::Object, slots: 1, bytes: 0, tag });
        }
        heap.start_scavenge();
        std::iter::from_fn(|| heap.step()).count()
    });
    assert_eq!(steps, [3, 3], "the root, its copy, and the end");
}

#[test]
fn the_barrier_finds_a_cell_that_is_moved_behind_the_marking() {
    let mut heap = Heap::default();
    let [black, white, hidden] = [Strength::Strong, Strength::Weak, Strength::Weak]
        .map(|strength| make(&mut heap, Kind::Native, strength));
    link(&mut heap, white, Some(hidden));
    heap.start_marking();
    heap.advance(usize::MAX);
    assert!(heap.is_marking_done());
    link(&mut heap, black, Some(hidden));
    heap.finish_marking(&[], Compaction::Never);
    heap.advance(usize::MAX);
    assert_eq!([white, hidden].map(|cell| heap.get(cell).is_some()), [false, true]);
}

#[test]
fn a_sweep_leaves_gaps_to_fill_and_a_compaction_leaves_none() {
    for (compaction, offsets) in [(Compaction::Never, [64, 0]), (Compaction::Always, [0, 64])] {
        let mut heap = Heap::default();
        let [_, kept] = [Strength::Weak, Strength::Strong]
            .map(|strength| make(&mut heap, Kind::Native, strength));
        heap.collect(&[], compaction);
        let new = make(&mut heap, Kind::Native, Strength::Strong);
        assert_eq!([kept, new].map(|cell| heap.get(cell).unwrap().offset()), offsets);
    }
}

#[test]
fn a_stale_pointer_into_a_weak_table_keeps_all_its_keys_and_in_place() {
    let mut heap = Heap::default();
    let mut table = WeakTable::new(&mut heap);
    for _ in 0..100 {
        let key = make(&mut heap, Kind::Native, Strength::Weak);
        let key = heap.get(key).unwrap();
        table.insert(&mut heap, key, None);
    }
    let inside = table.backing(&heap).to_bits() + 5;
    heap.collect(&[0, u64::MAX, inside], Compaction::Always);
    assert_eq!((table.iter(&heap).count(), heap.totals().moved), (100, 0));
    heap.collect(&[], Compaction::Always);
    assert_eq!(table.iter(&heap).count(), 0);
}

#[test]
fn a_long_chain_needs_no_stack() {
    let collect = || {
        let mut heap = Heap::default();
        let head = make(&mut heap, Kind::Object, Strength::Strong);
        for tag in 1..300_000 {
            let cell = heap.allocate(Layout { kind: Kind::Object, slots: 1, bytes: 64, tag });
            heap.write(cell, 0, heap.get(head));
            heap.redirect(head, cell);
        }
        heap.scavenge();
        heap.collect(&[], Compaction::Always);
        heap.old_bytes()
    };
    let thread = std::thread::Builder::new().stack_size(64 << 10).spawn(collect).unwrap();
    assert_eq!(thread.join().unwrap(), 300_000 * 64);
}

#[test]
fn the_pacer_answers_to_each_kind_of_growth() {
    let policy = Policy {
        nursery_bytes: 1000,
        min_old_bytes: 100,
        external_bytes: Some(5000),
        is_incremental: true,
    };
    let (mut heap, mut pacer) = (Heap::default(), Pacer::new(policy));
    assert_eq!([999, 1000].map(|bytes| pacer.due(&heap, bytes)), [None, Some(Due::Scavenge)]);
    let [first, _] = [(); 2].map(|()| make(&mut heap, Kind::Native, Strength::Strong));
    assert_eq!(pacer.due(&heap, 0), Some(Due::StartMarking));
    let mut at_once = Pacer::new(Policy { is_incremental: false, external_bytes: None, ..policy });
    heap.set_finalizer(first, 5001);
    assert_eq!(at_once.due(&heap, 0), Some(Due::Collect(Cause::OldSpaceFull)));
    assert_eq!(pacer.due(&heap, 0), Some(Due::Collect(Cause::ExternalMemory)));
    heap.collect(&[], Compaction::Never);
    pacer.note_major(&heap);
    assert_eq!(pacer.due(&heap, 0), None, "what is alive sets off no more collections");
}

#[test]
fn idle_notifications_follow_the_published_series_and_skip_a_busy_renderer() {
    let mut schedule = IdleSchedule::default();
    assert!(!schedule.poll(Duration::from_secs(29), Duration::ZERO));
    let delays = Vec::from_iter((0..600).map(|_| {
        let now = schedule.next();
        assert!(schedule.poll(now, Duration::ZERO));
        (schedule.next() - now).as_millis()
    }));
    assert_eq!(delays[..6], [1000, 1333, 1633, 1908, 2163, 2403]);
    assert!(delays[1..].contains(&1000) && delays.iter().all(|delay| *delay <= 30_000));
    let mut busy = IdleSchedule::default();
    assert!(!busy.poll(Duration::from_secs(30), Duration::from_secs(1)));
}

//! Traces each run of boa's own collector, and keeps its time and memory apart from script's.

use std::cell::Cell;

use boa_gc::lab::Collection;
use browserlab_trace::{Span, events};

use crate::memory::meter::Account;
use crate::profiler::{self, Aside};

thread_local!(static RUNNING: Cell<Option<(Span, Aside, Account)>> = const { Cell::new(None) });

pub(crate) fn watch_boa() {
    boa_gc::lab::set_collection_listener(|collection| {
        RUNNING.set((collection == Collection::Begins).then(|| {
            let span = events::CollectInBoa.begin();
            (span, profiler::aside("(boa's collector)"), Account::engine())
        }));
    });
}

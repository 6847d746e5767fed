//! The totals of a page's collections and evictions.

use std::collections::BTreeMap;
use std::time::Duration;

use browserlab_trace::Place;
use browserlab_trace::events::{Typed, WebGlContextEvicted};

const MAX_LISTED_EVICTIONS: usize = 100;

/// Some pauses of one kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Pauses {
    /// How many.
    pub count: u64,
    /// The time that they took.
    pub time: Duration,
    /// The longest.
    pub longest: Duration,
}

/// A WebGL context that was lost to make room for another.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Evicted {
    /// Counted from 1, in order of creation.
    pub number: u32,
    /// The line that made it.
    pub created_at: Place,
    /// Whether script could still reach it.
    pub was_reachable: bool,
}

/// What a page's collectors did.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Collections {
    /// The scavenges.
    pub minor: Pauses,
    /// The major collections by cause. Of an incremental one, this is its last pause.
    pub major: BTreeMap<String, Pauses>,
    /// The steps of incremental marking and sweeping.
    pub steps: Pauses,
    /// The collections of boa itself.
    pub in_boa: Pauses,
    /// How many contexts were evicted.
    pub evictions: u64,
    /// The first of them.
    pub evicted: Vec<Evicted>,
}

impl Collections {
    pub(crate) fn add(&mut self, event: &Typed, time: Duration) {
        let pauses = match event {
            Typed::WebGlContextEvicted(context) => return self.add_eviction(context),
            Typed::MinorGc(_) => &mut self.minor,
            Typed::MajorGc(collection) => self.major.entry(collection.cause.into()).or_default(),
            Typed::IncrementalMarking(_) | Typed::IncrementalSweeping(_) => &mut self.steps,
            Typed::CollectInBoa(_) => &mut self.in_boa,
            _ => return,
        };
        *pauses = Pauses {
            count: pauses.count + 1,
            time: pauses.time.saturating_add(time),
            longest: pauses.longest.max(time),
        };
    }

    fn add_eviction(&mut self, context: &WebGlContextEvicted) {
        self.evictions += 1;
        if self.evicted.len() < MAX_LISTED_EVICTIONS {
            self.evicted.push(Evicted {
                number: context.number,
                created_at: context.created_at.clone(),
                was_reachable: context.is_reachable,
            });
        }
    }
}

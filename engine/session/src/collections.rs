//! The totals of a page's collections and evictions.

use std::collections::BTreeMap;
use std::time::Duration;

use browserlab_trace::{Category, Event, Phase};

const MAX_LISTED_EVICTIONS: usize = 100;

/// Some pauses of one kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct Evicted {
    /// Counted from 1, in order of creation.
    pub number: u64,
    /// The line that made it.
    pub created_at: String,
    /// Whether script could still reach it.
    pub was_reachable: bool,
}

/// What a page's collectors did.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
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
    pub(crate) fn add(&mut self, event: &Event) {
        let pauses = match (&*event.name, event.phase) {
            // A page's own marks may have any name.
            _ if matches!(event.category, Category::UserTiming | Category::Console) => return,
            ("WebGLContextEvicted", _) => return self.add_eviction(event),
            ("MinorGC", Phase::Span { .. }) => &mut self.minor,
            ("MajorGC", Phase::Span { .. }) => {
                self.major.entry(event.text("cause").unwrap_or("unknown").into()).or_default()
            }
            ("IncrementalMarking" | "IncrementalSweeping", Phase::Span { .. }) => &mut self.steps,
            ("CollectInBoa", Phase::Span { .. }) => &mut self.in_boa,
            _ => return,
        };
        let time = event.end() - event.start;
        *pauses = Pauses {
            count: pauses.count + 1,
            time: pauses.time + time,
            longest: pauses.longest.max(time),
        };
    }

    fn add_eviction(&mut self, event: &Event) {
        self.evictions += 1;
        if self.evicted.len() < MAX_LISTED_EVICTIONS {
            self.evicted.push(Evicted {
                number: event.arg("context").and_then(|number| number.as_u64()).unwrap_or(0),
                created_at: event.text("createdAt").unwrap_or_default().into(),
                was_reachable: event.arg("reachable").is_some_and(|flag| *flag == true),
            });
        }
    }
}

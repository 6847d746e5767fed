//! Throttling: the one place where the lab delays anything on purpose.
//!
//! MODEL: a response starts one round trip after its request. All of them share one link, and
//! cross it one after another.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use browserlab_protocol::NetworkProfile;

/// Responses that are on their way, in the order that they will arrive.
pub(super) struct Link<T> {
    profile: NetworkProfile,
    in_transit: VecDeque<(Instant, T)>,
}

impl<T> Link<T> {
    pub(super) fn new(profile: NetworkProfile) -> Self {
        Self { profile, in_transit: VecDeque::new() }
    }

    /// Sends a response of `bytes` to a request that was made at `requested`.
    pub(super) fn send(&mut self, requested: Instant, bytes: usize, response: T) {
        let earliest = requested + self.profile.round_trip();
        let start =
            self.in_transit.back().map_or(earliest, |(busy_until, _)| earliest.max(*busy_until));
        self.in_transit.push_back((
            start + Duration::from_secs_f64(bytes as f64 / self.profile.bytes_per_second()),
            response,
        ));
    }

    pub(super) fn next_arrival(&self) -> Option<Instant> {
        self.in_transit.front().map(|(arrival, _)| *arrival)
    }

    /// A response that has arrived by `now`.
    pub(super) fn receive(&mut self, now: Instant) -> Option<T> {
        self.in_transit.pop_front_if(|(arrival, _)| *arrival <= now).map(|(_, response)| response)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_share_the_bandwidth_and_overlap_their_round_trips() {
        let (start, mut link) = (Instant::now(), Link::new(NetworkProfile::Edge));
        let at = |milliseconds| start + Duration::from_millis(milliseconds);
        link.send(start, 25_000, 'a');
        link.send(start, 50_000, 'b');
        link.send(at(5000), 0, 'c');
        for (arrival, response) in [(1300, 'a'), (3300, 'b'), (5300, 'c')] {
            assert_eq!(link.receive(at(arrival - 1)), None);
            assert_eq!(link.receive(at(arrival)), Some(response));
        }
    }
}

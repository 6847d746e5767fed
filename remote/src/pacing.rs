//! The two controllers: of how good a picture may be, and of how fast a client may send.

use std::ops::RangeInclusive;
use std::time::Duration;

use tokio::time::Instant;

/// Fifteen frames a second.
const FRAME_BUDGET: Duration = Duration::from_micros(1_000_000 / 15);
/// Above that, files grow fast, and nobody sees the difference in a picture that moves.
const QUALITIES: RangeInclusive<u8> = 20..=85;

/// Of the next JPEG.
pub(crate) struct Quality(pub(crate) u8);

impl Default for Quality {
    fn default() -> Self {
        Self(80)
    }
}

impl Quality {
    /// A picture took `making` in the server, and then `delivery` until it was shown. Quality falls
    /// fast and rises slowly, as TCP's window does.
    pub(crate) fn adapt(&mut self, making: Duration, delivery: Duration) {
        // A smaller file is drawn no faster, so it is of use only where delivery counts.
        let is_late = making + delivery > FRAME_BUDGET && delivery > making / 4;
        let has_slack = making + delivery < FRAME_BUDGET * 4 / 5 || delivery < making / 8;
        let next = match (is_late, has_slack) {
            (true, _) => self.0 - self.0 / 8,
            (_, true) => self.0 + 1,
            _ => self.0,
        };
        self.0 = next.clamp(*QUALITIES.start(), *QUALITIES.end());
    }
}

/// A leaky bucket that holds one second's worth.
pub(crate) struct Rate {
    bytes_per_second: f64,
    empty_at: Instant,
}

impl Rate {
    /// Handling a message costs something even if it is tiny.
    const LEAST_BYTES: usize = 16 << 10;

    pub(crate) fn new(mebibytes: u32, now: Instant) -> Self {
        Self { bytes_per_second: f64::from(mebibytes) * f64::from(1 << 20), empty_at: now }
    }

    /// Counts a message. If that was too much, returns when the next may come.
    pub(crate) fn spend(&mut self, bytes: usize, now: Instant) -> Option<Instant> {
        let cost = bytes.max(Self::LEAST_BYTES) as f64 / self.bytes_per_second;
        self.empty_at = self.empty_at.max(now) + Duration::from_secs_f64(cost);
        self.empty_at.checked_sub(Duration::from_secs(1)).filter(|free_at| *free_at > now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where it settles if each point of quality takes `microseconds` to deliver.
    fn settled(making_ms: u64, microseconds: u64) -> u8 {
        let mut quality = Quality::default();
        for _ in 0..200 {
            let delivery = Duration::from_micros(microseconds * u64::from(quality.0));
            quality.adapt(Duration::from_millis(making_ms), delivery);
        }
        quality.0
    }

    #[test]
    fn quality_settles_where_a_frame_fits_its_budget() {
        assert_eq!(settled(10, 50), 85, "a fast link");
        assert!((43..=56).contains(&settled(10, 1000)), "a link that takes 56 points in time");
        assert_eq!(settled(10, 10_000), 20, "a link that is too slow for any");
        assert_eq!(settled(200, 50), 85, "a slow scene, which worse pictures would not help");
    }

    #[test]
    fn a_client_waits_once_it_has_sent_a_seconds_worth() {
        let now = Instant::now();
        let mut rate = Rate::new(1, now);
        assert_eq!((0..64).filter_map(|_| rate.spend(2, now)).count(), 0);
        assert_eq!(rate.spend(1 << 19, now), Some(now + Duration::from_millis(500)));
        assert_eq!(rate.spend(1 << 20, now + Duration::from_secs(9)), None);
    }
}

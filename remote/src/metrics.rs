//! Counters, in Prometheus's text format.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub(crate) fn add(&self, amount: usize) {
        self.0.fetch_add(amount as u64, Relaxed);
    }

    pub(crate) fn add_time(&self, time: Duration) {
        self.add(time.as_micros() as usize);
    }

    fn count(&self) -> f64 {
        self.0.load(Relaxed) as f64
    }

    fn seconds(&self) -> f64 {
        self.count() / 1e6
    }
}

#[derive(Default)]
pub(crate) struct Metrics {
    pub(crate) admitted: Counter,
    pub(crate) refused: Counter,
    pub(crate) expelled: Counter,
    pub(crate) throttled: Counter,
    pub(crate) received_bytes: Counter,
    pub(crate) picture_bytes: Counter,
    pub(crate) jpegs: Counter,
    pub(crate) pngs: Counter,
    pub(crate) render: Counter,
    pub(crate) readback: Counter,
    pub(crate) encode: Counter,
    pub(crate) deliver: Counter,
}

impl Metrics {
    pub(crate) fn render(&self, clients: usize, capacity: usize) -> String {
        let one = |name, help, value| family(name, help, &[(String::new(), value)]);
        let formats = [("jpeg", &self.jpegs), ("png", &self.pngs)]
            .map(|(format, counter)| (format!("{{format=\"{format}\"}}"), counter.count()));
        let stages = [
            ("render", &self.render),
            ("readback", &self.readback),
            ("encode", &self.encode),
            ("deliver", &self.deliver),
        ]
        .map(|(stage, counter)| (format!("{{stage=\"{stage}\"}}"), counter.seconds()));
        [
            one("clients", "Clients that are connected.", clients as f64),
            one("client_limit", "Clients that there is room for.", capacity as f64),
            one("admitted_total", "Clients that have connected.", self.admitted.count()),
            one(
                "refused_total",
                "Attempts to connect while the server was full.",
                self.refused.count(),
            ),
            one(
                "expelled_total",
                "Clients that were ended for a fault or a quota.",
                self.expelled.count(),
            ),
            one(
                "throttled_total",
                "Times that a client had to wait for its rate.",
                self.throttled.count(),
            ),
            one("received_bytes_total", "Bytes in clients' messages.", self.received_bytes.count()),
            one("picture_bytes_total", "Bytes in pictures.", self.picture_bytes.count()),
            family("pictures_total", "Pictures that were sent.", &formats),
            family(
                "stage_seconds_total",
                "Measured time in each stage, over all clients.",
                &stages,
            ),
        ]
        .concat()
    }
}

fn family(name: &str, help: &str, samples: &[(String, f64)]) -> String {
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    let samples =
        samples.iter().map(|(labels, value)| format!("browserlab_{name}{labels} {value}\n"));
    format!(
        "# HELP browserlab_{name} {help}\n# TYPE browserlab_{name} {kind}\n{}",
        String::from_iter(samples)
    )
}

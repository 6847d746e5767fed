//! `run --budget`: limits on the time of named spans and measures. `docs/profiling.md` has the format.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use browserlab_protocol::{ClockKind, Config, UnknownName};
use browserlab_trace::{Event, Phase, Timestamp};
use serde::Deserialize;

use crate::experiment::check::{self, Checked, require};
use crate::measure::milliseconds;
use crate::text::number;
use crate::{Error, read_text};

/// The newest version of the format, and the one that a file without `format` is in.
const FORMAT: i64 = 1;
const MAX_KNOWN_NAMES: usize = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spec {
    #[serde(default, rename = "format")]
    _format: i64,
    limits: Vec<Limit>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Limit {
    /// A span of the trace.
    span: Option<String>,
    /// A `performance.measure` or a `console.time`.
    measure: Option<String>,
    max_ms: Option<f64>,
    median_ms: Option<f64>,
    p95_ms: Option<f64>,
    total_ms: Option<f64>,
    count: Option<u64>,
    #[serde(skip)]
    times: Vec<f64>,
}

impl Limit {
    fn name(&self) -> &str {
        self.span.as_deref().or(self.measure.as_deref()).unwrap_or_default()
    }

    fn time_limits(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let all = [
            ("max_ms", self.max_ms),
            ("median_ms", self.median_ms),
            ("p95_ms", self.p95_ms),
            ("total_ms", self.total_ms),
        ];
        all.into_iter().filter_map(|(key, most)| Some((key, most?)))
    }

    fn check(&self, clock: ClockKind) -> Checked {
        require(
            self.span.is_some() != self.measure.is_some(),
            "it needs either `span` or `measure`",
        )?;
        let has_time = self.time_limits().next().is_some();
        require(
            has_time || self.count.is_some(),
            "it needs `max_ms`, `median_ms`, `p95_ms`, `total_ms` or `count`",
        )?;
        require(self.time_limits().all(|(_, most)| most >= 0.0), "a time must be 0 or more")?;
        require(
            !has_time || clock == ClockKind::Real,
            "nothing is timed under clock=virtual, so only `count` can be limited",
        )
    }

    /// `times` are sorted.
    fn figure(&self, key: &str) -> f64 {
        let rank = |share: f64| {
            self.times
                .get(((self.times.len() as f64 * share).ceil() as usize).saturating_sub(1))
                .copied()
                .unwrap_or(0.0)
        };
        match key {
            "max_ms" => rank(1.0),
            "median_ms" => rank(0.5),
            "p95_ms" => rank(0.95),
            _ => self.times.iter().fold(0.0, |sum, time| sum + time),
        }
    }
}

/// Some limits, and what a page has spent of them so far.
#[derive(Debug, Clone)]
pub struct Budget {
    limits: Vec<Limit>,
    begun: HashMap<u64, Timestamp>,
    /// Of all spans and measures, to find what a misspelt one may mean.
    names: BTreeSet<Arc<str>>,
    /// The settings for layers of the trace that are off.
    untraced: String,
}

/// Each limit of a [`Budget`] in words, and whether it held.
#[derive(Debug, Clone)]
pub struct Spending(Vec<(bool, String)>);

impl Budget {
    /// The budget in `file`, for a page that runs under `config`.
    pub fn open(file: &Path, config: &Config) -> Result<Self, Error> {
        let parse = |text: &str| -> Checked<_> {
            let Spec { limits, .. } = check::parse_versioned(text, FORMAT)?;
            require(!limits.is_empty(), "`limits` is empty")?;
            for (number, limit) in (1..).zip(&limits) {
                limit.check(config.clock).map_err(|cause| format!("limit {number}: {cause}"))?;
            }
            Ok(limits)
        };
        let limits = parse(&read_text(file)?)
            .map_err(|cause| Error::bad_input(format!("{}: {cause}", file.display())))?;
        let untraced = config.untraced_layers().join(" and ");
        Ok(Self { limits, begun: HashMap::new(), names: BTreeSet::new(), untraced })
    }

    /// Takes in one event of the page's trace.
    pub fn add(&mut self, event: &Event) {
        let (is_span, time) = match event.phase {
            Phase::Span { duration, .. } => (true, duration),
            Phase::AsyncBegin(id) => return self.begun.extend([(id, event.start)]),
            Phase::AsyncEnd(id) if let Some(start) = self.begun.remove(&id) => {
                (false, event.start - start)
            }
            _ => return,
        };
        if self.names.len() < MAX_KNOWN_NAMES {
            self.names.insert(event.name.clone());
        }
        let limits = self
            .limits
            .iter_mut()
            .filter(|limit| limit.span.is_some() == is_span && limit.name() == &*event.name);
        limits.for_each(|limit| limit.times.push(milliseconds(time)));
    }

    /// A limit that cannot be checked counts as broken: on a name that never came up, unless it has
    /// a `count` and all is traced, or with `lost_events` missing from the trace.
    pub fn judge(mut self, lost_events: u64) -> Spending {
        let mut lines = Vec::from_iter(
            (lost_events > 0)
                .then(|| (false, "the trace has dropped events; raise trace.buffer_kib".into())),
        );
        for limit in &mut self.limits {
            limit.times.sort_by(f64::total_cmp);
            let (name, count) = (limit.name(), limit.times.len() as u64);
            if count == 0 && !self.untraced.is_empty() {
                lines.push((
                    false,
                    format!("`{name}` cannot be checked with {} off", self.untraced),
                ));
                continue;
            }
            if count == 0 && limit.count.is_none() {
                let unknown = UnknownName::new(
                    "",
                    name,
                    self.names.iter().map(|name| &**name).filter(|known| *known != name),
                );
                let hint = match unknown.nearest() {
                    _ if self.names.contains(name) => format!(
                        "; it is no `{}`",
                        if limit.span.is_some() {
                            "span` but a `measure"
                        } else {
                            "measure` but a `span"
                        }
                    ),
                    nearest => nearest
                        .map(|nearest| format!("; did you mean `{nearest}`?"))
                        .unwrap_or_default(),
                };
                lines.push((false, format!("`{name}` never happened{hint}")));
                continue;
            }
            lines.extend(limit.time_limits().map(|(key, most)| {
                (
                    limit.figure(key) <= most,
                    format!(
                        "`{name}` {key}: {} measured, {most} allowed",
                        number(limit.figure(key))
                    ),
                )
            }));
            lines.extend(
                limit.count.map(|most| {
                    (count <= most, format!("`{name}` count: {count}, {most} allowed"))
                }),
            );
        }
        Spending(lines)
    }
}

impl Spending {
    /// Whether any limit did not hold.
    pub fn is_broken(&self) -> bool {
        self.0.iter().any(|(held, _)| !held)
    }
}

impl fmt::Display for Spending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\nBudget")?;
        self.0.iter().try_for_each(|(held, text)| {
            write!(f, "\n  {:<8}{text}", if *held { "kept" } else { "BROKEN" })
        })
    }
}

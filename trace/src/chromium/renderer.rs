//! Which of a browser's many processes ran the page.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::{Event, Phase, Timestamp, Value};

const BLANK: &str = "about:blank";

pub(super) struct Renderer<'a> {
    pub(super) url: Option<&'a str>,
    /// Its process, and its main thread.
    pub(super) thread: (u32, u32),
    /// When the first page in it began to load, if that is in the trace.
    pub(super) since: Option<Timestamp>,
}

impl<'a> Renderer<'a> {
    /// That of the traced tab. If the browser process does not say, the busiest.
    pub(super) fn find(events: &'a [Event]) -> Option<Self> {
        let is_named = |event: &&Event| {
            event.phase == Phase::Metadata && event.text("name") == Some("CrRendererMain")
        };
        let mut busy = BTreeMap::from_iter(
            events.iter().filter(is_named).map(|event| ((event.pid, event.tid), Duration::ZERO)),
        );
        for event in events {
            if let (Some(time), Phase::Span { self_time, .. }) =
                (busy.get_mut(&(event.pid, event.tid)), event.phase)
            {
                *time = time.saturating_add(self_time);
            }
        }
        let (url, pid) = last_page(events).unzip();
        let of_tab = busy.keys().find(|thread| Some(u64::from(thread.0)) == pid.flatten());
        let thread =
            *of_tab.or(busy.iter().max_by_key(|(_, time)| **time).map(|(thread, _)| thread))?;

        // A page may reload itself, or go on to another. All of that is its work.
        let is_a_load = |event: &&Event| {
            let url = event.text("data.documentLoaderURL").unwrap_or_default();
            &*event.name == "navigationStart"
                && event.pid == thread.0
                && event.arg("data.isOutermostMainFrame").is_none_or(|flag| *flag == true)
                && !matches!(url, "" | BLANK)
        };
        let first_load = events.iter().filter(is_a_load).map(|event| event.start).min();
        Some(Self { url, thread, since: first_load })
    }
}

/// The address and the process of the tab's last page. Lighthouse ends on an empty one.
fn last_page(events: &[Event]) -> Option<(&str, Option<u64>)> {
    let tab = events.iter().find(|event| &*event.name == "TracingStartedInBrowser");
    let frames = tab.and_then(|event| event.arg("data.frames")?.as_array());
    let main_frame =
        frames.and_then(|frames| frames.iter().find(|frame| frame.get("parent").is_none()))?;

    let is_in_tab = |event: &&Event| event.arg("data.frame") == Some(&main_frame["frame"]);
    let mut later = Vec::from_iter(
        events.iter().filter(|event| &*event.name == "FrameCommittedInBrowser").filter(is_in_tab),
    );
    later.sort_by_key(|event| event.start);
    let pages = later.into_iter().map(|event| (event.arg("data.url"), event.arg("data.processId")));
    let pages = std::iter::once((main_frame.get("url"), main_frame.get("processId"))).chain(pages);
    let mut pages =
        pages.filter_map(|(url, pid)| Some((url?.as_str()?, pid.and_then(Value::as_u64))));
    pages.rfind(|(url, _)| *url != BLANK)
}

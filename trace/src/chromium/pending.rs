//! Whether a page still had work to come when its trace ended.

use std::collections::BTreeMap;

use super::names::{FRAME_REQUEST, TIMER_INSTALL};
use crate::Event;
use crate::events::{FireAnimationFrame, ResourceFinish, ResourceSendRequest, TimerFire};

/// `events` are those of its main thread, in order of time.
pub(super) fn is_busy(events: &[&Event]) -> bool {
    // By frame, kind and id, with whether it repeats.
    let mut pending = BTreeMap::new();
    for event in events {
        let (id, begins) = match &*event.name {
            TIMER_INSTALL => ("data.timerId", true),
            TimerFire::NAME | "TimerRemove" => ("data.timerId", false),
            FRAME_REQUEST => ("data.id", true),
            FireAnimationFrame::NAME | "CancelAnimationFrame" => ("data.id", false),
            ResourceSendRequest::NAME => ("data.requestId", true),
            ResourceFinish::NAME => ("data.requestId", false),
            _ => continue,
        };
        let frame = event.text("data.frame").filter(|_| id != "data.requestId");
        let key = (frame, id, event.arg(id).map(ToString::to_string));
        if begins {
            pending.insert(key, event.arg("data.singleShot").is_some_and(|flag| *flag == false));
        } else if &*event.name != TimerFire::NAME || pending.get(&key) != Some(&true) {
            pending.remove(&key);
        }
    }
    !pending.is_empty()
}

//! Whether a page still had work to come when its trace ended.

use std::collections::BTreeMap;

use crate::Event;

/// `events` are those of its main thread.
pub(super) fn is_busy(events: &[&Event]) -> bool {
    let mut in_order = events.to_vec();
    in_order.sort_by_key(|event| event.start);
    // By frame, kind and id, with whether it repeats.
    let mut pending = BTreeMap::new();
    for event in in_order {
        let (id, begins) = match &*event.name {
            "TimerInstall" => ("data.timerId", true),
            "TimerFire" | "TimerRemove" => ("data.timerId", false),
            "RequestAnimationFrame" => ("data.id", true),
            "FireAnimationFrame" | "CancelAnimationFrame" => ("data.id", false),
            "ResourceSendRequest" => ("data.requestId", true),
            "ResourceFinish" => ("data.requestId", false),
            _ => continue,
        };
        let frame = event.text("data.frame").filter(|_| id != "data.requestId");
        let key = (frame, id, event.arg(id).map(ToString::to_string));
        if begins {
            pending.insert(key, event.arg("data.singleShot").is_some_and(|flag| *flag == false));
        } else if &*event.name != "TimerFire" || pending.get(&key) != Some(&true) {
            pending.remove(&key);
        }
    }
    !pending.is_empty()
}

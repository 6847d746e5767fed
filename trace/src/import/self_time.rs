//! The time of each span that none of its children covers.

use crate::{Event, Phase};

pub(super) fn set_self_times(events: &mut [Event]) {
    let is_span = |&index: &usize| matches!(events[index].phase, Phase::Span { .. });
    let mut order = Vec::from_iter((0..events.len()).filter(is_span));
    let thread = |event: &Event| (event.pid, event.tid);
    order.sort_by_key(|&index| {
        let event = &events[index];
        (thread(event), event.start, std::cmp::Reverse(event.end()))
    });
    let mut around: Vec<usize> = Vec::new();
    for index in order {
        let (own, start, end) = (thread(&events[index]), events[index].start, events[index].end());
        while around
            .pop_if(|at| thread(&events[*at]) != own || events[*at].end() <= start)
            .is_some()
        {}
        if let Some(&parent) = around.last() {
            let covered = end.min(events[parent].end()) - start;
            if let Phase::Span { self_time, .. } = &mut events[parent].phase {
                *self_time = self_time.saturating_sub(covered);
            }
        }
        around.push(index);
    }
}

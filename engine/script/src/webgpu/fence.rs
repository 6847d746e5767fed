//! How WebGPU's promises wait for the GPU while the page runs on: a timer looks at a fence.

use std::time::Duration;

use boa_engine::{Context, JsObject, JsResult, JsValue};
use browserlab_protocol::gpu::Fence;

use super::gpu;
use crate::agent::event_loop;
use crate::realm::Realm;
use crate::webidl::Callback;

/// A look follows the last by a tenth of the wait so far, but within these bounds. So short work
/// is noticed soon, and long work costs few tasks.
const PAUSES: [Duration; 2] = [Duration::from_micros(20), Duration::from_millis(2)];

pub(super) fn insert(context: &mut Context) -> JsResult<f64> {
    let gpu = gpu(context)?;
    let fence = gpu.insert_fence();
    gpu.flush();
    Ok(fence.0 as f64)
}

pub(super) fn when_passed(
    context: &mut Context,
    fence: i64,
    Callback(task): Callback,
) -> JsResult<()> {
    // MODEL: on a virtual clock the GPU takes no time, so it cannot race with the page.
    if Realm::of(context).agent.clock.is_virtual() {
        gpu(context)?.wait_for_fences();
    }
    look(Fence(fence as u64), task, Duration::ZERO, context);
    Ok(())
}

fn look(fence: Fence, task: JsObject, waited: Duration, context: &mut Context) {
    let realm = Realm::of(context);
    if gpu(context).is_ok_and(|gpu| gpu.has_passed(fence)) {
        return realm.queue_task(move |context| {
            event_loop::call(&task, &JsValue::undefined(), &[], context);
        });
    }
    let pause = (waited / 10).clamp(PAUSES[0], PAUSES[1]);
    let due = realm.agent.clock.now() + pause;
    realm
        .scheduler
        .borrow_mut()
        .run_at(due, move |context| look(fence, task, waited + pause, context));
}

//! Once a page is over, has the probe note where its canvases are and what it has dropped.

use std::io;
use std::time::Duration;

use serde_json::{Value, json};

use super::process::Process;
use super::targets::Realm;

/// For each thread. A worker that never ends its task is left out.
const MAIN_PATIENCE: Duration = Duration::from_secs(30);
const OTHER_PATIENCE: Duration = Duration::from_secs(3);

pub(super) const PROBE: &str = include_str!("probe.js");

pub(super) fn take(browser: &mut Process) -> io::Result<()> {
    browser.restart_deadline(MAIN_PATIENCE);
    browser.call("Runtime.evaluate", json!({ "expression": "browserlabProbe.end()" }))?;

    let mut realms = browser.targets.realms.clone();
    realms.sort_by(|a, b| a.session.cmp(&b.session));
    for of_thread in realms.chunk_by(|a, b| a.session == b.session) {
        let is_main = browser.tab.as_ref() == Some(&of_thread[0].session);
        browser.restart_deadline(if is_main { MAIN_PATIENCE } else { OTHER_PATIENCE });
        // A worker or a frame may be busy, or have gone meanwhile.
        if let Err(error) = take_in_thread(browser, of_thread)
            && error.kind() == io::ErrorKind::Interrupted
        {
            return Err(error);
        }
    }
    Ok(())
}

fn take_in_thread(browser: &mut Process, realms: &[Realm]) -> io::Result<()> {
    let session = Some(&*realms[0].session);
    for realm in realms {
        evaluate(browser, realm, "browserlabProbe.check()")?;
    }
    browser.call_in(session, "HeapProfiler.collectGarbage", json!({}))?;
    let mut usage = browser.call_in(session, "Runtime.getHeapUsage", json!({}))?;
    for realm in realms {
        let kept = usage["backingStorageSize"].take();
        evaluate(browser, realm, &format!("browserlabProbe.finish({kept})"))?;
    }
    Ok(())
}

fn evaluate(browser: &mut Process, realm: &Realm, expression: &str) -> io::Result<Value> {
    let params = json!({ "expression": expression, "contextId": realm.id, "awaitPromise": true });
    browser.call_in(Some(&realm.session), "Runtime.evaluate", params)
}

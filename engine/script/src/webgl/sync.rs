//! Sync objects, by which script learns that the GPU has done its work without waiting for that:
//! <https://registry.khronos.org/webgl/specs/latest/2.0/#3.7.14>

use boa_engine::{Finalize, Trace};
use browserlab_protocol::gpu::Fence;
use browserlab_trace::{Span, events};

use super::binding::{Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, require};
use super::constants as gl;
use super::context::Gl;
use super::object::{Held, Kind, Object};
use super::value::{OrElse, Value};
use crate::webidl::Interface;

/// In nanoseconds. As in Chromium, `clientWaitSync` can only ask, and never wait.
pub(super) const MAX_CLIENT_WAIT: u32 = 0;

#[derive(Trace, Finalize, Default)]
#[boa_gc(unsafe_empty_trace)]
pub(super) struct SyncObject {
    fence: Option<Fence>,
    progress: Progress,
}

impl Kind for SyncObject {
    const INTERFACE: &'static str = "WebGLSync";
    const IS_BORN_BOUND: bool = true;
}

/// What script has been told about some of the GPU's work. That changes only from one task to the
/// next, so a page cannot come to depend on waiting in a loop.
#[derive(Default)]
pub(super) struct Progress {
    /// The task that issued the work, or last asked about it.
    task: u64,
    is_done: bool,
}

impl Progress {
    pub(super) fn start(gl: &Gl) -> Self {
        Self { task: gl.realm.agent.tasks_begun.get(), is_done: false }
    }

    /// Whether the work counts as done. `is_done_now` is asked at most once in a task.
    pub(super) fn poll(&mut self, gl: &Gl, is_done_now: impl FnOnce() -> bool) -> bool {
        let agent = &gl.realm.agent;
        if !self.is_done && self.task != agent.tasks_begun.get() {
            // MODEL: on a virtual clock the GPU takes no time, so it cannot race with the page.
            if agent.clock.is_virtual() {
                gl.gpu().wait_for_fences();
            }
            *self = Self { task: agent.tasks_begun.get(), is_done: is_done_now() };
        }
        self.is_done
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .gl("flush", |gl: &mut Gl| {
            gl.flush();
            Ok(())
        })
        .gl("finish", |gl: &mut Gl| {
            let _span = gl.stall("finish");
            gl.gpu().finish();
            Ok(())
        })
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .gl("fenceSync", insert)
        .gl("deleteSync", Gl::delete::<SyncObject>)
        .gl("isSync", Gl::is::<SyncObject>)
        .gl("clientWaitSync", client_wait)
        .gl("waitSync", server_wait)
        .gl("getSyncParameter", parameter)
}

impl Gl {
    /// Begins a wait for the GPU process.
    pub(super) fn stall(&self, call: &str) -> Span {
        let called_by = self.realm.agent.watcher.caller.take();
        let span = events::WebGlStall { call, called_by }.begin();
        self.flush();
        span
    }

    fn flush(&self) {
        super::slots::note_flush(self);
        self.gpu().flush_webgl();
        self.gpu().flush();
    }
}

fn insert(gl: &mut Gl, condition: u32, flags: u32) -> Checked<Option<Object<SyncObject>>> {
    require(
        condition == gl::SYNC_GPU_COMMANDS_COMPLETE,
        invalid_enum("the condition is not SYNC_GPU_COMMANDS_COMPLETE"),
    )?;
    require(flags == 0, invalid_value("the flags are not 0"))?;
    let mut sync = gl.create::<SyncObject>()?;
    sync.fence = Some(gl.gpu().insert_fence());
    sync.progress = Progress::start(gl);
    Ok(Some(sync))
}

fn is_signaled(gl: &Gl, sync: &Held<SyncObject>) -> bool {
    let mut sync = sync.get_mut();
    let Some(fence) = sync.fence else { return false };
    sync.progress.poll(gl, || {
        let has_passed = gl.gpu().has_passed(fence);
        if has_passed {
            events::SyncSignaled { fence: fence.0 }.mark();
        }
        has_passed
    })
}

fn client_wait(
    gl: &mut Gl,
    sync: Held<SyncObject>,
    flags: u32,
    timeout: i64,
) -> Checked<OrElse<{ gl::WAIT_FAILED as i64 }>> {
    gl.check_usable(Some(&sync))?;
    require(
        (0..=MAX_CLIENT_WAIT.into()).contains(&timeout),
        invalid_operation("the timeout is over MAX_CLIENT_WAIT_TIMEOUT_WEBGL"),
    )?;
    require(flags & !gl::SYNC_FLUSH_COMMANDS_BIT == 0, invalid_value("there is no such flag"))?;
    if flags != 0 {
        gl.flush();
    }
    let status = if is_signaled(gl, &sync) { gl::ALREADY_SIGNALED } else { gl::TIMEOUT_EXPIRED };
    Ok(OrElse(status.into()))
}

/// The GPU does a context's commands in order anyway, so only the arguments are checked.
fn server_wait(gl: &mut Gl, sync: Held<SyncObject>, flags: u32, timeout: i64) -> Checked {
    gl.check_usable(Some(&sync))?;
    require(flags == 0, invalid_value("the flags are not 0"))?;
    require(timeout == gl::TIMEOUT_IGNORED, invalid_value("the timeout is not TIMEOUT_IGNORED"))
}

fn parameter(gl: &mut Gl, sync: Held<SyncObject>, name: u32) -> Checked<Value> {
    gl.check_usable(Some(&sync))?;
    Ok(Value::from(match name {
        gl::OBJECT_TYPE => gl::SYNC_FENCE,
        gl::SYNC_CONDITION => gl::SYNC_GPU_COMMANDS_COMPLETE,
        gl::SYNC_FLAGS => 0,
        gl::SYNC_STATUS if is_signaled(gl, &sync) => gl::SIGNALED,
        gl::SYNC_STATUS => gl::UNSIGNALED,
        _ => return Err(invalid_enum("a sync object has no such parameter")),
    }))
}

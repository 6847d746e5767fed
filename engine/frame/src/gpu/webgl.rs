//! What WebGL needs of the link to the GPU process: a queue, and names for what it makes there.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use browserlab_protocol::gpu::Command;
use browserlab_protocol::gpu::webgl::{GlCommand, ImageCommand, ObjectId};
use browserlab_trace::events;

use super::Gpu;
use crate::memory::External;

/// Commands are flushed at the end of the task, or when they have grown to this.
const MAX_QUEUED_BYTES: usize = 2 << 20;
/// A texture of this size already takes 256 MiB.
const MAX_SIDE: u32 = 8192;

/// A buffer, a program or an image in the GPU process.
pub struct Resource {
    pub(super) gpu: Arc<Gpu>,
    id: ObjectId,
    counted: External,
}

impl Resource {
    /// What commands call it.
    pub fn id(&self) -> ObjectId {
        self.id
    }

    /// About what it takes there.
    pub fn bytes(&self) -> usize {
        self.counted.bytes()
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        self.gpu.fences.forget(self.id);
        self.gpu.queue(&Command::WebGl(GlCommand::Delete(self.id)));
    }
}

impl Gpu {
    /// The most pixels that a texture of WebGL can have across or down.
    pub fn max_webgl_side(&self) -> u32 {
        self.max_texture_side().min(MAX_SIDE)
    }

    /// From now on the page can be told if the GPU process is lost.
    pub(crate) fn note_webgl_context(&self) {
        self.common.has_run_webgl.store(true, Relaxed);
    }

    /// Queues the command that `create` gives for a new id. `bytes` is about what that takes there.
    pub fn create_resource(
        self: &Arc<Self>,
        bytes: usize,
        create: impl FnOnce(ObjectId) -> GlCommand,
    ) -> Resource {
        let resource = self.new_resource(bytes);
        self.queue_webgl(create(resource.id));
        resource
    }

    /// An id, for which the caller must queue a command that makes something.
    pub(super) fn new_resource(self: &Arc<Self>, bytes: usize) -> Resource {
        Resource { gpu: self.clone(), id: ObjectId(self.new_id()), counted: External::new(bytes) }
    }

    /// Queues a command that is sent by the end of the task.
    pub fn queue_webgl(&self, command: GlCommand) {
        if matches!(
            command,
            GlCommand::Draw(_)
                | GlCommand::Capture(_)
                | GlCommand::Clear(_)
                | GlCommand::Image(ImageCommand::Blit(_))
        ) {
            self.has_drawn.store(true, Relaxed);
        }
        let mut client = self.client();
        self.or_lose(client.queue(&Command::WebGl(command)));
        let is_full = client.queued_bytes() >= MAX_QUEUED_BYTES;
        drop(client);
        self.count_webgl_command();
        if is_full {
            self.flush_webgl();
        }
    }

    pub(super) fn count_webgl_command(&self) {
        self.webgl_commands.fetch_add(1, Relaxed);
    }

    /// Wakes the GPU process if there are commands for it, and does not wait.
    pub fn flush_webgl(&self) {
        let commands = self.webgl_commands.swap(0, Relaxed);
        self.has_drawn.store(false, Relaxed);
        if commands > 0 {
            let _span = events::WebGlFlush { commands }.begin();
            let _span = events::Flush { bytes: self.client().queued_bytes() }.begin();
            self.queue(&Command::WebGl(GlCommand::Submit));
            self.note_work();
            self.flush();
        }
    }

    /// At the end of a task. As with a 2D canvas, its drawing may be only one task ahead of the GPU.
    pub(crate) fn end_webgl_task(&self) {
        if self.has_drawn.load(Relaxed) && self.is_busy.swap(false, Relaxed) {
            self.or_lose(self.client().wait_until_finished());
        }
        if self.fences.is_wanted() {
            self.insert_fence();
        }
        self.flush_webgl();
        self.trim_transfer_buffer();
    }
}

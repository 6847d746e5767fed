//! What WebGL needs of the link to the GPU process: a queue, and names for what it makes there.

use browserlab_protocol::gpu::Command;
use browserlab_protocol::gpu::webgl::{Attachment, GlCommand, ObjectId, SAMPLES};
use browserlab_raster::PixelSize;
use browserlab_trace::events;

use super::Gpu;
use crate::memory::External;

/// Commands are flushed at the end of the task, or when they have grown to this.
const MAX_QUEUED_BYTES: usize = 2 << 20;
/// A texture of this size already takes 256 MiB.
const MAX_SIDE: u32 = 8192;

/// A buffer, a program or an attachment in the GPU process.
pub(crate) struct Resource {
    gpu: &'static Gpu,
    id: ObjectId,
    counted: External,
}

impl Resource {
    pub(crate) fn id(&self) -> ObjectId {
        self.id
    }

    pub(crate) fn bytes(&self) -> usize {
        self.counted.bytes()
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        self.gpu.dropped.borrow_mut().push(Command::WebGl(GlCommand::Delete(self.id)));
    }
}

impl Gpu {
    pub(crate) fn max_webgl_side(&self) -> u32 {
        self.max_texture_side().min(MAX_SIDE)
    }

    /// `bytes` is about what it takes there.
    pub(crate) fn create_resource(
        &'static self,
        bytes: usize,
        create: impl FnOnce(ObjectId) -> GlCommand,
    ) -> Resource {
        let id = ObjectId(self.new_id());
        self.queue_deletions();
        self.queue_webgl(create(id));
        Resource { gpu: self, id, counted: External::new(bytes) }
    }

    pub(crate) fn create_attachment(&'static self, size: PixelSize, kind: Attachment) -> Resource {
        let samples =
            if kind == (Attachment::DepthStencil { is_multisampled: false }) { 1 } else { SAMPLES };
        self.create_resource(size.bytes() * samples as usize, |id| {
            GlCommand::CreateAttachment(id, size, kind)
        })
    }

    pub(crate) fn queue_webgl(&self, command: GlCommand) {
        self.queue_unflushed(command);
        self.webgl_commands.update(|count| count + 1);
        if self.client().queued_bytes() >= MAX_QUEUED_BYTES {
            self.flush_webgl();
        }
    }

    /// For a command that goes with whatever is sent next.
    pub(crate) fn queue_unflushed(&self, command: GlCommand) {
        self.or_lose(self.client().queue(&Command::WebGl(command)));
    }

    /// Wakes the GPU process if there are commands for it, and does not wait.
    pub(crate) fn flush_webgl(&self) {
        let commands = self.webgl_commands.take();
        if commands > 0 {
            let _span = events::WebGlFlush { commands }.begin();
            let _span = events::Flush { bytes: self.client().queued_bytes() }.begin();
            self.queue_unflushed(GlCommand::Submit);
            self.is_busy.set(true);
            self.or_lose(self.client().flush());
        }
    }

    /// At the end of a task. As with a 2D canvas, the page may be only one task ahead of the GPU.
    pub(super) fn end_webgl_task(&self) {
        if self.webgl_commands.get() > 0 && self.is_busy.take() {
            self.or_lose(self.client().wait_until_finished());
        }
        self.flush_webgl();
    }
}

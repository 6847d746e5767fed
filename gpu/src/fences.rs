//! The fences that the GPU has not reached yet.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use browserlab_protocol::gpu::{Fence, LinkId, Service, ShadowCopy};
use browserlab_trace::events;

use crate::device::Gpu;
use crate::webgl::WebGl;

/// In the order of their submissions, in which they also pass.
#[derive(Default)]
pub(crate) struct Fences(VecDeque<Pending>);

struct Pending {
    fence: Fence,
    link: LinkId,
    after: wgpu::SubmissionIndex,
    shadows: Vec<ShadowCopy>,
}

impl Fences {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Puts `fence` behind all that has been submitted.
    pub(crate) fn add(&mut self, gpu: &Gpu, link: LinkId, fence: Fence, shadows: Vec<ShadowCopy>) {
        self.0.push_back(Pending { fence, link, after: gpu.queue.submit([]), shadows });
    }

    /// Passes each fence that the GPU reaches, until it has waited for `patience` in vain.
    pub(crate) fn pass(
        &mut self,
        gpu: &Gpu,
        webgl: &mut WebGl,
        service: &mut Service,
        patience: Duration,
    ) -> io::Result<()> {
        while let Some(Pending { fence, link, after, shadows }) = self.0.front() {
            if !gpu.has_done(Some(after.clone()), patience)? {
                break;
            }
            let span = events::PassFence { fence: fence.0 }.begin();
            for shadow in shadows {
                copy_to_shadow(shadow, *link, webgl, service)?;
            }
            drop(span);
            service.pass_fence(*link, *fence);
            self.0.pop_front();
        }
        Ok(())
    }
}

/// If the buffer has been deleted or written since the fence, the renderer will not read this copy.
fn copy_to_shadow(
    ShadowCopy { buffer, range }: &ShadowCopy,
    link: LinkId,
    webgl: &mut WebGl,
    service: &mut Service,
) -> io::Result<()> {
    let _span = events::CopyToSharedMemory { bytes: range.len() }.begin();
    let bytes = webgl.buffers.bytes_so_far(*buffer);
    if let Some((from, to)) = bytes.zip(service.shadow_mut(link, range.clone())) {
        let from = from.get(..to.len()).ok_or_else(|| crate::missing(buffer))?;
        to.copy_from_slice(from);
    }
    Ok(())
}

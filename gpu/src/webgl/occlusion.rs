//! Occlusion queries: whether any sample of some calls has passed the depth and stencil tests.
//!
//! A query of WebGL can span many passes, and one of wgpu lies within one. So each run of calls gets
//! a query of wgpu, and the answers are joined in the first byte of a buffer.

use browserlab_protocol::gpu::webgl::ObjectId;

use super::buffers::{Buffers, create_empty, create_staging};
use crate::device::Gpu;

const ANSWER_BYTES: u64 = wgpu::QUERY_SIZE as u64;

/// The queries of one pass.
pub(super) struct Occlusion {
    pub(super) set: wgpu::QuerySet,
    /// For each run so far, the buffer that gets its answer, and the staging buffer on the way there.
    runs: Vec<(ObjectId, wgpu::Buffer)>,
    /// That of the call before.
    current: Option<ObjectId>,
}

impl Occlusion {
    /// Given the query of each call of a pass. `None` if no call has any.
    pub(super) fn new(gpu: &Gpu, queries: impl Iterator<Item = Option<ObjectId>>) -> Option<Self> {
        let count = Some(queries.flatten().count() as u32).filter(|count| *count > 0)?;
        let ty = wgpu::QueryType::Occlusion;
        let set = gpu.device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count });
        Some(Self { set, runs: Vec::new(), current: None })
    }

    /// Call it before each call, and with `None` after the last.
    pub(super) fn switch_to(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        query: Option<ObjectId>,
    ) {
        if query == self.current {
            return;
        }
        if std::mem::replace(&mut self.current, query).is_some() {
            pass.end_occlusion_query();
        }
        if let Some(query) = query {
            pass.begin_occlusion_query(self.runs.len() as u32);
            self.runs.push((query, create_staging(gpu, ANSWER_BYTES)));
        }
    }

    /// Has the GPU copy the answers after the pass.
    pub(super) fn resolve(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let count = self.runs.len() as u32;
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let answers = create_empty(gpu, u64::from(count) * ANSWER_BYTES, usage);
        encoder.resolve_query_set(&self.set, 0..count, &answers, 0);
        for (run, (_, staging)) in (0..).zip(&self.runs) {
            encoder.copy_buffer_to_buffer(&answers, run * ANSWER_BYTES, staging, 0, ANSWER_BYTES);
        }
    }

    /// Call it when the pass has been submitted.
    pub(super) fn deliver(self, buffers: &mut Buffers) {
        for (query, staging) in self.runs {
            // It fails only if the query has been deleted, and then no one asks.
            _ = buffers.fill_later(query, staging, |samples, answer| {
                if samples.iter().any(|byte| *byte != 0) {
                    answer.fill(1);
                }
            });
        }
    }
}

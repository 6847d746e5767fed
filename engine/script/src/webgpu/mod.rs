//! The compute part of WebGPU: <https://www.w3.org/TR/webgpu/>
//!
//! Its objects are in `library/webgpu.js`. Here is what that needs of the engine: the way to the GPU
//! process, and handles that free an object there when script has dropped it. Every byte that
//! crosses goes through `transfer.rs`.

mod fence;
mod transfer;

use std::sync::Arc;

use boa_engine::object::builtins::JsArrayBuffer;
use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace};
use browserlab_frame::gpu::Gpu;
use browserlab_frame::memory::External;
use browserlab_protocol::gpu::Command;
use browserlab_protocol::gpu::compute::ComputeCommand;
use browserlab_protocol::gpu::webgl::ObjectId;
use browserlab_trace::events;

use crate::heap::Resident;

use crate::agent::Agent;
use crate::realm::Realm;
use crate::webidl::{self, Interface, Namespace, Native, type_error};

/// wgpu refuses more, so a larger buffer takes nothing.
const MAX_COUNTED_BYTES: f64 = (1u64 << 40) as f64;

#[derive(Trace, Finalize, JsData)]
#[boa_gc(unsafe_no_drop)]
struct Handle(#[unsafe_ignore_trace] Held);

/// Both collectors know its bytes, so dead buffers bring on the collection that frees them.
struct Held {
    gpu: Arc<Gpu>,
    id: ObjectId,
    resident: Resident,
    counted: External,
}

impl Drop for Held {
    fn drop(&mut self) {
        self.gpu.queue(&Command::Compute(ComputeCommand::Delete(self.id)));
    }
}

fn gpu(context: &Context) -> JsResult<Arc<Gpu>> {
    Agent::of(context).process.gpu().cloned().map_err(type_error)
}

/// `library/types.d.ts` describes it. `None` without an adapter.
pub(crate) fn host(context: &mut Context) -> Option<JsObject> {
    let gpu = gpu(context).ok()?;
    Interface::new("GpuHandle", context)
        .field("id", |handle: &Handle| handle.0.id.0 as f64)
        .method("discount", |_: &mut Context, this: Native<Handle>| {
            this.get().0.resident.set_external_bytes(0);
            this.get_mut().0.counted = External::new(0);
        })
        .build();
    let host = Namespace::new(context)
        .constant("name", webidl::string(gpu.name()))
        .constant("isSoftware", gpu.is_software())
        .function("createHandle", create_handle)
        .function("send", send)
        .function("ask", ask)
        .function("insertFence", fence::insert)
        .function("whenPassed", fence::when_passed)
        .function("upload", transfer::upload)
        .function("download", transfer::download)
        .function("copyImage", transfer::copy_image)
        .function("detach", |_: &mut Context, buffer: JsObject| {
            JsArrayBuffer::from_object(buffer)?.detach(&JsValue::undefined()).map(drop)
        });
    Some(host.build())
}

fn create_handle(context: &mut Context, bytes: f64) -> JsResult<JsObject> {
    let realm = Realm::of(context);
    let (gpu, bytes) = (gpu(context)?, if bytes < MAX_COUNTED_BYTES { bytes as usize } else { 0 });
    realm.agent.make_room(bytes);

    let (id, resident) = (ObjectId(gpu.new_id()), Resident::buffer(&realm.agent.heap));
    resident.set_external_bytes(bytes);
    let handle = Handle(Held { gpu, id, resident, counted: External::new(bytes) });
    Ok(webidl::create("GpuHandle", handle, context).upcast())
}

/// The command's types are the Web IDL conversions of its arguments.
fn refusal(error: serde_json::Error) -> boa_engine::JsError {
    let text = error.to_string();
    type_error(text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).to_owned())
}

fn send(context: &mut Context, json: String) -> JsResult<()> {
    let (gpu, command) = (gpu(context)?, serde_json::from_str(&json).map_err(refusal)?);
    let is_work = matches!(command, ComputeCommand::Submit(_));
    gpu.queue(&Command::Compute(command));
    if is_work {
        let _span = events::Flush { bytes: gpu.client().queued_bytes() }.begin();
        gpu.note_work();
        gpu.flush();
    }
    Ok(())
}

fn ask(context: &mut Context, json: String) -> JsResult<String> {
    let (gpu, question) = (gpu(context)?, serde_json::from_str(&json).map_err(refusal)?);
    let _span = events::Ipc { bytes: 0 }.begin();
    let answer = gpu.or_lose(gpu.client().ask(question));
    serde_json::to_string(&answer.ok_or(type_error("the GPU process was lost"))?).map_err(refusal)
}

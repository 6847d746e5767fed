//! Every event that the lab records or reads, each as a type.
//!
//! The engine records one with `Convert { bytes }.begin()`, and a reader takes it back with
//! `Convert::read(&event)` or [`Typed::of`]. Names and arguments are spelt only here, and
//! `docs/formats.md` promises them to users. Where DevTools knows an event, they are its.

mod define;
mod field;

use std::time::Duration;

use self::define::events;
pub use self::define::{Definition, Shape};
use self::field::{Args, Field};
use crate::{Category, Event, Phase, Place, Span, Stage, Timestamp, writer};

/// The `backend` of a canvas whose pixels are on the GPU.
pub const ACCELERATED: &str = "accelerated";
/// That of one whose pixels are in the renderer.
pub const SOFTWARE: &str = "software";

events! {
    // Processes and threads.

    /// Names its process.
    Note ProcessName<'a> "process_name": Metadata { name: &'a str = "name" };
    /// Names its thread.
    Note ThreadName<'a> "thread_name": Metadata { name: &'a str = "name" };
    /// Tells DevTools which process shows the page.
    Instant TracingStartedInBrowser: Startup;
    /// The browser process, until it starts the renderer.
    Span StartBrowser: Startup => BrowserStart;
    /// Starting the renderer, until it runs our code.
    Span StartRenderer: Startup => RendererStart;
    /// The same for the GPU process.
    Span StartGpuProcess: Startup;
    /// The renderer waits for the GPU process to start.
    Span StartGpu: Canvas => GpuStart;
    /// The GPU process finds what to draw with.
    Span OpenAdapter: Gpu;
    /// Making boa's context and the Web APIs in it.
    Span CreateRealm: Startup => Realm;
    /// What the page's processes hold resident.
    Note PageMemory: Startup { bytes: u64 = "bytes" };
    /// What one process holds at the end.
    Instant ProcessMemory: Startup { pid: u32 = "processId", pss_bytes: u64 = "pssBytes" };
    /// From here on the renderer works only for the lab: on a screenshot, a dump or a snapshot.
    Instant PageEnded: Startup;

    // Loading.

    /// A request begins.
    Instant ResourceSendRequest<'a>: Loading {
        id: &'a str = "data.requestId",
        url: &'a str = "data.url",
        method: &'a str = "data.requestMethod",
        priority: &'a str = "data.priority",
    };
    /// It has an answer.
    Instant ResourceReceiveResponse<'a>: Loading {
        id: &'a str = "data.requestId",
        status: u32 = "data.statusCode",
        media_type: &'a str = "data.mimeType",
        from_cache: bool = "data.fromCache",
    };
    /// A piece of its body has come.
    Instant ResourceReceivedData<'a>: Loading {
        id: &'a str = "data.requestId",
        encoded_bytes: usize = "data.encodedDataLength",
    };
    /// It is over.
    Instant ResourceFinish<'a>: Loading {
        id: &'a str = "data.requestId",
        encoded_bytes: usize = "data.encodedDataLength",
        decoded_bytes: usize = "data.decodedBodyLength",
        did_fail: bool = "data.didFail",
    };
    /// Having nothing to do but wait for a response.
    Span WaitForNetwork: Loading => Network;
    /// Turning the document's bytes into text.
    Span DecodeDocument: Loading { bytes: usize = "bytes" };
    /// Parsing it, up to the next script.
    Span ParseHtml "ParseHTML": Loading => Parse;
    /// Looking ahead of a blocked parser, for resources to request.
    Span PreloadScan: Loading => Parse;
    /// The preload scanner requests this.
    Instant Preload<'a>: Loading { url: &'a str = "url" };
    /// Parsing a style sheet.
    Span ParseAuthorStyleSheet: Loading => ParseCss { bytes: usize = "bytes" };
    /// Unpacking a web font.
    Span DecodeFont: Loading { bytes: usize = "bytes" };
    /// `load` has fired.
    Instant MarkLoad: Loading {
        is_main_frame: bool = "data.isMainFrame",
        is_outermost: bool = "data.isOutermostMainFrame",
    };

    // Script.

    /// One task of the event loop.
    Span RunTask: TimelineDetail => Script;
    /// Running a classic script.
    Span EvaluateScript<'a>: Timeline { file: &'a str = "data.url", line: u32 = "data.lineNumber" };
    /// Parsing a module.
    Span CompileModule<'a> "v8.compileModule": Timeline { file: &'a str = "fileName" };
    /// Running one.
    Span EvaluateModule<'a> "v8.evaluateModule": Timeline { file: &'a str = "data.url" };
    /// The engine calls a callback.
    Span FunctionCall<'a>: Timeline {
        name: Option<&'a str> = "data.functionName",
        registered_by: Option<Place> = "registeredBy",
    };
    /// A timer's task.
    Span TimerFire: Timeline { id: u32 = "data.timerId" };
    /// A callback of `requestAnimationFrame`.
    Span FireAnimationFrame: Timeline { id: u32 = "data.id" };
    /// An event's way through its listeners.
    Span EventDispatch<'a>: Timeline { kind: &'a str = "data.type" };
    /// `console.timeStamp`.
    Instant TimeStamp<'a>: Timeline { message: &'a str = "data.message" };
    /// Script has looked for a standard API that is missing.
    Instant MissingApi<'a>: Timeline { api: &'a str = "api", called_by: Place = "calledBy" };
    /// The script of the running task has spent much of its time in this function.
    Note HotFunction<'a>: Other {
        name: &'a str = "name",
        start: Place = "start",
        time: Duration = "microseconds",
    };
    /// That task has run script for too long, in an engine whose script times can be trusted.
    Note LongScript: Other { place: Place = "place", time: Duration = "microseconds" };
    /// A source map says where a place in a script comes from.
    Note SourceMapped<'a>: Metadata {
        generated: Place = "generated",
        file: &'a str = "original.file",
        line: u32 = "original.line",
        column: u32 = "original.column",
        /// The original name of the function that begins there.
        function: Option<&'a str> = "original.function",
    };

    // Workers and messages.

    /// Its thread is a worker's. Workers are numbered from 1, in the order that they are made.
    Instant WorkerStarted<'a>: Timeline {
        number: u32 = "worker",
        file: &'a str = "url",
        name: &'a str = "name",
    };
    /// It has no more to do, and its thread ends.
    Instant WorkerEnded: Timeline;
    /// Turning a value into a message, for `postMessage` or `structuredClone`.
    Span SerializeMessage: Timeline => Clone;
    /// The end of that, when its size is known.
    Instant MessageSerialized: Timeline {
        copied_bytes: usize = "bytes",
        transferred_bytes: usize = "transferredBytes",
        time: Duration = "microseconds",
        called_by: Option<Place> = "calledBy",
    };
    /// Turning the message into a value again.
    Span DeserializeMessage: Timeline => Clone {
        copied_bytes: usize = "bytes",
        transferred_bytes: usize = "transferredBytes",
    };
    /// The arrow from the one span to the other.
    Note MessageFlow: Timeline;

    // WebAssembly.

    /// Validating a module.
    Span CompileWasm: Timeline => Wasm { bytes: usize = "bytes" };
    /// Making an instance of one, with its memory.
    Span InstantiateWasm: Timeline => Wasm { bytes: usize = "bytes" };
    /// The interpreter runs. One span has the time of all the stretches since the thread's last event.
    Span RunWasm: Timeline => Wasm { stretches: u64 = "stretches" };

    // The heap.

    /// A major collection, or the last pause of an incremental one.
    Span MajorGc<'a> "MajorGC": Timeline => Gc {
        cause: &'a str = "cause",
        used_before: usize = "usedHeapSizeBefore",
        used_after: usize = "usedHeapSizeAfter",
        copied_bytes: usize = "copiedBytes",
        promoted_bytes: usize = "promotedBytes",
        compacted_bytes: usize = "compactedBytes",
        dead_nodes_kept: usize = "deadNodesKept",
    };
    /// A scavenge.
    Span MinorGc<'a> "MinorGC": Timeline => Gc {
        cause: &'a str = "cause",
        used_before: usize = "usedHeapSizeBefore",
        used_after: usize = "usedHeapSizeAfter",
        copied_bytes: usize = "copiedBytes",
        promoted_bytes: usize = "promotedBytes",
    };
    /// One step of marking.
    Span IncrementalMarking: Timeline => Gc;
    /// One step of sweeping.
    Span IncrementalSweeping: Timeline => Gc;
    /// The size of the heap.
    Instant UpdateCounters: TimelineDetail { heap_bytes: usize = "data.jsHeapSizeUsed" };
    /// Reading boa's heap, to feed the generational collector or to answer a question.
    Span ReadHeap: Timeline => Census;
    /// Freeing what script has dropped.
    Span Reclaim: Canvas => Reclaim { bytes: usize = "bytes" };
    /// A collection of boa's own.
    Span CollectInBoa: Canvas => Reclaim;
    /// Dropped buffers had to be freed.
    Instant BuffersReclaimed: Canvas {
        bytes: usize = "bytes",
        time: Duration = "microseconds",
        /// The line that makes them.
        called_by: Place = "calledBy",
    };
    /// The same for buffers that the trace does not show. Their bytes are modelled, and their time is measured.
    Note SmallBuffersReclaimed: Other {
        modelled_bytes: usize = "modelledBytes",
        time: Duration = "microseconds",
        called_by: Place = "calledBy",
    };
    /// The same for canvases and WebGL's objects.
    Instant ObjectsReclaimed: Canvas {
        bytes: usize = "bytes",
        time: Duration = "microseconds",
        called_by: Place = "calledBy",
    };

    // A frame.

    /// Tells DevTools which tree of layers is the page's.
    Instant SetLayerTreeId: TimelineDetail { layer_tree: u32 = "data.layerTreeId" };
    /// A frame is due.
    Instant BeginFrame: Frames { layer_tree: u32 = "layerTreeId", frame: u64 = "frameSeqId" };
    /// It has been drawn.
    Instant DrawFrame: Frames { layer_tree: u32 = "layerTreeId", frame: u64 = "frameSeqId" };
    /// It was missed.
    Instant DroppedFrame: Frames { layer_tree: u32 = "layerTreeId", frame: u64 = "frameSeqId" };
    /// All of a frame's work after its callbacks.
    Span UpdateRendering: Rendering => Frame;
    /// Computing styles, with the count of elements. It is recorded when it is over.
    Span UpdateLayoutTree: Rendering => Style {
        elements: usize = "elementCount",
        /// The line of script that is waiting for it, in an engine that says so.
        forced_by: Option<Place> = "forcedBy",
    };
    /// It surrounds that, and is there even if a timeout comes first.
    Span UpdateStyle: Rendering => Style;
    /// Placing boxes and text. It is recorded when it is over.
    Span Layout: Rendering => Layout {
        dirty_boxes: usize = "beginData.dirtyObjects",
        all_boxes: usize = "beginData.totalObjects",
        /// The line of script that is waiting for it, if one is.
        forced_by: Option<Place> = "forcedBy",
    };
    /// It surrounds that.
    Span UpdateRenderTree: Rendering => Layout;
    /// Finding what is under the pointer.
    Span HitTest: Rendering => HitTest;
    /// Making the display list.
    Span Paint: Painting => Paint;
    /// Finding what has changed in it.
    Span Commit: Painting => Commit { items: usize = "items" };
    /// The arrow from a commit to its activation.
    Note CommitFlow: Painting;
    /// The compositor thread begins to draw from a commit, whose visible tiles are ready.
    Span ActivateLayerTree: Painting;
    /// The main thread waits until the compositor thread has drawn its commit.
    Span WaitForCompositor: Painting => Composite;
    /// Cutting it into layers.
    Span Layerize: Rendering => Layerize;
    /// Turning it into pixels, or waiting for the workers that do.
    Span Raster: Painting => Raster { tiles: Option<usize> = "tiles" };
    /// Rastering one tile of a layer, or without layers all that is damaged.
    Span RasterTask<'a>: Raster => Raster {
        layer: Option<usize> = "layer",
        tile: Option<&'a str> = "tile",
        bytes: Option<usize> = "bytes",
        is_visible: Option<bool> = "visible",
        pixels: Option<u64> = "pixels",
        /// Those of tiles that show no image and no canvas.
        plain_pixels: u64 = "plainPixels",
        /// Whether things have only moved or faded since the last frame.
        has_only_moved: Option<bool> = "moved",
    };
    /// Handing a tile to the GPU process.
    Span UploadTile<'a>: Raster => Upload {
        layer: usize = "layer",
        tile: &'a str = "tile",
        bytes: usize = "bytes",
        is_visible: bool = "visible",
        plain_pixels: u64 = "plainPixels",
    };
    /// What the tiles hold after a frame.
    Instant TileMemory: Raster {
        bytes: usize = "bytes",
        tiles: usize = "tiles",
        evicted: u64 = "evicted",
    };
    /// Having the GPU process put the layers together.
    Span Composite: Painting => Composite {
        layers: usize = "layers",
        /// Visible tiles that are not rastered yet, and leave a gap.
        missing_tiles: usize = "missingTiles",
    };
    /// One step of a filter, which makes so many pixels. The GPU process only submits it.
    Span FilterPass<'a>: Raster { kind: &'a str = "kind", pixels: u64 = "pixels" };
    /// The GPU process draws a tile.
    Span DrawTile: Gpu { quads: usize = "quads" };
    /// It draws the frame.
    Span DrawLayers: Gpu { quads: usize = "quads" };
    /// Sending the last frame to the browser process.
    Span SaveScreenshot: Painting => Screenshot { bytes: usize = "bytes" };
    /// Reading that frame back.
    Span ReadFrame: Painting => Screenshot;
    /// Giving the lab a frame.
    Span ShowInLab: Lab;
    /// Answering its inspector.
    Span InspectInLab: Lab;
    /// Finding the element of a step of `--steps`.
    Span FindStep: Lab;

    // Images.

    /// One decode, with the stages that follow inside it.
    Span DecodeImage<'a> "Decode Image": Raster => Decode {
        media_type: &'a str = "imageType",
        codec: &'a str = "codec",
        bytes: usize = "bytes",
        pixels: u64 = "pixels",
        cause: &'a str = "cause",
    };
    /// Finding its size and its format.
    Span ReadImageHeader: Raster => Decode;
    /// Getting memory for its pixels.
    Span AllocateImage: Raster => Decode;
    /// The codec's own work.
    Span DecodePixels: Raster => Decode;
    /// Converting its colours to sRGB.
    Span ApplyProfile: Raster => Decode;
    /// Premultiplying it, or undoing that.
    Span ConvertAlpha: Raster => Decode;
    /// Turning it upright.
    Span OrientImage: Raster => Decode;
    /// The main thread has had to decode an image itself.
    Instant BlockedByDecode<'a>: Canvas {
        url: Option<&'a str> = "url",
        time: Duration = "microseconds",
        /// The line that handed the image to a canvas.
        called_by: Place = "calledBy",
        /// Whether it was for a canvas, where that line alone does not tell.
        is_for_canvas: Option<bool> = "forCanvas",
    };
    /// The cache of decoded images lets one go.
    Instant EvictImage: Raster { bytes: usize = "bytes" };
    /// Making a smaller copy, so that drawing it small does not alias.
    Span ReduceImage: Raster => Raster { bytes: usize = "bytes" };
    /// Cropping, scaling or flipping for `createImageBitmap`.
    Span ReshapeImage: Raster { bytes: usize = "bytes" };
    /// Encoding a canvas.
    Span EncodeImage<'a>: Canvas { media_type: &'a str = "imageType", pixels: u64 = "pixels" };
    /// Handing an image to the GPU process.
    Span UploadImage: Canvas => Upload { bytes: usize = "bytes" };

    // The canvas.

    /// A canvas has got its pixels.
    Instant CanvasCreated<'a>: Canvas {
        backend: &'a str = "backend",
        reason: &'a str = "reason",
        width: u32 = "width",
        height: u32 = "height",
    };
    /// One has left the GPU, or found no room there.
    Instant CanvasFallback<'a>: Canvas {
        backend: &'a str = "backend",
        reason: &'a str = "reason",
        width: u32 = "width",
        height: u32 = "height",
    };
    /// Bringing its pixels along.
    Span MoveToSoftware: Canvas { bytes: usize = "bytes" };
    /// One call, with all its stages inside.
    Span GetImageData<'a>: Canvas {
        backend: &'a str = "backend",
        bytes: usize = "bytes",
        called_by: Option<Place> = "calledBy",
    };
    /// Likewise.
    Span PutImageData<'a>: Canvas { backend: &'a str = "backend", bytes: usize = "bytes" };
    /// `toDataURL` or `toBlob` reads from the GPU.
    Span ReadForExport: Canvas { called_by: Place = "calledBy", is_webgl: bool = "webgl" };
    /// `drawImage` does, for a canvas in software.
    Span ReadForDrawing: Canvas { called_by: Place = "calledBy", is_webgl: bool = "webgl" };
    /// An `OffscreenCanvas` gives a frame to the `<canvas>` that has handed over its control.
    Span PresentCanvas: Canvas => Commit { bytes: usize = "bytes" };
    /// Playing recorded drawing, or writing it and its pixels to the command buffer.
    Span Flush: Canvas => Flush { bytes: usize = "bytes" };
    /// Waking the GPU process, or being woken by it.
    Span Ipc "IPC": Canvas => Ipc { bytes: usize = "bytes" };
    /// Being blocked while the GPU finishes drawing and copies a texture to a buffer.
    Span GpuWait: Canvas => GpuWait { bytes: usize = "bytes" };
    /// Being blocked while the GPU process copies that buffer to shared memory.
    Span GpuCopy: Canvas => GpuCopy { bytes: usize = "bytes" };
    /// Getting a buffer, with its page faults.
    Span Allocate: Canvas => Allocate { bytes: usize = "bytes" };
    /// Converting between premultiplied and straight alpha.
    Span Convert: Canvas => Convert { bytes: usize = "bytes" };
    /// The arrow from a read to the GPU process.
    Note Readback: Gpu;
    /// The GPU process draws on a canvas.
    Span Draw: Gpu { operations: usize = "operations" };
    /// It submits some or all of that drawing, in so many draw calls.
    Span SubmitQuads: Gpu { quads: usize = "quads", calls: usize = "calls" };
    /// It writes pixels to a texture.
    Span WritePixels: Gpu { bytes: usize = "bytes" };
    /// It reads one strip.
    Span ReadPixels: Gpu { bytes: usize = "bytes" };
    /// It waits for the adapter.
    Span WaitForGpu: Gpu { bytes: Option<usize> = "bytes" };
    /// It copies a mapped buffer.
    Span CopyToSharedMemory: Gpu { bytes: usize = "bytes" };
    /// The renderer queues a fence. Each link counts its own from 1.
    Instant InsertFence: Canvas { fence: u64 = "fence" };
    /// The GPU has reached it, and the GPU process makes its shadow copies.
    Span PassFence: Gpu { fence: u64 = "fence" };
    /// It compiles shaders of its own.
    Span CompileShaders<'a>: Gpu { name: Option<&'a str> = "name" };

    // WebGL.

    /// Sending commands.
    Span WebGlFlush "WebGLFlush": Canvas { commands: usize = "commands" };
    /// A call waits for the GPU.
    Span WebGlStall<'a> "WebGLStall": Canvas {
        call: &'a str = "call",
        called_by: Option<Place> = "calledBy",
    };
    /// Script is first told that a sync object's fence has passed.
    Instant SyncSignaled: Canvas { fence: u64 = "fence" };
    /// `getBufferSubData` reads a shadow copy, and so waits for nothing.
    Span ReadShadowCopy: Canvas { bytes: usize = "bytes" };
    /// Filling a texture.
    Span TexImage<'a>: Canvas { source: &'a str = "source", bytes: usize = "bytes" };
    /// Checking a shader.
    Span CompileShader: Canvas { bytes: usize = "bytes" };
    /// Translating a program to WGSL.
    Span LinkProgram: Canvas;
    /// The GPU process compiles that.
    Span CreateProgram: Gpu;
    /// It makes a pipeline for one combination of states.
    Span CreatePipeline: Gpu;
    /// It draws.
    Span DrawWebGl "DrawWebGL": Gpu { calls: usize = "calls" };
    /// It joins a texture's levels and faces.
    Span JoinTexture: Gpu { images: usize = "images" };
    /// It rearranges vertices that wgpu cannot take as they are.
    Span GatherVertices: Gpu { vertices: u32 = "vertices" };
    /// It runs a vertex shader for transform feedback.
    Span CaptureVaryings: Gpu { vertices: u64 = "vertices" };
    /// It cannot carry out a command.
    Instant WebGlRefused<'a> "WebGLRefused": Gpu { reason: &'a str = "reason" };
    /// A context is lost to make room for another.
    Instant WebGlContextEvicted "WebGLContextEvicted": Canvas {
        is_reachable: bool = "reachable",
        /// From 1, in order of creation.
        number: u32 = "context",
        created_at: Place = "createdAt",
    };
    /// The collector has found a context that was never released.
    Instant WebGlContextCollected "WebGLContextCollected": Canvas {
        created_at: Place = "createdAt",
        /// What making it took, if that was timed.
        time: Option<Duration> = "microseconds",
    };

    // GPU compute.

    /// Handing a buffer's data to the GPU process.
    Span UploadBuffer: Canvas => Upload { bytes: usize = "bytes" };
    /// Fetching it.
    Span DownloadBuffer: Canvas { bytes: usize = "bytes" };
    /// `copyExternalImageToTexture`.
    Span CopyImageToTexture: Canvas { bytes: usize = "bytes", stays_on_gpu: bool = "staysOnGpu" };
    /// The GPU process writes to a buffer.
    Span WriteBuffer: Gpu { bytes: usize = "bytes" };
    /// It compiles a compute pipeline.
    Span CreateKernel: Gpu;
    /// It submits work.
    Span SubmitCompute: Gpu { steps: usize = "steps" };
    /// It frees a buffer that script has dropped.
    Instant BufferCollected: Gpu { bytes: u64 = "bytes" };
}

impl Typed<'_> {
    /// The line of script whose call it is part of, if it names one.
    pub fn called_by(&self) -> Option<&Place> {
        match self {
            Self::GetImageData(GetImageData { called_by, .. })
            | Self::MessageSerialized(MessageSerialized { called_by, .. })
            | Self::WebGlStall(WebGlStall { called_by, .. }) => called_by.as_ref(),
            Self::MissingApi(MissingApi { called_by, .. })
            | Self::BuffersReclaimed(BuffersReclaimed { called_by, .. })
            | Self::ObjectsReclaimed(ObjectsReclaimed { called_by, .. })
            | Self::BlockedByDecode(BlockedByDecode { called_by, .. })
            | Self::ReadForExport(ReadForExport { called_by, .. })
            | Self::ReadForDrawing(ReadForDrawing { called_by, .. }) => Some(called_by),
            _ => None,
        }
    }
}

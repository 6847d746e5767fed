//! The names of all the events that the engine itself records. A budget may limit only these.

/// The instant after which the renderer works only for the lab: on a screenshot, a dump or a snapshot.
pub const PAGE_ENDED: &str = "PageEnded";

/// The events that take time.
#[rustfmt::skip]
pub const SPAN_NAMES: &[&str] = &[
    // Starting up and loading.
    "StartBrowser", "StartRenderer", "StartGpuProcess", "StartGpu", "OpenAdapter", "CreateRealm",
    "WaitForNetwork", "DecodeDocument", "ParseHTML", "ParseAuthorStyleSheet", "DecodeFont",
    // Script and its heap.
    "RunTask", "EvaluateScript", "FunctionCall", "TimerFire", "FireAnimationFrame", "EventDispatch",
    "v8.compileModule", "v8.evaluateModule", "MinorGC", "MajorGC", "IncrementalMarking",
    "IncrementalSweeping", "ReadHeap", "Reclaim", "CollectInBoa",
    // A frame.
    "UpdateRendering", "UpdateStyle", "UpdateLayoutTree", "UpdateRenderTree", "Layout", "HitTest",
    "Paint", "Commit", "Layerize", "Raster", "RasterTask", "UploadTile", "Composite", "DrawTile",
    "DrawLayers", "ReadFrame", "SaveScreenshot", "ShowInLab", "InspectInLab",
    // Images.
    "Decode Image", "ReadImageHeader", "AllocateImage", "DecodePixels", "ApplyProfile",
    "ConvertAlpha", "OrientImage", "ReduceImage", "ReshapeImage", "EncodeImage", "UploadImage",
    // The canvas.
    "GetImageData", "PutImageData", "Flush", "IPC", "GpuWait", "GpuCopy", "Allocate", "Convert",
    "MoveToSoftware", "ReadForExport", "ReadForDrawing", "Draw", "WritePixels", "ReadPixels",
    "WaitForGpu", "CopyToSharedMemory", "CompileShaders",
    // WebGL.
    "WebGLFlush", "WebGLStall", "TexImage", "CompileShader", "LinkProgram", "CreateProgram",
    "CreatePipeline", "DrawWebGL", "JoinTexture", "GatherVertices",
    // GPU compute.
    "UploadBuffer", "DownloadBuffer", "CopyImageToTexture", "WriteBuffer", "CreateKernel",
    "SubmitCompute",
];

/// The events that mark a moment.
#[rustfmt::skip]
pub const INSTANT_NAMES: &[&str] = &[
    // Starting up, loading and ending.
    "TracingStartedInBrowser", "ResourceSendRequest", "ResourceReceiveResponse", "ResourceFinish",
    "MarkLoad", PAGE_ENDED, "ProcessMemory",
    // Script and its heap.
    "TimeStamp", "MissingApi", "UpdateCounters", "BuffersReclaimed", "ObjectsReclaimed",
    // Frames and images.
    "SetLayerTreeId", "BeginFrame", "DrawFrame", "DroppedFrame", "TileMemory", "BlockedByDecode",
    "EvictImage",
    // The canvas, WebGL and GPU compute.
    "CanvasCreated", "CanvasFallback", "WebGLContextEvicted", "WebGLContextCollected",
    "WebGLRefused", "BufferCollected",
];

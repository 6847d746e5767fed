//! Remote WebGL: a client's messages, and the work that the server makes of them for a renderer.

pub mod wire;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// What a client says first.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    /// One bit for each of [`Self::ATTRIBUTES`], from the lowest up.
    pub attributes: u8,
    /// What shows through a JPEG where the canvas is transparent.
    pub background: [u8; 3],
}

impl Hello {
    /// The options of `getContext` that a client can choose.
    pub const ATTRIBUTES: [&str; 6] =
        ["alpha", "antialias", "depth", "premultipliedAlpha", "preserveDrawingBuffer", "stencil"];
}

/// How a picture is encoded.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Fidelity {
    /// As a JPEG of this quality.
    Lossy(u8),
    /// As a PNG.
    Lossless,
}

/// Calls to make, and then perhaps a picture to take.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    /// The context to make them on.
    pub hello: Hello,
    /// Messages of calls, as they arrived. Only the renderer decodes them.
    pub batches: Vec<ByteBuf>,
    /// Of the last frame.
    pub picture: Option<Fidelity>,
}

/// What came of a [`Replay`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Replayed {
    /// What `getError` would say.
    pub errors: Vec<u32>,
    /// For each shader that was compiled and each program that was linked, the log if it failed.
    pub verdicts: BTreeMap<u32, Option<String>>,
    /// The file of the picture.
    #[serde(with = "serde_bytes")]
    pub picture: Option<Vec<u8>>,
    /// Making the calls, until the GPU had done them.
    pub render: Duration,
    /// Bringing the pixels from the GPU.
    pub readback: Duration,
    /// Making a file of them.
    pub encode: Duration,
}

//! The renderer's end of the command buffer.

use std::io;
use std::ops::Range;
use std::os::fd::AsFd;

use browserlab_raster::{PixelRect, PixelSize};
use browserlab_trace::events;

use super::compute::{Answer, ComputeCommand, Question};
use super::transfer::TransferBuffer;
use super::{
    Command, Doorbell, FenceWatch, LinkEnd, ReadTimes, Reply, TextureId, UPLOAD_BYTES,
    outside_region, slot_range,
};
use crate::SharedMemory;
use crate::channel::{self, Receiver, Sender};

/// The most that one command or one strip of an upload takes of the space at a time.
const CHUNK_BYTES: usize = UPLOAD_BYTES / 4;

/// Writes commands and reads pixels. An error means that the GPU process is gone.
pub struct Client {
    doorbell: Sender<Doorbell>,
    replies: Receiver<Reply>,
    memory: SharedMemory,
    /// Encoded commands that are not in shared memory yet.
    queued: Vec<u8>,
    /// How much of the space for commands the service may still be reading.
    used: usize,
    transfers: TransferBuffer,
    last_texture: u64,
}

impl Client {
    /// Opens the renderer's end of a link.
    pub fn open([socket, memory]: LinkEnd) -> io::Result<Self> {
        let (doorbell, replies) = channel::split(socket.into())?;
        let memory = SharedMemory::open(memory)?;
        let (queued, transfers) = Default::default();
        Ok(Self { doorbell, replies, memory, queued, used: 0, transfers, last_texture: 0 })
    }

    /// Opens the compositor thread's end. All textures share one table in the GPU process, so this
    /// one counts its ids from far above the other's.
    pub fn open_for_compositor(end: LinkEnd) -> io::Result<Self> {
        Ok(Self { last_texture: 1 << 48, ..Self::open(end)? })
    }

    /// Opens the workers' end, whose ids are higher still.
    pub fn open_for_workers(end: LinkEnd) -> io::Result<Self> {
        Ok(Self { last_texture: 2 << 48, ..Self::open(end)? })
    }

    /// A view of the link's fences that can be used without this client.
    pub fn watch_fences(&self) -> io::Result<FenceWatch> {
        SharedMemory::open(self.memory.as_fd().try_clone_to_owned()?).map(FenceWatch)
    }

    /// Adds a command to those that the next [`flush`](Self::flush) sends.
    pub fn queue(&mut self, command: &Command) -> io::Result<()> {
        postcard::to_io(command, &mut self.queued).map(drop).map_err(io::Error::other)
    }

    /// The size of what is queued.
    pub fn queued_bytes(&self) -> usize {
        self.queued.len()
    }

    /// Queues the making of a transparent texture. Canvases and tiles share these ids.
    pub fn create_texture(&mut self, size: PixelSize) -> io::Result<TextureId> {
        let id = self.new_texture_id();
        self.queue(&Command::CreateTexture(id, size)).map(|()| id)
    }

    /// Queues a [`Command::Snapshot`] of `source`.
    pub fn snapshot(&mut self, source: TextureId, is_copy: bool) -> io::Result<TextureId> {
        let id = self.new_texture_id();
        self.queue(&Command::Snapshot { source, id, is_copy }).map(|()| id)
    }

    fn new_texture_id(&mut self) -> TextureId {
        self.last_texture += 1;
        TextureId(self.last_texture)
    }

    /// Puts the queued commands in shared memory and wakes the GPU process.
    pub fn flush(&mut self) -> io::Result<()> {
        for chunk in std::mem::take(&mut self.queued).chunks(CHUNK_BYTES) {
            self.make_room(chunk.len())?;
            let (range, space) = self.take(chunk.len())?;
            space.copy_from_slice(chunk);
            self.doorbell.send(&Doorbell::Commands(range))?;
        }
        self.transfers.note_flush();
        Ok(())
    }

    /// Replaces `rect` of `texture`, strip by strip. `fill` writes the pixels of one strip.
    pub fn write_pixels(
        &mut self,
        texture: TextureId,
        rect: PixelRect,
        mut fill: impl FnMut(PixelRect, &mut [u8]),
    ) -> io::Result<()> {
        rect.strips(CHUNK_BYTES).try_for_each(|strip| {
            self.upload(strip.size.bytes(), |range, space| {
                fill(strip, space);
                Command::WritePixels(texture, strip, range)
            })
        })
    }

    /// Sends `bytes` in pieces. `command` gets each one's offset, and its place in shared memory.
    pub fn write_bytes(
        &mut self,
        bytes: &[u8],
        command: impl Fn(usize, Range<usize>) -> Command,
    ) -> io::Result<()> {
        bytes.chunks(CHUNK_BYTES).enumerate().try_for_each(|(index, chunk)| {
            self.upload(chunk.len(), |range, space| {
                space.copy_from_slice(chunk);
                command(index * CHUNK_BYTES, range)
            })
        })
    }

    /// Has `fill` write so many `bytes` of shared memory, and sends the command that it returns.
    fn upload(
        &mut self,
        bytes: usize,
        fill: impl FnOnce(Range<usize>, &mut [u8]) -> Command,
    ) -> io::Result<()> {
        // The bytes must not be overwritten before their command is sent, so room for both is
        // found at once, with nothing else queued.
        const COMMAND_BYTES: usize = 128;
        self.flush()?;
        self.make_room(bytes + COMMAND_BYTES)?;
        let (range, space) = self.take(bytes)?;
        let command = fill(range, space);
        self.queue(&command)?;
        self.flush()
    }

    /// Has `fill` write so many `bytes` of the transfer buffer, and queues the command that it returns.
    /// It waits only if that buffer is full of earlier uploads.
    pub fn transfer(
        &mut self,
        bytes: usize,
        fill: impl FnOnce(Range<usize>, &mut [u8]) -> Command,
    ) -> io::Result<()> {
        // The GPU process can take earlier uploads while this one is copied.
        if self.transfers.has_unflushed() {
            self.flush()?;
        }
        let mut range = self.transfers.allocate(bytes);
        if range.is_none() {
            self.finish()?;
            range = self.transfers.allocate(bytes);
        }
        let range = range.ok_or_else(outside_region)?;
        let space = self.memory.bytes_mut(range.clone()).ok_or_else(outside_region)?;
        let command = fill(range, space);
        self.queue(&command)
    }

    /// Gives the pages of the transfer buffer back to the system, if it has long been out of use.
    pub fn trim_transfer_buffer(&mut self) -> io::Result<()> {
        if self.transfers.is_idle() {
            self.finish()?;
            self.memory.discard(self.transfers.take_touched());
        }
        Ok(())
    }

    /// Sends what is queued and then `question`, and waits for the answer.
    pub fn ask(&mut self, question: Question) -> io::Result<Answer> {
        self.queue(&Command::Compute(ComputeCommand::Ask(question)))?;
        self.flush()?;
        match self.replies.receive()? {
            Reply::Answer(answer) => Ok(answer),
            _ => Err(out_of_turn()),
        }
    }

    /// Sends what is queued, and waits until the GPU has done all of it.
    pub fn finish(&mut self) -> io::Result<()> {
        self.flush()?;
        self.wait_until_finished()
    }

    /// Waits until the GPU process has taken everything, if the space for commands is nearly used
    /// up. Call it before a series of reads, whose replies leave no way to wait for room.
    pub fn prepare_for_reads(&mut self) -> io::Result<()> {
        self.flush()?;
        self.make_room(CHUNK_BYTES)
    }

    /// Waits for the oldest unanswered [`Command::ReadPixels`].
    pub fn wait_for_pixels(&mut self) -> io::Result<ReadTimes> {
        match self.replies.receive()? {
            Reply::Pixels(times) => {
                self.transfers.free_flushed();
                Ok(times)
            }
            _ => Err(out_of_turn()),
        }
    }

    /// The first `bytes` of a readback slot.
    pub fn slot(&self, slot: usize, bytes: usize) -> io::Result<&[u8]> {
        self.memory.bytes(slot_range(slot, bytes)).ok_or_else(outside_region)
    }

    fn make_room(&mut self, bytes: usize) -> io::Result<()> {
        if self.used + bytes > UPLOAD_BYTES { self.wait_until_finished() } else { Ok(()) }
    }

    /// Waits until the GPU has done what was sent. What is queued stays so.
    pub fn wait_until_finished(&mut self) -> io::Result<()> {
        let _span = events::GpuWait { bytes: self.used }.begin();
        self.doorbell.send(&Doorbell::Finish)?;
        if self.replies.receive()? != Reply::Finished {
            return Err(out_of_turn());
        }
        self.used = 0;
        self.transfers.free_flushed();
        Ok(())
    }

    fn take(&mut self, bytes: usize) -> io::Result<(Range<usize>, &mut [u8])> {
        let range = self.used..self.used + bytes;
        self.used = range.end;
        Ok((range.clone(), self.memory.bytes_mut(range).ok_or_else(outside_region)?))
    }
}

fn out_of_turn() -> io::Error {
    io::Error::other("the GPU process replied out of turn")
}

//! The GPU process's end of the command buffer.

use std::io;
use std::ops::Range;

use browserlab_trace::Timestamp;

use super::compute::Answer;
use super::{Command, Doorbell, LinkEnd, ReadTimes, Reply, outside_region, slot_range};
use crate::SharedMemory;
use crate::channel::{self, Receiver, Sender};

/// Reads commands and writes pixels. An error means that the renderer is gone or broken.
pub struct Service {
    replies: Sender<Reply>,
    doorbell: Receiver<Doorbell>,
    memory: SharedMemory,
    /// A private copy of the command stream, which the renderer cannot change while it is decoded.
    stream: Vec<u8>,
    decoded: usize,
    awake: Timestamp,
}

impl Service {
    /// Opens the GPU process's end of a link.
    pub fn open([socket, memory]: LinkEnd) -> io::Result<Self> {
        let (replies, doorbell) = channel::split(socket.into())?;
        let memory = SharedMemory::open(memory)?;
        Ok(Self {
            replies,
            doorbell,
            memory,
            stream: Vec::new(),
            decoded: 0,
            awake: Timestamp::now(),
        })
    }

    /// Waits for the next command.
    pub fn next_command(&mut self) -> io::Result<Command> {
        loop {
            match postcard::take_from_bytes(&self.stream[self.decoded..]) {
                Ok((command, rest)) => {
                    self.decoded = self.stream.len() - rest.len();
                    return Ok(command);
                }
                Err(postcard::Error::DeserializeUnexpectedEnd) => match self.wait_for_doorbell()? {
                    Doorbell::Commands(range) => self.take_commands(range)?,
                    Doorbell::Finish => return Ok(Command::Finish),
                },
                Err(error) => return Err(io::Error::other(error)),
            }
        }
    }

    fn wait_for_doorbell(&mut self) -> io::Result<Doorbell> {
        let was_idle = !self.doorbell.is_ready()?;
        let doorbell = self.doorbell.receive()?;
        if was_idle {
            self.awake = Timestamp::now();
        }
        Ok(doorbell)
    }

    fn take_commands(&mut self, range: Range<usize>) -> io::Result<()> {
        self.stream.drain(..std::mem::take(&mut self.decoded));
        self.stream.extend_from_slice(self.memory.bytes(range).ok_or_else(outside_region)?);
        Ok(())
    }

    /// Answers a [`Command::Finish`].
    pub fn send_finished(&mut self) -> io::Result<()> {
        self.replies.send(&Reply::Finished)
    }

    /// Answers a [`ComputeCommand::Ask`](super::compute::ComputeCommand::Ask).
    pub fn send_answer(&mut self, answer: Answer) -> io::Result<()> {
        self.replies.send(&Reply::Answer(answer))
    }

    /// The bytes of a [`Command::WritePixels`], or of another upload.
    pub fn upload(&self, range: Range<usize>) -> io::Result<&[u8]> {
        self.memory.bytes(range).ok_or_else(outside_region)
    }

    /// The first `bytes` of a readback slot.
    pub fn slot_mut(&mut self, slot: usize, bytes: usize) -> io::Result<&mut [u8]> {
        self.memory.bytes_mut(slot_range(slot, bytes)).ok_or_else(outside_region)
    }

    /// Tells the renderer that a slot is full, and when each step ended.
    pub fn send_pixels(&mut self, mapped: Timestamp, copied: Timestamp) -> io::Result<()> {
        self.replies.send(&Reply::Pixels(ReadTimes { awake: self.awake, mapped, copied }))
    }
}

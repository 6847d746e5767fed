//! The GPU process's end of the command buffer.

use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering;

use browserlab_trace::Timestamp;

use super::compute::Answer;
use super::{
    Command, Doorbell, Fence, LinkEnd, LinkEnds, ReadTimes, Reply, fence, outside_region,
    shadow_range, slot_range,
};
use crate::SharedMemory;
use crate::channel::{self, Receiver, Sender};

/// Reads commands and writes pixels. An error means that the renderer is gone or broken.
///
/// Uploads, slots and replies are those of the link that the last command came from.
pub struct Service {
    /// Those that are open, the most urgent first.
    links: Vec<Link>,
    current: usize,
    awake: Timestamp,
}

/// One of a renderer's links.
#[derive(Clone, Copy, PartialEq)]
pub enum LinkId {
    /// The compositor thread's.
    Compositor,
    /// The main thread's. A renderer goes on without any of the others.
    Main,
    /// The one that all workers share.
    Workers,
}

struct Link {
    id: LinkId,
    replies: Sender<Reply>,
    doorbell: Receiver<Doorbell>,
    memory: SharedMemory,
    /// A private copy of the command stream, which the renderer cannot change while it is decoded.
    stream: Vec<u8>,
    decoded: usize,
}

impl Link {
    fn open(id: LinkId, [socket, memory]: LinkEnd) -> io::Result<Self> {
        let (replies, doorbell) = channel::split(socket.into())?;
        let memory = SharedMemory::open(memory)?;
        Ok(Self { id, replies, doorbell, memory, stream: Vec::new(), decoded: 0 })
    }

    /// The next command, if all of it has arrived.
    fn decode(&mut self) -> io::Result<Option<Command>> {
        match postcard::take_from_bytes(&self.stream[self.decoded..]) {
            Ok((command, rest)) => {
                self.decoded = self.stream.len() - rest.len();
                Ok(Some(command))
            }
            Err(postcard::Error::DeserializeUnexpectedEnd) => Ok(None),
            Err(error) => Err(io::Error::other(error)),
        }
    }

    fn take_commands(&mut self, range: Range<usize>) -> io::Result<()> {
        self.stream.drain(..std::mem::take(&mut self.decoded));
        self.stream.extend_from_slice(self.memory.bytes(range).ok_or_else(outside_region)?);
        Ok(())
    }
}

impl Service {
    /// Opens the GPU process's ends of a renderer's links.
    pub fn open(LinkEnds { main, compositor, workers }: LinkEnds) -> io::Result<Self> {
        let links = vec![
            Link::open(LinkId::Compositor, compositor)?,
            Link::open(LinkId::Main, main)?,
            Link::open(LinkId::Workers, workers)?,
        ];
        Ok(Self { links, current: 0, awake: Timestamp::now() })
    }

    /// Waits for the next command.
    pub fn next_command(&mut self) -> io::Result<Command> {
        loop {
            if let Some(command) = self.ready_command()? {
                return Ok(command);
            }
            self.first_ringing(true)?;
            self.awake = Timestamp::now();
        }
    }

    /// The next command, if it can be had without waiting.
    pub fn ready_command(&mut self) -> io::Result<Option<Command>> {
        loop {
            if let Some(command) = self.link_mut().decode()? {
                return Ok(Some(command));
            }
            let Some(ringing) = self.first_ringing(false)? else { return Ok(None) };
            self.current = ringing;
            match self.link_mut().doorbell.receive() {
                Ok(Doorbell::Commands(range)) => self.link_mut().take_commands(range)?,
                Ok(Doorbell::Finish) => return Ok(Some(Command::Finish)),
                Err(error) if self.link_id() == LinkId::Main => return Err(error),
                Err(_) => {
                    self.links.remove(ringing);
                    self.current = 0;
                }
            }
        }
    }

    /// If several links ring, the compositor's goes first, since its frame has a deadline.
    fn first_ringing(&self, waits: bool) -> io::Result<Option<usize>> {
        Receiver::first_ready(self.links.iter().map(|link| &link.doorbell), waits)
    }

    /// The link that the last command came from.
    pub fn link_id(&self) -> LinkId {
        self.link().id
    }

    /// Where a shadow copy goes. `None` if the link has closed, or has no such range.
    pub fn shadow_mut(&mut self, link: LinkId, range: Range<usize>) -> Option<&mut [u8]> {
        self.links.iter_mut().find(|one| one.id == link)?.memory.bytes_mut(shadow_range(range))
    }

    /// Lets the renderer see that `fence` has passed, and the shadow copies that go with it.
    pub fn pass_fence(&self, link: LinkId, fence: Fence) {
        if let Some(link) = self.links.iter().find(|one| one.id == link) {
            fence::last_passed(&link.memory).store(fence.0, Ordering::Release);
        }
    }

    fn link(&self) -> &Link {
        &self.links[self.current]
    }

    fn link_mut(&mut self) -> &mut Link {
        &mut self.links[self.current]
    }

    /// Answers a [`Command::Finish`].
    pub fn send_finished(&mut self) -> io::Result<()> {
        self.link().replies.send(&Reply::Finished)
    }

    /// Answers a [`ComputeCommand::Ask`](super::compute::ComputeCommand::Ask).
    pub fn send_answer(&mut self, answer: Answer) -> io::Result<()> {
        self.link().replies.send(&Reply::Answer(answer))
    }

    /// The bytes of a [`Command::WritePixels`], or of another upload.
    pub fn upload(&self, range: Range<usize>) -> io::Result<&[u8]> {
        self.link().memory.bytes(range).ok_or_else(outside_region)
    }

    /// The first `bytes` of a readback slot.
    pub fn slot_mut(&mut self, slot: usize, bytes: usize) -> io::Result<&mut [u8]> {
        self.link_mut().memory.bytes_mut(slot_range(slot, bytes)).ok_or_else(outside_region)
    }

    /// Tells the renderer that a slot is full, and when each step ended.
    pub fn send_pixels(&mut self, mapped: Timestamp, copied: Timestamp) -> io::Result<()> {
        self.link().replies.send(&Reply::Pixels(ReadTimes { awake: self.awake, mapped, copied }))
    }
}

//! Memory that two processes map.
//!
//! It has no name in any file system, so nothing is left behind however the processes end.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::atomic::AtomicU64;

use memmap2::{Mmap, MmapOptions, MmapRaw};

/// A zero-filled region that another process can map through its descriptor.
///
/// Each part of a region is used either as [`words`](Self::words), which both sides may touch at once, or as
/// bytes, where a message hands each range from one side to the other.
pub struct SharedMemory {
    file: File,
    map: MmapRaw,
}

impl SharedMemory {
    /// A new region. Its pages cost nothing until they are touched.
    pub fn new(bytes: usize) -> io::Result<Self> {
        let file = anonymous_file()?;
        file.set_len(bytes as u64)?;
        Self::open(file.into())
    }

    /// Maps a region that another process made.
    pub fn open(descriptor: OwnedFd) -> io::Result<Self> {
        let file = File::from(descriptor);
        Ok(Self { map: whole_of(&file)?.map_raw(&file)?, file })
    }

    /// The whole region as atomic words.
    pub fn words(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is page-aligned and lives as long as `self`, and atomics may be
        // written by anyone at any time.
        unsafe { std::slice::from_raw_parts(self.map.as_ptr().cast(), self.map.len() / 8) }
    }

    /// Bytes that the other side has handed over, or `None` if they lie outside the region.
    pub(crate) fn bytes(&self, range: Range<usize>) -> Option<&[u8]> {
        (range.start <= range.end && range.end <= self.map.len()).then(|| {
            // SAFETY: the range is inside the mapping, and the other side leaves it alone until
            // a message hands it back.
            unsafe { std::slice::from_raw_parts(self.map.as_ptr().add(range.start), range.len()) }
        })
    }

    /// Bytes to fill before handing them over, or `None` if they lie outside the region.
    pub(crate) fn bytes_mut(&mut self, range: Range<usize>) -> Option<&mut [u8]> {
        let length = self.bytes(range.clone())?.len();
        // SAFETY: as in `bytes`, and `&mut self` keeps out every other use in this process.
        Some(unsafe {
            std::slice::from_raw_parts_mut(self.map.as_mut_ptr().add(range.start), length)
        })
    }

    /// Frees the pages of bytes that neither side needs. Only Linux has a way to.
    pub(crate) fn discard(&mut self, range: Range<usize>) {
        if self.bytes(range.clone()).is_some() {
            // SAFETY: the range is inside the mapping, and `&mut self` shows that nothing borrows it.
            // If it fails, the pages only stay.
            #[cfg(target_os = "linux")]
            let _ = unsafe {
                let advice = memmap2::UncheckedAdvice::Remove;
                self.map.unchecked_advise_range(advice, range.start, range.len())
            };
        }
    }
}

/// The bytes of a font's file, which cost nothing until they are read.
pub fn map_font(descriptor: OwnedFd) -> io::Result<Mmap> {
    let file = File::from(descriptor);
    // SAFETY: nothing writes to an installed font. An update replaces the file, and leaves this one as it is.
    unsafe { whole_of(&file)?.map(&file) }
}

/// A renderer may not call `fstat`, since the same system call would tell it of any path.
fn whole_of(mut file: &File) -> io::Result<MmapOptions> {
    let mut options = MmapOptions::new();
    options.len(file.seek(SeekFrom::End(0))? as usize);
    Ok(options)
}

impl AsFd for SharedMemory {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

#[cfg(target_os = "linux")]
fn anonymous_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("browserlab", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

#[cfg(not(target_os = "linux"))]
fn anonymous_file() -> io::Result<File> {
    tempfile::tempfile()
}

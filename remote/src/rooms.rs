//! Lets the clients of one room send each other text, such as the strokes of the demo.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::{mpsc, watch};

use crate::line::{Ending, Notice};

/// A room keeps this much for those who come late or read slowly. The oldest posts go first.
const MAX_KEPT_BYTES: usize = 1 << 20;
const MAX_TEXT_BYTES: usize = 64 << 10;

type Post = (u64, String);
type Room = watch::Sender<Board>;

#[derive(Default)]
struct Board {
    /// Each with its author.
    posts: VecDeque<Post>,
    forgotten: usize,
    bytes: usize,
}

/// A room lasts as long as it has a member.
#[derive(Default)]
pub(crate) struct Rooms {
    by_name: Mutex<HashMap<String, Weak<Room>>>,
    members: AtomicU64,
}

pub(crate) struct Member {
    room: Arc<Room>,
    number: u64,
}

impl Rooms {
    pub(crate) fn join(&self, name: String) -> Member {
        let mut by_name = self.by_name.lock().unwrap_or_else(PoisonError::into_inner);
        by_name.retain(|_, room| room.strong_count() > 0);
        let room = by_name.get(&name).and_then(Weak::upgrade).unwrap_or_default();
        by_name.insert(name, Arc::downgrade(&room));
        Member { room, number: self.members.fetch_add(1, Relaxed) }
    }
}

impl Member {
    pub(crate) fn share(&self, text: &str) -> Result<(), Ending> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(format!("it shared a text of over {MAX_TEXT_BYTES} bytes").into());
        }
        let weight = |text: &str| text.len() + size_of::<Post>();
        self.room.send_modify(|board| {
            board.bytes += weight(text);
            board.posts.push_back((self.number, text.into()));
            while let Some((_, oldest)) = board.posts.pop_front_if(|_| board.bytes > MAX_KEPT_BYTES)
            {
                (board.bytes, board.forgotten) =
                    (board.bytes - weight(&oldest), board.forgotten + 1);
            }
        });
        Ok(())
    }

    /// Passes the others' posts on at this member's own pace, from the oldest that is kept.
    pub(crate) async fn listen(&self, notices: mpsc::Sender<Notice>) -> Option<()> {
        let (mut news, mut next) = (self.room.subscribe(), 0);
        loop {
            let (author, text) = {
                let board =
                    news.wait_for(|board| next < board.forgotten + board.posts.len()).await.ok()?;
                next = next.max(board.forgotten) + 1;
                board.posts[next - 1 - board.forgotten].clone()
            };
            if author != self.number {
                notices.send(Notice::Shared { text }).await.ok()?;
            }
        }
    }
}

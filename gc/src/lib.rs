//! A generational, moving garbage collector over its own arenas, after V8's of 2014. It knows
//! nothing of JavaScript.
//!
//! In: cells, the pointers between them, and handles. Out: the same graph, without its garbage.
//! A [`Heap`] collects only when it is told to, one [step](Heap::step) at a time if need be, and a
//! [`Pacer`] says when it should.
//!
//! Start reading at `heap.rs`, then `scavenge.rs` for the young generation, and `mark.rs`,
//! `sweep.rs` and `compact.rs` for the old one.
//!
//! ```
//! use browserlab_gc::{Heap, Kind, Layout, Strength};
//!
//! let mut heap = Heap::default();
//! let pair = Layout { kind: Kind::Object, slots: 2, bytes: 0, tag: 0 };
//! let [kept, dropped] = [heap.allocate(pair), heap.allocate(pair)];
//! let kept = heap.handle(kept, Strength::Strong);
//! let dropped = heap.handle(dropped, Strength::Weak);
//! heap.scavenge();
//! assert!(heap.get(kept).is_some() && heap.get(dropped).is_none());
//! ```

mod address;
mod cell;
mod compact;
mod film;
mod handles;
mod heap;
mod idle;
mod mark;
mod memory;
mod pacer;
mod scavenge;
mod sweep;
mod verify;
mod weak_table;

pub use address::{Address, Space};
pub use cell::{Kind, Layout};
pub use film::{Block, Event, Film, Look, Replay};
pub use handles::{Handle, Strength};
pub use heap::{Compaction, Heap, Phase, Totals};
pub use idle::IdleSchedule;
pub use pacer::{Cause, Due, Pacer, Policy};
pub use weak_table::WeakTable;

//! Follows a display list from clip to clip.
//!
//! A page nests its clips with `save` and `restore`, so the next one mostly differs from the last
//! by a shape or two. Starting afresh for each would take the square of their depth.

use crate::{DisplayList, Shape};

/// The clips that a back end has entered, outermost first.
#[derive(Debug, Default)]
pub struct ClipStack(Vec<usize>);

impl ClipStack {
    /// How many there are.
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// Moves to `clip`. Returns how many of the entered clips stay, and the shapes to enter then.
    pub fn move_to<'a>(
        &mut self,
        list: &'a DisplayList,
        clip: Option<usize>,
    ) -> (usize, Vec<&'a Shape>) {
        // A parent comes before its child, so the stack is sorted, and even a malformed list has no ring.
        let parent = |&index: &usize| list.clips[index].parent.filter(|&next| next < index);
        let chain = std::iter::successors(clip.filter(|&index| index < list.clips.len()), parent);
        let (mut kept, mut new) = (0, Vec::new());
        for index in chain {
            if let Ok(position) = self.0.binary_search(&index) {
                kept = position + 1;
                break;
            }
            new.push(index);
        }
        self.0.truncate(kept);
        self.0.extend(new.iter().rev());
        (kept, new.iter().rev().map(|&index| &list.clips[index].shape).collect())
    }
}

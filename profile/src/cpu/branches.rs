//! A profile as the two trees that people read: from callers down, and from callees up.
//!
//! Each level is made when it is asked for. Turned over whole, a deep recursion would be huge.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use super::Profile;

/// One row of a tree.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Branch {
    /// Its place among the profile's.
    pub function: u32,
    /// How many calls it stands for. A sampler does not know.
    pub count: u64,
    /// Their own time.
    pub exclusive: Duration,
    /// That and their callees'. A call within a call of the same function counts once.
    pub inclusive: Duration,
    /// Each call whose time is counted, with the call that is `function`'s on its stack.
    members: Vec<Member>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Member {
    counted: u32,
    inclusive: Duration,
    reached: u32,
}

impl Profile {
    /// What `parent` calls, or without one, what the engine does. The dearest comes first.
    pub fn top_down(&self, parent: Option<&Branch>) -> Vec<Branch> {
        let parent =
            parent.and_then(|branch| branch.members.first()).map_or(0, |member| member.reached);
        let children = (0..)
            .zip(self.inclusive_times())
            .skip(1)
            .filter(|(call, _)| self.calls[*call as usize].parent == parent);
        let mut branches = self.merge(children.map(|(call, inclusive)| Member {
            counted: call,
            inclusive,
            reached: call,
        }));
        branches.sort_by_key(|branch| Reverse(branch.inclusive));
        branches
    }

    /// Who calls `callee`, with the part of its time that is spent for each. Without one, every
    /// function. The one with the most time of its own comes first.
    pub fn bottom_up(&self, callee: Option<&Branch>) -> Vec<Branch> {
        let mut branches = match callee {
            Some(callee) => {
                let up = |member: &Member| Member {
                    reached: self.calls[member.reached as usize].parent,
                    ..*member
                };
                self.merge(callee.members.iter().map(up).filter(|member| member.reached != 0))
            }
            None => {
                let times = (0..).zip(self.outermost_times()).skip(1);
                self.merge(times.map(|(call, inclusive)| Member {
                    counted: call,
                    inclusive,
                    reached: call,
                }))
            }
        };
        branches.sort_by_key(|branch| Reverse((branch.exclusive, branch.inclusive)));
        branches
    }

    fn merge(&self, members: impl Iterator<Item = Member>) -> Vec<Branch> {
        let mut branches = BTreeMap::new();
        for member in members {
            let (function, counted) =
                (self.calls[member.reached as usize].function, self.calls[member.counted as usize]);
            let branch =
                branches.entry(function).or_insert(Branch { function, ..Branch::default() });
            branch.count += counted.count;
            branch.exclusive += counted.exclusive;
            branch.inclusive += member.inclusive;
            branch.members.push(member);
        }
        branches.into_values().collect()
    }

    fn inclusive_times(&self) -> Vec<Duration> {
        let mut times = Vec::from_iter(self.calls.iter().map(|call| call.exclusive));
        for call in (1..times.len()).rev() {
            let time = times[call];
            times[self.calls[call].parent as usize] += time;
        }
        times
    }

    /// The inclusive times, but zero for a call that is inside another of its function.
    fn outermost_times(&self) -> Vec<Duration> {
        let mut times = self.inclusive_times();
        for (call, time) in self.calls.iter().zip(&mut times).skip(1) {
            let up = |below: &u32| Some(self.calls[*below as usize].parent).filter(|_| *below != 0);
            if std::iter::successors(Some(call.parent), up)
                .any(|below| self.calls[below as usize].function == call.function)
            {
                *time = Duration::ZERO;
            }
        }
        times
    }
}

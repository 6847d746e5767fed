//! A snapshot in groups: by constructor, against an earlier snapshot, and by time of birth.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::time::Duration;

use super::dominators::Lists;
use super::{NodeIndex, NodeKind, Retention, Snapshot};

/// Nodes of one constructor.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Group {
    /// The constructor, or a sort of thing in brackets.
    pub name: String,
    /// Those that retain the most come first.
    pub nodes: Vec<NodeIndex>,
    /// The sum of their shallow sizes.
    pub bytes: u64,
    /// What they retain. What one of them retains through another counts once.
    pub retained_bytes: u64,
    /// That of the nearest.
    pub distance: Option<u32>,
}

/// What has become of one constructor's objects between two snapshots.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Change {
    /// As in a [`Group`].
    pub name: String,
    /// Those that only the later one has.
    pub added: Vec<NodeIndex>,
    /// How many only the earlier one has.
    pub removed: usize,
    /// By how much their shallow sizes have grown in all.
    pub growth: i64,
}

/// A stretch of the allocation timeline.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Period {
    /// When it was.
    pub time: Range<Duration>,
    /// The ids of the objects that were born in it.
    pub ids: Range<u32>,
    /// The bytes allocated in it.
    pub allocated: u64,
    /// The present size of those objects that are still alive.
    pub alive: u64,
}

impl Snapshot {
    fn group_name(&self, node: NodeIndex) -> &str {
        match self.nodes[node as usize].kind {
            NodeKind::Closure => "(closure)",
            NodeKind::String => "(string)",
            NodeKind::Code => "(compiled code)",
            NodeKind::Shape => "(hidden class)",
            NodeKind::Synthetic => "(roots)",
            NodeKind::Object | NodeKind::Native | NodeKind::Hidden => self.name(node),
        }
    }

    /// The nodes whose ids are in `ids`, by constructor. The groups that retain the most come first.
    pub fn groups(&self, retention: &Retention, ids: Range<u32>) -> Vec<Group> {
        let (mut groups, mut places) = (Vec::<Group>::new(), HashMap::new());
        // How many of each group's nodes dominate the one that is being visited.
        let mut open = Vec::<u32>::new();
        let pairs = retention.dominators.iter().skip(1).map(|&(node, dominator)| (dominator, node));
        let dominated = Lists::new(self.nodes.len(), pairs);
        enum Visit {
            Enter(NodeIndex),
            Leave(usize),
        }
        let mut pending = Vec::from_iter(self.nodes.first().map(|_| Visit::Enter(0)));
        while let Some(visit) = pending.pop() {
            let index = match visit {
                Visit::Enter(index) => index,
                Visit::Leave(place) => {
                    open[place] -= 1;
                    continue;
                }
            };
            let node = self.nodes[index as usize];
            if ids.contains(&node.id) && node.kind != NodeKind::Synthetic {
                let place = *places.entry(self.group_name(index)).or_insert_with_key(|name| {
                    groups.push(Group { name: name.to_string(), ..Group::default() });
                    open.push(0);
                    groups.len() - 1
                });
                let group = &mut groups[place];
                group.nodes.push(index);
                group.bytes += node.bytes;
                group.retained_bytes +=
                    if open[place] == 0 { retention.retained_bytes(index) } else { 0 };
                group.distance = group.distance.into_iter().chain(retention.distance(index)).min();
                open[place] += 1;
                pending.push(Visit::Leave(place));
            }
            pending.extend(dominated.of(index as usize).iter().map(|&below| Visit::Enter(below)));
        }
        for group in &mut groups {
            group.nodes.sort_by_key(|&node| (Reverse(retention.retained_bytes(node)), node));
        }
        groups.sort_by_key(|group| Reverse(group.retained_bytes));
        groups
    }

    /// What differs from an `earlier` snapshot of the same page. What has grown most comes first.
    pub fn changes_since(&self, earlier: &Self) -> Vec<Change> {
        let [before, now] = [earlier, self]
            .map(|one| HashSet::<u32>::from_iter(one.nodes.iter().map(|node| node.id)));
        let mut changes = BTreeMap::<&str, Change>::new();
        for (index, node) in (0..).zip(&self.nodes) {
            let change = changes.entry(self.group_name(index)).or_default();
            change.added.extend((!before.contains(&node.id)).then_some(index));
            change.growth += node.bytes as i64;
        }
        for (index, node) in (0..).zip(&earlier.nodes) {
            let change = changes.entry(earlier.group_name(index)).or_default();
            change.removed += usize::from(!now.contains(&node.id));
            change.growth -= node.bytes as i64;
        }
        changes.retain(|_, change| *change != Change::default());
        let mut changes = Vec::from_iter(
            changes.into_iter().map(|(name, change)| Change { name: name.into(), ..change }),
        );
        changes.sort_by_key(|change| Reverse(change.growth));
        changes
    }

    /// What was allocated when, and how much of it this snapshot still has.
    pub fn allocations(&self) -> Vec<Period> {
        let mut periods = Vec::from_iter(self.moments.array_windows().map(|[from, to]| Period {
            time: from.time..to.time,
            ids: from.last_id + 1..to.last_id + 1,
            allocated: to.allocated - from.allocated,
            alive: 0,
        }));
        for node in &self.nodes {
            let place = periods.partition_point(|period| period.ids.end <= node.id);
            if let Some(period) =
                periods.get_mut(place).filter(|period| period.ids.contains(&node.id))
            {
                period.alive += node.bytes;
            }
        }
        periods
    }
}

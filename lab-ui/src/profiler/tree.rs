//! The calls as a tree whose rows open with a click.

use browserlab_profile::cpu::{Branch, IDLE, Method, Profile};
use egui::Ui;

use crate::widgets::{Row, columns, count, duration};

#[derive(Clone, Copy)]
pub(super) enum Direction {
    TopDown,
    BottomUp,
}

pub(super) struct Tree {
    direction: Direction,
    /// The rows in sight, each with its depth.
    rows: Vec<(usize, Branch)>,
}

impl Tree {
    pub(super) fn of(profile: &Profile, direction: Direction) -> Self {
        let mut tree = Self { direction, rows: Vec::new() };
        tree.rows = tree.below(profile, None, 0);
        tree.rows.retain(|(_, branch)| profile.functions[branch.function as usize].name != IDLE);
        tree
    }

    fn below(
        &self,
        profile: &Profile,
        branch: Option<&Branch>,
        depth: usize,
    ) -> Vec<(usize, Branch)> {
        let branches = match self.direction {
            Direction::TopDown => profile.top_down(branch),
            Direction::BottomUp => profile.bottom_up(branch),
        };
        branches.into_iter().map(|branch| (depth, branch)).collect()
    }

    /// How many of the rows after `index` are inside it.
    fn opened(&self, index: usize) -> usize {
        self.rows[index + 1..].iter().take_while(|(depth, _)| *depth > self.rows[index].0).count()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, profile: &Profile) {
        let heading = match self.direction {
            Direction::TopDown => "Function: click for what it calls",
            Direction::BottomUp => "Function: click for its callers",
        };
        let busy = profile.busy().as_secs_f64().max(f64::MIN_POSITIVE);
        let clicked = columns(
            ui,
            &[heading, "Calls", "Exclusive", "Share", "Inclusive"],
            ui.available_height(),
            self.rows.len(),
            |index| {
                let (depth, branch) = &self.rows[index];
                let calls = if profile.method == Method::Structural && branch.count > 0 {
                    count(branch.count)
                } else {
                    String::new()
                };
                let share = format!("{:.0}%", branch.exclusive.as_secs_f64() / busy * 100.0);
                let figures =
                    vec![calls, duration(branch.exclusive), share, duration(branch.inclusive)];
                Row {
                    depth: *depth,
                    name: profile.functions[branch.function as usize].to_string(),
                    figures,
                    is_selected: false,
                }
            },
        );
        if let Some(index) = clicked {
            let ((depth, branch), inside) = (&self.rows[index], self.opened(index));
            let rows =
                if inside == 0 { self.below(profile, Some(branch), depth + 1) } else { Vec::new() };
            self.rows.splice(index + 1..index + 1 + inside, rows);
        }
    }
}

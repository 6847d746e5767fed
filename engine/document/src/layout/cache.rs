//! What a box remembers of its earlier layouts, so that an unchanged subtree costs one comparison.

use taffy::{AvailableSpace, LayoutInput, LayoutOutput, RequestedAxis, RunMode};

/// Flex and grid containers measure an item in this many ways at most, in practice.
const MAX_MEASUREMENTS: usize = 12;

#[derive(Default)]
pub(super) struct Cache {
    /// The layout that the box's descendants now show.
    layout: Option<Box<(LayoutInput, LayoutOutput)>>,
    measurements: Vec<(LayoutInput, LayoutOutput)>,
}

impl Cache {
    pub(super) fn is_laid_out(&self) -> bool {
        self.layout.is_some()
    }

    pub(super) fn get(&self, input: &LayoutInput) -> Option<LayoutOutput> {
        let input = essence(input);
        let answers = |(key, _): &&(LayoutInput, LayoutOutput)| {
            (key.axis == RequestedAxis::Both || key.axis == input.axis)
                && LayoutInput { run_mode: input.run_mode, axis: input.axis, ..*key } == input
        };
        let measurements =
            self.measurements.iter().filter(|_| input.run_mode == RunMode::ComputeSize);
        self.layout.as_deref().into_iter().chain(measurements).find(answers).map(|(_, o)| o.clone())
    }

    /// Even measuring a box may lay out its descendants, so its last layout no longer holds.
    pub(super) fn forget_layout(&mut self) {
        self.layout = None;
    }

    pub(super) fn store(&mut self, input: &LayoutInput, output: &LayoutOutput) {
        let entry = (essence(input), output.clone());
        if input.run_mode == RunMode::PerformLayout {
            self.layout = Some(Box::new(entry));
            return;
        }
        if self.measurements.len() == MAX_MEASUREMENTS {
            self.measurements.remove(0);
        }
        self.measurements.reserve_exact(1);
        self.measurements.push(entry);
    }

    pub(super) fn clear(&mut self) {
        *self = Self::default();
    }
}

/// Leaves out what cannot matter: the room for a side whose length is given.
fn essence(input: &LayoutInput) -> LayoutInput {
    let room = |room, known: Option<f32>| known.map_or(room, AvailableSpace::Definite);
    LayoutInput {
        available_space: input.available_space.zip_map(input.known_dimensions, room),
        ..*input
    }
}

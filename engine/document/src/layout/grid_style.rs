//! A grid container's tracks and areas in taffy's terms.

use taffy::{
    CoreStyle, GridTemplateArea, GridTemplateAreas, GridTemplateComponent, GridTemplateRepetition,
    MaxTrackSizingFunction as Max, MinTrackSizingFunction as Min, TrackSizingFunction,
};

use super::taffy_style::BoxStyle;
use crate::css::computed::values::{Breadth, Length, Track, TrackGroup, TrackList};

impl BoxStyle<'_> {
    pub(super) fn grid_container(&self) -> taffy::Style {
        let grid = self.flex_grid;
        taffy::Style {
            display: taffy::Display::Grid,
            box_sizing: self.box_sizing(),
            direction: self.direction(),
            overflow: self.overflow(),
            position: self.position(),
            size: self.size(),
            min_size: self.min_size(),
            max_size: self.max_size(),
            aspect_ratio: self.aspect_ratio(),
            margin: self.margin(),
            padding: self.padding(),
            border: self.border(),
            gap: self.gaps(),
            align_content: grid.align_content,
            justify_content: self.justification(true),
            align_items: grid.align_items,
            justify_items: grid.justify_items,
            grid_template_columns: self.template(&grid.grid_template_columns),
            grid_template_rows: self.template(&grid.grid_template_rows),
            grid_template_column_names: grid.grid_template_columns.line_names.clone(),
            grid_template_row_names: grid.grid_template_rows.line_names.clone(),
            grid_template_areas: areas(&grid.grid_template_areas),
            grid_auto_columns: self.tracks(&grid.grid_auto_columns),
            grid_auto_rows: self.tracks(&grid.grid_auto_rows),
            grid_auto_flow: grid.grid_auto_flow,
            ..taffy::Style::DEFAULT
        }
    }

    fn template(&self, list: &TrackList) -> Vec<GridTemplateComponent<String>> {
        let component = |group: &TrackGroup| match group {
            TrackGroup::Single(track) => GridTemplateComponent::Single(self.track(track)),
            TrackGroup::Repeat(count, tracks, names) => {
                let (count, tracks, line_names) = (*count, self.tracks(tracks), names.clone());
                GridTemplateComponent::Repeat(GridTemplateRepetition { count, tracks, line_names })
            }
        };
        list.tracks.iter().map(component).collect()
    }

    fn tracks(&self, tracks: &[Track]) -> Vec<TrackSizingFunction> {
        tracks.iter().map(|track| self.track(track)).collect()
    }

    fn track(&self, track: &Track) -> TrackSizingFunction {
        let (min, max) = match track {
            Track::Breadth(breadth) => (self.min(breadth), self.max(breadth)),
            Track::MinMax(min, max) => (self.min(min), self.max(max)),
            Track::FitContent(Length::Px(px)) => (Min::auto(), Max::fit_content_px(*px)),
            Track::FitContent(Length::Fraction(f)) => (Min::auto(), Max::fit_content_percent(*f)),
            Track::FitContent(Length::Calc(calc)) => {
                (Min::auto(), Max::fit_content_calc(self.handle(calc)))
            }
        };
        TrackSizingFunction { min, max }
    }

    fn min(&self, breadth: &Breadth) -> Min {
        match breadth {
            Breadth::Auto | Breadth::Fr(_) => Min::auto(),
            Breadth::Length(length) => self.length(length).into(),
            Breadth::MinContent => Min::min_content(),
            Breadth::MaxContent => Min::max_content(),
        }
    }

    fn max(&self, breadth: &Breadth) -> Max {
        match breadth {
            Breadth::Auto => Max::auto(),
            Breadth::Fr(share) => Max::fr(*share),
            Breadth::Length(length) => self.length(length).into(),
            Breadth::MinContent => Max::min_content(),
            Breadth::MaxContent => Max::max_content(),
        }
    }
}

/// The lines around each name. Lines count from 1.
fn areas(rows: &[Vec<Option<String>>]) -> Option<GridTemplateAreas<String>> {
    let column_count = rows.first()?.len() as u16;
    let mut areas = Vec::<GridTemplateArea<String>>::new();
    for (row, names) in (1..u16::MAX).zip(rows) {
        for (column, name) in (1..u16::MAX).zip(names) {
            let (Some(name), row_end, column_end) = (name, row + 1, column + 1) else { continue };
            match areas.iter_mut().find(|area| area.name == *name) {
                Some(area) => (area.row_end, area.column_end) = (row_end, column_end),
                None => {
                    let (name, row_start, column_start) = (name.clone(), row, column);
                    areas.push(GridTemplateArea {
                        name,
                        row_start,
                        row_end,
                        column_start,
                        column_end,
                    });
                }
            }
        }
    }
    Some(GridTemplateAreas { areas, row_count: rows.len() as u16, column_count })
}

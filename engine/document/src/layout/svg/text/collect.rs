//! The characters of a `<text>`, and where its attributes want each of them.

use std::rc::Rc;

use kurbo::{Rect, Size};

use super::TextSpan;
use super::on_path::TextPath;
use crate::css::computed::keywords::{TextTransform, WhiteSpace};
use crate::css::computed::svg::{Baseline, BaselineShift};
use crate::css::computed::values::{DecorationLines, FontSize};
use crate::css::computed::{ComputedStyle, TextStyle};
use crate::layout::svg::Paints;
use crate::layout::svg::build::{Scope, SvgBuilder};
use crate::layout::svg::lengths::Lengths;
use crate::svg::{Axis, Length, LengthUnit, Tag, parse_length, parse_number_list};
use crate::text::Metrics;
use crate::{Fonts, NodeData, NodeId};

#[derive(Default)]
pub(super) struct Collected {
    /// After white space has been collapsed.
    pub(super) text: String,
    pub(super) characters: Vec<Character>,
    pub(super) spans: Vec<TextSpan>,
    pub(super) paths: Vec<TextPath>,
    /// Each span that has a `textLength`, with that, and whether its glyphs are stretched too.
    pub(super) lengths: Vec<(usize, f64, bool)>,
}

/// An *addressable character*.
#[derive(Default)]
pub(super) struct Character {
    /// Where it starts in the text.
    pub(super) byte: usize,
    /// The innermost that it is in.
    pub(super) span: usize,
    pub(super) x: Option<f64>,
    pub(super) y: Option<f64>,
    pub(super) dx: f64,
    pub(super) dy: f64,
    /// In degrees.
    pub(super) rotation: f64,
}

impl SvgBuilder<'_> {
    pub(super) fn collect_text(
        &mut self,
        id: NodeId,
        style: &Rc<ComputedStyle>,
        scope: Scope,
    ) -> Collected {
        let mut all = Collected::default();
        self.collect_span(id, style, None, scope, &mut all);
        all.drop_trailing_space();
        // An inner element's positions win over those of the elements around it, so it comes later.
        for index in 0..all.spans.len() {
            let style = all.spans[index].style.clone();
            if let Some(element) = self.inputs.document.element(all.spans[index].element) {
                all.read_positions(index, self.lengths(element, &style, scope.viewport));
            }
        }
        all
    }

    /// `parent` is the index of the span around it, and how far `baseline-shift` has raised that.
    fn collect_span(
        &mut self,
        id: NodeId,
        style: &Rc<ComputedStyle>,
        parent: Option<(usize, f64)>,
        scope: Scope,
        all: &mut Collected,
    ) -> Option<()> {
        let (document, index) = (self.inputs.document, all.spans.len());
        let mut span = self.new_span(id, style, parent.map(|(parent, _)| &all.spans[parent]));
        if document.svg_tag(id) == Some("textPath") {
            all.paths.push(self.text_path(id, style, scope.viewport)?);
            span.path = Some(all.paths.len() - 1);
        }
        let raised = parent.map_or(0.0, |(_, outer)| outer + baseline_shift(style, span.metrics));
        span.baseline -= raised;
        span.characters.start = all.characters.len();
        all.spans.push(span);

        self.look_over_children(id, scope);
        for child in document.children(id) {
            match document.data(child) {
                NodeData::Text(text) => all.add_text(text, index),
                NodeData::Element(element)
                    if matches!(element.svg_tag(), Some("tspan" | "textPath" | "a"))
                        && element.passes_svg_conditions() =>
                {
                    let Some(style) = self.style_of(child, style, scope) else { continue };
                    let parent = Some((index, raised));
                    self.nested(|builder| builder.collect_span(child, &style, parent, scope, all));
                }
                _ => {}
            }
        }
        all.spans[index].characters.end = all.characters.len();
        Some(())
    }

    fn new_span(
        &mut self,
        element: NodeId,
        style: &Rc<ComputedStyle>,
        parent: Option<&TextSpan>,
    ) -> TextSpan {
        let metrics = metrics_of(&style.text, self.inputs.fonts);
        let (own, outer) = (style.box_paint.text_decoration_line, parent.map(|span| span.lines));
        let outer = outer.unwrap_or_default();
        let baseline = match (style.svg.alignment_baseline, parent) {
            (Baseline::Auto | Baseline::Parent, Some(parent)) => {
                // It keeps to a baseline that only its parent's `alignment-baseline` has chosen.
                let inherited = parent.style.svg.alignment_baseline;
                let is_chosen = !matches!(inherited, Baseline::Auto | Baseline::Parent);
                if is_chosen { inherited } else { style.svg_paint.dominant_baseline }
            }
            (Baseline::Auto | Baseline::Parent, None) => style.svg_paint.dominant_baseline,
            (own, _) => own,
        };
        TextSpan {
            element,
            style: style.clone(),
            paints: Paints::default(),
            pen: None,
            metrics,
            // DEVIATION: the fill and the stroke of a `<tspan>` fade apart, and not as a group.
            opacity: parent.map_or(1.0, |parent| parent.opacity * style.effects.opacity),
            lines: DecorationLines {
                underline: own.underline || outer.underline,
                overline: own.overline || outer.overline,
                line_through: own.line_through || outer.line_through,
            },
            baseline: height_of(baseline, metrics).into(),
            characters: 0..0,
            path: parent.and_then(|parent| parent.path),
        }
    }

    /// `None` if it names no shape. Its text is then not drawn.
    fn text_path(&mut self, id: NodeId, style: &ComputedStyle, viewport: Size) -> Option<TextPath> {
        let document = self.inputs.document;
        let own = self.lengths(document.element(id)?, style, viewport);
        let target = self.find(id, own.element.svg_href()?)?;
        let element = document.element(target).filter(|it| it.svg_kind() == Some(Tag::Shape))?;
        let target_style = self.resource_style(target)?;
        let lengths = self.lengths(element, &target_style, viewport);
        let path = lengths.transform(Rect::ZERO) * lengths.shape().to_path();
        let offset = own.element.attribute("startOffset").and_then(parse_length);
        let scale = |length: f64| lengths.path_length().map_or(1.0, |claimed| length / claimed);
        TextPath::new(&path, |length| match offset.filter(|offset| offset.number != 0.0) {
            Some(Length { number, unit: LengthUnit::Percent }) => length * number / 100.0,
            Some(offset) => own.basis.resolve(offset, Axis::X) * scale(length),
            None => 0.0,
        })
    }
}

/// A font's ascent and descent are rounded to whole pixels. In user units that may be far too coarse,
/// so a small font's are scaled down from a large one's.
fn metrics_of(style: &TextStyle, fonts: &mut Fonts) -> Metrics {
    const SMALL: f32 = 8.0;
    const LARGE: f32 = 1000.0;
    if style.font_size >= SMALL {
        return fonts.metrics(style);
    }
    let large = TextStyle { font_size: LARGE, declared_size: FontSize::Px(LARGE), ..style.clone() };
    let Metrics { ascent, descent, line_height, x_height } = fonts.metrics(&large);
    let [ascent, descent, line_height, x_height] =
        [ascent, descent, line_height, x_height].map(|length| length * style.font_size / LARGE);
    Metrics { ascent, descent, line_height, x_height }
}

/// How far `baseline` is above the alphabetic one: <https://drafts.csswg.org/css-inline/#baseline-types>
fn height_of(baseline: Baseline, Metrics { ascent, descent, x_height, .. }: Metrics) -> f32 {
    match baseline {
        Baseline::Auto | Baseline::Parent | Baseline::Alphabetic => 0.0,
        Baseline::Middle => x_height / 2.0,
        Baseline::Central => (ascent - descent) / 2.0,
        Baseline::Mathematical => ascent / 2.0,
        Baseline::Hanging => ascent * 0.8,
        Baseline::TextBeforeEdge | Baseline::BeforeEdge => ascent,
        Baseline::TextAfterEdge | Baseline::AfterEdge | Baseline::Ideographic => -descent,
    }
}

fn baseline_shift(style: &ComputedStyle, metrics: Metrics) -> f64 {
    let half_height = (metrics.ascent + metrics.descent) / 2.0;
    f64::from(match &style.svg.baseline_shift {
        BaselineShift::Sub => -half_height,
        BaselineShift::Super => half_height,
        BaselineShift::Length(length) => length.resolve(style.text.font_size),
    })
}

fn keeps_spaces(style: &ComputedStyle) -> bool {
    matches!(
        style.text.white_space,
        WhiteSpace::Pre | WhiteSpace::PreWrap | WhiteSpace::BreakSpaces
    )
}

impl Collected {
    /// <https://svgwg.org/svg2-draft/text.html#WhiteSpace>
    fn add_text(&mut self, text: &str, span: usize) {
        let style = self.spans[span].style.clone();
        for character in text.chars() {
            let is_word_start = self.text.is_empty() || self.text.ends_with(' ');
            let mut push = |character| {
                let byte = self.text.len();
                self.characters.push(Character { byte, span, ..Character::default() });
                self.text.push(character);
            };
            match style.text.text_transform {
                _ if character.is_ascii_whitespace() => {
                    if keeps_spaces(&style) || !is_word_start {
                        push(' ');
                    }
                }
                TextTransform::Uppercase => character.to_uppercase().for_each(push),
                TextTransform::Capitalize if is_word_start => {
                    character.to_uppercase().for_each(push)
                }
                TextTransform::Lowercase => character.to_lowercase().for_each(push),
                TextTransform::Capitalize | TextTransform::None => push(character),
            }
        }
    }

    fn drop_trailing_space(&mut self) {
        let Some(last) = self.characters.last() else { return };
        if self.text.ends_with(' ') && !keeps_spaces(&self.spans[last.span].style) {
            self.text.pop();
            self.characters.pop();
            let count = self.characters.len();
            for TextSpan { characters, .. } in &mut self.spans {
                *characters = characters.start.min(count)..characters.end.min(count);
            }
        }
    }

    /// <https://svgwg.org/svg2-draft/text.html#TSpanAttributes>
    fn read_positions(&mut self, span: usize, lengths: Lengths) {
        let element = lengths.element;
        if let Some(length) = lengths.attribute("textLength", Axis::X).filter(|&it| it >= 0.0) {
            let stretches = element.attribute("lengthAdjust") == Some("spacingAndGlyphs");
            self.lengths.push((span, length, stretches));
        }
        if !matches!(element.local_name(), "text" | "tspan") {
            return;
        }
        let characters = &mut self.characters[self.spans[span].characters.clone()];
        let mut deal = |name, axis, set: fn(&mut Character, f64)| {
            for (character, length) in characters.iter_mut().zip(lengths.list(name, axis)) {
                set(character, length);
            }
        };
        deal("x", Axis::X, |character, x| character.x = Some(x));
        deal("y", Axis::Y, |character, y| character.y = Some(y));
        deal("dx", Axis::X, |character, dx| character.dx = dx);
        deal("dy", Axis::Y, |character, dy| character.dy = dy);
        // The last angle holds for all further characters.
        let angles = element.attribute("rotate").and_then(parse_number_list).unwrap_or_default();
        let endless = angles.iter().chain(angles.last().into_iter().cycle());
        characters
            .iter_mut()
            .zip(endless)
            .for_each(|(character, &angle)| character.rotation = angle);
    }
}

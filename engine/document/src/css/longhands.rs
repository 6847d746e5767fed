//! Every longhand property: its name, its field, its grammar and its initial value.
//!
//! The cascade computes them in this order, so a value may refer to those above it.

use std::rc::Rc;

use taffy::{AlignContent, AlignItems, GridAutoFlow};

use super::color::TextColor;
use super::input::{Context, Input};
use super::syntax::amounts::*;
use super::syntax::background::{self, Across, BoxShadows, Down, TextShadows, Tiling};
use super::syntax::filter::Filters;
use super::syntax::grid::{Areas, AutoTracks, GridLine};
use super::syntax::masking::{BackgroundBlendMode, MaskClip, MaskOperator, MaskOrigin};
use super::syntax::motion::{KeyframesName, PropertyName};
use super::syntax::svg::{Dashes, PathFunction, UserLength};
use super::syntax::text::{FontStretch, Slant};
use super::syntax::transform::{Origin, Rotate, Scale, Transform, Translate};
use super::syntax::words::{Content, ControlLook, DisplayType, TabularNumbers, Visible};
use super::syntax::{AutoOr, Axes, Blend, List, NoneOr, NormalOr, Shared, Syntax};
use super::token::Token;
use crate::css::computed::ComputedStyle as Style;
use crate::css::computed::compositing::{BlendMode, ClipPathValue, MaskImage, MaskSource};
use crate::css::computed::easing::Easing;
use crate::css::computed::keywords::*;
use crate::css::computed::svg::*;
use crate::css::computed::values::*;

/// What can be done with a property without knowing the type of its value.
pub(crate) struct Longhand {
    pub(crate) name: &'static str,
    pub(crate) initial: &'static str,
    /// The group of the computed style that holds it.
    pub(crate) group: &'static str,
    /// Consumes one value.
    pub(crate) skip: fn(&mut Input) -> Option<()>,
    /// Sets the field, if the tokens are a value.
    pub(crate) compute: fn(&[Token], &Context, &mut Style) -> Option<()>,
    pub(crate) copy: fn(&Style, &mut Style),
    pub(crate) is_same: fn(&Style, &Style) -> bool,
    pub(crate) write: fn(&Style) -> String,
    /// Sets the field to a value between two others, if there is one.
    pub(crate) mix: fn([&Style; 2], Blend, &mut Style) -> Option<()>,
}

impl Longhand {
    pub(crate) fn inherits(&self) -> bool {
        matches!(self.group, "text" | "foreground" | "svg_paint")
    }
}

macro_rules! longhands {
    ($($name:literal $group:ident $(.$field:ident)+ $([$index:literal])?: $syntax:ty = $initial:literal;)+) => {
        pub(crate) static LONGHANDS: &[Longhand] = &[$({
            type Value = <$syntax as Syntax>::Value;
            fn get(style: &Style) -> &Value {
                &style.$group $(.$field)+ $([$index])?
            }
            // A group is copied only when it comes to differ.
            fn set(style: &mut Style, value: Value) {
                if *get(style) != value {
                    Rc::make_mut(&mut style.$group) $(.$field)+ $([$index])? = value;
                }
            }
            Longhand {
                name: $name,
                initial: $initial,
                group: stringify!($group),
                skip: |input| <$syntax>::parse(input).map(drop),
                compute: |tokens, context, style| {
                    let value = Input { tokens, style, context }.entirely(<$syntax>::parse);
                    value.map(|value| set(style, value))
                },
                copy: |from, to| set(to, Clone::clone(get(from))),
                is_same: |a, b| Rc::ptr_eq(&a.$group, &b.$group) || get(a) == get(b),
                write: |style| <$syntax>::write(get(style), style),
                mix: |[from, to], blend, style| {
                    <$syntax>::mix(get(from), get(to), blend).map(|value| set(style, value))
                },
            }
        }),+];
    };
}

longhands! {
    "direction" text.direction: Direction = "ltr";
    "font-family" text.font_family: Shared<List<FontFamily>> = "serif";
    "font-size" text.declared_size: FontSize = "medium";
    "font-style" text.font_style: Slant = "normal";
    "font-weight" text.font_weight: FontWeight = "normal";
    "line-height" text.line_height: LineHeight = "normal";
    "color" foreground.color: TextColor = "canvastext";

    "font-stretch" text.font_stretch: FontStretch = "normal";
    "font-variant-caps" text.font_variant_caps: FontVariantCaps = "normal";
    "font-variant-numeric" text.tabular_numbers: TabularNumbers = "normal";
    "letter-spacing" text.letter_spacing: Spacing = "normal";
    "word-spacing" text.word_spacing: Spacing = "normal";
    "text-align" text.text_align: TextAlign = "start";
    "text-align-last" text.text_align_last: TextAlignLast = "auto";
    "text-indent" text.text_indent: Length = "0px";
    "text-transform" text.text_transform: TextTransform = "none";
    "white-space" text.white_space: WhiteSpace = "normal";
    "word-break" text.word_break: WordBreak = "normal";
    "overflow-wrap" text.overflow_wrap: OverflowWrap = "normal";
    "list-style-type" text.list_style_type: ListStyleType = "disc";
    "list-style-position" text.list_style_position: ListStylePosition = "outside";
    "border-collapse" text.border_collapse: BorderCollapse = "separate";
    "border-spacing" text.border_spacing: Axes<Unsigned<Px>> = "0px";
    "caption-side" text.caption_side: CaptionSide = "top";

    "visibility" foreground.visibility: Visible = "visible";
    "text-shadow" foreground.text_shadow: Shared<TextShadows> = "none";
    "pointer-events" foreground.pointer_events: PointerEvents = "auto";
    "image-rendering" foreground.image_rendering: ImageRendering = "auto";
    "accent-color" foreground.accent_color: AutoOr<TextColor> = "auto";

    "display" geometry.display: DisplayType = "inline";
    "position" geometry.position: Position = "static";
    "float" geometry.float: Float = "none";
    "clear" geometry.clear: Clear = "none";
    "box-sizing" geometry.box_sizing: BoxSizing = "content-box";
    "overflow-x" geometry.overflow.x: Overflow = "visible";
    "overflow-y" geometry.overflow.y: Overflow = "visible";
    "width" geometry.size.width: BoxSize = "auto";
    "height" geometry.size.height: BoxSize = "auto";
    "min-width" geometry.min_size.width: BoxSize = "auto";
    "min-height" geometry.min_size.height: BoxSize = "auto";
    "max-width" geometry.max_size.width: MaxSize = "none";
    "max-height" geometry.max_size.height: MaxSize = "none";
    "aspect-ratio" geometry.aspect_ratio: AspectRatio = "auto";
    "top" geometry.inset.top: AutoOr<Length> = "auto";
    "right" geometry.inset.right: AutoOr<Length> = "auto";
    "bottom" geometry.inset.bottom: AutoOr<Length> = "auto";
    "left" geometry.inset.left: AutoOr<Length> = "auto";
    "margin-top" geometry.margin.top: AutoOr<Length> = "0px";
    "margin-right" geometry.margin.right: AutoOr<Length> = "0px";
    "margin-bottom" geometry.margin.bottom: AutoOr<Length> = "0px";
    "margin-left" geometry.margin.left: AutoOr<Length> = "0px";
    "padding-top" geometry.padding.top: Unsigned<Length> = "0px";
    "padding-right" geometry.padding.right: Unsigned<Length> = "0px";
    "padding-bottom" geometry.padding.bottom: Unsigned<Length> = "0px";
    "padding-left" geometry.padding.left: Unsigned<Length> = "0px";
    "border-top-width" geometry.declared_border_width.top: LineWidth = "medium";
    "border-right-width" geometry.declared_border_width.right: LineWidth = "medium";
    "border-bottom-width" geometry.declared_border_width.bottom: LineWidth = "medium";
    "border-left-width" geometry.declared_border_width.left: LineWidth = "medium";
    "vertical-align" geometry.vertical_align: VerticalAlign = "baseline";
    "text-overflow" geometry.text_overflow: TextOverflow = "clip";
    "table-layout" geometry.table_layout: TableLayout = "auto";
    "content" geometry.content: Content = "normal";

    "flex-direction" flex_grid.flex_direction: FlexDirection = "row";
    "flex-wrap" flex_grid.flex_wrap: FlexWrap = "nowrap";
    "flex-grow" flex_grid.flex_grow: Unsigned<Number> = "0";
    "flex-shrink" flex_grid.flex_shrink: Unsigned<Number> = "1";
    "flex-basis" flex_grid.flex_basis: FlexBasis = "auto";
    "order" flex_grid.order: Integer = "0";
    "row-gap" flex_grid.gap.height: NormalOr<Unsigned<Length>> = "normal";
    "column-gap" flex_grid.gap.width: NormalOr<Unsigned<Length>> = "normal";
    "align-content" flex_grid.align_content: AlignContent = "normal";
    "justify-content" flex_grid.justify_content: JustifyContent = "normal";
    "align-items" flex_grid.align_items: AlignItems = "normal";
    "justify-items" flex_grid.justify_items: AlignItems = "normal";
    "align-self" flex_grid.align_self: AutoOr<AlignItems> = "auto";
    "justify-self" flex_grid.justify_self: AutoOr<AlignItems> = "auto";
    "grid-template-columns" flex_grid.grid_template_columns: TrackList = "none";
    "grid-template-rows" flex_grid.grid_template_rows: TrackList = "none";
    "grid-template-areas" flex_grid.grid_template_areas: Areas = "none";
    "grid-auto-columns" flex_grid.grid_auto_columns: AutoTracks = "auto";
    "grid-auto-rows" flex_grid.grid_auto_rows: AutoTracks = "auto";
    "grid-auto-flow" flex_grid.grid_auto_flow: GridAutoFlow = "row";
    "grid-column-start" flex_grid.grid_column.start: GridLine = "auto";
    "grid-column-end" flex_grid.grid_column.end: GridLine = "auto";
    "grid-row-start" flex_grid.grid_row.start: GridLine = "auto";
    "grid-row-end" flex_grid.grid_row.end: GridLine = "auto";

    "background-color" box_paint.background_color: StyleColor = "transparent";
    "background-image" box_paint.background_image: List<NoneOr<Image>> = "none";
    "background-position-x" box_paint.background_position_x: List<Across> = "0%";
    "background-position-y" box_paint.background_position_y: List<Down> = "0%";
    "background-size" box_paint.background_size: List<BackgroundSize> = "auto";
    "background-repeat" box_paint.background_repeat: List<Tiling> = "repeat";
    "background-origin" box_paint.background_origin: List<BoxArea> = "padding-box";
    "background-clip" box_paint.background_clip: List<BoxArea> = "border-box";
    "border-top-style" box_paint.border_style.top: BorderStyle = "none";
    "border-right-style" box_paint.border_style.right: BorderStyle = "none";
    "border-bottom-style" box_paint.border_style.bottom: BorderStyle = "none";
    "border-left-style" box_paint.border_style.left: BorderStyle = "none";
    "border-top-color" box_paint.border_color.top: StyleColor = "currentcolor";
    "border-right-color" box_paint.border_color.right: StyleColor = "currentcolor";
    "border-bottom-color" box_paint.border_color.bottom: StyleColor = "currentcolor";
    "border-left-color" box_paint.border_color.left: StyleColor = "currentcolor";
    "border-top-left-radius" box_paint.border_radius[0]: Axes<Unsigned<Length>> = "0px";
    "border-top-right-radius" box_paint.border_radius[1]: Axes<Unsigned<Length>> = "0px";
    "border-bottom-right-radius" box_paint.border_radius[2]: Axes<Unsigned<Length>> = "0px";
    "border-bottom-left-radius" box_paint.border_radius[3]: Axes<Unsigned<Length>> = "0px";
    "box-shadow" box_paint.box_shadow: BoxShadows = "none";
    "outline-style" box_paint.outline_style: BorderStyle = "none";
    "outline-width" box_paint.outline_width: LineWidth = "medium";
    "outline-color" box_paint.outline_color: StyleColor = "currentcolor";
    "outline-offset" box_paint.outline_offset: Px = "0px";
    "text-decoration-line" box_paint.text_decoration_line: DecorationLines = "none";
    "text-decoration-color" box_paint.text_decoration_color: StyleColor = "currentcolor";
    "text-decoration-thickness" box_paint.text_decoration_thickness: AutoOr<Px> = "auto";
    "object-fit" box_paint.object_fit: ObjectFit = "fill";
    "object-position" box_paint.object_position: background::Position = "50% 50%";
    "appearance" box_paint.appearance: ControlLook = "none";

    "opacity" effects.opacity: Opacity = "1";
    "z-index" effects.z_index: AutoOr<Integer> = "auto";
    "isolation" effects.isolation: Isolation = "auto";
    "translate" effects.transform_parts[0]: Translate = "none";
    "rotate" effects.transform_parts[1]: Rotate = "none";
    "scale" effects.transform_parts[2]: Scale = "none";
    "transform" effects.transform_parts[3]: Transform = "none";
    "transform-origin" effects.transform_origin: Origin = "50% 50%";
    "perspective" effects.perspective: NoneOr<Unsigned<Px>> = "none";
    "perspective-origin" effects.perspective_origin: background::Position = "50% 50%";
    "backface-visibility" effects.backface_visibility: BackfaceVisibility = "visible";
    "will-change" effects.will_change: Composited = "auto";

    "filter" compositing.filter: Filters = "none";
    "backdrop-filter" compositing.backdrop_filter: Filters = "none";
    "clip-path" compositing.clip_path: NoneOr<ClipPathValue> = "none";
    "mix-blend-mode" compositing.mix_blend_mode: BlendMode = "normal";
    "background-blend-mode" compositing.background_blend_mode: List<BackgroundBlendMode> = "normal";
    "mask-image" compositing.mask_image: List<NoneOr<MaskImage>> = "none";
    "mask-position" compositing.mask_position: List<background::Position> = "0% 0%";
    "mask-size" compositing.mask_size: List<BackgroundSize> = "auto";
    "mask-repeat" compositing.mask_repeat: List<Tiling> = "repeat";
    "mask-origin" compositing.mask_origin: List<MaskOrigin> = "border-box";
    "mask-clip" compositing.mask_clip: List<MaskClip> = "border-box";
    "mask-composite" compositing.mask_composite: List<MaskOperator> = "add";
    "mask-mode" compositing.mask_mode: List<MaskSource> = "match-source";

    "transition-property" motion.transition_property: List<PropertyName> = "all";
    "transition-duration" motion.transition_duration: List<Unsigned<Time>> = "0s";
    "transition-timing-function" motion.transition_easing: List<Easing> = "ease";
    "transition-delay" motion.transition_delay: List<Time> = "0s";
    "animation-name" motion.animation_name: List<NoneOr<KeyframesName>> = "none";
    "animation-duration" motion.animation_duration: List<Unsigned<Time>> = "0s";
    "animation-timing-function" motion.animation_easing: List<Easing> = "ease";
    "animation-delay" motion.animation_delay: List<Time> = "0s";
    "animation-iteration-count" motion.animation_iterations: List<IterationCount> = "1";
    "animation-direction" motion.animation_direction: List<PlayDirection> = "normal";
    "animation-fill-mode" motion.animation_fill: List<FillMode> = "none";
    "animation-play-state" motion.animation_state: List<PlayState> = "running";

    "fill" svg_paint.fill: SvgPaint = "black";
    "fill-opacity" svg_paint.fill_opacity: Opacity = "1";
    "fill-rule" svg_paint.fill_rule: WindingRule = "nonzero";
    "stroke" svg_paint.stroke: SvgPaint = "none";
    "stroke-opacity" svg_paint.stroke_opacity: Opacity = "1";
    "stroke-width" svg_paint.stroke_width: Unsigned<UserLength> = "1px";
    "stroke-linecap" svg_paint.stroke_linecap: LineCap = "butt";
    "stroke-linejoin" svg_paint.stroke_linejoin: LineJoin = "miter";
    "stroke-miterlimit" svg_paint.stroke_miterlimit: Unsigned<Number> = "4";
    "stroke-dasharray" svg_paint.stroke_dasharray: Shared<Dashes> = "none";
    "stroke-dashoffset" svg_paint.stroke_dashoffset: UserLength = "0px";
    "paint-order" svg_paint.paint_order: PaintOrder = "normal";
    "marker-start" svg_paint.markers[0]: NoneOr<Reference> = "none";
    "marker-mid" svg_paint.markers[1]: NoneOr<Reference> = "none";
    "marker-end" svg_paint.markers[2]: NoneOr<Reference> = "none";
    "clip-rule" svg_paint.clip_rule: WindingRule = "nonzero";
    "shape-rendering" svg_paint.shape_rendering: ShapeRendering = "auto";
    "text-anchor" svg_paint.text_anchor: TextAnchor = "start";
    "dominant-baseline" svg_paint.dominant_baseline: Baseline = "auto";
    "color-interpolation-filters" svg_paint.filter_color_space: FilterColorSpace = "linearrgb";

    "alignment-baseline" svg.alignment_baseline: Baseline = "auto";
    "baseline-shift" svg.baseline_shift: BaselineShift = "0px";
    "stop-color" svg.stop_color: StyleColor = "black";
    "stop-opacity" svg.stop_opacity: Opacity = "1";
    "flood-color" svg.flood_color: StyleColor = "black";
    "flood-opacity" svg.flood_opacity: Opacity = "1";
    "vector-effect" svg.vector_effect: VectorEffect = "none";
    "mask-type" svg.mask_type: MaskType = "luminance";
    "transform-box" svg.transform_box: TransformBox = "view-box";
    "x" svg.x: UserLength = "0px";
    "y" svg.y: UserLength = "0px";
    "cx" svg.cx: UserLength = "0px";
    "cy" svg.cy: UserLength = "0px";
    "r" svg.r: Unsigned<UserLength> = "0px";
    "rx" svg.rx: AutoOr<Unsigned<UserLength>> = "auto";
    "ry" svg.ry: AutoOr<Unsigned<UserLength>> = "auto";
    "d" svg.d: NoneOr<PathFunction> = "none";
}

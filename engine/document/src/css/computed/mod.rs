//! The result of the cascade for one element: every property, with its units resolved.
//!
//! Properties are grouped by whether they inherit and by what a change to them costs. Elements
//! share the groups that they have in common.

pub(crate) mod adjust;
pub(crate) mod compositing;
pub(crate) mod easing;
pub(crate) mod keywords;
pub(crate) mod shapes;
pub(crate) mod svg;
pub(crate) mod transform;
pub(crate) mod values;

use std::rc::Rc;

use browserlab_raster::{Color, PixelRatio, SharedCurve, Viewport};
use taffy::{AlignContent, AlignItems, Line, Point, Rect, Size};

use self::adjust::Role;
use self::compositing::{CompositingStyle, MaskImage};
use self::easing::Easing;
use self::keywords::*;
use self::svg::{PlacedBy, SvgPaintStyle, SvgStyle};
use self::values::*;
use crate::css::input::Context;
use crate::css::property::LonghandId;
use crate::css::variables::Variables;

/// All that layout and paint know of an element's CSS.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ComputedStyle {
    /// Inherited. A change shapes text anew.
    pub(crate) text: Rc<TextStyle>,
    /// Inherited. A change only repaints.
    pub(crate) foreground: Rc<ForegroundStyle>,
    /// A change lays the box out anew.
    pub(crate) geometry: Rc<GeometryStyle>,
    /// A change lays the box out anew.
    pub(crate) flex_grid: Rc<FlexGridStyle>,
    /// A change only repaints.
    pub(crate) box_paint: Rc<BoxPaintStyle>,
    /// A change moves, fades or reorders the box as a whole.
    pub(crate) effects: Rc<EffectStyle>,
    /// A change filters, clips, masks or blends the box as a whole.
    pub(crate) compositing: Rc<CompositingStyle>,
    /// A change shows only through the groups above.
    pub(crate) motion: Rc<MotionStyle>,
    /// Inherited. A change shows only through the groups above.
    pub(crate) variables: Rc<Variables>,
    /// Inherited. A change shows only in SVG.
    pub(crate) svg_paint: Rc<SvgPaintStyle>,
    /// A change shows only in SVG.
    pub(crate) svg: Rc<SvgStyle>,
    pub(crate) placed_by: PlacedBy,
    /// Whether its children are flex or grid items, if only through `display: contents`.
    pub(crate) holds_items: bool,
    /// That of the screen which its borders are snapped to.
    pub(crate) pixel_ratio: PixelRatio,
}

thread_local! {
    static INITIAL: Rc<ComputedStyle> = {
        let (blank, mut style) = (ComputedStyle::default(), ComputedStyle::default());
        let context = Context::detached(&blank, Viewport::default());
        for id in LonghandId::all() {
            (id.compute)(&id.initial_tokens(), &context, &mut style);
        }
        style.derive_fields();
        style.adjust(Role::Other, &blank);
        Rc::new(style)
    };
}

impl ComputedStyle {
    /// Every property at its initial value.
    pub(crate) fn initial() -> Self {
        Self::clone(&Self::shared_initial())
    }

    pub(crate) fn shared_initial() -> Rc<Self> {
        INITIAL.with(Rc::clone)
    }

    /// What a child of `parent` has when nothing is declared for it.
    pub(crate) fn inheriting(parent: &Self) -> Self {
        let Self { text, foreground, variables, .. } = parent;
        Self {
            text: text.clone(),
            foreground: foreground.clone(),
            variables: variables.clone(),
            svg_paint: parent.svg_paint.clone(),
            ..Self::initial()
        }
    }

    /// Those of its backgrounds and masks.
    pub(crate) fn images(&self) -> impl Iterator<Item = &Image> {
        let masks = self.compositing.mask_image.iter().flatten().filter_map(|mask| match mask {
            MaskImage::Image(image) => Some(image),
            MaskImage::Element(_) => None,
        });
        self.box_paint.background_image.iter().flatten().chain(masks)
    }

    /// The style of a box that layout makes up.
    pub(crate) fn anonymous(parent: &Self, display: Display) -> Self {
        let mut style = Self::inheriting(parent);
        let geometry = Rc::make_mut(&mut style.geometry);
        (geometry.display, geometry.was_inline) = (display, display.is_inline_level());
        style
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct TextStyle {
    pub(crate) font_family: Rc<[FontFamily]>,
    pub(crate) font_size: f32,
    /// What `font_size` follows from, with the family.
    pub(crate) declared_size: FontSize,
    pub(crate) font_weight: f32,
    pub(crate) font_style: FontStyle,
    /// In percent.
    pub(crate) font_stretch: f32,
    pub(crate) font_variant_caps: FontVariantCaps,
    /// `font-variant-numeric: tabular-nums`.
    pub(crate) tabular_numbers: bool,
    /// Only a canvas can ask for that.
    pub(crate) is_unkerned: bool,
    pub(crate) line_height: LineHeight,
    pub(crate) letter_spacing: f32,
    pub(crate) word_spacing: f32,
    pub(crate) direction: Direction,
    pub(crate) text_align: TextAlign,
    pub(crate) text_align_last: TextAlignLast,
    pub(crate) text_indent: Length,
    pub(crate) text_transform: TextTransform,
    pub(crate) white_space: WhiteSpace,
    pub(crate) word_break: WordBreak,
    pub(crate) overflow_wrap: OverflowWrap,
    pub(crate) list_style_type: ListStyleType,
    pub(crate) list_style_position: ListStylePosition,
    pub(crate) border_collapse: BorderCollapse,
    pub(crate) border_spacing: Size<f32>,
    pub(crate) caption_side: CaptionSide,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ForegroundStyle {
    pub(crate) color: Color,
    pub(crate) visibility: Visibility,
    pub(crate) text_shadow: Rc<[Shadow]>,
    pub(crate) pointer_events: PointerEvents,
    pub(crate) image_rendering: ImageRendering,
    /// `None` is `auto`.
    pub(crate) accent_color: Option<Color>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct GeometryStyle {
    /// Already blockified for the root, floats, out-of-flow boxes and flex and grid items.
    pub(crate) display: Display,
    /// Whether `display` was inline-level before that, which decides a static position.
    pub(crate) was_inline: bool,
    pub(crate) position: Position,
    pub(crate) float: Float,
    pub(crate) clear: Clear,
    pub(crate) box_sizing: BoxSizing,
    /// `visible` has become `auto` where the other axis scrolls.
    pub(crate) overflow: Point<Overflow>,
    pub(crate) size: Size<Sizing>,
    pub(crate) min_size: Size<Sizing>,
    /// [`Sizing::Auto`] is `none`.
    pub(crate) max_size: Size<Sizing>,
    pub(crate) aspect_ratio: AspectRatio,
    /// `None` is `auto`.
    pub(crate) inset: Rect<Option<Length>>,
    /// `None` is `auto`.
    pub(crate) margin: Rect<Option<Length>>,
    pub(crate) padding: Rect<Length>,
    /// In whole pixels, and 0 where the style is `none` or `hidden`.
    pub(crate) border_width: Rect<f32>,
    /// The same, whatever the style.
    pub(crate) declared_border_width: Rect<f32>,
    pub(crate) vertical_align: VerticalAlign,
    pub(crate) text_overflow: TextOverflow,
    pub(crate) table_layout: TableLayout,
    /// What a `::before` or `::after` shows. `None` is `normal` or `none`.
    pub(crate) content: Option<Rc<[ContentItem]>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct FlexGridStyle {
    pub(crate) flex_direction: FlexDirection,
    pub(crate) flex_wrap: FlexWrap,
    pub(crate) flex_grow: f32,
    pub(crate) flex_shrink: f32,
    pub(crate) flex_basis: Sizing,
    pub(crate) order: i32,
    /// The width is `column-gap`. `None` is `normal`.
    pub(crate) gap: Size<Option<Length>>,
    pub(crate) align_content: AlignContent,
    pub(crate) justify_content: JustifyContent,
    pub(crate) align_items: AlignItems,
    pub(crate) justify_items: AlignItems,
    /// `None` is `auto`.
    pub(crate) align_self: Option<AlignItems>,
    /// `None` is `auto`.
    pub(crate) justify_self: Option<AlignItems>,
    pub(crate) grid_template_columns: TrackList,
    pub(crate) grid_template_rows: TrackList,
    /// A name for each cell of each row, `None` for a dot. Every area is a rectangle.
    pub(crate) grid_template_areas: Vec<Vec<Option<String>>>,
    pub(crate) grid_auto_columns: Vec<Track>,
    pub(crate) grid_auto_rows: Vec<Track>,
    pub(crate) grid_auto_flow: taffy::GridAutoFlow,
    pub(crate) grid_column: Line<taffy::GridPlacement<String>>,
    pub(crate) grid_row: Line<taffy::GridPlacement<String>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct BoxPaintStyle {
    pub(crate) background_color: StyleColor,
    /// Topmost first, and never empty. The lists below repeat to match it.
    pub(crate) background_image: Vec<Option<Image>>,
    pub(crate) background_position_x: Vec<Length>,
    pub(crate) background_position_y: Vec<Length>,
    pub(crate) background_size: Vec<BackgroundSize>,
    pub(crate) background_repeat: Vec<Point<Repeat>>,
    pub(crate) background_origin: Vec<BoxArea>,
    pub(crate) background_clip: Vec<BoxArea>,
    pub(crate) border_style: Rect<BorderStyle>,
    pub(crate) border_color: Rect<StyleColor>,
    /// Clockwise from the top left.
    pub(crate) border_radius: [Size<Length>; 4],
    pub(crate) box_shadow: Vec<Shadow>,
    pub(crate) outline_style: BorderStyle,
    pub(crate) outline_width: f32,
    pub(crate) outline_color: StyleColor,
    pub(crate) outline_offset: f32,
    pub(crate) text_decoration_line: DecorationLines,
    pub(crate) text_decoration_color: StyleColor,
    /// `None` is `auto`.
    pub(crate) text_decoration_thickness: Option<f32>,
    pub(crate) object_fit: ObjectFit,
    pub(crate) object_position: Point<Length>,
    pub(crate) appearance: Appearance,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct EffectStyle {
    pub(crate) opacity: f32,
    /// `None` is `auto`.
    pub(crate) z_index: Option<i32>,
    pub(crate) isolation: Isolation,
    /// The parts below, one after another.
    pub(crate) transform: Vec<TransformFunction>,
    /// `translate`, `rotate`, `scale` and `transform`.
    pub(crate) transform_parts: [Vec<TransformFunction>; 4],
    pub(crate) transform_origin: Point<Length>,
    pub(crate) perspective: Option<f32>,
    pub(crate) perspective_origin: Point<Length>,
    pub(crate) backface_visibility: BackfaceVisibility,
    /// Which of the three `will-change` names.
    pub(crate) will_change: Composited,
    /// Which of the three a running or delayed transition or animation is changing.
    pub(crate) animating: Composited,
    /// How the first two go on from here, if that can be left to the compositor thread.
    pub(crate) opacity_curve: Option<SharedCurve<f32>>,
    pub(crate) transform_curve: Option<SharedCurve<Vec<TransformFunction>>>,
}

/// Times are in milliseconds. No list is empty, and each repeats to match the list of names.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct MotionStyle {
    pub(crate) transition_property: Vec<Rc<str>>,
    pub(crate) transition_duration: Vec<f32>,
    pub(crate) transition_easing: Vec<Easing>,
    pub(crate) transition_delay: Vec<f32>,
    pub(crate) animation_name: Vec<Option<Rc<str>>>,
    pub(crate) animation_duration: Vec<f32>,
    pub(crate) animation_easing: Vec<Easing>,
    pub(crate) animation_delay: Vec<f32>,
    pub(crate) animation_iterations: Vec<f32>,
    pub(crate) animation_direction: Vec<PlayDirection>,
    pub(crate) animation_fill: Vec<FillMode>,
    pub(crate) animation_state: Vec<PlayState>,
}

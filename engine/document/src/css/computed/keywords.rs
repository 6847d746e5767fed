//! The properties whose value is one word of a list.

/// A value that CSS writes as one word.
pub(crate) trait Keyword: Copy + PartialEq + 'static {
    /// Each value with its word.
    const ALL: &[(Self, &str)];
}

/// The first value of each is the initial one.
macro_rules! keywords {
    ($($name:ident { $($variant:ident = $word:literal),+ $(,)? })+) => {$(
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub(crate) enum $name { $($variant),+ }

        impl Keyword for $name {
            const ALL: &[(Self, &str)] = &[$((Self::$variant, $word)),+];
        }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0].0
            }
        }
    )+};
}
pub(super) use keywords;

keywords! {
    Appearance { None = "none", Auto = "auto" }
    BackfaceVisibility { Visible = "visible", Hidden = "hidden" }
    BorderCollapse { Separate = "separate", Collapse = "collapse" }
    BorderStyle {
        None = "none", Hidden = "hidden", Solid = "solid", Dashed = "dashed", Dotted = "dotted",
        Double = "double", Groove = "groove", Ridge = "ridge", Inset = "inset", Outset = "outset",
        Auto = "auto",
    }
    BoxArea { Border = "border-box", Padding = "padding-box", Content = "content-box", Text = "text" }
    BoxSizing { Content = "content-box", Border = "border-box" }
    CaptionSide { Top = "top", Bottom = "bottom" }
    Clear { None = "none", Left = "left", Right = "right", Both = "both" }
    Direction { Ltr = "ltr", Rtl = "rtl" }
    Display {
        Inline = "inline", Block = "block", InlineBlock = "inline-block", FlowRoot = "flow-root",
        ListItem = "list-item", Flex = "flex", InlineFlex = "inline-flex", Grid = "grid",
        InlineGrid = "inline-grid", Table = "table", InlineTable = "inline-table",
        TableCaption = "table-caption", TableHeaderGroup = "table-header-group",
        TableRowGroup = "table-row-group", TableFooterGroup = "table-footer-group",
        TableRow = "table-row", TableCell = "table-cell", TableColumnGroup = "table-column-group",
        TableColumn = "table-column", Contents = "contents", None = "none",
    }
    FillMode { None = "none", Forwards = "forwards", Backwards = "backwards", Both = "both" }
    FlexDirection {
        Row = "row", RowReverse = "row-reverse", Column = "column", ColumnReverse = "column-reverse",
    }
    FlexWrap { NoWrap = "nowrap", Wrap = "wrap", WrapReverse = "wrap-reverse" }
    Float { None = "none", Left = "left", Right = "right" }
    FontStyle { Normal = "normal", Italic = "italic", Oblique = "oblique" }
    FontVariantCaps {
        Normal = "normal", Small = "small-caps", AllSmall = "all-small-caps", Petite = "petite-caps",
        AllPetite = "all-petite-caps", Unicase = "unicase", Titling = "titling-caps",
    }
    ImageRendering { Auto = "auto", Pixelated = "pixelated", CrispEdges = "crisp-edges" }
    Isolation { Auto = "auto", Isolate = "isolate" }
    ListStylePosition { Outside = "outside", Inside = "inside" }
    ListStyleType {
        Disc = "disc", Circle = "circle", Square = "square", Decimal = "decimal",
        DecimalLeadingZero = "decimal-leading-zero", LowerAlpha = "lower-alpha",
        UpperAlpha = "upper-alpha", LowerLatin = "lower-latin", UpperLatin = "upper-latin",
        LowerRoman = "lower-roman", UpperRoman = "upper-roman",
        DisclosureOpen = "disclosure-open", DisclosureClosed = "disclosure-closed", None = "none",
    }
    ObjectFit {
        Fill = "fill", Contain = "contain", Cover = "cover", None = "none", ScaleDown = "scale-down",
    }
    Overflow { Visible = "visible", Hidden = "hidden", Clip = "clip", Scroll = "scroll", Auto = "auto" }
    OverflowWrap { Normal = "normal", BreakWord = "break-word", Anywhere = "anywhere" }
    PlayDirection {
        Normal = "normal", Reverse = "reverse", Alternate = "alternate",
        AlternateReverse = "alternate-reverse",
    }
    PlayState { Running = "running", Paused = "paused" }
    PointerEvents {
        Auto = "auto", None = "none", All = "all", BoundingBox = "bounding-box", Fill = "fill",
        Stroke = "stroke", Painted = "painted", Visible = "visible", VisibleFill = "visiblefill",
        VisibleStroke = "visiblestroke", VisiblePainted = "visiblepainted",
    }
    Position {
        Static = "static", Relative = "relative", Absolute = "absolute", Fixed = "fixed",
        Sticky = "sticky",
    }
    Repeat { Repeat = "repeat", NoRepeat = "no-repeat" }
    TableLayout { Auto = "auto", Fixed = "fixed" }
    TextAlign {
        Start = "start", End = "end", Left = "left", Right = "right", Center = "center",
        Justify = "justify", BlocksLeft = "-webkit-left", BlocksRight = "-webkit-right",
        BlocksCenter = "-webkit-center",
    }
    TextAlignLast {
        Auto = "auto", Start = "start", End = "end", Left = "left", Right = "right",
        Center = "center", Justify = "justify",
    }
    TextOverflow { Clip = "clip", Ellipsis = "ellipsis" }
    TextTransform {
        None = "none", Uppercase = "uppercase", Lowercase = "lowercase", Capitalize = "capitalize",
    }
    Visibility { Visible = "visible", Hidden = "hidden", Collapse = "collapse" }
    WhiteSpace {
        Normal = "normal", NoWrap = "nowrap", Pre = "pre", PreWrap = "pre-wrap",
        PreLine = "pre-line", BreakSpaces = "break-spaces",
    }
    WordBreak { Normal = "normal", BreakAll = "break-all", KeepAll = "keep-all", BreakWord = "break-word" }
}

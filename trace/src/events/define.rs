//! What each line of the list of events is turned into.

use crate::{Category, Stage};

/// How an event lies in time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// It takes time.
    Span,
    /// It marks a moment.
    Instant,
    /// It is no work of the engine's, but a name, a counter, an arrow or a conclusion.
    Note,
}

/// What all events of one type have in common.
#[derive(Debug, Clone, Copy)]
pub struct Definition {
    /// Their name in a trace.
    pub name: &'static str,
    /// How they lie in time.
    pub shape: Shape,
    /// The group that they are filed under.
    pub category: Category,
    /// The stage that their own time goes to. Without one, their category decides.
    pub stage: Option<Stage>,
}

/// Takes entries of this form, where the name, the stage and the fields may be left out:
///
/// ```text
/// Span Type "name in a trace": Category => Stage { field: FieldType = "argument" };
/// ```
macro_rules! events {
    ($(
        $(#[$doc:meta])*
        $shape:ident $type:ident $(<$life:lifetime>)? $($name:literal)?: $category:ident $(=> $stage:ident)?
        $({ $($(#[$field_doc:meta])* $field:ident: $field_type:ty = $key:literal),* $(,)? })?;
    )*) => {
        $(
            events!(@struct $(#[$doc])* $type $(<$life>)? $({ $($(#[$field_doc])* $field: $field_type),* })?);

            impl $(<$life>)? $type $(<$life>)? {
                /// Its name in a trace.
                pub const NAME: &'static str = events!(@first $($name,)? stringify!($type),);
                const DEFINITION: Definition = Definition {
                    name: Self::NAME,
                    shape: Shape::$shape,
                    category: Category::$category,
                    stage: events!(@first $(Some(Stage::$stage),)? None,),
                };

                #[inline(always)]
                fn args(&self) -> Args<'_> {
                    #[allow(unused_mut, reason = "some events have no fields")]
                    let mut args = Args::new();
                    $($(self.$field.write($key, &mut args);)*)?
                    args
                }

                /// `event` as this type, if it is one. A page's own marks may have any name, and never are.
                pub fn read(event: &$($life)? Event) -> Option<Self> {
                    (*event.name == *Self::NAME && !event.is_user_timing()).then(|| Self {
                        $($($field: Field::read(event, $key).unwrap_or_default(),)*)?
                    })
                }

                /// Records it with any phase and moment, and under any category.
                #[inline]
                pub fn emit(&self, category: Category, phase: Phase, at: Timestamp) {
                    writer::emit(category, Self::NAME, phase, at, self.args().as_slice());
                }

                /// An event of process `pid` that happens now, for a recording and not for the ring.
                pub fn to_event(&self, pid: u32, phase: Phase) -> Event {
                    Event::now(pid, Category::$category, Self::NAME, phase, self.args().as_slice())
                }

                events!(@methods $shape $category);
            }
        )*

        /// An event of any of these types.
        #[derive(Debug, Clone, PartialEq)]
        pub enum Typed<'a> {
            $($(#[$doc])* $type($type $(<$life>)?),)*
        }

        impl<'a> Typed<'a> {
            /// `None` for the page's own marks, and for what only other programs trace.
            pub fn of(event: &'a Event) -> Option<Self> {
                match &*event.name {
                    $($type::NAME => $type::read(event).map(Self::$type),)*
                    _ => None,
                }
            }
        }

        impl Definition {
            /// One for each type.
            pub const ALL: &[Self] = &[$($type::DEFINITION),*];

            /// That of the events called `name`.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($type::NAME => Some($type::DEFINITION),)*
                    _ => None,
                }
            }
        }
    };

    (@first $first:expr, $($rest:expr,)*) => { $first };

    (@struct $(#[$doc:meta])* $type:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq)]
        pub struct $type;
    };
    (@struct $(#[$doc:meta])* $type:ident $(<$life:lifetime>)? { $($(#[$field_doc:meta])* $field:ident: $field_type:ty),* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq)]
        #[allow(missing_docs, reason = "most fields say all in their names")]
        pub struct $type $(<$life>)? { $($(#[$field_doc])* pub $field: $field_type),* }
    };

    (@methods Span $category:ident) => {
        /// Begins it.
        #[inline]
        pub fn begin(&self) -> Span {
            self.begin_under(Category::$category)
        }

        /// The same, for work that more than one part of the engine does.
        #[inline]
        pub fn begin_under(&self, category: Category) -> Span {
            writer::span(category, Self::NAME, self.args().as_slice())
        }

        /// Records it when it is already over. It can have no children.
        pub fn record(&self, start: Timestamp, end: Timestamp) {
            self.emit(Category::$category, Phase::lasting(end - start), start);
        }
    };
    (@methods Instant $category:ident) => {
        /// Records it now.
        pub fn mark(&self) {
            self.mark_at(Timestamp::now());
        }

        /// Records it at another moment.
        pub fn mark_at(&self, moment: Timestamp) {
            self.emit(Category::$category, Phase::Instant, moment);
        }
    };
    (@methods Note $category:ident) => {};
}

pub(super) use events;

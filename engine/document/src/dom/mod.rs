//! The DOM Standard's tree: <https://dom.spec.whatwg.org/#nodes>

pub(crate) mod changes;
pub(crate) mod node;
pub(crate) mod state;
pub(crate) mod tree;

//! The DOM Standard's tree: <https://dom.spec.whatwg.org/#nodes>

pub(crate) mod node;
pub(crate) mod tree;

//! What is in a box. boa's types are private, so they are learnt from samples.

use std::any::TypeId;
use std::collections::VecDeque;

use boa_engine::object::shape::SharedShape;
use boa_engine::vm::CodeBlock;
use boa_engine::{Context, JsObject, JsResult, Source};
use browserlab_protocol::heap::Sort;
use rustc_hash::FxHashMap;

use super::boxes::{BoaBox, ObjectType, ShapeType};
use crate::page::page;

/// A closure first, and then the kinds of object that may be held where no property shows them.
const SAMPLES: &str =
    "[((captured) => () => captured)(), [], new Map, new Set, new WeakMap, new WeakSet, /./,
    new Date(0), new Error, Promise.resolve(), new Uint8Array, new ArrayBuffer, (function* () {})(),
    new Proxy({}, {}), Math.max, Math.max.bind(), Object('')]";

#[derive(Default)]
pub(super) struct Sorts {
    objects: FxHashMap<TypeId, ObjectType>,
    others: FxHashMap<TypeId, Sort>,
    shared_shape: Option<ShapeType>,
}

fn targets(one: BoaBox) -> VecDeque<BoaBox> {
    let mut found = VecDeque::new();
    one.trace(&mut found);
    found
}

impl Sorts {
    pub(super) fn from_samples(context: &mut Context) -> JsResult<Self> {
        let mut sorts = page().heap.sorts.take();
        sorts.shared_shape = Some(ShapeType::of(context.root_shape().shape()));
        sorts.others.insert(TypeId::of::<CodeBlock>(), Sort::Code);
        // All that an empty object points to is its shape, which it shares or has for itself.
        for empty in
            [JsObject::with_object_proto(context.intrinsics()), JsObject::with_null_proto()]
        {
            sorts.learn(&empty);
            sorts.others.extend(
                targets(BoaBox::of(&empty)).iter().map(|shape| (shape.type_id(), Sort::Shape)),
            );
        }
        if page().config().gc_mirror {
            sorts.learn_from_script(context)?;
        }
        Ok(sorts)
    }

    fn learn_from_script(&mut self, context: &mut Context) -> JsResult<()> {
        let plain = context.eval(Source::from_bytes("() => {}"))?.to_object(context)?;
        let list = context.eval(Source::from_bytes(SAMPLES))?.to_object(context)?;
        let values = Vec::from_iter(list.borrow().properties().index_property_values());
        let samples =
            Vec::from_iter(values.iter().filter_map(|property| property.value()?.as_object()));
        samples.iter().for_each(|sample| self.learn(sample));
        // What only the closure points to is its chain of scopes.
        let common = Vec::from_iter(targets(BoaBox::of(&plain)).into_iter().map(BoaBox::type_id));
        for link in samples.iter().take(1).flat_map(|closure| targets(BoaBox::of(closure))) {
            if !common.contains(&link.type_id()) {
                self.others.extend(
                    targets(link).iter().chain([&link]).map(|scope| (scope.type_id(), Sort::Scope)),
                );
            }
        }
        Ok(())
    }

    pub(super) fn learn(&mut self, object: &JsObject) {
        self.objects.entry(BoaBox::of(object).type_id()).or_insert_with(|| ObjectType::of(object));
    }

    pub(super) fn of(&self, one: BoaBox) -> Sort {
        let other = || self.others.get(&one.type_id()).copied().unwrap_or(Sort::System);
        if self.objects.contains_key(&one.type_id()) { Sort::Object } else { other() }
    }

    pub(super) fn object(&self, one: BoaBox) -> Option<JsObject> {
        one.as_object(*self.objects.get(&one.type_id())?)
    }

    pub(super) fn shape(&self, one: BoaBox) -> Option<SharedShape> {
        one.as_shape(self.shared_shape?)
    }
}

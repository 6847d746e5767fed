//! boa's shapes as a tree, and its inline caches.

use std::cmp::Reverse;

use boa_engine::lab::inspect::Content;
use boa_engine::object::shape::{Shape, SharedShape};
use boa_engine::vm::CodeBlock;
use browserlab_profile::classes::{Cache, Class, HiddenClasses, Site};
use browserlab_profile::cpu::Function;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Place};
use super::objects::constructor_name;
use crate::profiler;

/// A site, with the addresses of the shapes that it knows unless it is megamorphic.
type RawSite = (Site, Option<Vec<usize>>);

fn address(shape: &SharedShape) -> usize {
    Shape::from(shape.clone()).to_addr_usize()
}

/// What the page has made or used, and the transitions that lead there. The boxes before
/// `first_of_page` are the realm's.
pub(super) fn read(graph: &Graph, first_of_page: Place) -> HiddenClasses {
    let mut objects = FxHashMap::<usize, u64>::default();
    let (mut shapes, mut sites) = (Vec::new(), Vec::new());
    for place in 0..graph.boxes().len() as Place {
        match graph.content(place) {
            Content::SharedShape(shape) => shapes.push(shape),
            _ if place < first_of_page => {}
            Content::Object(object) if object.is_ordinary() => {
                *objects.entry(object.borrow().shape().to_addr_usize()).or_default() += 1;
            }
            Content::Code(code) => sites.extend(sites_of(&code)),
            _ => {}
        }
    }
    let mut wanted = FxHashSet::from_iter(objects.keys().copied());
    wanted.extend(sites.iter().flat_map(|(_, shapes)| shapes.iter().flatten()));
    let (classes, numbers) = tree(&shapes, wanted, &objects);
    let mut sites = Vec::from_iter(sites.into_iter().map(|(site, shapes)| {
        let known =
            shapes.map(|shapes| shapes.iter().map(|shape| numbers.get(shape).copied()).collect());
        Site { cache: known.map_or(Cache::Megamorphic, Cache::Knows), ..site }
    }));
    sites.sort_by_key(|site| {
        let known =
            if let Cache::Knows(classes) = &site.cache { classes.len() } else { usize::MAX };
        (Reverse(known), site.place.file.clone(), site.place.line)
    });
    HiddenClasses { classes, sites, tiers: None }
}

/// `shapes` are oldest first, so each comes after the one that it has grown from.
fn tree(
    shapes: &[SharedShape],
    mut wanted: FxHashSet<usize>,
    objects: &FxHashMap<usize, u64>,
) -> (Vec<Class>, FxHashMap<usize, usize>) {
    let mut children = FxHashMap::<Option<usize>, Vec<&SharedShape>>::default();
    for shape in shapes.iter().rev() {
        if wanted.contains(&address(shape)) {
            wanted.extend(shape.previous().map(address));
            children.entry(shape.previous().map(address)).or_default().push(shape);
        }
    }
    let (mut classes, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut pending =
        Vec::from_iter(children.remove(&None).into_iter().flatten().map(|root| (root, 0)));
    while let Some((shape, depth)) = pending.pop() {
        numbers.insert(address(shape), classes.len());
        let objects = objects.get(&address(shape)).copied().unwrap_or(0);
        classes.push(Class { depth, transition: transition(shape), objects });
        pending.extend(
            children
                .remove(&Some(address(shape)))
                .into_iter()
                .flatten()
                .map(|child| (child, depth + 1)),
        );
    }
    (classes, numbers)
}

fn transition(shape: &SharedShape) -> String {
    let Some(previous) = shape.previous() else { return "(empty)".into() };
    let [before, now] = [previous, shape].map(|shape| Shape::from(shape.clone()).keys());
    match now.last() {
        _ if shape.prototype() != previous.prototype() => {
            format!("prototype of {}", constructor_name(shape.prototype()))
        }
        Some(added) if now.len() > before.len() => format!("+ {added}"),
        _ => "(attributes changed)".into(),
    }
}

fn sites_of(code: &CodeBlock) -> Vec<RawSite> {
    let function = profiler::function_of(code);
    let sites = code.access_sites().into_iter().map(|access| {
        let site = Site {
            place: Function { line: access.line.unwrap_or(0), column: 0, ..function.clone() },
            property: access.property.to_std_string_lossy(),
            is_store: access.is_store,
            cache: Cache::Megamorphic,
        };
        (site, access.shapes.map(|shapes| shapes.iter().map(Shape::to_addr_usize).collect()))
    });
    sites.collect()
}

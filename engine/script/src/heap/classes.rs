//! boa's shapes as a tree, and its inline caches.

use std::cmp::Reverse;

use boa_engine::object::shape::{Shape, SharedShape};
use boa_engine::vm::{CodeBlock, SourcePath};
use browserlab_profile::classes::{Cache, Class, HiddenClasses, Site};
use browserlab_profile::cpu::Function;
use rustc_hash::{FxHashMap, FxHashSet};

use super::boxes::BoaBox;
use super::objects::constructor_name;
use super::sorts::Sorts;

/// The opcodes that have a cache for a property.
const ACCESSES: [&str; 3] = ["GetPropertyByName", "SetPropertyByName", "GetLengthProperty"];

/// A site, with the addresses of the shapes that it knows unless it is megamorphic.
type RawSite = (Site, Option<Vec<usize>>);

fn address(shape: &SharedShape) -> usize {
    Shape::from(shape.clone()).to_addr_usize()
}

/// What the page has made or used, and the transitions that lead there. The first boxes are the realm's.
pub(super) fn read(realm: &[BoaBox], of_page: &[BoaBox], sorts: &Sorts) -> HiddenClasses {
    let mut objects = FxHashMap::<usize, u64>::default();
    for object in
        of_page.iter().filter_map(|&one| sorts.object(one)).filter(|object| object.is_ordinary())
    {
        *objects.entry(object.borrow().shape().to_addr_usize()).or_default() += 1;
    }
    let code = of_page.iter().filter_map(|one| one.as_code());
    let sites = Vec::from_iter(code.flat_map(|code| sites_of(&code)));
    let mut wanted = FxHashSet::from_iter(objects.keys().copied());
    wanted.extend(sites.iter().flat_map(|(_, shapes)| shapes.iter().flatten()));
    let shapes = Vec::from_iter(realm.iter().chain(of_page).filter_map(|&one| sorts.shape(one)));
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

/// boa shows its caches only in the listing of a function's code, in lines such as
/// `00001c  GetPropertyByName  dst:r01, value:r02, ic:(name:x entries:(0x55d0, 0x55e8))`.
fn sites_of(code: &CodeBlock) -> Vec<RawSite> {
    let SourcePath::Path(file) = code.path() else { return Vec::new() };
    let listing = code.to_string();
    let (instructions, source_map) = listing.rsplit_once("\nSource Map:").unwrap_or((&listing, ""));
    let lines = Vec::from_iter(source_map.lines().filter_map(mapping));
    let site = |instruction: &str| {
        let (head, cache) = instruction
            .split_once("ic:(name:")
            .filter(|(head, _)| ACCESSES.iter().any(|name| head.contains(name)))?;
        let offset = u32::from_str_radix(head.split_whitespace().next()?, 16).ok()?;
        let (property, entries) = cache.rsplit_once(" entries:(")?;
        let entries = entries.trim_end().trim_end_matches(')').split(", ");
        let shapes = entries
            .map(|entry| usize::from_str_radix(entry.strip_prefix("0x")?, 16).ok())
            .collect::<Option<Vec<_>>>();
        // An empty cache has not run, or has met only what boa does not cache.
        if shapes.is_none() && !cache.contains("(megamorphic)") {
            return None;
        }
        let line = lines[..lines.partition_point(|(start, _)| *start <= offset)]
            .last()
            .map_or(0, |(_, line)| *line);
        let place = Function {
            name: code.name().to_std_string_lossy(),
            file: file.display().to_string(),
            line,
            column: 0,
        };
        Some((
            Site {
                place,
                property: property.into(),
                is_store: head.contains("Set"),
                cache: Cache::Megamorphic,
            },
            shapes,
        ))
    };
    instructions
        .lines()
        .take_while(|line| !line.starts_with("Register Count"))
        .filter_map(site)
        .collect()
}

/// The first offset and the line in `0003: 28..40: (12, 7)`.
fn mapping(entry: &str) -> Option<(u32, u32)> {
    let (start, rest) = entry.split_once(": ")?.1.split_once("..")?;
    Some((start.parse().ok()?, rest.split_once('(')?.1.split_once(',')?.0.parse().ok()?))
}

//! The rows and cells of tables: <https://html.spec.whatwg.org/#tables>

use boa_engine::{Context, JsResult};
use browserlab_document::{Document, Element, NodeData, NodeId};

use crate::dom::{self, Node, collection, reading};
use crate::page::page;
use crate::webidl::{DomError, Interface};

type Members = fn(&Document, NodeId) -> Vec<NodeId>;

pub(super) fn install(context: &mut Context) {
    Interface::extend("HTMLTableElement", context)
        .include(row_members)
        .include(collection::attribute("tBodies", |d, id| children(d, id, &["tbody"])))
        .getter("caption", reading(|d, id| d.child_with_tag(id, "caption")))
        .getter("tHead", reading(|d, id| d.child_with_tag(id, "thead")))
        .getter("tFoot", reading(|d, id| d.child_with_tag(id, "tfoot")));
    Interface::extend("HTMLTableSectionElement", context).include(row_members);
    Interface::extend("HTMLTableRowElement", context)
        .include(|row| editable_list(row, ["cells", "insertCell", "deleteCell"], "td", cells))
        .getter(
            "rowIndex",
            reading(|d, id| index_in(d, d.ancestor_with_tag(id, "table"), rows, id)),
        )
        .getter("sectionRowIndex", reading(|d, id| index_in(d, d.parent(id), rows, id)));
    Interface::extend("HTMLTableCellElement", context)
        .getter("cellIndex", reading(|d, id| index_in(d, d.parent(id), cells, id)));
}

fn row_members(interface: Interface) -> Interface {
    editable_list(interface, ["rows", "insertRow", "deleteRow"], "tr", rows)
}

fn children(document: &Document, parent: NodeId, tags: &[&str]) -> Vec<NodeId> {
    let is_wanted = |id: &NodeId| document.html_tag(*id).is_some_and(|tag| tags.contains(&tag));
    document.children(parent).filter(is_wanted).collect()
}

/// The rows of a table or a section. The head's come first and the foot's last.
fn rows(document: &Document, parent: NodeId) -> Vec<NodeId> {
    let groups: [&[&str]; 3] = [&["thead"], &["tbody", "tr"], &["tfoot"]];
    let parts = groups.into_iter().flat_map(|tags| children(document, parent, tags));
    let rows_of = |id| {
        if document.html_tag(id) == Some("tr") { vec![id] } else { children(document, id, &["tr"]) }
    };
    parts.flat_map(rows_of).collect()
}

fn cells(document: &Document, row: NodeId) -> Vec<NodeId> {
    children(document, row, &["td", "th"])
}

fn index_in(document: &Document, parent: Option<NodeId>, members: Members, id: NodeId) -> i32 {
    let index =
        parent.and_then(|parent| members(document, parent).iter().position(|&other| other == id));
    index.map_or(-1, |index| index as i32)
}

/// A collection of elements with `tag`, and the methods that insert and delete one by index.
fn editable_list<'a>(
    interface: Interface<'a>,
    [list, insert_name, delete_name]: [&'static str; 3],
    tag: &'static str,
    members: Members,
) -> Interface<'a> {
    interface
        .include(collection::attribute(list, members))
        .method(insert_name, move |context: &mut Context, parent: Node, index: Option<i32>| {
            insert(&parent, tag, members, index.unwrap_or(-1), context)
        })
        .method(delete_name, move |context: &mut Context, parent: Node, index: i32| {
            let members = members(&page().document(), parent.id);
            let member = if index == -1 { members.last() } else { Some(at(&members, index)?) };
            member.into_iter().for_each(|&id| dom::remove(id, context));
            JsResult::Ok(())
        })
}

fn at(members: &[NodeId], index: i32) -> JsResult<&NodeId> {
    let member = usize::try_from(index).ok().and_then(|index| members.get(index));
    member.ok_or_else(|| {
        DomError::IndexSize.with(format!("there is no index {index} among {}", members.len()))
    })
}

fn insert(
    parent: &Node,
    tag: &str,
    members: Members,
    index: i32,
    context: &mut Context,
) -> JsResult<Node> {
    let create = |tag, context: &Context| {
        dom::wrap(parent.create(NodeData::Element(Element::html(tag))), context)
    };
    let new = create(tag, context);
    let document = page().document();
    let members = members(&document, parent.id);
    let is_last = index == -1 || index as usize == members.len();
    let before = (!is_last).then(|| at(&members, index).copied()).transpose()?;
    let holder = match before.or(members.last().copied()) {
        Some(neighbour) => document.parent(neighbour),
        None if document.html_tag(parent.id) == Some("table") => {
            children(&document, parent.id, &["tbody"]).pop()
        }
        None => Some(parent.id),
    };
    drop(document);
    let holder = match holder {
        Some(holder) => holder,
        None => {
            let body = create("tbody", context);
            dom::insert(parent.id, body.id, None, context).map(|()| body.id)?
        }
    };
    dom::insert(holder, new.id, before, context).map(|()| new)
}

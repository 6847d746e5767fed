//! V8's `.heapsnapshot`: JSON in which nodes and edges are runs of numbers in two long arrays.

use std::io::{self, Write};

use serde_json::json;

use super::{EdgeKind, NodeKind, Snapshot};

const NODE_FIELDS: [&str; 7] =
    ["type", "name", "id", "self_size", "edge_count", "trace_node_id", "detachedness"];
/// Some readers know these by their places, so all of V8's are here, in its order.
const NODE_TYPES: [&str; 15] = [
    "hidden",
    "array",
    "string",
    "object",
    "code",
    "closure",
    "regexp",
    "number",
    "native",
    "synthetic",
    "concatenated string",
    "sliced string",
    "symbol",
    "bigint",
    "object shape",
];
const EDGE_TYPES: [&str; 7] =
    ["context", "element", "property", "internal", "hidden", "shortcut", "weak"];

fn node_type(kind: NodeKind) -> u8 {
    match kind {
        NodeKind::Hidden => 0,
        NodeKind::String => 2,
        NodeKind::Object => 3,
        NodeKind::Code => 4,
        NodeKind::Closure => 5,
        NodeKind::Native => 8,
        NodeKind::Synthetic => 9,
        NodeKind::Shape => 14,
    }
}

fn edge_type(kind: EdgeKind) -> u8 {
    match kind {
        EdgeKind::Variable => 0,
        EdgeKind::Element => 1,
        EdgeKind::Property => 2,
        EdgeKind::Internal => 3,
    }
}

/// V8 gives heap objects the odd numbers, and DevTools relies on that.
fn v8_id(id: u32) -> u64 {
    u64::from(id) * 2 + 1
}

impl Snapshot {
    /// Writes it for DevTools. Its reader takes the parts in this order only.
    pub fn write_v8(&self, mut out: impl Write) -> io::Result<()> {
        let header = json!({
            "meta": {
                "node_fields": NODE_FIELDS,
                "node_types": [NODE_TYPES, "string", "number", "number", "number", "number", "number"],
                "edge_fields": ["type", "name_or_index", "to_node"],
                "edge_types": [EDGE_TYPES, "string_or_number", "node"],
                "trace_function_info_fields": ["function_id", "name", "script_name", "script_id", "line", "column"],
                "trace_node_fields": ["id", "function_info_index", "count", "size", "children"],
                "sample_fields": ["timestamp_us", "last_assigned_id"],
                "location_fields": ["object_index", "script_id", "line", "column"],
            },
            "node_count": self.nodes.len(),
            "edge_count": self.edges.len(),
            "trace_function_count": 0,
            "browserlab": { "format": 1 },
        });
        write!(out, "{{\"snapshot\":{header}")?;
        array(&mut out, "nodes", (0..).zip(&self.nodes), |out, (index, node)| {
            let (kind, id, edges) = (node_type(node.kind), v8_id(node.id), self.edges(index).len());
            write!(out, "{kind},{},{id},{},{edges},0,0", node.name, node.bytes)
        })?;
        array(&mut out, "edges", &self.edges, |out, edge| {
            write!(
                out,
                "{},{},{}",
                edge_type(edge.kind),
                edge.name,
                edge.to as usize * NODE_FIELDS.len()
            )
        })?;
        write!(out, ",\n\"trace_function_infos\":[],\n\"trace_tree\":[]")?;
        array(&mut out, "samples", &self.moments, |out, moment| {
            write!(out, "{},{}", moment.time.as_micros(), v8_id(moment.last_id))
        })?;
        write!(out, ",\n\"locations\":[]")?;
        array(&mut out, "strings", &self.strings, |out, text| {
            Ok(serde_json::to_writer(out, text)?)
        })?;
        writeln!(out, "}}")
    }
}

fn array<W: Write, T>(
    out: &mut W,
    name: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut W, T) -> io::Result<()>,
) -> io::Result<()> {
    write!(out, ",\n\"{name}\":[")?;
    for (index, item) in items.into_iter().enumerate() {
        out.write_all(if index == 0 { b"" } else { b"\n," })?;
        write(out, item)?;
    }
    out.write_all(b"]")
}

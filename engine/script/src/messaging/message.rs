//! A value on its way from one realm to another, and its trace.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use boa_engine::{Context, JsObject, JsResult, JsValue};
use browserlab_trace::{Category, Phase, Timestamp, events};

use super::deserialize::Deserialized;
use super::record::{Tables, Value};
use super::serialize::{Serializer, data_clone_error};
use super::transfer::transfer;
use super::{TransferList, port};
use crate::agent::Agent;
use crate::dom::{self, Event};
use crate::memory::meter::Account;
use crate::{watcher, webidl};

pub(crate) struct Message {
    root: Value,
    tables: Tables,
    /// So many of the first records were transferred.
    transferred: usize,
    copied_bytes: usize,
    transferred_bytes: usize,
    /// The number of its arrow in the trace.
    flow: u64,
}

impl Message {
    /// <https://html.spec.whatwg.org/#structuredserializewithtransfer>
    pub(crate) fn serialize(
        value: &JsValue,
        list: &TransferList,
        context: &mut Context,
    ) -> JsResult<Self> {
        let called_by = watcher::running_line(context);
        let (_span, start) = (events::SerializeMessage.begin(), Timestamp::now());
        let mut serializer = Serializer::default();

        // 1. Give each object that is to be transferred a record, so that the value refers to that.
        list.check_kinds(context)?;
        for (index, object) in list.0.iter().enumerate() {
            let twice =
                || data_clone_error(format!("item {index} of the transfer list is a repeat"));
            serializer.reserve(object).ok_or_else(twice)?;
        }

        // 2. Copy the value. That runs its getters, which may detach what is on the list, so check it afterwards.
        let root = serializer.value(value, context)?;
        list.check(context)?;

        // 3. Move what is on the list into its records.
        let mut transferred_bytes = 0;
        for (object, record) in list.0.iter().zip(&mut serializer.tables.records) {
            let (moved, bytes) = transfer(object, context)?;
            *record = moved;
            transferred_bytes += bytes;
        }
        if !list.0.is_empty() {
            Agent::of(context).note_departure();
        }

        let Serializer { tables, copied_bytes, .. } = serializer;
        let (time, flow) = (start.elapsed(), new_flow());
        events::MessageSerialized { copied_bytes, transferred_bytes, time, called_by }.mark();
        events::MessageFlow.emit(Category::Timeline, Phase::FlowStart(flow), Timestamp::now());
        Ok(Self { root, tables, transferred: list.0.len(), copied_bytes, transferred_bytes, flow })
    }

    /// The value, and the ports that were transferred with it:
    /// <https://html.spec.whatwg.org/#structureddeserializewithtransfer>
    pub(crate) fn deserialize(self, context: &mut Context) -> JsResult<(JsValue, Vec<JsObject>)> {
        let Self { root, tables, transferred, copied_bytes, transferred_bytes, flow } = self;
        // Its buffers exist already, so a collection is due only for those of earlier messages.
        Agent::of(context).make_room(0);
        let _span = events::DeserializeMessage { copied_bytes, transferred_bytes }.begin();
        events::MessageFlow.emit(Category::Timeline, Phase::FlowEnd(flow), Timestamp::now());

        let _account = Account::script();
        let all = Deserialized::from_tables(tables, context)?;
        let ports = all.objects[..transferred].iter().filter(|object| port::can_transfer(object));
        Ok((all.value(root), ports.cloned().collect()))
    }

    /// Fires `message` at `target`, or `messageerror` if this realm cannot have the value. `details`
    /// are further members of the event, such as its `origin`.
    pub(crate) fn fire_at(
        self,
        target: &JsObject,
        details: Vec<(&'static str, JsValue)>,
        context: &mut Context,
    ) {
        let received = self
            .deserialize(context)
            .and_then(|(data, ports)| Ok((data, webidl::frozen_array(ports, context)?)));
        let event = match received {
            Ok((data, ports)) => {
                Event::new("message").with_details([("data", data), ("ports", ports)])
            }
            Err(_) => Event::new("messageerror"),
        };
        dom::fire(target, "MessageEvent", event.with_details(details), context);
    }
}

/// Perfetto matches arrows by their numbers alone, so these start far above those of other kinds.
fn new_flow() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1 << 48);
    NEXT.fetch_add(1, Relaxed)
}

//! Joins `library/websocket.js` to the connections, which are in the browser process.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use boa_engine::{Context, JsObject, JsResult, JsValue};
use browserlab_protocol::message::RequestId;
use browserlab_protocol::socket::{Payload, SocketCommand, SocketEvent};
use url::Url;

use crate::event_loop;
use crate::page::page;
use crate::webidl::{self, BufferSource, Callback, FromJs, Namespace, string, type_error};

#[derive(Default)]
pub(crate) struct Sockets {
    /// Of those that have not closed.
    listeners: RefCell<HashMap<RequestId, JsObject>>,
    last_id: Cell<u32>,
}

/// `library/types.d.ts` describes it.
pub(crate) fn host(context: &mut Context) -> JsObject {
    Namespace::new(context)
        .function("open", open)
        .function("send", send)
        .function("close", |_: &mut Context, id: u32, code: u32, reason: String| {
            page().host.command_socket(RequestId(id), SocketCommand::Close(code as u16, reason));
        })
        .build()
}

fn open(_: &mut Context, url: String, Callback(listener): Callback) -> JsResult<u32> {
    let url = Url::parse(&url).map_err(|error| type_error(error.to_string()))?;
    let sockets = &page().sockets;
    let id = RequestId(sockets.last_id.replace(sockets.last_id.get().wrapping_add(1)));
    sockets.listeners.borrow_mut().insert(id, listener);
    page().host.command_socket(id, SocketCommand::Open(url));
    Ok(id.0)
}

fn send(context: &mut Context, id: u32, data: JsValue) -> JsResult<()> {
    let payload = match BufferSource::of(&data, context)? {
        Some(BufferSource(bytes)) => Payload::Bytes(bytes),
        None => Payload::Text(String::from_js(&data, context)?),
    };
    page().host.command_socket(RequestId(id), SocketCommand::Send(payload));
    Ok(())
}

impl Sockets {
    pub(crate) fn is_any_open(&self) -> bool {
        !self.listeners.borrow().is_empty()
    }

    pub(crate) fn deliver(&self, id: RequestId, event: SocketEvent) {
        let Some(listener) = self.listeners.borrow().get(&id).cloned() else { return };
        if let SocketEvent::Closed(..) | SocketEvent::Failed(_) = event {
            self.listeners.borrow_mut().remove(&id);
        }
        page().scheduler.borrow_mut().queue(move |context| {
            if let Ok(arguments) = arguments_for(event, context) {
                event_loop::call(&listener, &JsValue::undefined(), &arguments, context);
            }
        });
    }
}

fn arguments_for(event: SocketEvent, context: &mut Context) -> JsResult<Vec<JsValue>> {
    Ok(match event {
        SocketEvent::Opened => vec![string("open")],
        SocketEvent::Received(Payload::Text(text)) => vec![string("message"), string(&text)],
        SocketEvent::Received(Payload::Bytes(bytes)) => {
            vec![string("message"), webidl::array_buffer(&bytes, context)?]
        }
        SocketEvent::Closed(code, reason) => vec![string("close"), string(&reason), code.into()],
        SocketEvent::Failed(why) => {
            page().warn(format!("a WebSocket has failed: {why}"));
            vec![string("error")]
        }
    })
}

//! Queries: whether any sample was drawn, and how many primitives transform feedback has recorded:
//! <https://registry.khronos.org/webgl/specs/latest/2.0/#3.7.12>
//!
//! The GPU puts the first answer in a buffer of one byte, which comes back with the next fence.

use boa_engine::{Finalize, Trace};
use browserlab_frame::gpu::Resource;
use browserlab_protocol::gpu::webgl::{GlCommand, ObjectId};

use super::binding::{Checked, GlMethods, invalid_enum, invalid_operation, require};
use super::buffer::read_bytes;
use super::constants as gl;
use super::context::Gl;
use super::object::{Held, Kind};
use super::sync::Progress;
use super::value::Value;
use crate::webidl::Interface;

/// The places in [`ActiveQueries`].
const OCCLUSION: usize = 0;
const PRIMITIVES: usize = 1;

#[derive(Trace, Finalize, Default)]
#[boa_gc(unsafe_empty_trace)]
pub(super) struct Query {
    /// The first that it was begun with.
    target: u32,
    /// Until the answer has been taken from it.
    buffer: Option<Resource>,
    progress: Progress,
    result: u32,
}

impl Kind for Query {
    const INTERFACE: &'static str = "WebGLQuery";

    fn unbind(gl: &mut Gl, query: &Held<Self>) {
        gl.bound.queries.0.iter_mut().for_each(|slot| query.leave(slot));
    }
}

#[derive(Trace, Finalize, Default)]
pub(super) struct ActiveQueries([Option<Held<Query>>; 2]);

impl ActiveQueries {
    /// The buffer that a draw call reports its samples to.
    pub(super) fn occlusion(&self) -> Option<ObjectId> {
        self.0[OCCLUSION].as_ref()?.get().buffer.as_ref().map(Resource::id)
    }

    pub(super) fn count_primitives(&self, count: u64) {
        if let Some(query) = &self.0[PRIMITIVES] {
            let result = &mut query.get_mut().result;
            *result = result.saturating_add(count.try_into().unwrap_or(u32::MAX));
        }
    }

    fn of_target(&self, target: u32) -> Checked<Option<Held<Query>>> {
        Ok(self.0[place_of(target)?].clone().filter(|query| query.get().target == target))
    }
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .gl("createQuery", Gl::create::<Query>)
        .gl("deleteQuery", Gl::delete::<Query>)
        .gl("isQuery", Gl::is::<Query>)
        .gl("beginQuery", begin)
        .gl("endQuery", end)
        .gl("getQuery", |gl: &mut Gl, target: u32, name: u32| {
            require(name == gl::CURRENT_QUERY, invalid_enum("the name is not CURRENT_QUERY"))?;
            gl.bound.queries.of_target(target)
        })
        .gl("getQueryParameter", parameter)
}

fn place_of(target: u32) -> Checked<usize> {
    match target {
        gl::ANY_SAMPLES_PASSED | gl::ANY_SAMPLES_PASSED_CONSERVATIVE => Ok(OCCLUSION),
        gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN => Ok(PRIMITIVES),
        _ => Err(invalid_enum("queries have no such target")),
    }
}

fn begin(gl: &mut Gl, target: u32, held: Held<Query>) -> Checked {
    gl.check_usable(Some(&held))?;
    let (place, mut query) = (place_of(target)?, held.get_mut());
    require(
        !query.was_bound || query.target == target,
        invalid_operation("the query has been used with another target"),
    )?;
    let is_free = gl.bound.queries.0[place].is_none();
    require(is_free, invalid_operation("a query of this kind is active already"))?;
    (query.was_bound, query.target, query.result) = (true, target, 0);
    query.buffer = Some(gl.gpu().create_resource(1, |id| GlCommand::CreateBuffer(id, 1)));
    gl.bound.queries.0[place] = Some(held.clone());
    Ok(())
}

fn end(gl: &mut Gl, target: u32) -> Checked {
    let query = gl.bound.queries.of_target(target)?;
    let query = query.ok_or(invalid_operation("no query is active for that target"))?;
    Query::unbind(gl, &query);
    let mut query = query.get_mut();
    query.progress = Progress::start(gl);
    query.buffer.iter().for_each(Resource::renew_shadow);
    // A fence ends the render pass, so all the queries of a task share one.
    gl.gpu().want_fence();
    Ok(())
}

fn parameter(gl: &mut Gl, held: Held<Query>, name: u32) -> Checked<Value> {
    gl.check_usable(Some(&held))?;
    require(held.get().was_bound, invalid_operation("the query has never been begun"))?;
    let is_active = gl.bound.queries.0.iter().flatten().any(|active| *active == held);
    require(!is_active, invalid_operation("the query is still active"))?;
    let mut query = held.get_mut();
    let is_available = query.poll(gl);
    match name {
        gl::QUERY_RESULT_AVAILABLE => Ok(is_available.into()),
        gl::QUERY_RESULT => Ok(if is_available { query.result } else { 0 }.into()),
        _ => Err(invalid_enum("a query has no such parameter")),
    }
}

impl Query {
    /// Whether script may have the result.
    fn poll(&mut self, gl: &Gl) -> bool {
        let is_available =
            self.progress.poll(gl, || self.buffer.as_ref().is_some_and(Resource::has_arrived));
        if let Some(buffer) = self.buffer.take_if(|_| is_available) {
            let mut any_sample = [0];
            read_bytes(gl, "getQueryParameter", &buffer, 0..1, &mut any_sample);
            self.result += u32::from(any_sample[0]);
        }
        is_available
    }
}

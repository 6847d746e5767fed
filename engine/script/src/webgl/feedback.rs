//! Transform feedback, which records what the vertex shader puts out in buffers:
//! <https://registry.khronos.org/webgl/specs/latest/2.0/#3.7.15>

use boa_engine::{Finalize, Trace};
use browserlab_glsl::limits::SEPARATE_ATTRIBS;
use browserlab_protocol::gpu::webgl::{Capture, CaptureOutput, Geometry, GlCommand, Mode, Shading};

use super::binding::{Checked, GlMethods, invalid_enum, invalid_operation, named, require};
use super::buffer::{BoundRange, Buffer};
use super::constants as gl;
use super::context::Gl;
use super::object::{Held, Kind, OwnOrBound};
use super::program::{Linked, Program};
use super::value::Value;
use crate::webidl::{Interface, Nullable};

const COMPONENT_BYTES: usize = 4;

#[derive(Trace, Finalize, Default)]
pub(super) struct Feedback {
    pub(super) buffers: [BoundRange; SEPARATE_ATTRIBS as usize],
    /// From `beginTransformFeedback` to `endTransformFeedback`.
    recording: Option<Recording>,
}

#[derive(Trace, Finalize)]
struct Recording {
    program: Held<Program>,
    #[unsafe_ignore_trace]
    mode: Mode,
    is_paused: bool,
    /// How many have been recorded.
    vertices: u64,
}

impl Kind for Feedback {
    const INTERFACE: &'static str = "WebGLTransformFeedback";

    fn unbind(gl: &mut Gl, feedback: &Held<Self>) {
        feedback.leave(&mut gl.bound.feedback.object);
    }

    fn let_go(&mut self) {
        self.buffers.iter_mut().for_each(|range| range.set(None, 0, 0));
    }
}

impl Feedback {
    pub(super) fn is_active(&self) -> bool {
        self.recording.is_some()
    }

    fn bound_buffers(&self) -> impl Iterator<Item = &Held<Buffer>> {
        self.buffers.iter().flat_map(|range| &range.buffer)
    }

    /// The recording that a draw call would add to.
    fn running(&self) -> Option<&Recording> {
        self.recording.as_ref().filter(|recording| !recording.is_paused)
    }
}

impl OwnOrBound<Feedback> {
    pub(super) fn has(&self, buffer: &Held<Buffer>) -> bool {
        self.with(|feedback| feedback.buffers.iter().any(|range| range.has(buffer)))
    }

    /// For `getParameter`.
    pub(super) fn parameter(&self, name: u32) -> Option<Value> {
        Some(match name {
            gl::TRANSFORM_FEEDBACK_BINDING => (&self.object).into(),
            gl::TRANSFORM_FEEDBACK_ACTIVE => self.with(Feedback::is_active).into(),
            gl::TRANSFORM_FEEDBACK_PAUSED => {
                self.with(|one| one.is_active() && one.running().is_none()).into()
            }
            _ => return None,
        })
    }
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .gl("createTransformFeedback", Gl::create::<Feedback>)
        .gl("deleteTransformFeedback", delete)
        .gl("isTransformFeedback", Gl::is::<Feedback>)
        .gl("bindTransformFeedback", bind)
        .gl("beginTransformFeedback", begin)
        .gl("pauseTransformFeedback", |gl: &mut Gl| set_paused(gl, true))
        .gl("resumeTransformFeedback", |gl: &mut Gl| set_paused(gl, false))
        .gl("endTransformFeedback", end)
}

fn delete(gl: &mut Gl, feedback: Nullable<Held<Feedback>>) -> Checked {
    let is_active = feedback.0.as_ref().is_some_and(|one| one.get().is_active());
    require(!is_active, invalid_operation("the transform feedback is active"))?;
    gl.delete(feedback)
}

fn bind(gl: &mut Gl, target: u32, feedback: Nullable<Held<Feedback>>) -> Checked {
    gl.check_usable(feedback.0.as_ref())?;
    require(
        target == gl::TRANSFORM_FEEDBACK,
        invalid_enum("the target is not TRANSFORM_FEEDBACK"),
    )?;
    gl.check_not_recording()?;
    gl.bound.feedback.object = gl.bind(feedback)?;
    Ok(())
}

/// For each buffer that a program records into, the bytes that one vertex takes there.
fn strides(linked: &Linked) -> Vec<usize> {
    let each = linked.layout.captured.iter().map(|one| one.components() as usize * COMPONENT_BYTES);
    if linked.captures_separately {
        each.collect()
    } else {
        each.reduce(|a, b| a + b).into_iter().collect()
    }
}

fn begin(gl: &mut Gl, mode: u32) -> Checked {
    let mode = named(mode)?;
    require(
        matches!(mode, Mode::Points | Mode::Lines | Mode::Triangles),
        invalid_enum("the mode is not POINTS, LINES or TRIANGLES"),
    )?;
    let needed = gl.with_program(|linked| Ok(strides(linked).len()))?;
    let program = gl.bound.program.clone().filter(|_| needed > 0);
    let program = program.ok_or(invalid_operation("the program has no varyings to record"))?;
    gl.bound.feedback.change(|feedback| {
        require(!feedback.is_active(), invalid_operation("transform feedback is active already"))?;
        require(
            feedback.buffers.iter().take(needed).all(|range| range.buffer.is_some()),
            invalid_operation("a binding point that the program writes to has no buffer"),
        )?;
        let is_twice = |buffer: &Held<Buffer>| {
            feedback.buffers.iter().filter(|range| range.has(buffer)).count() > 1
        };
        require(
            !feedback.bound_buffers().any(is_twice),
            invalid_operation("a buffer is at two binding points"),
        )?;
        feedback.bound_buffers().for_each(|buffer| buffer.get_mut().recordings += 1);
        program.add_user();
        program.get_mut().recordings += 1;
        feedback.recording = Some(Recording { program, mode, is_paused: false, vertices: 0 });
        Ok(())
    })
}

fn set_paused(gl: &mut Gl, is_paused: bool) -> Checked {
    let program = gl.bound.program.clone();
    gl.bound.feedback.change(|feedback| {
        let recording = feedback.recording.as_mut().filter(|one| one.is_paused != is_paused);
        let why = "transform feedback is not active, or is in that state already";
        let recording = recording.ok_or(invalid_operation(why))?;
        require(
            program.as_ref() == Some(&recording.program),
            invalid_operation("another program is in use than when it began"),
        )?;
        recording.is_paused = is_paused;
        Ok(())
    })
}

fn end(gl: &mut Gl) -> Checked {
    let recording = gl.bound.feedback.change(|feedback| feedback.recording.take());
    let recording = recording.ok_or(invalid_operation("transform feedback is not active"))?;
    gl.bound.feedback.with(|feedback| {
        feedback.bound_buffers().for_each(|buffer| buffer.get_mut().recordings -= 1);
    });
    recording.program.get_mut().recordings -= 1;
    recording.program.remove_user();
    Ok(())
}

impl Gl {
    pub(super) fn check_not_recording(&self) -> Checked {
        let is_running = self.bound.feedback.with(|feedback| feedback.running().is_some());
        require(!is_running, invalid_operation("transform feedback is active and not paused"))
    }

    /// Checks that a draw call can be recorded, if transform feedback is running.
    pub(super) fn check_recordable(&self, geometry: &Geometry) -> Checked {
        self.bound.feedback.with(|feedback| {
            let Some(recording) = feedback.running() else { return Ok(()) };
            require(
                recording.mode == geometry.mode,
                invalid_operation("transform feedback was begun with another mode"),
            )?;
            feedback.bound_buffers().try_for_each(|buffer| self.check_not_bound_twice(buffer))
        })
    }

    /// Where a draw call's vertices are to be recorded. `None` if transform feedback is not running.
    pub(super) fn capture_outputs(
        &self,
        linked: &Linked,
        geometry: &Geometry,
    ) -> Checked<Option<Vec<CaptureOutput>>> {
        self.bound.feedback.with(|feedback| {
            let Some(recording) = feedback.running() else { return Ok(None) };
            let total = recording.vertices.saturating_add(recorded_vertices(geometry));
            let output = |(stride, range): (usize, &BoundRange)| {
                let (buffer, start) = range.holding(total.saturating_mul(stride as u64))?;
                Some(CaptureOutput {
                    buffer,
                    offset: start + recording.vertices as usize * stride,
                    stride,
                })
            };
            let outputs: Option<_> =
                strides(linked).into_iter().zip(&feedback.buffers).map(output).collect();
            outputs.map(Some).ok_or(invalid_operation("a transform feedback buffer is too small"))
        })
    }

    pub(super) fn send_capture(&mut self, shading: Shading, outputs: Vec<CaptureOutput>) {
        let (vertices, written) = (recorded_vertices(&shading.geometry), outputs.len());
        self.bound.queries.count_primitives(vertices / u64::from(shading.geometry.mode.corners()));
        self.send(GlCommand::Capture(Box::new(Capture { shading, outputs })));
        self.bound.feedback.change(|feedback| {
            feedback.recording.iter_mut().for_each(|recording| recording.vertices += vertices);
            feedback.bound_buffers().take(written).for_each(|buffer| buffer.get().note_write());
        });
    }
}

/// Vertices that make no whole primitive are left out.
fn recorded_vertices(Geometry { mode, count, instances, .. }: &Geometry) -> u64 {
    u64::from(count - count % mode.corners()) * u64::from(*instances)
}

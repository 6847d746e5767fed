//! The interpreter's loop.
//!
//! boa has a handler for each instruction, which covers all its cases. Reaching one takes an
//! indirect call, and it finds its frame and checks its operands anew. Most instructions do less
//! work than that. So the common cases run here, in one tight loop, and only the rest goes to boa.
//!
//! A fast path runs no script, throws nothing and changes nothing before it knows that it can
//! finish. When it cannot, it returns `None`, and boa's handler starts the instruction afresh.

mod arithmetic;
mod calls;
mod cursor;
mod dispatch;
mod iteration;
mod properties;
mod variables;

use std::ops::ControlFlow;

use self::cursor::Cursor;
use super::inspect::Probe;
use crate::Context;
use crate::vm::opcode::OPCODE_HANDLERS;
use crate::vm::{CompletionRecord, Opcode, Vm};

/// Runs the top frame until it returns, yields or throws to the Rust code that pushed it.
pub(crate) fn run(context: &mut Context) -> CompletionRecord {
    probe_new_frame(context);
    loop {
        let opcode = run_fast_paths(&mut context.vm);
        let (pc, depth) = (context.vm.frame().pc, context.vm.frames.len());
        if let ControlFlow::Break(end) = OPCODE_HANDLERS[opcode as usize](context, pc as usize) {
            probe(Probe::Leave, context);
            return end;
        }
        if context.vm.probe.is_some() {
            if context.vm.frames.len() > depth {
                probe_new_frame(context);
            } else if context.vm.frames.len() < depth || opcode == Opcode::IncrementLoopIteration {
                probe(Probe::Pass, context);
            }
        }
    }
}

/// Returns the first instruction that needs its handler. The frame is left pointing at it.
#[inline(always)]
fn run_fast_paths(vm: &mut Vm) -> Opcode {
    let mut cursor = Cursor::new(vm);
    loop {
        let start = cursor.address();
        let opcode = cursor.opcode();
        if cursor.try_run(opcode).is_none() {
            cursor.frame_mut().pc = start;
            return opcode;
        }
    }
}

fn probe_new_frame(context: &mut Context) {
    // A generator or an async function that goes on is not called again.
    let is_call = context.vm.frame().pc == 0;
    probe(if is_call { Probe::Enter } else { Probe::Pass }, context);
}

fn probe(probe: Probe, context: &mut Context) {
    if let Some(listener) = context.vm.probe {
        listener(probe, context);
    }
}

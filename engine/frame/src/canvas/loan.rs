//! An accelerated canvas that is drawn on another many times over, as a sheet of sprites is.
//!
//! `drawImage` must use the pixels that its source has at that moment. Playing the recording after
//! each call does that, but sends the GPU one sprite at a time. So from the second call on, the
//! source *lends* its texture to the recording. If it is drawn on before that has been played, it
//! goes on with a copy.

use std::rc::Rc;

use super::{Pixels, Surface};

/// While a recording holds it, the lender leaves its texture as it is.
#[derive(Clone, Default)]
pub struct Loan(Rc<()>);

#[derive(Default)]
pub(super) struct Lending {
    loan: Loan,
    /// The version that was last drawn on a canvas.
    drawn_version: Option<u64>,
}

impl Surface {
    /// Call it each time that its pixels are drawn on an accelerated canvas. `None` if they must be
    /// used at once. A canvas that changes between any two uses would be copied for each.
    pub fn lend(&mut self) -> Option<Loan> {
        let is_unchanged =
            self.lending.drawn_version.replace(self.key.version) == Some(self.key.version);
        let is_its_own = self.drawing_buffer().is_none() && !self.has_own_size();
        let is_on_gpu = matches!(self.pixels, Some(Pixels::Texture(_)));
        (is_unchanged && is_its_own && is_on_gpu).then(|| self.lending.loan.clone())
    }

    /// Keeps `loan` until its recording has been played.
    pub fn hold(&mut self, loan: Loan) {
        let loans = &mut self.recording.loans;
        if !loans.iter().any(|held| Rc::ptr_eq(&held.0, &loan.0)) {
            loans.push(loan);
        }
    }

    /// Call it before changing its texture.
    pub(super) fn leave_lent_texture(&mut self) {
        if Rc::strong_count(&self.lending.loan.0) == 1 {
            return;
        }
        self.lending.loan = Loan::default();
        if let Some(Pixels::Texture(texture)) = &mut self.pixels
            && let Some(copy) = texture.copy()
        {
            *texture = Rc::new(copy);
        }
    }
}

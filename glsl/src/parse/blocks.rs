//! Uniform blocks (3.00, section 4.3.7).

use super::Parser;
use super::qualifiers::Layout;
use super::scopes::Symbol;
use super::specifiers::Member;
use crate::log::Result;
use crate::token::{Kind, Token};
use crate::tree::Storage;

impl Parser {
    /// After `uniform`, whether a block follows, or a default for the blocks to come.
    pub(super) fn at_block(&self) -> bool {
        self.is_es300() && (self.peek().is(";") || self.at_identifier() && self.ahead(1).is("{"))
    }

    pub(super) fn uniform_block(&mut self, layout: &Layout) -> Result<()> {
        let is_row_major = layout.is_row_major.unwrap_or(self.is_row_major);
        if self.eat(";") {
            self.is_row_major = is_row_major;
            return Ok(());
        }
        let name = self.new_name()?;
        self.scopes.declare(&name, Symbol::Block)?;
        let members = self.block_members(is_row_major)?;
        let names = Vec::from_iter(members.iter().map(|member| member.name.clone()));
        let ty = self.struct_type(Some(&name), members, true)?;
        name.forbid(ty.has_sampler(), "a uniform block cannot hold a sampler")?;

        if self.peek().is(";") {
            let nameless = Token::new(Kind::End, "", name.line);
            let id = self.declare_variable(&nameless, ty, None, Storage::Block)?;
            for (index, name) in names.iter().enumerate() {
                self.scopes.declare(name, Symbol::Member(id, index))?;
            }
        } else {
            let instance = self.new_name()?;
            let ty = self.declared_type(&instance, &ty)?;
            self.declare_variable(&instance, ty, None, Storage::Block)?;
        }
        self.expect(";")
    }

    fn block_members(&mut self, is_row_major: bool) -> Result<Vec<Member>> {
        self.expect("{")?;
        let mut members = Vec::new();
        while members.is_empty() || !self.eat("}") {
            let layout = self.layout()?;
            let has_more = layout.is_std140 || layout.location.is_some();
            self.peek()
                .forbid(has_more, "a member's layout can only be row_major or column_major")?;
            self.eat("uniform");
            self.members(layout.is_row_major.unwrap_or(is_row_major), &mut members)?;
        }
        Ok(members)
    }
}

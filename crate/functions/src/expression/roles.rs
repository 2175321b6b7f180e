//! What a call means, by the role that its function declares.

use crate::{Expr, Registry, Role};

impl Expr {
    /// The role of the function that it calls. A call on Dynamic values has none, since their bytes are not what it
    /// compares.
    pub fn role(&self) -> Option<Role> {
        let role = Registry::get().role_of(self.function_name()?);
        if role.is_some() && self.as_call().is_some_and(|call| call.kernel.by_type.is_none()) { role } else { None }
    }

    /// The name that the registry has for a call. One that checks for overflow has another, so that it equals no call
    /// which wraps.
    pub fn function_name(&self) -> Option<&'static str> {
        Some(match self.as_call()?.name {
            "checkedPlus" => "plus",
            "checkedMinus" => "minus",
            name => name,
        })
    }

    /// The arguments, if this is a call of a function with that role.
    pub fn args_as(&self, role: Role) -> Option<&[Expr]> {
        (self.role() == Some(role)).then(|| self.children())
    }
}

//! The interface of the symbolic engine, until that has it.
#![allow(dead_code)]
use floatproof_program::{FunctionId, Input, ProbeId, Program, Rules};
use floatproof_solver::{Limits, Options};
pub struct Explorer<'p>(&'p Program);
pub struct Route<'a> {
    pub length: usize,
    pub step: &'a dyn Fn(usize, ProbeId, bool) -> Option<usize>,
}
pub enum Followed {
    Feasible(Input),
    Infeasible,
    Unknown(String),
}
impl<'p> Explorer<'p> {
    pub fn new(program: &'p Program, _: &Rules) -> Self {
        Self(program)
    }
    pub fn follow(
        &self,
        _: FunctionId,
        _: &Route,
        _: &Options,
        _: &Limits,
        _: Option<&Input>,
    ) -> Followed {
        Followed::Unknown(String::new())
    }
    pub fn path_condition(&self, _: FunctionId, _: &Route, _: &Limits) -> Result<String, String> {
        Err("there is no symbolic engine yet".into())
    }
}

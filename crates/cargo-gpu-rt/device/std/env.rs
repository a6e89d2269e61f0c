//! The arguments, and the host's environment.

use crate::runtime;
use crate::string::String;
use core::fmt;

pub fn args() -> impl Iterator<Item = String> {
    (0..).map_while(runtime::__gpu_rt_std_argument).map(String::from)
}

pub fn var(name: impl AsRef<str>) -> Result<String, VarError> {
    runtime::__gpu_rt_std_variable(name.as_ref()).map(String::from).ok_or(VarError::NotPresent)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VarError {
    NotPresent,
}

impl fmt::Display for VarError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the environment variable is not set, or is not UTF-8")
    }
}

impl core::error::Error for VarError {}

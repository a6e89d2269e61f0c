//! LLVM 22's inference of address spaces crashes where a loop carries only constant pointers
//! (llvm#171890). Few programs meet this, so a child process tries the link first, and only they
//! lose that optimisation.

use std::env;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode};

use anyhow::{Result, bail};

const FIRST_ATTEMPT: &str = "GPU_RT_FIRST_ATTEMPT";

pub fn is_first() -> bool {
    env::var_os(FIRST_ATTEMPT).is_some()
}

/// Runs this command line in a child. Without a status, the link is the caller's to do.
pub fn try_first() -> Result<Option<ExitCode>> {
    if is_first() {
        return Ok(None);
    }
    let (mut child, mut words) = (Command::new(env::current_exe()?), env::args_os());
    let status = child
        .arg0(words.next().unwrap_or_default())
        .args(words)
        .env(FIRST_ATTEMPT, "1")
        .status()?;
    match status.code() {
        Some(code) => Ok(Some(ExitCode::from(code as u8))),
        None if status.signal() == Some(libc::SIGSEGV) => Ok(None),
        None => bail!("the link failed ({status})"),
    }
}

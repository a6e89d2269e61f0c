//! The report, for a person.

use std::fmt::{Display, Formatter, Result};

use gpu_rt_abi::manifest::{Kind, Space};

use super::{Kernel, Report, Step};

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let kind = match self.runtime.as_ref().map(|runtime| runtime.kind) {
            Some(Kind::Single) => "program",
            Some(Kind::Split) => "program with split startup",
            Some(Kind::Library) => "kernel library",
            None => "image without gpu-rt",
        };
        write!(f, "{kind} for {}: {} bytes", self.gpu, self.image_bytes)?;
        if let Some(bytes) = self.code_bytes {
            write!(f, ", {bytes} of machine code")?;
        }
        if let Some(gpu) = &self.measured_for {
            write!(f, " from ptxas for {gpu}")?;
        }
        writeln!(f)?;
        if let Some(runtime) = self.runtime.as_ref().filter(|runtime| !runtime.uses.is_empty()) {
            writeln!(f, "uses {}", runtime.uses.join(", "))?;
        }

        writeln!(f, "\nkernels:\n  registers  scalar    stack   shared  name")?;
        self.kernels.iter().try_for_each(|kernel| writeln!(f, "{kernel}"))?;
        if self.kernels.iter().any(|kernel| kernel.dynamic_stack == Some(true)) {
            writeln!(
                f,
                "  + it may need more, through recursion or indirect calls; `--stack` sets the size"
            )?;
        }
        let Some(runtime) = &self.runtime else { return Ok(()) };
        steps(f, "constructors", &runtime.constructors)?;
        steps(f, "destructors", &runtime.destructors)
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let [registers, scalar, stack, shared] =
            [self.registers, self.scalar_registers, self.stack_bytes, self.shared_bytes].map(cell);
        let more = if self.dynamic_stack == Some(true) { '+' } else { ' ' };
        write!(f, "  {registers:>9}  {scalar:>6}  {stack:>7}{more} {shared:>7}  {}", self.name)
    }
}

fn steps(f: &mut Formatter<'_>, title: &str, steps: &[Step]) -> Result {
    if steps.is_empty() {
        return writeln!(f, "\n{title}: none");
    }
    writeln!(f, "\n{title}, in running order:\n  priority  space     name")?;
    steps.iter().try_for_each(|Step { name, priority, space }| {
        let space = cell(space.map(|space| match space {
            Space::Global => "global",
            Space::Constant => "constant",
            Space::Shared => "shared",
        }));
        writeln!(f, "  {:>8}  {space:8}  {name}", cell(*priority))
    })
}

fn cell(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

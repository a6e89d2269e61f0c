//! Builds the init and fini arrays that stock LLVM leaves to the host, since PTX has no sections.

use crate::{Device, Image, Result};

/// Fills both arrays of a loaded image, and their bounds. The fini kernel walks its own backward.
pub fn build_arrays(device: &mut Device, image: &Image) -> Result<()> {
    for array in ["init", "fini"] {
        let names = image.array_entries(array);
        if names.is_empty() {
            continue;
        }
        let mut entries = vec![[0; 8]; names.len()];
        for (name, entry) in names.iter().zip(&mut entries) {
            let variable = device.required_global::<u64>(name)?;
            device.read(variable, entry)?;
        }
        let entries = entries.as_flattened();
        let start = device.alloc(entries.len() as u64)?;
        device.write(start, entries)?;
        for (bound, address) in [("start", start), ("end", start + entries.len() as u64)] {
            let variable = device.required_global::<u64>(&format!("__{array}_array_{bound}"))?;
            device.write(variable, &address.to_le_bytes())?;
        }
    }
    Ok(())
}

//! The few facts that the host reads from an AMDGPU code object.

use gpu_rt_abi::symbols::AMDGPU_INIT_FINI;
use object::LittleEndian;
use object::elf::{EM_AMDGPU, ET_DYN, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader};
use rmpv::ValueRef;

use super::{Kernel, Resources, unrecognised};
use crate::{Error, Result};

const NT_AMDGPU_METADATA: u32 = 32;

pub fn architecture(image: &[u8]) -> Result<String> {
    let metadata = metadata(image)?;
    // As in `amdgcn-amd-amdhsa--gfx90a:xnack-`.
    let name = text(&metadata, "amdhsa.target")
        .and_then(|target| target.split_once("--")?.1.split(':').next());
    name.map(str::to_owned).ok_or_else(|| malformed("its metadata names no GPU"))
}

pub fn describe_kernels(image: &[u8]) -> Vec<Kernel> {
    let describe = |kernel| {
        let number = |name| field(kernel, name).and_then(ValueRef::as_u64);
        let resources = Resources {
            registers: number(".vgpr_count").unwrap_or_default(),
            scalar_registers: number(".sgpr_count"),
            stack_bytes: number(".private_segment_fixed_size").unwrap_or_default(),
            dynamic_stack: field(kernel, ".uses_dynamic_stack") == Some(&ValueRef::Boolean(true)),
            shared_bytes: number(".group_segment_fixed_size").unwrap_or_default(),
        };
        Some(Kernel { name: text(kernel, ".name")?.into(), resources: Some(resources) })
    };
    let Ok(metadata) = metadata(image) else { return Vec::new() };
    kernels(&metadata).iter().filter_map(describe).collect()
}

pub fn has_dynamic_stack(image: &[u8]) -> bool {
    describe_kernels(image).iter().filter_map(|kernel| kernel.resources).any(|it| it.dynamic_stack)
}

pub fn without_init_kinds(image: &[u8]) -> Vec<u8> {
    let mut changed = image.to_vec();
    let Ok(metadata) = metadata(image) else { return changed };
    for kernel in kernels(&metadata) {
        let ours = text(kernel, ".name").is_some_and(|name| AMDGPU_INIT_FINI.contains(&name));
        if let (true, Some(kind @ ("init" | "fini"))) = (ours, text(kernel, ".kind")) {
            // HIP takes any other word for an ordinary kernel. This one moves nothing.
            changed[kind.as_ptr().addr() - image.as_ptr().addr()..][..4].copy_from_slice(b"norm");
        }
    }
    changed
}

fn kernels<'v, 'a>(metadata: &'v ValueRef<'a>) -> &'v [ValueRef<'a>] {
    match field(metadata, "amdhsa.kernels") {
        Some(ValueRef::Array(kernels)) => kernels,
        _ => &[],
    }
}

fn metadata(image: &[u8]) -> Result<ValueRef<'_>> {
    let header = FileHeader64::<LittleEndian>::parse(image).map_err(malformed)?;
    if header.e_machine(LittleEndian) != EM_AMDGPU {
        return Err(unrecognised("it is an ELF file for another kind of processor"));
    }
    if header.e_type(LittleEndian) != ET_DYN {
        return Err(unrecognised("it is an AMDGPU object file that has not been linked"));
    }
    // The drivers take an image without its length, so all that it describes must be there.
    header.sections(LittleEndian, image).map_err(malformed)?;
    let mut found = None;
    for segment in header.program_headers(LittleEndian, image).map_err(malformed)? {
        segment.data(LittleEndian, image).map_err(|()| malformed("a segment is cut short"))?;
        for note in segment.notes(LittleEndian, image).map_err(malformed)?.into_iter().flatten() {
            let note = note.map_err(malformed)?;
            if note.name() == b"AMDGPU" && note.n_type(LittleEndian) == NT_AMDGPU_METADATA {
                found = Some(note.desc());
            }
        }
    }
    let mut note = found.ok_or_else(|| malformed("it has no metadata"))?;
    rmpv::decode::read_value_ref_with_max_depth(&mut note, 32).map_err(malformed)
}

fn field<'v, 'a>(map: &'v ValueRef<'a>, name: &str) -> Option<&'v ValueRef<'a>> {
    let ValueRef::Map(entries) = map else { return None };
    let named = |key: &ValueRef| matches!(key, ValueRef::String(key) if key.as_str() == Some(name));
    entries.iter().find(|(key, _)| named(key)).map(|(_, value)| value)
}

fn text<'v>(map: &'v ValueRef, name: &str) -> Option<&'v str> {
    let ValueRef::String(text) = field(map, name)? else { return None };
    text.as_str()
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::Image(format!("the image is a malformed code object: {cause}"))
}

//! The MessagePack notes that describe a code object's kernels.

use object::LittleEndian as LE;
use object::read::elf::ProgramHeader;
use rmpv::Value;

use super::{Elf, malformed};
use crate::{KernelInfo, KernelKind, Parameter, Result, limits};

const METADATA_NOTE: u32 = 32;
/// Far more than any compiler writes.
const DEPTH: usize = 64;
const ARGUMENT_BYTES: u32 = 1 << 20;

/// An argument that the driver supplies. Those for services that the simulator lacks stay zero.
#[derive(Clone, Copy, Debug)]
pub enum Hidden {
    Blocks(usize),
    BlockSize(usize),
    Dimensions,
    DynamicShared,
    StackAperture,
    SharedAperture,
    Queue,
}

impl Hidden {
    fn named(name: &str) -> Option<Self> {
        let axis =
            |prefix| ["x", "y", "z"].iter().position(|&a| name.strip_prefix(prefix) == Some(a));
        match name {
            "grid_dims" => Some(Self::Dimensions),
            "dynamic_lds_size" => Some(Self::DynamicShared),
            "private_base" => Some(Self::StackAperture),
            "shared_base" => Some(Self::SharedAperture),
            "queue_ptr" => Some(Self::Queue),
            _ => {
                axis("block_count_").map(Self::Blocks).or(axis("group_size_").map(Self::BlockSize))
            }
        }
    }
}

pub struct Kernel {
    pub info: KernelInfo,
    /// The name of its descriptor.
    pub symbol: String,
    pub hidden: Vec<(Hidden, Parameter)>,
    /// The bytes that all arguments lie in.
    pub argument_size: u32,
}

#[derive(Default)]
pub struct Metadata {
    pub gpu: Option<String>,
    pub kernels: Vec<Kernel>,
}

/// Reads every note, since each object that was linked brings its own.
pub fn read(elf: &Elf) -> Result<Metadata> {
    let mut metadata = Metadata::default();
    for header in elf.elf_program_headers() {
        let Some(mut notes) = header.notes(LE, elf.data()).map_err(malformed)? else { continue };
        while let Some(note) = notes.next().map_err(malformed)? {
            if note.name() != b"AMDGPU" || note.n_type(LE) != METADATA_NOTE {
                continue;
            }
            let root = rmpv::decode::read_value_with_max_depth(&mut note.desc(), DEPTH)
                .map_err(|error| malformed(format!("its metadata cannot be read: {error}")))?;
            let target = root["amdhsa.target"].as_str().and_then(|target| target.split_once("--"));
            metadata.gpu = target.and_then(|(_, gpu)| gpu.split(':').next()).map(Into::into);
            for kernel in list(&root["amdhsa.kernels"]) {
                let incomplete = || malformed("a kernel's metadata is incomplete or inconsistent");
                metadata.kernels.push(read_kernel(kernel).ok_or_else(incomplete)?);
            }
        }
    }
    Ok(metadata)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

fn read_kernel(kernel: &Value) -> Option<Kernel> {
    let argument_size =
        number(&kernel[".kernarg_segment_size"]).filter(|&n| n <= ARGUMENT_BYTES)?;
    let (mut parameters, mut hidden) = (Vec::new(), Vec::new());
    for argument in list(&kernel[".args"]) {
        let (offset, size) = (number(&argument[".offset"])?, number(&argument[".size"])?);
        offset.checked_add(size).filter(|&end| end <= argument_size)?;
        let place = Parameter { offset, size };
        match argument[".value_kind"].as_str()?.strip_prefix("hidden_") {
            Some(name) => hidden.extend(Hidden::named(name).map(|kind| (kind, place))),
            None => parameters.push(place),
        }
    }
    let info = KernelInfo {
        name: kernel[".name"].as_str()?.into(),
        kind: match kernel[".kind"].as_str() {
            Some("init") => KernelKind::Init,
            Some("fini") => KernelKind::Fini,
            _ => KernelKind::Normal,
        },
        parameters,
        static_stack: number(&kernel[".private_segment_fixed_size"])?,
        dynamic_stack: kernel[".uses_dynamic_stack"].as_bool().unwrap_or(false),
        static_shared: number(&kernel[".group_segment_fixed_size"])?,
        max_block_threads: number(&kernel[".max_flat_workgroup_size"])
            .unwrap_or(limits::BLOCK_THREADS),
    };
    Some(Kernel { info, symbol: kernel[".symbol"].as_str()?.into(), hidden, argument_size })
}

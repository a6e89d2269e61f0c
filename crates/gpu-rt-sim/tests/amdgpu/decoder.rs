//! The decoder reads every opcode, with random operands and modifiers, as LLVM does.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;
use gpu_rt_sim::check_amdgpu_listing;

use crate::support::{GFX942, GFX1100, Gpu, Image};

/// The fixed bits of an encoding, how many they are, and the place and width of its opcode.
type Encoding = (u32, u32, u32, u32);

const COMMON: [Encoding; 9] = [
    (0b0, 1, 25, 6),
    (0b011_1110, 7, 17, 8),
    (0b011_1111, 7, 9, 7),
    (0b10, 2, 23, 7),
    (0b1011, 4, 23, 5),
    (0b1_0111_1101, 9, 8, 7),
    (0b1_0111_1110, 9, 16, 5),
    (0b1_0111_1111, 9, 16, 6),
    (0b11_0111, 6, 18, 7),
];
const ONLY_GFX942: [Encoding; 3] = [(0x30, 6, 18, 6), (0x34, 6, 16, 10), (0x36, 6, 17, 8)];
const ONLY_GFX1100: [Encoding; 5] =
    [(0x3d, 6, 18, 6), (0x35, 6, 16, 10), (0xcc, 8, 16, 6), (0x32, 6, 17, 9), (0x36, 6, 18, 8)];

/// Parts of the names that the simulator refuses. LLVM gives them only to graphics, to matrix and
/// 8-bit float intrinsics, to debuggers and to hand-written assembly.
const LEFT_OUT: &str = "
    buffer_ image_ exp interp lds_ cube norm_ mullit qsad pkaccum screen_partition legacy_f
    mfma wmma fp8 bf8 bf16 dot2_f16 pk_fmac fmac_dx9 mac_f16 mad_f16 madak madmk
    gws gs_reg bvh ordered append consume addtid wrap mskor rsub condxchg xchg2 xchg_2addr ds_nop
    cmpst_f cmpst_rtn_f cmpstore_f cmpstore_rtn_f cmpswap_f32
    s_atomic s_store s_scratch s_dcache s_atc s_call s_rfe s_endpgm_ s_setkill s_setvskip s_wait_event
    cdbg fork join subvector perflevel ttrace sendmsghalt gpr_idx_idx gpr_idx_mode
    movrelsd_2 swaprel v_pipeflush v_clrexcp";

/// An instruction of one word, after which LLVM is in step again.
const PADDING: u32 = 0x8000_0000;

/// Three words that may start with an instruction. Most fields must be zero in most instructions.
fn candidate(rng: &mut Rng, (fixed, count, at, width): Encoding, opcode: u32) -> [u32; 3] {
    let density = rng.u32(0..6);
    let mut words = [(); 3].map(|()| (0..density).fold(rng.u32(..), |bits, _| bits & rng.u32(..)));
    let mut set = |word: usize, at: u32, width: u32, value: u32| {
        words[word] = words[word] & !(((1 << width) - 1) << at) | value << at;
    };
    // Vector registers, constants, a literal, and the fields that announce SDWA and DPP.
    let special = [256, 258, 388, 385, 106, 124, 126, 129, 193, 242, 248, 255, 249, 250, 233];
    let mut source = || rng.choice(special).unwrap();
    let (first, sources) = (source(), [source(), source(), source()]);
    match (fixed >> (count - 1), rng.u32(0..6)) {
        (0, 0..4) => set(0, 0, 9, first),
        (_, used @ 0..4) if count >= 6 => {
            set(1, 0, 27, 0);
            (0..used).for_each(|index| set(1, 9 * index, 9, sources[index as usize]));
        }
        _ => {}
    }
    if count >= 6 && rng.u8(..4) == 0 {
        // The usual halves of a packed instruction.
        set(0, 8, 7, 0x40);
        set(1, 27, 5, 3);
    }
    set(0, at, width, opcode);
    set(0, 32 - count, count, fixed);
    // LLVM crashes on SDWA's reserved values and on a literal in the long encodings of gfx942,
    // in whichever word it starts to read.
    for index in 1..3 {
        let fields: &[_] = match words[index - 1] {
            word if word >> 26 == 0x34 => &[(0, 255), (9, 255), (18, 255)],
            word if word >> 28 == 0xe => &[(24, 255)],
            word if word & 0x1ff == 249 => &[(8, 7), (11, 3), (16, 7), (24, 7)],
            _ => &[],
        };
        for &(at, ones) in fields {
            words[index] ^= u32::from(words[index] >> at & ones == ones) << at;
        }
    }
    words
}

fn image_of(gpu: Gpu, directives: &str) -> Image {
    gpu.build(&format!("KERNEL {{}} asm(R\"(.text\n{directives})\");"), &[])
}

/// The encodings that LLVM's assembler gives to the instructions that it accepts.
fn assemble(gpu: Gpu, text: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let mut command = Command::new("llvm-mc-22");
    command.args(["-triple=amdgcn-amd-amdhsa", "-show-encoding", "-mcpu", gpu.name]);
    let output = command.arg(file.path()).output().expect("`llvm-mc-22` must be on PATH");
    let encoding = |line: &str| Some(line.split_once("encoding: [")?.1.replace(']', "\n"));
    let encodings = String::from_utf8(output.stdout).unwrap();
    encodings.lines().filter_map(encoding).map(|bytes| format!(".byte {bytes}")).collect()
}

fn sweep(gpu: Gpu, own: &[Encoding]) {
    let mut rng = Rng::with_seed(1);
    let mut directives = String::new();
    for &encoding in COMMON.iter().chain(own) {
        for opcode in (0..1 << encoding.3).flat_map(|opcode| [opcode; 48]) {
            let [a, b, c] = candidate(&mut rng, encoding, opcode);
            writeln!(directives, ".long {a}, {b}, {c}, {PADDING}").unwrap();
        }
    }
    let listing = image_of(gpu, &directives).listing;
    let text =
        listing.lines().filter_map(|line| Some(line.strip_prefix('\t')?.split_once("//")?.0));
    let text: BTreeSet<_> = text.map(str::trim).filter(|text| !text.contains("/*")).collect();
    let image = image_of(gpu, &assemble(gpu, &Vec::from_iter(text).join("\n")));

    let lines = image.listing.lines().filter(|line| line.starts_with('\t') && line.contains("//"));
    let (mut run, mut refused) = (BTreeSet::new(), BTreeSet::new());
    for line in lines {
        let name = line.split_whitespace().next().unwrap();
        let name =
            ["_dpp", "_sdwa", "_e32", "_e64"].iter().fold(name, |a, b| a.trim_end_matches(b));
        match check_amdgpu_listing(&image.bytes, line) {
            Ok(_) => run.insert(name),
            Err(text) if text.contains("is read as") => panic!("{text}"),
            Err(_) => refused.insert(name),
        };
    }
    let left_out = |name: &&&str| LEFT_OUT.split_whitespace().any(|part| name.contains(part));
    let missing: Vec<_> = refused.difference(&run).filter(|name| !left_out(name)).collect();
    assert!(missing.is_empty(), "{missing:?}");
    assert!(run.len() > 800, "the sweep reached only {} instructions", run.len());
}

#[test]
fn gfx942() {
    sweep(GFX942, &ONLY_GFX942);
}

#[test]
fn gfx1100() {
    sweep(GFX1100, &ONLY_GFX1100);
}

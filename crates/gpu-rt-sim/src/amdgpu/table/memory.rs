//! Loads, stores and atomics. A name in the flat encoding lacks its `flat_`, `global_` or
//! `scratch_`. A shared-memory atomic that returns the old value stands 32 opcodes later.

use super::numeric::{brain_floats, max_32, max_64, min_32, min_64, round_to_brain_float};
use super::{Form, HINT, Meaning};
use crate::amdgpu::decode::Part;
use crate::amdgpu::exec::access::scalar_load;
use crate::amdgpu::exec::atomic::atomic;
use crate::amdgpu::exec::control::read_clock;
use crate::amdgpu::exec::cross_lane::{backward_permute, forward_permute, swizzle};
use crate::amdgpu::exec::value::Type::{self, Int32, U64};
use crate::amdgpu::exec::value::{Halves, Value};

const fn scalar_loader<const WORDS: usize>() -> Meaning {
    Meaning::custom(Type::Words(WORDS as u8), &[U64], scalar_load::<WORDS>)
}

const fn load(bytes: u8, into: Part) -> Meaning {
    Meaning::bare(Form::Load(bytes, into, false))
}

const fn load_signed(bytes: u8, into: Part) -> Meaning {
    Meaning::bare(Form::Load(bytes, into, true))
}

const fn store(bytes: u8, from: Part) -> Meaning {
    Meaning::bare(Form::Store(bytes, from))
}

/// The meaning of an atomic, from a function of the old value and one operand or two.
macro_rules! atomic {
    ($ty:ty, |$old:pat_param, $a:ident, $b:ident| $new:expr) => {
        Meaning::custom(<$ty>::TYPE, &[<$ty>::TYPE; 2], |wave, op, turn| {
            atomic::<$ty>(wave, op, turn, |$old, $a, $b| $new)
        })
    };
    ($ty:ty, $function:expr) => {
        Meaning::custom(<$ty>::TYPE, &[<$ty>::TYPE], |wave, op, turn| {
            atomic::<$ty>(wave, op, turn, |old, operand, _| $function(old, operand))
        })
    };
}

/// An atomic's meaning for 32 and for 64 bits.
macro_rules! both {
    ($narrow:ty, $wide:ty, $($function:tt)*) => {
        [atomic!($narrow, $($function)*), atomic!($wide, $($function)*)]
    };
}

const SWAP: [Meaning; 2] = both!(u32, u64, |_, new| new);
const SWAP_IF: [Meaning; 2] =
    both!(u32, u64, |old, new, expected| if old == expected { new } else { old });
const IF_SWAP: [Meaning; 2] =
    both!(u32, u64, |old, expected, new| if old == expected { new } else { old });
const ADD: [Meaning; 2] = [atomic!(u32, u32::wrapping_add), atomic!(u64, u64::wrapping_add)];
const SUB: [Meaning; 2] = [atomic!(u32, u32::wrapping_sub), atomic!(u64, u64::wrapping_sub)];
const MIN_SIGNED: [Meaning; 2] = both!(i32, i64, Ord::min);
const MAX_SIGNED: [Meaning; 2] = both!(i32, i64, Ord::max);
const MIN: [Meaning; 2] = both!(u32, u64, Ord::min);
const MAX: [Meaning; 2] = both!(u32, u64, Ord::max);
const AND: [Meaning; 2] = both!(u32, u64, |old, bits| old & bits);
const OR: [Meaning; 2] = both!(u32, u64, |old, bits| old | bits);
const XOR: [Meaning; 2] = both!(u32, u64, |old, bits| old ^ bits);
const INC: [Meaning; 2] = both!(u32, u64, |old, limit| if old >= limit { 0 } else { old + 1 });
const DEC: [Meaning; 2] =
    both!(u32, u64, |old, limit| if old == 0 || old > limit { limit } else { old - 1 });
const ADD_FLOAT: [Meaning; 2] = both!(f32, f64, |old, more| old + more);
const MIN_FLOAT: [Meaning; 2] = [atomic!(f32, min_32), atomic!(f64, min_64)];
const MAX_FLOAT: [Meaning; 2] = [atomic!(f32, max_32), atomic!(f64, max_64)];
const ADD_HALVES: Meaning =
    atomic!(Halves, |Halves([a, b]), Halves([c, d])| Halves([a + c, b + d]));
const ADD_BRAIN_FLOATS: Meaning = atomic!(u32, |old, more| {
    let ([a, b], [c, d]) = (brain_floats(old), brain_floats(more));
    round_to_brain_float(a + c) | round_to_brain_float(b + d) << 16
});

entries! {
    Smem 0, Smem 0, "s_load_dword s_load_b32": scalar_loader::<1>();
    Smem 1, Smem 1, "s_load_dwordx2 s_load_b64": scalar_loader::<2>();
    Smem 2, Smem 2, "s_load_dwordx4 s_load_b128": scalar_loader::<4>();
    Smem 3, Smem 3, "s_load_dwordx8 s_load_b256": scalar_loader::<8>();
    Smem 4, Smem 4, "s_load_dwordx16 s_load_b512": scalar_loader::<16>();
    Smem 36, No, "s_memtime": Meaning::custom(U64, &[], read_clock);
    Smem 37, No, "s_memrealtime": Meaning::custom(U64, &[], read_clock);
    Smem 32, Smem 33, "s_dcache_inv": HINT;
    Smem 33, No, "s_dcache_wb": HINT;
    No, Smem 32, "s_gl1_inv": HINT;
    Mubuf 40, No, "buffer_wbl2": HINT;
    Mubuf 41, No, "buffer_inv": HINT;
    No, Mubuf 43, "buffer_gl0_inv": HINT;
    No, Mubuf 44, "buffer_gl1_inv": HINT;

    Flat 16, Flat 16, "load_ubyte load_u8": load(1, Part::Whole);
    Flat 17, Flat 17, "load_sbyte load_i8": load_signed(1, Part::Whole);
    Flat 18, Flat 18, "load_ushort load_u16": load(2, Part::Whole);
    Flat 19, Flat 19, "load_sshort load_i16": load_signed(2, Part::Whole);
    Flat 20, Flat 20, "load_dword load_b32": load(4, Part::Whole);
    Flat 21, Flat 21, "load_dwordx2 load_b64": load(8, Part::Whole);
    Flat 22, Flat 22, "load_dwordx3 load_b96": load(12, Part::Whole);
    Flat 23, Flat 23, "load_dwordx4 load_b128": load(16, Part::Whole);
    Flat 32, Flat 30, "load_ubyte_d16 load_d16_u8": load(1, Part::LOW);
    Flat 33, Flat 33, "load_ubyte_d16_hi load_d16_hi_u8": load(1, Part::HIGH);
    Flat 34, Flat 31, "load_sbyte_d16 load_d16_i8": load_signed(1, Part::LOW);
    Flat 35, Flat 34, "load_sbyte_d16_hi load_d16_hi_i8": load_signed(1, Part::HIGH);
    Flat 36, Flat 32, "load_short_d16 load_d16_b16": load(2, Part::LOW);
    Flat 37, Flat 35, "load_short_d16_hi load_d16_hi_b16": load(2, Part::HIGH);
    Flat 24, Flat 24, "store_byte store_b8": store(1, Part::Whole);
    Flat 25, Flat 36, "store_byte_d16_hi store_d16_hi_b8": store(1, Part::HIGH);
    Flat 26, Flat 25, "store_short store_b16": store(2, Part::Whole);
    Flat 27, Flat 37, "store_short_d16_hi store_d16_hi_b16": store(2, Part::HIGH);
    Flat 28, Flat 26, "store_dword store_b32": store(4, Part::Whole);
    Flat 29, Flat 27, "store_dwordx2 store_b64": store(8, Part::Whole);
    Flat 30, Flat 28, "store_dwordx3 store_b96": store(12, Part::Whole);
    Flat 31, Flat 29, "store_dwordx4 store_b128": store(16, Part::Whole);
    Flat 64, Flat 51, "atomic_swap atomic_swap_b32": SWAP[0];
    Flat 65, Flat 52, "atomic_cmpswap atomic_cmpswap_b32": SWAP_IF[0];
    Flat 66, Flat 53, "atomic_add atomic_add_u32": ADD[0];
    Flat 67, Flat 54, "atomic_sub atomic_sub_u32": SUB[0];
    No, Flat 55, "atomic_csub_u32": atomic!(u32, u32::saturating_sub);
    Flat 68, Flat 56, "atomic_smin atomic_min_i32": MIN_SIGNED[0];
    Flat 69, Flat 57, "atomic_umin atomic_min_u32": MIN[0];
    Flat 70, Flat 58, "atomic_smax atomic_max_i32": MAX_SIGNED[0];
    Flat 71, Flat 59, "atomic_umax atomic_max_u32": MAX[0];
    Flat 72, Flat 60, "atomic_and atomic_and_b32": AND[0];
    Flat 73, Flat 61, "atomic_or atomic_or_b32": OR[0];
    Flat 74, Flat 62, "atomic_xor atomic_xor_b32": XOR[0];
    Flat 75, Flat 63, "atomic_inc atomic_inc_u32": INC[0];
    Flat 76, Flat 64, "atomic_dec atomic_dec_u32": DEC[0];
    Flat 96, Flat 65, "atomic_swap_x2 atomic_swap_b64": SWAP[1];
    Flat 97, Flat 66, "atomic_cmpswap_x2 atomic_cmpswap_b64": SWAP_IF[1];
    Flat 98, Flat 67, "atomic_add_x2 atomic_add_u64": ADD[1];
    Flat 99, Flat 68, "atomic_sub_x2 atomic_sub_u64": SUB[1];
    Flat 100, Flat 69, "atomic_smin_x2 atomic_min_i64": MIN_SIGNED[1];
    Flat 101, Flat 70, "atomic_umin_x2 atomic_min_u64": MIN[1];
    Flat 102, Flat 71, "atomic_smax_x2 atomic_max_i64": MAX_SIGNED[1];
    Flat 103, Flat 72, "atomic_umax_x2 atomic_max_u64": MAX[1];
    Flat 104, Flat 73, "atomic_and_x2 atomic_and_b64": AND[1];
    Flat 105, Flat 74, "atomic_or_x2 atomic_or_b64": OR[1];
    Flat 106, Flat 75, "atomic_xor_x2 atomic_xor_b64": XOR[1];
    Flat 107, Flat 76, "atomic_inc_x2 atomic_inc_u64": INC[1];
    Flat 108, Flat 77, "atomic_dec_x2 atomic_dec_u64": DEC[1];
    Flat 77, Flat 86, "atomic_add_f32": ADD_FLOAT[0];
    No, Flat 81, "atomic_min_f32": MIN_FLOAT[0];
    No, Flat 82, "atomic_max_f32": MAX_FLOAT[0];
    Flat 78, No, "atomic_pk_add_f16": ADD_HALVES;
    Flat 82, No, "atomic_pk_add_bf16": ADD_BRAIN_FLOATS;
    Flat 79, No, "atomic_add_f64": ADD_FLOAT[1];
    Flat 80, No, "atomic_min_f64": MIN_FLOAT[1];
    Flat 81, No, "atomic_max_f64": MAX_FLOAT[1];

    Ds 58, Ds 58, "ds_read_u8 ds_load_u8": load(1, Part::Whole);
    Ds 57, Ds 57, "ds_read_i8 ds_load_i8": load_signed(1, Part::Whole);
    Ds 60, Ds 60, "ds_read_u16 ds_load_u16": load(2, Part::Whole);
    Ds 59, Ds 59, "ds_read_i16 ds_load_i16": load_signed(2, Part::Whole);
    Ds 54, Ds 54, "ds_read_b32 ds_load_b32": load(4, Part::Whole);
    Ds 118, Ds 118, "ds_read_b64 ds_load_b64": load(8, Part::Whole);
    Ds 254, Ds 254, "ds_read_b96 ds_load_b96": load(12, Part::Whole);
    Ds 255, Ds 255, "ds_read_b128 ds_load_b128": load(16, Part::Whole);
    Ds 86, Ds 162, "ds_read_u8_d16 ds_load_u8_d16": load(1, Part::LOW);
    Ds 87, Ds 163, "ds_read_u8_d16_hi ds_load_u8_d16_hi": load(1, Part::HIGH);
    Ds 88, Ds 164, "ds_read_i8_d16 ds_load_i8_d16": load_signed(1, Part::LOW);
    Ds 89, Ds 165, "ds_read_i8_d16_hi ds_load_i8_d16_hi": load_signed(1, Part::HIGH);
    Ds 90, Ds 166, "ds_read_u16_d16 ds_load_u16_d16": load(2, Part::LOW);
    Ds 91, Ds 167, "ds_read_u16_d16_hi ds_load_u16_d16_hi": load(2, Part::HIGH);
    Ds 55, Ds 55, "ds_read2_b32 ds_load_2addr_b32": Meaning::bare(Form::LoadTwo(4, 4));
    Ds 119, Ds 119, "ds_read2_b64 ds_load_2addr_b64": Meaning::bare(Form::LoadTwo(8, 8));
    Ds 56, Ds 56, "ds_read2st64_b32 ds_load_2addr_stride64_b32":
        Meaning::bare(Form::LoadTwo(4, 4 * 64));
    Ds 120, Ds 120, "ds_read2st64_b64 ds_load_2addr_stride64_b64":
        Meaning::bare(Form::LoadTwo(8, 8 * 64));
    Ds 30, Ds 30, "ds_write_b8 ds_store_b8": store(1, Part::Whole);
    Ds 84, Ds 160, "ds_write_b8_d16_hi ds_store_b8_d16_hi": store(1, Part::HIGH);
    Ds 31, Ds 31, "ds_write_b16 ds_store_b16": store(2, Part::Whole);
    Ds 85, Ds 161, "ds_write_b16_d16_hi ds_store_b16_d16_hi": store(2, Part::HIGH);
    Ds 13, Ds 13, "ds_write_b32 ds_store_b32": store(4, Part::Whole);
    Ds 77, Ds 77, "ds_write_b64 ds_store_b64": store(8, Part::Whole);
    Ds 222, Ds 222, "ds_write_b96 ds_store_b96": store(12, Part::Whole);
    Ds 223, Ds 223, "ds_write_b128 ds_store_b128": store(16, Part::Whole);
    Ds 14, Ds 14, "ds_write2_b32 ds_store_2addr_b32": Meaning::bare(Form::StoreTwo(4, 4));
    Ds 78, Ds 78, "ds_write2_b64 ds_store_2addr_b64": Meaning::bare(Form::StoreTwo(8, 8));
    Ds 15, Ds 15, "ds_write2st64_b32 ds_store_2addr_stride64_b32":
        Meaning::bare(Form::StoreTwo(4, 4 * 64));
    Ds 79, Ds 79, "ds_write2st64_b64 ds_store_2addr_stride64_b64":
        Meaning::bare(Form::StoreTwo(8, 8 * 64));
    Ds 61, Ds 53, "ds_swizzle_b32": Meaning::custom(Int32, &[], swizzle).form(Form::Named);
    Ds 62, Ds 178, "ds_permute_b32":
        Meaning::custom(Int32, &[Int32], forward_permute).form(Form::Immediate);
    Ds 63, Ds 179, "ds_bpermute_b32":
        Meaning::custom(Int32, &[Int32], backward_permute).form(Form::Immediate);
    Ds 0, Ds 0, "ds_add_u32": ADD[0];
    Ds 1, Ds 1, "ds_sub_u32": SUB[0];
    Ds 3, Ds 3, "ds_inc_u32": INC[0];
    Ds 4, Ds 4, "ds_dec_u32": DEC[0];
    Ds 5, Ds 5, "ds_min_i32": MIN_SIGNED[0];
    Ds 6, Ds 6, "ds_max_i32": MAX_SIGNED[0];
    Ds 7, Ds 7, "ds_min_u32": MIN[0];
    Ds 8, Ds 8, "ds_max_u32": MAX[0];
    Ds 9, Ds 9, "ds_and_b32": AND[0];
    Ds 10, Ds 10, "ds_or_b32": OR[0];
    Ds 11, Ds 11, "ds_xor_b32": XOR[0];
    Ds 16, No, "ds_cmpst_b32": IF_SWAP[0];
    No, Ds 16, "ds_cmpstore_b32": SWAP_IF[0];
    Ds 18, Ds 18, "ds_min_f32": MIN_FLOAT[0];
    Ds 19, Ds 19, "ds_max_f32": MAX_FLOAT[0];
    Ds 21, Ds 21, "ds_add_f32": ADD_FLOAT[0];
    No, Ds 121, "ds_add_rtn_f32": ADD_FLOAT[0];
    Ds 23, No, "ds_pk_add_f16": ADD_HALVES;
    Ds 183, No, "ds_pk_add_rtn_f16": ADD_HALVES;
    Ds 24, No, "ds_pk_add_bf16": ADD_BRAIN_FLOATS;
    Ds 184, No, "ds_pk_add_rtn_bf16": ADD_BRAIN_FLOATS;
    Ds 45, Ds 45, "ds_wrxchg_rtn_b32 ds_storexchg_rtn_b32": SWAP[0];
    Ds 64, Ds 64, "ds_add_u64": ADD[1];
    Ds 65, Ds 65, "ds_sub_u64": SUB[1];
    Ds 67, Ds 67, "ds_inc_u64": INC[1];
    Ds 68, Ds 68, "ds_dec_u64": DEC[1];
    Ds 69, Ds 69, "ds_min_i64": MIN_SIGNED[1];
    Ds 70, Ds 70, "ds_max_i64": MAX_SIGNED[1];
    Ds 71, Ds 71, "ds_min_u64": MIN[1];
    Ds 72, Ds 72, "ds_max_u64": MAX[1];
    Ds 73, Ds 73, "ds_and_b64": AND[1];
    Ds 74, Ds 74, "ds_or_b64": OR[1];
    Ds 75, Ds 75, "ds_xor_b64": XOR[1];
    Ds 80, No, "ds_cmpst_b64": IF_SWAP[1];
    No, Ds 80, "ds_cmpstore_b64": SWAP_IF[1];
    Ds 82, Ds 82, "ds_min_f64": MIN_FLOAT[1];
    Ds 83, Ds 83, "ds_max_f64": MAX_FLOAT[1];
    Ds 92, No, "ds_add_f64": ADD_FLOAT[1];
    Ds 109, Ds 109, "ds_wrxchg_rtn_b64 ds_storexchg_rtn_b64": SWAP[1];
}

//! Scalar arithmetic and control.

use super::numeric::*;
use super::{Form, HINT, Meaning};
use crate::FaultKind;
use crate::amdgpu::exec::control::*;
use crate::amdgpu::exec::lanewise;
use crate::amdgpu::exec::op::{Flow, Handler};
use crate::amdgpu::exec::registers::{SCC, VCC};
use crate::amdgpu::exec::value::Type::{self, Int32, U64};

/// Sets `SCC` if the result is not zero.
#[inline(always)]
fn tested<T: Copy + Default + PartialEq>(value: T) -> (T, bool) {
    (value, value != T::default())
}

fn shift_add<const SHIFT: u32>(a: u32, b: u32) -> (u32, bool) {
    let sum = (u64::from(a) << SHIFT) + u64::from(b);
    (sum as u32, sum >> 32 != 0)
}

/// The field whose width is in the high half of `place`, with the sign extended if `signed`.
#[inline(always)]
fn field(shifted: u64, place: u32, signed: bool) -> u64 {
    match 64 - (place >> 16 & 0x7f).min(64) {
        64 => 0,
        spare if signed => ((shifted << spare) as i64 >> spare) as u64,
        spare => shifted << spare >> spare,
    }
}

/// Turns each group of `from` bits into `to` bits that are all set if any of them is.
fn regroup(bits: u64, from: u32, to: u32) -> u64 {
    let groups = (0..64 / from.max(to)).filter(|at| bits >> (at * from) & ((1 << from) - 1) != 0);
    groups.map(|at| ((1 << to) - 1) << (at * to)).sum()
}

macro_rules! exec {
    ($save:literal, $ty:ident, $function:expr) => {
        Meaning::custom($ty, &[$ty], |wave, op, _| {
            lanewise::update_exec::<$save>(wave, op, $ty, $function)
        })
        .form(Form::UpdatesExec)
    };
}

const fn control(form: Form, run: Handler) -> Meaning {
    Meaning::custom(Type::None, &[], run).form(form)
}

macro_rules! branch {
    (|$registers:ident| $taken:expr) => {
        control(Form::Branch, |wave, _, _| {
            let $registers = &wave.registers;
            branch_if($taken)
        })
    };
}

const HALT: Meaning = control(Form::Named, |wave, _, _| {
    wave.fail_wave(FaultKind::Illegal("the wave halted, or ran past the end of its code".into()))
});

entries! {
    Sop2 0, Sop2 0, "s_add_u32": scalar!(u32::overflowing_add);
    Sop2 1, Sop2 1, "s_sub_u32": scalar!(u32::overflowing_sub);
    Sop2 2, Sop2 2, "s_add_i32": scalar!(i32::overflowing_add);
    Sop2 3, Sop2 3, "s_sub_i32": scalar!(i32::overflowing_sub);
    Sop2 4, Sop2 4, "s_addc_u32": scalar!(u32::carrying_add);
    Sop2 5, Sop2 5, "s_subb_u32": scalar!(u32::borrowing_sub);
    Sop2 6, Sop2 18, "s_min_i32": scalar!(|a: i32, b: i32| (a.min(b), a < b));
    Sop2 7, Sop2 19, "s_min_u32": scalar!(|a: u32, b: u32| (a.min(b), a < b));
    Sop2 8, Sop2 20, "s_max_i32": scalar!(|a: i32, b: i32| (a.max(b), a >= b));
    Sop2 9, Sop2 21, "s_max_u32": scalar!(|a: u32, b: u32| (a.max(b), a >= b));
    Sop2 10, Sop2 48, "s_cselect_b32": scalar!(|a: u32, b: u32, scc: bool| if scc { a } else { b });
    Sop2 11, Sop2 49, "s_cselect_b64": scalar!(|a: u64, b: u64, scc: bool| if scc { a } else { b });
    Sop2 12, Sop2 22, "s_and_b32": scalar!(|a: u32, b: u32| tested(a & b));
    Sop2 13, Sop2 23, "s_and_b64": scalar!(|a: u64, b: u64| tested(a & b));
    Sop2 14, Sop2 24, "s_or_b32": scalar!(|a: u32, b: u32| tested(a | b));
    Sop2 15, Sop2 25, "s_or_b64": scalar!(|a: u64, b: u64| tested(a | b));
    Sop2 16, Sop2 26, "s_xor_b32": scalar!(|a: u32, b: u32| tested(a ^ b));
    Sop2 17, Sop2 27, "s_xor_b64": scalar!(|a: u64, b: u64| tested(a ^ b));
    Sop2 18, Sop2 34, "s_andn2_b32 s_and_not1_b32": scalar!(|a: u32, b: u32| tested(a & !b));
    Sop2 19, Sop2 35, "s_andn2_b64 s_and_not1_b64": scalar!(|a: u64, b: u64| tested(a & !b));
    Sop2 20, Sop2 36, "s_orn2_b32 s_or_not1_b32": scalar!(|a: u32, b: u32| tested(a | !b));
    Sop2 21, Sop2 37, "s_orn2_b64 s_or_not1_b64": scalar!(|a: u64, b: u64| tested(a | !b));
    Sop2 22, Sop2 28, "s_nand_b32": scalar!(|a: u32, b: u32| tested(!(a & b)));
    Sop2 23, Sop2 29, "s_nand_b64": scalar!(|a: u64, b: u64| tested(!(a & b)));
    Sop2 24, Sop2 30, "s_nor_b32": scalar!(|a: u32, b: u32| tested(!(a | b)));
    Sop2 25, Sop2 31, "s_nor_b64": scalar!(|a: u64, b: u64| tested(!(a | b)));
    Sop2 26, Sop2 32, "s_xnor_b32": scalar!(|a: u32, b: u32| tested(!(a ^ b)));
    Sop2 27, Sop2 33, "s_xnor_b64": scalar!(|a: u64, b: u64| tested(!(a ^ b)));
    Sop2 28, Sop2 8, "s_lshl_b32": scalar!(|a: u32, by: u32| tested(a.wrapping_shl(by)));
    Sop2 29, Sop2 9, "s_lshl_b64": scalar!(|a: u64, by: u32| tested(a.wrapping_shl(by)));
    Sop2 30, Sop2 10, "s_lshr_b32": scalar!(|a: u32, by: u32| tested(a.wrapping_shr(by)));
    Sop2 31, Sop2 11, "s_lshr_b64": scalar!(|a: u64, by: u32| tested(a.wrapping_shr(by)));
    Sop2 32, Sop2 12, "s_ashr_i32": scalar!(|a: i32, by: u32| tested(a.wrapping_shr(by)));
    Sop2 33, Sop2 13, "s_ashr_i64": scalar!(|a: i64, by: u32| tested(a.wrapping_shr(by)));
    Sop2 34, Sop2 42, "s_bfm_b32": scalar!(bit_mask);
    Sop2 35, Sop2 43, "s_bfm_b64":
        scalar!(|width: u32, offset: u32| (1u64.wrapping_shl(width) - 1).wrapping_shl(offset));
    Sop2 36, Sop2 44, "s_mul_i32": scalar!(i32::wrapping_mul);
    Sop2 37, Sop2 38, "s_bfe_u32":
        scalar!(|a: u32, at: u32| tested(field(a.wrapping_shr(at).into(), at, false) as u32));
    Sop2 38, Sop2 39, "s_bfe_i32":
        scalar!(|a: i32, at: u32| tested(field(a.wrapping_shr(at) as u64, at, true) as u32));
    Sop2 39, Sop2 40, "s_bfe_u64":
        scalar!(|a: u64, at: u32| tested(field(a.wrapping_shr(at), at, false)));
    Sop2 40, Sop2 41, "s_bfe_i64":
        scalar!(|a: i64, at: u32| tested(field(a.wrapping_shr(at) as u64, at, true)));
    Sop2 42, Sop2 6, "s_absdiff_i32":
        scalar!(|a: i32, b: i32| tested(a.wrapping_sub(b).wrapping_abs()));
    Sop2 44, Sop2 45, "s_mul_hi_u32": scalar!(high_product);
    Sop2 45, Sop2 46, "s_mul_hi_i32": scalar!(signed_high_product);
    Sop2 46, Sop2 14, "s_lshl1_add_u32": scalar!(shift_add::<1>);
    Sop2 47, Sop2 15, "s_lshl2_add_u32": scalar!(shift_add::<2>);
    Sop2 48, Sop2 16, "s_lshl3_add_u32": scalar!(shift_add::<3>);
    Sop2 49, Sop2 17, "s_lshl4_add_u32": scalar!(shift_add::<4>);
    Sop2 50, Sop2 50, "s_pack_ll_b32_b16": scalar!(|a: u32, b: u32| a & 0xffff | b << 16);
    Sop2 51, Sop2 51, "s_pack_lh_b32_b16": scalar!(|a: u32, b: u32| a & 0xffff | b & !0xffff);
    Sop2 52, Sop2 52, "s_pack_hh_b32_b16": scalar!(|a: u32, b: u32| a >> 16 | b & !0xffff);
    No, Sop2 53, "s_pack_hl_b32_b16": scalar!(|a: u32, b: u32| a >> 16 | b << 16);

    Sopk 0, Sopk 0, "s_movk_i32": scalar!(|k: i16| i32::from(k));
    Sopk 1, Sopk 2, "s_cmovk_i32":
        scalar!(|k: i16, scc: bool, old: i32| if scc { k.into() } else { old })
            .form(Form::Accumulate);
    Sopk 2, Sopk 3, "s_cmpk_eq_i32": scalar!(|a: i32, k: i16| a == k.into());
    Sopk 3, Sopk 4, "s_cmpk_lg_i32": scalar!(|a: i32, k: i16| a != k.into());
    Sopk 4, Sopk 5, "s_cmpk_gt_i32": scalar!(|a: i32, k: i16| a > k.into());
    Sopk 5, Sopk 6, "s_cmpk_ge_i32": scalar!(|a: i32, k: i16| a >= k.into());
    Sopk 6, Sopk 7, "s_cmpk_lt_i32": scalar!(|a: i32, k: i16| a < k.into());
    Sopk 7, Sopk 8, "s_cmpk_le_i32": scalar!(|a: i32, k: i16| a <= k.into());
    Sopk 8, Sopk 9, "s_cmpk_eq_u32": scalar!(|a: u32, k: u16| a == k.into());
    Sopk 9, Sopk 10, "s_cmpk_lg_u32": scalar!(|a: u32, k: u16| a != k.into());
    Sopk 10, Sopk 11, "s_cmpk_gt_u32": scalar!(|a: u32, k: u16| a > k.into());
    Sopk 11, Sopk 12, "s_cmpk_ge_u32": scalar!(|a: u32, k: u16| a >= k.into());
    Sopk 12, Sopk 13, "s_cmpk_lt_u32": scalar!(|a: u32, k: u16| a < k.into());
    Sopk 13, Sopk 14, "s_cmpk_le_u32": scalar!(|a: u32, k: u16| a <= k.into());
    Sopk 14, Sopk 15, "s_addk_i32":
        scalar!(|k: i16, old: i32| old.overflowing_add(k.into())).form(Form::Accumulate);
    Sopk 15, Sopk 16, "s_mulk_i32":
        scalar!(|k: i16, old: i32| old.wrapping_mul(k.into())).form(Form::Accumulate);
    Sopk 17, Sopk 17, "s_getreg_b32":
        Meaning::custom(Int32, &[], get_hardware_register).form(Form::Named);
    Sopk 18, Sopk 18, "s_setreg_b32":
        Meaning::custom(Type::None, &[Int32], set_hardware_register).form(Form::Named);
    Sopk 20, Sopk 19, "s_setreg_imm32_b32":
        Meaning::custom(Type::None, &[Int32], set_hardware_register).form(Form::NamedLiteral);
    No, Sopk 1, "s_version": HINT;
    No, Sopk 24, "s_waitcnt_vscnt": HINT;
    No, Sopk 25, "s_waitcnt_vmcnt": HINT;
    No, Sopk 26, "s_waitcnt_expcnt": HINT;
    No, Sopk 27, "s_waitcnt_lgkmcnt": HINT;

    Sop1 0, Sop1 0, "s_mov_b32": scalar!(|a: u32| a);
    Sop1 1, Sop1 1, "s_mov_b64": super::modifiers::MOVE_SCALAR_PAIR;
    Sop1 2, Sop1 2, "s_cmov_b32":
        scalar!(|a: u32, scc: bool, old: u32| if scc { a } else { old }).form(Form::Accumulate);
    Sop1 3, Sop1 3, "s_cmov_b64":
        scalar!(|a: u64, scc: bool, old: u64| if scc { a } else { old }).form(Form::Accumulate);
    Sop1 4, Sop1 30, "s_not_b32": scalar!(|a: u32| tested(!a));
    Sop1 5, Sop1 31, "s_not_b64": scalar!(|a: u64| tested(!a));
    Sop1 8, Sop1 4, "s_brev_b32": scalar!(u32::reverse_bits);
    Sop1 9, Sop1 5, "s_brev_b64": scalar!(u64::reverse_bits);
    Sop1 10, Sop1 22, "s_bcnt0_i32_b32": scalar!(|a: u32| tested(a.count_zeros()));
    Sop1 11, Sop1 23, "s_bcnt0_i32_b64": scalar!(|a: u64| tested(a.count_zeros()));
    Sop1 12, Sop1 24, "s_bcnt1_i32_b32": scalar!(|a: u32| tested(a.count_ones()));
    Sop1 13, Sop1 25, "s_bcnt1_i32_b64": scalar!(|a: u64| tested(a.count_ones()));
    Sop1 14, No, "s_ff0_i32_b32": scalar!(|a: u32| first_one((!a).into()));
    Sop1 15, No, "s_ff0_i32_b64": scalar!(|a: u64| first_one(!a));
    Sop1 16, Sop1 8, "s_ff1_i32_b32 s_ctz_i32_b32": scalar!(|a: u32| first_one(a.into()));
    Sop1 17, Sop1 9, "s_ff1_i32_b64 s_ctz_i32_b64": scalar!(first_one);
    Sop1 18, Sop1 10, "s_flbit_i32_b32 s_clz_i32_u32": scalar!(leading_zeros);
    Sop1 19, Sop1 11, "s_flbit_i32_b64 s_clz_i32_u64": scalar!(leading_zeros_64);
    Sop1 20, Sop1 12, "s_flbit_i32 s_cls_i32": scalar!(leading_signs);
    Sop1 21, Sop1 13, "s_flbit_i32_i64 s_cls_i32_i64":
        scalar!(|a: i64| leading_zeros_64((a ^ a >> 63) as u64));
    Sop1 22, Sop1 14, "s_sext_i32_i8": scalar!(|a: i32| a as i8 as i32);
    Sop1 23, Sop1 15, "s_sext_i32_i16": scalar!(|a: i32| a as i16 as i32);
    Sop1 24, Sop1 16, "s_bitset0_b32":
        scalar!(|bit: u32, old: u32| old & !(1 << (bit % 32))).form(Form::Accumulate);
    Sop1 25, Sop1 17, "s_bitset0_b64":
        scalar!(|bit: u32, old: u64| old & !(1 << (bit % 64))).form(Form::Accumulate);
    Sop1 26, Sop1 18, "s_bitset1_b32":
        scalar!(|bit: u32, old: u32| old | 1 << (bit % 32)).form(Form::Accumulate);
    Sop1 27, Sop1 19, "s_bitset1_b64":
        scalar!(|bit: u32, old: u64| old | 1 << (bit % 64)).form(Form::Accumulate);
    Sop1 6, Sop1 28, "s_wqm_b32": scalar!(|a: u32| tested(regroup(a.into(), 4, 4) as u32));
    Sop1 7, Sop1 29, "s_wqm_b64": scalar!(|a: u64| tested(regroup(a, 4, 4)));
    Sop1 40, Sop1 26, "s_quadmask_b32": scalar!(|a: u32| tested(regroup(a.into(), 4, 1) as u32));
    Sop1 41, Sop1 27, "s_quadmask_b64": scalar!(|a: u64| tested(regroup(a, 4, 1)));
    Sop1 55, Sop1 20, "s_bitreplicate_b64_b32": scalar!(|a: u32| regroup(a.into(), 1, 2));
    Sop1 48, Sop1 21, "s_abs_i32": scalar!(|a: i32| tested(a.wrapping_abs()));
    Sop1 28, Sop1 71, "s_getpc_b64": Meaning::custom(U64, &[], get_pc);
    Sop1 29, Sop1 72, "s_setpc_b64":
        Meaning::custom(Type::None, &[U64], |_, _, _| Flow::Jump).leaving();
    Sop1 30, Sop1 73, "s_swappc_b64": Meaning::custom(U64, &[U64], |_, _, _| Flow::Call);
    Sop1 32, Sop1 33, "s_and_saveexec_b64": exec!(true, U64, |a, exec| a & exec);
    Sop1 33, Sop1 35, "s_or_saveexec_b64": exec!(true, U64, |a, exec| a | exec);
    Sop1 34, Sop1 37, "s_xor_saveexec_b64": exec!(true, U64, |a, exec| a ^ exec);
    Sop1 35, Sop1 49, "s_andn2_saveexec_b64 s_and_not1_saveexec_b64":
        exec!(true, U64, |a, exec| a & !exec);
    Sop1 36, Sop1 51, "s_orn2_saveexec_b64 s_or_not1_saveexec_b64":
        exec!(true, U64, |a, exec| a | !exec);
    Sop1 37, Sop1 39, "s_nand_saveexec_b64": exec!(true, U64, |a, exec| !(a & exec));
    Sop1 38, Sop1 41, "s_nor_saveexec_b64": exec!(true, U64, |a, exec| !(a | exec));
    Sop1 39, Sop1 43, "s_xnor_saveexec_b64": exec!(true, U64, |a, exec| !(a ^ exec));
    Sop1 51, Sop1 45, "s_andn1_saveexec_b64 s_and_not0_saveexec_b64":
        exec!(true, U64, |a, exec| !a & exec);
    Sop1 52, Sop1 47, "s_orn1_saveexec_b64 s_or_not0_saveexec_b64":
        exec!(true, U64, |a, exec| !a | exec);
    Sop1 53, Sop1 53, "s_andn1_wrexec_b64 s_and_not0_wrexec_b64":
        exec!(false, U64, |a, exec| !a & exec);
    Sop1 54, Sop1 55, "s_andn2_wrexec_b64 s_and_not1_wrexec_b64":
        exec!(false, U64, |a, exec| a & !exec);
    No, Sop1 32, "s_and_saveexec_b32": exec!(true, Int32, |a, exec| a & exec);
    No, Sop1 34, "s_or_saveexec_b32": exec!(true, Int32, |a, exec| a | exec);
    No, Sop1 36, "s_xor_saveexec_b32": exec!(true, Int32, |a, exec| a ^ exec);
    No, Sop1 38, "s_nand_saveexec_b32": exec!(true, Int32, |a, exec| !(a & exec));
    No, Sop1 40, "s_nor_saveexec_b32": exec!(true, Int32, |a, exec| !(a | exec));
    No, Sop1 42, "s_xnor_saveexec_b32": exec!(true, Int32, |a, exec| !(a ^ exec));
    No, Sop1 44, "s_and_not0_saveexec_b32": exec!(true, Int32, |a, exec| !a & exec);
    No, Sop1 46, "s_or_not0_saveexec_b32": exec!(true, Int32, |a, exec| !a | exec);
    No, Sop1 48, "s_and_not1_saveexec_b32": exec!(true, Int32, |a, exec| a & !exec);
    No, Sop1 50, "s_or_not1_saveexec_b32": exec!(true, Int32, |a, exec| a | !exec);
    No, Sop1 52, "s_and_not0_wrexec_b32": exec!(false, Int32, |a, exec| !a & exec);
    No, Sop1 54, "s_and_not1_wrexec_b32": exec!(false, Int32, |a, exec| a & !exec);
    Sop1 42, Sop1 64, "s_movrels_b32": Meaning::custom(Int32, &[Int32], read_indexed::<1>);
    Sop1 43, Sop1 65, "s_movrels_b64": Meaning::custom(U64, &[U64], read_indexed::<2>);
    Sop1 44, Sop1 66, "s_movreld_b32": Meaning::custom(Int32, &[Int32], write_indexed::<1>);
    Sop1 45, Sop1 67, "s_movreld_b64": Meaning::custom(U64, &[U64], write_indexed::<2>);
    No, Sop1 76, "s_sendmsg_rtn_b32":
        Meaning::custom(Int32, &[], ask_message::<false>).form(Form::Named);
    No, Sop1 77, "s_sendmsg_rtn_b64":
        Meaning::custom(U64, &[], ask_message::<true>).form(Form::Named);

    Sopc 0, Sopc 0, "s_cmp_eq_i32": scalar!(|a: i32, b: i32| a == b);
    Sopc 1, Sopc 1, "s_cmp_lg_i32": scalar!(|a: i32, b: i32| a != b);
    Sopc 2, Sopc 2, "s_cmp_gt_i32": scalar!(|a: i32, b: i32| a > b);
    Sopc 3, Sopc 3, "s_cmp_ge_i32": scalar!(|a: i32, b: i32| a >= b);
    Sopc 4, Sopc 4, "s_cmp_lt_i32": scalar!(|a: i32, b: i32| a < b);
    Sopc 5, Sopc 5, "s_cmp_le_i32": scalar!(|a: i32, b: i32| a <= b);
    Sopc 6, Sopc 6, "s_cmp_eq_u32": scalar!(|a: u32, b: u32| a == b);
    Sopc 7, Sopc 7, "s_cmp_lg_u32": scalar!(|a: u32, b: u32| a != b);
    Sopc 8, Sopc 8, "s_cmp_gt_u32": scalar!(|a: u32, b: u32| a > b);
    Sopc 9, Sopc 9, "s_cmp_ge_u32": scalar!(|a: u32, b: u32| a >= b);
    Sopc 10, Sopc 10, "s_cmp_lt_u32": scalar!(|a: u32, b: u32| a < b);
    Sopc 11, Sopc 11, "s_cmp_le_u32": scalar!(|a: u32, b: u32| a <= b);
    Sopc 12, Sopc 12, "s_bitcmp0_b32": scalar!(|a: u32, bit: u32| a.wrapping_shr(bit) & 1 == 0);
    Sopc 13, Sopc 13, "s_bitcmp1_b32": scalar!(|a: u32, bit: u32| a.wrapping_shr(bit) & 1 == 1);
    Sopc 14, Sopc 14, "s_bitcmp0_b64": scalar!(|a: u64, bit: u32| a.wrapping_shr(bit) & 1 == 0);
    Sopc 15, Sopc 15, "s_bitcmp1_b64": scalar!(|a: u64, bit: u32| a.wrapping_shr(bit) & 1 == 1);
    Sopc 18, Sopc 16, "s_cmp_eq_u64": scalar!(|a: u64, b: u64| a == b);
    Sopc 19, Sopc 17, "s_cmp_lg_u64": scalar!(|a: u64, b: u64| a != b);
    Sopc 17, No, "s_set_gpr_idx_on":
        scalar!(|index: u32, mode: u32, m0: u32| m0 & !0xf0ff | index & 0xff | mode << 12)
            .form(Form::IndexMode);
    Sopp 28, No, "s_set_gpr_idx_off": Meaning::bare(Form::IndexMode);

    Sopp 1, Sopp 48, "s_endpgm": control(Form::Plain, |_, _, _| Flow::End).leaving();
    Sopp 2, Sopp 32, "s_branch": control(Form::Branch, |_, _, _| Flow::Branch).leaving();
    Sopp 4, Sopp 33, "s_cbranch_scc0": branch!(|registers| registers.word(SCC) == 0);
    Sopp 5, Sopp 34, "s_cbranch_scc1": branch!(|registers| registers.word(SCC) != 0);
    Sopp 6, Sopp 35, "s_cbranch_vccz": branch!(|registers| registers.flags(VCC) == 0);
    Sopp 7, Sopp 36, "s_cbranch_vccnz": branch!(|registers| registers.flags(VCC) != 0);
    Sopp 8, Sopp 37, "s_cbranch_execz": branch!(|registers| registers.exec() == 0);
    Sopp 9, Sopp 38, "s_cbranch_execnz": branch!(|registers| registers.exec() != 0);
    Sopp 10, Sopp 61, "s_barrier": control(Form::Plain, |_, _, _| Flow::Barrier);
    Sopp 14, Sopp 3, "s_sleep": control(Form::Immediate, |_, _, _| Flow::Poll);
    Sopp 18, Sopp 16, "s_trap": control(Form::Immediate, trap);
    Sopp 16, Sopp 54, "s_sendmsg": control(Form::Named, send_message);
    Sopp 13, Sopp 2, "s_sethalt": HALT;
    No, Vop2 0, "v_illegal": HALT.leaving();
    No, Sopp 31, "s_code_end": HALT.leaving();
    No, Sopp 17, "s_round_mode":
        control(Form::Immediate, |wave, op, _| set_mode(wave, op.immediate, 0x0f));
    No, Sopp 18, "s_denorm_mode":
        control(Form::Immediate, |wave, op, _| set_mode(wave, op.immediate << 4, 0xf0));
    Sopp 0, Sopp 0, "s_nop": HINT;
    Sopp 3, Sopp 52, "s_wakeup": HINT;
    Sopp 12, Sopp 9, "s_waitcnt": HINT;
    Sopp 15, Sopp 53, "s_setprio": HINT;
    Sopp 19, Sopp 60, "s_icache_inv": HINT;
    No, Sopp 4, "s_set_inst_prefetch_distance": HINT;
    No, Sopp 5, "s_clause": HINT;
    No, Sopp 7, "s_delay_alu": HINT;
    No, Sopp 8, "s_waitcnt_depctr": HINT;
    No, Sopp 10, "s_wait_idle": HINT;
}

//! Vector instructions on integers and bits, and those that move them.

use super::modifiers::{EXTRACT, EXTRACT_SIGNED, MOVE};
use super::numeric::*;
use super::{Form, HINT, Meaning};
use crate::amdgpu::exec::cross_lane::*;
use crate::amdgpu::exec::lanewise;
use crate::amdgpu::exec::value::Lane;
use crate::amdgpu::exec::value::Type::Int32;

#[inline(always)]
fn saturate(value: i64) -> i32 {
    value.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

#[inline(always)]
fn saturate_unsigned(value: u64) -> u32 {
    value.min(u32::MAX.into()) as u32
}

#[inline(always)]
fn saturate_half(value: i32) -> i16 {
    value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

#[inline(always)]
fn align(high: u32, low: u32, bits: u32) -> u32 {
    high << 1 << (31 - bits % 32) | low >> (bits % 32)
}

#[inline(always)]
fn count_below(mask: u32, lanes: u32) -> u32 {
    (mask & !u32::MAX.unbounded_shl(lanes)).count_ones()
}

// The standard library's forms of these three do not vectorise.
#[inline(always)]
fn add_carry(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let sum = a.wrapping_add(b).wrapping_add(carry.into());
    (sum, (a & b | (a | b) & !sum) >> 31 != 0)
}

#[inline(always)]
fn subtract_borrow(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    let difference = a.wrapping_sub(b).wrapping_sub(borrow.into());
    (difference, (!a & b | (!a | b) & difference) >> 31 != 0)
}

#[inline(always)]
fn multiply_add(a: u32, b: u32, c: u64) -> (u64, bool) {
    let sum = c.wrapping_add(u64::from(a) * u64::from(b));
    (sum, sum < c)
}

macro_rules! dot {
    ($bits:literal, unsigned) => {
        lanes!(
            |a: u32, b: u32, c: u32| c.wrapping_add(dot::<$bits>(a, b, 0) as u32),
            |a: u32, b: u32, c: u32| saturate_unsigned(dot::<$bits>(a, b, 0) as u64 + u64::from(c))
        )
    };
    ($bits:literal, $signed:tt $(, $parameter:ident)?) => {
        lanes!(
            |a: u32, b: u32, c: i32 $(, $parameter: u32)?| {
                c.wrapping_add(dot::<$bits>(a, b, $signed) as i32)
            },
            |a: u32, b: u32, c: i32 $(, $parameter: u32)?| {
                saturate(dot::<$bits>(a, b, $signed) + i64::from(c))
            }
        )
    };
}

const ADD_U16: Meaning = lanes!(u16::wrapping_add, u16::saturating_add);
const SUB_U16: Meaning = lanes!(u16::wrapping_sub, u16::saturating_sub);
const ADD_I16: Meaning = lanes!(i16::wrapping_add, i16::saturating_add);
const SUB_I16: Meaning = lanes!(i16::wrapping_sub, i16::saturating_sub);
const MUL_U16: Meaning = lanes!(u16::wrapping_mul);
const MAD_U16: Meaning =
    lanes!(|a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c), |a: u16, b: u16, c: u16| a
        .saturating_mul(b)
        .saturating_add(c));
const MAD_I16: Meaning =
    lanes!(|a: i16, b: i16, c: i16| a.wrapping_mul(b).wrapping_add(c), |a: i16, b: i16, c: i16| {
        saturate_half(i32::from(a) * i32::from(b) + i32::from(c))
    });
const SHL_16: Meaning = lanes!(|by: u16, a: u16| a << (by % 16));
const SHR_U16: Meaning = lanes!(|by: u16, a: u16| a >> (by % 16));
const SHR_I16: Meaning = lanes!(|by: u16, a: i16| a >> (by % 16));
const MIN_U16: Meaning = lanes!(u16::min);
const MAX_U16: Meaning = lanes!(u16::max);
const MIN_I16: Meaning = lanes!(i16::min);
const MAX_I16: Meaning = lanes!(i16::max);
const MOVE_16: Meaning = lanes!(|a: u16| a);
const DOT2_I16: Meaning = dot!(16, 3);
const DOT4_I8: Meaning = dot!(8, 3);
const DOT8_I4: Meaning = dot!(4, 3);

entries! {
    Vop1 0, Vop1 0, "v_nop": HINT;
    Vop1 1, Vop1 1, "v_mov_b32": MOVE;
    Vop1 56, No, "v_mov_b64": lanes!(|a: u64| a);
    No, Vop1 28, "v_mov_b16": MOVE_16;
    Vop1 81, Vop1 101, "v_swap_b32": MOVE.form(Form::Swap);
    No, Vop1 102, "v_swap_b16": MOVE_16.form(Form::Swap);
    Vop1 82, No, "v_accvgpr_mov_b32": MOVE.form(Form::Accumulators(true, true));
    Vop3p 88, No, "v_accvgpr_read_b32": MOVE.form(Form::Accumulators(false, true));
    Vop3p 89, No, "v_accvgpr_write_b32": MOVE.form(Form::Accumulators(true, false));
    Vop3p 51, No, "v_pk_mov_b32": lanes!(|low: u32, _: u32| low).form(Form::PackedMove);
    No, Vop1 66, "v_movreld_b32": MOVE.form(Form::Indexed(8));
    No, Vop1 67, "v_movrels_b32": MOVE.form(Form::Indexed(1));
    No, Vop1 68, "v_movrelsd_b32": MOVE.form(Form::Indexed(9));
    Vop1 2, Vop1 2, "v_readfirstlane_b32":
        Meaning::custom(Int32, &[Int32], read_first_lane).form(Form::ToScalar);
    Vop3 649, Vop3 864, "v_readlane_b32":
        Meaning::custom(Int32, &[Int32; 2], read_lane).form(Form::ToScalar);
    Vop3 650, Vop3 865, "v_writelane_b32": Meaning::custom(Int32, &[Int32; 2], write_lane);
    No, Vop3 603, "v_permlane16_b32":
        Meaning::custom(Int32, &[Int32; 3], permute_rows::<0>).form(Form::PermuteRows);
    No, Vop3 604, "v_permlanex16_b32":
        Meaning::custom(Int32, &[Int32; 3], permute_rows::<16>).form(Form::PermuteRows);
    No, Vop1 103, "v_permlane64_b32": Meaning::custom(Int32, &[Int32], swap_halves);
    Vop3 652, Vop3 799, "v_mbcnt_lo_u32_b32":
        lanes!(|mask: u32, sum: u32, lane: Lane| sum.wrapping_add(count_below(mask, lane.0)));
    Vop3 653, Vop3 800, "v_mbcnt_hi_u32_b32": lanes!(|mask: u32, sum: u32, lane: Lane| {
        sum.wrapping_add(count_below(mask, lane.0.saturating_sub(32)))
    });
    Vop2 0, Vop2 1, "v_cndmask_b32": lanes!(|a: u32, b: u32, take: bool| if take { b } else { a });
    No, Vop3 605, "v_cndmask_b16": lanes!(|a: u16, b: u16, take: bool| if take { b } else { a });

    Vop2 19, Vop2 27, "v_and_b32": lanes!(|a: u32, b: u32| a & b);
    Vop2 20, Vop2 28, "v_or_b32": lanes!(|a: u32, b: u32| a | b);
    Vop2 21, Vop2 29, "v_xor_b32": lanes!(|a: u32, b: u32| a ^ b);
    Vop2 61, Vop2 30, "v_xnor_b32": lanes!(|a: u32, b: u32| !(a ^ b));
    Vop1 43, Vop1 55, "v_not_b32": lanes!(|a: u32| !a);
    No, Vop3 866, "v_and_b16": lanes!(|a: u16, b: u16| a & b);
    No, Vop3 867, "v_or_b16": lanes!(|a: u16, b: u16| a | b);
    No, Vop3 868, "v_xor_b16": lanes!(|a: u16, b: u16| a ^ b);
    No, Vop1 105, "v_not_b16": lanes!(|a: u16| !a);
    Vop3 513, Vop3 599, "v_and_or_b32": lanes!(|a: u32, b: u32, c: u32| a & b | c);
    Vop3 514, Vop3 600, "v_or3_b32": lanes!(|a: u32, b: u32, c: u32| a | b | c);
    No, Vop3 576, "v_xor3_b32": lanes!(|a: u32, b: u32, c: u32| a ^ b ^ c);
    Vop2 16, Vop2 25, "v_lshrrev_b32": lanes!(|by: u32, a: u32| a.wrapping_shr(by));
    Vop2 17, Vop2 26, "v_ashrrev_i32": lanes!(|by: u32, a: i32| a.wrapping_shr(by));
    Vop2 18, Vop2 24, "v_lshlrev_b32": lanes!(|by: u32, a: u32| a.wrapping_shl(by));
    Vop3 655, Vop3 828, "v_lshlrev_b64": lanes!(|by: u32, a: u64| a.wrapping_shl(by));
    Vop3 656, Vop3 829, "v_lshrrev_b64": lanes!(|by: u32, a: u64| a.wrapping_shr(by));
    Vop3 657, Vop3 830, "v_ashrrev_i64": lanes!(|by: u32, a: i64| a.wrapping_shr(by));
    Vop3 512, Vop3 598, "v_lshl_or_b32": lanes!(|a: u32, by: u32, c: u32| a.wrapping_shl(by) | c);
    Vop3 456, Vop3 528, "v_bfe_u32": EXTRACT;
    Vop3 457, Vop3 529, "v_bfe_i32": EXTRACT_SIGNED;
    Vop3 458, Vop3 530, "v_bfi_b32": lanes!(|mask: u32, a: u32, b: u32| mask & a | !mask & b);
    Vop3 659, Vop3 797, "v_bfm_b32": lanes!(bit_mask);
    Vop3 462, No, "v_alignbit_b32": lanes!(align);
    No, Vop3 534, "v_alignbit_b32": lanes!(|a: u32, b: u32, bits: u16| align(a, b, bits.into()));
    Vop3 463, No, "v_alignbyte_b32": lanes!(|a: u32, b: u32, bytes: u32| align(a, b, bytes << 3));
    No, Vop3 535, "v_alignbyte_b32":
        lanes!(|a: u32, b: u32, bytes: u16| align(a, b, u32::from(bytes) << 3));
    Vop3 493, Vop3 580, "v_perm_b32": lanes!(permute_bytes);
    Vop1 44, Vop1 56, "v_bfrev_b32": lanes!(u32::reverse_bits);
    Vop1 45, Vop1 57, "v_ffbh_u32 v_clz_i32_u32": lanes!(leading_zeros);
    Vop1 46, Vop1 58, "v_ffbl_b32 v_ctz_i32_b32": lanes!(|a: u32| first_one(a.into()));
    Vop1 47, Vop1 59, "v_ffbh_i32 v_cls_i32": lanes!(leading_signs);
    Vop3 651, Vop3 798, "v_bcnt_u32_b32": lanes!(|a: u32, b: u32| b.wrapping_add(a.count_ones()));

    Vop2 52, Vop2 37, "v_add_u32 v_add_nc_u32": lanes!(u32::wrapping_add, u32::saturating_add);
    Vop2 53, Vop2 38, "v_sub_u32 v_sub_nc_u32": lanes!(u32::wrapping_sub, u32::saturating_sub);
    Vop2 54, Vop2 39, "v_subrev_u32 v_subrev_nc_u32":
        lanes!(|a: u32, b: u32| b.wrapping_sub(a), |a: u32, b: u32| b.saturating_sub(a));
    Vop3 668, Vop3 806, "v_add_i32 v_add_nc_i32": lanes!(i32::wrapping_add, i32::saturating_add);
    Vop3 669, Vop3 805, "v_sub_i32 v_sub_nc_i32": lanes!(i32::wrapping_sub, i32::saturating_sub);
    Vop2 25, Vop3 768, "v_add_co_u32": lanes!(
        |a: u32, b: u32| add_carry(a, b, false),
        |a: u32, b: u32| (a.saturating_add(b), a > !b)
    );
    Vop2 26, Vop3 769, "v_sub_co_u32": lanes!(
        |a: u32, b: u32| (a.wrapping_sub(b), a < b),
        |a: u32, b: u32| (a.saturating_sub(b), a < b)
    );
    Vop2 27, Vop3 770, "v_subrev_co_u32": lanes!(
        |a: u32, b: u32| (b.wrapping_sub(a), b < a),
        |a: u32, b: u32| (b.saturating_sub(a), b < a)
    );
    Vop2 28, Vop2 32, "v_addc_co_u32 v_add_co_ci_u32": lanes!(add_carry);
    Vop2 29, Vop2 33, "v_subb_co_u32 v_sub_co_ci_u32": lanes!(subtract_borrow);
    Vop2 30, Vop2 34, "v_subbrev_co_u32 v_subrev_co_ci_u32":
        lanes!(|a: u32, b: u32, borrow: bool| subtract_borrow(b, a, borrow));
    Vop3 511, Vop3 597, "v_add3_u32":
        lanes!(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c));
    Vop3 499, Vop3 581, "v_xad_u32": lanes!(|a: u32, b: u32, c: u32| c.wrapping_add(a ^ b));
    Vop3 509, Vop3 582, "v_lshl_add_u32":
        lanes!(|a: u32, by: u32, c: u32| a.wrapping_shl(by).wrapping_add(c));
    Vop3 510, Vop3 583, "v_add_lshl_u32":
        lanes!(|a: u32, b: u32, by: u32| a.wrapping_add(b).wrapping_shl(by));
    Vop3 520, No, "v_lshl_add_u64": lanes!(|a: u64, by: u32, c: u64| c.wrapping_add(a << (by % 8)));
    Vop3 473, Vop3 546, "v_sad_u8":
        lanes!(|a: u32, b: u32, c: u32| c.wrapping_add(absolute_differences::<8>(a, b)));
    Vop3 474, Vop3 547, "v_sad_hi_u8":
        lanes!(|a: u32, b: u32, c: u32| c.wrapping_add(absolute_differences::<8>(a, b) << 16));
    Vop3 484, Vop3 569, "v_msad_u8": lanes!(|a: u32, b: u32, c: u32| {
        let differences = each_byte([a, b, 0], |[a, b, _]| if b == 0 { 0 } else { a.abs_diff(b) });
        c.wrapping_add(differences.iter().sum())
    });
    Vop3 461, Vop3 533, "v_lerp_u8": lanes!(|a: u32, b: u32, c: u32| {
        let means = each_byte([a, b, c], |[a, b, c]| (a + b + c % 2) / 2);
        u32::from_le_bytes(means.map(|mean| mean as u8))
    });
    Vop3 475, Vop3 548, "v_sad_u16":
        lanes!(|a: u32, b: u32, c: u32| c.wrapping_add(absolute_differences::<16>(a, b)));
    Vop3 476, Vop3 549, "v_sad_u32": lanes!(|a: u32, b: u32, c: u32| c.wrapping_add(a.abs_diff(b)));

    Vop3 645, Vop3 812, "v_mul_lo_u32": lanes!(u32::wrapping_mul);
    Vop3 646, Vop3 813, "v_mul_hi_u32": lanes!(high_product);
    Vop3 647, Vop3 814, "v_mul_hi_i32": lanes!(signed_high_product);
    Vop2 6, Vop2 9, "v_mul_i32_i24": lanes!(|a: i32, b: i32| signed_product_24(a, b) as i32);
    Vop2 7, Vop2 10, "v_mul_hi_i32_i24":
        lanes!(|a: i32, b: i32| (signed_product_24(a, b) >> 32) as i32);
    Vop2 8, Vop2 11, "v_mul_u32_u24": lanes!(|a: u32, b: u32| product_24(a, b) as u32);
    Vop2 9, Vop2 12, "v_mul_hi_u32_u24": lanes!(|a: u32, b: u32| (product_24(a, b) >> 32) as u32);
    Vop3 450, Vop3 522, "v_mad_i32_i24":
        lanes!(|a: i32, b: i32, c: i32| c.wrapping_add(signed_product_24(a, b) as i32));
    Vop3 451, Vop3 523, "v_mad_u32_u24":
        lanes!(|a: u32, b: u32, c: u32| c.wrapping_add(product_24(a, b) as u32));
    Vop3 497, Vop3 601, "v_mad_u32_u16":
        lanes!(|a: u16, b: u16, c: u32| c.wrapping_add(u32::from(a) * u32::from(b)));
    Vop3 498, Vop3 602, "v_mad_i32_i16":
        lanes!(|a: i16, b: i16, c: i32| c.wrapping_add(i32::from(a) * i32::from(b)));
    Vop3 488, Vop3 766, "v_mad_u64_u32": lanes!(multiply_add);
    Vop3 489, Vop3 767, "v_mad_i64_i32": lanes!(|a: i32, b: i32, c: i64| {
        let product = i64::from(a) * i64::from(b);
        (product.wrapping_add(c), product.saturating_add(c) < 0)
    });
    Vop3p 38, No, "v_dot2_i32_i16": DOT2_I16;
    Vop3p 39, No, "v_dot2_u32_u16": dot!(16, unsigned);
    Vop3p 40, No, "v_dot4_i32_i8": DOT4_I8;
    Vop3p 41, Vop3p 23, "v_dot4_u32_u8": dot!(8, unsigned);
    Vop3p 42, No, "v_dot8_i32_i4": DOT8_I4;
    Vop3p 43, Vop3p 25, "v_dot8_u32_u4": dot!(4, unsigned);
    No, Vop3p 22, "v_dot4_i32_iu8": dot!(8, signed, signed).form(Form::SignedDot);
    No, Vop3p 24, "v_dot8_i32_iu4": dot!(4, signed, signed).form(Form::SignedDot);
    Vop2 56, No, "v_dot2c_i32_i16": DOT2_I16.form(Form::Accumulate);
    Vop2 57, No, "v_dot4c_i32_i8": DOT4_I8.form(Form::Accumulate);
    Vop2 58, No, "v_dot8c_i32_i4": DOT8_I4.form(Form::Accumulate);

    Vop2 12, Vop2 17, "v_min_i32": lanes!(i32::min);
    Vop2 13, Vop2 18, "v_max_i32": lanes!(i32::max);
    Vop2 14, Vop2 19, "v_min_u32": lanes!(u32::min);
    Vop2 15, Vop2 20, "v_max_u32": lanes!(u32::max);
    Vop3 465, Vop3 538, "v_min3_i32": lanes!(|a: i32, b: i32, c: i32| a.min(b).min(c));
    Vop3 466, Vop3 539, "v_min3_u32": lanes!(|a: u32, b: u32, c: u32| a.min(b).min(c));
    Vop3 468, Vop3 541, "v_max3_i32": lanes!(|a: i32, b: i32, c: i32| a.max(b).max(c));
    Vop3 469, Vop3 542, "v_max3_u32": lanes!(|a: u32, b: u32, c: u32| a.max(b).max(c));
    Vop3 471, Vop3 544, "v_med3_i32": lanes!(median::<i32>);
    Vop3 472, Vop3 545, "v_med3_u32": lanes!(median::<u32>);
    No, Vop3 610, "v_maxmin_u32": lanes!(|a: u32, b: u32, c: u32| a.max(b).min(c));
    No, Vop3 611, "v_minmax_u32": lanes!(|a: u32, b: u32, c: u32| a.min(b).max(c));
    No, Vop3 612, "v_maxmin_i32": lanes!(|a: i32, b: i32, c: i32| a.max(b).min(c));
    No, Vop3 613, "v_minmax_i32": lanes!(|a: i32, b: i32, c: i32| a.min(b).max(c));

    Vop2 38, Vop3 771, "v_add_u16 v_add_nc_u16": ADD_U16;
    Vop2 39, Vop3 772, "v_sub_u16 v_sub_nc_u16": SUB_U16;
    Vop2 40, No, "v_subrev_u16":
        lanes!(|a: u16, b: u16| b.wrapping_sub(a), |a: u16, b: u16| b.saturating_sub(a));
    Vop3 670, Vop3 781, "v_add_i16 v_add_nc_i16": ADD_I16;
    Vop3 671, Vop3 782, "v_sub_i16 v_sub_nc_i16": SUB_I16;
    Vop2 41, Vop3 773, "v_mul_lo_u16": MUL_U16;
    Vop3 516, Vop3 577, "v_mad_u16": MAD_U16;
    Vop3 517, Vop3 595, "v_mad_i16": MAD_I16;
    Vop3 491, No, "v_mad_legacy_u16": MAD_U16;
    Vop3 492, No, "v_mad_legacy_i16": MAD_I16;
    Vop2 42, Vop3 824, "v_lshlrev_b16": SHL_16;
    Vop2 43, Vop3 825, "v_lshrrev_b16": SHR_U16;
    Vop2 44, Vop3 826, "v_ashrrev_i16": SHR_I16;
    Vop2 47, Vop3 777, "v_max_u16": MAX_U16;
    Vop2 48, Vop3 778, "v_max_i16": MAX_I16;
    Vop2 49, Vop3 779, "v_min_u16": MIN_U16;
    Vop2 50, Vop3 780, "v_min_i16": MIN_I16;
    Vop3 501, Vop3 586, "v_min3_i16": lanes!(|a: i16, b: i16, c: i16| a.min(b).min(c));
    Vop3 502, Vop3 587, "v_min3_u16": lanes!(|a: u16, b: u16, c: u16| a.min(b).min(c));
    Vop3 504, Vop3 589, "v_max3_i16": lanes!(|a: i16, b: i16, c: i16| a.max(b).max(c));
    Vop3 505, Vop3 590, "v_max3_u16": lanes!(|a: u16, b: u16, c: u16| a.max(b).max(c));
    Vop3 507, Vop3 592, "v_med3_i16": lanes!(median::<i16>);
    Vop3 508, Vop3 593, "v_med3_u16": lanes!(median::<u16>);
    No, Vop1 106, "v_cvt_i32_i16": lanes!(|a: i16| i32::from(a));
    No, Vop1 107, "v_cvt_u32_u16": lanes!(|a: u16| u32::from(a));
    Vop3 663, Vop3 803, "v_cvt_pk_u16_u32":
        lanes!(|a: u32, b: u32| a.min(0xffff) | b.min(0xffff) << 16);
    Vop3 664, Vop3 804, "v_cvt_pk_i16_i32": lanes!(|a: i32, b: i32| {
        i32::from(saturate_half(a)) & 0xffff | i32::from(saturate_half(b)) << 16
    });
    Vop1 79, Vop1 98, "v_sat_pk_u8_i16":
        lanes!(|a: i32| ((a << 16 >> 16).clamp(0, 255) | (a >> 16).clamp(0, 255) << 8) as u16);

    Vop3p 0, Vop3p 0, "v_pk_mad_i16": MAD_I16.form(Form::Packed);
    Vop3p 1, Vop3p 1, "v_pk_mul_lo_u16": MUL_U16.form(Form::Packed);
    Vop3p 2, Vop3p 2, "v_pk_add_i16": ADD_I16.form(Form::Packed);
    Vop3p 3, Vop3p 3, "v_pk_sub_i16": SUB_I16.form(Form::Packed);
    Vop3p 4, Vop3p 4, "v_pk_lshlrev_b16": SHL_16.form(Form::Packed);
    Vop3p 5, Vop3p 5, "v_pk_lshrrev_b16": SHR_U16.form(Form::Packed);
    Vop3p 6, Vop3p 6, "v_pk_ashrrev_i16": SHR_I16.form(Form::Packed);
    Vop3p 7, Vop3p 7, "v_pk_max_i16": MAX_I16.form(Form::Packed);
    Vop3p 8, Vop3p 8, "v_pk_min_i16": MIN_I16.form(Form::Packed);
    Vop3p 9, Vop3p 9, "v_pk_mad_u16": MAD_U16.form(Form::Packed);
    Vop3p 10, Vop3p 10, "v_pk_add_u16": ADD_U16.form(Form::Packed);
    Vop3p 11, Vop3p 11, "v_pk_sub_u16": SUB_U16.form(Form::Packed);
    Vop3p 12, Vop3p 12, "v_pk_max_u16": MAX_U16.form(Form::Packed);
    Vop3p 13, Vop3p 13, "v_pk_min_u16": MIN_U16.form(Form::Packed);

    // A comparison stands at the opcode of its first relation, under the name of its type.
    Vopc 160, Vopc 48, "i16": lanes!(compare::<i16>).form(Form::Compare);
    Vopc 168, Vopc 56, "u16": lanes!(compare::<u16>).form(Form::Compare);
    Vopc 192, Vopc 64, "i32": lanes!(compare::<i32>).form(Form::Compare);
    Vopc 200, Vopc 72, "u32": lanes!(compare::<u32>).form(Form::Compare);
    Vopc 224, Vopc 80, "i64": lanes!(compare::<i64>).form(Form::Compare);
    Vopc 232, Vopc 88, "u64": lanes!(compare::<u64>).form(Form::Compare);
}

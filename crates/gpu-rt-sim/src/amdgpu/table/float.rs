//! Vector instructions on floats.
//!
//! Those that hardware approximates give the nearest float here, which is within their error.

use std::f64::consts::TAU;

use super::division::{double, single};
use super::modifiers::WIDEN;
use super::numeric::*;
use super::{Form, Meaning};
use crate::amdgpu::decode::Part;
use crate::amdgpu::exec::lanewise;
use crate::amdgpu::exec::value::{Half, HalfBits, Halves};

/// A 32-bit approximation. These flush denormals in every mode.
macro_rules! approximate {
    ($function:expr) => {
        lanes!(|a: f32| flush($function(f64::from(flush(a))) as f32))
    };
}

macro_rules! halves {
    (|$($source:ident),*| $result:expr) => {
        lanes!(|$(Half($source): Half),*| Half($result))
    };
}

const ADD_F16: Meaning = halves!(|a, b| a + b);
const MUL_F16: Meaning = halves!(|a, b| a * b);
const FMA_F16: Meaning = halves!(|a, b, c| a * b + c);
const MIN_F16: Meaning = halves!(|a, b| min_64(a, b));
const MAX_F16: Meaning = halves!(|a, b| max_64(a, b));
const FIX_UP_F16: Meaning = halves!(|quotient, denominator, numerator| {
    double::fix_up(quotient, denominator, numerator)
});
const ADD_F32: Meaning = lanes!(|a: f32, b: f32| a + b);
const MUL_F32: Meaning = lanes!(|a: f32, b: f32| a * b);
const FMA_F32: Meaning = lanes!(f32::mul_add);
const FMA_F32_TO_F16: Meaning = lanes!(|a: f32, b: f32, c: f32| Half(a.mul_add(b, c).into()));
const RCP_F32: Meaning = lanes!(|a: f32| flush(1.0 / flush(a)));
const FMA_F64: Meaning = lanes!(f64::mul_add);
const DOT2_F16: Meaning = lanes!(|Halves([a, b]): Halves, Halves([c, d]): Halves, sum: f32| {
    (a * c + b * d + f64::from(sum)) as f32
});

entries! {
    Vop2 1, Vop2 3, "v_add_f32": ADD_F32;
    Vop2 2, Vop2 4, "v_sub_f32": lanes!(|a: f32, b: f32| a - b);
    Vop2 3, Vop2 5, "v_subrev_f32": lanes!(|a: f32, b: f32| b - a);
    Vop2 5, Vop2 8, "v_mul_f32": MUL_F32;
    Vop3 673, Vop2 7, "v_mul_legacy_f32 v_mul_dx9_zero_f32":
        lanes!(|a: f32, b: f32| if a == 0.0 || b == 0.0 { 0.0 } else { a * b });
    No, Vop3 521, "v_fma_dx9_zero_f32":
        lanes!(|a: f32, b: f32, c: f32| if a == 0.0 || b == 0.0 { c } else { a.mul_add(b, c) });
    Vop3 459, Vop3 531, "v_fma_f32": FMA_F32;
    Vop2 59, Vop2 43, "v_fmac_f32": FMA_F32.form(Form::Accumulate);
    Vop2 23, Vop2 44, "v_fmamk_f32": FMA_F32.form(Form::Literal(1));
    Vop2 24, Vop2 45, "v_fmaak_f32": FMA_F32.form(Form::Literal(2));
    Vop2 10, Vop2 15, "v_min_f32": lanes!(min_32);
    Vop2 11, Vop2 16, "v_max_f32": lanes!(max_32);
    Vop3 464, Vop3 537, "v_min3_f32": lanes!(|a: f32, b: f32, c: f32| min_32(min_32(a, b), c));
    Vop3 467, Vop3 540, "v_max3_f32": lanes!(|a: f32, b: f32, c: f32| max_32(max_32(a, b), c));
    No, Vop3 606, "v_maxmin_f32": lanes!(|a: f32, b: f32, c: f32| min_32(max_32(a, b), c));
    No, Vop3 607, "v_minmax_f32": lanes!(|a: f32, b: f32, c: f32| max_32(min_32(a, b), c));
    Vop3 470, Vop3 543, "v_med3_f32":
        lanes!(|a: f32, b: f32, c: f32| float_median(a.into(), b.into(), c.into()) as f32);
    Vop1 27, Vop1 32, "v_fract_f32":
        lanes!(|a: f32| fraction(a.into(), f64::from(f32::EPSILON) / 2.0) as f32);
    Vop1 28, Vop1 33, "v_trunc_f32": lanes!(f32::trunc);
    Vop1 29, Vop1 34, "v_ceil_f32": lanes!(f32::ceil);
    Vop1 30, Vop1 35, "v_rndne_f32": lanes!(f32::round_ties_even);
    Vop1 31, Vop1 36, "v_floor_f32": lanes!(f32::floor);
    Vop1 32, Vop1 37, "v_exp_f32": approximate!(libm::exp2);
    Vop1 33, Vop1 39, "v_log_f32": approximate!(libm::log2);
    Vop1 34, Vop1 42, "v_rcp_f32": RCP_F32;
    Vop1 35, Vop1 43, "v_rcp_iflag_f32": RCP_F32;
    Vop1 36, Vop1 46, "v_rsq_f32": approximate!(|a: f64| a.sqrt().recip());
    Vop1 39, Vop1 51, "v_sqrt_f32": lanes!(|a: f32| flush(a).sqrt());
    Vop1 41, Vop1 53, "v_sin_f32": lanes!(|a: f32| libm::sin(f64::from(a % 1.0) * TAU) as f32);
    Vop1 42, Vop1 54, "v_cos_f32": lanes!(|a: f32| libm::cos(f64::from(a % 1.0) * TAU) as f32);
    Vop1 51, Vop1 63, "v_frexp_exp_i32_f32": lanes!(|a: f32| split(a.into()).1);
    Vop1 52, Vop1 64, "v_frexp_mant_f32": lanes!(|a: f32| split(a.into()).0 as f32);
    Vop3 648, Vop3 796, "v_ldexp_f32": lanes!(libm::scalbnf);
    Vop3 480, Vop3 764, "v_div_scale_f32": lanes!(single::scale);
    Vop3 482, Vop3 567, "v_div_fmas_f32": lanes!(single::fused_scale);
    Vop3 478, Vop3 551, "v_div_fixup_f32": lanes!(single::fix_up);

    Vop3 640, Vop3 807, "v_add_f64": lanes!(|a: f64, b: f64| a + b);
    Vop3 641, Vop3 808, "v_mul_f64": lanes!(|a: f64, b: f64| a * b);
    Vop3 460, Vop3 532, "v_fma_f64": FMA_F64;
    Vop2 4, No, "v_fmac_f64": FMA_F64.form(Form::Accumulate);
    Vop3 642, Vop3 809, "v_min_f64": lanes!(min_64);
    Vop3 643, Vop3 810, "v_max_f64": lanes!(max_64);
    Vop1 50, Vop1 62, "v_fract_f64": lanes!(|a: f64| fraction(a, f64::EPSILON / 2.0));
    Vop1 23, Vop1 23, "v_trunc_f64": lanes!(f64::trunc);
    Vop1 24, Vop1 24, "v_ceil_f64": lanes!(f64::ceil);
    Vop1 25, Vop1 25, "v_rndne_f64": lanes!(f64::round_ties_even);
    Vop1 26, Vop1 26, "v_floor_f64": lanes!(f64::floor);
    Vop1 37, Vop1 47, "v_rcp_f64": lanes!(f64::recip);
    Vop1 38, Vop1 49, "v_rsq_f64": lanes!(|a: f64| a.sqrt().recip());
    Vop1 40, Vop1 52, "v_sqrt_f64": lanes!(f64::sqrt);
    Vop1 48, Vop1 60, "v_frexp_exp_i32_f64": lanes!(|a: f64| split(a).1);
    Vop1 49, Vop1 61, "v_frexp_mant_f64": lanes!(|a: f64| split(a).0);
    Vop3 644, Vop3 811, "v_ldexp_f64": lanes!(libm::scalbn);
    Vop3 658, Vop3 815, "v_trig_preop_f64": lanes!(two_over_pi);
    Vop3 481, Vop3 765, "v_div_scale_f64": lanes!(double::scale);
    Vop3 483, Vop3 568, "v_div_fmas_f64": lanes!(double::fused_scale);
    Vop3 479, Vop3 552, "v_div_fixup_f64": lanes!(double::fix_up);

    Vop2 31, Vop2 50, "v_add_f16": ADD_F16;
    Vop2 32, Vop2 51, "v_sub_f16": halves!(|a, b| a - b);
    Vop2 33, Vop2 52, "v_subrev_f16": halves!(|a, b| b - a);
    Vop2 34, Vop2 53, "v_mul_f16": MUL_F16;
    Vop3 518, Vop3 584, "v_fma_f16": FMA_F16;
    Vop3 494, No, "v_fma_legacy_f16": FMA_F16;
    No, Vop2 54, "v_fmac_f16": FMA_F16.form(Form::Accumulate);
    No, Vop2 55, "v_fmamk_f16": FMA_F16.form(Form::Literal(1));
    No, Vop2 56, "v_fmaak_f16": FMA_F16.form(Form::Literal(2));
    Vop2 45, Vop2 57, "v_max_f16": MAX_F16;
    Vop2 46, Vop2 58, "v_min_f16": MIN_F16;
    Vop3 500, Vop3 585, "v_min3_f16": halves!(|a, b, c| min_64(min_64(a, b), c));
    Vop3 503, Vop3 588, "v_max3_f16": halves!(|a, b, c| max_64(max_64(a, b), c));
    No, Vop3 608, "v_maxmin_f16": halves!(|a, b, c| min_64(max_64(a, b), c));
    No, Vop3 609, "v_minmax_f16": halves!(|a, b, c| max_64(min_64(a, b), c));
    Vop3 506, Vop3 591, "v_med3_f16": halves!(|a, b, c| float_median(a, b, c));
    Vop1 68, Vop1 91, "v_floor_f16": halves!(|a| a.floor());
    Vop1 69, Vop1 92, "v_ceil_f16": halves!(|a| a.ceil());
    Vop1 70, Vop1 93, "v_trunc_f16": halves!(|a| a.trunc());
    Vop1 71, Vop1 94, "v_rndne_f16": halves!(|a| a.round_ties_even());
    Vop1 72, Vop1 95, "v_fract_f16": halves!(|a| fraction(a, 1.0 / 2048.0));
    Vop1 61, Vop1 84, "v_rcp_f16": halves!(|a| a.recip());
    Vop1 62, Vop1 85, "v_sqrt_f16": halves!(|a| a.sqrt());
    Vop1 63, Vop1 86, "v_rsq_f16": halves!(|a| a.sqrt().recip());
    Vop1 64, Vop1 87, "v_log_f16": halves!(|a| libm::log2(a));
    Vop1 65, Vop1 88, "v_exp_f16": halves!(|a| libm::exp2(a));
    Vop1 73, Vop1 96, "v_sin_f16": halves!(|a| libm::sin(a % 1.0 * TAU));
    Vop1 74, Vop1 97, "v_cos_f16": halves!(|a| libm::cos(a % 1.0 * TAU));
    Vop1 66, Vop1 89, "v_frexp_mant_f16": halves!(|a| split(a).0);
    Vop1 67, Vop1 90, "v_frexp_exp_i16_f16": lanes!(|a: Half| split(a.0).1 as i16);
    Vop2 51, Vop2 59, "v_ldexp_f16": lanes!(|a: Half, by: i16| Half(libm::scalbn(a.0, by.into())));
    Vop3 519, Vop3 596, "v_div_fixup_f16": FIX_UP_F16;
    Vop3 495, No, "v_div_fixup_legacy_f16": FIX_UP_F16;
    Vop3 672, Vop3 785, "v_pack_b32_f16":
        lanes!(|a: HalfBits, b: HalfBits| u32::from(a.0) | u32::from(b.0) << 16);

    Vop1 3, Vop1 3, "v_cvt_i32_f64": lanes!(|a: f64| a as i32);
    Vop1 4, Vop1 4, "v_cvt_f64_i32": lanes!(|a: i32| f64::from(a));
    Vop1 5, Vop1 5, "v_cvt_f32_i32": lanes!(|a: i32| a as f32);
    Vop1 6, Vop1 6, "v_cvt_f32_u32": lanes!(|a: u32| a as f32);
    Vop1 7, Vop1 7, "v_cvt_u32_f32": lanes!(|a: f32| a as u32);
    Vop1 8, Vop1 8, "v_cvt_i32_f32": lanes!(|a: f32| a as i32);
    Vop1 10, Vop1 10, "v_cvt_f16_f32": lanes!(|a: f32| Half(a.into()));
    Vop1 11, Vop1 11, "v_cvt_f32_f16": WIDEN;
    Vop1 12, Vop1 12, "v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32":
        lanes!(|a: f32| (f64::from(a) + 0.5).floor() as i32);
    Vop1 13, Vop1 13, "v_cvt_flr_i32_f32 v_cvt_floor_i32_f32": lanes!(|a: f32| a.floor() as i32);
    Vop1 15, Vop1 15, "v_cvt_f32_f64": lanes!(|a: f64| a as f32);
    Vop1 16, Vop1 16, "v_cvt_f64_f32": lanes!(|a: f32| f64::from(a));
    Vop1 17, Vop1 17, "v_cvt_f32_ubyte0": lanes!(|a: u32| f32::from(a as u8));
    Vop1 18, Vop1 18, "v_cvt_f32_ubyte1": lanes!(|a: u32| f32::from((a >> 8) as u8));
    Vop1 19, Vop1 19, "v_cvt_f32_ubyte2": lanes!(|a: u32| f32::from((a >> 16) as u8));
    Vop1 20, Vop1 20, "v_cvt_f32_ubyte3": lanes!(|a: u32| f32::from((a >> 24) as u8));
    Vop1 21, Vop1 21, "v_cvt_u32_f64": lanes!(|a: f64| a as u32);
    Vop1 22, Vop1 22, "v_cvt_f64_u32": lanes!(|a: u32| f64::from(a));
    Vop1 57, Vop1 80, "v_cvt_f16_u16": lanes!(|a: u16| Half(a.into()));
    Vop1 58, Vop1 81, "v_cvt_f16_i16": lanes!(|a: i16| Half(a.into()));
    Vop1 59, Vop1 82, "v_cvt_u16_f16": lanes!(|a: Half| a.0 as u16);
    Vop1 60, Vop1 83, "v_cvt_i16_f16": lanes!(|a: Half| a.0 as i16);
    Vop1 14, Vop1 14, "v_cvt_off_f32_i4": lanes!(|a: i32| (a << 28 >> 28) as f32 / 16.0);
    Vop3 477, Vop3 550, "v_cvt_pk_u8_f32": lanes!(|a: f32, byte: u32, old: u32| {
        old & !(0xff << (byte % 4 * 8)) | u32::from(a as u8) << (byte % 4 * 8)
    });
    No, Vop3 774, "v_cvt_pk_i16_f32":
        lanes!(|a: f32, b: f32| i32::from(a as i16) & 0xffff | i32::from(b as i16) << 16);
    No, Vop3 775, "v_cvt_pk_u16_f32":
        lanes!(|a: f32, b: f32| u32::from(a as u16) | u32::from(b as u16) << 16);
    Vop3 662, Vop2 47, "v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32":
        lanes!(|a: f32, b: f32| truncate_to_half(a) | truncate_to_half(b) << 16);

    Vop3p 14, Vop3p 14, "v_pk_fma_f16": FMA_F16.form(Form::Packed);
    Vop3p 15, Vop3p 15, "v_pk_add_f16": ADD_F16.form(Form::Packed);
    Vop3p 16, Vop3p 16, "v_pk_mul_f16": MUL_F16.form(Form::Packed);
    Vop3p 17, Vop3p 17, "v_pk_min_f16": MIN_F16.form(Form::Packed);
    Vop3p 18, Vop3p 18, "v_pk_max_f16": MAX_F16.form(Form::Packed);
    Vop3p 48, No, "v_pk_fma_f32": FMA_F32.form(Form::Packed);
    Vop3p 49, No, "v_pk_mul_f32": MUL_F32.form(Form::Packed);
    Vop3p 50, No, "v_pk_add_f32": ADD_F32.form(Form::Packed);
    Vop3p 35, Vop3p 19, "v_dot2_f32_f16": DOT2_F16.form(Form::FloatDot);
    Vop2 55, Vop2 2, "v_dot2c_f32_f16 v_dot2acc_f32_f16": DOT2_F16.form(Form::Accumulate);
    Vop3p 32, Vop3p 32, "v_fma_mix_f32": FMA_F32.form(Form::Mixed(Part::Whole));
    Vop3p 33, Vop3p 33, "v_fma_mixlo_f16": FMA_F32_TO_F16.form(Form::Mixed(Part::LOW));
    Vop3p 34, Vop3p 34, "v_fma_mixhi_f16": FMA_F32_TO_F16.form(Form::Mixed(Part::HIGH));

    Vopc 32, Vopc 0, "f16": lanes!(compare::<Half>).form(Form::Compare);
    Vopc 64, Vopc 16, "f32": lanes!(compare::<f32>).form(Form::Compare);
    Vopc 96, Vopc 32, "f64": lanes!(compare::<f64>).form(Form::Compare);
    Vopc 20, Vopc 125, "class_f16":
        lanes!(|a: HalfBits, classes: u16| in_class::<16, 10>(a.0.into(), classes.into()));
    Vopc 16, Vopc 126, "class_f32":
        lanes!(|a: u32, classes: u32| in_class::<32, 23>(a.into(), classes));
    Vopc 18, Vopc 127, "class_f64":
        lanes!(|a: f64, classes: u32| in_class::<64, 52>(a.to_bits(), classes));
}

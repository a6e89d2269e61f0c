//! Arithmetic that several instructions share, or that is too long for a row of a table.

/// All ones, where an instruction finds no bit.
const NOT_FOUND: u32 = u32::MAX;

#[inline(always)]
pub fn first_one(value: u64) -> u32 {
    if value == 0 { NOT_FOUND } else { value.trailing_zeros() }
}

#[inline(always)]
pub fn leading_zeros(value: u32) -> u32 {
    if value == 0 { NOT_FOUND } else { value.leading_zeros() }
}

#[inline(always)]
pub fn leading_zeros_64(value: u64) -> u32 {
    if value == 0 { NOT_FOUND } else { value.leading_zeros() }
}

#[inline(always)]
pub fn leading_signs(value: i32) -> u32 {
    leading_zeros((value ^ value >> 31) as u32)
}

#[inline(always)]
pub fn bit_field(value: u32, offset: u32, width: u32) -> u32 {
    value >> (offset % 32) & ((1 << (width % 32)) - 1)
}

#[inline(always)]
pub fn signed_bit_field(value: i32, offset: u32, width: u32) -> i32 {
    let spare = width.wrapping_neg() % 32;
    if spare == 0 { 0 } else { value >> (offset % 32) << spare >> spare }
}

#[inline(always)]
pub fn bit_mask(width: u32, offset: u32) -> u32 {
    ((1 << (width % 32)) - 1) << (offset % 32)
}

#[inline(always)]
pub fn high_product(a: u32, b: u32) -> u32 {
    ((u64::from(a) * u64::from(b)) >> 32) as u32
}

#[inline(always)]
pub fn signed_high_product(a: i32, b: i32) -> i32 {
    ((i64::from(a) * i64::from(b)) >> 32) as i32
}

#[inline(always)]
pub fn product_24(a: u32, b: u32) -> u64 {
    u64::from(a & 0xff_ffff) * u64::from(b & 0xff_ffff)
}

#[inline(always)]
pub fn signed_product_24(a: i32, b: i32) -> i64 {
    i64::from(a << 8 >> 8) * i64::from(b << 8 >> 8)
}

#[inline(always)]
pub fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}

/// The sum of the products of the elements of `a` and `b`. Bits 0 and 1 of `signed` say which of
/// them has signed elements.
#[inline(always)]
pub fn dot<const BITS: u32>(a: u32, b: u32, signed: u32) -> i64 {
    let element = |word: u32, index: u32, signed: u32| match signed {
        0 => i64::from(bit_field(word, index * BITS, BITS)),
        _ => i64::from(signed_bit_field(word as i32, index * BITS, BITS)),
    };
    (0..32 / BITS).map(|index| element(a, index, signed & 1) * element(b, index, signed & 2)).sum()
}

#[inline(always)]
pub fn absolute_differences<const BITS: u32>(a: u32, b: u32) -> u32 {
    let element = |word, index| bit_field(word, index * BITS, BITS);
    (0..32 / BITS).map(|index| element(a, index).abs_diff(element(b, index))).sum()
}

/// The bytes of a word, from those of three.
#[inline(always)]
pub fn each_byte(words: [u32; 3], function: impl Fn([u32; 3]) -> u32) -> [u32; 4] {
    [0, 8, 16, 24].map(|shift| function(words.map(|word| word >> shift & 0xff)))
}

/// Each byte of `choices` picks a byte of `high:low`, the sign of a half of them, or a constant.
#[inline(always)]
pub fn permute_bytes(high: u32, low: u32, choices: u32) -> u32 {
    let byte = |index: u32| (if index & 4 == 0 { low } else { high }) >> (index % 4 * 8) & 0xff;
    let pick = |position: u32| {
        let choice = choices >> position & 0xff;
        let ones = choice > 12 || choice < 12 && byte(choice * 2 + 1) >= 0x80;
        (if choice < 8 { byte(choice) } else { 0xff * u32::from(ones) }) << position
    };
    pick(0) | pick(8) | pick(16) | pick(24)
}

/// Whether the relation of `a` to `b` is among `relations`; see [`super::Form::Compare`].
#[inline(always)]
pub fn compare<T: PartialOrd>(a: T, b: T, relations: u32) -> bool {
    let relation = u32::from(a < b) | u32::from(a == b) << 1 | u32::from(a > b) << 2;
    (if relation == 0 { 8 } else { relation }) & relations != 0
}

/// Whether a float of `BITS` bits is in one of `classes`, which run from a signalling and a quiet
/// NaN through negative to positive infinity.
#[inline(always)]
pub fn in_class<const BITS: u32, const FRACTION: u32>(bits: u64, classes: u32) -> bool {
    let sign = 1 << (BITS - 1);
    let (magnitude, smallest_normal) = (bits & (sign - 1), 1 << FRACTION);
    let infinity = sign - smallest_normal;
    let rank = [1, smallest_normal, infinity].map(|bound| u32::from(magnitude >= bound));
    let rank = rank[0] + rank[1] + rank[2];
    let class = match magnitude > infinity {
        true => u32::from(magnitude & smallest_normal >> 1 != 0),
        false if bits & sign != 0 => 5 - rank,
        false => 6 + rank,
    };
    classes >> class & 1 != 0
}

#[inline(always)]
pub fn flush(value: f32) -> f32 {
    if value.abs() < f32::MIN_POSITIVE { 0f32.copysign(value) } else { value }
}

#[inline(always)]
pub fn unit_interval(value: f64) -> f64 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

macro_rules! extremes {
    ($float:ty, $min:ident, $max:ident) => {
        extremes!($float, $min, <, |);
        extremes!($float, $max, >, &);
    };
    ($float:ty, $name:ident, $better:tt, $merge_zeros:tt) => {
        /// Orders zeros by sign, ignores a quiet NaN, and returns NaN for a signalling one.
        #[inline(always)]
        pub fn $name(a: $float, b: $float) -> $float {
            let quiet = 1 << (<$float>::MANTISSA_DIGITS - 2);
            let signals = |value: $float| value.is_nan() && value.to_bits() & quiet == 0;
            if signals(a) || signals(b) {
                <$float>::NAN
            } else if a == b {
                <$float>::from_bits(a.to_bits() $merge_zeros b.to_bits())
            } else if a $better b || b.is_nan() {
                a
            } else {
                b
            }
        }
    };
}

extremes!(f32, min_32, max_32);
extremes!(f64, min_64, max_64);

pub fn float_median(a: f64, b: f64, c: f64) -> f64 {
    if a.is_nan() || b.is_nan() || c.is_nan() {
        return min_64(min_64(a, b), c);
    }
    max_64(min_64(a, b), min_64(max_64(a, b), c))
}

/// The fraction and the exponent, with infinities and NaN kept whole.
pub fn split(value: f64) -> (f64, i32) {
    if value.is_finite() { libm::frexp(value) } else { (value, 0) }
}

/// `value` less its floor, kept below 1 by `epsilon` at least.
#[inline(always)]
pub fn fraction(value: f64, epsilon: f64) -> f64 {
    let fraction = value - value.floor();
    if fraction > 1.0 - epsilon { 1.0 - epsilon } else { fraction }
}

/// The bits of the 16-bit float next towards zero.
pub fn truncate_to_half(value: f32) -> u32 {
    let nearest = half::f16::from_f32_const(value);
    u32::from(nearest.to_bits()) - u32::from(nearest.to_f32_const().abs() > value.abs())
}

pub fn brain_floats(word: u32) -> [f32; 2] {
    [word << 16, word & !0xffff].map(f32::from_bits)
}

pub fn round_to_brain_float(value: f32) -> u32 {
    half::bf16::from_f32_const(value).to_bits().into()
}

/// The `segment`th 53 bits of 2/π among those that matter to the sine of `angle`.
pub fn two_over_pi(angle: f64, segment: u32) -> f64 {
    /// The 1,201 bits that hardware has.
    #[rustfmt::skip]
    const FRACTION: [u64; 19] = [
        0xa2f9_836e_4e44_1529, 0xfc27_57d1_f534_ddc0, 0xdb62_9599_3c43_9041, 0xfe51_63ab_debb_c561,
        0xb724_6e3a_424d_d2e0, 0x0649_2eea_09d1_921c, 0xfe1d_eb1c_b129_a73e, 0xe882_35f5_2ebb_4484,
        0xe99c_7026_b45f_7e41, 0x3991_d639_8353_39f4, 0x9c84_5f8b_bdf9_283b, 0x1ff8_97ff_de05_980f,
        0xef2f_118b_5a0a_6d1f, 0x6d36_7ecf_27cb_09b7, 0x4f46_3f66_9e5f_ea2d, 0x7527_bac7_ebe5_f17b,
        0x3d07_39f7_8a52_92ea, 0x6bfb_5fb1_1f8d_5d08, 0x5603_3046_fc7b_0000,
    ];
    let exponent = (angle.abs().to_bits() >> 52) as usize;
    let skipped = segment as usize % 32 * 53 + exponent.saturating_sub(1077);
    let word = |index| u128::from(FRACTION.get(skipped / 64 + index).copied().unwrap_or(0));
    let bits = (word(0) << 64 | word(1)) << (skipped % 64) >> (128 - 53);
    libm::scalbn(bits as f64, if exponent >= 1968 { 128 } else { 0 } - 53 - skipped as i32)
}

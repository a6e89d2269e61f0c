//! The three instructions around LLVM's reciprocal iteration that make it IEEE division.
//!
//! `scale` moves numerator and denominator away from the ends of the exponent's range, and says
//! whether that changed the quotient. `fused_scale` undoes the change, and `fix_up` handles zeros,
//! infinities and NaN.

macro_rules! division {
    ($module:ident, $float:ty, step: $step:literal, steep: $steep:literal, tiny: $tiny:literal) => {
        pub mod $module {
            const BIAS: i32 = <$float>::MAX_EXP - 1;
            const FRACTION: u32 = <$float>::MANTISSA_DIGITS - 1;
            const UP: $float = <$float>::from_bits(((BIAS + $step) as u64 * (1 << FRACTION)) as _);
            const DOWN: $float = 1.0 / UP;

            #[inline(always)]
            fn exponent(value: $float) -> i32 {
                (value.abs().to_bits() >> FRACTION) as i32
            }

            #[inline(always)]
            pub fn scale(value: $float, denominator: $float, numerator: $float) -> ($float, bool) {
                let only = |which, factor| if value == which { value * factor } else { value };
                let huge_denominator = denominator.abs() > 1.0 / <$float>::MIN_POSITIVE;
                let tiny_quotient = (numerator / denominator).abs() < <$float>::MIN_POSITIVE;
                if numerator == 0.0 || denominator == 0.0 {
                    (<$float>::NAN, false)
                } else if exponent(numerator) - exponent(denominator) >= $steep {
                    (only(denominator, UP), true)
                } else if exponent(denominator) == 0 {
                    (value * UP, false)
                } else if huge_denominator && tiny_quotient {
                    (only(denominator, DOWN), true)
                } else if huge_denominator {
                    (value * DOWN, false)
                } else if tiny_quotient {
                    (only(numerator, UP), true)
                } else if exponent(numerator) <= $tiny {
                    (value * UP, false)
                } else {
                    (value, false)
                }
            }

            #[inline(always)]
            pub fn fused_scale(a: $float, b: $float, c: $float, scaled: bool) -> $float {
                let sum = a.mul_add(b, c);
                let small = sum * DOWN;
                // A denormal result is rounded a second time, which goes wrong only from a tie.
                let half_unit = <$float>::MIN_POSITIVE * UP * <$float>::EPSILON / 2.0;
                let tie = (sum - small * UP).abs() == half_unit;
                let error = a.mul_add(b, c - sum);
                if !scaled {
                    sum
                } else if exponent(c) > BIAS {
                    sum * UP
                } else if tie && error != 0.0 {
                    (sum + half_unit.copysign(error)) * DOWN
                } else {
                    small
                }
            }

            #[inline(always)]
            pub fn fix_up(quotient: $float, denominator: $float, numerator: $float) -> $float {
                let special = |value: $float| value == 0.0 || !value.is_finite();
                let sign = <$float>::from_bits(numerator.to_bits() ^ denominator.to_bits());
                let gap = exponent(denominator) - exponent(numerator);
                if special(numerator) || special(denominator) {
                    numerator / denominator
                } else if gap > BIAS + FRACTION as i32 {
                    <$float>::copysign(0.0, sign)
                } else if !quotient.is_finite() {
                    <$float>::INFINITY.copysign(sign)
                } else {
                    quotient.copysign(sign)
                }
            }
        }
    };
}

division!(single, f32, step: 64, steep: 96, tiny: 23);
division!(double, f64, step: 128, steep: 768, tiny: 53);

//! The methods of `f32` and `f64` that `core` lacks, from the toolchain's own libm.

macro_rules! methods {
    ($float:ident, $suffix:literal, $powi:literal) => {
        methods!(@core $float: floor() ceil() round() round_ties_even() trunc() fract() sqrt()
            mul_add(factor, addend) div_euclid(divisor) rem_euclid(divisor));
        methods!(@libm $float, $suffix: sin = "sin"() cos = "cos"() tan = "tan"() asin = "asin"()
            acos = "acos"() atan = "atan"() atan2 = "atan2"(x) sinh = "sinh"() cosh = "cosh"()
            tanh = "tanh"() exp = "exp"() exp2 = "exp2"() exp_m1 = "expm1"() ln = "log"()
            ln_1p = "log1p"() log2 = "log2"() log10 = "log10"() powf = "pow"(exponent)
            cbrt = "cbrt"() hypot = "hypot"(other));

        impl $float {
            #[rustc_allow_incoherent_impl]
            pub fn powi(self, exponent: i32) -> Self {
                unsafe extern "C" {
                    #[link_name = $powi]
                    safe fn powi(base: $float, exponent: i32) -> $float;
                }
                powi(self, exponent)
            }

            #[rustc_allow_incoherent_impl]
            pub fn log(self, base: Self) -> Self {
                self.ln() / base.ln()
            }

            #[rustc_allow_incoherent_impl]
            pub fn sin_cos(self) -> (Self, Self) {
                (self.sin(), self.cos())
            }
        }
    };
    (@core $float:ident: $($name:ident($($other:ident),*))*) => {
        impl $float {$(
            #[rustc_allow_incoherent_impl]
            #[inline]
            pub fn $name(self, $($other: Self),*) -> Self {
                core::$float::math::$name(self, $($other),*)
            }
        )*}
    };
    (@libm $float:ident, $suffix:literal: $($name:ident = $symbol:literal($($other:ident)?))*) => {
        impl $float {$(
            #[rustc_allow_incoherent_impl]
            pub fn $name(self, $($other: Self)?) -> Self {
                unsafe extern "C" {
                    #[link_name = concat!($symbol, $suffix)]
                    safe fn $name(value: $float, $($other: $float)?) -> $float;
                }
                $name(self, $($other)?)
            }
        )*}
    };
}

methods!(f32, "f", "__powisf2");
methods!(f64, "", "__powidf2");

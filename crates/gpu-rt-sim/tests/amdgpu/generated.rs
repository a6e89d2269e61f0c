//! Random programs, in which LLVM finds its fused, packed and partial-register instructions.

use std::fmt::Write;

use fastrand::Rng;

use crate::compiled::agrees_with_the_host;

const INTEGERS: [&str; 10] = ["u8", "i8", "u16", "i16", "u32", "i32", "u32", "u64", "i64", "u128"];
const FLOATS: [&str; 3] = ["f16", "f32", "f64"];

// `#` is a value of the statement's type `T`, `K` a small number, and `N` a shift of `T`.
const ON_ANY: &str = "# + #; # - #; # * #; # * # + #; -#; #; # < # ? # : #; # >= # ? # : #; # == #";
const ON_INTEGERS: &str = "# & #; # | #; # ^ #; ~#; # & # | #; (# << N) + #; # << N | # >> N; # >> N;
    # << (# & 7); # >> (# & 7); # >> N & K; # & 0xff00 | # & 0xff; divide(#, #); modulo(#, #); # / K;
    EACH(min, #, #); EACH(max, EACH(min, #, #), #); EACH(add_sat, #, #); EACH(sub_sat, #, #);
    EACH(popcount, #); EACH(bitreverse, #); EACH(fshl, #, #, #); __builtin_clzg(u64(#), 3);
    __builtin_ctzg(u32(#), 40); (# & 0xffffff) * (# & 0xffffff); __builtin_bswap32(#);
    u128(#) * # >> 32; load<T>(memory, #); load<T>(memory, K); (store(memory, #, #), #);
    (store(memory, K, #), #); i8(#) * i8(# >> 7) + #;
    (Pair<T>{#, #} * Pair<T>{#, #} + T(K)).yx.x; (Pair<T>{#, #} >> T(N)).y";
const ON_FLOATS: &str = "# / #; EACH(fma, #, #, #); EACH(fma, -#, #, #) * 2; EACH(abs, #) * #;
    EACH(sqrt, #); EACH(floor, #); EACH(ceil, #); EACH(trunc, #); EACH(rint, #); EACH(round, #);
    __builtin_isinf(#); __builtin_isnormal(#); __builtin_isfinite(#); # * 0.5f; # > 1 ? 1 : #;
    __builtin_ldexp(f64(#), K - 20); pair(Pair<T>{#, #} * Pair<T>{#, #}); pair(Pair<T>{#, #} - #)";

struct Generator {
    rng: Rng,
    /// How many variables there are.
    count: usize,
}

impl Generator {
    fn variable(&mut self) -> String {
        let recent = if self.rng.bool() { self.count.saturating_sub(3) } else { 0 };
        format!("v{}", self.rng.usize(recent..self.count))
    }

    fn expression(&mut self, ty: &str) -> String {
        let own = if FLOATS.contains(&ty) { ON_FLOATS } else { ON_INTEGERS };
        let forms: Vec<_> = ON_ANY.split(';').chain(own.split(';')).collect();
        let width: u32 = ty[1..].parse().unwrap();
        let mut text = String::new();
        for letter in self.rng.choice(forms).unwrap().chars() {
            text += &match letter {
                '#' if self.rng.u8(..8) == 0 => format!("{ty}({})", self.rng.i32(-20..300)),
                '#' => format!("to<{ty}>({})", self.variable()),
                'K' => self.rng.u32(1..40).to_string(),
                'N' => self.rng.u32(..width).to_string(),
                'T' => ty.into(),
                _ => letter.into(),
            };
        }
        text
    }

    fn function(&mut self, name: usize) -> String {
        let mut text = format!(
            "NOINLINE void f{name}(Random &r) {{ u8 memory[48] = {{}}; u64 v0 = r.edgy(); i32 v1 = r.bits();
            u16 v2 = r.bits(); f32 v3 = i16(r.bits()) / 64.0f;"
        );
        self.count = 4;
        // Two types to a function give LLVM chains to combine.
        let types = [(); 2].map(|()| self.rng.choice([&INTEGERS[..], &FLOATS].concat()).unwrap());
        for index in 4..28 {
            let ty = self.rng.choice(types).unwrap();
            write!(text, "\n{ty} v{index} = {};", self.expression(ty)).unwrap();
            self.count += 1;
            if self.rng.u8(..8) == 0 {
                let (bound, next) = (self.variable(), self.expression(ty));
                write!(text, "for (u32 i = bits({bound}) % 3; i--;) v{index} = {next};").unwrap();
            }
            if self.rng.bool() {
                write!(text, "r.see(bits(v{index}));").unwrap();
            }
        }
        text + "}\n"
    }
}

fn program(seed: u64) -> String {
    const FUNCTIONS: usize = 10;
    let mut generator = Generator { rng: Rng::with_seed(seed), count: 0 };
    let functions: String = (0..FUNCTIONS).map(|name| generator.function(name)).collect();
    let calls: String = (0..FUNCTIONS).map(|name| format!("f{name}(r);")).collect();
    let header = include_str!("programs/generated.h");
    format!("{header}{functions} u64 run(Random r) {{ {calls} return r.hash; }}")
}

/// `GPU_RT_SEEDS=FIRST..END` tries others.
#[test]
fn random_programs() {
    let seeds = std::env::var("GPU_RT_SEEDS").unwrap_or("0..2".into());
    let (first, end) = seeds.split_once("..").expect("`GPU_RT_SEEDS` is FIRST..END");
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        println!("seed {seed}");
        agrees_with_the_host(&program(seed));
    }
}

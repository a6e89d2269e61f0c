//! Generates C++ whose jumps go anywhere, to test where lanes meet and which registers share a slot.

use std::fmt::Write;

use fastrand::Rng;

const FUNCTIONS: usize = 6;
const LABELS: usize = 12;
const TYPES: [&str; 8] = ["u8", "u16", "u32", "u64", "u8", "u32", "u64", "u64"];

fn variable(rng: &mut Rng) -> String {
    match rng.u8(..5) {
        0 => format!("own[v{} % 8]", rng.usize(..TYPES.len())),
        _ => format!("v{}", rng.usize(..TYPES.len())),
    }
}

fn expression(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return if rng.u8(..4) == 0 {
            format!("{}ul", rng.u16(..))
        } else {
            format!("u64({})", variable(rng))
        };
    }
    let [a, b] = [(); 2].map(|()| expression(rng, depth - 1));
    match rng.u8(..7) {
        0 => format!("({a} >> {b} % 64)"),
        1 => format!("({a} % ({b} | 1))"),
        2 => format!("u64(short({a}) < int({b}))"),
        _ => format!("({a} {} {b})", rng.choice(["+", "-", "*", "^"]).unwrap()),
    }
}

/// A function calls only those before it, and each jump burns fuel, so every run ends.
fn statement(rng: &mut Rng, function: usize) -> String {
    let (target, value) = (variable(rng), expression(rng, 2));
    let [a, b, c] = [(); 3].map(|()| rng.usize(..LABELS));
    let [first, second] = [(); 2].map(|()| rng.usize(..function.max(1)));
    match rng.u8(..8) {
        0 | 1 => format!("if ({value} % 3 == 0 && fuel-- > 0) goto l{a};"),
        2 => format!(
            "if (fuel-- > 0) switch ({value} % 7) {{ case 0: goto l{a}; case 1: {target} += 9;
            case 2: goto l{b}; case 3: r.see({target}); break; case 4: goto l{c}; }}"
        ),
        3 => format!("if ({value} % 11 == 0) return {target};"),
        4 if function > 0 => format!(
            "{{ u64 got = ({value} % 2 ? f{first} : f{second})(r, v3, fuel / 2); {target} = got; }}"
        ),
        _ => format!("{target} = {value};"),
    }
}

/// Defines `u64 run(Random)`.
pub fn program(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let mut text = String::new();
    for function in 0..FUNCTIONS {
        writeln!(text, "NOINLINE u64 f{function}(Random &r, u64 in, int fuel) {{").unwrap();
        text += "u32 own[8] = {u32(in)};\n";
        for (number, ty) in TYPES.iter().enumerate() {
            writeln!(text, "{ty} v{number} = r.bits();").unwrap();
        }
        for label in 0..LABELS {
            let [a, b] = [(); 2].map(|()| statement(rng, function));
            writeln!(text, "l{label}: {a}\n{b}").unwrap();
        }
        writeln!(text, "r.see({}); return v6; }}", expression(rng, 3)).unwrap();
    }
    text + &format!("u64 run(Random r) {{ r.see(f{}(r, 1, 24)); return r.hash; }}\n", FUNCTIONS - 1)
}

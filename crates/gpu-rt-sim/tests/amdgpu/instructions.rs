//! The corners of single instructions, with results worked out from AMD's manuals.

use crate::support::{GPUS, Gpu, Grid};

/// The instructions of each case for a GPU, and what they must leave in `v[0:1]`.
fn cases(gpu: Gpu) -> Vec<(&'static str, u64)> {
    let sections = include_str!("programs/instructions.txt").split("\n[").skip(1);
    let own =
        sections.filter(|section| section.starts_with("both") || section.starts_with(gpu.name));
    let cases = own.flat_map(str::lines).filter_map(|line| line.split_once(" => "));
    cases.map(|(code, result)| (code, u64::from_str_radix(result, 16).unwrap())).collect()
}

#[test]
fn each_gives_its_result_on_one_lane_on_some_and_on_a_wave() {
    for gpu in GPUS {
        let (cases, size) = (cases(gpu), gpu.wave_size as usize);
        let vcc = if size == 64 { "vcc" } else { "vcc_lo" };
        let statement = |(at, (code, _)): (usize, &(&str, u64))| {
            let code = code.replace("; ", "\\n").replace("VCC", vcc);
            format!(
                r#"{{ u64 v = 0; asm volatile("{code}" : "+{{v[0:1]}}"(v) :: "v2", "v3", "v4", "v5",
                "s0", "s1", "s2", "s3", "vcc", "scc", "m0"); words[{at} * {size} + thread()] = v; }}"#
            )
        };
        let image = gpu.kernel("", &cases.iter().enumerate().map(statement).collect::<String>());
        for lanes in [1, 11, size] {
            let found = Grid::new(1, lanes as u32).finish(&image, vec![0; cases.len() * size]);
            for (&(code, expected), found) in cases.iter().zip(found.chunks(size)) {
                let right = found[..lanes].iter().all(|&found| found == expected);
                assert!(right, "{gpu:?}: {code} gives {:x?}, not {expected:x}", &found[..lanes]);
            }
        }
    }
}

//! The corners of single instructions, with results worked out from the PTX manual.

use std::process::Command;

use crate::support::{Grid, kernel, tool};

const VARIABLES: &str = ".global .align 16 .b8 cell[16]; .const .b16 table[2] = {1};";

/// The instructions of each case, which end by setting `%d`, and the value that they must give.
fn cases() -> impl Iterator<Item = (String, u64)> {
    let lines = include_str!("programs/instructions.txt").lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let (code, result) = line.split_once(" => ").unwrap();
        let widen = match &result[..1] {
            "h" => "cvt.u64.u16 %d, %h;",
            "r" => "cvt.u64.u32 %d, %r;",
            "p" => "selp.b64 %d, 1, 0, %p;",
            _ => "",
        };
        let code = format!("{{ {code}; {widen} st.b64 [%words], %d; }}\n");
        (code, u64::from_str_radix(&result[2..], 16).unwrap())
    })
}

#[test]
fn each_gives_its_result_on_one_lane_and_on_a_warp() {
    for (code, expected) in cases() {
        let lanes: &[u32] = if code.contains("[cell]") { &[1] } else { &[1, 32] };
        for &lanes in lanes {
            let found = Grid::new(1, lanes).finish(&kernel(VARIABLES, &code), vec![0])[0];
            assert!(found == expected, "{code} gives {found:x} on {lanes} lanes, not {expected:x}");
        }
    }
}

#[test]
fn ptxas_accepts_them() {
    let folder = tempfile::tempdir().unwrap();
    let all: String = cases().map(|(code, _)| code).collect();
    std::fs::write(folder.path().join("all.ptx"), kernel(VARIABLES, &all)).unwrap();
    tool(Command::new("ptxas").current_dir(&folder).args(["-arch=sm_90", "-O0", "all.ptx"]), "");
    assert!(folder.path().join("elf.o").exists());
}

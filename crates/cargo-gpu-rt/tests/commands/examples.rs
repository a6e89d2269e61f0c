//! The example programs, on the grids of their settings.

use crate::project::*;
use crate::support::*;

fn output(example: &str, gpu: &str, rest: &str) -> String {
    let words = format!("run --release --device sim --gpu {gpu} {rest}");
    run(&mut tool(&in_repository("examples").join(example), &words)).expect(0, &[]).stdout
}

#[test]
fn hello_counts_primes() {
    for gpu in GPUS {
        let expected = "counting on 64 threads\n1229 primes below 10000\n";
        assert_eq!(output("hello", gpu, "--threads 64 --blocks 1"), expected);
    }
}

#[test]
fn spell_suggests_the_nearest_first() {
    for gpu in GPUS {
        let expected = "kernal: kernel\ntread: thread, stream\nwrp: warp, wrap, word\n";
        assert_eq!(output("spell", gpu, "-- wrp kernal tread"), expected);
    }
}

#[test]
fn histogram_counts_every_number_once() {
    for gpu in GPUS {
        let chart = output("histogram", gpu, "");
        let totals =
            Vec::from_iter(chart.lines().filter_map(|line| line.split_whitespace().nth(3)));
        assert_eq!(totals, ["391", "1451", "1455", "1368", "325", "9"]);
    }
}

//! Statics that point to themselves and to each other, which PTX cannot say directly.

#![no_std]
#![no_main]

use core::hint::black_box;
use gpu_rt::println;

struct Node(u32, &'static Node);

static ALONE: Node = Node(1, &ALONE);
static LEFT: Node = Node(2, &RIGHT);
static RIGHT: Node = Node(3, &Node(4, &LEFT));

#[gpu_rt::entry]
fn main() {
    for start in [&ALONE, &LEFT] {
        let walk = core::iter::successors(Some(black_box(start)), |node| Some(node.1));
        println!("{}", walk.take(5).fold(0, |digits, node| digits * 10 + node.0));
    }
}

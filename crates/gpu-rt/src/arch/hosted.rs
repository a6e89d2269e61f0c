//! The host, seen as a grid of one thread.

pub fn position_in_block() -> [u32; 3] {
    [0; 3]
}

pub fn block_position() -> [u32; 3] {
    [0; 3]
}

pub fn block_shape() -> [u32; 3] {
    [1; 3]
}

pub fn grid_shape() -> [u32; 3] {
    [1; 3]
}

pub fn grid_threads() -> [u64; 3] {
    [1; 3]
}

pub fn lane_index() -> u32 {
    0
}

pub fn lane_count() -> u32 {
    1
}

pub unsafe fn barrier() {}

//! Prints the CRC-32 of each file, computed on this machine's GPU, or in the simulator.
//!
//!     cargo run -- FILE...

use gpu_rt_host::{Device, DeviceOptions, Grid, Image, Library};

const PIECE: usize = 1024;
const THREADS: usize = 128;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let options = DeviceOptions::default();
    let image = Image::choose(gpu_rt_host::include_images!("kernels"), options.choice)?;
    let device = Device::open(&options, &image)?;
    if let Some(fallback) = device.fallback() {
        eprintln!("note: {fallback}");
    }
    // The constructors build the tables here.
    let mut library = Library::load(device, &image)?;

    for path in std::env::args_os().skip(1) {
        let name = path.display();
        let bytes = std::fs::read(&path).map_err(|error| format!("{name}: {error}"))?;
        let (bytes, sum) = (library.upload(&bytes)?, library.alloc::<u32>(1)?);
        let blocks = bytes.len().div_ceil(PIECE * THREADS).max(1).try_into()?;
        let grid = Grid::linear(blocks, THREADS as u32);
        // SAFETY: these are `crc32`'s parameters, and the length is the buffer's.
        unsafe { library.launch("crc32", grid, &[&bytes, &bytes.len(), &PIECE, &sum]) }?;
        println!("{:08x}  {name}", library.read(&sum)?[0]);
    }
    // The destructor reports the total.
    Ok(library.close()?)
}

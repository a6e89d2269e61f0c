//! Where objects live, as the image shows it, and what their destructors see.

use gpu_rt_abi::manifest::Space;

use crate::support::{Folder, GPUS, in_project};

const MAIN: &str = r#"void work(void);
void note(int id, unsigned long address) { say("value", id); say("address", address); }
int main(void) { work(); }"#;

/// Each object is shown by `work`, in the order in which its destructor then shows it.
const OPENCL: &str = r#"extern "C" void note(int, unsigned long);
struct Global { int id; ~Global() { note(id, (unsigned long)(__global int *)&id); } };
struct Constant {
  int id;
  constexpr Constant(int id) __constant : id(id) {}
  ~Constant() __constant { note(id, (unsigned long)&id); }
};
__global Global in_global{1};
__constant Constant in_constant(2), also_constant(3);
extern "C" void work() {
  in_global.id = 4;
  note(3, (unsigned long)&also_constant);
  note(2, (unsigned long)&in_constant);
  note(4, (unsigned long)&in_global);
}"#;

const HIP: &str = r#"extern "C" __device__ void note(int, unsigned long);
struct Object { int id; __device__ ~Object() { note(id, (unsigned long)this); } };
__device__ Object in_global{1};
__constant__ Object in_constant{2}, also_constant{3};
extern "C" __device__ void work() {
  in_global.id = 4;
  note(3, (unsigned long)&also_constant);
  note(2, (unsigned long)&in_constant);
  note(4, (unsigned long)&in_global);
}"#;

/// In PTX, a variable's declaration says. A code object keeps constants in a read-only section, and
/// has no symbol in shared memory, whose size each kernel states.
fn space_in_image(folder: &Folder, image: &str, name: &str) -> Option<Space> {
    let (listing, spaces) = match folder.bytes(image).starts_with(b"\x7fELF") {
        true => (
            folder.run(&format!("llvm-objdump-22 --syms {image}")),
            [".data", ".bss", ".rodata", ".shared"],
        ),
        false => (folder.text(image), [".global", ".global", ".const", ".shared"]),
    };
    let declarations =
        listing.lines().filter(|line| line.contains(name) && !line.starts_with("\t//"));
    let mut words = declarations.flat_map(str::split_whitespace);
    let index = words.find_map(|word| spaces.iter().position(|&space| space == word))?;
    Some([Space::Global, Space::Global, Space::Constant, Space::Shared][index])
}

#[test]
fn clangs_objects_stay_in_their_spaces_and_are_destroyed_there() {
    let objects = [
        ("in_global", Space::Global),
        ("in_constant", Space::Constant),
        ("also_constant", Space::Constant),
    ];
    for folder in GPUS.map(Folder::new) {
        folder.source("main.c", MAIN).write("objects.clcpp", OPENCL).write("objects.hip", HIP);
        for flags in
            ["objects.clcpp -O0", "objects.clcpp -O2", "objects.hip -O0", "objects.hip -O2"]
        {
            let printed = folder.output_of(&format!("main.c {flags}"));
            let lines = Vec::from_iter(printed.split(','));
            assert_eq!(lines.len(), 12, "{printed}");
            assert_eq!(lines[..6], lines[6..], "{flags}");

            let listed = folder.manifest("a.out").objects;
            assert_eq!(
                Vec::from_iter(listed.iter().map(|object| (&*object.name, object.space))),
                objects
            );
            for (name, space) in objects {
                assert_eq!(
                    space_in_image(&folder, "a.out", name),
                    Some(space),
                    "{name} in {flags}"
                );
            }
        }
    }
}

/// The device suite runs this program, and checks what each drop sees.
#[test]
fn rusts_objects_are_placed_in_their_spaces() {
    let target = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("cc/spaces");
    for (gpu, image) in GPUS.into_iter().zip([
        "nvptx64-nvidia-cuda/release/object_spaces.ptx",
        "amdgcn-amd-amdhsa/release/object_spaces.hsaco",
    ]) {
        let (folder, manifest) = (Folder::new(gpu), in_project("device-tests/rust/Cargo.toml"));
        folder.run(&format!("cargo-gpu-rt build --release --bin object_spaces --manifest-path {manifest:?} --target-dir {target:?}"));
        folder.write("image", std::fs::read(target.join("gpu-rt").join(gpu).join(image)).unwrap());
        assert_eq!(space_in_image(&folder, "image", "IN_GLOBAL"), Some(Space::Global));
        assert_eq!(
            space_in_image(&folder, "image", "IN_CONSTANT14___GPU_RT_VALUE"),
            Some(Space::Constant)
        );
        if gpu.starts_with("sm_") {
            assert_eq!(space_in_image(&folder, "image", "IN_SHARED"), Some(Space::Shared));
        } else {
            assert_eq!(space_in_image(&folder, "image", "SQUARES"), None);
            let notes = folder.run("llvm-readelf-22 --notes image");
            let size = notes
                .lines()
                .find_map(|line| line.trim().strip_prefix(".group_segment_fixed_size:"));
            assert!((4000..4200).contains(&size.unwrap().trim().parse().unwrap()), "{notes}");
        }
    }
}

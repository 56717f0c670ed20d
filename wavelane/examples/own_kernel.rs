//! A kernel of your own, written once for HIP and OpenCL, between two of Wavelane's calls.
//!
//! `cargo run --release -p wavelane --example own_kernel -- [DEVICE]`

use wavelane::{Complex, KernelArgument, KernelSource, ScalarType};

const GROUP_SIZE: u32 = 64;
const ROTATE: &str = "
KERNEL void rotate_all(VIEW(cplx, points), u64 len, cplx turn) {
    const u64 index = global_id();
    if (index < len) {
        ELEMENTS(points)[index] = complex_mul(ELEMENTS(points)[index], turn);
    }
}";

fn main() -> wavelane::Result<()> {
    let gpu = wavelane::open(&std::env::args().nth(1).unwrap_or("auto".into()))?;
    let kernel =
        gpu.compile(&KernelSource::new("rotate_all", GROUP_SIZE).complex(ScalarType::F32).include(ROTATE))?;

    let (start, turn) = (Complex::new(1.0f32, 2.0), Complex::new(0.6f32, 0.8));
    let mut points = gpu.zeros(1000)?;
    gpu.fill(&mut points, start)?;

    let mut rest = points.slice_mut(1..)?;
    let len = rest.len() as u64;
    let arguments =
        [KernelArgument::output(&mut rest), KernelArgument::value(len), KernelArgument::value(turn)];
    // SAFETY: the arguments match the kernel's, and each thread touches its own element of the view.
    unsafe { gpu.launch(&kernel, (len as u32).div_ceil(GROUP_SIZE), &arguments) }?;

    let points = gpu.download(&points)?;
    assert!(points[0] == start && points[1..].iter().all(|&point| point == start * turn));
    println!("Rotated {len} points on {}", gpu.info().name);
    Ok(())
}

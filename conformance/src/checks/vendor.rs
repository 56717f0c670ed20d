//! The complex functions of HIP's own header, or of CUDA's on that platform.

use std::path::Path;

use num_complex::Complex64;
use wavelane_core::{DeviceInfo, ElementType, Error, KernelSource, ScalarType};

use super::Test;
use crate::array::Array;
use crate::bits::{Bits, FLOATS};
use crate::checks::launch;
use crate::context::Context;
use crate::failure::{Failure, Verdict, difference, ensure};
use crate::generate::{Recipe, length};
use crate::oracle::vendor::Function;

pub(super) fn tests() -> Vec<Test> {
    let test = |ty, function| {
        let name = format!("vendor/{function:?}").to_lowercase();
        Test::on(ty, &name, move |context| property(context, ty, function)).only_on(match function {
            Function::Sqabs => |device| device.backend == "hip" && !is_cuda(device),
            _ => |device| device.backend == "hip",
        })
    };
    FLOATS.into_iter().flat_map(|ty| Function::ALL.map(|function| test(ty, function))).collect()
}

fn is_cuda(device: &DeviceInfo) -> bool {
    device.platform == "nvidia"
}

/// hipRTC has its functions built in, from ROCm 6. NVRTC must be shown the toolkit's header.
fn include_line(device: &DeviceInfo) -> Verdict<String> {
    if !is_cuda(device) {
        return Ok(String::new());
    }
    let compiler = device.compiler.path.as_deref().unwrap_or(Path::new(""));
    let folders = compiler.ancestors().skip(1).take(3).flat_map(|folder| {
        // The second is where NVIDIA's Python packages keep it.
        ["include", "cuda_runtime/include"].map(|headers| folder.join(headers))
    });
    let header = folders.map(|folder| folder.join("cuComplex.h")).find(|header| header.is_file());
    // The path becomes source text, where nothing can be escaped.
    match header.as_deref().and_then(Path::to_str).filter(|path| !path.contains(['"', '\n', '\r'])) {
        Some(path) => Ok(format!("#include \"{path}\"")),
        None => Err(Failure::Skipped(format!("cuComplex.h is not installed beside {}", compiler.display()))),
    }
}

fn source(context: &Context, ty: ScalarType) -> Verdict<KernelSource> {
    let device = context.engine.info();
    let include = include_line(device)?;
    // Only a compiler that lacks the type is excused. One that then rejects a function fails.
    let complex = if is_cuda(device) { "cuFloatComplex" } else { "hipFloatComplex" };
    let probe = format!("KERNEL void reach(GLOBAL {complex} *z) {{}}");
    match context
        .kernels
        .compile(context.engine, &launch::source(context, "reach").include(&include).include(&probe))
    {
        Err(Failure::Error(Error::Compile { log, .. })) => {
            let cause =
                log.lines().find_map(|line| line.split_once("error")).map_or(&*log, |(_, cause)| cause);
            return Err(Failure::Skipped(format!(
                "the run-time compiler cannot reach {complex}: {}",
                cause.trim_start_matches([':', ' '])
            )));
        }
        outcome => outcome?,
    };
    let source = launch::source(context, "vendor_complex")
        .include(&include)
        .define("CUDA_NAMES", u8::from(is_cuda(device)))
        .define("SINGLE", u8::from(ty == ScalarType::F32));
    let numbered = |source: KernelSource, function: Function| {
        source.define(&format!("FUNCTION_{function:?}").to_uppercase(), function as u32)
    };
    Ok(Function::ALL.into_iter().fold(source, numbered).include(wavelane_kernels_hip::VENDOR_COMPLEX))
}

fn property(context: &Context, ty: ScalarType, function: Function) -> Verdict {
    let (engine, source) = (context.engine, source(context, ty)?);
    let cuda = is_cuda(engine.info());
    context.property(24, (length(context.capped(2000)), Recipe::any(ty)), |(len, recipe)| {
        let scalars = recipe.make(ty, 6 * len);
        let input = Array::of(engine, ty, &scalars, recipe.offset)?;
        let output = Array::poisoned(engine, ElementType::Scalar(ty), 2 * len, 0)?;
        // SAFETY: the kernel has these parameters, and reads six scalars and writes two an item.
        let results = unsafe { launch::map(context, &source, [&input, &output], len, function as u32) }?;
        for (scalars, result) in scalars.chunks(6).zip(results.chunks(2)) {
            let operands =
                [0, 2, 4].map(|at| Complex64::new(ty.decode(scalars[at]), ty.decode(scalars[at + 1])));
            let expected = function.evaluate(ty, cuda, operands);
            for (part, obtained, expected) in
                [("real", result[0], expected.re), ("imaginary", result[1], expected.im)]
            {
                let shown = |at: usize| format!("({}, {})", ty.show(scalars[at]), ty.show(scalars[at + 1]));
                ensure!(
                    obtained == ty.encode(expected) || ty.is_nan(obtained) && expected.is_nan(),
                    "the {part} part of {function:?}, with operands {}: {}",
                    [0, 2, 4].map(shown).join(", "),
                    difference(ty, obtained, ty.encode(expected))
                );
            }
        }
        Ok(())
    })
}

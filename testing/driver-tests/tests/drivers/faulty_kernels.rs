//! The conformance suite catches faults planted in kernels, which run on the emulator.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use wavelane_algorithms::DeviceBackend;
use wavelane_conformance::{DeviceReport, Level, Options, Status, Tester, conformance_test, run};
use wavelane_core::*;
use wavelane_hip_sys_wrap::{HipDevice, compile_without_device, open};
use wavelane_kernels_hip::Target;

use crate::child::Child;

#[derive(Clone, Copy)]
enum Fault {
    None,
    /// These lines follow the prelude in every kernel.
    Prefix(&'static str),
    IgnoresOptions,
}

use Fault::{IgnoresOptions, Prefix};

struct Faulty {
    card: HipDevice,
    info: DeviceInfo,
    fault: Fault,
    compiled: Arc<Mutex<Vec<KernelSource>>>,
}

impl Faulty {
    /// AMD documents no limits for its math functions, so those tests are held to NVIDIA's.
    fn new(fault: Fault, test: &str) -> Self {
        let card = open(0).unwrap();
        let mut info = card.info().clone();
        if test.starts_with("math") {
            info.platform = "nvidia".into();
        }
        Self { card, info, fault, compiled: Arc::default() }
    }

    fn check(fault: Fault, test: &str) -> DeviceReport {
        run(
            &Engine::new(DeviceBackend::new(Self::new(fault, test))),
            &Options::default().filter(test).max_len(1 << 15),
        )
    }
}

impl Queue for Faulty {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }
    fn owner(&self) -> Owner {
        self.card.owner()
    }
    fn allocate(&self, bytes: usize) -> Result<Allocation> {
        self.card.allocate(bytes)
    }
    fn write(&self, to: &Allocation, offset: usize, data: &[u8]) -> Result<()> {
        self.card.write(to, offset, data)
    }
    fn read(&self, from: &Allocation, offset: usize, data: &mut [u8]) -> Result<()> {
        self.card.read(from, offset, data)
    }
    fn copy(
        &self,
        from: &Allocation,
        start: usize,
        to: &Allocation,
        offset: usize,
        bytes: usize,
    ) -> Result<()> {
        self.card.copy(from, start, to, offset, bytes)
    }
    fn synchronize(&self) -> Result<()> {
        self.card.synchronize()
    }
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.card.time(work)
    }
}

// SAFETY: it breaks the contract on purpose, but only on the emulator, which traps stray accesses.
unsafe impl Device for Faulty {
    fn compile(&self, source: &KernelSource) -> Result<Kernel> {
        let mut source = source.clone();
        match self.fault {
            Prefix(lines) => source.text.insert_str(0, &format!("{lines}\n")),
            IgnoresOptions => source.default_arithmetic = true,
            Fault::None => {}
        }
        self.compiled.lock().unwrap().push(source.clone());
        self.card.compile(&source)
    }

    unsafe fn launch(&self, kernel: &Kernel, groups: u32, arguments: &[Argument<'_>]) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.card.launch(kernel, groups, arguments) }
    }
}

macro_rules! caught {
    ($($(#[$attribute:meta])* $name:ident: $fault:expr => $test:literal saying $words:literal;)*) => {$(
        #[test]
        $(#[$attribute])*
        fn $name() {
            let child = Child::running(|| {
                let sound = Faulty::check(Fault::None, $test);
                assert!(sound.passed() && sound.tests.len() == 1, "{sound}");
                let faulty = Faulty::check($fault, $test);
                assert!(faulty.count(Status::Fail) == 1 && faulty.to_string().contains($words), "{faulty}");
            });
            child.command().run();
        }
    )*};
}

caught! {
    a_vendor_conjugate_that_keeps_its_sign: Prefix("#define hipConj(z) (z)") => "vendor/conj/f64" saying "imaginary part of Conj";
    a_vendor_magnitude_through_f32: Prefix("#define hipCabs(z) sqrtf(hipCsqabs(z))") => "vendor/abs/f64" saying "ULP distance";
    a_vendor_multiply_add_through_f32:
        Prefix("#define hipCfma(a, b, c) hipComplexFloatToDouble(hipComplexDoubleToFloat(hipCfma(a, b, c)))")
        => "vendor/fma/f64" saying "part of Fma";
    a_vendor_product_lane_by_lane: Prefix("#define hipCmulf(a, b) hipFloatComplex{a.x * b.x, a.y * b.y}") => "vendor/mul/f32" saying "part of Mul";
    a_vendor_function_that_is_missing: Prefix("#define hipCdivf missing") => "vendor/div/f32" saying "did not compile";
    a_sine_with_a_short_pi: Prefix("#define sinf(x) sinf(__builtin_fmodf(x, 6.2831855f))") => "math/sin/f32" saying "where the limit is 2";
    a_sine_that_loses_the_sign_of_zero: Prefix("#define sinf(x) (sinf(x) + 0.0f)") => "math/sin/f32" saying "a zero of the wrong sign";
    an_exponential_wrong_in_a_narrow_range:
        Prefix("#define expf(x) (expf(x) + (f32_bits(x) >> 17 == 0x1234 ? 1e-6f : 0))") => "math/exp/f32" saying "where the limit is 2";
    an_exponential_that_never_overflows:
        Prefix("#define expf(x) (x > 100 ? 3.4028235e38f : expf(x))") => "math/exp/f32" saying "obtained 3.4028235e38";
    a_native_sine_of_too_few_bits: Prefix("#define __sinf(x) (sinf(x) + 16 - 16)") => "math/native_sin/f32" saying "from the true value";
    an_f64_logarithm_three_steps_off: Prefix("#define log(x) (log(x) * (1 + 0x3p-52))") => "math/log/f64" saying "where the limit is 1";
    an_f64_that_cannot_screen: Prefix("#define cos(x) cosf(x)") => "math/cos/f32" saying "cannot screen";
    a_multiply_add_that_rounds_twice: Prefix("#define fmaf(a, b, c) (a * b + c)") => "math/fma/f32" saying "IEEE 754";
    a_square_root_one_step_off: Prefix("#define sqrt(x) (x / sqrt(x))") => "math/dialect/f32" saying "declares correct rounding";
    #[cfg_attr(not(target_arch = "x86_64"), ignore = "the emulator is known to contract on x86-64 only")]
    contraction_left_on: IgnoresOptions => "math/dialect/f32" saying "contraction is turned off";
    a_missing_barrier: Prefix("#undef group_barrier\n#define group_barrier()") => "dft/power_of_two/1024/f32" saying "relative error";
    an_atomic_that_loses_its_sum: Prefix("#define local_atomic_add(counter, value) (*(counter) = (value))") => "statistics/histogram/f32" saying "count";
    groups_that_never_run: Prefix("#define group_id() (group_id() & ~1u)") => "complex/neg/f32" saying "shrunk input";
}

/// Requires that a real compiler takes the kernels which the tests of `filter` run on the emulator.
pub fn assert_suite_compiles(library: impl Fn() -> std::path::PathBuf, target: Target, filter: &str) {
    let child = Child::running(|| {
        let device = Faulty::new(Fault::None, "");
        let (compiled, limits) = (device.compiled.clone(), device.info.capabilities.clone());
        let report = run(&Engine::new(DeviceBackend::new(device)), &Options::default().filter(filter));
        assert!(report.passed() && compiled.lock().unwrap().len() >= 5, "{report}");
        let library = std::env::var_os("REAL_COMPILER").unwrap();
        for source in compiled.lock().unwrap().iter() {
            compile_without_device(Path::new(&library), &target, &limits, source)
                .unwrap_or_else(|error| panic!("{error}"));
        }
    });
    child.command().with("REAL_COMPILER", library()).run();
}

/// The sweep reaches every input, and a replay goes straight to the one that failed.
#[test]
#[ignore = "sweeps 2^32 inputs on the emulator, for several minutes"]
fn the_exhaustive_level_finds_one_wrong_input() {
    let child = Child::running(|| {
        let fault = Prefix("#define sqrtf(x) (f32_bits(x) == 0x7654321fu ? 1 : sqrtf(x))");
        let tester = Tester::new(&Engine::new(DeviceBackend::new(Faulty::new(fault, "math"))));
        let result = tester.run("math/sqrt/f32", &Options::default().level(Level::Exhaustive));
        assert_eq!(result.findings.accuracy.unwrap().inputs, 1 << 32);
        let again = tester.replay(&result.replay.unwrap()).unwrap();
        assert_eq!((again.status, again.findings.accuracy.unwrap().inputs), (Status::Fail, 1));
    });
    child.command().run();
}

#[test]
fn a_compiler_without_the_vendors_functions_is_a_skip_with_its_reason() {
    let child = Child::running(|| {
        let report = Faulty::check(Prefix("#define hipFloatComplex unknown"), "vendor/mul/f32");
        assert_eq!(report.count(Status::Skip), 1, "{report}");
        assert!(report.tests[0].detail.as_ref().unwrap().contains("cannot reach hipFloatComplex"));
    });
    child.command().run();
}

conformance_test!(
    #[ignore = "needs an OpenCL driver"]
    the_macro_takes_an_opencl_device,
    device = wavelane_opencl_backend::open(0).unwrap(),
    Options::default().filter("memory,complex/known/f32")
);

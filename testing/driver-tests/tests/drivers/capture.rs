//! Wavelane's calls inside a host program's own stream capture, on the emulator or on NVIDIA's driver.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use libloading::Library;
use wavelane_algorithms::DeviceBackend;
use wavelane_core::{
    Complex, DescribeOptions, DftShape, Engine, Error, NativeQueue, Queue, Result, SortOrder,
};
use wavelane_hip_sys_wrap::{OpenOptions, adopt, open};

use crate::child::Child;
use crate::probe::Probe;

type Handle = *mut c_void;
/// The strictest mode, in which an allocation or a wait in any thread spoils the capture.
const GLOBAL_MODE: c_int = 0;
const LEN: usize = 1 << 13;

/// The host program, which calls the driver by itself.
struct Host {
    driver: Library,
    stream: Handle,
    /// Of the names of a function: HIP's, then CUDA's.
    platform: usize,
}

/// Calls the driver, and requires success.
macro_rules! call {
    ($host:ident, $names:expr, $($argument:expr => $type:ty),*) => {{
        let name: &str = $names[$host.platform];
        // SAFETY: each use gives the function's own types, and live handles.
        let status = unsafe { $host.driver.get::<extern "C" fn($($type),*) -> c_int>(name.as_bytes()) }.unwrap()($($argument),*);
        assert_eq!(status, 0, "{name}");
    }};
}

impl Host {
    fn on(queue: NativeQueue) -> Self {
        let (path, stream, platform) = match queue {
            NativeQueue::Hip { stream, .. } => (wavelane_hip_emulator::LIBRARY, stream, 0),
            NativeQueue::Cuda { stream, .. } => ("libcuda.so.1", stream, 1),
            other => panic!("{other:?} cannot be captured"),
        };
        // SAFETY: it is loaded already.
        let host = Self { driver: unsafe { Library::new(path) }.unwrap(), stream, platform };
        if let NativeQueue::Cuda { context, .. } = queue {
            call!(host, ["", "cuCtxSetCurrent"], context => Handle);
        }
        host
    }

    /// The executable graph of what `work` queues.
    fn capture(&self, work: impl FnOnce() -> Result<()>) -> Result<Handle> {
        let (mut graph, mut executable) = (null_mut(), null_mut());
        call!(self, ["hipStreamBeginCapture", "cuStreamBeginCapture_v2"], self.stream => Handle, GLOBAL_MODE => c_int);
        let outcome = work();
        call!(self, ["hipStreamEndCapture", "cuStreamEndCapture"], self.stream => Handle, &mut graph => *mut Handle);
        let instantiate = ["hipGraphInstantiateWithFlags", "cuGraphInstantiateWithFlags"];
        call!(self, instantiate, &mut executable => *mut Handle, graph => Handle, 0 => u64);
        call!(self, ["hipGraphDestroy", "cuGraphDestroy"], graph => Handle);
        outcome.map(|()| executable)
    }

    fn launch(&self, executable: Handle) {
        call!(self, ["hipGraphLaunch", "cuGraphLaunch"], executable => Handle, self.stream => Handle);
    }

    fn destroy(&self, executable: Handle) {
        call!(self, ["hipGraphExecDestroy", "cuGraphExecDestroy"], executable => Handle);
    }
}

fn capture_a_pipeline() -> Result<()> {
    let owner = open(0)?;
    let queue = owner.native().unwrap();
    // SAFETY: `owner` outlives the engine and all that it makes.
    let engine = Engine::new(DeviceBackend::new(unsafe { adopt(queue, &OpenOptions::default()) }?));
    let (host, plan) = (Host::on(queue), engine.plan_dft::<f32>(DftShape::new([LEN]))?);
    let (mut signal, mut sorted, mut copy) =
        (engine.zeros(LEN)?, engine.zeros::<f32>(LEN)?, engine.zeros(LEN)?);
    let ids = engine.upload(&Vec::from_iter((0..LEN as u32).map(|index| index % 3)))?;
    let mut summaries = engine.summaries(3, DescribeOptions::default())?;
    let own_graph = engine.record(|| {
        engine.copy(&sorted, &mut copy).and_then(|()| engine.fill(&mut copy.slice_mut(..1)?, -1.0))
    })?;
    let mut work = |signal: &_| {
        let mut spectrum = engine.zeros(LEN)?;
        plan.forward(signal, &mut spectrum)?;
        engine.complex().abs(&spectrum, &mut sorted)?;
        engine.sort(&mut sorted, SortOrder::Ascending)?;
        engine.describe_groups_into(&sorted, &ids, &mut summaries)?;
        own_graph.replay()
    };
    work(&signal)?;

    let executable = host.capture(|| {
        // These are refused before the driver can spoil the capture.
        assert!(
            matches!(engine.download(&ids), Err(Error::InvalidArgument(why)) if why.contains("captured"))
        );
        assert!(
            matches!(engine.zeros::<u8>(1 << 26), Err(Error::InvalidArgument(why)) if why.contains("warm"))
        );
        engine.trim_scratch();
        work(&signal)
    })?;
    // The host's graph keeps the memory that it was given.
    engine.trim_scratch();
    let bystanders = [engine.upload(&[7u64; LEN])?, engine.upload(&[7u64; LEN / 2])?];
    for level in [2.0, 5.0] {
        // A constant's spectrum is one peak.
        engine.fill(&mut signal, Complex::new(level, 0.0))?;
        host.launch(executable);
        let (peak, found) = (level * LEN as f32, engine.download(&copy)?);
        assert!(
            found.is_sorted() && found[0] == -1.0 && found[LEN - 2] < 1e-3 * peak && found[LEN - 1] == peak
        );
        assert_eq!(engine.download(&summaries.max())?[(LEN - 1) % 3], f64::from(peak));
    }
    for bystander in &bystanders {
        assert!(engine.download(bystander)?.iter().all(|&value| value == 7));
    }
    host.destroy(executable);
    Ok(())
}

#[test]
fn warm_calls_are_captured_on_the_emulator() {
    let child = Child::running(|| {
        capture_a_pipeline().unwrap();
        assert_eq!(Probe::new().leaks_and_misuses(), [0, 0]);
    });
    child.command().run();
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn warm_calls_are_captured_on_an_nvidia_card() {
    assert_eq!(open(0).unwrap().info().platform, "nvidia");
    capture_a_pipeline().unwrap();
}

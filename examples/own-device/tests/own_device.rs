//! The device passes the conformance suite.

use wavelane_conformance::{Options, conformance_test};
use wavelane_own_device::Plain;

conformance_test!(
    #[ignore = "needs an OpenCL device"]
    passes_the_whole_suite,
    device = Plain::open().unwrap()
);

conformance_test!(
    #[ignore = "needs an OpenCL device"]
    passes_a_sample_of_it,
    device = Plain::open().unwrap(),
    Options::default().filter("memory,complex/known,statistics/random/f32,!64").max_len(3000)
);

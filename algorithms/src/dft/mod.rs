//! Fourier transforms.

use wavelane_core::{Checked, Dft, DftProblem, RawDftPlan, Result};

use crate::DeviceBackend;

impl Dft for DeviceBackend {
    fn plan(&self, _problem: &Checked<DftProblem>) -> Result<Box<dyn RawDftPlan>> {
        Err(self.runtime.device.info().unsupported("transforms"))
    }
}

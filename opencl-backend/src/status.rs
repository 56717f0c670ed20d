//! OpenCL's status codes as Wavelane's errors.

use opencl3::error_codes::{
    CL_DEVICE_NOT_AVAILABLE, CL_INVALID_COMMAND_QUEUE, CL_MEM_OBJECT_ALLOCATION_FAILURE,
    CL_OUT_OF_HOST_MEMORY, error_text,
};
use opencl3::types::cl_int;
use wavelane_core::{DeviceInfo, Error};

/// What NVIDIA's driver returns after a kernel's illegal access. It is in no header.
const NVIDIA_ILLEGAL_ACCESS: cl_int = -9999;

/// Turns the status with which `call` failed on `device` into an error.
pub(crate) fn failure(device: &DeviceInfo, call: &'static str) -> impl Fn(cl_int) -> Error {
    move |code| {
        let error = Error::Driver { call, code, message: error_text(code).into() };
        match code {
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY => device.out_of_memory(0),
            // The queue was valid when it was made, so the driver has given up on it.
            CL_INVALID_COMMAND_QUEUE | CL_DEVICE_NOT_AVAILABLE | NVIDIA_ILLEGAL_ACCESS => {
                Error::DeviceLost { device: device.name.clone(), cause: error.to_string() }
            }
            _ => error,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_status_has_its_own_error() {
        let device = DeviceInfo::default();
        let error = failure(&device, "clFinish");
        assert!(matches!(error(CL_MEM_OBJECT_ALLOCATION_FAILURE), Error::OutOfMemory { .. }));
        assert!(matches!(error(CL_INVALID_COMMAND_QUEUE), Error::DeviceLost { .. }));
        assert!(matches!(error(-31_337), Error::Driver { call: "clFinish", code: -31_337, .. }));
    }
}

// The device of the OpenCL peers, chosen as `compare` chooses Wavelane's.

#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>

#include "serve.h"

// The first GPU, or else the first device of any kind.
inline cl_device_id first_opencl_device() {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    REQUIRE(clGetPlatformIDs(16, platforms, &count));
    for (const cl_device_type kind : {cl_device_type(CL_DEVICE_TYPE_GPU), cl_device_type(CL_DEVICE_TYPE_ALL)}) {
        for (cl_uint index = 0; index < std::min(count, 16u); index++) {
            cl_device_id device;
            if (clGetDeviceIDs(platforms[index], kind, 1, &device, nullptr) == CL_SUCCESS) {
                return device;
            }
        }
    }
    throw std::runtime_error("OpenCL lists no device");
}

inline std::string name_of(cl_device_id device) {
    char name[256] = "";
    REQUIRE(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, nullptr));
    return name;
}

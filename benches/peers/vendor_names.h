// One set of names for NVIDIA's libraries and for AMD's, which mirror them.
// The AMD half has never been run.

#pragma once

#include <cstdint>
#include <string>

#include "serve.h"

#ifdef __HIPCC__

#include <hip/hip_runtime.h>
#include <hipcub/hipcub.hpp>
#include <hipcub/hipcub_version.hpp>
#include <hipfft/hipfft.h>
#include <thrust/execution_policy.h>
#include <thrust/rocthrust_version.hpp>

#define GPU(name) hip##name
#define FFT(name) hipfft##name
#define FFT_CONSTANT(name) HIPFFT_##name
#define THRUST_WITHOUT_WAITING thrust::hip::par_nosync
namespace primitives = hipcub;
using CardProperties = hipDeviceProp_t;

inline hipError_t allocate_pinned(void **memory, size_t bytes) { return hipHostMalloc(memory, bytes); }
inline hipError_t free_pinned(void *memory) { return hipHostFree(memory); }

// The index goes to the first four of 16 bytes.
inline hipError_t arg_min(void *scratch, size_t &bytes, const float *values, void *output, int count) {
    return hipcub::DeviceReduce::ArgMin(scratch, bytes, values, static_cast<hipcub::KeyValuePair<int, float> *>(output), count);
}

inline Libraries vendor_libraries() {
    // hipfftGetVersion would give rocFFT's.
    return {{"hipFFT", dotted(hipfftVersionMajor * 10000 + hipfftVersionMinor * 100 + hipfftVersionPatch, 10000, 100)},
            {"hipCUB", dotted(HIPCUB_VERSION, 100000, 100)},
            {"rocThrust", dotted(ROCTHRUST_VERSION, 100000, 100)},
            {"HIP", dotted(HIP_VERSION, 10000000, 100000)}};
}

#else

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cufft.h>
#include <thrust/execution_policy.h>

#define GPU(name) cuda##name
#define FFT(name) cufft##name
#define FFT_CONSTANT(name) CUFFT_##name
#define THRUST_WITHOUT_WAITING thrust::cuda::par_nosync
namespace primitives = cub;
using CardProperties = cudaDeviceProp;

inline cudaError_t allocate_pinned(void **memory, size_t bytes) { return cudaMallocHost(memory, bytes); }
inline cudaError_t free_pinned(void *memory) { return cudaFreeHost(memory); }

// The index's low half goes to the first four of 16 bytes.
inline cudaError_t arg_min(void *scratch, size_t &bytes, const float *values, void *output, int count) {
    return cub::DeviceReduce::ArgMin(scratch, bytes, values, static_cast<float *>(output) + 2, static_cast<int64_t *>(output), count);
}

inline Libraries vendor_libraries() {
    int fft_version = 0;
    REQUIRE(cufftGetVersion(&fft_version));
    return {{"cuFFT", dotted(fft_version, 1000, 100)},
            {"CUB", dotted(CUB_VERSION, 100000, 100)},
            {"Thrust", dotted(THRUST_VERSION, 100000, 100)},
            {"CUDA", dotted(CUDART_VERSION, 1000, 10)}};
}

#endif

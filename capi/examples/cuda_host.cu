// A CUDA program that has Wavelane sort its memory, between two kernels of its own and with no wait.
//
//   nvcc cuda_host.cu $(pkg-config --cflags --libs wavelane) -lcuda

#include <cuComplex.h>
#include <cuda.h>

#include <vector>

#include "require.h"

static_assert(sizeof(wl_complex_f32) == sizeof(cuFloatComplex) && alignof(wl_complex_f32) == alignof(cuFloatComplex));
static_assert(sizeof(wl_complex_f64) == sizeof(cuDoubleComplex) && alignof(wl_complex_f64) == alignof(cuDoubleComplex));

constexpr unsigned len = 100003;

// It dawdles, so that work out of order would show.
__global__ void scramble(unsigned *data) {
    for (const long long start = clock64(); clock64() - start < 100000000;) {}
    for (unsigned index = threadIdx.x; index < len; index += blockDim.x) data[index] = index * 7919u % len;
}

__global__ void twice(unsigned *data) {
    for (unsigned index = threadIdx.x; index < len; index += blockDim.x) data[index] *= 2;
}

static CUcontext current() {
    CUcontext context;
    REQUIRE(cuCtxGetCurrent(&context) == CUDA_SUCCESS);
    return context;
}

static void join(cudaStream_t stream) {
    unsigned *memory;
    REQUIRE(cudaMalloc(&memory, len * sizeof *memory) == cudaSuccess);
    const CUcontext own = current();

    // The first element is 0 already, so the sort may leave it out.
    wl_engine *gpu;
    wl_buffer *keys;
    TRY(wl_adopt_cuda(nullptr, stream, &gpu));
    TRY(wl_buffer_wrap(gpu, WL_U32, memory + 1, 0, len - 1, &keys));
    // The first round compiles, which would hide a fault in the order.
    for (int round = 0; round < 2; round++) {
        scramble<<<1, 256, 0, stream>>>(memory);
        TRY(wl_sort(keys, nullptr, false));
        twice<<<1, 256, 0, stream>>>(memory);
        REQUIRE(round == 0 || cudaStreamQuery(stream) == cudaErrorNotReady);
    }
    printf("Joined a CUDA program on %s\n", wl_device_name(gpu));
    wl_buffer_free(keys);
    wl_close(gpu);

    // The context, the stream and the memory are still this program's.
    std::vector<unsigned> sorted(len);
    REQUIRE(current() == own && cudaStreamSynchronize(stream) == cudaSuccess);
    REQUIRE(cudaMemcpy(sorted.data(), memory, len * sizeof *memory, cudaMemcpyDeviceToHost) == cudaSuccess);
    for (unsigned index = 0; index < len; index++) REQUIRE(sorted[index] == 2 * index);
    REQUIRE(cudaFree(memory) == cudaSuccess);
}

// Wavelane's call becomes part of this program's graph.
static void capture(cudaStream_t stream) {
    unsigned *memory;
    wl_engine *gpu;
    wl_buffer *keys;
    REQUIRE(cudaMalloc(&memory, len * sizeof *memory) == cudaSuccess);
    TRY(wl_adopt_cuda(nullptr, stream, &gpu));
    TRY(wl_buffer_wrap(gpu, WL_U32, memory, 0, len, &keys));
    // Nothing may be allocated during a capture, so the call is made once before.
    TRY(wl_sort(keys, nullptr, false));

    cudaGraph_t graph;
    cudaGraphExec_t executable;
    REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
    scramble<<<1, 256, 0, stream>>>(memory);
    TRY(wl_sort(keys, nullptr, false));
    twice<<<1, 256, 0, stream>>>(memory);
    REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    REQUIRE(cudaGraphInstantiateWithFlags(&executable, graph, 0) == cudaSuccess);

    std::vector<unsigned> sorted(len);
    for (int round = 0; round < 2; round++) {
        REQUIRE(cudaGraphLaunch(executable, stream) == cudaSuccess && cudaStreamSynchronize(stream) == cudaSuccess);
        REQUIRE(cudaMemcpy(sorted.data(), memory, len * sizeof *memory, cudaMemcpyDeviceToHost) == cudaSuccess);
        for (unsigned index = 0; index < len; index++) REQUIRE(sorted[index] == 2 * index);
    }
    REQUIRE(cudaGraphExecDestroy(executable) == cudaSuccess && cudaGraphDestroy(graph) == cudaSuccess);
    wl_buffer_free(keys);
    wl_close(gpu);
    REQUIRE(cudaFree(memory) == cudaSuccess);
}

// The other way round: this program's kernel, on Wavelane's stream and buffer.
static void borrow() {
    wl_engine *gpu;
    wl_buffer *theirs;
    void *context, *stream, *memory;
    size_t offset;
    wl_summary summary;
    TRY(wl_open("hip", &gpu));
    TRY(wl_buffer_new(gpu, WL_U32, len, &theirs));
    TRY(wl_native_queue(gpu, &context, &stream));
    TRY(wl_buffer_native(theirs, &memory, &offset));
    REQUIRE(context == current());
    scramble<<<1, 256, 0, static_cast<cudaStream_t>(stream)>>>(static_cast<unsigned *>(memory));
    TRY(wl_describe(theirs, 0, &summary));
    REQUIRE(summary.median == len / 2);
    wl_buffer_free(theirs);
    wl_close(gpu);
}

int main() {
    cudaStream_t stream;
    REQUIRE(cudaSetDevice(0) == cudaSuccess && cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
    join(stream);
    join(nullptr);
    capture(stream);
    borrow();

    // A context of the program's own, which is not the device's primary one.
    CUcontext other;
#if CUDA_VERSION >= 13000
    REQUIRE(cuCtxCreate(&other, nullptr, 0, 0) == CUDA_SUCCESS);
#else
    REQUIRE(cuCtxCreate(&other, 0, 0) == CUDA_SUCCESS);
#endif
    join(nullptr);
    REQUIRE(cuCtxDestroy(other) == CUDA_SUCCESS);
    return 0;
}

// cuFFT, CUB and Thrust on the first visible card, and the textbook direct DFT.

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cufft.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/transform.h>

#include <chrono>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>

#include "serve.h"

// Within 4 ULP, with NaN equal to nothing.
template <typename Bits> struct NearlyEqual {
    static constexpr Bits sign = Bits(1) << (8 * sizeof(Bits) - 1);
    static constexpr Bits infinity = sign - (Bits(1) << (sizeof(Bits) == 4 ? 23 : 52));

    __device__ static Bits ordered(Bits bits) { return bits & sign ? -bits : bits | sign; }

    __device__ uint8_t operator()(Bits a, Bits b) const {
        const Bits x = ordered(a), y = ordered(b);
        return (a & ~sign) <= infinity && (b & ~sign) <= infinity && (x > y ? x - y : y - x) <= 4;
    }
};

// One thread for each bin, with the fast sine and cosine.
__global__ void plain_dft(const float2 *signal, float2 *spectrum, int length) {
    const int bin = blockIdx.x * blockDim.x + threadIdx.x;
    if (bin >= length) {
        return;
    }
    float2 sum = {0, 0};
    for (int term = 0; term < length; term++) {
        float sine, cosine;
        __sincosf(-6.28318531f * (bin * term % length) / length, &sine, &cosine);
        sum.x += signal[term].x * cosine - signal[term].y * sine;
        sum.y += signal[term].x * sine + signal[term].y * cosine;
    }
    spectrum[bin] = sum;
}

struct Memory {
    void *start = nullptr;
    size_t bytes = 0;

    void reserve(size_t needed) {
        if (needed > bytes) {
            REQUIRE(cudaFree(start));
            REQUIRE(cudaMalloc(&start, bytes = needed));
        }
    }

    template <typename T> T *as() const { return static_cast<T *>(start); }
};

class Nvidia : public Peer {
    Memory inputs[2], output, scratch;
    cudaEvent_t started, ended;
    cufftHandle plan = 0;
    bool planned = false;
    std::function<void()> work;
    // Whether the work returns its result to the host, and so is timed on the host's clock.
    bool call_to_result = false;
    int64_t found[2] = {};

    // CUB's calls say how much scratch they need when they are given none.
    template <typename Call> void prepare_cub(Call call) {
        size_t bytes = 0;
        REQUIRE(call(nullptr, bytes));
        scratch.reserve(bytes);
        work = [this, call, bytes]() mutable { REQUIRE(call(scratch.start, bytes)); };
    }

    template <typename Bits> void prepare_mask(size_t count) {
        output.reserve(count);
        work = [this, count] {
            const Bits *left = inputs[0].as<Bits>(), *right = inputs[1].as<Bits>();
            thrust::transform(thrust::cuda::par_nosync, left, left + count, right, output.as<uint8_t>(), NearlyEqual<Bits>());
        };
    }

    // "upload" or "download", then "-pinned" or "-pageable".
    void prepare_transfer(const std::string &name, size_t bytes) {
        output.reserve(bytes);
        std::shared_ptr<void> host;
        if (name.find("pinned") != std::string::npos) {
            void *pinned;
            REQUIRE(cudaMallocHost(&pinned, bytes));
            host.reset(pinned, cudaFreeHost);
        } else {
            host.reset(std::malloc(bytes), std::free);
        }
        std::memset(host.get(), 1, bytes);
        void *to = name[0] == 'u' ? output.start : host.get(), *from = name[0] == 'u' ? host.get() : output.start;
        work = [host, to, from, bytes] {
            REQUIRE(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
            REQUIRE(cudaDeviceSynchronize());
        };
    }

    void prepare_fft(FftArguments fft) {
        output.reserve(fft.spectrum_bytes());
        if (planned) {
            REQUIRE(cufftDestroy(plan));
        }
        REQUIRE(cufftCreate(&plan));
        planned = true;
        const cufftType type = fft.real ? (fft.doubles ? CUFFT_D2Z : CUFFT_R2C) : (fft.doubles ? CUFFT_Z2Z : CUFFT_C2C);
        size_t scratch_bytes = 0;
        REQUIRE(cufftMakePlanMany64(plan, fft.lengths.size(), fft.lengths.data(), nullptr, 1, 0, nullptr, 1, 0, type,
                                    fft.batch, &scratch_bytes));
        work = [this, type] {
            const Memory &in = inputs[0], &out = output;
            REQUIRE(type == CUFFT_C2C   ? cufftExecC2C(plan, in.as<float2>(), out.as<float2>(), CUFFT_FORWARD)
                    : type == CUFFT_Z2Z ? cufftExecZ2Z(plan, in.as<double2>(), out.as<double2>(), CUFFT_FORWARD)
                    : type == CUFFT_R2C ? cufftExecR2C(plan, in.as<float>(), out.as<float2>())
                                        : cufftExecD2Z(plan, in.as<double>(), out.as<double2>()));
        };
    }

public:
    Nvidia() {
        REQUIRE(cudaEventCreate(&started));
        REQUIRE(cudaEventCreate(&ended));
    }

    std::string describe() override {
        cudaDeviceProp card;
        int cufft_version = 0;
        REQUIRE(cudaGetDeviceProperties(&card, 0));
        REQUIRE(cufftGetVersion(&cufft_version));
        return "cuFFT " + std::to_string(cufft_version) + ", CUB and Thrust " + std::to_string(CUB_VERSION) + " on " + card.name;
    }

    void upload(int slot, const std::vector<char> &bytes) override {
        inputs[slot].reserve(bytes.size());
        REQUIRE(cudaMemcpy(inputs[slot].start, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    }

    void prepare(const std::string &name, std::istream &arguments) override {
        call_to_result = name == "minmax" || name.find("load-") != std::string::npos;
        if (name == "fft") {
            return prepare_fft(FftArguments(arguments));
        }
        int count = 0;
        arguments >> count;
        const float *values = inputs[0].as<float>();
        if (name == "argmin") {
            output.reserve(16);
            prepare_cub([this, values, count](void *memory, size_t &bytes) {
                return cub::DeviceReduce::ArgMin(memory, bytes, values, output.as<float>() + 2, output.as<int64_t>(), count);
            });
        } else if (name == "sort") {
            output.reserve(count * sizeof(float));
            prepare_cub([this, values, count](void *memory, size_t &bytes) {
                return cub::DeviceRadixSort::SortKeys(memory, bytes, values, output.as<float>(), count);
            });
        } else if (name == "sum") {
            output.reserve(sizeof(float));
            prepare_cub([this, values, count](void *memory, size_t &bytes) {
                return cub::DeviceReduce::Sum(memory, bytes, values, output.as<float>(), count);
            });
        } else if (name == "sort-pairs") {
            output.reserve(count * (sizeof(float) + sizeof(uint32_t)));
            prepare_cub([this, values, count](void *memory, size_t &bytes) {
                return cub::DeviceRadixSort::SortPairs(memory, bytes, values, output.as<float>(), inputs[1].as<uint32_t>(),
                                                       output.as<uint32_t>() + count, count);
            });
        } else if (name == "minmax") {
            work = [this, values, count] {
                const auto ends = thrust::minmax_element(thrust::device, values, values + count);
                found[0] = ends.first - values;
                found[1] = ends.second - values;
            };
        } else if (call_to_result) {
            prepare_transfer(name, count);
        } else if (name == "copy") {
            output.reserve(count * sizeof(float));
            work = [this, values, count] { REQUIRE(cudaMemcpyAsync(output.start, values, count * sizeof(float), cudaMemcpyDeviceToDevice)); };
        } else if (name == "mask-f32") {
            prepare_mask<uint32_t>(count);
        } else if (name == "mask-f64") {
            prepare_mask<uint64_t>(count);
        } else if (name == "plain-dft") {
            output.reserve(count * sizeof(float2));
            work = [this, count] { plain_dft<<<(count + 127) / 128, 128>>>(inputs[0].as<float2>(), output.as<float2>(), count); };
        } else {
            throw std::runtime_error("unknown work " + name);
        }
    }

    double run() override {
        if (call_to_result) {
            const auto called = std::chrono::steady_clock::now();
            work();
            return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - called).count();
        }
        float milliseconds = 0;
        REQUIRE(cudaEventRecord(started));
        work();
        REQUIRE(cudaEventRecord(ended));
        REQUIRE(cudaEventSynchronize(ended));
        REQUIRE(cudaGetLastError());
        REQUIRE(cudaEventElapsedTime(&milliseconds, started, ended));
        return milliseconds;
    }

    void download(size_t offset, std::vector<char> &bytes) override {
        const char *result = call_to_result ? reinterpret_cast<char *>(found) : output.as<char>();
        REQUIRE(cudaMemcpy(bytes.data(), result + offset, bytes.size(), cudaMemcpyDefault));
    }
};

int main() {
    return serve<Nvidia>();
}

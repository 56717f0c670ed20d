// cuFFT, CUB and Thrust through nvcc, or hipFFT, hipCUB and rocThrust through hipcc, on the first visible card.
// It also has the textbook direct DFT.

#include "vendor_names.h"

#include <thrust/extrema.h>
#include <thrust/transform.h>

#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>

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
            REQUIRE(GPU(Free)(start));
            REQUIRE(GPU(Malloc)(&start, bytes = needed));
        }
    }

    template <typename T> T *as() const { return static_cast<T *>(start); }
};

static void copy(void *to, const void *from, size_t bytes) {
    REQUIRE(GPU(Memcpy)(to, from, bytes, GPU(MemcpyDefault)));
}

class Vendor : public Peer {
    Memory inputs[3], output, scratch;
    GPU(Event_t) started, ended;
    FFT(Handle) plan{};
    bool planned = false;
    std::function<void()> work;
    // Gives `work` its input again, if it overwrites that. It is not timed.
    std::function<void()> renew;
    // What a caller on the host does after `work` to have its result.
    std::function<void()> finish;
    // On the device or on the host.
    const void *result = nullptr;
    int64_t found[2] = {};

    // The output is spoilt first, so that an earlier result cannot pass for this one.
    void prepare_output(size_t bytes) {
        output.reserve(bytes);
        REQUIRE(GPU(Memset)(output.start, 0xff, bytes));
        REQUIRE(GPU(DeviceSynchronize)());
        result = output.start;
        finish = [] { REQUIRE(GPU(DeviceSynchronize)()); };
    }

    void prepare_small_output() {
        prepare_output(sizeof found);
        finish = [this] { copy(found, output.start, sizeof found); };
    }

    // These calls say how much scratch they need when they are given none.
    template <typename Call> void prepare_primitive(Call call) {
        size_t bytes = 0;
        REQUIRE(call(nullptr, bytes));
        scratch.reserve(bytes);
        work = [this, call, bytes]() mutable { REQUIRE(call(scratch.start, bytes)); };
    }

    // A slot other than 0 has a u32 for each key to carry.
    template <typename Key> void prepare_sort(int count, int slot) {
        const size_t key_bytes = (count * sizeof(Key) + 255) / 256 * 256;
        prepare_output(key_bytes + count * sizeof(uint32_t));
        const Key *keys = inputs[0].as<Key>();
        const uint32_t *carried = inputs[slot].as<uint32_t>();
        uint32_t *moved = output.as<uint32_t>() + key_bytes / sizeof(uint32_t);
        prepare_primitive([=, sorted = output.as<Key>()](void *memory, size_t &size) {
            return slot == 0 ? primitives::DeviceRadixSort::SortKeys(memory, size, keys, sorted, count)
                             : primitives::DeviceRadixSort::SortPairs(memory, size, keys, sorted, carried, moved, count);
        });
    }

    template <typename Bits> void prepare_mask(size_t count) {
        prepare_output(count);
        work = [this, count] {
            const Bits *left = inputs[0].as<Bits>(), *right = inputs[1].as<Bits>();
            thrust::transform(THRUST_WITHOUT_WAITING, left, left + count, right, output.as<uint8_t>(), NearlyEqual<Bits>());
        };
    }

    void prepare_transfer(bool upload, bool pinned, size_t bytes) {
        prepare_output(bytes);
        std::shared_ptr<void> host;
        if (pinned) {
            void *start;
            REQUIRE(allocate_pinned(&start, bytes));
            host.reset(start, free_pinned);
        } else {
            host.reset(std::malloc(bytes), std::free);
        }
        copy(host.get(), upload ? inputs[0].start : output.start, bytes);
        void *to = upload ? output.start : host.get(), *from = upload ? host.get() : inputs[0].start;
        result = to;
        work = [host, to, from, bytes] { copy(to, from, bytes); };
    }

    void prepare_fft(FftArguments fft) {
        prepare_output(fft.spectrum_bytes());
        if (planned) {
            REQUIRE(FFT(Destroy)(plan));
        }
        REQUIRE(FFT(Create)(&plan));
        planned = true;
        const FFT(Type) type = fft.inverse ? (fft.doubles ? FFT_CONSTANT(Z2D) : FFT_CONSTANT(C2R))
                               : fft.real  ? (fft.doubles ? FFT_CONSTANT(D2Z) : FFT_CONSTANT(R2C))
                                           : (fft.doubles ? FFT_CONSTANT(Z2Z) : FFT_CONSTANT(C2C));
        size_t scratch_bytes = 0;
        REQUIRE(FFT(MakePlanMany64)(plan, fft.lengths.size(), fft.lengths.data(), nullptr, 1, 0, nullptr, 1, 0, type,
                                    fft.batch, &scratch_bytes));
        // A real inverse may overwrite its input too.
        Memory *source = fft.in_place ? &output : fft.inverse ? &scratch : &inputs[0];
        if (source != &inputs[0]) {
            source->reserve(fft.spectrum_bytes());
            renew = [this, source, bytes = fft.spectrum_bytes()] {
                copy(source->start, inputs[0].start, bytes);
                REQUIRE(GPU(DeviceSynchronize)());
            };
        }
        work = [this, type, source] {
            const Memory &in = *source, &out = output;
            const int forward = FFT_CONSTANT(FORWARD);
            REQUIRE(type == FFT_CONSTANT(C2C)   ? FFT(ExecC2C)(plan, in.as<float2>(), out.as<float2>(), forward)
                    : type == FFT_CONSTANT(Z2Z) ? FFT(ExecZ2Z)(plan, in.as<double2>(), out.as<double2>(), forward)
                    : type == FFT_CONSTANT(R2C) ? FFT(ExecR2C)(plan, in.as<float>(), out.as<float2>())
                    : type == FFT_CONSTANT(D2Z) ? FFT(ExecD2Z)(plan, in.as<double>(), out.as<double2>())
                    : type == FFT_CONSTANT(C2R) ? FFT(ExecC2R)(plan, in.as<float2>(), out.as<float>())
                                                : FFT(ExecZ2D)(plan, in.as<double2>(), out.as<double>()));
        };
    }

public:
    Vendor() {
        REQUIRE(GPU(EventCreate)(&started));
        REQUIRE(GPU(EventCreate)(&ended));
    }

    std::string device() override {
        CardProperties card;
        REQUIRE(GPU(GetDeviceProperties)(&card, 0));
        return card.name;
    }

    Libraries libraries() override { return vendor_libraries(); }

    void upload(int slot, const std::vector<char> &bytes) override {
        inputs[slot].reserve(bytes.size());
        copy(inputs[slot].start, bytes.data(), bytes.size());
    }

    // All but "fft" start with a count of elements.
    void prepare(const std::string &name, std::istream &arguments) override {
        renew = [] {};
        if (name == "fft") {
            return prepare_fft(FftArguments(arguments));
        }
        int count = 0;
        std::string option;
        arguments >> count >> option;
        const float *values = inputs[0].as<float>();
        const size_t bytes = count * sizeof(float);
        if (name == "argmin") {
            prepare_small_output();
            prepare_primitive([this, values, count](void *memory, size_t &size) { return arg_min(memory, size, values, output.start, count); });
        } else if (name == "sum") {
            prepare_small_output();
            prepare_primitive([this, values, count](void *memory, size_t &size) {
                return primitives::DeviceReduce::Sum(memory, size, values, output.as<float>(), count);
            });
        } else if (name == "sort") {
            int slot = 0;
            arguments >> slot;
            option == "i16"   ? prepare_sort<int16_t>(count, slot)
            : option == "i32" ? prepare_sort<int32_t>(count, slot)
            : option == "i64" ? prepare_sort<int64_t>(count, slot)
            : option == "f64" ? prepare_sort<double>(count, slot)
                              : prepare_sort<float>(count, slot);
        } else if (name == "read") {
            prepare_small_output();
            prepare_primitive([this, count](void *memory, size_t &size) {
                return primitives::DeviceReduce::Sum(memory, size, inputs[0].as<uint32_t>(), output.as<uint32_t>(), count);
            });
        } else if (name == "minmax") {
            result = found;
            finish = [] {};
            work = [this, values, count] {
                const auto ends = thrust::minmax_element(thrust::device, values, values + count);
                found[0] = ends.first - values;
                found[1] = ends.second - values;
            };
        } else if (name == "upload" || name == "download") {
            prepare_transfer(name == "upload", option == "pinned", bytes);
        } else if (name == "copy") {
            prepare_output(bytes);
            work = [this, values, bytes] { REQUIRE(GPU(MemcpyAsync)(output.start, values, bytes, GPU(MemcpyDeviceToDevice))); };
        } else if (name == "mask") {
            option == "f64" ? prepare_mask<uint64_t>(count) : prepare_mask<uint32_t>(count);
        } else if (name == "plain-dft") {
            prepare_output(2 * bytes);
            work = [this, count] { plain_dft<<<(count + 127) / 128, 128>>>(inputs[0].as<float2>(), output.as<float2>(), count); };
        } else {
            throw std::runtime_error("unknown work " + name);
        }
    }

    double run_on_device_clock() override {
        float milliseconds = 0;
        renew();
        REQUIRE(GPU(EventRecord)(started));
        work();
        REQUIRE(GPU(EventRecord)(ended));
        REQUIRE(GPU(EventSynchronize)(ended));
        REQUIRE(GPU(GetLastError)());
        REQUIRE(GPU(EventElapsedTime)(&milliseconds, started, ended));
        return milliseconds;
    }

    double run_on_host_clock() override {
        renew();
        return host_milliseconds([this] {
            work();
            finish();
        });
    }

    void download(size_t offset, std::vector<char> &bytes) override {
        copy(bytes.data(), static_cast<const char *>(result) + offset, bytes.size());
    }
};

int main() {
    return serve<Vendor>();
}

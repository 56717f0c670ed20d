// VkFFT through OpenCL.

#include "opencl_device.h"

#include <cstdint>
#include <memory>

// VkFFT asks for no events, so its launches are routed through here to get the device's own times.
static std::vector<cl_event> launches;

static cl_int timed_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                           const size_t *threads, const size_t *group, cl_uint waits, const cl_event *wait_for, cl_event *) {
    return clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, threads, group, waits, wait_for, &launches.emplace_back());
}

#define clEnqueueNDRangeKernel timed_launch
#define VKFFT_BACKEND 3
#include <vkFFT.h>

struct Buffer {
    cl_mem memory = nullptr;
    uint64_t bytes = 0;
};

class VkFft : public Peer {
    cl_platform_id platform = nullptr;
    cl_device_id card = first_opencl_device();
    cl_context context;
    cl_command_queue queue;
    Buffer input, output, taps, spectrum;
    std::unique_ptr<VkFFTApplication> plan, inverse;
    cl_kernel product = nullptr;

    void replace(Buffer &buffer, size_t bytes) {
        if (buffer.memory) {
            REQUIRE(clReleaseMemObject(buffer.memory));
        }
        cl_int status;
        buffer = {clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status), bytes};
        require(status, "clCreateBuffer");
    }

    // Forwards along one axis, out of place.
    VkFFTConfiguration between(Buffer &from, Buffer &to) {
        VkFFTConfiguration configuration = {};
        configuration.FFTdim = 1;
        configuration.makeForwardPlanOnly = 1;
        configuration.platform = &platform;
        configuration.device = &card;
        configuration.context = &context;
        configuration.isInputFormatted = 1;
        configuration.inputBuffer = &from.memory;
        configuration.inputBufferSize = &from.bytes;
        configuration.buffer = &to.memory;
        configuration.bufferSize = &to.bytes;
        return configuration;
    }

    void append(VkFFTApplication &application, int sign) {
        VkFFTLaunchParams parameters = {};
        parameters.commandQueue = &queue;
        REQUIRE(VkFFTAppend(&application, sign, &parameters));
    }

    void build_product() {
        const char *source = "kernel void product(global float2 *bins, global const float2 *filter, uint length) {"
                             "    float2 a = bins[get_global_id(0)], b = filter[(uint)get_global_id(0) % length];"
                             "    bins[get_global_id(0)] = (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);"
                             "}";
        cl_int status;
        const cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
        require(status, "clCreateProgramWithSource");
        REQUIRE(clBuildProgram(program, 1, &card, "", nullptr, nullptr));
        product = clCreateKernel(program, "product", &status);
        require(status, "clCreateKernel");
    }

    // VkFFT 1.3.4 cannot compile its fused convolution of short 1-D lines, so a product goes between two transforms.
    void add_filter(VkFFTConfiguration configuration) {
        replace(spectrum, taps.bytes);
        VkFFTConfiguration of_taps = between(taps, spectrum);
        of_taps.size[0] = configuration.size[0];
        VkFFTApplication transform = {};
        REQUIRE(initializeVkFFT(&transform, of_taps));
        append(transform, -1);
        REQUIRE(clFinish(queue));
        deleteVkFFT(&transform);
        configuration.makeForwardPlanOnly = configuration.isInputFormatted = 0;
        configuration.makeInversePlanOnly = configuration.normalize = 1;
        inverse = std::make_unique<VkFFTApplication>();
        REQUIRE(initializeVkFFT(inverse.get(), configuration));
        if (!product) {
            build_product();
        }
        const cl_uint length = configuration.size[0];
        REQUIRE(clSetKernelArg(product, 0, sizeof(cl_mem), &output.memory));
        REQUIRE(clSetKernelArg(product, 1, sizeof(cl_mem), &spectrum.memory));
        REQUIRE(clSetKernelArg(product, 2, sizeof length, &length));
    }

public:
    VkFft() {
        REQUIRE(clGetDeviceInfo(card, CL_DEVICE_PLATFORM, sizeof platform, &platform, nullptr));
        cl_int status;
        context = clCreateContext(nullptr, 1, &card, nullptr, nullptr, &status);
        require(status, "clCreateContext");
        queue = clCreateCommandQueue(context, card, CL_QUEUE_PROFILING_ENABLE, &status);
        require(status, "clCreateCommandQueue");
    }

    std::string device() override { return name_of(card); }

    Libraries libraries() override { return {{"VkFFT", dotted(VkFFTGetVersion(), 10000, 100)}}; }

    void upload(int slot, const std::vector<char> &bytes) override {
        Buffer &buffer = slot == 0 ? input : taps;
        replace(buffer, bytes.size());
        REQUIRE(clEnqueueWriteBuffer(queue, buffer.memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr));
    }

    void prepare(const std::string &work, std::istream &arguments) override {
        for (auto *old : {&plan, &inverse}) {
            if (*old) {
                deleteVkFFT(old->get());
                old->reset();
            }
        }
        plan = std::make_unique<VkFFTApplication>();
        replace(output, input.bytes);
        VkFFTConfiguration configuration = between(input, output);
        if (work == "circular" || work == "dct") {
            // As peers/python/serve.py takes them.
            std::string type;
            uint64_t columns = 0, axis = 0, k = 0;
            arguments >> type >> configuration.numberBatches >> columns >> axis >> k;
            configuration.size[0] = work == "dct" ? columns : k;
            if (work == "dct") {
                configuration.performDCT = k;
            } else {
                add_filter(configuration);
            }
        } else {
            const FftArguments fft(arguments);
            fft.require_plain(work);
            configuration.size[0] = fft.lengths[0];
            configuration.numberBatches = fft.batch;
            configuration.doublePrecision = fft.doubles;
        }
        REQUIRE(initializeVkFFT(plan.get(), configuration));
    }

    double run_on_device_clock() override {
        std::for_each(launches.begin(), launches.end(), clReleaseEvent);
        launches.clear();
        append(*plan, -1);
        if (inverse) {
            const size_t bins = output.bytes / sizeof(cl_float2);
            REQUIRE(timed_launch(queue, product, 1, nullptr, &bins, nullptr, 0, nullptr, nullptr));
            append(*inverse, 1);
        }
        REQUIRE(clFinish(queue));
        if (launches.empty()) {
            throw std::runtime_error("it launched nothing");
        }
        cl_ulong started = 0, ended = 0;
        REQUIRE(clGetEventProfilingInfo(launches.front(), CL_PROFILING_COMMAND_START, sizeof started, &started, nullptr));
        REQUIRE(clGetEventProfilingInfo(launches.back(), CL_PROFILING_COMMAND_END, sizeof ended, &ended, nullptr));
        return (ended - started) * 1e-6;
    }

    void download(size_t offset, std::vector<char> &bytes) override {
        REQUIRE(clEnqueueReadBuffer(queue, output.memory, CL_TRUE, offset, bytes.size(), bytes.data(), 0, nullptr, nullptr));
    }
};

int main() {
    return serve<VkFft>();
}

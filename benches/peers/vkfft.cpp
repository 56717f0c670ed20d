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

class VkFft : public Peer {
    cl_platform_id platform = nullptr;
    cl_device_id card = first_opencl_device();
    cl_context context;
    cl_command_queue queue;
    cl_mem input = nullptr, output = nullptr;
    uint64_t input_bytes = 0, output_bytes = 0;
    std::unique_ptr<VkFFTApplication> plan;

    void replace(cl_mem &memory, size_t bytes) {
        if (memory) {
            REQUIRE(clReleaseMemObject(memory));
        }
        cl_int status;
        memory = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
        require(status, "clCreateBuffer");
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

    void upload(int, const std::vector<char> &bytes) override {
        replace(input, input_bytes = bytes.size());
        REQUIRE(clEnqueueWriteBuffer(queue, input, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr));
    }

    void prepare(const std::string &work, std::istream &arguments) override {
        const FftArguments fft(arguments);
        fft.require_plain(work);
        if (plan) {
            deleteVkFFT(plan.get());
        }
        replace(output, output_bytes = fft.spectrum_bytes());
        VkFFTConfiguration configuration = {};
        configuration.FFTdim = 1;
        configuration.size[0] = fft.lengths[0];
        configuration.numberBatches = fft.batch;
        configuration.doublePrecision = fft.doubles;
        configuration.makeForwardPlanOnly = 1;
        configuration.platform = &platform;
        configuration.device = &card;
        configuration.context = &context;
        configuration.isInputFormatted = 1;
        configuration.inputBuffer = &input;
        configuration.inputBufferSize = &input_bytes;
        configuration.buffer = &output;
        configuration.bufferSize = &output_bytes;
        plan = std::make_unique<VkFFTApplication>();
        REQUIRE(initializeVkFFT(plan.get(), configuration));
    }

    double run_on_device_clock() override {
        std::for_each(launches.begin(), launches.end(), clReleaseEvent);
        launches.clear();
        VkFFTLaunchParams launch = {};
        launch.commandQueue = &queue;
        REQUIRE(VkFFTAppend(plan.get(), -1, &launch));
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
        REQUIRE(clEnqueueReadBuffer(queue, output, CL_TRUE, offset, bytes.size(), bytes.data(), 0, nullptr, nullptr));
    }
};

int main() {
    return serve<VkFft>();
}

// Boost.Compute's sort, on the first GPU.

#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/core.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>
#include <boost/version.hpp>

#include <chrono>

#include "serve.h"

namespace compute = boost::compute;

class BoostCompute : public Peer {
    compute::command_queue queue = compute::system::default_queue();
    compute::buffer input, output;
    size_t count = 0;

public:
    std::string describe() override {
        if (!(queue.get_device().type() & CL_DEVICE_TYPE_GPU)) {
            throw std::runtime_error("OpenCL lists no GPU");
        }
        return "Boost.Compute " BOOST_LIB_VERSION " on " + queue.get_device().name();
    }

    void upload(int, const std::vector<char> &bytes) override {
        input = compute::buffer(queue.get_context(), bytes.size());
        output = compute::buffer(queue.get_context(), bytes.size());
        queue.enqueue_write_buffer(input, 0, bytes.size(), bytes.data());
    }

    void prepare(const std::string &work, std::istream &arguments) override {
        if (work != "sort" || !(arguments >> count)) {
            throw std::runtime_error("unknown work " + work);
        }
    }

    // It gives no events, so the time is the host's. It sorts in place, so its copy is made beforehand.
    double run() override {
        queue.enqueue_copy_buffer(input, output, 0, 0, count * sizeof(float));
        queue.finish();
        const auto called = std::chrono::steady_clock::now();
        compute::sort(compute::make_buffer_iterator<float>(output, 0), compute::make_buffer_iterator<float>(output, count), queue);
        queue.finish();
        return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - called).count();
    }

    void download(size_t offset, std::vector<char> &bytes) override {
        queue.enqueue_read_buffer(output, offset, bytes.size(), bytes.data());
    }
};

int main() {
    return serve<BoostCompute>();
}

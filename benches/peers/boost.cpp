// Boost.Compute's sort.

#include "opencl_device.h"

#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/core.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>
#include <boost/version.hpp>

namespace compute = boost::compute;

class BoostCompute : public Peer {
    compute::device card{first_opencl_device()};
    compute::command_queue queue{compute::context(card), card};
    compute::buffer input, output;
    size_t count = 0;

public:
    std::string device() override { return name_of(card.id()); }

    Libraries libraries() override { return {{"Boost.Compute", dotted(BOOST_VERSION, 100000, 100)}}; }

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
    double run_on_host_clock() override {
        queue.enqueue_copy_buffer(input, output, 0, 0, count * sizeof(float));
        queue.finish();
        return host_milliseconds([this] {
            compute::sort(compute::make_buffer_iterator<float>(output, 0), compute::make_buffer_iterator<float>(output, count), queue);
            queue.finish();
        });
    }

    void download(size_t offset, std::vector<char> &bytes) override {
        queue.enqueue_read_buffer(output, offset, bytes.size(), bytes.data());
    }
};

int main() {
    return serve<BoostCompute>();
}

// FFTW on the host. FFTW is under the GPL, so it is linked into this program and into nothing else.

#include <fftw3.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <thread>

#include "serve.h"

constexpr double PLANNING_SECONDS = 10;
// Timing candidate plans on a whole batch would use up that limit, so they are made for a piece of about this many points.
constexpr long long PIECE_POINTS = 1 << 14;

// On huge pages, as the CPU backend's buffers are.
static std::shared_ptr<char> allocate(size_t bytes) {
    void *start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(start == MAP_FAILED, "mmap");
    madvise(start, bytes, MADV_HUGEPAGE);
    return {static_cast<char *>(start), [bytes](char *start) { munmap(start, bytes); }};
}

// Runs a plan from one place to another.
using Transform = std::function<void(char *, char *)>;

// Planning overwrites its arrays, so it is given its own.
#define PLANNER(name, fftw)                                                                                        \
    static Transform name(int length, int count, int threads) {                                                    \
        const size_t bytes = sizeof(fftw##_complex) * length * count;                                              \
        const auto from = allocate(bytes), to = allocate(bytes);                                                   \
        const auto numbers = [](char *start) { return reinterpret_cast<fftw##_complex *>(start); };                \
        require(!fftw##_init_threads(), "init_threads");                                                           \
        fftw##_plan_with_nthreads(threads);                                                                        \
        fftw##_set_timelimit(PLANNING_SECONDS);                                                                    \
        const std::shared_ptr<fftw##_plan_s> plan(                                                                 \
            fftw##_plan_many_dft(1, &length, count, numbers(from.get()), nullptr, 1, length, numbers(to.get()),    \
                                 nullptr, 1, length, FFTW_FORWARD, FFTW_MEASURE),                                  \
            fftw##_destroy_plan);                                                                                  \
        require(!plan, "plan_many_dft");                                                                           \
        return [=](char *from, char *to) { fftw##_execute_dft(plan.get(), numbers(from), numbers(to)); };          \
    }
PLANNER(plan_f32, fftwf)
PLANNER(plan_f64, fftw)

class Fftw : public Peer {
    std::shared_ptr<char> input, output;
    Transform piece, remainder;
    size_t pieces = 0, piece_bytes = 0, workers = 1;

    void run_share(size_t worker) const {
        for (size_t index = pieces * worker / workers; index < pieces * (worker + 1) / workers; index++) {
            piece(input.get() + index * piece_bytes, output.get() + index * piece_bytes);
        }
        if (worker == 0 && remainder) {
            remainder(input.get() + pieces * piece_bytes, output.get() + pieces * piece_bytes);
        }
    }

public:
    std::string device() override { return "the host"; }

    Libraries libraries() override { return {{"FFTW", fftw_version + std::strlen("fftw-")}}; }

    void upload(int, const std::vector<char> &bytes) override {
        input = allocate(bytes.size());
        std::memcpy(input.get(), bytes.data(), bytes.size());
    }

    // "fft THREADS", then the transform.
    void prepare(const std::string &work, std::istream &arguments) override {
        long long threads = 1;
        arguments >> threads;
        const FftArguments fft(arguments);
        fft.require_plain(work);
        const long long length = fft.lengths[0];
        long long count = (PIECE_POINTS + length - 1) / length;
        // Every piece must be aligned as the one that was planned.
        count = std::min(fft.batch, count + count * length % 2);
        pieces = fft.batch / count;
        piece_bytes = fft.spectrum_bytes() / fft.batch * count;
        // With too few pieces to go round, FFTW's own threads share each.
        workers = pieces < size_t(threads) ? 1 : threads;
        const auto plan = fft.doubles ? plan_f64 : plan_f32;
        piece = plan(length, count, threads / workers);
        remainder = fft.batch % count ? plan(length, fft.batch % count, 1) : nullptr;
        output = allocate(fft.spectrum_bytes());
    }

    double run_on_host_clock() override {
        return host_milliseconds([this] {
            std::vector<std::thread> others;
            for (size_t worker = 1; worker < workers; worker++) {
                others.emplace_back(&Fftw::run_share, this, worker);
            }
            run_share(0);
            std::for_each(others.begin(), others.end(), std::mem_fn(&std::thread::join));
        });
    }

    void download(size_t offset, std::vector<char> &bytes) override {
        std::memcpy(bytes.data(), output.get() + offset, bytes.size());
    }
};

int main() {
    return serve<Fftw>();
}

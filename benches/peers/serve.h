// The loop of a peer's program, which `compare` drives through its standard input and output.
//
//   upload SLOT BYTES, then the bytes   fills input 0, 1 or 2
//   prepare WORK ARGUMENTS...           makes plans and scratch
//   run device|host                     runs that work once, and answers with its time in ms on that clock
//   download OFFSET BYTES               answers, then sends those bytes of the output
//
// Each answer is one line that starts with "ok" or "error". The first, unasked, gives the device, then
// each library's name and version, with tabs between. The program ends after an error, which may have
// spoilt the driver's state, and `compare` starts it again.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

// Names and versions.
using Libraries = std::vector<std::pair<std::string, std::string>>;

struct Peer {
    virtual ~Peer() = default;
    virtual std::string device() = 0;
    virtual Libraries libraries() = 0;
    virtual void upload(int slot, const std::vector<char> &bytes) = 0;
    virtual void prepare(const std::string &work, std::istream &arguments) = 0;
    virtual double run_on_device_clock() { throw std::runtime_error("this peer has no device clock"); }
    virtual double run_on_host_clock() { throw std::runtime_error("this peer is timed on the device"); }
    virtual void download(size_t offset, std::vector<char> &bytes) = 0;
};

// "f32|f64 complex|in-place|real|real-inverse BATCH LENGTH..."
struct FftArguments {
    bool doubles, real, inverse, in_place;
    long long batch;
    std::vector<long long> lengths;

    explicit FftArguments(std::istream &arguments) {
        std::string precision, kind;
        arguments >> precision >> kind >> batch;
        doubles = precision == "f64";
        inverse = kind == "real-inverse";
        real = inverse || kind == "real";
        in_place = kind == "in-place";
        for (long long length; arguments >> length;) {
            lengths.push_back(length);
        }
    }

    void require_plain(const std::string &work) const {
        if (work != "fft" || real || in_place || lengths.size() != 1) {
            throw std::runtime_error("only complex transforms of one axis are offered");
        }
    }

    size_t spectrum_bytes() const {
        size_t bins = batch * (real ? lengths.back() / 2 + 1 : lengths.back());
        for (size_t axis = 0; axis + 1 < lengths.size(); axis++) {
            bins *= lengths[axis];
        }
        return bins * (doubles ? 16 : 8);
    }
};

inline void require(long long status, const char *call) {
    if (status != 0) {
        throw std::runtime_error(std::string(call) + " returned " + std::to_string(status));
    }
}
#define REQUIRE(call) require((call), #call)

// A version that is packed into one number, with the major and the minor in these units.
inline std::string dotted(long long version, long long major, long long minor) {
    return std::to_string(version / major) + "." + std::to_string(version % major / minor) + "." + std::to_string(version % minor);
}

template <typename Work> double host_milliseconds(Work work) {
    const auto called = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - called).count();
}

inline void answer(Peer &peer, std::istream &words) {
    std::string command, work, clock;
    size_t first = 0, size = 0;
    words >> command;
    if (command == "upload" && words >> first >> size) {
        std::vector<char> bytes(size);
        std::cin.read(bytes.data(), size);
        peer.upload(static_cast<int>(first), bytes);
        std::cout << "ok\n";
    } else if (command == "prepare" && words >> work) {
        peer.prepare(work, words);
        std::cout << "ok\n";
    } else if (command == "run" && words >> clock) {
        const double milliseconds = clock == "host" ? peer.run_on_host_clock() : peer.run_on_device_clock();
        std::cout << "ok " << milliseconds << '\n';
    } else if (command == "download" && words >> first >> size) {
        std::vector<char> bytes(size);
        peer.download(first, bytes);
        (std::cout << "ok\n").write(bytes.data(), size);
    } else {
        throw std::runtime_error("unknown command " + command);
    }
}

template <typename P> int serve() {
    std::ios::sync_with_stdio(false);
    try {
        P peer;
        std::string description = peer.device();
        for (const auto &[name, version] : peer.libraries()) {
            description += '\t' + name + '\t' + version;
        }
        std::cout << "ok " << description << std::endl;
        for (std::string line; std::getline(std::cin, line); std::cout.flush()) {
            std::istringstream words(line);
            answer(peer, words);
        }
        return 0;
    } catch (const std::exception &error) {
        std::cout << "error " << error.what() << std::endl;
        return 1;
    }
}

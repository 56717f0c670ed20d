// Poisoned, guarded memory, and transfers.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "state.h"

// The bytes asked for lie at the very end of their pages, between ranges that fault. What alignment
// leaves over at either end keeps its poison, which is checked after every launch.
struct Allocation {
    static constexpr size_t fence_bytes = 1 << 20;
    static constexpr size_t alignment = 16;

    Card &card;
    size_t bytes, usable_bytes;
    unsigned char *mapping = nullptr, *begin = nullptr;

    Allocation(Card &card, size_t bytes) : card(card), bytes(bytes), usable_bytes(round_up(bytes, getpagesize())) {
        void *mapped = mmap(nullptr, usable_bytes + 2 * fence_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped == MAP_FAILED) return;
        mapping = static_cast<unsigned char *>(mapped);
        if (mprotect(usable(), usable_bytes, PROT_READ | PROT_WRITE) != 0) return;
        std::memset(usable(), poison, usable_bytes);
        begin = usable() + usable_bytes - round_up(bytes, alignment);
    }

    Allocation(const Allocation &) = delete;

    ~Allocation() {
        if (mapping) munmap(mapping, usable_bytes + 2 * fence_bytes);
    }

    static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

    unsigned char *usable() const { return mapping + fence_bytes; }

    bool is_intact() const {
        const auto is_poison = [](unsigned char byte) { return byte == poison; };
        return std::all_of(usable(), begin, is_poison) && std::all_of(begin + bytes, usable() + usable_bytes, is_poison);
    }
};

namespace {

// The allocation that holds the whole range, or null.
const Allocation *holder(const Registry<Allocation> &memory, const void *start, size_t bytes) {
    const auto after = memory.upper_bound(start);
    if (after == memory.begin()) return nullptr;
    const Allocation &candidate = *std::prev(after)->second;
    const size_t offset = reinterpret_cast<uintptr_t>(start) - reinterpret_cast<uintptr_t>(candidate.begin);
    return offset <= candidate.bytes && bytes <= candidate.bytes - offset ? &candidate : nullptr;
}

hipError_t allocate(Registry<Allocation> &memory, void **address, size_t bytes) {
    Card *card = current_card();
    if (!address) return hipErrorInvalidValue;
    *address = nullptr;
    if (!card) return hipErrorNoDevice;
    if (const hipError_t refusal = refuse_if_any_capture_is_global()) return refusal;
    if (card->lost != hipSuccess || bytes == 0) return card->lost;
    if (bytes > card_memory_bytes - card->allocated_bytes) return hipErrorOutOfMemory;
    const auto allocation = std::make_shared<Allocation>(*card, bytes);
    if (!allocation->begin) return hipErrorOutOfMemory;
    card->allocated_bytes += bytes;
    memory[*address = allocation->begin] = allocation;
    return hipSuccess;
}

// As AMD's does, it first waits for the whole card.
hipError_t release(Registry<Allocation> &memory, void *address) {
    const auto allocation = find(memory, address);
    if (!allocation) return address ? hipErrorInvalidValue : hipSuccess;
    if (const hipError_t refusal = refuse_if_any_capture_is_global()) return refusal;
    drain_streams_of(allocation->card);
    allocation->card.allocated_bytes -= allocation->bytes;
    memory.erase(address);
    return allocation->card.lost;
}

// Queues `work`, which touches `bytes` bytes at each of `device_ranges` and at `host`, if given.
hipError_t transfer(hipStream_t handle, std::initializer_list<const void *> device_ranges, const void *host,
                    size_t bytes, const std::function<void()> &work) {
    Stream *stream = current_stream(handle);
    if (!stream) return hipErrorInvalidHandle;
    for (const void *start : device_ranges) {
        const Allocation *allocation = holder(state().device_memory, start, bytes);
        if (!allocation || &allocation->card != &stream->card) return hipErrorInvalidValue;
    }
    // Only a transfer with pinned memory is left running on return.
    const bool is_pageable = host && !holder(state().pinned_memory, host, bytes);
    if (is_pageable && stream->capture) return stream->refuse_if_capturing();
    const hipError_t status = stream->push([work] {
        work();
        return hipSuccess;
    });
    return is_pageable ? stream->drain() : status;
}

}  // namespace

bool guards_are_intact(const Card &card) {
    const auto &memory = state().device_memory;
    return std::all_of(memory.begin(), memory.end(),
                       [&](const auto &entry) { return &entry.second->card != &card || entry.second->is_intact(); });
}

hipError_t hipMalloc(void **address, size_t bytes) {
    return api_call(__func__, [=] { return allocate(state().device_memory, address, bytes); });
}

hipError_t hipFree(void *address) {
    return release_call(__func__, [=] { return release(state().device_memory, address); });
}

hipError_t hipHostMalloc(void **host, size_t bytes, unsigned flags) {
    return api_call(__func__, [=] { return flags ? hipErrorInvalidValue : allocate(state().pinned_memory, host, bytes); });
}

hipError_t hipHostFree(void *host) {
    return release_call(__func__, [=] { return release(state().pinned_memory, host); });
}

hipError_t hipMemsetAsync(void *to, int value, size_t bytes, hipStream_t stream) {
    return api_call(__func__, [=] { return transfer(stream, {to}, nullptr, bytes, [=] { std::memset(to, value, bytes); }); });
}

hipError_t hipMemcpyHtoDAsync(void *to, void *from, size_t bytes, hipStream_t stream) {
    return api_call(__func__, [=] {
        return from ? transfer(stream, {to}, from, bytes, [=] { std::memcpy(to, from, bytes); }) : hipErrorInvalidValue;
    });
}

hipError_t hipMemcpyDtoHAsync(void *to, void *from, size_t bytes, hipStream_t stream) {
    return api_call(__func__, [=] {
        const bool spoiled = bytes > 0 && current_card() && is_flaky_transfer(current_card()->model);
        const auto copy = [=] {
            std::memcpy(to, from, bytes);
            if (spoiled) static_cast<unsigned char *>(to)[bytes / 2] ^= 0x10;
        };
        return to ? transfer(stream, {from}, to, bytes, copy) : hipErrorInvalidValue;
    });
}

hipError_t hipMemcpyDtoDAsync(void *to, void *from, size_t bytes, hipStream_t stream) {
    return api_call(__func__, [=] {
        return transfer(stream, {to, from}, nullptr, bytes, [=] { std::memmove(to, from, bytes); });
    });
}

// What the emulator's compiler gives its runtime: this header, then a shared library for the host.
#pragma once

#include <cstddef>

struct CodeObjectHeader {
    static constexpr char expected_magic[8] = "emulate";

    char magic[8];
    char target[56];
    size_t library_bytes;
};

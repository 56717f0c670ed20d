// Runs a launch: one group at a time, and in it one wave at a time as far as the next barrier.
#pragma once

#include "interface.h"
#include "settings.h"
#include "traps.h"

struct Launch {
    unsigned groups, group_size;
    void *const *arguments;
};

// The caller holds the emulator's lock.
Outcome run_launch(const emulator::KernelDescription &kernel, const Launch &launch, const CardModel &card);

// Turns what would end or hang the process into a failed launch.
#pragma once

#include "hip_api.h"

struct Outcome {
    hipError_t status;
    // Completes the sentence "the kernel …".
    const char *reason;
};

// Runs `body`, and abandons it if it faults, or uses the limit of processor time without a call to
// `note_progress`. So `body` must hold no lock and own nothing. Only one may run at a time.
Outcome run_trapped(Outcome (*body)());

void note_progress();

// `setcontext` moves to a new stack, but makes a system call. So it only starts a fiber, and every
// later switch is a `_longjmp`.

#include "fiber.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <cstdio>
#include <cstdlib>

namespace {

constexpr size_t stack_bytes = 256 << 10;
constexpr size_t fence_bytes = 64 << 10;

Fiber *running;
jmp_buf resumed_from;

}  // namespace

Fiber::Fiber() {
    void *mapping = mmap(nullptr, fence_bytes + stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping, fence_bytes, PROT_NONE) != 0) {
        std::perror("HIP emulator: no memory for a stack");
        std::abort();
    }
    stack_ = static_cast<char *>(mapping) + fence_bytes;
}

void Fiber::reset(void (*body)()) { unstarted_body_ = body; }

void Fiber::resume() {
    running = this;
    if (_setjmp(resumed_from)) return;
    if (!running->unstarted_body_) _longjmp(running->paused_at_, 1);
    static ucontext_t start;
    getcontext(&start);
    start.uc_stack = {running->stack_, 0, stack_bytes};
    start.uc_link = nullptr;
    makecontext(&start, running->unstarted_body_, 0);
    running->unstarted_body_ = nullptr;
    setcontext(&start);
}

void Fiber::pause() {
    if (!_setjmp(running->paused_at_)) _longjmp(resumed_from, 1);
}

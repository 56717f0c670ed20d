// `setcontext` moves to a new stack, but makes a system call. So it only starts a fiber, and every
// later switch is the compiler's own long jump, which is several times as fast as the library's.

#include "fiber.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <cstdio>
#include <cstdlib>

namespace {

constexpr size_t stack_bytes = 256 << 10;
constexpr size_t fence_bytes = 64 << 10;

Fiber *running;
void *resumed_from[5];

// The compiler does not allow this in a function that sets a jump.
[[noreturn, gnu::noinline]] void jump_to(void **place) { __builtin_longjmp(place, 1); }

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
    if (__builtin_setjmp(resumed_from)) return;
    if (!running->unstarted_body_) jump_to(running->paused_at_);
    static ucontext_t start;
    getcontext(&start);
    // Stacks that all began at one offset in a page would compete for the same few cache lines.
    static unsigned started = 0;
    start.uc_stack = {running->stack_, 0, stack_bytes - started++ % 64 * 320};
    start.uc_link = nullptr;
    makecontext(&start, running->unstarted_body_, 0);
    running->unstarted_body_ = nullptr;
    setcontext(&start);
}

void Fiber::pause() {
    if (!__builtin_setjmp(running->paused_at_)) jump_to(resumed_from);
}

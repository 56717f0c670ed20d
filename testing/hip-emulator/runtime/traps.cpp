#include "traps.h"

#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include <iterator>

#include "settings.h"

namespace {

constexpr int watchdog_signal = SIGVTALRM;
constexpr int trapped_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE, watchdog_signal};
constexpr size_t signal_count = std::size(trapped_signals);

struct sigaction previous_actions[signal_count];
sigjmp_buf escape;
volatile pid_t trapped_thread;
volatile sig_atomic_t progressed;

void handle(int number, siginfo_t *, void *) {
    if (gettid() == trapped_thread) {
        if (number != watchdog_signal || !progressed) siglongjmp(escape, number);
        progressed = false;
    } else if (number != watchdog_signal) {
        // Another thread's fault is none of ours: it recurs on return, with its own handler back.
        for (size_t index = 0; index < signal_count; index++) {
            if (trapped_signals[index] == number) sigaction(number, &previous_actions[index], nullptr);
        }
    }
}

// The handlers, their stack and the watchdog, for as long as this lives.
class Traps {
public:
    Traps() {
        // A stack of their own, because a fiber's may be the one that overflowed.
        static char handler_stack[128 << 10];
        const stack_t stack = {handler_stack, 0, sizeof handler_stack};
        sigaltstack(&stack, &previous_stack_);
        struct sigaction action = {};
        action.sa_sigaction = handle;
        action.sa_flags = SA_SIGINFO | SA_ONSTACK;
        for (size_t index = 0; index < signal_count; index++) {
            sigaction(trapped_signals[index], &action, &previous_actions[index]);
        }

        // The thread's own processor time, so that a busy machine fails no kernel.
        sigevent event = {};
        event.sigev_notify = SIGEV_THREAD_ID;
        event.sigev_signo = watchdog_signal;
        event._sigev_un._tid = gettid();
        has_watchdog_ = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &watchdog_) == 0;
        const long limit_ms = static_cast<long>(settings().spin_limit_ms);
        const timespec limit = {limit_ms / 1000, limit_ms % 1000 * 1'000'000};
        const itimerspec period = {limit, limit};
        if (has_watchdog_) timer_settime(watchdog_, 0, &period, nullptr);
    }

    Traps(const Traps &) = delete;

    ~Traps() {
        trapped_thread = 0;
        if (has_watchdog_) timer_delete(watchdog_);
        for (size_t index = 0; index < signal_count; index++) {
            sigaction(trapped_signals[index], &previous_actions[index], nullptr);
        }
        sigaltstack(&previous_stack_, nullptr);
    }

private:
    stack_t previous_stack_;
    timer_t watchdog_;
    bool has_watchdog_;
};

}  // namespace

void note_progress() { progressed = true; }

Outcome run_trapped(Outcome (*body)()) {
    const Traps traps;
    switch (sigsetjmp(escape, 1)) {
        case 0:
            progressed = false;
            trapped_thread = gettid();
            return body();
        case watchdog_signal: return {hipErrorLaunchTimeOut, "spins without end"};
        case SIGSEGV:
        case SIGBUS: return {hipErrorIllegalAddress, "touched memory outside its allocations"};
        case SIGFPE: return {hipErrorLaunchFailure, "divided an integer by zero"};
        default: return {hipErrorLaunchFailure, "used a misaligned pointer, an index past an array or too long a shift"};
    }
}

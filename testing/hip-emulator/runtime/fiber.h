// A thread of a kernel: a stack on which a function can be paused and resumed.
#pragma once

class Fiber {
public:
    Fiber();
    Fiber(const Fiber &) = delete;

    // Forgets whatever it was running. The next `resume` starts `body`, which must never return.
    void reset(void (*body)());

    // Runs the fiber until it pauses.
    void resume();

    // Returns from the running fiber's `resume`.
    static void pause();

private:
    void *stack_;
    void (*unstarted_body_)() = nullptr;
    void *paused_at_[5];
};

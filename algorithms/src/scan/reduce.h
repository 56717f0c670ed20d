// Combines the threads' results. The including kernel first defines `Partial` and a commutative
// `combine(a, b)`.
//
// A reduction launches its kernel twice. First, with `gathered` 0, each group scans and leaves its
// result in `partials[group]`. Then one group gathers that many of those into `partials[0]`.

FUNCTION Partial gather(Partial own, GLOBAL const Partial *partials, u32 gathered) {
    for (u32 index = local_id(); index < gathered; index += GROUP_SIZE) {
        own = combine(own, partials[index]);
    }
    return own;
}

// Only thread 0 gets the whole group's result. GROUP_SIZE is a power of two.
FUNCTION Partial reduce_group(Partial own, LOCAL Partial *exchange) {
    const u32 thread = local_id();
    for (u32 reach = GROUP_SIZE / 2; reach > 0; reach /= 2) {
        if (thread >= reach && thread < 2 * reach) {
            exchange[thread - reach] = own;
        }
        group_barrier();
        if (thread < reach) {
            own = combine(own, exchange[thread]);
        }
        group_barrier();
    }
    return own;
}

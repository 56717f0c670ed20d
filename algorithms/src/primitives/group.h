// What the threads of a group compute together, from `wave.h`. The whole group must call each.
//
// `summand` is `u32`, or with waves of one lane any integer. `exchange` has a slot for each wave.

#define WAVES (GROUP_SIZE / WAVE_LANES)

// The sum of `value` over the earlier threads. The group must meet at a barrier before it uses `exchange` again.
FUNCTION summand group_prefix_sum(summand value, LOCAL summand *exchange) {
    const u32 thread = local_id();
    summand total = value;
#if WAVE_LANES > 1
    summand before = wave_prefix_sum(value, &total);
    if (thread % WAVE_LANES == 0) {
        exchange[thread / WAVE_LANES] = total;
    }
    group_barrier();
    UNROLL for (u32 wave = 0; wave + 1 < WAVES; wave++) {
        before += wave < thread / WAVE_LANES ? exchange[wave] : 0;
    }
    return before;
#else
    for (u32 reach = 1; reach < GROUP_SIZE; reach *= 2) {
        exchange[thread] = total;
        group_barrier();
        total += thread >= reach ? exchange[thread - reach] : 0;
        group_barrier();
    }
    return total - value;
#endif
}

// Defines `type name(type own, LOCAL type *exchange)`, which gives thread 0 the least unsigned `own`.
#define DEFINE_GROUP_MIN(name, type)                                       \
    FUNCTION type name(type own, LOCAL type *exchange) {                   \
        own = (type)wave_min(own, sizeof(type));                           \
        if (local_id() % WAVE_LANES == 0) {                                \
            exchange[local_id() / WAVE_LANES] = own;                       \
        }                                                                  \
        group_barrier();                                                   \
        for (u32 wave = 0; wave < WAVES && local_id() == 0; wave++) {      \
            own = min(own, exchange[wave]);                                \
        }                                                                  \
        group_barrier();                                                   \
        return own;                                                        \
    }

// The sum of `value` over the group's earlier threads. The including kernel first defines `summand`,
// and PREFIX_LANES: the wave width if summands may be shuffled, and otherwise 1.
//
// The whole group must call it, and meet at a barrier before it uses `exchange` again.

#define PREFIX_SLOTS (GROUP_SIZE / PREFIX_LANES)

FUNCTION summand group_prefix(summand value, LOCAL summand *exchange) {
    const u32 thread = local_id();
    summand before = 0, total = value;
#if PREFIX_LANES > 1
    UNROLL for (u32 mask = 1; mask < PREFIX_LANES; mask *= 2) {
        const u32 other = wave_shuffle_xor(total, mask);
        before += (thread & mask) != 0 ? other : 0;
        total += other;
    }
    if (thread % PREFIX_LANES == 0) {
        exchange[thread / PREFIX_LANES] = total;
    }
    group_barrier();
    UNROLL for (u32 wave = 0; wave + 1 < PREFIX_SLOTS; wave++) {
        before += wave < thread / PREFIX_LANES ? exchange[wave] : 0;
    }
#else
    for (u32 reach = 1; reach < GROUP_SIZE; reach *= 2) {
        exchange[thread] = total;
        group_barrier();
        total += thread >= reach ? exchange[thread - reach] : 0;
        group_barrier();
    }
    before = total - value;
#endif
    return before;
}

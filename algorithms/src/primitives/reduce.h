// Reduces any struct over each team of `team` neighbouring threads, a power of two, and leaves the result in
// member 0's `own`. `combined` is an expression of `own` and `other`. The whole group must reach it.
//
// `exchange` has room for half the group.
#define TEAM_REDUCE(type, own, member, team, exchange, combined)             \
    for (u32 reach = (team) / 2; reach > 0; reach /= 2) {                    \
        const u32 slot = (local_id() - (member)) / 2;                        \
        if ((member) >= reach && (member) < 2 * reach) {                     \
            (exchange)[slot + (member) - reach] = own;                       \
        }                                                                    \
        group_barrier();                                                     \
        if ((member) < reach) {                                              \
            const type other = (exchange)[slot + (member)];                  \
            own = combined;                                                  \
        }                                                                    \
        group_barrier();                                                     \
    }

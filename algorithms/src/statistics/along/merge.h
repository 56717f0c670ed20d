// A team merges neighbouring partials of a line into one. If that is the line's last, `FINISH(partial, line)` takes it.
KERNEL void ENTRY(PARAMETERS) {
    LOCAL_ARRAY(Sums, exchange, (GROUP_SIZE + 1) / 2);
    const u32 member = local_id() % level.team, teams = GROUP_SIZE / level.team, units = level.lines * level.left;
    for (u32 first_unit = group_id() * teams; first_unit < units; first_unit += group_count() * teams) {
        const u32 unit = first_unit + local_id() / level.team, line = unit / level.left;
        const u32 slot = unit % level.left * level.team + reversed(member, level.team);
        Sums own = no_values();
        if (unit < units && slot < level.slots) {
            own = unpacked(partials[line * level.slots + slot]);
        }
        TEAM_REDUCE(Sums, own, member, level.team, exchange, merged(own, other))
        if (member == 0 && unit < units) {
            if (level.left > 1) {
                results[unit] = packed(own);
            } else {
                FINISH(packed(own), level.first_line + line)
            }
        }
    }
}

// One group joins all the findings, and fetches the pairs that they name, so that the host needs one small read.
KERNEL void conclude(PARAMETERS) {
    LOCAL_ARRAY(Findings, exchange, (GROUP_SIZE + 1) / 2);
    LOCAL_ARRAY(u64, indices, RECORDS + LISTED);
    const u32 thread = local_id();
    GLOBAL Conclusion *to = conclusion + conclusion_offset;
    Findings own = no_findings();
    for (u32 group = thread; group < groups; group += GROUP_SIZE) {
        own = joined(own, findings[group]);
    }
    TEAM_REDUCE(Findings, own, thread, GROUP_SIZE, exchange, joined(own, other))
    if (thread == 0) {
        UNROLL for (u32 record = 0; record < RECORDS; record++) {
            to->keys[record] = own.worst[record].key;
            indices[record] = own.worst[record].index;
        }
        u32 next = RECORDS;
        UNROLL for (u32 place = 0; place < LISTED; place++) {
            u32 lanes = own.runs[place] == NO_INDEX ? 0 : (u32)own.runs[place] % (1u << RUN_LANES);
            for (u64 index = own.runs[place] >> RUN_LANES; lanes != 0 && next < RECORDS + LISTED; lanes /= 2, index++) {
                indices[next] = index;
                next += lanes % 2;
            }
        }
        for (; next < RECORDS + LISTED; next++) {
            indices[next] = 0;
        }
    }
    group_barrier();
    for (u32 job = thread; job < 16 * (RECORDS + LISTED); job += GROUP_SIZE) {
        const u32 place = job / 16, byte = job % 16;
        const u64 index = indices[place];
        if (byte == 0) {
            to->pairs[place].index = index;
        }
        to->pairs[place].left[byte] = byte < left_size ? left[(left_offset + index) * left_size + byte] : 0;
        to->pairs[place].right[byte] = byte < right_size ? right[(right_offset + index) * right_size + byte] : 0;
    }
}

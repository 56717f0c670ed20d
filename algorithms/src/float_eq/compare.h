// Each group adds to the counters, and leaves the rest of its findings for `conclude`.

FUNCTION Findings findings_of(const Visitor *visitor) {
    Findings own = no_findings();
    own.worst[0].key = visitor->furthest == 0 ? 0 : ((visitor->furthest - RECORD_BIAS) >> DISTANCE_SHIFT) + RECORD_BIAS;
    own.worst[0].index = visitor->furthest_index;
#if MEASURES
    own.worst[1].key = visitor->absolute >> 1;
    own.worst[1].index = visitor->absolute_index;
    own.worst[2].key = measure_bits(visitor->relative);
    own.worst[2].index = visitor->relative_index;
#endif
    UNROLL for (u32 place = 0; place < KEPT_RUNS; place++) {
        list_run(&own, visitor->runs[place]);
    }
    return own;
}

// Moves a record from the start of its packet to the first pair that has its key: record 0 is of the distance, and
// record 1 of the absolute error.
FUNCTION u64 pinpointed(Pairs pairs, u32 record, Record worst, u64 len) {
    u64 first = worst.index;
    UNROLL for (u32 back = 1; back <= LANES; back++) {
        const u64 index = min(worst.index + (LANES - back), len - 1);
        const Packet packet = load_pairs(pairs, index, 1);
        const Verdict verdict = judge(pairs.terms, packet, 0);
        u64 key = verdict.nan ? 0 : (verdict.distance >> DISTANCE_SHIFT) + RECORD_BIAS;
#if MEASURES
        const Gap gap = gap_of(packet, 0, verdict.distance);
        key = record == 0 ? key : gap.is_finite ? key_of(gap.error) >> 1 : 0;
#endif
        first = key == worst.key ? index : first;
    }
    return first;
}

KERNEL void compare(PARAMETERS) {
    // First the counts, and then the exchange of findings.
    LOCAL_POOL(u32, counts);
    const u32 thread = local_id();
    clear_local(counts, COUNTERS * COPIES);
    group_barrier();

    Visitor visitor = {PAIRS, counts + thread % COPIES};
    UNROLL for (u32 place = 0; place < KEPT_RUNS; place++) {
        visitor.runs[place] = NO_INDEX;
    }
    visit_all(&visitor, extent);
    count_pairs(&visitor, MISMATCHES, visitor.mismatches);
    group_barrier();

    for (u32 counter = thread; counter < COUNTERS; counter += GROUP_SIZE) {
        u32 count = 0;
        for (u32 copy = 0; copy < COPIES; copy++) {
            count += counts[counter * COPIES + (counter + copy) % COPIES];
        }
        add_to_counter(counters + bin_in(counter), count);
    }
    group_barrier();
    Findings own = findings_of(&visitor);
    TEAM_REDUCE(Findings, own, thread, GROUP_SIZE, (LOCAL Findings *)counts, joined(own, other))
    if (thread == 0) {
        findings[group_id()] = own;
    }
    group_barrier();
    for (u32 record = thread; record <= MEASURES; record += GROUP_SIZE) {
        GLOBAL Record *worst = findings[group_id()].worst + record;
        worst->index = pinpointed(visitor.pairs, record, *worst, extent.len);
    }
}

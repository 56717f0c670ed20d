// Joins what threads have found, and then what groups have. The order makes no difference.

#define NO_INDEX (~(u64)0)

FUNCTION Record worse(Record a, Record b) {
    return b.key > a.key || (b.key == a.key && b.index < a.index) ? b : a;
}

// Keeps the least runs, in order.
FUNCTION void list_run(Findings *findings, u64 run) {
    UNROLL for (u32 place = 0; place < LISTED; place++) {
        const u64 listed = findings->runs[place];
        findings->runs[place] = min(listed, run);
        run = max(listed, run);
    }
}

FUNCTION Findings no_findings(void) {
    Findings none;
    UNROLL for (u32 record = 0; record < RECORDS; record++) {
        none.worst[record].key = 0;
        none.worst[record].index = 0;
    }
    UNROLL for (u32 place = 0; place < LISTED; place++) {
        none.runs[place] = NO_INDEX;
    }
    return none;
}

FUNCTION Findings joined(Findings a, Findings b) {
    UNROLL for (u32 record = 0; record < RECORDS; record++) {
        a.worst[record] = worse(a.worst[record], b.worst[record]);
    }
    if (b.runs[0] < a.runs[LISTED - 1]) {
        UNROLL for (u32 place = 0; place < LISTED; place++) {
            list_run(&a, b.runs[place]);
        }
    }
    return a;
}

// A convolution with a few TAPS, by its definition. Each thread has RESULTS of one line, and the cache serves the repeated loads.
//
// Neighbouring threads take neighbouring results, or with ACROSS the same results of `inner` neighbouring lines.

FUNCTION cplx add_product(cplx sum, cplx a, cplx b) {
    return IS_REAL ? make_cplx(multiply_add(a.x, b.x, sum.x), 0) : add_scaled(add_scaled(sum, a, b.x), times_minus_i(a), -b.y);
}

// From each of a thread's results to the next.
#define APART (ACROSS ? 1 : RUN)
#define LAST_RESULT ((RESULTS - 1) * APART + TAPS - 1)

// A spot that ends before it starts is within any range, so the first segment is sure to have it.
FUNCTION Spot spot_in(const Cursor *cursor, u32 first, u32 further) {
    const Spot spot = {first, further, cursor->is_inside ? ~0u : 0, cursor->is_inside ? 0 : ~0u};
    return spot;
}

FUNCTION bool has_all(const Cursor *cursor, u32 segment, u32 first, u32 last) {
    return first >= cursor->first[segment] && last - cursor->first[segment] < cursor->len[segment];
}

FUNCTION void add_products(const Cursor *cursor, u32 first, cplx *sums) {
    UNROLL for (u32 tap = 0; tap < TAPS; tap++) {
        const Spot own = {0, tap, 0, 1};
        const cplx weight = load_filter(cursor, own, 0);
        UNROLL for (u32 result = 0; result < RESULTS; result++) {
            sums[result] = add_product(sums[result], load_input(cursor, spot_in(cursor, first, result * APART + TAPS - 1 - tap)), weight);
        }
    }
}

// The same near a signal's ends, where few threads are. It is not unrolled, since each load has its tests.
FUNCTION void add_products_at_ends(const Cursor *cursor, u32 first, cplx *sums) {
    _Pragma("unroll 1") for (u32 tap = 0; tap < TAPS; tap++) {
        const Spot own = {tap, 0, 0, 1};
        const cplx weight = load_filter(cursor, own, 0);
        UNROLL for (u32 result = 0; result < RESULTS; result++) {
            sums[result] = add_product(sums[result], load_input(cursor, spot_in(cursor, first + TAPS - 1 - tap, result * APART)), weight);
        }
    }
}

FUNCTION void store_results(const Cursor *cursor, GLOBAL u8 *output, u32 first, const cplx *sums, real scale) {
    UNROLL for (u32 result = 0; result < RESULTS; result++) {
        const Spot spot = spot_in(cursor, first, result * APART + TAPS - 1);
        store_outputs(cursor, output, spot, outputs_for(cursor, spot, complex_scale(sums[result], scale)));
    }
}

KERNEL void direct_sum(PARAMETERS) {
    DECLARE_OPERANDS(operands)
    for (u64 thread = (u64)group_id() * GROUP_SIZE + local_id(); thread < threads; thread += (u64)group_count() * GROUP_SIZE) {
        u64 rest = thread;
        const u64 neighbour = ACROSS ? take_position(&rest, inner, inner_reciprocal) : 0;
        const u32 member = (u32)take_position(&rest, team, team_reciprocal);
        const u64 number = ACROSS ? rest * inner + neighbour : rest;
        // A wave's results lie together, so that it keeps to a few cache lines.
        const u32 first = ACROSS ? member * RESULTS : member / RUN * (RUN * RESULTS) + member % RUN;

        cplx sums[RESULTS];
        UNROLL for (u32 result = 0; result < RESULTS; result++) {
            sums[result] = make_cplx(0, 0);
        }
        for (u32 term = 0; term < (SUMMED_AXES > 0 ? TERMS(&operands) : 1); term++) {
            Cursor cursor = cursor_at(&operands, number, term);
            if (INPUT_SEGMENTS > 0 && has_all(&cursor, 0, first, first + LAST_RESULT)) {
                cursor.is_inside = true;
                add_products(&cursor, first, sums);
            } else {
                add_products_at_ends(&cursor, first, sums);
            }
        }
        Cursor cursor = cursor_at(&operands, number, 0);
        if (has_all(&cursor, SEGMENTS - OUTPUTS, first + TAPS - 1, first + LAST_RESULT)) {
            cursor.is_inside = true;
            store_results(&cursor, output, first, sums, scale);
        } else {
            store_results(&cursor, output, first, sums, scale);
        }
    }
}

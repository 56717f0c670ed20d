// One Stockham stage over a group's LINES lines of LENGTH elements. This file is included once for
// each stage, with:
//
//   STAGE          its number, which its functions are named after
//   RADIX          the legs of each butterfly; 1 for a stage that only moves data
//   SPAN           the product of the radices before it
//   UNTANGLES      its butterflies pair bin k with bin LENGTH − k, to finish a real transform
//   ACROSS         neighbouring threads take neighbouring lines, not neighbouring butterflies
//   TEAM           unless it is 0, each line has this many threads, which keep to it in every round
//   TWIDDLES_AT    where its factors start in the table
//   FINE_TWIDDLES  only legs below this and its multiples are looked up; the rest are products
//   READ_PITCH, READ_PADDING, WRITE_PITCH, WRITE_PADDING
//                  the layout of local memory before and after it

#define BUTTERFLIES (UNTANGLES ? LENGTH / 2 + 1 : LENGTH / RADIX)
#define ROUNDS ((LINES * BUTTERFLIES + GROUP_SIZE - 1) / GROUP_SIZE)

FUNCTION Seat STAGED(seat)(u32 round) {
    const u32 number = round * GROUP_SIZE + thread_in_group();
    Seat seat;
#if TEAM
    seat.line = thread_in_group() / TEAM;
    seat.butterfly = round * TEAM + thread_in_group() % TEAM;
    seat.taken = (round + 1) * TEAM <= BUTTERFLIES || seat.butterfly < BUTTERFLIES;
#else
    seat.line = LINES == 1 ? 0 : ACROSS ? number % LINES : number / BUTTERFLIES;
    seat.butterfly = LINES == 1 ? number : ACROSS ? number / LINES : number % BUTTERFLIES;
    seat.taken = (round + 1) * GROUP_SIZE <= LINES * BUTTERFLIES || number < LINES * BUTTERFLIES;
#endif
    return seat;
}

// Multiplies leg r of butterfly j by the root that joins this pass to its neighbour.
FUNCTION void STAGED(join_passes)(const Pass *pass, cplx *legs, Line line, u32 butterfly) {
    cplx fine[JOINING_STEP(RADIX)], coarse;
    UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
        const u32 rest = leg % JOINING_STEP(RADIX);
        if (rest == 0) {
            coarse = root_of_unity(pass->numbers.geometry.twiddles, line.twiddle * (butterfly + leg * BUTTERFLIES));
        } else if (rest == leg) {
            fine[rest] = root_of_unity(pass->numbers.geometry.twiddles, line.twiddle * (leg * BUTTERFLIES));
        }
        legs[leg] = fused_mul(legs[leg], rest == 0 ? coarse : fused_mul(coarse, fine[rest]));
    }
}

#if STAGE == 0
// Adds the line's further pieces to the first. The weights are conjugated if `after_load` will do so again.
FUNCTION void decimate(const Pass *pass, cplx *legs, Line line, u32 butterfly) {
#if LATENCY_BOUND
    // The pieces then wait for memory together.
    UNROLL
#endif
    for (u32 piece = 1; piece < DECIMATION; piece++) {
        cplx weight = root_of_unity(pass->numbers.geometry.twiddles, line.twiddle * piece % DECIMATION * LENGTH);
        weight.y *= pass->numbers.source_sign;
        UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
            const cplx term = load_element(pass, line, butterfly + piece * LENGTH, leg * BUTTERFLIES);
            legs[leg] = add_scaled(add_scaled(legs[leg], term, weight.x), times_minus_i(term), -weight.y);
        }
    }
}

FUNCTION void load_legs(const Pass *pass, cplx *legs, Line line, u32 butterfly) {
    UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
        if (leg * BUTTERFLIES < LOADED_LENGTH) {
            legs[leg] = load_element(pass, line, butterfly, leg * BUTTERFLIES);
        }
    }
}

// Leaves `values` as they were where there is nothing to load.
FUNCTION void load_tile(const Pass *pass, cplx *values) {
    UNROLL for (u32 round = 0; round < ROUNDS; round++) {
        const Seat seat = STAGED(seat)(round);
        if (has_line(pass, seat)) {
            Line line = line_of(pass, seat);
#if INPUT_IS_LIMITED
            if (can_be_inside(&line.cursor, 0, INPUT_SEGMENTS)) {
                line.cursor.is_inside = true;
                load_legs(pass, values + round * RADIX, line, seat.butterfly);
                continue;
            }
#endif
            load_legs(pass, values + round * RADIX, line, seat.butterfly);
            decimate(pass, values + round * RADIX, line, seat.butterfly);
        }
    }
}

FUNCTION void finish_loading(const Pass *pass, cplx *values) {
    UNROLL for (u32 round = 0; round < ROUNDS; round++) {
        const Seat seat = STAGED(seat)(round);
        const Line line = line_of(pass, seat);
        cplx *legs = values + round * RADIX;
#if HAS_WINDOW
        if (has_line(pass, seat)) {
            UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
                legs[leg] = windowed(&line.cursor, source_spot(pass, line, seat.butterfly, leg * BUTTERFLIES), legs[leg]);
            }
        }
#endif
        UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
            if (leg * BUTTERFLIES < LOADED_LENGTH) {
                legs[leg] = after_load(pass, line, seat.butterfly + leg * BUTTERFLIES, legs[leg]);
            }
        }
#if JOINS == BEFORE
        STAGED(join_passes)(pass, legs, line, seat.butterfly);
#endif
    }
}
#endif

FUNCTION void STAGED(read)(LOCAL const shared_value *pool, shared_value *arrived, u32 piece) {
    UNROLL for (u32 round = 0; round < ROUNDS; round++) {
        const Seat seat = STAGED(seat)(round);
        const u32 j = seat.butterfly;
        // A thread with no butterfly reads the first, which is cheaper than a branch.
        const u32 start = seat.taken ? seat.line * READ_PITCH + j + j / SPAN * READ_PADDING : 0;
        UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
#if UNTANGLES
            const u32 at = leg == 1 && j != 0 && seat.taken ? start + LENGTH - 2 * j : start;
#else
            const u32 at = start + leg * (BUTTERFLIES + BUTTERFLIES / SPAN * READ_PADDING);
#endif
            if (PIECES == 1 || leg / ((RADIX + 1) / 2) == piece) {
                arrived[round * RADIX + leg] = pool[at - piece * READ_PITCH];
            }
        }
    }
}

FUNCTION void STAGED(accept)(const shared_value *arrived, cplx *values, u32 part) {
    UNROLL for (u32 slot = 0; slot < ROUNDS * RADIX; slot++) {
        set_part(values + slot, part, arrived[slot]);
    }
}

FUNCTION void STAGED(compute)(const Pass *pass, cplx *values) {
    UNROLL for (u32 round = 0; round < ROUNDS; round++) {
        const Seat seat = STAGED(seat)(round);
        if (!seat.taken) {
            continue;
        }
        cplx *legs = values + round * RADIX;
#if UNTANGLES
        untangle(legs, pass->twiddles[TWIDDLES_AT + seat.butterfly]);
#elif RADIX > 1
#if SPAN > 1
        GLOBAL const cplx *table = pass->twiddles + TWIDDLES_AT + seat.butterfly % SPAN;
        cplx fine[FINE_TWIDDLES], coarse;
        UNROLL for (u32 leg = 1; leg < RADIX; leg++) {
            const u32 rest = leg % FINE_TWIDDLES;
            if (rest == leg) {
                fine[rest] = table[(leg - 1) * SPAN];
            } else if (rest == 0) {
                coarse = table[(FINE_TWIDDLES - 2 + leg / FINE_TWIDDLES) * SPAN];
            }
            legs[leg] = fused_mul(legs[leg], rest == leg ? fine[rest] : rest == 0 ? coarse : fused_mul(coarse, fine[rest]));
        }
#endif
        SUFFIXED(butterfly, RADIX)(legs);
#endif
    }
}

FUNCTION void STAGED(write)(LOCAL shared_value *pool, const cplx *values, u32 part, u32 piece) {
    UNROLL for (u32 round = 0; round < ROUNDS; round++) {
        const Seat seat = STAGED(seat)(round);
        const u32 j = seat.butterfly;
        const u32 start = seat.line * WRITE_PITCH + j / SPAN * (SPAN * RADIX + WRITE_PADDING) + j % SPAN;
        if (seat.taken && (PIECES == 1 || (start >= WRITE_PITCH) == piece)) {
            UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
                pool[start - piece * WRITE_PITCH + leg * SPAN] = get_part(values[round * RADIX + leg], part);
            }
        }
    }
}

#if STAGE == FILTERED_STAGE
// Gives each of a thread's bins, k, a part of bin LENGTH − k, once this stage has written them all.
FUNCTION void read_mirrored(LOCAL const shared_value *pool, cplx *mirrored, u32 part) {
    UNROLL for (u32 round = 0; round < ROUNDS; round++) {
        const Seat seat = STAGED(seat)(round);
        const u32 j = seat.taken ? seat.butterfly : 0, start = (seat.taken ? seat.line * WRITE_PITCH : 0) + BUTTERFLIES - j;
        UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
            const u32 at = leg == 0 && j == 0 ? start - BUTTERFLIES : start + (RADIX - 1 - leg) * BUTTERFLIES;
            set_part(mirrored + round * RADIX + leg, part, pool[at]);
        }
    }
}

// The middle of a convolution. The stage that follows has the same radix, so each thread already
// holds the legs that it needs next.
FUNCTION void apply_filter(const Pass *pass, cplx *values, const cplx *mirrored) {
    UNROLL for (u32 round = 0; round < ROUNDS; round++) {
        const Seat seat = STAGED(seat)(round);
        cplx *legs = values + round * RADIX;
#if HAS_FILTER
        // A thread with no butterfly reads the first's factors.
        const Line line = locate(pass, has_line(pass, seat) ? line_number(seat) : 0);
        UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
            const Spot spot = {line.source_index + (seat.taken ? seat.butterfly : 0), leg * BUTTERFLIES, 0, 1};
            cplx product = fused_mul(legs[leg], load_filter(&line.cursor, spot, 0));
#if MIRRORS
            const cplx image = complex_conj(mirrored[round * RADIX + leg]), factor = load_filter(&line.cursor, spot, 1);
            product = add_scaled(add_scaled(product, image, factor.x), times_minus_i(image), -factor.y);
#endif
            legs[leg] = complex_conj(product);
        }
#else
        // A thread with no butterfly reads the first's factors.
        const u32 start = has_line(pass, seat) ? line_of(pass, seat).source_index + seat.butterfly : 0;
        GLOBAL const cplx *filter = pass->convolution + pass->numbers.geometry.source.count + start;
        UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
            legs[leg] = complex_conj(fused_mul(legs[leg], filter[leg * BUTTERFLIES]));
        }
#endif
    }
}
#endif

#if STAGE == LAST_STAGE && TEAM
// A thread's bins are constant distances apart in one line, upwards and downwards.
FUNCTION void store_tile(const Pass *pass, cplx *values) {
    const Seat first = STAGED(seat)(0);
    if (has_line(pass, first)) {
        const Line line = line_of(pass, first);
        UNROLL for (u32 round = 0; round < ROUNDS; round++) {
            const Seat seat = STAGED(seat)(round);
            if (seat.taken) {
                store_element(pass, line, first.butterfly, round * TEAM, before_store(pass, line, 0, values[2 * round]));
            }
            if (2 * (round + 1) * TEAM <= LENGTH || 2 * seat.butterfly < LENGTH) {
                const cplx upper = before_store(pass, line, 0, values[2 * round + 1]);
                store_element(pass, line, TEAM - 1 - first.butterfly, LENGTH + 1 - (round + 1) * TEAM, upper);
            }
        }
    }
}
#elif STAGE == LAST_STAGE
FUNCTION void store_legs(const Pass *pass, const cplx *legs, Line line, u32 butterfly) {
#if UNTANGLES
    store_bins(pass, line, butterfly, LENGTH - butterfly, legs);
#elif STORES_SEGMENTS
    // An output that is also read would otherwise wait for memory at each leg.
    Outputs outputs[RADIX];
    UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
        const Outputs none = {0};
        const Spot spot = target_spot(pass, line, butterfly, leg * BUTTERFLIES);
        outputs[leg] = is_kept(pass, line, butterfly + leg * BUTTERFLIES) ? outputs_for(&line.cursor, spot, legs[leg]) : none;
    }
    UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
        if (leg * BUTTERFLIES < STORED_LENGTH && is_kept(pass, line, butterfly + leg * BUTTERFLIES)) {
            store_outputs(&line.cursor, (GLOBAL u8 *)pass->target, target_spot(pass, line, butterfly, leg * BUTTERFLIES), outputs[leg]);
        }
    }
#else
    UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
        if (leg * BUTTERFLIES < STORED_LENGTH) {
            store_element(pass, line, butterfly, leg * BUTTERFLIES, legs[leg]);
        }
    }
#endif
}

FUNCTION void store_tile(const Pass *pass, cplx *values) {
    UNROLL for (u32 round = 0; round < ROUNDS; round++) {
        const Seat seat = STAGED(seat)(round);
        Line line = line_of(pass, seat);
        cplx *legs = values + round * RADIX;
#if JOINS == AFTER
        STAGED(join_passes)(pass, legs, line, seat.butterfly);
#endif
        UNROLL for (u32 leg = 0; leg < RADIX; leg++) {
            legs[leg] = before_store(pass, line, seat.butterfly + leg * BUTTERFLIES, legs[leg]);
        }
        if (has_line(pass, seat)) {
#if OUTPUT_IS_LIMITED && !UNTANGLES
            if (can_be_inside(&line.cursor, SEGMENTS - OUTPUTS, OUTPUTS)) {
                line.cursor.is_inside = true;
                store_legs(pass, legs, line, seat.butterfly);
                continue;
            }
#endif
            store_legs(pass, legs, line, seat.butterfly);
        }
    }
}
#endif

#undef BUTTERFLIES
#undef ROUNDS

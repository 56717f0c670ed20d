// Takes each line's mean, and with DETRENDS == 2 its slope, out of a tile that stage 0 has loaded.
//
// They are fitted to the window's elements. Those after are zeros, which add nothing, and the window clears them again.

#define PARTIAL_SUMS (LENGTH / LOADED_RADIX)
#define LOADED_ROUNDS ((LINES * PARTIAL_SUMS + GROUP_SIZE - 1) / GROUP_SIZE)
#define EACH_LOADED_ROUND UNROLL for (u32 round = 0; round < LOADED_ROUNDS; round++)
// About the square root, which needs the fewest reads.
#define GATHERERS (PARTIAL_SUMS > 64 ? 16 : PARTIAL_SUMS > 8 ? 4 : PARTIAL_SUMS)

#if LINE_IS_IN_A_WAVE && PARTIAL_SUMS > 1
FUNCTION real from_lane(real own, u32 mask) {
    const u64 bits = bits_of(own), high = DOUBLE_PRECISION ? wave_shuffle_xor((u32)(bits >> 32), mask) : 0;
    return real_of(high << 32 | wave_shuffle_xor((u32)bits, mask));
}
#endif

FUNCTION cplx sum_in_pool(LOCAL const shared_value *partials, u32 first, u32 step, u32 end, u32 part) {
    cplx sum = make_cplx(0, 0), term = sum;
    for (u32 at = first; at < end; at += step) {
        set_part(&term, part, partials[at]);
        sum = complex_add(sum, term);
    }
    return sum;
}

// Gives every thread of a line the total of their `sums`, with the same bits.
FUNCTION void add_over_lines(LOCAL shared_value *pool, cplx *sums) {
#if LINE_IS_IN_A_WAVE && PARTIAL_SUMS > 1
    EACH_LOADED_ROUND {
        UNROLL for (u32 mask = 1; mask < PARTIAL_SUMS; mask *= 2) {
            sums[round] = complex_add(sums[round], make_cplx(from_lane(sums[round].x, mask), from_lane(sums[round].y, mask)));
        }
    }
#elif PARTIAL_SUMS > 1
    UNROLL for (u32 part = 0; part < PARTS; part++) {
        group_barrier();
        EACH_LOADED_ROUND {
            const Seat seat = seat_0(round);
            if (seat.taken) {
                pool[seat.line * PARTIAL_SUMS + seat.butterfly] = get_part(sums[round], part);
            }
        }
        group_barrier();
#if GATHERERS < PARTIAL_SUMS
        EACH_LOADED_ROUND {
            const Seat seat = seat_0(round);
            if (seat.taken && seat.butterfly < GATHERERS) {
                LOCAL shared_value *partials = pool + seat.line * PARTIAL_SUMS;
                partials[seat.butterfly] = get_part(sum_in_pool(partials, seat.butterfly, GATHERERS, PARTIAL_SUMS, part), part);
            }
        }
        group_barrier();
#endif
        EACH_LOADED_ROUND {
            const Seat seat = seat_0(round);
            const cplx total = sum_in_pool(pool + (seat.taken ? seat.line * PARTIAL_SUMS : 0), 0, 1, GATHERERS, part);
            set_part(sums + round, part, get_part(total, part));
        }
    }
#endif
}

// From the middle of a frame of `samples` to each part of a leg.
FUNCTION cplx distances(u32 round, u32 leg, real samples) {
    const real first = (real)(LOADED_LANES * seat_0(round).butterfly) - (samples - 1) / 2 + (real)(LOADED_LANES * leg * PARTIAL_SUMS);
    return make_cplx(first, first + (LOADED_LANES - 1));
}

FUNCTION void detrend(const Pass *pass, LOCAL shared_value *pool, cplx *values) {
    const Operands *operands = pass->operands;
    const real samples = (real)SEGMENT_END(WINDOW_SEGMENT);
    cplx means[LOADED_ROUNDS], slopes[LOADED_ROUNDS];
    EACH_LOADED_ROUND {
        means[round] = slopes[round] = make_cplx(0, 0);
        UNROLL for (u32 leg = 0; leg < LOADED_RADIX; leg++) {
            means[round] = complex_add(means[round], values[round * LOADED_RADIX + leg]);
        }
        means[round] = LOADED_LANES == 2 ? make_cplx(means[round].x + means[round].y, 0) : means[round];
    }
    add_over_lines(pool, means);
    // The slope is fitted to what the mean leaves, so that a large mean does not drown it.
    EACH_LOADED_ROUND {
        const cplx mean = complex_scale(make_cplx(means[round].x, LOADED_LANES == 2 ? means[round].x : means[round].y), 1 / samples);
        UNROLL for (u32 leg = 0; leg < LOADED_RADIX; leg++) {
            cplx *value = values + round * LOADED_RADIX + leg;
            *value = complex_sub(*value, mean);
#if DETRENDS == 2
            const cplx distance = distances(round, leg, samples);
            slopes[round].x += 2 * distance.x < samples ? value->x * distance.x : 0;
            slopes[round].y += 2 * distance.y < samples ? value->y * distance.y : 0;
#endif
        }
        slopes[round] = LOADED_LANES == 2 ? make_cplx(slopes[round].x + slopes[round].y, 0) : slopes[round];
    }
#if DETRENDS == 2
    add_over_lines(pool, slopes);
    const real factor = samples > 1 ? 12 / (samples * (samples * samples - 1)) : 0;
    EACH_LOADED_ROUND {
        const cplx slope = complex_scale(make_cplx(slopes[round].x, LOADED_LANES == 2 ? slopes[round].x : slopes[round].y), -factor);
        UNROLL for (u32 leg = 0; leg < LOADED_RADIX; leg++) {
            const cplx distance = distances(round, leg, samples), value = values[round * LOADED_RADIX + leg];
            values[round * LOADED_RADIX + leg] = make_cplx(multiply_add(slope.x, distance.x, value.x), multiply_add(slope.y, distance.y, value.y));
        }
    }
#endif
}

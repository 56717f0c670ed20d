// Sums the deviations `x·scale − shift` and their squares, in the precision `real`. The same read
// finds the maximum, and the least value at or above each of some floors.

#define FLOORS 4

typedef struct {
    u64 floors[FLOORS];
    real scale;
    real shift;
    real subnormal_step; // the least positive f32, times `scale`
    real unused;
} Frame;

// Kahan's compensated sum, whose error does not grow with a thread's share of the data.
typedef struct {
    real total;
    real excess;
} Sum;

FUNCTION void accumulate(Sum *sum, real term) {
    const real corrected = term - sum->excess, total = sum->total + corrected;
    sum->excess = (total - sum->total) - corrected;
    sum->total = total;
}

typedef struct {
    GLOBAL const stored *input;
    Frame frame;
    Sum deviations;
    Sum squares;
    rank above_floor[FLOORS];
    rank below_last;
} Visitor;

typedef u32x4 Packet;

FUNCTION real deviation_of(Frame frame, rank bits) {
#if ELEMENT_BYTES == 8
    return multiply_add(f64_from_bits(bits), frame.scale, -frame.shift);
#else
#if FLUSHES_SUBNORMALS
    if ((bits & INFINITY_BITS) == 0) {
        const real steps = (real)(bits & ~SIGN_BIT);
        return multiply_add(bits >= SIGN_BIT ? -steps : steps, frame.subnormal_step, -frame.shift);
    }
#endif
    return multiply_add((real)f32_from_bits(bits), frame.scale, -frame.shift);
#endif
}

// Notes the value's rank, and returns its deviation, or 0 for a NaN.
FUNCTION real observe(Visitor *visitor, rank bits) {
    const rank position = rank_of(bits);
    // A rank below a floor wraps round, past every rank above it.
    UNROLL for (u32 level = 0; level < FLOORS; level++) {
        const rank level_rank = (rank)visitor->frame.floors[level];
        visitor->above_floor[level] = min(visitor->above_floor[level], (rank)(position - level_rank));
    }
    visitor->below_last = min(visitor->below_last, (rank)(LAST_RANK - position));
    const real deviation = deviation_of(visitor->frame, bits);
    return is_nan(position) ? 0 : deviation;
}

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_wide(visitor->input + index);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    real deviations = observe(visitor, lane_of(packet, 0)), squares = deviations * deviations;
    UNROLL for (u32 lane = 1; lane < LANES; lane++) {
        const real deviation = observe(visitor, lane_of(packet, lane));
        deviations += deviation;
        squares = multiply_add(deviation, deviation, squares);
    }
    accumulate(&visitor->deviations, deviations);
    accumulate(&visitor->squares, squares);
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    const real deviation = observe(visitor, visitor->input[index]);
    accumulate(&visitor->deviations, deviation);
    accumulate(&visitor->squares, deviation * deviation);
}

typedef struct {
    u64 above_floor[FLOORS];
    u64 below_last;
    real deviations;
    real squares;
} Partial;

FUNCTION Partial combine(Partial a, Partial b) {
    UNROLL for (u32 level = 0; level < FLOORS; level++) {
        a.above_floor[level] = min(a.above_floor[level], b.above_floor[level]);
    }
    a.below_last = min(a.below_last, b.below_last);
    a.deviations += b.deviations;
    a.squares += b.squares;
    return a;
}

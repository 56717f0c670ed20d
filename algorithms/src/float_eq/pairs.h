// What every comparison shares: two inputs, each of any type, and the distance between two of their numbers.
//
// A `Type` is always a constant, so the compiler keeps only the code for that one. Flags are whole words in this
// family's structs, because NVIDIA's OpenCL copies a struct's padding through memory.

typedef struct {
    u32 bytes; // of a number
    u32 parts;
    u32 mantissa_bits; // 0 unless it is a float
    u32 is_signed;
    u32 is_bool;
} Type;

FUNCTION Type left_type(void) {
    const Type type = {LEFT_TYPE};
    return type;
}

FUNCTION Type right_type(void) {
    const Type type = {RIGHT_TYPE};
    return type;
}

typedef struct {
    GLOBAL const u8 *left;
    GLOBAL const u8 *right;
    Terms terms;
} Pairs;

// From the kernel's parameters.
#define PAIRS {left + left_offset * size_of(left_type()), right + right_offset * size_of(right_type()), terms}

typedef struct {
    u32x4 left;
    u32x4 right;
} Packet;

FUNCTION u32 size_of(Type type) {
    return type.bytes * type.parts;
}

FUNCTION u32x4 load_side(Type type, GLOBAL const u8 *from, u64 index, u32 count) {
    const u32 bytes = count * size_of(type);
    from += index * size_of(type);
    if (bytes == 16) {
        return *(GLOBAL const u32x4 *)from;
    }
    if (bytes == 8) {
        const u32x2 words = *(GLOBAL const u32x2 *)from;
        return make_u32x4(words.x, words.y, 0, 0);
    }
    return make_u32x4(bytes == 4 ? *(GLOBAL const u32 *)from : bytes == 2 ? *(GLOBAL const u16 *)from : *from, 0, 0, 0);
}

// `count` is 1, or LANES at an index aligned to that.
FUNCTION Packet load_pairs(Pairs pairs, u64 index, u32 count) {
    const Packet packet = {load_side(left_type(), pairs.left, index, count), load_side(right_type(), pairs.right, index, count)};
    return packet;
}

FUNCTION u32 word_of(u32x4 words, u32 word) {
    return word == 0 ? words.x : word == 1 ? words.y : word == 2 ? words.z : words.w;
}

// A float's bits, or an integer extended to 64 bits. The imaginary part of a real number is 0.
FUNCTION u64 number_of(Type type, u32x4 words, u32 lane, u32 part) {
    if (part >= type.parts) {
        return 0;
    }
    const u32 byte = (lane * type.parts + part) * type.bytes;
    if (type.bytes == 8) {
        return (u64)word_of(words, byte / 4 + 1) << 32 | word_of(words, byte / 4);
    }
    const u32 spare = 32 - 8 * type.bytes, top = word_of(words, byte / 4) << (spare - byte % 4 * 8);
    return type.is_bool ? top >> spare != 0 : type.is_signed && type.mantissa_bits == 0 ? (u64)(i64)((i32)top >> spare) : top >> spare;
}

// Of an unsigned number that stands for a signed one. As a choice, it would become an instruction that Oclgrind lacks.
#define absolute(x) min((x), 0 - (x))

FUNCTION bool is_negative_integer(Type type, u64 number) {
    return type.is_signed && (i64)number < 0;
}

// For a type that f32 holds.
FUNCTION f32 single_of(Type type, u64 number) {
    return type.mantissa_bits == 0    ? (f32)(i32)number
           : type.mantissa_bits == 7  ? bf16_to_f32((u32)number)
           : type.mantissa_bits == 10 ? f16_to_f32((u32)number)
                                      : f32_from_bits((u32)number);
}

FUNCTION wide wide_of(Type type, u64 number) {
    if (type.mantissa_bits == 0) {
        const wide magnitude = wide_of_count(type.is_signed ? absolute(number) : number);
        return wide_from_bits(wide_bits(magnitude) | (u64)is_negative_integer(type, number) << 63);
    }
    return type.bytes == 8 ? wide_from_bits(number) : wide_of_f32(f32_bits(single_of(type, number)));
}

// The bits of the nearest float that has so many `bits` in all, and so many in its mantissa.
FUNCTION u32 narrowed(wide value, u32 bits, u32 mantissa_bits) {
    const u64 magnitude = wide_bits(value) << 1 >> 1, infinity = ((u64)1 << (bits - 1)) - ((u64)1 << mantissa_bits);
    const u32 field = (u32)(magnitude >> 52), least = 1025 - (1u << (bits - 2 - mantissa_bits)), binade = max(field, least);
    const u32 dropped = min(52 - mantissa_bits + binade - field, 54u);
    const u64 digits = magnitude << 12 >> 12 | (u64)1 << 52;
    const u64 kept = (digits + ((u64)1 << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
    const u64 rounded = min(((u64)(binade - least) << mantissa_bits) + kept, infinity);
    return (u32)(wide_bits(value) >> 63) << (bits - 1) | (u32)(rounded + (magnitude > (u64)0x7ff << 52));
}

// A distance, or the bits of a float of the type in whose steps distances count. A half's bits are shifted up by
// STEP_SHIFT, so that it is treated as a whole word, and its distances by DISTANCE_SHIFT.
typedef STEPS steps;

#define STEP_SHIFT (STEP_BYTES == 2 ? 16 : 0)
#define DISTANCE_SHIFT (STEP_BYTES == 2)
#define STEP_SIGN ((steps)1 << (8 * sizeof(steps) - 1))
#define STEP_INFINITY (STEP_SIGN - ((steps)1 << (STEP_MANTISSA_BITS + STEP_SHIFT)))

// The bits of `number` as a float of that type. Integers that count in ones stay as they are.
FUNCTION steps position_of(Type type, u64 number) {
    if (type.mantissa_bits == STEP_MANTISSA_BITS) {
        return (steps)number << STEP_SHIFT;
    }
    if (STEP_BYTES == 8) {
        return (steps)wide_bits(wide_of(type, number));
    }
    if (type.bytes < 4 || type.mantissa_bits == 23) {
        const f32 single = single_of(type, number);
        return STEP_BYTES == 4 ? f32_bits(single) : (STEP_MANTISSA_BITS == 7 ? f32_to_bf16(single) : f32_to_f16(single)) << 16;
    }
    return narrowed(wide_of(type, number), 8 * STEP_BYTES, STEP_MANTISSA_BITS) << STEP_SHIFT;
}

FUNCTION bool is_nan(steps position) {
    return STEP_MANTISSA_BITS > 0 && position << 1 > STEP_INFINITY << 1;
}

// The subnormal that is as many steps from zero as this half is, on the same side.
FUNCTION f32 subnormal_of(steps position) {
    return f32_from_bits((u32)((i32)position >> 16) & 0x80007fffu);
}

FUNCTION steps distance_between(Terms terms, steps left, steps right) {
    if (STEP_BYTES == 2 && !FLUSHES_SUBNORMALS) {
        // This spares the integer unit, which is the busier. The shift drops the sign.
        return f32_bits(subnormal_of(left) - subnormal_of(right)) << DISTANCE_SHIFT;
    }
    if (STEP_MANTISSA_BITS > 0) {
        const steps through_zero = left + right + (steps)terms.sign, on_one_side = absolute(left - right);
        return ((left ^ right) >= STEP_SIGN ? through_zero : on_one_side) >> (STEP_SHIFT - DISTANCE_SHIFT);
    }
    const bool is_left_negative = is_negative_integer(left_type(), left);
    if (is_left_negative == is_negative_integer(right_type(), right)) {
        return max(left, right) - min(left, right);
    }
    // Only an i64 and a u64 can be too far apart to count.
    const steps upper = is_left_negative ? right : left, gap = is_left_negative ? right - left : left - right;
    return gap < upper ? ~(steps)0 : gap;
}

FUNCTION steps limit_of(Terms terms) {
    return (steps)min(terms.ulps, (u64)(~(steps)0 >> STEP_SHIFT)) << DISTANCE_SHIFT;
}

// On one pair, by ULP.
typedef struct {
    steps distance; // meaningless if `nan`
    steps nan;
    steps equal;
} Verdict;

FUNCTION Verdict judge(Terms terms, Packet packet, u32 lane) {
    Verdict verdict = {0, false, true};
    UNROLL for (u32 part = 0; part < PARTS; part++) {
        const steps left = position_of(left_type(), number_of(left_type(), packet.left, lane, part));
        const steps right = position_of(right_type(), number_of(right_type(), packet.right, lane, part));
        const steps distance = distance_between(terms, left, right);
        const bool nan = is_nan(left) | is_nan(right);
        verdict.distance = max(verdict.distance, distance);
        verdict.nan |= nan;
        verdict.equal &= nan ? (terms.equal_nan != 0) & is_nan(left) & is_nan(right) : distance <= limit_of(terms);
    }
    return verdict;
}

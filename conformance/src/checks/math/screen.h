// Holds an f32 function to the device's own f64 one, and keeps each group's worst inputs for the
// host to confirm. FLUSHES is 1 if the device may flush f32 subnormals.

#define UNBOUNDED f64_from_bits((u64)0x7ff << 52)
#define PI 3.141592653589793

typedef struct {
    f32 error;
    u32 input, result;
} Worst;

FUNCTION f64 power_of_two(i32 exponent) { return f64_from_bits((u64)(exponent + 1023) << 52); }

FUNCTION bool is_infinite(f32 value) { return f32_bits(value) << 1 == 0xff000000u; }

// An infinity counts as the step after the largest number. At a power of two, a ULP is the smaller gap.
FUNCTION f64 ulps_from(f64 exact, f32 result) {
    if (is_infinite(result) && result == (f32)exact) return 0;
    const u64 magnitude = f64_bits(fabs(exact));
    const i32 exponent = (i32)((magnitude - (magnitude != 0)) >> 52) - 1023;
    const f64 beyond = result < 0 ? -power_of_two(128) : power_of_two(128);
    return fabs((is_infinite(result) ? beyond : (f64)result) - exact) * power_of_two(23 - min(max(exponent, -126), 127));
}

FUNCTION i64 steps_from_zero(f32 value) {
    const i64 steps = f32_bits(value) & 0x7fffffffu;
    return f32_bits(value) >> 31 ? -steps : steps;
}

// Steps from the rounded value; for a native function, the absolute error where it is defined.
FUNCTION f64 other_error(u32 function, f32 x, f64 exact, f32 result) {
    if (function != FUNCTION_NATIVE_SIN && function != FUNCTION_NATIVE_COS) {
        return fabs((f64)(steps_from_zero(result) - steps_from_zero((f32)exact)));
    }
    return fabs((f64)x) <= PI ? fabs((f64)result - exact) : 0;
}

FUNCTION Worst worse(Worst kept, f64 error, u32 input, f32 result) {
    const Worst candidate = {(f32)error, input, f32_bits(result)};
    if (candidate.error > kept.error) kept = candidate;
    return kept;
}

FUNCTION void store_worst(Worst own, LOCAL Worst *shared, GLOBAL u32 *record) {
    shared[local_id()] = own;
    group_barrier();
    if (local_id() != 0) return;
    for (u32 thread = 1; thread < GROUP_SIZE; thread++) {
        if (shared[thread].error > own.error) own = shared[thread];
    }
    record[0] = f32_bits(own.error);
    record[1] = own.input;
    record[2] = own.result;
}

// Sample `n` has the bits `n << spacing`, plus a scatter over the gap that follows. A group takes
// GROUP_SIZE * `rounds` samples in a row, and writes six words: its worst in each measure.
KERNEL void screen(GLOBAL u32 *RESTRICT records, u64 records_offset, u32 first_group, u32 rounds, u32 spacing,
                   u32 scatter, u32 function) {
    LOCAL_ARRAY(Worst, in_ulps, GROUP_SIZE);
    LOCAL_ARRAY(Worst, in_other, GROUP_SIZE);
    const u32 group = first_group + group_id();
    Worst ulps = {-1, 0, 0}, other = {-1, 0, 0};
    for (u32 turn = 0; turn < rounds; turn++) {
        const u32 sample = (group * rounds + turn) * GROUP_SIZE + local_id();
        const u32 input = (sample << spacing) + mul_high_u32((sample ^ scatter) * 0x9e3779b1u, 1u << spacing);
        const f32 x = f32_from_bits(input);
        const f32 result = apply_f32(function, x, 0, 0);
        const f64 exact = apply_f64(function, x, 0, 0);
        const bool has_nan = result != result || exact != exact;
        const f64 nan_error = result != result && exact != exact ? 0 : UNBOUNDED;
        // The host's samples hold such a device to the several results that it may give here.
        const bool is_excused = FLUSHES && (input << 1 < 0x01000000u || (result == 0 && fabs(exact) < power_of_two(-126)));
        ulps = worse(ulps, is_excused ? 0 : has_nan ? nan_error : ulps_from(exact, result), input, result);
        other = worse(other, is_excused || has_nan ? 0 : other_error(function, x, exact, result), input, result);
    }
    GLOBAL u32 *record = records + records_offset + (u64)6 * group;
    store_worst(ulps, in_ulps, record);
    store_worst(other, in_other, record + 3);
}

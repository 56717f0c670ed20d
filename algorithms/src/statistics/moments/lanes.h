// The logarithm of `Moments::lanes_in`.
FUNCTION u32 lane_bits_in(u32 len) {
    const u32 last = max(len, 1u) - 1;
    return 32 - leading_zeros_u32(min(max(min(last / 32, 3u), last / 128), (u32)(LANES - 1)));
}

// `number` with its bits below `count`, a power of two, in reverse. Lanes merge by halves, so with partials dealt to
// them in this order, neighbours merge first.
FUNCTION u32 reversed(u32 number, u32 count) {
    u32 result = 0;
    // With a fixed count the compiler makes this an instruction that Oclgrind lacks.
    for (u32 bit = count / 2; number != 0; number /= 2, bit /= 2) {
        result += number % 2 * bit;
    }
    return result;
}

// Takes the position along an axis off `index`, with no division. `reciprocal` is the greatest u64 over `len`.
FUNCTION u64 take_position(u64 *index, u64 len, u64 reciprocal) {
    u64 quotient = mul_high_u64(*index, reciprocal), position = *index - quotient * len;
    const bool is_short = position >= len;
    *index = quotient + is_short;
    return is_short ? position - len : position;
}

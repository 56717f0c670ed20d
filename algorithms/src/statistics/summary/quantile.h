// The host's `QuantilePosition::resolve`.
FUNCTION wide interpolated(Method method, Position position, rank lower, rank upper) {
    const wide one_half = power_of_two(-1), fraction = wide_sub(position.point, wide_of_count(position.lower));
    const bool is_nearer_upper = order_of(fraction) + (position.upper % 2 == 0) > order_of(one_half);
    if (method == Method_Higher || (method == Method_Nearest && is_nearer_upper)) {
        return value_of_rank(upper);
    }
    if (method == Method_Lower || method == Method_Nearest || lower == upper) {
        return value_of_rank(lower);
    }
    return between(lower, upper, method == Method_Midpoint ? one_half : fraction);
}

// The test writes f32 or f64 into every name that has a placeholder for it.

FUNCTION FLOAT through_bits(FLOAT value) { return FLOAT_from_bits(FLOAT_bits(value)); }

KERNEL void test(GLOBAL FLOATx2 *data) {
    GLOBAL FLOATx2 *own = data + 2 * (group_id() * GROUP_SIZE + local_id());
    const FLOAT a = own[0].x, b = own[0].y, c = own[1].x;
    own[0] = make_FLOATx2(a * b + c, fma(a, b, c));
    own[1] = make_FLOATx2(multiply_add(through_bits(a), (FLOAT)2, -a) / b, sqrt(fabs(b)));
}

// Roots of unity from exact integers, accurate to the precision at any length and with no table.

// cos and sin of t·π/4 for |t| ≤ 1, by their Taylor series. The sine's first coefficient is in
// two parts, so that its rounding does not tilt every angle one way.
FUNCTION cplx eighth_turn(real t) {
    const real square = t * t;
#if DOUBLE_PRECISION
    real sine = 4.62870462883468287e-17;
    sine = multiply_add(sine, square, -2.04102633966414419e-14);
    sine = multiply_add(sine, square, 6.94845327388662925e-12);
    sine = multiply_add(sine, square, -1.75724767344340097e-09);
    sine = multiply_add(sine, square, 3.13361689037812167e-07);
    sine = multiply_add(sine, square, -3.65762041821772525e-05);
    sine = multiply_add(sine, square, 2.49039457019272024e-03);
    sine = multiply_add(sine, square, -8.07455121882807852e-02);
    sine = multiply_add(sine, square, 3.06161699786838302e-17);
    sine = multiply_add(t, 7.85398163397448279e-01, t * sine);
    real cosine = 1.00188646163627209e-15;
    cosine = multiply_add(cosine, square, -3.89807317125967535e-13);
    cosine = multiply_add(cosine, square, 1.15011591279740521e-10);
    cosine = multiply_add(cosine, square, -2.46113695049419987e-08);
    cosine = multiply_add(cosine, square, 3.59086044859151010e-06);
    cosine = multiply_add(cosine, square, -3.25991886927390014e-04);
    cosine = multiply_add(cosine, square, 1.58543442438155019e-02);
    cosine = multiply_add(cosine, square, -3.08425137534042437e-01);
    cosine = multiply_add(cosine, square, 1.00000000000000000e+00);
#else
    real sine = 3.133616815e-07f;
    sine = multiply_add(sine, square, -3.657620255e-05f);
    sine = multiply_add(sine, square, 2.490394516e-03f);
    sine = multiply_add(sine, square, -8.074551076e-02f);
    sine = multiply_add(sine, square, -2.185569414e-08f);
    sine = multiply_add(t, 7.853981853e-01f, t * sine);
    real cosine = -2.461136894e-08f;
    cosine = multiply_add(cosine, square, 3.590860388e-06f);
    cosine = multiply_add(cosine, square, -3.259918885e-04f);
    cosine = multiply_add(cosine, square, 1.585434377e-02f);
    cosine = multiply_add(cosine, square, -3.084251285e-01f);
    cosine = multiply_add(cosine, square, 1.000000000e+00f);
#endif
    return make_cplx(cosine, sine);
}

// exp(−2πi·exponent/M)
FUNCTION cplx root_of_unity(Circle circle, u32 exponent) {
    // The fraction of a turn splits exactly into the nearest quarter turn and what is left.
#if DOUBLE_PRECISION
    const u64 turn = exponent * circle.high + mul_high_u32(exponent, circle.low);
    const u32 quarters = ((u32)(turn >> 32) + (1u << 29)) >> 30;
    const cplx rest = eighth_turn((real)(i64)(turn << 2) * (1 / (real)((u64)1 << 63)));
#else
    const u32 turn = (u32)(exponent * circle.high >> 32);
    const u32 quarters = (turn + (1u << 29)) >> 30;
    const cplx rest = eighth_turn((real)(i32)(turn << 2) * (1.0f / 2147483648.0f));
#endif
    const real re = quarters & 1 ? -rest.y : rest.x, im = quarters & 1 ? -rest.x : -rest.y;
    return quarters & 2 ? make_cplx(-re, -im) : make_cplx(re, im);
}

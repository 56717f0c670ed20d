// Every element-by-element operation in one kernel. All threads take the same branch and memory
// sets the pace, so choosing at run time is free and saves a compilation for each operation.

typedef struct {
    u64 offsets[4]; // of the three inputs and the output
    u32 op;
    u32 arity;
    real factor;
    GLOBAL const real *a;
    GLOBAL const real *b;
    GLOBAL const real *c;
    GLOBAL real *output;
} Visitor;

typedef struct {
    cplx a;
    cplx b;
    cplx c;
} Packet;

FUNCTION cplx load_operand(Visitor *visitor, GLOBAL const real *input, u32 position, u64 index) {
    if (position >= visitor->arity) {
        return make_cplx(0, 0);
    }
    index += visitor->offsets[position];
    if (visitor->op == OP_FromReal || visitor->op == OP_FromParts) {
        return make_cplx(input[index], 0);
    }
    return ((GLOBAL const cplx *)input)[index];
}

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    Packet packet = {load_operand(visitor, visitor->a, 0, index), load_operand(visitor, visitor->b, 1, index),
                     load_operand(visitor, visitor->c, 2, index)};
    return packet;
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    const cplx a = packet.a, b = packet.b;
    index += visitor->offsets[3];
    GLOBAL real *scalars = visitor->output;
    GLOBAL cplx *results = (GLOBAL cplx *)visitor->output;
    switch (visitor->op) {
    case OP_Add: results[index] = complex_add(a, b); break;
    case OP_Sub: results[index] = complex_sub(a, b); break;
    case OP_Mul: results[index] = complex_mul(a, b); break;
    case OP_Div: results[index] = complex_div(a, b); break;
    case OP_DivScaled: results[index] = complex_div_scaled(a, b); break;
    case OP_MulAdd: results[index] = complex_mul_add(a, b, packet.c); break;
    case OP_Neg: results[index] = make_cplx(-a.x, -a.y); break;
    case OP_Conj: results[index] = complex_conj(a); break;
    case OP_Scale: results[index] = complex_scale(a, visitor->factor); break;
    case OP_Re: scalars[index] = a.x; break;
    case OP_Im: scalars[index] = a.y; break;
    case OP_NormSqr: scalars[index] = complex_norm_sqr(a); break;
    case OP_Abs: scalars[index] = complex_abs(a); break;
    case OP_AbsScaled: scalars[index] = complex_abs_scaled(a); break;
    case OP_FromReal:
    case OP_FromParts: results[index] = make_cplx(a.x, b.x); break;
#if DOUBLE_PRECISION
    case OP_Convert: ((GLOBAL f32x2 *)scalars)[index] = make_f32x2((f32)a.x, (f32)a.y); break;
#elif HAS_FP64
    case OP_Convert: ((GLOBAL f64x2 *)scalars)[index] = make_f64x2((f64)a.x, (f64)a.y); break;
#endif
    }
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    visit_packet(visitor, load_packet(visitor, index), index);
}

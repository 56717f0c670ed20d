// One pass of a fast transform: load a tile, run its stages, store it. STEPS lists what happens
// between each stage and the next.

#define EXCHANGE(from, to)                                      \
    UNROLL for (u32 part = 0; part < PARTS; part++) {           \
        shared_value arrived[VALUES];                           \
        UNROLL for (u32 piece = 0; piece < PIECES; piece++) {   \
            if (pool_in_use) {                                  \
                group_barrier();                                \
            }                                                   \
            write_##from(pool, values, part, piece);            \
            group_barrier();                                    \
            read_##to(pool, arrived, piece);                    \
            pool_in_use = true;                                 \
        }                                                       \
        accept_##to(arrived, values, part);                     \
    }                                                           \
    compute_##to(&pass, values);

#define FILTER(from, to)         \
    apply_filter(&pass, values); \
    compute_##to(&pass, values);

KERNEL void fft(PARAMETERS) {
#if POOL_BYTES > 0
    LOCAL_POOL(shared_value, pool);
    bool pool_in_use = false;
#endif
    const Pass pass = PASS_FROM_PARAMETERS;
    cplx values[VALUES];
    UNROLL for (u32 slot = 0; slot < VALUES; slot++) {
        values[slot] = make_cplx(0, 0);
    }

    load_tile(&pass, values);
#if PREFETCH_RUN
    prefetch_later_tile(&pass);
#endif
    compute_0(&pass, values);
    STEPS
    store_tile(&pass, values);
}

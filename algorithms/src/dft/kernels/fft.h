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

#if MIRRORS
#define FILTER(from, to)                                \
    cplx mirrored[VALUES];                              \
    UNROLL for (u32 part = 0; part < PARTS; part++) {   \
        if (pool_in_use) {                              \
            group_barrier();                            \
        }                                               \
        write_##from(pool, values, part, 0);            \
        group_barrier();                                \
        read_mirrored(pool, mirrored, part);            \
        pool_in_use = true;                             \
    }                                                   \
    apply_filter(&pass, values, mirrored);              \
    compute_##to(&pass, values);
#else
#define FILTER(from, to)                 \
    apply_filter(&pass, values, values); \
    compute_##to(&pass, values);
#endif

#define EACH_SLOT UNROLL for (u32 slot = 0; slot < VALUES; slot++)

KERNEL void fft(PARAMETERS) {
#if POOL_BYTES > 0
    LOCAL_POOL(shared_value, pool);
#endif
    DECLARE_PASS(pass);
    cplx values[VALUES];
#if SUMS_POWERS
    real sums[VALUES];
    EACH_SLOT {
        sums[slot] = 0;
    }
    for (u32 term = 0;; term++) {
#if DETRENDS && !HAS_WAVE_OPERATIONS
        // PoCL 5's compiler crashes on this loop unless a barrier comes before its test.
        group_barrier();
#endif
        if (term >= TERMS(pass.operands)) {
            break;
        }
        pass.term = term;
#else
    {
#endif
        bool pool_in_use = SUMS_POWERS || DETRENDS;
        EACH_SLOT {
            values[slot] = make_cplx(0, 0);
        }
        load_tile(&pass, values);
#if DETRENDS
        detrend(&pass, pool, values);
#endif
        finish_loading(&pass, values);
#if PREFETCH_RUN && SUMS_POWERS
        Pass next = pass;
        next.term = min(term + 1, TERMS(pass.operands) - 1);
        prefetch_tile(&next, group_id());
#elif PREFETCH_RUN
        prefetch_tile(&pass, group_id() + numbers.geometry.lookahead);
#endif
        compute_0(&pass, values);
        STEPS
#if SUMS_POWERS
        EACH_SLOT {
            sums[slot] = multiply_add(values[slot].y, values[slot].y, multiply_add(values[slot].x, values[slot].x, sums[slot]));
        }
    }
    EACH_SLOT {
        values[slot] = make_cplx(sums[slot], 0);
    }
#else
    }
#endif
    store_tile(&pass, values);
}

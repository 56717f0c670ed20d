// Stores the figures that are wanted: a bit for each, in the order of the parameters.

#define STORE(figure, output, value)              \
    if (wanted >> (figure) & 1) {                 \
        output[output##_offset + place] = value;  \
    }

#define FINISH(partial, line)                     \
    const Partial total = partial;                \
    const u64 place = line;                       \
    u64 rows[MOMENT_ROWS];                        \
    finish_moments(total, ddof, rows);            \
    STORE(0, counts, total.count)                 \
    STORE(1, missing, len - total.count)          \
    STORE(2, minima, rows[0])                     \
    STORE(3, maxima, rows[1])                     \
    STORE(4, sums, rows[2])                       \
    STORE(5, means, rows[3])                      \
    STORE(6, variances, rows[4])                  \
    STORE(7, deviations, rows[5])

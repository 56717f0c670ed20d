// Each workload from C, on the device that the argument names.
//
//   cc workloads.c $(pkg-config --cflags --libs wavelane) -lm && ./a.out auto

#include <math.h>

#include "require.h"

static wl_buffer *upload(const wl_engine *gpu, wl_type type, const void *data, size_t len) {
    wl_buffer *buffer;
    TRY(wl_buffer_new(gpu, type, len, &buffer));
    TRY(wl_write(buffer, type, data, len));
    return buffer;
}

static void multiply(const wl_engine *gpu) {
    wl_complex_f32 a = {1, 2}, b = {3, 4};
    wl_buffer *left = upload(gpu, WL_COMPLEX_F32, &a, 1), *right = upload(gpu, WL_COMPLEX_F32, &b, 1);
    TRY(wl_complex(WL_MUL, left, right, NULL, left));
    TRY(wl_complex_scale(left, 2, left));
    TRY(wl_read(left, WL_COMPLEX_F32, &a, 1));
    REQUIRE(a.x == -10 && a.y == 20);
    wl_buffer_free(left);
    wl_buffer_free(right);
}

// Finds a tone's frequency, then checks that the inverse transform gives the tone back.
static void transform(const wl_engine *gpu) {
    enum { LEN = 1000 };
    float tone[LEN];
    for (int index = 0; index < LEN; index++) {
        tone[index] = 4 + sinf(6.2831853f * (float)(50 * index % LEN) / LEN);
    }
    const size_t len = LEN;
    wl_plan *plan;
    wl_buffer *signal = upload(gpu, WL_F32, tone, LEN), *spectrum, *above_zero, *again;
    TRY(wl_plan_dft(gpu, WL_F32, &len, 1, 1, WL_NORM_BACKWARD, &plan));
    TRY(wl_buffer_new(gpu, WL_COMPLEX_F32, wl_plan_spectrum_len(plan), &spectrum));
    TRY(wl_dft_forward(plan, signal, spectrum));

    wl_extrema found;
    TRY(wl_buffer_slice(spectrum, 1, wl_buffer_len(spectrum) - 1, &above_zero));
    TRY(wl_min_max(above_zero, WL_BY_MAGNITUDE, false, &found));
    REQUIRE(1 + found.max_index == 50 && fabsf(found.max.as_complex_f32[1] + LEN / 2) < 0.01f);

    wl_comparison difference;
    TRY(wl_buffer_new(gpu, WL_F32, LEN, &again));
    TRY(wl_dft_inverse(plan, spectrum, again));
    TRY(wl_compare(signal, again, 16, false, &difference));
    REQUIRE(difference.count == LEN && difference.mismatches == 0 && difference.first_mismatch == WL_NO_INDEX);

    wl_plan_free(plan);
    wl_buffer_free(signal);
    wl_buffer_free(spectrum);
    wl_buffer_free(above_zero);
    wl_buffer_free(again);
}

static void summarise(const wl_engine *gpu) {
    float readings[] = {4, 9.5f, NAN, -1.5f, 12};
    uint32_t stations[] = {0, 1, 1, 0, 1};
    wl_buffer *values = upload(gpu, WL_F32, readings, 5), *ids = upload(gpu, WL_U32, stations, 5);

    wl_summary all, each[2];
    TRY(wl_describe(values, 0, &all));
    TRY(wl_describe_groups(values, ids, 2, 0, each));
    REQUIRE(all.count == 4 && all.missing == 1 && all.median == 6.75 && each[1].mean == 10.75);
    double point = 0.5, lower_median;
    TRY(wl_quantiles(values, &point, 1, WL_LOWER, &lower_median));
    REQUIRE(lower_median == 4);

    TRY(wl_sort(values, ids, true));
    TRY(wl_read(values, WL_F32, readings, 5));
    TRY(wl_read(ids, WL_U32, stations, 5));
    REQUIRE(readings[0] == 12 && isnan(readings[4]) && stations[2] == 0);
    wl_buffer_free(values);
    wl_buffer_free(ids);
}

int main(int count, char **arguments) {
    wl_engine *gpu;
    TRY(wl_open(count > 1 ? arguments[1] : "auto", &gpu));
    multiply(gpu);
    transform(gpu);
    summarise(gpu);
    printf("Wavelane %s gave the right answers on %s\n", wl_version(), wl_device_name(gpu));
    wl_close(gpu);
    return 0;
}

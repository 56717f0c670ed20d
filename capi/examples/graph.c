// Records a transform and a sort once, and replays them for each frame. The argument names the device.

#include "require.h"

typedef struct {
    wl_plan *plan;
    wl_buffer *signal, *spectrum, *magnitudes;
} Pipeline;

static wl_status queue(void *context) {
    Pipeline *own = context;
    wl_status status = wl_dft_forward(own->plan, own->signal, own->spectrum);
    status = status != WL_OK ? status : wl_complex(WL_ABS, own->spectrum, NULL, NULL, own->magnitudes);
    return status != WL_OK ? status : wl_sort(own->magnitudes, NULL, true);
}

int main(int count, char **arguments) {
    const size_t len = 4, bins = 3;
    wl_engine *engine;
    wl_graph *graph;
    Pipeline pipeline;
    float found[3];
    TRY(wl_open(count > 1 ? arguments[1] : "auto", &engine));
    TRY(wl_plan_dft(engine, WL_F32, &len, 1, 1, WL_NORM_NONE, &pipeline.plan));
    TRY(wl_buffer_new(engine, WL_F32, len, &pipeline.signal));
    TRY(wl_buffer_new(engine, WL_COMPLEX_F32, bins, &pipeline.spectrum));
    TRY(wl_buffer_new(engine, WL_F32, bins, &pipeline.magnitudes));
    TRY(wl_write(pipeline.signal, WL_F32, (float[]){1, 1, 1, 1}, len));

    TRY(wl_record(engine, queue, &pipeline, &graph));
    // Recording runs nothing.
    TRY(wl_read(pipeline.magnitudes, WL_F32, found, bins));
    REQUIRE(found[0] == 0);
    // The graph keeps what it uses.
    wl_plan_free(pipeline.plan);
    wl_buffer_free(pipeline.spectrum);

    for (float level = 2; level < 5; level++) {
        TRY(wl_write(pipeline.signal, WL_F32, (float[]){1 + level, 1 - level, 1 + level, 1 - level}, len));
        TRY(wl_graph_replay(graph));
        TRY(wl_read(pipeline.magnitudes, WL_F32, found, bins));
        REQUIRE(found[0] == 4 * level && found[1] == 4 && found[2] == 0);
    }
    wl_graph_free(graph);
    wl_buffer_free(pipeline.signal);
    wl_buffer_free(pipeline.magnitudes);
    wl_close(engine);
    return 0;
}

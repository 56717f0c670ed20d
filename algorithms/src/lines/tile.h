// A group's tile of rows: a part of one long row, or several short ones that are each padded to a run of a power
// of two slots. It goes through local memory, as `cell`s, so that neighbouring threads touch neighbouring elements
// in global memory, and yet each works on DEPTH slots in a row.

#define TILE (GROUP_SIZE * DEPTH)
// A spare cell after each so many puts the threads' first slots in different banks.
#define PERIOD (DEPTH < GROUP_SIZE ? DEPTH : GROUP_SIZE)
#define CELL_OF(slot) ((slot) + (slot) / PERIOD)
#define SLOT_OF(place) ((place) - (place) / (PERIOD + 1))
#define CELLS CELL_OF(TILE)

// The cells that a thread works on, and those that it moves.
#define BLOCKED(step) (CELL_OF(local_id() * DEPTH) + CELL_OF(step))
#define STRIPED(step) (CELL_OF(local_id()) + CELL_OF((step) * GROUP_SIZE))

typedef struct {
    // Its first row, which part of that it is, and its first element.
    u64 row, part, start;
    u32 rows, columns, run_bits;
} Tile;

FUNCTION Tile own_tile(RowTiles tiles) {
    const u64 index = tiles.first + group_id(), quotient = tiles.rows > 1 ? index / tiles.parts : 0;
    Tile tile;
    tile.row = quotient * (TILE >> tiles.run_bits);
    tile.part = index - quotient * tiles.parts;
    tile.start = tile.row * tiles.len + tile.part * TILE;
    tile.rows = (u32)min(tiles.rows - tile.row, (u64)(TILE >> tiles.run_bits));
    tile.columns = (u32)min(tiles.len - tile.part * TILE, (u64)TILE);
    tile.run_bits = (u32)tiles.run_bits;
    return tile;
}

// Runs `statement` for each `step` at which this thread moves an element, which lies `offset` past the tile's start.
// A full tile sheds the tests.
#define EACH_STRIPED(tile, statement)                                                             \
    if (tile.rows * tile.columns == TILE) {                                                       \
        UNROLL for (u32 step = 0; step < DEPTH; step++) {                                         \
            const u64 offset = (u64)local_id() + step * GROUP_SIZE;                               \
            statement;                                                                            \
        }                                                                                         \
    } else {                                                                                      \
        UNROLL for (u32 step = 0; step < DEPTH; step++) {                                         \
            const u32 slot = step * GROUP_SIZE + local_id(), row = slot >> tile.run_bits;         \
            const u32 column = slot - (row << tile.run_bits), offset = row * tile.columns + column; \
            if (row < tile.rows && column < tile.columns) {                                       \
                statement;                                                                        \
            }                                                                                     \
        }                                                                                         \
    }

// The whole group must call it.
FUNCTION void stage_tile(LOCAL cell *cells, GLOBAL const stored *rows, Tile tile, rank padding) {
    // Every load is issued before the first is used.
    rank bits[DEPTH];
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        bits[step] = padding;
    }
    EACH_STRIPED(tile, bits[step] = (rows + tile.start)[offset])
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        cells[STRIPED(step)] = (cell)bits[step];
    }
    group_barrier();
}

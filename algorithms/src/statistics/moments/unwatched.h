typedef u32 Watcher;

#define watch_column(watcher, bits, keys, is_new)

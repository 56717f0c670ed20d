// What any OpenCL 1.2 compiler offers beyond the prelude: no wave operations, and no prefetch that
// reaches a device-wide cache.

FUNCTION void prefetch_global(GLOBAL const void *address) {}

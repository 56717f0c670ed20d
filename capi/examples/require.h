// Stops an example at the first thing that goes wrong.

#include <stdio.h>
#include <stdlib.h>

#include <wavelane.h>

#define REQUIRE(condition)                                                                            \
    do {                                                                                              \
        if (!(condition)) {                                                                           \
            fprintf(stderr, "%s:%d: %s is false. %s\n", __FILE__, __LINE__, #condition, wl_last_error()); \
            exit(1);                                                                                  \
        }                                                                                             \
    } while (0)

#define TRY(call) REQUIRE((call) == WL_OK)

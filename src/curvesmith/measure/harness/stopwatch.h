/* Times a call on this machine. The runner has defined `request`, `fill_blocks` and `invoke`. */
#include "clock.h"

enum { SHORTEST_TIMING = 20000 }; /* long enough to hide the cost of reading the clock */

static uint64_t time_calls(uint64_t calls)
{
    fill_blocks();
    uint64_t start = now();
    while (calls--)
        invoke();
    return now() - start;
}

static int64_t least_time(void)
{
    uint64_t calls = 1, least = time_calls(calls);
    if (request.runs > 1)
        while ((least = time_calls(calls)) < SHORTEST_TIMING)
            calls *= 2;
    for (uint32_t run = 1; run < request.runs; run++) {
        uint64_t time = time_calls(calls);
        least = time < least ? time : least;
    }
    return (int64_t)((least + calls - 1) / calls);
}

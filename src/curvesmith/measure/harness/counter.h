/* Counts the primitives that an instrumented copy of a kernel runs, at each of its sites. */
#ifndef CURVESMITH_COUNTER_H
#define CURVESMITH_COUNTER_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

static struct {
    uint64_t cycles, path;
    struct {
        uint64_t runs, cycles;
    } sites[COUNTED_SITES];
} counter;

void countPrimitive(uint32_t site, uint32_t cycles)
{
    counter.cycles += cycles;
    counter.path = (counter.path ^ site) * 0x100000001b3u;
    counter.sites[site].runs++;
    counter.sites[site].cycles += cycles;
}

/* In the form of trace.h, with no addresses and no caches. */
static void send_counts(void)
{
    uint64_t head[7] = {counter.path};
    for (uint32_t site = 0; site < COUNTED_SITES; site++)
        head[6] += counter.sites[site].runs != 0;
    fwrite(head, sizeof head, 1, stdout);
    for (uint32_t site = 0; site < COUNTED_SITES; site++) {
        uint64_t tally[3] = {site, counter.sites[site].runs, counter.sites[site].cycles};
        if (tally[1])
            fwrite(tally, sizeof tally, 1, stdout);
    }
    fflush(stdout);
}

#endif

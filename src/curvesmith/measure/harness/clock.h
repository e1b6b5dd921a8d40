/* This machine's time-stamp counter, or else nanoseconds. */
#ifndef CURVESMITH_CLOCK_H
#define CURVESMITH_CLOCK_H

#include <stdint.h>
#include <time.h>

static uint64_t now(void)
{
#if HAS_RDTSC
    uint32_t low, high;
    __asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
#else
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
#endif
}

#endif

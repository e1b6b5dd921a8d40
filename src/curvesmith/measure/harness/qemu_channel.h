/* The runner's end of its link with qemu_counter.c, which shares its files. */
#include <unistd.h>

static void receive_counts(struct cost *cost)
{
    int64_t counts[2];
    if (read(COUNTS_FILE, counts, sizeof counts) != sizeof counts)
        fault("qemu did not count the call");
    cost->cycles = counts[0];
    cost->silence = counts[1];
}

/* The counter sends its trace when this runs. */
__attribute__((noinline)) void harness_replied(void)
{
    __asm__ volatile("nop");
}

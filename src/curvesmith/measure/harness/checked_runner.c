/* Calls a kernel on a stack of its own, and holds it to the calling convention.
 *
 * It runs on this machine, with a stopwatch, or under qemu-user, where qemu_counter.c counts.
 */
#define _POSIX_C_SOURCE 200809L

#include <string.h>

#include "protocol.h"

enum {
    STACK_WORDS = 1 << 16,
    GUARD_BYTES = 32, /* on both sides of each block, and above the stack */
    GUARD_WORDS = GUARD_BYTES / 4,
    REGISTER_ARGUMENTS = 6,
    FIRST_KEPT = 1 + REGISTER_ARGUMENTS,
    REGISTERS = 96
};

/* See checked_call.S. */
uintptr_t harness_before[REGISTERS], harness_after[REGISTERS];
void harness_call(void);
extern const char harness_kept_names[];
extern void (*const harness_entries[])(void);

static struct request request;
static uint8_t *blocks[MAX_ARGUMENTS];
static uint8_t rooms[MAX_ARGUMENTS][MAX_BLOCK_BYTES + 4 * GUARD_BYTES] __attribute__((aligned(16)));
static uint32_t stack[STACK_WORDS + GUARD_WORDS] __attribute__((aligned(16)));

static uint32_t paint(size_t place)
{
    return (uint32_t)place * 0x9e3779b9u ^ 0xc5a3965cu;
}

static uint8_t guard(size_t place)
{
    return (uint8_t)(paint(place) >> 24);
}

static void fill_blocks(void)
{
    for (uint32_t i = 0; i < request.block_count; i++)
        memcpy(blocks[i], request.blocks[i].contents, request.blocks[i].size);
}

#ifdef EMULATED
#include "qemu_channel.h"
#else
#include <unistd.h>

enum { SECONDS_LIMIT = 300 }; /* a call that runs for longer is taken never to return */

typedef int any_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static inline void invoke(void)
{
    const uintptr_t *word = harness_before;
    ((any_function *)word[0])(word[1], word[2], word[3], word[4], word[5], word[6]);
}

#include "stopwatch.h"
#endif

/* An element is aligned as its words need, and no better. */
static void place_blocks(void)
{
    for (uint32_t i = 0; i < request.block_count; i++) {
        blocks[i] = rooms[i] + GUARD_BYTES + (request.blocks[i].aligned ? sizeof(uintptr_t) : 1);
        for (size_t at = 0; at < request.blocks[i].size + 3 * GUARD_BYTES; at++)
            rooms[i][at] = guard(at);
    }
    fill_blocks();
}

static void choose_registers(void)
{
    static uint64_t noise;
    if (request.argument_count > REGISTER_ARGUMENTS)
        fault("the request is too large for the harness");
    for (int r = 0; r < REGISTERS; r++) {
        noise = noise * 6364136223846793005u + 1442695040888963407u;
        harness_before[r] = (uintptr_t)(noise ^ noise >> 32);
    }
    harness_before[0] = (uintptr_t)harness_entries[request.function];
    for (uint32_t i = 0; i < request.argument_count; i++) {
        struct argument given = request.arguments[i];
        harness_before[1 + i] = given.is_number ? given.value : (uintptr_t)blocks[given.value];
    }
    harness_before[FIRST_KEPT] = (uintptr_t)(stack + STACK_WORDS);
}

static void check_registers(void)
{
    const char *name = harness_kept_names;
    for (int r = 0; *name; r++, name += strlen(name) + 1)
        if (harness_after[1 + r] != harness_before[FIRST_KEPT + r])
            fault("%s is not restored on return", name);
}

static void check_guards(void)
{
    for (uint32_t i = 0; i < request.block_count; i++) {
        size_t start = (size_t)(blocks[i] - rooms[i]), size = request.blocks[i].size;
        for (size_t at = 0; at < size + 3 * GUARD_BYTES; at++)
            if ((at < start || at >= start + size) && rooms[i][at] != guard(at))
                fault("it wrote outside its arguments");
    }
    for (size_t at = STACK_WORDS; at < STACK_WORDS + GUARD_WORDS; at++)
        if (stack[at] != paint(at))
            fault("it wrote to its caller's stack");
}

static size_t lowest_written(void)
{
    size_t at = 0;
    while (at < STACK_WORDS && stack[at] == paint(at))
        at++;
    if (at < STACK_WORDS / 8)
        fault("the stack overflows");
    return at;
}

int main(void)
{
    for (size_t lowest = 0;;) {
        struct cost cost = {0, 0, 0, 0};
        receive(&request);
        for (size_t at = lowest; at < STACK_WORDS + GUARD_WORDS; at++)
            stack[at] = paint(at);
        place_blocks();
        choose_registers();
#ifndef EMULATED
        alarm(SECONDS_LIMIT);
#endif
        harness_call();
        check_registers();
        check_guards();
        lowest = lowest_written();
        cost.status = (int32_t)harness_after[0];
        cost.stack = (int64_t)((STACK_WORDS - lowest) * sizeof *stack);
#ifdef EMULATED
        receive_counts(&cost);
        reply(&request, cost, blocks, stack + lowest);
        harness_replied();
#else
        /* The answer is that of the checked call, so the timed ones must not replace it. */
        static uint8_t answers[MAX_ARGUMENTS][MAX_BLOCK_BYTES];
        for (uint32_t i = 0; i < request.block_count; i++)
            memcpy(answers[i], blocks[i], request.blocks[i].size);
        cost.cycles = least_time();
        alarm(0);
        for (uint32_t i = 0; i < request.block_count; i++)
            blocks[i] = answers[i];
        reply(&request, cost, blocks, stack + lowest);
#endif
    }
}

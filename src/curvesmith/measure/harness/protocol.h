/* How a runner talks to curvesmith, in the host's byte order.
 *
 * A request, on stdin, is 32-bit words: the first six members of `struct request`, each argument,
 * and each block's size and whether it must be aligned. The blocks' contents follow.
 *
 * A reply, on stdout, is `struct cost`, then the blocks' contents after the call, then the stack
 * that it used, if that is wanted. On a fault the runner says what happened on stderr, and exits.
 */
#ifndef CURVESMITH_PROTOCOL_H
#define CURVESMITH_PROTOCOL_H

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_ARGUMENTS = 8, MAX_BLOCK_BYTES = 1 << 16 };

struct block {
    uint32_t size, aligned;
    uint8_t contents[MAX_BLOCK_BYTES];
};

struct argument {
    uint32_t is_number, value; /* if it is no number, it points to the block `value` */
};

struct request {
    uint32_t function, runs, wants_stack, watchdog, argument_count, block_count;
    struct argument arguments[MAX_ARGUMENTS];
    struct block blocks[MAX_ARGUMENTS];
};

struct cost {
    int64_t status, cycles, stack;
    int64_t silence; /* the most cycles that passed without a visit to the address `watchdog` */
};

/* A simulator notes each such visit, and the return. */
struct visits {
    int64_t last, longest_gap;
};

static inline int64_t note_visit(struct visits *visits, int64_t now)
{
    if (now - visits->last > visits->longest_gap)
        visits->longest_gap = now - visits->last;
    visits->last = now;
    return visits->longest_gap;
}

__attribute__((noreturn, format(printf, 1, 2))) static void fault(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    exit(1);
}

/* The end of the input is the end of the session. */
static void receive_bytes(void *to, size_t size)
{
    if (fread(to, 1, size, stdin) != size)
        exit(0);
}

static uint32_t receive_word(uint32_t most)
{
    uint32_t word;
    receive_bytes(&word, sizeof word);
    if (word > most)
        fault("the request is too large for the harness");
    return word;
}

static void receive(struct request *request)
{
    request->function = receive_word(UINT32_MAX);
    request->runs = receive_word(UINT32_MAX);
    request->wants_stack = receive_word(1);
    request->watchdog = receive_word(UINT32_MAX);
    request->argument_count = receive_word(MAX_ARGUMENTS);
    request->block_count = receive_word(MAX_ARGUMENTS);
    for (uint32_t i = 0; i < request->argument_count; i++) {
        struct argument *argument = &request->arguments[i];
        argument->is_number = receive_word(1);
        argument->value = receive_word(argument->is_number ? UINT32_MAX : MAX_ARGUMENTS - 1);
    }
    for (uint32_t i = 0; i < request->block_count; i++) {
        request->blocks[i].size = receive_word(MAX_BLOCK_BYTES);
        request->blocks[i].aligned = receive_word(1);
    }
    for (uint32_t i = 0; i < request->block_count; i++)
        receive_bytes(request->blocks[i].contents, request->blocks[i].size);
}

static void reply(const struct request *request, struct cost cost, uint8_t *const *blocks,
                  const void *dead_stack)
{
    fwrite(&cost, sizeof cost, 1, stdout);
    for (uint32_t i = 0; i < request->block_count; i++)
        fwrite(blocks[i], 1, request->blocks[i].size, stdout);
    if (request->wants_stack)
        fwrite(dead_stack, 1, (size_t)cost.stack, stdout);
    fflush(stdout);
}

#endif

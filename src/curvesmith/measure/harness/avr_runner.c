/* Calls a kernel on a simulated AVR, counts its cycles, and holds it to avr-gcc's ABI.
 *
 * usage: runner PART IMAGE MAIN STATIC_END CYCLE_LIMIT MODE
 *
 * Calls are made from outside the part, so its RAM holds only the kernel's static data, its stack
 * and, at the top, the arguments.
 */
#include <string.h>
#include <unistd.h>

#include <simavr/sim_avr.h>
#include <simavr/sim_core.h>

#include "avr_opcodes.h"
#include "protocol.h"
#include "trace.h"

enum {
    ADDRESS_SPACE = 1 << 16,
    GUARD_BYTES = 2,    /* above each block, and above the stack */
    CALL = 0x940e,      /* put in place of the reset vector, which start-up has finished with */
    AFTER_CALL = 4,
    RETURN_ADDRESS_BYTES = 2,
    FIRST_ARGUMENT = 24 /* arguments go in r25:r24, r23:r22 and so on */
};

static avr_t *avr;
static unsigned static_end;
static uint64_t cycle_limit;
static uint8_t opcode_kinds[1 << 16], added_numbers[1 << 16];

static uint8_t get_register(unsigned number)
{
    return avr->data[number];
}

static void set_register(unsigned number, uint8_t value)
{
    avr->data[number] = value;
}

#include "added_opcodes.h"

static uint16_t flash_word(avr_flashaddr_t address)
{
    return avr->flash[address] | avr->flash[address + 1] << 8;
}

static unsigned register_pair(unsigned low)
{
    return avr->data[low] | avr->data[low + 1] << 8;
}

static void set_pair(uint8_t *low, unsigned value)
{
    low[0] = value;
    low[1] = value >> 8;
}

/* Runs one instruction, and says what kind it was. */
static inline enum opcode_kind step(void)
{
    avr_flashaddr_t pc = avr->pc;
    if (pc >= avr->codeend)
        fault("it jumped out of the program, to 0x%x", pc);
    enum opcode_kind kind = opcode_kinds[flash_word(pc)];
    if (kind == ILLEGAL)
        fault("illegal opcode 0x%04x at 0x%x", flash_word(pc), pc);

    avr_cycle_count_t start = avr->cycle;
    if (kind == ADDED) {
        avr->cycle += run_added(added_numbers[flash_word(pc)], flash_word(pc));
        avr->pc += 2;
    } else {
        avr->run_cycle_count = 1;
        avr->pc = avr_run_one(avr);
    }
    if (avr->state != cpu_Running)
        fault("it crashed at 0x%x", pc);
    if (avr->cycle > cycle_limit)
        fault("it has not returned after %llu cycles", (unsigned long long)cycle_limit);
    /* simavr takes some of these for two-word instructions when it skips them. */
    if (kind == SKIP && avr->pc == pc + 6 && is_adiw_or_sbiw(flash_word(pc + 2))) {
        avr->pc -= 2;
        avr->cycle -= 1;
    }
    if (tallies) {
        tallies[pc / 2].runs++;
        tallies[pc / 2].cycles += avr->cycle - start;
        digest(&trace.path, pc);
    }
    return kind;
}

/* Runs to the end of the call, and returns the lowest value that SP took. */
static unsigned run_call(const struct request *request, struct visits *visits)
{
    unsigned lowest = register_pair(R_SPL);
    bool half_written = false;
    while (avr->pc != AFTER_CALL) {
        if (avr->pc == request->watchdog)
            note_visit(visits, avr->cycle);
        /* The instruction after one that enables interrupts always runs before any is taken. */
        bool interruptible = avr->sreg[S_I];
        enum opcode_kind kind = step();
        interruptible &= avr->sreg[S_I];
        half_written ^= kind == WRITES_SPL || kind == WRITES_SPH;
        if (half_written) {
            if (interruptible)
                fault("SP is half written at 0x%x, with interrupts on", avr->pc);
            continue;
        }
        unsigned sp = register_pair(R_SPL);
        if (sp + 1 < static_end || sp > avr->ramend)
            fault("the stack overflows the part's RAM at 0x%x", avr->pc);
        lowest = sp < lowest ? sp : lowest;
        /* An interrupt would push its return address here, and might hide what was left. */
        if (interruptible && sp > static_end && !request->wants_stack)
            set_pair(avr->data + sp - 1, 0x5ac3);
    }
    return lowest;
}

static void check_registers(const uint8_t *before)
{
    if (avr->data[1])
        fault("r1 is not zero on return");
    for (unsigned r = 2; r < 30; r++)
        if ((r <= 17 || r >= 28) && avr->data[r] != before[r])
            fault("r%u is not restored on return", r);
    if (memcmp(avr->data + R_SPL, before + R_SPL, 2))
        fault("SP is not restored on return");
    if (!avr->sreg[S_I])
        fault("interrupts are left off on return");
}

static void check_untouched(const uint8_t *before, unsigned from, unsigned to, const char *where)
{
    for (unsigned address = from; address < to; address++)
        if (avr->data[address] != before[address])
            fault("it wrote to 0x%x, %s", address, where);
}

/* A function can rely on nothing in the registers, the flags or the free RAM. */
static void scramble(void)
{
    for (unsigned r = 0; r < 32; r++)
        avr->data[r] = r == 1 ? 0 : rand();
    for (unsigned flag = 0; flag < 8; flag++)
        avr->sreg[flag] = flag == S_I || rand() & 1;
    for (unsigned address = static_end; address <= avr->ramend; address++)
        avr->data[address] = rand();
}

static void serve(const struct request *request)
{
    static uint8_t before[ADDRESS_SPACE];
    uint8_t *blocks[MAX_ARGUMENTS];
    unsigned top = avr->ramend + 1;

    scramble();
    for (uint32_t i = 0; i < request->block_count; i++) {
        const struct block *block = &request->blocks[i];
        if (top < static_end + block->size + 2 * GUARD_BYTES + RETURN_ADDRESS_BYTES)
            fault("the arguments do not fit in the part's RAM");
        top -= GUARD_BYTES + block->size;
        blocks[i] = memcpy(avr->data + top, block->contents, block->size);
    }
    for (uint32_t i = 0; i < request->argument_count; i++) {
        struct argument argument = request->arguments[i];
        set_pair(avr->data + FIRST_ARGUMENT - 2 * i,
                 argument.is_number ? argument.value : blocks[argument.value] - avr->data);
    }
    unsigned sp = top - GUARD_BYTES - 1;
    set_pair(avr->data + R_SPL, sp);
    set_pair(avr->flash, CALL);
    set_pair(avr->flash + 2, request->function / 2);
    memcpy(before, avr->data, avr->ramend + 1);

    avr->pc = 0;
    avr->cycle = 0;
    clear_trace();
    struct visits visits = {0, 0};
    unsigned lowest = run_call(request, &visits);

    check_registers(before);
    check_untouched(before, static_end, lowest + 1 - RETURN_ADDRESS_BYTES, "below the stack");
    check_untouched(before, sp + 1, top, "outside its arguments");
    for (uint32_t i = 0; i < request->block_count; i++) {
        unsigned end = blocks[i] - avr->data + request->blocks[i].size;
        check_untouched(before, end, end + GUARD_BYTES, "outside its arguments");
    }
    struct cost cost = {(int16_t)register_pair(FIRST_ARGUMENT), avr->cycle, sp - lowest,
                        note_visit(&visits, avr->cycle)};
    reply(request, cost, blocks, avr->data + lowest + 1);
    send_trace(0);
}

static void log_errors(avr_t *source, const int level, const char *format, va_list values)
{
    (void)source;
    if (level <= LOG_ERROR)
        vfprintf(stderr, format, values);
}

static void power_on(const char *part, const char *image_path)
{
    /* Some of simavr's parts print as they start, and stdout is for replies. */
    int replies = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    avr_global_logger_set(log_errors);
    if (!(avr = avr_make_mcu_by_name(part)) || avr_init(avr))
        fault("libsimavr cannot simulate %s", part);
    fflush(stdout);
    dup2(replies, STDOUT_FILENO);

    /* simavr reports a store past the end of RAM, and then makes it. */
    avr->data = realloc(avr->data, ADDRESS_SPACE);
    FILE *image = fopen(image_path, "rb");
    if (!avr->data || !image)
        fault("cannot load %s", image_path);
    avr->codeend = fread(avr->flash, 1, avr->flashend + 1, image);
    fclose(image);
    avr->log = LOG_ERROR;
    avr->state = cpu_Running;
    for (unsigned opcode = 0; opcode < sizeof opcode_kinds; opcode++) {
        added_numbers[opcode] = added_opcode(opcode, 16);
        opcode_kinds[opcode] = added_numbers[opcode] ? ADDED : classify(opcode, avr->rampz);
    }
}

int main(int argc, char **argv)
{
    static struct request request;

    if (argc != 7)
        fault("usage: %s PART IMAGE MAIN STATIC_END CYCLE_LIMIT MODE", argv[0]);
    power_on(argv[1], argv[2]);
    avr_flashaddr_t firmware_main = strtoul(argv[3], NULL, 10);
    static_end = strtoul(argv[4], NULL, 10);
    cycle_limit = strtoull(argv[5], NULL, 10);
    if (atoi(argv[6]) & TRACED)
        start_tracing(avr->codeend);

    while (avr->pc != firmware_main) /* the start-up code fills in the static data */
        step();
    for (;;) {
        receive(&request);
        serve(&request);
    }
}

/* Calls a kernel under Unicorn, costs each basic block as it starts, and holds it to the AAPCS.
 *
 * usage: runner CORE IMAGE INSTRUCTIONS DATA DATA_END STATIC_END CYCLE_LIMIT LATENCY
 *               ISIZE IWAYS ILINE DSIZE DWAYS DLINE MODE
 *
 * RAM holds the kernel's static data, its stack and, at the top, the arguments.
 */
#include <unicorn/unicorn.h>

#include "arm_model.h"

enum {
    PAGE = 0x1000,
    RAM_START = 0x20000000,
    FREE_BYTES = 1 << 18,
    GUARD_BYTES = 16,      /* above each block, and above the stack */
    LONG_CALL = 10000000,  /* cycles, beside which a cold start hardly shows */
    CALL_BYTES = 4,
    REGISTER_ARGUMENTS = 4,
    EXCEPTION_SVC = 2,
    EXCEPTION_DATA_ABORT = 4
};

static uc_engine *uc;
static bool is_thumb;
static uint8_t *flash, *ram;
static const struct instruction *instructions;
static size_t flash_bytes, code_end, ram_bytes, static_bytes;
static uint64_t cycle_limit;

static struct {
    uint32_t end, last; /* where the call returns to, and the last instruction of the last block */
    uint32_t lowest_sp, watchdog;
    size_t stack_top;
    struct visits visits;
    bool sp_was_hidden; /* it may have been lower inside a block than at either end */
    bool has_returned, in_doubleword;
} call;

static int register_id(unsigned number)
{
    static const int high[] = {UC_ARM_REG_SP, UC_ARM_REG_LR, UC_ARM_REG_PC};
    return number < 13 ? UC_ARM_REG_R0 + (int)number : high[number - 13];
}

enum { SP = 13, PC = 15 };

static uint32_t get_register(unsigned number)
{
    uint32_t value;
    uc_reg_read(uc, register_id(number), &value);
    return value;
}

static void set_register(unsigned number, uint32_t value)
{
    uc_reg_write(uc, register_id(number), &value);
}

#include "added_opcodes.h"

static void must(uc_err error)
{
    if (error)
        fault("Unicorn cannot be set up: %s", uc_strerror(error));
}

/* As an encoding is written: in Thumb, the first halfword is the upper. */
static uint32_t word_at(uint32_t address)
{
    uint32_t first = flash[address] | flash[address + 1] << 8;
    uint32_t second = flash[address + 2] | flash[address + 3] << 8;
    return !is_thumb ? second << 16 | first : first < 0xe800 ? first : first << 16 | second;
}

static void on_block(uc_engine *engine, uint64_t start, uint32_t size, void *unused)
{
    /* The end of a page can split the two instructions that stand in for an added opcode. */
    const struct instruction *last = &instructions[call.last / 2];
    if (last->flags & ADDED && last->size == 4 && start == call.last + 2)
        return;
    if (call.last)
        resolve(call.last, last, start);
    if ((call.has_returned = start == call.end))
        return;
    if (cycles > cycle_limit)
        fault("it has not returned after %llu cycles", (unsigned long long)cycle_limit);
    if (start >= code_end)
        fault("it jumped out of the program, to 0x%x", (unsigned)start);
    digest(&trace.path, start);
    if (start == call.watchdog)
        note_visit(&call.visits, cycles);

    uint32_t sp = get_register(SP), lowest = sp;
    if (sp % (instructions[start / 2].flags & PUBLIC ? 8 : 4))
        fault("SP is not aligned at 0x%x", (unsigned)start);
    for (uint32_t address = start; address < start + size;) {
        const struct instruction *instruction = &instructions[address / 2];
        if (address >= code_end || !instruction->size)
            fault("illegal opcode 0x%04x at 0x%x", word_at(address), address);
        issue(address, instruction);
        call.sp_was_hidden |= instruction->flags & SETS_SP;
        sp += instruction->stack_change;
        lowest = sp < lowest ? sp : lowest;
        call.last = address;
        address += instruction->size;
        if (instruction->flags & SETS_SP)
            sp = UINT32_MAX / 2; /* unknown until the next block */
    }
    if (lowest < RAM_START + static_bytes)
        fault("the stack overflows at 0x%x", (unsigned)start);
    call.lowest_sp = lowest < call.lowest_sp ? lowest : call.lowest_sp;
}

static void on_exception(uc_engine *engine, uint32_t number, void *unused)
{
    const struct instruction *last = &instructions[call.last / 2];
    if (number == EXCEPTION_DATA_ABORT)
        fault("it made an unaligned access at or before 0x%x", call.last);
    if (number != EXCEPTION_SVC || !(call.has_returned || last->flags & ADDED))
        fault("it crashed at or before 0x%x", call.last);
    if (call.has_returned) {
        uc_emu_stop(uc);
    } else {
        uint32_t word = word_at(call.last);
        run_added(added_opcode(word, 8 * last->size), word);
    }
}

static void on_access(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
                      int64_t value, void *unused)
{
    digest(&trace.addresses, address);
    if (is_thumb)
        return;
    /* ARMv5 has no unaligned access, though Unicorn makes them. */
    uint32_t pc = get_register(PC);
    call.in_doubleword = instructions[pc / 2].flags & DOUBLEWORD && !call.in_doubleword;
    if (address % (call.in_doubleword ? 8 : size))
        fault("it made an unaligned access at 0x%x", pc);
    access_data(pc, address);
}

static void check_untouched(const uint8_t *paint, size_t from, size_t to, const char *where)
{
    for (size_t offset = from; offset < to; offset++)
        if (ram[offset] != paint[offset])
            fault("it wrote to 0x%zx, %s", RAM_START + offset, where);
}

static size_t lowest_written(const uint8_t *paint, size_t end)
{
    size_t offset = static_bytes;
    while (offset + PAGE < end && !memcmp(ram + offset, paint + offset, PAGE))
        offset += PAGE;
    while (offset < end && ram[offset] == paint[offset])
        offset++;
    return offset & ~(size_t)3;
}

/* A function can rely on nothing in the registers, the flags or the free RAM. */
static struct cost run_call(const struct request *request, const uint8_t *paint, uint8_t **blocks)
{
    size_t top = ram_bytes, tops[MAX_ARGUMENTS];
    memcpy(ram + static_bytes, paint + static_bytes, ram_bytes - static_bytes);
    for (uint32_t i = 0; i < request->block_count; i++) {
        const struct block *block = &request->blocks[i];
        if (top < static_bytes + block->size + 4 * GUARD_BYTES)
            fault("the arguments do not fit in RAM");
        tops[i] = top;
        /* An element is aligned as its words need, and no better. */
        top = ((top - GUARD_BYTES - block->size) & ~(size_t)7) + (block->aligned ? 4 : 1);
        blocks[i] = memcpy(ram + top, block->contents, block->size);
    }
    uint32_t values[MAX_ARGUMENTS], count = request->argument_count;
    for (uint32_t i = 0; i < count; i++) {
        struct argument argument = request->arguments[i];
        values[i] = argument.is_number ? argument.value : RAM_START + (blocks[argument.value] - ram);
    }
    size_t stacked = count > REGISTER_ARGUMENTS ? 4 * (count - REGISTER_ARGUMENTS) : 0;
    size_t stack_top = (top - GUARD_BYTES - stacked) & ~(size_t)7;
    memcpy(ram + stack_top, values + REGISTER_ARGUMENTS, stacked);
    uint32_t before[PC], flags = (uint32_t)rand() << 28;
    for (unsigned r = 0; r < PC; r++)
        before[r] = r < count && r < REGISTER_ARGUMENTS ? values[r] : 3u * rand();
    before[SP] = RAM_START + stack_top;
    for (unsigned r = 0; r < PC; r++)
        set_register(r, before[r]);
    uc_reg_write(uc, UC_ARM_REG_APSR_NZCV, &flags);

    call = (__typeof__(call)){.end = request->function + CALL_BYTES, .lowest_sp = before[SP],
                              .watchdog = request->watchdog, .stack_top = stack_top};
    drain_pipeline();
    clear_trace();
    uc_err error = uc_emu_start(uc, request->function | is_thumb, 0, 0, 0);
    if (error || !call.has_returned)
        fault("it crashed at or before 0x%x: %s", call.last, uc_strerror(error));

    for (unsigned r = 4; r <= 11; r++)
        if (get_register(r) != before[r])
            fault("r%u is not restored on return", r);
    if (get_register(SP) != before[SP])
        fault("SP is not restored on return");
    size_t deepest = call.lowest_sp - RAM_START, written = lowest_written(paint, deepest);
    if (written < deepest && !call.sp_was_hidden)
        fault("it wrote to 0x%zx, below the stack", RAM_START + written);
    check_untouched(paint, stack_top + stacked, top, "outside its arguments");
    for (uint32_t i = 0; i < request->block_count; i++) {
        size_t end = blocks[i] - ram + request->blocks[i].size;
        check_untouched(paint, end, tops[i], "outside its arguments");
    }
    return (struct cost){(int32_t)get_register(0), cycles, stack_top - written,
                         note_visit(&call.visits, cycles)};
}

static void serve(const struct request *request, const uint8_t *paint)
{
    uint8_t *blocks[MAX_ARGUMENTS];
    forget_history();
    struct cost cost = run_call(request, paint, blocks);
    if (request->runs > 1 && (icache.sets || dcache.sets) && cost.cycles < LONG_CALL)
        cost = run_call(request, paint, blocks);
    reply(request, cost, blocks, ram + call.stack_top - cost.stack);
    send_trace(0);
}

static size_t whole_pages(size_t bytes)
{
    return (bytes / PAGE + 1) * PAGE;
}

static void *allocate(size_t bytes)
{
    void *memory = aligned_alloc(PAGE, whole_pages(bytes));
    if (!memory)
        fault("the harness is out of memory");
    return memset(memory, 0, whole_pages(bytes));
}

static void *load(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END))
        fault("cannot load %s", path);
    void *contents = allocate(*size = ftell(file));
    rewind(file);
    if (fread(contents, 1, *size, file) != *size || fclose(file))
        fault("cannot load %s", path);
    return contents;
}

/* An undefined instruction would stop the emulator each time. A supervisor call does not. */
static void trap_added_opcodes(void)
{
    static const uint8_t nop_and_svc[] = {0x00, 0xbf, 0x00, 0xdf}, arm_svc[] = {0, 0, 0, 0xef};
    for (uint32_t address = 0; address < code_end; address += 2) {
        unsigned size = instructions[address / 2].size;
        if (instructions[address / 2].flags & ADDED)
            must(uc_mem_write(uc, address, (is_thumb ? nop_and_svc : arm_svc) + 4 - size, size));
    }
}

static void power_on(const char *core)
{
    is_thumb = strcmp(core, "xscale");
    int model = !is_thumb                    ? UC_CPU_ARM_PXA255
                : !strcmp(core, "cortex-m4") ? UC_CPU_ARM_CORTEX_M4
                : !strcmp(core, "cortex-m3") ? UC_CPU_ARM_CORTEX_M3
                                             : UC_CPU_ARM_CORTEX_M0;
    uc_hook hook;
    must(uc_open(UC_ARCH_ARM, is_thumb ? UC_MODE_THUMB : UC_MODE_ARM, &uc));
    must(uc_ctl_set_cpu_model(uc, model));
    must(uc_mem_map(uc, PAGE, whole_pages(flash_bytes), UC_PROT_READ | UC_PROT_EXEC));
    must(uc_mem_write(uc, PAGE, flash + PAGE, flash_bytes - PAGE));
    must(uc_mem_map_ptr(uc, RAM_START, ram_bytes, UC_PROT_READ | UC_PROT_WRITE, ram));
    must(uc_hook_add(uc, &hook, UC_HOOK_BLOCK, on_block, NULL, 1, 0));
    must(uc_hook_add(uc, &hook, UC_HOOK_INTR, on_exception, NULL, 1, 0));
    trap_added_opcodes();
    /* On Cortex-M only flash may be cached. A hook there can upset a load in an IT block. */
    if (tallies || dcache.sets)
        must(uc_hook_add(uc, &hook, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE, on_access, NULL, 0,
                         is_thumb ? RAM_START - 1 : UINT32_MAX));
}

int main(int argc, char **argv)
{
    enum { DATA = 4, DATA_END, STATIC_END, LIMIT, LATENCY, ICACHE, DCACHE = 12, MODE = 15, COUNT };
    static struct request request;
    uint64_t number[COUNT];

    if (argc != COUNT)
        fault("%s takes %d arguments", argv[0], COUNT - 1);
    for (int i = DATA; i < COUNT; i++)
        number[i] = strtoull(argv[i], NULL, 10);
    flash = load(argv[2], &flash_bytes);
    instructions = load(argv[3], &code_end);
    code_end = 2 * (code_end / sizeof *instructions);
    cycle_limit = number[LIMIT];
    static_bytes = (number[STATIC_END] - RAM_START + 3) & ~3;
    ram = allocate(ram_bytes = whole_pages(static_bytes + FREE_BYTES));
    memcpy(ram, flash + number[DATA], number[DATA_END] - RAM_START);
    if (number[MODE] & TRACED)
        start_tracing(code_end);
    if (number[MODE] & CACHED) {
        memory_latency = number[LATENCY];
        icache = new_cache(number[ICACHE], number[ICACHE + 1], number[ICACHE + 2]);
        dcache = new_cache(number[DCACHE], number[DCACHE + 1], number[DCACHE + 2]);
    }
    power_on(argv[1]);

    uint8_t *paint = allocate(ram_bytes);
    for (size_t i = 0; i < ram_bytes; i++)
        paint[i] = rand();
    for (;;) {
        receive(&request);
        serve(&request, paint);
    }
}

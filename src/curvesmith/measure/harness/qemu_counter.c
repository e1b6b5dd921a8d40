/* A plugin for qemu-user that counts the instructions of each call that checked_runner.c makes.
 *
 * Its arguments are `name=number`, in the order of `enum setting`.
 */
#include <stdbool.h>
#include <sys/resource.h>
#include <unistd.h>

#include "trace.h"

/* Distributions do not ship qemu-plugin.h. These calls are the same in every version of it. */
struct tb;
struct insn;
typedef void on_execution(unsigned cpu, void *data);
typedef void on_memory(unsigned cpu, uint32_t kind, uint64_t address, void *data);
enum { NO_REGISTERS = 0, READS_AND_WRITES = 3 };
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t id, struct tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct tb *, on_execution *, int flags, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct insn *, on_execution *, int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(struct insn *, on_memory *, int flags, int kinds, void *data);
size_t qemu_plugin_tb_n_insns(const struct tb *);
struct insn *qemu_plugin_tb_get_insn(const struct tb *, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct insn *);

int qemu_plugin_version = PLUGIN_VERSION;

enum setting {
    MODE, LIMIT, CODE_START, CODE_END, MAIN, MAIN_END, CALL_SITE, RETURN_SITE, REPLIED, WATCHDOG,
    SETTINGS
};

struct basic_block {
    size_t length;
    uint64_t addresses[];
};

static uint64_t settings[SETTINGS];
static int channel[2];
static bool in_call;
static int64_t executed;
static struct visits visits;

static void tally(uint64_t address)
{
    struct tally *entry = &tallies[(address - settings[CODE_START]) / 2];
    entry->cycles = ++entry->runs;
}

static void on_block(unsigned cpu, void *data)
{
    const struct basic_block *block = data;
    if (!in_call)
        return;
    if (block->addresses[0] == settings[WATCHDOG])
        note_visit(&visits, executed);
    if ((uint64_t)(executed += block->length) > settings[LIMIT])
        fault("it has not returned after %llu instructions", (unsigned long long)settings[LIMIT]);
    if (!tallies)
        return;
    digest(&trace.path, block->addresses[0]);
    for (size_t i = 0; i < block->length; i++)
        tally(block->addresses[i]);
}

static void on_access(unsigned cpu, uint32_t kind, uint64_t address, void *unused)
{
    if (in_call)
        digest(&trace.addresses, address);
}

static void on_call(unsigned cpu, void *unused)
{
    clear_trace();
    visits = (struct visits){0, 0};
    in_call = true;
    executed = 1;
    if (tallies)
        tally(settings[CALL_SITE]);
}

static void on_return(unsigned cpu, void *unused)
{
    int64_t counts[] = {executed, note_visit(&visits, executed)};
    in_call = false;
    if (write(channel[1], counts, sizeof counts) != sizeof counts)
        fault("the counter cannot reach the runner");
}

static void on_reply(unsigned cpu, void *unused)
{
    send_trace(settings[CODE_START]);
}

static void on_translation(uint64_t id, struct tb *tb)
{
    size_t length = qemu_plugin_tb_n_insns(tb);
    uint64_t start = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(tb, 0));
    if (start < settings[CODE_START] || start >= settings[CODE_END])
        fault("it jumped out of the program, to 0x%llx", (unsigned long long)start);
    if (start >= settings[MAIN] && start < settings[MAIN_END])
        return; /* the runner's long loops are faster unwatched */

    struct basic_block *block = malloc(sizeof *block + length * sizeof *block->addresses);
    if (!block)
        fault("the harness is out of memory");
    block->length = length;
    for (size_t i = 0; i < length; i++) {
        struct insn *insn = qemu_plugin_tb_get_insn(tb, i);
        uint64_t address = block->addresses[i] = qemu_plugin_insn_vaddr(insn);
        on_execution *event = address == settings[CALL_SITE]     ? on_call
                              : address == settings[RETURN_SITE] ? on_return
                              : address == settings[REPLIED]     ? on_reply
                                                                 : NULL;
        if (event)
            qemu_plugin_register_vcpu_insn_exec_cb(insn, event, NO_REGISTERS, NULL);
        if (tallies)
            qemu_plugin_register_vcpu_mem_cb(insn, on_access, NO_REGISTERS, READS_AND_WRITES, NULL);
    }
    if (start != settings[RETURN_SITE])
        qemu_plugin_register_vcpu_tb_exec_cb(tb, on_block, NO_REGISTERS, block);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    /* qemu would leave a core file in the user's folder when a kernel crashes. */
    struct rlimit no_core = {0, 0};
    if (argc != SETTINGS || setrlimit(RLIMIT_CORE, &no_core) || pipe(channel) ||
        dup2(channel[0], COUNTS_FILE) < 0)
        return 1;
    for (int i = 0; i < SETTINGS; i++)
        settings[i] = strtoull(strchr(argv[i], '=') + 1, NULL, 10);
    if (settings[MODE] & TRACED)
        start_tracing(settings[CODE_END] - settings[CODE_START]);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return 0;
}

/*
 * A pass as a software pipeline. A row starts every `interval` cycles. Under the macro schedule,
 * some of its instructions are not issued but booked by an SFPLOADMACRO, so they take no slot.
 *
 * A booked instruction writes the register that its macro loaded, and may read only that register
 * and ones that are the same in every row. Nothing else reads a register in the cycle in which a
 * booked instruction writes it, so a pause between two words changes no result.
 */
#ifndef CRADLE_SFPASM_LOOP_H
#define CRADLE_SFPASM_LOOP_H

#include "host/sfpasm/schedule/schedule.h"

enum {
    MACROS = 4,
    TEMPLATES = 4,
    LONGEST_DELAY = 8,
    LONGEST_INTERVAL = 32,
    MAX_LOOP_INSNS = 36,
    MAX_TASKS = 48,
    MAX_VERSIONS = MAX_TASKS + 8,
    MAX_EDGES = 8 * MAX_TASKS,
    MAX_HELD = PROGRAMMABLE_REGISTERS + SFPU_WORKING_REGISTERS,
};

/* What a cycle has one of. The simple and round sub-units count as one. */
enum resource { ISSUE_SLOT, MAD_UNIT, SIMPLE_UNIT, STORE_UNIT, HALF_WRITE, RESOURCES };

/* An instruction of one row. */
struct task {
    enum task_kind {
        TASK_WORD,
        TASK_LOAD,     /* of `node` from Dst; with a USE_D, only in the lanes that are on */
        TASK_CARRIER,  /* a load that is there only to be a macro */
        TASK_CONSTANT, /* a word of those that load `node`: the second if it has a USE_D */
        TASK_STORE,    /* of a result or a spill */
    } kind;
    uint32_t word; /* with its register fields zero */
    int16_t node, insn;
    int16_t constant[USES]; /* an operand that keeps a register all through the pass, or NONE */
    int8_t in[USES], out, second_out;     /* versions, or NONE */
    int8_t macro;                         /* the one that books it, or that a load is; or NONE */
    int8_t via;                           /* the use that is the macro's register, or NONE */
    uint8_t latency, uses_now, uses_next; /* a bit for each resource, in its cycle and the next */
    int16_t time;
};

/* What a register holds from one write to the next. Versions of one web share a register. */
struct version {
    int8_t task, web, next; /* a web has the number of its first version */
    bool is_fixed;          /* of a web: its register is the same in every row */
    uint64_t readers;
    int8_t reg[MAX_ROWS]; /* of a web, in each row of the loop's body */
};

/* Task `to` runs at least `gap` cycles after `from`. A gap under zero is a deadline. */
struct edge {
    int8_t from, to, gap;
};

struct loop {
    int task_count, version_count, edge_count;
    struct task tasks[MAX_TASKS];
    struct version versions[MAX_VERSIONS];
    struct edge edges[MAX_EDGES];
    int8_t carriers[MACROS]; /* the task that is each macro, or NONE */
    /* Constants: first those of the programmable registers, then of the highest working ones. */
    int held_count;
    struct held {
        int16_t value, words;
        int16_t times[2]; /* at which each word of its load is issued, or NONE before the loop */
    } held[MAX_HELD];
    int registers;      /* that are left for the rows */
    int least_interval; /* that its resources allow */
    int setup_words;    /* for programmable registers, templates and sequences */
    int resident_words; /* for the other constants that it holds */
    int interval, rows; /* once it is timed; the body has `rows` rows */
};

static inline bool is_booked(const struct task *task)
{
    return task->macro != NONE && task->kind != TASK_LOAD && task->kind != TASK_CARRIER;
}

/* The instructions of a pass in a row's order, with what every plan needs to know of them. */
struct loop_source {
    const struct program *program;
    bool is_whole; /* the pass is the only one */
    int count, loads;
    struct source_insn {
        const struct insn *insn;
        int region;     /* its place in a run under the lane flags, or NONE */
        int replaces;   /* of a spill: the value whose scratch it overwrites, or NONE */
        uint64_t later; /* the instructions that depend on it */
        unsigned units; /* a bit for each sub-unit that it takes if it is booked */
    } insns[MAX_LOOP_INSNS];
    uint64_t readers[MAX_NODES];
    bool is_computed[MAX_NODES];
};

/* The choices that make a loop of those instructions. */
struct loop_plan {
    struct choice_of_form {
        int8_t macro, via;
        bool reloads;    /* its operands from Dst, though they are still in registers */
        bool other_form; /* of the two that overwrite an operand or not */
    } insns[MAX_LOOP_INSNS];
    int8_t carriers[MACROS]; /* which of the row's loads, or NONE for one that is added */
    int8_t resident;         /* working registers that may hold constants */
};

/* False for a pass that cannot be a loop. */
bool loop_source_of(struct loop_source *source, const struct row *row);

/* False if the plan breaks a rule of the macros. */
bool loop_build(struct loop *loop, const struct loop_source *source, const struct loop_plan *plan);

/* The earliest time of each task. False if the edges contradict one another. */
bool loop_earliest_times(const struct loop *loop, int *times);

/*
 * Gives each task a time and each web its registers, and returns 0; or else a measure of how far
 * it stayed from that. Each step of the search uses up some effort.
 */
int loop_time(struct loop *loop, int interval, int *effort);

/* Of a loop whose tasks have their times. */
bool loop_assign_registers(struct loop *loop);

/* The time after the first row's last task. */
int loop_span(const struct loop *loop);

/* The time from which every row's place in the pipeline is taken. */
int loop_full_from(const struct loop *loop);

/* The row whose task runs at this time, or NONE. */
int loop_row_at(const struct loop *loop, const struct task *task, int time);

/* The task that is issued at this time, or NULL. */
const struct task *loop_issued_at(const struct loop *loop, int time);

/* Whether none is, but the cycle must be kept: for a late result, or for a delay to count. */
bool loop_waits_at(const struct loop *loop, int time);

/* Moves loads of constants into such cycles, and returns the loop's slots less those loads. */
int loop_settle(struct loop *loop);

/* What a pass of these units will about cost as a loop, or 0 if it cannot be one. */
int loop_estimate(const struct row *row);

/* The best loop that is found, and its cost in words; or NULL. It lasts as long as the program. */
const struct loop *loop_search(const struct row *row, bool uses_macros, int effort, int *words);

/*
 * Lifetimes are counted in half cycles: what is booked writes in the first, and what is issued
 * in the second. All read in between, but for one that overwrites what it reads.
 */
static inline int write_phase(const struct task *task, int time)
{
    return 2 * time + !is_booked(task);
}

static inline int read_phase(const struct loop *loop, const struct version *version, int reader,
                             int time)
{
    bool overwrites = version->next != NONE && loop->versions[version->next].task == reader;

    return overwrites ? write_phase(&loop->tasks[reader], time) : 2 * time + 1;
}

#endif

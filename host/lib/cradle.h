/*
 * libcradle: runs Cradle's kernels on a Tensix device, modelled or real.
 *
 * A function that can fail returns a status, and cradle_last_error() then says why. The library
 * never prints and never ends the process. A zeroed structure, or NULL in its place, asks for the
 * defaults. A device and its tensors belong to one thread at a time; devices are independent.
 */
#ifndef CRADLE_H
#define CRADLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cradle/firmware/dtype.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Limits */

#define CRADLE_MAX_CORES        120 /* of any chip */
#define CRADLE_MAX_INPUTS       4
#define CRADLE_MAX_RESULTS      2
#define CRADLE_MAX_SCALARS      4 /* of an elementwise op */
#define CRADLE_MAX_SCALAR_WORDS 8 /* with the expressions of them that its kernel takes */
#define CRADLE_MAX_BUFFERS      32
#define CRADLE_MAX_SEMAPHORES   16
#define CRADLE_MAX_ARGS         256 /* words for each core */
#define CRADLE_MAX_RANK         32
#define CRADLE_MAX_VALUES       (INT64_C(1) << 31) /* in one tensor, padding included */
#define CRADLE_MAX_ELF_SIZE     (INT64_C(1) << 26) /* bytes, debugging information included */
#define CRADLE_MAX_WINDOW       (1 << 24)          /* pixels from first tap to last */

/* ---- Errors */

typedef enum {
    CRADLE_OK,
    CRADLE_ERROR_DEVICE,      /* a fault, a hang or a lost device: close it and open it again */
    CRADLE_ERROR_ARGUMENT,    /* a bad argument, file or op name; the device is still usable */
    CRADLE_ERROR_MEMORY,      /* the tensors do not fit the device, or the host */
    CRADLE_ERROR_UNAVAILABLE, /* no such card, driver, simulator or QEMU */
    CRADLE_ERROR_INTERRUPTED  /* by cradle_interrupt; the device is still usable */
} cradle_status;

/* The message of the calling thread's latest failure. */
const char *cradle_last_error(void);
const char *cradle_version(void);

/* ---- Devices */

typedef struct cradle_device cradle_device;

typedef struct {
    const char *device; /* "qemu" (the default), "ttsim:PATH" or "tt:N" */
    /* Gets each line that kernels print, as printable ASCII. By default they are dropped. */
    void (*print)(void *context, int core, const char *risc, const char *line);
    void *context;
    /* How long a launch may take. By default it goes on for as long as it makes progress. */
    uint64_t limit; /* qemu and ttsim: cycles on one core */
    double timeout; /* tt: seconds */
    /* The rest is for qemu alone. */
    const char *trace;    /* file that receives a Perfetto timeline */
    const char *gdb;      /* Unix socket on which the first launch waits for gdb */
    const char *gdb_risc; /* "brisc", "ncrisc", "trisc0", "trisc1" (the default) or "trisc2" */
    int gdb_core;
    uint64_t seed; /* not 0: shuffles the order of the RISCs and delays the NoC */
    /* "wormhole" or "blackhole". ttsim and a card know their own, and refuse another. */
    const char *chip; /* default: $CRADLE_CHIP, or else wormhole */
} cradle_options;

/* Cores boot when first used, and stay up for every later launch. */
cradle_status cradle_open(const cradle_options *options, cradle_device **device);

/* Frees the device's tensors and programs too, and leaves its cores in reset. Takes NULL. */
void cradle_close(cradle_device *device);

/*
 * While `wanted`, launches, uploads and downloads stop with CRADLE_ERROR_INTERRUPTED. Any thread or
 * signal handler may call this. Tensors that the launch was not writing keep their values. A launch
 * on ttsim, or one that waits for gdb, can only be given up, and ends with CRADLE_ERROR_DEVICE.
 */
void cradle_interrupt(cradle_device *device, bool wanted);

/* Of the latest op or launch. Only qemu models time; elsewhere all but `cores` is zero. */
typedef struct {
    int cores;
    uint64_t cycles;      /* modelled, from the launch to the last core's finish */
    double slots_per_row; /* elementwise ops, and launches that give their `tiles` */
    const char *bound_by; /* the unit that was busy for longest, or NULL */
    uint64_t bound_cycles;
} cradle_stats;

const cradle_stats *cradle_last_stats(const cradle_device *device);
void cradle_clear_stats(cradle_device *device);

/* A chip's figures, for code that plans its work by them. Times are in cycles. */
typedef struct {
    const char *name;
    int cores, core_columns; /* core i lies in column i % core_columns */
    int noc_width, noc_height;
    int dram_banks, l1_banks, packers;
    int unpack_run_rows;          /* rows of 16 values in each run of a strided unpack */
    uint32_t dram_read_alignment; /* such a read's two addresses must be equal modulo this */
    bool sums_need_offsets;       /* the matrix unit has the erratum that docs/llk.md describes */
    uint32_t l1_bytes;            /* that a core has for tensors and buffers */
    uint32_t noc_packet_bytes;
    struct {
        double noc_link, unpacker, packer, dram_read, dram_mixed; /* DRAM's are for one bank */
    } bytes_a_cycle;
    struct {
        int load_l1, load_register, icache_miss;
        int noc_port, noc_hop, niu_command, niu_l1, dram_latency;
        int fpu, unpack_address, unpack_gap, unpack_drain, pack_gap, pack_close, pack_drain;
    } time;
} cradle_chip;

/* With NULL, the chip that qemu models by default. */
const cradle_chip *cradle_device_chip(const cradle_device *device);

/* The chip of that name, or with NULL the default one. */
cradle_status cradle_chip_find(const char *name, const cradle_chip **chip);

/* ---- Arrays on the host, tensors on the device */

typedef enum {
    CRADLE_HOST_FLOAT32,
    CRADLE_HOST_FLOAT64,
    CRADLE_HOST_FLOAT16,
    CRADLE_HOST_BFLOAT16,
    CRADLE_HOST_INT8,
    CRADLE_HOST_INT16,
    CRADLE_HOST_INT32,
    CRADLE_HOST_INT64,
    CRADLE_HOST_UINT8,
    CRADLE_HOST_UINT16,
    CRADLE_HOST_UINT32,
    CRADLE_HOST_UINT64,
    CRADLE_HOST_BOOL /* a byte each */
} cradle_host_type;

typedef struct {
    int rank;
    int64_t size[CRADLE_MAX_RANK];
} cradle_shape;

/* Contiguous, last axis fastest, in the host's byte order. */
typedef struct {
    void *data;
    cradle_host_type type;
    cradle_shape shape;
} cradle_array;

typedef enum { CRADLE_ROW_MAJOR = 1, CRADLE_TILED } cradle_layout;
typedef enum { CRADLE_DRAM = 1, CRADLE_L1 } cradle_memory;

/*
 * The macro schedule gives an elementwise op the same bits in fewer slots, by SFPLOADMACRO, which
 * ttsim refuses. What has no such schedule runs as it always does.
 */
typedef enum { CRADLE_PLAIN = 1, CRADLE_MACRO } cradle_schedule;

/* A new tensor reads the first four fields, an op the last five. Results lie as their inputs do. */
typedef struct {
    cradle_dtype dtype;       /* default: that of the data, as cradle_default_dtype gives it */
    cradle_layout layout;     /* default: tiled for bfp8_b, otherwise row-major */
    cradle_memory memory;     /* default: DRAM */
    int cores;                /* default: the library picks */
    cradle_dtype out_dtype;   /* default: the input's */
    double scalar;            /* the op's first scalar, such as round's decimals */
    bool scalar_given;        /* a scalar of 0 means 0, and not the op's default */
    cradle_schedule schedule; /* default: plain */
} cradle_config;

/* Sets a field from the command line's words, as in ("dtype", "bfp8_b") or ("memory", "l1"). */
cradle_status cradle_config_set(cradle_config *config, const char *field, const char *value);
const char *cradle_dtype_name(cradle_dtype dtype);

/* The narrowest that loses nothing of any of the arrays' types: fp32 for float64 and integers, and
 * for booleans with nothing beside them. */
cradle_dtype cradle_default_dtype(const cradle_array *arrays, int count);

/* Refuses a shape past the limits. With a `config`, its layout's padding counts too. */
cradle_status cradle_shape_check(const cradle_shape *shape, const cradle_config *config,
                                 int64_t *values);

typedef struct cradle_tensor cradle_tensor;

/* A tensor whose values are undefined, for a program to fill. `config` must name the dtype. */
cradle_status cradle_tensor_create(cradle_device *device, const cradle_shape *shape,
                                   const cradle_config *config, cradle_tensor **tensor);

/* Rounds each value once: ties to even, and for bfp8_b as the packer does. Unless a dtype is
 * named, an integer that fp32 cannot hold is refused. */
cradle_status cradle_upload(cradle_device *device, const cradle_array *array,
                            const cradle_config *config, cradle_tensor **tensor);

/* Fills `data`, which has room for the tensor's shape. Floats widen exactly to FLOAT32 and FLOAT64
 * and round to the 16-bit types; indices come as INT32 or INT64. */
cradle_status cradle_download(const cradle_tensor *tensor, cradle_host_type type, void *data);

const cradle_shape *cradle_tensor_shape(const cradle_tensor *tensor);
cradle_dtype cradle_tensor_dtype(const cradle_tensor *tensor);
cradle_device *cradle_tensor_device(const cradle_tensor *tensor);

/* What makes another tensor lie as this one does. `cores` is its number of shards, or 0 in DRAM. */
cradle_config cradle_tensor_config(const cradle_tensor *tensor);

/* A page is 1,024 values with their padding: a tile, if the tensor is tiled. */
uint32_t cradle_tensor_pages(const cradle_tensor *tensor);
uint32_t cradle_page_bytes(cradle_dtype dtype);

/* Its `struct tensor` of firmware/tensor.h, for a program that has it among its arguments. */
const void *cradle_tensor_descriptor(const cradle_tensor *tensor);

/* Takes NULL. */
void cradle_tensor_free(cradle_tensor *tensor);

/* ---- Programs */

typedef struct cradle_program cradle_program;

/* `path` is a directory that cradle-build made or, without a slash, a built-in op's name. */
cradle_status cradle_program_load(cradle_device *device, const char *path,
                                  cradle_program **program);

/* The same; with CRADLE_MACRO, TRISC1's ELF comes from the folder macro/ if that has one. */
cradle_status cradle_program_load_as(cradle_device *device, const char *path,
                                     cradle_schedule schedule, cradle_program **program);

/* Takes NULL. */
void cradle_program_free(cradle_program *program);

/* Addresses in L1, the same in every core. */
typedef struct {
    uint32_t address, size;
} cradle_range;

/* A circular buffer, which each launch finds empty. A zeroed one is not in use. */
typedef struct {
    cradle_dtype dtype;  /* default: the shard's; otherwise it must be given */
    uint32_t pages;      /* default: as many as fill the shard */
    uint32_t page_bytes; /* a multiple of 16; default: a tile */
    /* Where it lies. By default the library finds room. */
    const cradle_tensor *shard; /* over each core's shard of this tensor in L1 */
    uint32_t address;           /* or here in the workspace, at a multiple of 32 */
} cradle_buffer;

/* All that a program is given. Each comment names the call by which its kernels get it. */
typedef struct {
    int core_count;                            /* default: 1 */
    const int *cores;                          /* get_core_index; default: from 0 up */
    cradle_buffer buffers[CRADLE_MAX_BUFFERS]; /* cb_reserve_back and the rest */
    int tensor_count;
    const cradle_tensor *const *tensors; /* get_tensor */
    int semaphore_count;
    const uint32_t *semaphores; /* get_semaphore: the value at which each starts */
    int common_arg_count;
    const uint32_t *common_args; /* get_common_arg_val */
    int arg_count;
    const uint32_t *args; /* get_arg_val: `arg_count` words for each core in turn */

    cradle_range workspace; /* L1 that the program lays out itself, within cradle_l1_room */
    uint64_t tiles;         /* how many the SFPU works on in all, for the stats' slots_per_row */
    bool add_stats;         /* to those so far, for work that takes several launches */
} cradle_launch;

/* Runs a program to its end. If L1 is too small, nothing runs and the message shows what it holds.
 */
cradle_status cradle_program_launch(cradle_program *program, const cradle_launch *launch);

/* The longest stretch of L1 that no tensor holds. */
cradle_range cradle_l1_room(const cradle_device *device);

/* Fill and read one core's workspace between launches. Address and size are multiples of 4. */
cradle_status cradle_l1_write(cradle_device *device, int core, cradle_range range,
                              const void *bytes);
cradle_status cradle_l1_read(cradle_device *device, int core, cradle_range range, void *bytes);

/* ---- The table of ops */

typedef enum {
    CRADLE_PARAMETER_INT,
    CRADLE_PARAMETER_FLOAT,
    CRADLE_PARAMETER_PAIR, /* "3,2", or "3" for both */
    CRADLE_PARAMETER_FLAG, /* "true" or "false" */
    CRADLE_PARAMETER_CHOICE
} cradle_parameter_type;

typedef struct {
    const char *name;  /* torch's, as "kernel_size" */
    const char *alias; /* another spelling, as "kernel", or NULL */
    const char *summary;
    cradle_parameter_type type;
    const char *const *choices; /* ends with NULL */
    bool required;
    bool keyword_only;   /* torch lacks it, so it has no place in torch's order */
    const char *initial; /* the default, or NULL where the summary has to say it */
} cradle_parameter;

/* A parameter's value, as the command line has it. In a name, - stands for _. */
typedef struct {
    const char *name, *value;
} cradle_argument;

/* A small call of an op, for comparing devices. Its arguments end with a zeroed one. */
typedef struct {
    cradle_shape shapes[CRADLE_MAX_INPUTS];
    const cradle_argument *arguments;
} cradle_sample;

typedef struct {
    const char *name;
    const char *summary;
    int inputs;
    const char *scalar; /* the name of an elementwise op's first scalar, or NULL */
    bool elementwise;
    const char *input_names[CRADLE_MAX_INPUTS]; /* in torch's order */
    int results; /* the first is always made, and the others if a call asks for them */
    const char *result_names[CRADLE_MAX_RESULTS];
    int parameter_count;
    const cradle_parameter *parameters; /* in torch's order */
    int sample_count;                   /* 0 for an elementwise op, which takes any shape */
    const cradle_sample *samples;
    const char *backward; /* the op that turns a gradient and the input into the input's, or NULL */
    const char *package;  /* the directory of its ELFs; a built-in op's for the default chip */
    const void *entry;    /* the library's own */
    int optional_inputs;  /* so many of the last may be absent */
    bool results_together; /* they are equals, like a sine and a cosine, and are usually all wanted
                            */
} cradle_op_info;

/* The built-in ops, by name. The list lasts as long as the process. */
cradle_status cradle_ops(const cradle_op_info **ops, size_t *count);

/* `name` is a built-in op's, or the path (with a slash) of one that cradle-build made. */
cradle_status cradle_op_open(const char *name, const cradle_op_info **op);

/* Takes NULL. */
void cradle_op_close(const cradle_op_info *op);

typedef enum { CRADLE_GIVEN, CRADLE_ABSENT, CRADLE_NUMBER } cradle_operand_kind;

/* What stands for one input. Unless it is given, its place in the list of inputs is not read. */
typedef struct {
    cradle_operand_kind kind;
    double number; /* for an elementwise op; it does not widen the result's format */
} cradle_operand;

/* A call of any op. Its inputs and results are lists of op->inputs and of `results`. */
typedef struct {
    const cradle_op_info *op;
    int argument_count;
    const cradle_argument *arguments;
    int results; /* default: 1 */
    cradle_config config;
    cradle_operand operands[CRADLE_MAX_INPUTS];
} cradle_call;

typedef struct {
    cradle_shape shape;
    cradle_dtype dtype;
} cradle_result_info;

/* Checks a call on arrays and describes its results. It needs no device and reads no data. */
cradle_status cradle_call_check(const cradle_call *call, const cradle_array *inputs,
                                cradle_result_info *results);

/* The format in which the call's arrays are uploaded. */
cradle_dtype cradle_call_dtype(const cradle_call *call, const cradle_array *inputs);

/* What the arguments of an elementwise op's call come to. */
typedef struct {
    const cradle_op_info *op; /* the call's, or the one that its choice picks; it lasts as long */
    int count;
    const char *names[CRADLE_MAX_SCALARS];
    double values[CRADLE_MAX_SCALARS]; /* rounded as the kernel gets them */
    bool usual_code;                   /* every integer has its default */
    int word_count;
    uint32_t words[CRADLE_MAX_SCALAR_WORDS]; /* that NAME_tile takes */
} cradle_scalars;

/* For the op's kernel in `dtype`. */
cradle_status cradle_call_scalars(const cradle_call *call, cradle_dtype dtype,
                                  cradle_scalars *scalars);

/* Uploads, runs and downloads. Each result gives its `type`, and `data` with room for its shape. */
cradle_status cradle_call_arrays(cradle_device *device, const cradle_call *call,
                                 const cradle_array *inputs, const cradle_array *results);

/* Runs into new tensors. The inputs have their dtype, layout and memory, so a call that names one
 * is refused. */
cradle_status cradle_call_tensors(cradle_device *device, const cradle_call *call,
                                  const cradle_tensor *const *inputs, cradle_tensor **results);

/* ---- Shorter ways to call the ops */

/*
 * Runs an elementwise op into a new tensor. `op` is a built-in name, or the path (with a slash) of
 * a directory that cradle-build made. Inputs come in torch's order, and broadcast as there.
 */
cradle_status cradle_run(cradle_device *device, const char *op, const cradle_tensor *const *inputs,
                         int count, const cradle_config *config, cradle_tensor **output);

/* Upload, run and download in one call. `output` has room for the result, and may be an input. */
cradle_status cradle_apply(cradle_device *device, const char *op, const cradle_array *inputs,
                           int count, const cradle_config *config, cradle_host_type type,
                           void *output);

/* The order of an image's axes. Without the batch axis they stand for HWC and CHW. */
typedef enum { CRADLE_NHWC = 1, CRADLE_NCHW } cradle_data_format;

/* Pairs are height, width. A stride of 0, 0 means the kernel's size, a dilation of 0, 0 means 1. */
typedef struct {
    int64_t kernel[2], stride[2], padding[2], dilation[2];
    bool ceil_mode;
    bool padding_end_given;         /* a padding_end of 0, 0 means none, and not the default */
    int64_t padding_end[2];         /* at the bottom and the right; default: `padding` */
    cradle_data_format data_format; /* of the input, and so of the results; default: NHWC */
} cradle_pool;

/* Checks the parameters as torch does and gives the result's shape. Needs no device. */
cradle_status cradle_max_pool2d_shape(const cradle_shape *input, const cradle_pool *pool,
                                      cradle_shape *output);

/* `indices` may be NULL; they are numbered as torch's, h * W + w. */
cradle_status cradle_max_pool2d(cradle_device *device, const cradle_tensor *input,
                                const cradle_pool *pool, const cradle_config *config,
                                cradle_tensor **output, cradle_tensor **indices);

/* ---- Firmware of your own */

/* Starts ELFs, or directories of them, on `core` with `args` for get_arg_val, and waits for them.
 */
cradle_status cradle_load(cradle_device *device, int core, const char *const *paths, int count,
                          const uint32_t *args, int arg_count);

typedef struct {
    const char *risc, *function; /* they last until the listing ends; the function may be NULL */
    uint32_t address, word;
    const char *text;
} cradle_instruction;

/* Calls `visit` for each Tensix word in the code of an ELF, or of a directory of them. */
cradle_status cradle_disassemble(const char *path,
                                 void (*visit)(void *context, const cradle_instruction *),
                                 void *context);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif

#include "host/cli/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "host/base/host_type.h"

#define refuse(...) fail(CRADLE_ERROR_ARGUMENT, __VA_ARGS__)
#define MAGIC       "\x93NUMPY"

enum { MAGIC_SIZE = sizeof MAGIC - 1, HEADER_LIMIT = 65535, HEADER_ALIGNMENT = 64 };

/* ---- The header is a Python dictionary. */

static bool take(const char **text, const char *token)
{
    *text += strspn(*text, " \t\r\n");
    bool found = strncmp(*text, token, strlen(token)) == 0;
    *text += found ? strlen(token) : 0;
    return found;
}

static bool take_string(const char **text, char *string, size_t room)
{
    const char *quote = take(text, "'") ? "'" : take(text, "\"") ? "\"" : NULL;
    size_t length = quote ? strcspn(*text, quote) : room;
    if (length >= room)
        return false;
    for (size_t i = 0; i < length; i++)
        string[i] = isprint((unsigned char)(*text)[i]) ? (*text)[i] : '?';
    string[length] = '\0';
    *text += length;
    return take(text, quote);
}

static cradle_status malformed(void)
{
    return refuse("its .npy header is malformed");
}

static const char *kind_name(char kind)
{
    switch (kind) {
    case 'b':
        return "booleans";
    case 'c':
        return "complex numbers";
    case 'O':
        return "pickled Python objects";
    case 'S':
    case 'U':
        return "strings";
    case 'M':
    case 'm':
        return "dates or times";
    case 'V':
        return "raw bytes, which is how bfloat16 and float8 are saved";
    default:
        return "a type that is not supported";
    }
}

static cradle_status parse_type(const char **text, struct npy_file *npy)
{
    static const char *const codes[] = {
        [CRADLE_HOST_FLOAT32] = "f4", [CRADLE_HOST_FLOAT64] = "f8", [CRADLE_HOST_FLOAT16] = "f2",
        [CRADLE_HOST_INT8] = "i1",    [CRADLE_HOST_INT16] = "i2",   [CRADLE_HOST_INT32] = "i4",
        [CRADLE_HOST_INT64] = "i8",   [CRADLE_HOST_UINT8] = "u1",   [CRADLE_HOST_UINT16] = "u2",
        [CRADLE_HOST_UINT32] = "u4",  [CRADLE_HOST_UINT64] = "u8",  [CRADLE_HOST_BOOL] = "b1"};
    char string[32];
    if (take(text, "["))
        return refuse("it holds a structured array; save one field of numbers");
    if (!take_string(text, string, sizeof string))
        return malformed();
    const char *code = string + (*string && strchr("<>=|", *string));
    npy->swapped = *string == '>';
    for (size_t type = 0; type < sizeof codes / sizeof *codes; type++)
        if (codes[type] && strcmp(codes[type], code) == 0) {
            npy->array.type = type;
            return CRADLE_OK;
        }
    return refuse("it holds %s (dtype '%s'); save it as float16, float32, float64 or integers",
                  kind_name(*code), string);
}

static cradle_status parse_order(const char **text, struct npy_file *npy)
{
    npy->fortran = take(text, "True");
    return npy->fortran || take(text, "False") ? CRADLE_OK : malformed();
}

static cradle_status parse_shape(const char **text, struct npy_file *npy)
{
    cradle_shape *shape = &npy->array.shape;
    if (!take(text, "("))
        return malformed();
    for (shape->rank = 0; !take(text, ")"); take(text, ",")) {
        char *end;
        long long size = strtoll(*text, &end, 10);
        if (end == *text)
            return malformed();
        if (shape->rank == CRADLE_MAX_RANK)
            return refuse("its rank is past the limit of %d", CRADLE_MAX_RANK);
        shape->size[shape->rank++] = size;
        *text = end + (*end == 'L'); /* as Python 2 wrote it */
    }
    return CRADLE_OK;
}

static cradle_status parse_header(const char *text, struct npy_file *npy)
{
    static const struct {
        const char *key;
        cradle_status (*parse)(const char **, struct npy_file *);
    } entries[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    enum { ENTRIES = sizeof entries / sizeof *entries };
    unsigned seen = 0;
    if (!take(&text, "{"))
        return malformed();
    for (; !take(&text, "}"); take(&text, ",")) {
        char key[16];
        unsigned i = 0;
        if (!take_string(&text, key, sizeof key) || !take(&text, ":"))
            return malformed();
        while (i < ENTRIES && strcmp(entries[i].key, key) != 0)
            i++;
        if (i == ENTRIES)
            return malformed();
        TRY(entries[i].parse(&text, npy));
        seen |= 1u << i;
    }
    return seen == (1u << ENTRIES) - 1 ? CRADLE_OK : malformed();
}

static cradle_status refuse_start(FILE *file, const unsigned char *start, size_t size)
{
    if (ferror(file))
        return refuse("%m");
    if (!size)
        return refuse("the file is empty");
    if (memcmp(start, "PK\3\4", 4) == 0)
        return refuse(
            "it is a zip archive, as from numpy.savez or torch.save, and not a .npy file; "
            "save one array with numpy.save");
    if (memcmp(start, "\x1f\x8b", 2) == 0)
        return refuse("it is compressed with gzip, and not a .npy file; unpack it first");
    return refuse("not a .npy file; save the array with numpy.save");
}

static cradle_status read_header(FILE *file, struct npy_file *npy)
{
    unsigned char start[MAGIC_SIZE + 2] = {0};
    size_t got = fread(start, 1, sizeof start, file);
    if (memcmp(start, MAGIC, MAGIC_SIZE) != 0)
        return refuse_start(file, start, got);
    unsigned major = start[MAGIC_SIZE], minor = start[MAGIC_SIZE + 1];
    if (got == sizeof start && (major < 1 || major > 3 || minor))
        return refuse("its .npy format version is %u.%u; 1.0 to 3.0 are known", major, minor);

    uint32_t length = 0;
    char text[HEADER_LIMIT + 1];
    bool whole = fread(&length, major == 1 ? sizeof(uint16_t) : sizeof(uint32_t), 1, file);
    if (length > HEADER_LIMIT)
        return refuse("its header is past the limit of %d bytes", HEADER_LIMIT);
    if (!whole || fread(text, 1, length, file) != length)
        return refuse("the file is cut short in its header");
    text[length] = '\0';
    return parse_header(text, npy);
}

/* ---- The data. */

void *npy_allocate(size_t bytes)
{
    enum { HUGE_PAGE = 2 << 20 };
    char *data = malloc(bytes ? bytes : 1);
    size_t skipped = -(uintptr_t)data % HUGE_PAGE;
    if (data && bytes >= skipped + HUGE_PAGE)
        madvise(data + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return data;
}

static void swap_bytes(void *data, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        if (size == sizeof(uint16_t))
            ((uint16_t *)data)[i] = __builtin_bswap16(((uint16_t *)data)[i]);
        else if (size == sizeof(uint32_t))
            ((uint32_t *)data)[i] = __builtin_bswap32(((uint32_t *)data)[i]);
        else if (size == sizeof(uint64_t))
            ((uint64_t *)data)[i] = __builtin_bswap64(((uint64_t *)data)[i]);
}

/* Copies a box by halving its longest side, which keeps both arrays' accesses in the cache. */
static void reorder(char *to, const char *from, cradle_shape *box, const size_t *to_stride,
                    const size_t *from_stride, size_t size)
{
    enum { SHORT_SIDE = 16 };
    int axis = 0, long_axes = 0;
    for (int i = 0; i < box->rank; i++) {
        axis = box->size[i] > box->size[axis] ? i : axis;
        long_axes += box->size[i] > 1;
    }
    int64_t side = box->size[axis], step = side > SHORT_SIDE && long_axes > 1 ? (side + 1) / 2 : 1;
    for (int64_t at = 0; at < side; at += step) {
        char *part_to = to + at * to_stride[axis];
        const char *part_from = from + at * from_stride[axis];
        box->size[axis] = side - at < step ? side - at : step;
        if (long_axes > 1)
            reorder(part_to, part_from, box, to_stride, from_stride, size);
        else
            memcpy(part_to, part_from, size);
    }
    box->size[axis] = side;
}

static cradle_status to_c_order(cradle_array *array, size_t bytes)
{
    size_t size = host_type_size(array->type), to[CRADLE_MAX_RANK], from[CRADLE_MAX_RANK];
    cradle_shape box = array->shape;
    for (int i = 0, j = box.rank - 1; i < box.rank; i++, j--) {
        from[i] = i ? from[i - 1] * box.size[i - 1] : size;
        to[j] = i ? to[j + 1] * box.size[j + 1] : size;
    }
    char *ordered = npy_allocate(bytes);
    if (!ordered)
        return fail_out_of_memory();
    reorder(ordered, array->data, &box, to, from, size);
    free(array->data);
    array->data = ordered;
    return CRADLE_OK;
}

static cradle_status cut_short(size_t found, size_t bytes)
{
    return refuse("the file is cut short: it has %zu of its %zu bytes of data", found, bytes);
}

cradle_status npy_read_header(FILE *file, struct npy_file *npy)
{
    int64_t count;
    struct stat about;
    *npy = (struct npy_file){.file = file};
    TRY(read_header(file, npy));
    TRY(cradle_shape_check(&npy->array.shape, NULL, &count));
    npy->count = count;
    size_t bytes = count * host_type_size(npy->array.type);
    if (fstat(fileno(file), &about) == 0 && S_ISREG(about.st_mode) &&
        about.st_size - ftell(file) < (off_t)bytes)
        return cut_short(about.st_size - ftell(file), bytes);
    return CRADLE_OK;
}

static cradle_status read_values(const struct npy_file *npy, cradle_array *array)
{
    size_t size = host_type_size(array->type), bytes = npy->count * size;
    if (!(array->data = npy_allocate(bytes)))
        return fail_out_of_memory();
    size_t got = fread(array->data, 1, bytes, npy->file);
    if (got != bytes)
        return ferror(npy->file) ? refuse("%m") : cut_short(got, bytes);
    if (fgetc(npy->file) != EOF)
        return refuse("more bytes follow its array, as when several are saved to one file");
    if (npy->swapped)
        swap_bytes(array->data, npy->count, size);
    bool transposed = npy->fortran && array->shape.rank > 1 && bytes;
    return transposed ? to_c_order(array, bytes) : CRADLE_OK;
}

cradle_status npy_read_data(const struct npy_file *npy, void **data)
{
    cradle_array array = npy->array;
    cradle_status status = read_values(npy, &array);
    if (status == CRADLE_OK)
        *data = array.data;
    else
        free(array.data);
    return status;
}

size_t npy_make_header(const cradle_array *array, char header[NPY_HEADER_ROOM])
{
    enum { PREAMBLE = MAGIC_SIZE + 2 + sizeof(uint16_t) };
    char *end = header + PREAMBLE;
    end += sprintf(end, "{'descr': '%s', 'fortran_order': False, 'shape': (",
                   array->type == CRADLE_HOST_INT64 ? "<i8" : "<f4");
    for (int axis = 0; axis < array->shape.rank; axis++)
        end += sprintf(end, "%s%" PRId64, axis ? ", " : "", array->shape.size[axis]);
    end += sprintf(end, "%s), }", array->shape.rank == 1 ? "," : "");
    while ((end + 1 - header) % HEADER_ALIGNMENT)
        *end++ = ' ';
    *end++ = '\n';
    uint16_t length = end - header - PREAMBLE;
    memcpy(header, MAGIC "\1", MAGIC_SIZE + 2);
    memcpy(header + MAGIC_SIZE + 2, &length, sizeof length);
    return end - header;
}

#include "host/lib/image.h"

#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/hw/isa.h"
#include "host/base/file.h"
#include "host/lib/chips.h"
#include "host/model/riscv/rv32.h"
#include "stamp.h"

#define refuse(...) fail(CRADLE_ERROR_ARGUMENT, __VA_ARGS__)

static const char *const risc_names[] = {RISC_NAMES};

static cradle_status check_header(const GElf_Ehdr *header)
{
    if (header->e_machine != EM_RISCV || header->e_ident[EI_CLASS] != ELFCLASS32 ||
        header->e_ident[EI_DATA] != ELFDATA2LSB)
        return refuse("not RV32IM: it is for another machine");
    if (header->e_flags & (EF_RISCV_RVC | EF_RISCV_FLOAT_ABI | EF_RISCV_RVE))
        return refuse("not RV32IM: build it with -march=rv32im -mabi=ilp32");
    /* libelf hands out pointers into the file. */
    if ((header->e_shoff | header->e_phoff) % sizeof(Elf32_Word))
        return refuse("a damaged ELF file: its tables are not aligned to 4");
    return header->e_type == ET_EXEC ? CRADLE_OK : refuse("not a linked executable");
}

/* The text that crt0.c leaves in a kernel: its chip, a space and its release. NULL if it has none.
 */
static const char *stamp_of(const struct image *image)
{
    size_t names;
    if (elf_getshdrstrndx(image->elf, &names))
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        const Elf32_Shdr *header = elf32_getshdr(section);
        const char *name = header ? elf_strptr(image->elf, names, header->sh_name) : NULL;
        if (!name || strcmp(name, STAMP_SECTION) != 0)
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        return data && data->d_buf && memchr(data->d_buf, 0, data->d_size) ? data->d_buf : NULL;
    }
    return NULL;
}

static cradle_status find_chip(struct image *image)
{
    const char *stamp = stamp_of(image), *space = stamp ? strchr(stamp, ' ') : NULL;
    const struct chip_record *const *built_for = chips;
    while (space && *built_for &&
           (strncmp(stamp, (*built_for)->figures.name, space - stamp) != 0 ||
            (*built_for)->figures.name[space - stamp]))
        built_for++;
    if (space && (!*built_for || (image->chip && image->chip != *built_for)))
        return image->chip
                   ? refuse("it was built for another chip than %s: rebuild it with --chip %s",
                            image->chip->figures.name, image->chip->figures.name)
                   : refuse("it was built for a chip that this release does not know");
    if (!image->chip)
        image->chip = space ? *built_for : chips_find(NULL);
    image->release = space ? space + 1 : NULL;
    return image->chip ? CRADLE_OK : CRADLE_ERROR_ARGUMENT;
}

static cradle_status find_risc(uint64_t entry, struct image *image)
{
    for (image->risc = 0; image->risc < RISC_COUNT; image->risc++) {
        image->bare = entry == image->chip->reset_pc[image->risc];
        if (image->bare || entry == KERNEL_BASE(image->risc))
            return CRADLE_OK;
    }
    return refuse("it does not fit a core: no RISC starts at its entry point, 0x%" PRIx64
                  "; link it with cradle-build or Cradle's linker scripts",
                  entry);
}

static bool inside(uint64_t address, uint64_t size, uint64_t base, uint64_t room)
{
    return address >= base && size <= room && address - base <= room - size;
}

static cradle_status add_segment(struct image *image, const GElf_Phdr *segment, size_t file_size)
{
    cradle_range local_ram = image->chip->local_ram[image->risc];
    uint32_t base = image->bare ? image->chip->whole_l1.address : KERNEL_BASE(image->risc);
    uint32_t room = image->bare ? image->chip->whole_l1.size : KERNEL_SIZE(image->risc);
    bool runs_inside =
        inside(segment->p_vaddr, segment->p_memsz, base, room) ||
        inside(segment->p_vaddr, segment->p_memsz, local_ram.address, local_ram.size);
    if (!runs_inside ||
        (segment->p_filesz && !inside(segment->p_paddr, segment->p_filesz, base, room)))
        return refuse("its %" PRIu64 " bytes at 0x%" PRIx64 " do not fit %s's memory",
                      segment->p_memsz, segment->p_vaddr, risc_names[image->risc]);
    if (!segment->p_filesz)
        return CRADLE_OK;
    if (!inside(segment->p_offset, segment->p_filesz, 0, file_size))
        return refuse("the file is cut short");
    if (segment->p_paddr % sizeof(uint32_t))
        return refuse("its segment at 0x%" PRIx64 " is not aligned to 4", segment->p_paddr);
    if (image->segment_count == IMAGE_SEGMENTS)
        return refuse("it is past the limit of %d segments", IMAGE_SEGMENTS);
    image->segments[image->segment_count++] = (struct image_segment){
        segment->p_paddr, segment->p_filesz, image->file + segment->p_offset};
    return CRADLE_OK;
}

static bool check_word(void *context, uint32_t address, uint32_t word)
{
    enum { SOURCE_REGISTER = 31 << 15 };
    const struct image *image = context;
    enum rv32_kind kind = rv32_decode(word).kind;
    if ((kind != RV32_ILLEGAL && kind != RV32_CSR) ||
        (word & ~SOURCE_REGISTER) == image->chip->set_options)
        return true;
    error_set("not RV32IM: the RISCs lack the instruction 0x%08x, at 0x%x", word, address);
    return false;
}

static cradle_status check(struct image *image, size_t size)
{
    GElf_Ehdr header;
    size_t count;
    elf_version(EV_CURRENT);
    image->elf = elf_memory(image->file, size);
    if (elf_kind(image->elf) != ELF_K_ELF || !gelf_getehdr(image->elf, &header))
        return refuse("not an ELF file");
    TRY(check_header(&header));
    TRY(find_chip(image));
    TRY(find_risc(header.e_entry, image));
    if (elf_getphdrnum(image->elf, &count))
        return refuse("a damaged ELF file: %s", elf_errmsg(-1));
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(image->elf, (int)i, &segment))
            return refuse("a damaged ELF file: %s", elf_errmsg(-1));
        if (segment.p_type == PT_LOAD && segment.p_memsz)
            TRY(add_segment(image, &segment, size));
    }
    if (!image->segment_count)
        return refuse("it has nothing to load");
    if (!elf_nextscn(image->elf, NULL))
        return refuse("it has no section table, or is cut short");
    return image_visit_code(image, check_word, image) ? CRADLE_OK : CRADLE_ERROR_ARGUMENT;
}

cradle_status image_parse(char *file, size_t size, const struct chip_record *chip,
                          struct image *image)
{
    *image = (struct image){.file = file, .chip = chip};
    cradle_status status = check(image, size);
    if (status != CRADLE_OK)
        image_free(image);
    return status;
}

cradle_status image_read(const char *path, const struct chip_record *chip, struct image *image)
{
    char *file;
    size_t size;
    *image = (struct image){0};
    TRY(file_read(path, CRADLE_MAX_ELF_SIZE, &file, &size));
    cradle_status status = image_parse(file, size, chip, image);
    return status == CRADLE_OK ? status : fail(status, "%s: %s", path, cradle_last_error());
}

void image_free(struct image *image)
{
    elf_end(image->elf);
    free(image->file);
    *image = (struct image){0};
}

bool image_visit_code(const struct image *image,
                      bool (*visit)(void *context, uint32_t address, uint32_t word), void *context)
{
    /* Sections may overlap, so a small file could otherwise be scanned without end. */
    size_t budget = image->chip->whole_l1.size;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        uint32_t word;
        for (size_t at = 0; data && data->d_buf && at + sizeof word <= data->d_size && budget;
             at += sizeof word, budget -= sizeof word) {
            memcpy(&word, (const char *)data->d_buf + at, sizeof word);
            if (!visit(context, header.sh_addr + at, word))
                return false;
        }
    }
    return true;
}

/* Finds a symbol by name or, without one, the function that holds `*address`. */
static const char *find_symbol(const struct image *image, const char *wanted, uint32_t *address)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header = {0};
    while (header.sh_type != SHT_SYMTAB)
        if (!(section = elf_nextscn(image->elf, section)) || !gelf_getshdr(section, &header))
            return NULL;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(image->elf, header.sh_link, symbol.st_name);
        if (name && (wanted ? strcmp(name, wanted) == 0
                            : GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
                                  inside(*address, 1, symbol.st_value, symbol.st_size))) {
            *address = symbol.st_value;
            return name;
        }
    }
    return NULL;
}

uint32_t image_symbol(const struct image *image, const char *name)
{
    uint32_t address = 0;
    find_symbol(image, name, &address);
    return address;
}

const char *image_function_at(const struct image *image, uint32_t pc)
{
    return find_symbol(image, NULL, &pc);
}

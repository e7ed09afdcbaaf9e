#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "host/cli/cli.h"

CLI_COMMAND(disasm, "list the Tensix instructions of an op or an ELF");

enum { FUNCTION = CLI_FIRST_KEY };

struct listing {
    const char *target, *wanted;
    const char *risc, *function; /* of the last word listed */
    uint32_t next_address;
    unsigned words;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct listing *listing = state->input;
    switch (key) {
    case FUNCTION:
        listing->wanted = text;
        return 0;
    case ARGP_KEY_ARG:
        if (listing->target)
            cli_fail(EXIT_USAGE, "name one op or ELF, not also %s", text);
        listing->target = text;
        return 0;
    case ARGP_KEY_NO_ARGS:
        cli_fail(EXIT_USAGE, "name an op, an ELF, or a directory of ELFs");
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* A symbol's name is the ELF's to choose, so only plain characters reach the terminal. */
static void print_heading(const char *risc, const char *function)
{
    printf("%s ", risc);
    for (; *function; function++)
        putchar(*function >= ' ' && *function <= '~' ? *function : '?');
    puts(":");
}

static void list_word(void *context, const cradle_instruction *instruction)
{
    struct listing *listing = context;
    const char *function = instruction->function ? instruction->function : "(no function)";
    uint32_t address = instruction->address;
    if (listing->wanted && !strstr(function, listing->wanted))
        return;
    if (instruction->risc != listing->risc || function != listing->function) {
        printf("%s", listing->words ? "\n" : "");
        print_heading(instruction->risc, function);
    } else if (address != listing->next_address) {
        printf("%17s  (%u RISC-V)\n", "",
               (unsigned)((address - listing->next_address) / sizeof instruction->word));
    }
    printf("%7x  %08x  %s\n", address, instruction->word, instruction->text);
    listing->risc = instruction->risc;
    listing->function = function;
    listing->next_address = address + sizeof instruction->word;
    listing->words++;
}

/* As everywhere, a name without a slash is a built-in op's; but it may also be a file's. */
static const char *path_of(const char *target)
{
    struct stat file;
    bool is_path = strchr(target, '/') || (stat(target, &file) == 0 && S_ISREG(file.st_mode));
    return is_path ? target : cli_op(target)->package;
}

static int cli_disasm(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"function", FUNCTION, "TEXT", 0, "only the functions with this in their names", 0}, {0}};
    static const struct argp_child children[] = {{.argp = &cli_chip_argp}, {0}};
    static const struct argp argp = {
        .options = options,
        .parser = parse,
        .children = children,
        .args_doc = "OP|ELF|DIRECTORY",
        .doc = "Lists the .ttinsn words of each RISC's code, by function. Words that a RISC works "
               "out while it runs, and those in a MOP's configuration, are RISC-V stores and do "
               "not appear."};
    struct listing listing = {0};
    argp_parse(&argp, argc, argv, 0, NULL, &listing);

    cli_check(cradle_disassemble(path_of(listing.target), list_word, &listing));
    if (listing.wanted && !listing.words)
        cli_fail(EXIT_USAGE, "no function with %s in its name has Tensix words", listing.wanted);
    return EXIT_SUCCESS;
}

#!/bin/sh
# manual.sh BINDIR VERSION: prints the man page, from the programs' own help.
set -eu
verbatim() {
    printf '.SS %s\n.nf\n' "$1"
    sed 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/'
    echo .fi
}

cat <<END
.TH CRADLE 1 "" "Cradle $2"
.SH NAME
cradle, cradle-build, cradle-fit \- run, check and time kernels for Tenstorrent's Tensix cores
.SH SYNOPSIS
.B cradle
.I COMMAND
.RI [ OPTION ...]
.br
.B cradle-build
.IR FILE.c | DIRECTORY
.br
.B cradle-fit
.IR NAME_fit.py ...
.SH DESCRIPTION
Cradle boots Wormhole firmware under QEMU against a modelled device, on Tenstorrent's simulator, or
on a card. Cycle counts are modelled, and nothing has run on a card yet.
.SH COMMANDS
END
"$1/cradle" --help | verbatim cradle
for command in $("$1/cradle" --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
    ARGP_HELP_FMT=rmargin=72,opt-doc-col=24,no-dup-args-note "$1/cradle" "$command" --help |
        verbatim "cradle $command"
done
"$1/cradle-build" --help | verbatim cradle-build
cat <<END
.SS cradle-fit
Runs each recipe, and writes the constants that it returns into NAME.c. It needs SciPy.
The manual's docs/numerics.md describes recipes.
.SH EXAMPLES
.nf
cradle run i1 \-\-values 0.5,\-3,91.5
cradle run i1 x.npy \-o y.npy \-\-dtype fp32
cradle run max_pool2d x.npy \-o y.npy \-\-kernel 9 \-\-stride 1 \-\-padding 4
.fi
.SH FILES
Under the prefix that Cradle is installed to:
.TP
.I share/doc/cradle/README.md
The manual's first page. The tutorial is docs/tutorial.md beside it.
.TP
.I share/cradle/examples
Copy it, and run make check.
END

#include "tests/kernels/operands/reader.c"

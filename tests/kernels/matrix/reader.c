#include "tests/kernels/operands/reader.c" // NOLINT(bugprone-suspicious-include)

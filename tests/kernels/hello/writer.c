#include "tests/kernels/hello/hello.h"

#include "llk/stream.h"

struct stream stream;

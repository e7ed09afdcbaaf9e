#include "llk/address.h"

struct stream stream;

#include "tests/kernels/noc/round_trip.h"

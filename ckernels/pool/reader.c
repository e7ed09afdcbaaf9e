#include "ckernels/pool/mover.h"

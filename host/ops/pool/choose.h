/* The plan to launch, the cores that it runs on, and the NoC of each of its moves. */
#ifndef CRADLE_POOL_CHOOSE_H
#define CRADLE_POOL_CHOOSE_H

#include "host/ops/pool/routes.h"

/* Tensors in DRAM have no flows. The routes must be freed, even after a failure. */
cradle_status pool_choose(const struct pool_problem *problem, struct pool_plan *plan,
                          struct routes *routes);

void pool_free_routes(struct routes *routes);

#endif

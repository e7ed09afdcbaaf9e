/*
 * The grid keeps NoC 0's numbers on both NoCs, and DRAM has a second name beyond it. In the rows
 * above the cores, x stays raw (Coordinates.md). The chip lacks its last two columns of cores.
 */
#ifndef CRADLE_MODEL_TRANSLATION_H
#define CRADLE_MODEL_TRANSLATION_H

static inline int noc_resolve(unsigned noc, uint32_t node)
{
    enum { COLUMN_GROUPS = DRAM_GROUPS / 2, DRAM_ROWS = COLUMN_GROUPS * DRAM_NODES_PER_GROUP };
    static const int dram[DRAM_GROUPS][DRAM_NODES_PER_GROUP] = DRAM_NODES;
    unsigned x = NOC_NODE_X(node), y = NOC_NODE_Y(node);
    if (x < NOC_WIDTH && y < NOC_HEIGHT)
        return (int)NOC_NODE(noc && y < WORKER_FIRST_Y ? NOC_WIDTH - 1 - x : x, y);
    unsigned column = x - DRAM_TRANSLATED_X, row = y - DRAM_TRANSLATED_Y;
    if (column >= DRAM_GROUPS / COLUMN_GROUPS || row >= DRAM_ROWS)
        return NOC_NOWHERE;
    return dram[column * COLUMN_GROUPS + row / DRAM_NODES_PER_GROUP][row % DRAM_NODES_PER_GROUP];
}

static inline unsigned noc_translation_entry(unsigned noc, unsigned axis, unsigned coordinate)
{
    int node =
        axis ? noc_resolve(noc,
                           NOC_NODE(coordinate < NOC_HEIGHT ? 0 : DRAM_TRANSLATED_X, coordinate))
             : noc_resolve(noc, NOC_NODE(coordinate, coordinate < NOC_WIDTH ? WORKER_FIRST_Y
                                                                            : DRAM_TRANSLATED_Y));
    if (node == NOC_NOWHERE)
        return 0;
    node = NOC_NODE_ON(noc, node);
    return axis ? NOC_NODE_Y(node) : NOC_NODE_X(node);
}

#endif

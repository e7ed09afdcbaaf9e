/* Each axis is translated by itself, and low coordinates stay raw (Coordinates.md). */
#include "host/model/noc/noc.h"

static unsigned side(unsigned axis)
{
    return axis ? NOC_HEIGHT : NOC_WIDTH;
}

static int resolve_axis(unsigned noc, unsigned axis, unsigned coordinate)
{
    if (coordinate < side(axis))
        return noc ? side(axis) - 1 - coordinate : coordinate;
    if (coordinate < NOC_TRANSLATED_FIRST || coordinate >= NOC_TRANSLATED_FIRST + side(axis))
        return NOC_NOWHERE;
    return NOC_UNTRANSLATED(axis, coordinate);
}

int noc_resolve(unsigned noc, uint32_t node)
{
    int x = resolve_axis(noc, 0, NOC_NODE_X(node)), y = resolve_axis(noc, 1, NOC_NODE_Y(node));
    return x == NOC_NOWHERE || y == NOC_NOWHERE ? NOC_NOWHERE : NOC_NODE(x, y);
}

unsigned noc_translation_entry(unsigned noc, unsigned axis, unsigned coordinate)
{
    int raw = resolve_axis(noc, axis, coordinate);
    if (coordinate < NOC_TRANSLATED_FIRST)
        return coordinate;
    return raw == NOC_NOWHERE ? 0 : noc ? side(axis) - 1 - raw : (unsigned)raw;
}

/* Each axis is translated by itself, and low coordinates stay raw (Coordinates.md). */
#ifndef CRADLE_MODEL_TRANSLATION_H
#define CRADLE_MODEL_TRANSLATION_H

static inline unsigned noc_side(unsigned axis)
{
    return axis ? NOC_HEIGHT : NOC_WIDTH;
}

static inline int noc_resolve_axis(unsigned noc, unsigned axis, unsigned coordinate)
{
    if (coordinate < noc_side(axis))
        return noc ? noc_side(axis) - 1 - coordinate : coordinate;
    if (coordinate < NOC_TRANSLATED_FIRST || coordinate >= NOC_TRANSLATED_FIRST + noc_side(axis))
        return NOC_NOWHERE;
    return NOC_UNTRANSLATED(axis, coordinate);
}

static inline int noc_resolve(unsigned noc, uint32_t node)
{
    int x = noc_resolve_axis(noc, 0, NOC_NODE_X(node)),
        y = noc_resolve_axis(noc, 1, NOC_NODE_Y(node));
    return x == NOC_NOWHERE || y == NOC_NOWHERE ? NOC_NOWHERE : NOC_NODE(x, y);
}

static inline unsigned noc_translation_entry(unsigned noc, unsigned axis, unsigned coordinate)
{
    int raw = noc_resolve_axis(noc, axis, coordinate);
    if (coordinate < NOC_TRANSLATED_FIRST)
        return coordinate;
    return raw == NOC_NOWHERE ? 0 : noc ? noc_side(axis) - 1 - raw : (unsigned)raw;
}

#endif

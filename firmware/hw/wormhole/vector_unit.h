/* What sets this chip's vector unit apart. host/model/sfpu/chip.h says what each means. */
#ifndef CRADLE_HW_WORMHOLE_VECTOR_UNIT_H
#define CRADLE_HW_WORMHOLE_VECTOR_UNIT_H

#define SFPU_HAS_IEEE_SPECIALS 0
#define SFPU_HAS_EXTENSIONS    0
#define SFPU_HAS_INTERLOCK     0
#define SFPU_HAS_LANE_BUGS     1
#define SFPU_CONVERTS_INTEGERS 1

#endif

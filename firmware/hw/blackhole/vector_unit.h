/* What sets this chip's vector unit apart. host/model/sfpu/chip.h says what each means. */
#ifndef CRADLE_HW_BLACKHOLE_VECTOR_UNIT_H
#define CRADLE_HW_BLACKHOLE_VECTOR_UNIT_H

#define SFPU_HAS_IEEE_SPECIALS 1
#define SFPU_HAS_EXTENSIONS    1
#define SFPU_HAS_INTERLOCK     1
#define SFPU_HAS_LANE_BUGS     0
#define SFPU_CONVERTS_INTEGERS 0

#endif

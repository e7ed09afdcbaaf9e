# The vector unit's loops over lanes are written for the vectoriser.
VECTOR_FLAGS := -O3 -funroll-loops -fno-trapping-math -fno-math-errno \
    $(if $(findstring clang,$(CC)),,-fno-tree-loop-distribute-patterns)
$(call objects,$(LANE_SOURCES)): FILE_FLAGS := $(VECTOR_FLAGS)

# So are the coprocessor's loops over a row, which gcc must not unroll first.
ROW_FLAGS := $(VECTOR_FLAGS) $(if $(findstring clang,$(CC)),,--param max-completely-peel-times=8)
ROW_SOURCES := $(wildcard host/model/tensix/fpu/fpu_*.c host/model/tensix/*/*_convert.c)
$(call chip_objects,$(ROW_SOURCES)): FILE_FLAGS := $(ROW_FLAGS)

$(addprefix $(CHIP_BUILD)/tests/model/test_,front_end sync_unit scalar_unit unpackers dst): \
    $(call chip_objects,tests/model/bench.c)

# The vector unit's loops over lanes are written for the vectoriser.
VECTOR_FLAGS := -O3 -funroll-loops -fno-trapping-math -fno-math-errno \
    $(if $(findstring clang,$(CC)),,-fno-tree-loop-distribute-patterns)
$(call objects,$(wildcard host/model/sfpu*.c host/model/mad*.c) host/model/rig.c): \
    FILE_FLAGS := $(VECTOR_FLAGS)

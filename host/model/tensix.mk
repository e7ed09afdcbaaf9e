# The coprocessor's loops over a row are written for the vectoriser, so gcc must not unroll them first.
ROW_FLAGS = $(VECTOR_FLAGS) $(if $(findstring clang,$(CC)),,--param max-completely-peel-times=8)
$(call objects,$(addprefix host/model/,fpu_move.c fpu_pool.c fpu_math.c pack_convert.c \
    unpack_convert.c)): FILE_FLAGS = $(ROW_FLAGS)

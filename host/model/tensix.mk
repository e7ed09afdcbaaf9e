# The coprocessor's loops over rows are written for the vectoriser.
$(call objects,$(addprefix host/model/,fpu_move.c fpu_pool.c fpu_math.c pack_convert.c \
    unpack_convert.c)): FILE_FLAGS = $(VECTOR_FLAGS)

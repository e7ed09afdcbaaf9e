$(call objects,$(call sources,host/eval)): FILE_FLAGS = -fopenmp $(VECTOR_FLAGS)
$(call objects,host/base/expression/evaluate.c): FILE_FLAGS = -O3 -fno-trapping-math -fno-math-errno

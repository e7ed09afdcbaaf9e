$(call objects,$(wildcard host/eval/*.c)): FILE_FLAGS = -fopenmp $(VECTOR_FLAGS)

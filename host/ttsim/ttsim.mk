all: $(B)/lib/cradle/cradle-ttsim
$(B)/lib/cradle/cradle-ttsim: $(call objects,host/ttsim/server.c)
	$(call link)

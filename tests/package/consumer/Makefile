# A code that is built with make, and finds Sumac through pkg-config.
CFLAGS += -std=c99 -pedantic -Wall -Wextra -Werror $(shell pkg-config --cflags sumac)
LDLIBS += $(shell pkg-config --libs sumac)

../build/consumer: plain.c
	mkdir -p $(@D)
	$(CC) $(CFLAGS) $< $(LDLIBS) -o $@

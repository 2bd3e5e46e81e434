# A code that is built with make, and finds Sumac through pkg-config.
package = sumac
standard = c99
ifeq ($(SOURCE),ranks.c)
CC = mpicc
package = sumac-mpi
else ifeq ($(SOURCE),nccl.c)
package = sumac-nccl
# NCCL's header includes CUDA's, which have unnamed unions.
standard = c11
endif
ifeq ($(SOURCE),kernel.cu)
CC = $(NVCC)
package = sumac-cuda
else ifeq ($(suffix $(SOURCE)),.f90)
CC = $(if $(filter ranks.f90,$(SOURCE)),mpifort,$(FC))
package = sumac-fortran
else ifeq ($(SOURCE),plain.cpp)
CC = $(CXX)
CFLAGS += -std=c++20
else
CFLAGS += -std=$(standard) -pedantic -Wall -Wextra -Werror
endif
CFLAGS += $(shell pkg-config --cflags $(package))
LDLIBS += $(shell pkg-config --libs $(package))

../build/consumer: $(SOURCE)
	mkdir -p $(@D)
	$(CC) $(CFLAGS) $< $(LDLIBS) -o $@

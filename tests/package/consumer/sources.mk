# A Fortran code whose compiler is not the one that Sumac was built with. BINDING has that one's ISO_Fortran_binding.h.
package = sumac-fortran-sources

../build/consumer: $(SOURCE) libsumac_module.a
	mkdir -p $(@D)
	$(FC) $^ $(shell pkg-config --libs $(package)) -o $@

libsumac_module.a:
	$(CC) -O2 -I$(BINDING) -c $(shell pkg-config --variable=shim $(package))
	$(FC) -O2 -c $(shell pkg-config --variable=sources $(package))
	ar rcs $@ descriptor.o sumac*.o

include "docs/guides/fortran_1.inc"

// Reads a Fortran descriptor. Its layout and type codes are the compiler's own, so this is built with that one's
// header.
#include <ISO_Fortran_binding.h>
#include <stddef.h>

#include "view.h"

/// No `switch` would do, since several of the codes may be equal.
static int32_t category_of(const CFI_cdesc_t* array) {
    const CFI_type_t type = array->type;
    const CFI_type_t integers[] = {CFI_type_int8_t,  CFI_type_int16_t,     CFI_type_int32_t,
                                   CFI_type_int64_t, CFI_type_signed_char, CFI_type_short,
                                   CFI_type_int,     CFI_type_long,        CFI_type_long_long};
    for (size_t k = 0; k < sizeof integers / sizeof *integers; ++k) {
        if (type == integers[k]) return SUMAC_FORTRAN_INTEGER;
    }
    if (type == CFI_type_float || type == CFI_type_double) return SUMAC_FORTRAN_REAL;
    if (type == CFI_type_float_Complex || type == CFI_type_double_Complex) return SUMAC_FORTRAN_COMPLEX;
    return type == CFI_type_struct ? SUMAC_FORTRAN_DERIVED : SUMAC_FORTRAN_OTHER;
}

/// The standard has a code for only one kind of logical, so the module passes a default `logical` to compare with.
sumac_fortran_view sumac_fortran_describe(const CFI_cdesc_t* array, const CFI_cdesc_t* logical) {
    sumac_fortran_view view = {array->base_addr, (int64_t)array->elem_len, category_of(array), array->rank, {0}, {0}};
    if (array->type == logical->type || array->type == CFI_type_Bool) view.category = SUMAC_FORTRAN_LOGICAL;
    for (int k = 0; k < array->rank && k < SUMAC_FORTRAN_MOST_DIMENSIONS; ++k) {
        view.extents[k] = array->dim[k].extent;
        view.strides[k] = array->dim[k].sm;
    }
    return view;
}

! The last arguments of every call that sums.
type(sumac_reducer), intent(in), optional :: reducer
integer, intent(in), optional :: accuracy
include "status.inc"

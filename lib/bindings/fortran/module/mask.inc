! The last arguments of every call that takes a mask.
type(*), intent(in), optional, target :: mask(..)
include "options.inc"

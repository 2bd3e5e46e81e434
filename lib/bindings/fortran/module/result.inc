! Where a subroutine's results go. It needs one of the two.
type(*), intent(inout), optional, target :: result(..)
type(sumac_future), intent(inout), optional, target :: future

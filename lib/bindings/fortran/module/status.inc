! The last arguments of every call that can fail.
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg

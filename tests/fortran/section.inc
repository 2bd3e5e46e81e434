! The part of `draw` that is the same for every type.
integer, intent(in) :: n(3)
integer :: whole(3), lower(3), upper(3), step(3)
type(c_ptr) :: address
call draw_parent(n, storage_size(parent) / 8, address, whole, lower, upper, step)
call c_f_pointer(address, parent, whole)
x => parent(lower(1):upper(1):step(1), lower(2):upper(2):step(2), lower(3):upper(3):step(3))

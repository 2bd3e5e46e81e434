!> Labels the clusters of a lattice of rank 1 to 4, and measures them. These calls stay on their rank.
module sumac_labels
  use, intrinsic :: iso_c_binding, only: c_bool, c_double, c_int32_t, c_int64_t
  use sumac_calls, only: reduce, sumac_future, sumac_reducer, view, view_if
  implicit none (type, external)
  private
  public :: sumac_cluster_shapes, sumac_cluster_sums, sumac_label

  integer, parameter, public :: sumac_join_nonzero = 0, sumac_join_same_value = 1, sumac_join_bonds = 2
  integer, parameter, public :: sumac_connectivity_faces = 0, sumac_connectivity_full = 1

  !> What labeling finds. In this type and the next, a list has an element for each dimension, and the rest are unused.
  type, bind(C), public :: sumac_census
    integer(c_int64_t) :: count             !< Of the clusters.
    integer(c_int64_t) :: set_sites         !< Those that are not background.
    integer(c_int64_t) :: largest           !< The sites of the largest cluster.
    integer(c_int64_t) :: sum_size_squared  !< Over all clusters.
    logical(c_bool) :: spans(4)             !< Whether the dimension is open, and one cluster reaches both of its ends.
    logical(c_bool) :: wraps(4)             !< Whether it is periodic, and a cluster winds round it.
  end type sumac_census

  !> Its indices count from 1. Along a periodic dimension its box may reach past the last index.
  type, bind(C), public :: sumac_cluster
    integer(c_int64_t) :: size
    integer(c_int32_t) :: lower(4), upper(4)
    real(c_double) :: centroid(4)
  end type sumac_cluster

contains

  !> Gives each site the number of its cluster, in the array element order of their first sites, and the background 0.
  !> `result` is an integer for the number of clusters, or a `sumac_census`.
  subroutine sumac_label(sites, labels, result, join, connectivity, periodic, structure, reducer, stat, errmsg, future)
    type(*), intent(in), target :: sites(..)
    type(*), intent(inout), target :: labels(..)
    integer, intent(in), optional, target :: join, connectivity
    logical, intent(in), optional, target :: periodic(..), structure(..)
    include "result.inc"
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    call reduce("label", [view(sites), view(labels), view_if(join), view_if(connectivity), view_if(periodic), &
                view_if(structure)], result, future, reducer, stat=stat, errmsg=errmsg)
  end subroutine sumac_label

  !> `result(k)` is the `sumac_cluster` of the sites whose label is `k`. A future needs the `count` of results.
  subroutine sumac_cluster_shapes(labels, result, periodic, count, reducer, stat, errmsg, future)
    type(*), intent(in), target :: labels(..)
    logical, intent(in), optional, target :: periodic(..)
    integer, intent(in), optional, target :: count
    include "result.inc"
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    call reduce("cluster_shapes", [view(labels), view_if(periodic), view_if(count)], result, future, reducer, &
                stat=stat, errmsg=errmsg)
  end subroutine sumac_cluster_shapes

  !> `result(k)` is the exact sum of `field` over them.
  subroutine sumac_cluster_sums(labels, field, result, count, reducer, stat, errmsg, future)
    type(*), intent(in), target :: labels(..), field(..)
    integer, intent(in), optional, target :: count
    include "result.inc"
    type(sumac_reducer), intent(in), optional :: reducer
    include "status.inc"
    call reduce("cluster_sums", [view(labels), view(field), view_if(count)], result, future, reducer, stat=stat, &
                errmsg=errmsg)
  end subroutine sumac_cluster_sums

end module sumac_labels

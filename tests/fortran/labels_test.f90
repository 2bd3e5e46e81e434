!> Labels random sections, against a flood fill in Fortran's order.
module labels_test
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use harness
  use sumac
  implicit none (type, external)
  private
  public :: test_labels

contains

  subroutine test_labels(first, last)
    integer, intent(in) :: first, last
    integer :: trial
    do trial = first, last
      call new_trial(trial)
      call label_a_section(mod(trial, 5))
    end do
    call label_a_ring()
  end subroutine test_labels

  subroutine label_a_section(rule)
    integer, intent(in) :: rule
    integer, pointer :: sites(:, :, :), labels(:, :, :)
    logical, pointer :: set(:, :, :)
    logical :: periodic(3), structure(-1:1, -1:1, -1:1)
    integer :: n(3), found, i, j, k, join
    n = draw_shape()
    call draw(sites, n)
    call draw(set, n)
    call draw(labels, n)
    do k = 1, 3
      periodic(k) = below(2) == 0
    end do
    structure = reshape([(((abs(i) + abs(j) + abs(k) == 1, i=-1, 1), j=-1, 1), k=-1, 1)], [3, 3, 3])
    join = sumac_join_nonzero
    select case (rule)
    case (0)
      set = sites < 350
      sites = merge(1, 0, set)
      call sumac_label(set, labels, found, periodic=periodic, reducer=on)
    case (1)
      sites = merge(sites, 0, sites < 120)
      structure = .true.
      call sumac_label(sites, labels, found, connectivity=sumac_connectivity_full, periodic=periodic, reducer=on)
    case (2)
      sites = merge(sites, 0, sites < 300)
      structure(1, -1, 0) = .true.
      structure(-1, 1, 0) = .true.
      call sumac_label(sites, labels, found, periodic=periodic, structure=structure, reducer=on)
    case default
      join = merge(sumac_join_same_value, sumac_join_bonds, rule == 3)
      sites = merge(mod(sites, 3), iand(sites, sites / 8), rule == 3)
      call sumac_label(sites, labels, found, join, periodic=periodic, reducer=on)
    end select
    call check(all(labels == flooded(sites, join, structure, periodic)), "labels are those of a flood fill")
    call check(found == max(0, maxval(labels)), "their count")
    call check(gaps_are_intact(), "nothing round the labels is written")
    call measure(labels, found)
  end subroutine label_a_section

  subroutine measure(labels, found)
    integer, intent(in), target :: labels(:, :, :)
    integer, intent(in) :: found
    real(real64), pointer :: field(:, :, :)
    type(sumac_cluster) :: clusters(found)
    real(real64) :: totals(found)
    integer :: label, dim, i
    integer, allocatable :: profile(:)
    call draw(field, shape(labels))
    call sumac_cluster_shapes(labels, clusters, reducer=on)
    call sumac_cluster_sums(labels, field, totals, reducer=on)
    do label = 1, found, 1 + found / 5
      call check_bits(totals(label), real(sum(real(field, quad), labels == label), real64), "a cluster's sum")
      call check(clusters(label)%size == count(labels == label), "its size")
      do dim = 1, 3
        profile = sum(count(labels == label, merge(2, 3, dim == 3)), merge(2, 1, dim == 1))
        call check(clusters(label)%lower(dim) == findloc(profile > 0, .true., 1) .and. &
                   clusters(label)%upper(dim) == findloc(profile > 0, .true., 1, back=.true.), "its box")
        call check(abs(clusters(label)%centroid(dim) * sum(profile) - sum([(i, i=1, &
                   size(profile))] * profile)) < 1e-6, &
                   "its centroid")
      end do
    end do
  end subroutine measure

  !> A line round the first dimension, and a pair of sites across its edge.
  subroutine label_a_ring()
    logical, pointer :: set(:, :, :)
    integer, pointer :: labels(:, :, :)
    type(sumac_census) :: census
    type(sumac_cluster) :: clusters(2)
    call draw(set, [10, 4, 1])
    call draw(labels, [10, 4, 1])
    set = .false.
    set(:, 1, 1) = .true.
    set([1, 10], 3, 1) = .true.
    call sumac_label(set(:, :, 1), labels(:, :, 1), census, periodic=[.true., .false.], reducer=on)
    call check(all([census%count, census%set_sites, census%largest, census%sum_size_squared] == &
                   [integer(int64) :: 2, 12, 10, 104]), "a census")
    call check(logical(census%wraps(1) .and. .not. any([census%wraps(2), census%spans(:2)])), "in Fortran's order")
    call sumac_cluster_shapes(labels(:, :, 1), clusters, [.true., .false.], reducer=on)
    call check(all([clusters(2)%lower(:2), clusters(2)%upper(:2)] == [10, 3, 11, 3]), "a box across an edge")
    call check_bits(clusters(2)%centroid(1), 10.5_real64, "and its centroid")
    labels(:, 1, 1) = 0
    labels(10, 3, 1) = 0
    call sumac_cluster_shapes(labels(:, :, 1), clusters(:1), reducer=on, stat=status, errmsg=message)
    call check_refusal("the label of site 21 is not from 0 to the count of 1")
  end subroutine label_a_ring

  function flooded(sites, join, structure, periodic) result(labels)
    integer, intent(in) :: sites(:, :, :), join
    logical, intent(in) :: structure(-1:, -1:, -1:), periodic(3)
    integer :: labels(size(sites, 1), size(sites, 2), size(sites, 3))
    integer, allocatable :: stack(:, :)
    integer :: top, found, i, j, k, cell, here(3), way(3), there(3)
    allocate (stack(3, size(sites)))
    labels = 0
    found = 0
    do k = 1, size(sites, 3)
      do j = 1, size(sites, 2)
        do i = 1, size(sites, 1)
          if (labels(i, j, k) /= 0 .or. (sites(i, j, k) == 0 .and. join /= sumac_join_bonds)) cycle
          found = found + 1
          top = 0
          call visit([i, j, k])
          do while (top > 0)
            here = stack(:, top)
            top = top - 1
            do cell = 0, 26
              way = mod(cell / [1, 3, 9], 3) - 1
              there = merge(1 + modulo(here + way - 1, shape(sites)), here + way, periodic)
              if (.not. structure(way(1), way(2), way(3)) .or. any(there < 1 .or. there > shape(sites))) cycle
              if (joins(sites(here(1), here(2), here(3)), sites(there(1), there(2), there(3)))) call visit(there)
            end do
          end do
        end do
      end do
    end do
  contains
    subroutine visit(site)
      integer, intent(in) :: site(3)
      if (labels(site(1), site(2), site(3)) /= 0) return
      labels(site(1), site(2), site(3)) = found
      top = top + 1
      stack(:, top) = site
    end subroutine visit

    logical function joins(mine, theirs)
      integer, intent(in) :: mine, theirs
      joins = theirs /= 0
      if (join == sumac_join_same_value) joins = theirs == mine
      if (join == sumac_join_bonds) joins = btest(merge(mine, theirs, sum(way) > 0), maxloc(abs(way), 1) - 1)
    end function joins
  end function flooded

end module labels_test

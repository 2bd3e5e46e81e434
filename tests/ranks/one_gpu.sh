#!/bin/sh
# Runs one rank of a program whose NCCL ranks share a GPU: `mpirun -n 4 one_gpu.sh PROGRAM ARGUMENTS...`.
# NCCL allows that if each rank claims a host of its own. They then talk through sockets, on loopback alone.
export NCCL_HOSTID="process$$" NCCL_SOCKET_IFNAME=lo NCCL_NET=Socket NCCL_NET_PLUGIN=none NCCL_IB_DISABLE=1 NCCL_RAS_ENABLE=0
exec "$@"

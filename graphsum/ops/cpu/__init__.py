"""The fused back end for CPUs, in Numba."""

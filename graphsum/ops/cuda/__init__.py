"""The fused back end for GPUs, in Triton. Only GPU builds of torch bring that, so it is imported on first use."""

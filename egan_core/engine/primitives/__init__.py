"""Differentiable operations with hand-written gradients, on numba or torch kernels."""

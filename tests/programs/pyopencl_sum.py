"""A Python program of the corpus: a thousand small kernels and a reduction."""

import numpy
import pyopencl
import pyopencl.array

queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
numbers = pyopencl.array.to_device(queue, numpy.arange(4096, dtype=numpy.float32))
for _ in range(1000):
    numbers = numbers + 1
print(pyopencl.array.sum(numbers).get())

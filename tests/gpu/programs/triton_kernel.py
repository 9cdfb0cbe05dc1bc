"""A Triton kernel on PyTorch's tensors."""

import torch
import triton
import triton.language as tl

COUNT = 10_000


@triton.jit
def accumulate(total, values, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    result = tl.load(total + at, mask=inside) + tl.load(values + at, mask=inside)
    tl.store(total + at, result, mask=inside)


values = torch.arange(COUNT, device="cuda")
total = torch.zeros_like(values)
for _ in range(100):
    accumulate[(triton.cdiv(COUNT, 256),)](total, values, COUNT, BLOCK=256)
print("checksum", total.sum().item())

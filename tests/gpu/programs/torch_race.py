"""Three uses of a tensor that another stream uploads: `faulty` leaves out the wait."""

import sys

import torch

SIDE = 512
side, main = torch.cuda.Stream(), torch.cuda.current_stream()
host = torch.ones(SIDE, SIDE).pin_memory()
w = torch.ones(SIDE, SIDE, device="cuda")


def upload():
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        uploaded = host.to("cuda", non_blocking=True)  # line: copy
    if sys.argv[1] != "faulty":
        main.wait_stream(side)
    return uploaded


# Loading a kernel or setting cuBLAS up may wait for the device, which would cure the race.
w * 2, w.sum(), w @ w  # noqa: B018

x = upload()
doubled = x * 2  # line: product
x = upload()
total = x.sum()  # line: sum
x = upload()
product = x @ w  # line: matmul
torch.cuda.synchronize()
print(doubled[0, 0].item(), total.item(), product[0, 0].item())

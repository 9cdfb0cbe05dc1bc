"""Equal steps of training in NVTX ranges, three of them between the marks of the profiler."""

import sys

import torch

model = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.ReLU(), torch.nn.Linear(64, 4)).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
side, host = torch.cuda.Stream(), torch.ones(32, 64).pin_memory()

for step in range(int(sys.argv[1])):
    if step == 10:
        torch.cuda.profiler.start()
    with torch.cuda.nvtx.range(f"step {step}"):
        with torch.cuda.stream(side):
            batch = host.to("cuda", non_blocking=True)
        torch.cuda.current_stream().wait_stream(side)
        optimizer.zero_grad()
        model(batch).sum().backward()
        optimizer.step()
        torch.cuda.synchronize()
    if step == 12:
        torch.cuda.profiler.stop()
print("done")

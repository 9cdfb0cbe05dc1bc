"""Training that is bound by its launches, about 50 a step. It takes turns: see turns.py."""

import os
import sys
import threading
import time

import torch  # type: ignore[import]

WIDTH, BATCH, LAYERS = 256, 64, 4


def main() -> None:
    *options, request_path, reply_path = sys.argv[1:]
    torch.manual_seed(0)
    layers = []
    for _ in range(LAYERS):
        layers += [torch.nn.Linear(WIDTH, WIDTH), torch.nn.ReLU()]
    model = torch.nn.Sequential(*layers, torch.nn.Linear(WIDTH, 10)).cuda()
    optimizer = torch.optim.Adam(model.parameters())
    batch, labels = torch.randn(BATCH, WIDTH).cuda(), torch.randint(10, (BATCH,)).cuda()

    def train(steps: int) -> int:
        start = time.perf_counter_ns()
        for _ in range(steps):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(batch), labels).backward()
            optimizer.step()
        torch.cuda.synchronize()
        return time.perf_counter_ns() - start

    # The backward pass has a thread of its own.
    threads = [os.getpid()]
    hook = layers[0].weight.register_hook(lambda _: threads.append(threading.get_native_id()))
    train(1)
    hook.remove()
    profiler = None
    if "--profile" in options:
        profiler = torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA])
        profiler.start()
    train(10)

    with open(request_path) as requests, open(reply_path, "w") as replies:
        print(*threads, file=replies, flush=True)
        for request in requests:
            warm, count = map(int, request.split())
            train(warm)
            print(train(count), file=replies, flush=True)
    if profiler:
        # What it takes to stop and to export is not counted against it.
        os._exit(0)


if __name__ == "__main__":
    main()

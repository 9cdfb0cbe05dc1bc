"""Correct PyTorch programs, chosen by name. Each prints a checksum that never varies."""

import hashlib
import sys

import torch
from torch import nn
from torch.nn import functional

STEPS, BATCH, WIDTH = 6, 32, 64


def print_checksum(tensors):
    digest = hashlib.sha256()
    for tensor in tensors:
        digest.update(tensor.detach().cpu().numpy().tobytes())
    print("checksum", digest.hexdigest()[:16])


def perceptron():
    return nn.Sequential(nn.Linear(WIDTH, 128), nn.ReLU(), nn.Linear(128, WIDTH)).cuda()


def train(model, batch):
    parameters = list(model.parameters())
    gradients = torch.autograd.grad(functional.mse_loss(model(batch), batch), parameters)
    with torch.no_grad():
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.sub_(gradient, alpha=0.1)


def eager():
    features = [nn.Conv2d(3, 16, 3, padding=1), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2)]
    features += [nn.Conv2d(16, 16, 3, padding=1), nn.ReLU(), nn.Flatten(), nn.Dropout(0.1)]
    model = nn.Sequential(*features, nn.Linear(16 * 8 * 8, 10)).cuda()
    optimizer = torch.optim.Adam(model.parameters())
    torch.cuda.nvtx.range_push("whole-run")
    for _ in range(STEPS):
        with torch.cuda.nvtx.range("one-step"):
            images, labels = torch.randn(BATCH, 3, 16, 16), torch.randint(10, (BATCH,))
            optimizer.zero_grad()
            loss = functional.cross_entropy(model(images.cuda()), labels.cuda())
            loss.backward()
            optimizer.step()
            loss.item()
    torch.cuda.nvtx.range_pop()
    print_checksum(model.parameters())


def graphs():
    model, batch = perceptron(), torch.randn(BATCH, WIDTH).cuda()
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            train(model, batch)
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        train(model, batch)
    for _ in range(STEPS):
        batch.copy_(torch.randn(BATCH, WIDTH))
        graph.replay()
    print_checksum(model.parameters())


def compiled():
    # Each of these would choose by timing, and so launch what another run does not.
    untuned = ("triton.autotune_pointwise", "shape_padding", "dynamic_scale_rblock")
    model = torch.compile(perceptron(), options=dict.fromkeys(untuned, False))
    for _ in range(STEPS):
        train(model, torch.randn(BATCH, WIDTH).cuda())
    print_checksum(model.parameters())


def prefetcher():
    model, side, main = perceptron(), torch.cuda.Stream(), torch.cuda.current_stream()

    def fetch():
        with torch.cuda.stream(side):
            return torch.randn(BATCH, WIDTH).pin_memory().to("cuda", non_blocking=True)

    upcoming = fetch()
    for _ in range(5 * STEPS):
        main.wait_stream(side)
        batch = upcoming
        batch.record_stream(main)
        upcoming = fetch()
        train(model, batch)
    print_checksum(model.parameters())


def loader():
    model = perceptron()
    data = torch.utils.data.TensorDataset(torch.randn(STEPS * BATCH, WIDTH))
    batches = torch.utils.data.DataLoader(data, BATCH, num_workers=2, pin_memory=True)
    for _ in range(2):
        for (batch,) in batches:
            train(model, batch.to("cuda", non_blocking=True))
    print_checksum(model.parameters())


def growing():
    """Tensors that outgrow what the allocator has, and memory that it gives back in between."""
    model, sums = perceptron(), []
    for step in range(1, STEPS + 1):
        train(model, torch.randn(BATCH, WIDTH).cuda())
        large = torch.full((step * 3_000_000,), step, device="cuda")
        sums.append(large.clone().sum())
        del large
        if step % 2 == 0:
            torch.cuda.empty_cache()
    print_checksum([*model.parameters(), *sums])


def profiled():
    """One kernel, 100 of a second, and 250 of a third, of which the profiler is there for 200."""
    values = torch.full((1024,), 100.0, device="cuda")
    for _ in range(100):
        values.neg_()
    torch.cuda.synchronize()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(200):
            values.add_(1)
        torch.cuda.synchronize()
    for _ in range(50):
        values.add_(1)
    print("the profiler saw", sum("elementwise" in e.name for e in profile.events()), "kernels")
    print("checksum", int(values[0].item()))


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.backends.cudnn.deterministic = True
    globals()[sys.argv[1]]()

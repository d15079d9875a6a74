"""CoalNN's published network in PyTorch, on one core, with the weights of one of our model files.

Usage: cnn_torch.py MODEL RAW, where RAW is from cnn-raw. Prints the largest difference between the
two programs' outputs, and PyTorch's CPU nanoseconds per pair-site.
"""

import re
import sys
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

BLOCKS = [(6, 8, 701), (8, 16, 201), (16, 32, 51), (32, 64, 7), (64, 128, 3)]
TASK_WEIGHTS = 2


def published(dilation):
    layers = [nn.BatchNorm1d(6)]
    for inputs, outputs, width in BLOCKS:
        spacing = dilation if inputs == 6 else 1
        layers += [nn.Conv1d(inputs, outputs, width, dilation=spacing), nn.BatchNorm1d(outputs)]
        layers.append(nn.ReLU())
    return nn.Sequential(*layers, nn.Conv1d(128, 3, 1)).eval()


def load(path):
    text, numbers = Path(path).read_bytes().split(b"\nend\n", 1)
    dilation = int(found[1]) if (found := re.search(rb"dilation (\d+)", text)) else 1
    network = published(dilation)
    values = torch.tensor(np.frombuffer(numbers[:-4], "<f4"))
    count = sum(parameter.numel() for parameter in network.parameters())
    assert count == 125_543
    nn.utils.vector_to_parameters(values[:count], network.parameters())
    running = [buffer for name, buffer in network.named_buffers() if "running" in name]
    nn.utils.vector_to_parameters(values[count + TASK_WEIGHTS :], running)
    return network, 700 * dilation + 258


def nanoseconds(network, inputs, sites):
    """The best of several tries, at the better of two batch sizes."""
    tries = []
    for pairs in [1, 1, 1, 1, 8, 8]:
        batch = inputs.repeat(pairs, 1, 1)
        start = time.process_time()
        network(batch)
        tries.append((time.process_time() - start) / (pairs * sites))
    return 1e9 * min(tries)


@torch.inference_mode()
def main():
    torch.set_num_threads(1)
    network, context = load(sys.argv[1])
    raw = torch.tensor(np.fromfile(sys.argv[2], "<f4"))
    sites = (len(raw) - 6 * context) // 9
    inputs, ours = raw[: -3 * sites].reshape(1, 6, -1), raw[-3 * sites :].reshape(1, 3, -1)
    print((network(inputs) - ours).abs().max().item(), nanoseconds(network, inputs, sites))


if __name__ == "__main__":
    main()

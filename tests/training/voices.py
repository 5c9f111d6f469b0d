"""Trains the networks of `earmark.analysis.speakers.network`. Needs PyTorch, and about 15 minutes of a core.

python -m tests.training.voices resources/voices.npz [--effort 1.0]
"""

import argparse

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from earmark.analysis.features.indexed import MEL_BANDS
from earmark.analysis.speakers.network import DILATIONS, forward, network_input
from tests.benchmarks.programmes import UNHEARD_READERS
from tests.support import CORPUS
from tests.training.scenes import Scenes, load_material


class Network(nn.Module):
    def __init__(self, dilations, width, outputs, sample):
        super().__init__()
        self.dilations = dilations
        self.first = nn.Linear(3 * (MEL_BANDS + 1), width)
        self.blocks = nn.ModuleList(nn.Linear(3 * width, width) for _ in dilations)
        self.wide = nn.Linear(width, 2 * width)
        self.out = nn.Linear(2 * width, outputs)
        # Half whitened, the harmonics' ripple is not drowned by the spectrum's slope.
        rows = network_input(sample)[0].reshape(-1, MEL_BANDS + 1)
        spread, axes = np.linalg.eigh(np.cov(rows.T))
        whiten = axes * (spread + 1) ** -0.3 @ axes.T
        self.mean = torch.tensor(rows.mean(axis=0))
        self.whiten = torch.tensor(whiten / ((rows - rows.mean(axis=0)) @ whiten).std()).float()

    def forward(self, decibels):
        rows = (torch.from_numpy(network_input(decibels)[0]).float() - self.mean) @ self.whiten
        hidden = self.first(torch.cat([rows[:, :-1:2], rows[:, 1::2], rows[:, 2::2]], 2)).relu()
        for block, reach in zip(self.blocks, self.dilations, strict=True):
            padded = functional.pad(hidden, (0, 0, reach, reach))
            around = torch.cat([padded[:, : -2 * reach], hidden, padded[:, 2 * reach :]], 2)
            hidden = hidden + block(around).relu()
        return self.out(self.wide(hidden).relu())

    def exported(self, name):
        """The weights, with the whitening folded into the first layer."""
        state = dict(self.state_dict())
        state["first.weight"] = state["first.weight"] @ torch.block_diag(*[self.whiten] * 3).T
        state["first.bias"] = state["first.bias"] - state["first.weight"] @ self.mean.repeat(3)
        return {f"{name}.{key}": value.numpy().astype(np.float16) for key, value in state.items()}


def orthogonal(matrix):
    """Near enough, by Newton-Schulz steps, as in the Muon optimiser."""
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


def train(network, loss_of_batch, steps):
    matrices = {
        weight: torch.zeros_like(weight)
        for weight in network.parameters()
        if min(weight.shape) > 1 and weight.ndim > 1
    }
    adam = torch.optim.Adam([weight for weight in network.parameters() if weight not in matrices])
    losses = []
    for step in range(steps):
        rate = min(1, (step + 1) / 30, 1.5 * (1 - step / steps))
        adam.param_groups[0]["lr"] = 2e-3 * rate
        network.zero_grad()
        (loss := loss_of_batch()).backward()
        adam.step()
        with torch.no_grad():
            for weight, momentum in matrices.items():
                momentum.lerp_(weight.grad, 0.07)
                weight.mul_(1 - 6e-4 * rate).sub_(
                    orthogonal(weight.grad.lerp(momentum, 0.93)), alpha=0.012 * rate
                )
        losses.append(loss.item())
        if step % 250 == 249:
            print(f"step {step + 1}: loss {np.mean(losses[-250:]):.3f}", flush=True)


def train_voice(name, scenes, steps):
    network = Network(DILATIONS[name], 128, 64, scenes.voice_batch(24)[0])

    def loss():
        decibels, alike = scenes.voice_batch()
        vectors = network(decibels)
        half = vectors.shape[1] // 2
        whole, early, late = (
            functional.normalize(part.sum(dim=1)) for part in (vectors, vectors[:, :half], vectors[:, half:])
        )
        same = torch.arange(len(vectors) // 2)
        total = 0
        for view, scale, share in ((whole, 14, 0.3), (early, 11, 0.1), (late, 11, 0.1)):
            for side in (0, 1):
                cosines = view[side::2] @ whole[1 - side :: 2].T - 0.05 * torch.eye(len(same))
                odds = (scale * cosines).masked_fill(torch.from_numpy(alike), -1e4)
                total += share * functional.cross_entropy(odds, same)
        return total

    train(network, loss, steps)
    # Scaled so that a typical step's vector has unit length.
    with torch.no_grad():
        length = network(scenes.voice_batch(24)[0]).norm(dim=2).mean()
        for weight in network.out.parameters():
            weight /= length
    return network.exported(name)


def train_speech(scenes, steps):
    network = Network(DILATIONS["speech"], 48, 1, scenes.speech_batch(96)[0])

    def loss():
        decibels, speech = scenes.speech_batch()
        truth = torch.from_numpy(speech[:, 1::2]).float()
        return functional.binary_cross_entropy_with_logits(network(decibels)[..., 0], truth)

    train(network, loss, steps)
    return network.exported("speech")


def joined(weights, scenes):
    """With the outputs of both voice networks turned onto 48 main axes, so that they are simply added."""
    weights = {name: value.astype(np.float32) for name, value in weights.items()}
    sums = []
    for _ in range(20):
        for rows in network_input(scenes.voice_batch()[0])[0]:
            stacked = np.hstack([rows[:-1:2], rows[1::2], rows[2::2]])
            sums.append(np.hstack([forward(stacked, weights, name).sum(axis=0) for name in ("voice", "kin")]))
    axes = np.linalg.svd(sums, full_matrices=False)[2][:48] / np.sqrt(2)
    for name, own in zip(("voice", "kin"), np.hsplit(axes, 2), strict=True):
        for part in ("weight", "bias"):
            weights[f"{name}.out.{part}"] = own @ weights[f"{name}.out.{part}"]
    return {name: value.astype(np.float16) for name, value in weights.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out")
    parser.add_argument("--effort", type=float, default=1.0, help="the share of the full training to do")
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(0)
    material = load_material(CORPUS)
    readers = [name for name in material["readers"] if name not in UNHEARD_READERS]
    kin = Scenes(material, readers, 91, rng, kin=True)
    weights = train_voice("voice", Scenes(material, readers, 91, rng), round(3000 * args.effort))
    weights |= train_voice("kin", kin, round(1200 * args.effort))
    weights |= train_speech(Scenes(material, readers, 161, rng), round(2000 * args.effort))
    np.savez_compressed(args.out, **joined(weights, kin))


if __name__ == "__main__":
    main()

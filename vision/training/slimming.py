"""Cuts a trained network down to half its width, keeping as much of what it knows as it can.

Many of a layer's channels are nearly sums of the others. Those go, and each layer that read them
reads the sums instead.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from vision.training.network import Block, DenseNetwork

SLIM_STEM, SLIM_PYRAMID = 32, 32


class Choice(NamedTuple):
    kept: Tensor
    sums: Tensor
    """All channels × kept ones: the best guess at each of the first from the second."""


@torch.no_grad()
def slimmed(wide: DenseNetwork, images: Tensor) -> DenseNetwork:
    """It needs training before use. `images` show which channels matter."""
    slim = DenseNetwork(wide.head.out_channels, SLIM_PYRAMID, pretrained=False, stem=SLIM_STEM)
    parts, seen = dict(wide.named_modules()), _inputs(wide, images)
    names = [name for name, part in parts.items() if isinstance(part, nn.Conv2d)]
    choices = {"pixels": Choice(torch.arange(3), torch.eye(3))}
    choices["maps"] = Choice(torch.arange(wide.head.out_channels), torch.empty(0))
    wiring = _wiring(wide)
    for name in names:
        source = wiring[name][0]
        if source not in choices:
            readers = [other for other in names if wiring[other][0] == source]
            weights = [parts[reader].weight for reader in readers]
            count = slim.get_parameter(f"{name}.weight").shape[1]
            choices[source] = _choose([seen[reader] for reader in readers], weights, count)

    state, kept = {}, torch.empty(0)
    for key, value in wide.state_dict().items():  # Each norm follows its convolution.
        if value.ndim == 4:
            source, target = wiring[key.removesuffix(".weight")]
            kept = choices[target].kept
            value = torch.einsum("oihw,ik->okhw", value, choices[source].sums)
        state[key] = value[kept] if value.ndim else value
    slim.load_state_dict(state)
    return slim


def _wiring(network: DenseNetwork) -> dict[str, tuple[str, str]]:
    """What each convolution reads and writes. Tensors that are added up share a name."""
    wiring, stream = {"body.conv1": ("pixels", "layer1")}, "layer1"
    for name, part in network.named_modules():
        if isinstance(part, Block):
            before, stream = stream, name.split(".")[1]
            wiring[f"{name}.conv1"] = before, name
            wiring[f"{name}.conv2"] = name, stream
            wiring[f"{name}.downsample.0"] = before, stream
    return wiring | {
        "sides.0.0": ("layer1", "fine"),
        "sides.1.0": ("layer2", "middle"),
        "sides.2.0": ("layer3", "middle"),
        "blends.0.0": ("middle", "fine"),
        "blends.1.0": ("fine", "blended"),
        "blends.2.0": ("blended", "last"),
        "head": ("last", "maps"),
    }


def _inputs(network: nn.Module, images: Tensor) -> dict[str, Tensor]:
    """The covariance of the channels that each convolution reads."""
    seen: dict[str, Tensor] = defaultdict(lambda: torch.zeros(()))

    def watch(name: str, part: nn.Module) -> torch.utils.hooks.RemovableHandle:
        def add(_: nn.Module, given: tuple[Tensor]) -> None:
            seen[name] = seen[name] + given[0].transpose(0, 1).flatten(1).cov().double()

        return part.register_forward_pre_hook(add)

    hooks = [watch(*named) for named in network.named_modules() if isinstance(named[1], nn.Conv2d)]
    for batch in images.split(32):
        network.eval()(batch)
    for hook in hooks:
        hook.remove()
    return seen


def _choose(covariances: Sequence[Tensor], readers: Sequence[Tensor], count: int) -> Choice:
    """Greedily, the channels that explain the most of what the readers make of them all."""
    whole = torch.stack([each / each.trace() for each in covariances]).sum(dim=0)
    whole += 1e-7 * torch.eye(len(whole))
    grams = [torch.einsum("oihw,ojhw->ij", weight, weight).double() for weight in readers]
    interest = torch.stack([gram / (gram * whole).sum() for gram in grams]).sum(dim=0)
    rest, kept = whole.clone(), list[int]()
    for _ in range(count):
        gains = (rest @ interest @ rest).diag() / (rest.diag() + 1e-12)
        gains[kept] = -1
        kept.append(best := int(gains.argmax()))
        rest -= torch.outer(rest[best], rest[best]) / rest[best, best]
    sums = torch.linalg.solve(whole[kept][:, kept], whole[kept]).T
    return Choice(torch.tensor(kept), sums.float())

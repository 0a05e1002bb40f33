"""Teaches a slim finder from a wide one: besides the labels, it learns the wide one's features.

Those carry over what the wide one has from ImageNet, also where a real photo has no labels.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from vision.training import objective
from vision.training.loop import Samples
from vision.training.network import DenseNetwork
from vision.training.samples import Sample
from vision.vehicles.finder import HEAT

_LESSONS_KEPT = 3000
_MISTAKE = 0.35


class Answer(NamedTuple):
    maps: Tensor
    guesses: list[Tensor]
    """At the teacher's features."""

    def float(self) -> "Answer":
        return Answer(self.maps, [guess.float() for guess in self.guesses])


class Pupil(nn.Module):
    def __init__(self, slim: DenseNetwork, teacher: DenseNetwork) -> None:
        super().__init__()
        self.slim = slim
        widths = slim.head.in_channels, teacher.head.in_channels
        self.adapters = nn.ModuleList(nn.Conv2d(*widths, 1) for _ in range(2))

    def forward(self, images: Tensor) -> Answer:
        levels = self.slim.pyramid(images)
        guesses = [adapt(level) for adapt, level in zip(self.adapters, levels, strict=True)]
        return Answer(self.slim.read(levels[-1]), guesses)


def loss(answer: Answer, middle: Tensor, fine: Tensor, teacher: Tensor, *targets: Tensor) -> Tensor:
    """Where the `teacher`'s heat is at odds with the labels, its features are not worth having."""
    heat, known = targets[:2]
    mistaken = ((teacher.sigmoid() - heat).abs() * known > _MISTAKE).float()[:, None]
    trusted = 1 - functional.max_pool2d(mistaken, 7, 1, 3)
    misses = (
        ((guess - truth).square() * trusted[..., ::step, ::step]).mean() / truth.float().var()
        for guess, truth, step in zip(answer.guesses, (middle, fine), (2, 1), strict=True)
    )
    return objective.loss(answer.maps, *targets) + 2 * sum(misses)


def lessons(rng: Generator, teacher: DenseNetwork, samples: Samples) -> Iterator[Sample]:
    """Samples with the teacher's features. They are dear to make, so each is given twice."""
    stream, waiting = samples(rng), []
    while True:
        batch = list(islice(stream, 16))
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
            levels = teacher.pyramid(torch.from_numpy(np.stack([image for image, *_ in batch])))
            logits = teacher.read(levels[-1])[:, HEAT]
        features = (level.half().numpy() for level in (*levels, logits))
        for (image, *targets), *taught in zip(batch, *features, strict=True):
            waiting.append(lesson := (image, *map(np.copy, taught), *targets))
            yield lesson
            if len(waiting) > _LESSONS_KEPT:
                yield waiting.pop(rng.integers(len(waiting)))

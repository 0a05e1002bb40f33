import numpy as np
import pytest
import torch

from vision.training import distilling
from vision.training.network import DenseNetwork
from vision.training.slimming import slimmed


def test_a_network_whose_channels_come_in_equal_pairs_loses_nothing():
    torch.manual_seed(0)
    wide = DenseNetwork(3, pretrained=False).eval()
    for part in wide.modules():
        if isinstance(part, torch.nn.Conv2d) and part is not wide.head:
            part.weight.data[1::2] = part.weight.data[::2]
    images = torch.from_numpy(np.random.default_rng(0).integers(0, 256, (36, 96, 96, 3), np.uint8))
    slim = slimmed(wide, images[:32]).eval()
    assert slim.body.widths == [32, 64, 128]
    with torch.no_grad():
        before, after = wide(images[32:]).numpy(), slim(images[32:]).numpy()
    assert after == pytest.approx(before, abs=0.02 * float(before.std()))


def test_a_pupil_does_not_imitate_where_its_teacher_is_wrong():
    torch.manual_seed(0)
    taught = torch.randn(1, 48, 4, 4), torch.randn(1, 48, 8, 8)
    blank = torch.zeros(1, 8, 8)
    targets = blank, blank + 1, torch.zeros(1, 6, 8, 8), blank, blank.long(), blank

    def cost_of_differing(teacher_logit):
        answers = (
            distilling.Answer(torch.zeros(1, 11, 8, 8), [level + off for level in taught])
            for off in (0, 1)
        )
        same, other = (
            distilling.loss(a, *taught, blank + teacher_logit, *targets) for a in answers
        )
        return float(other - same)

    assert cost_of_differing(-5) > 1
    assert cost_of_differing(5) == 0

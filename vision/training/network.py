"""The body that the dense models share: ResNet-18 down to stride 16, and a pyramid back up to 4."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

PRETRAINED = "timm/resnet18.a1_in1k"


class Block(nn.Module):
    """Its parts are named as in the published weights."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.downsample = (
            convolution(inputs, outputs, 1, stride)[:2] if stride > 1 else nn.Identity()
        )

    def forward(self, x: Tensor) -> Tensor:
        change = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu()))
        return (change + self.downsample(x)).relu()


class ResNet(nn.Module):
    """The first stages of ResNet-18. Takes N × H × W × 3 bytes as OpenCV holds them."""

    def __init__(self, stages: int = 3, pretrained: bool = True, stem: int = 64) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, stem, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(stem)
        self.widths = [stem * 2**stage for stage in range(stages)]
        for number, width in enumerate(self.widths, 1):
            first = Block(stem, stem) if number == 1 else Block(width // 2, width, 2)
            self.add_module(f"layer{number}", nn.Sequential(first, Block(width, width)))
        if pretrained:
            self._load_imagenet()

    def forward(self, images: Tensor) -> list[Tensor]:
        """The output of each stage, at strides 4, 8, 16 and so on."""
        x = images.permute(0, 3, 1, 2).float()
        x = functional.max_pool2d(self.bn1(self.conv1(x)).relu(), 3, 2, 1)
        return [x := self.get_submodule(f"layer{n + 1}")(x) for n in range(len(self.widths))]

    def _load_imagenet(self) -> None:
        weights = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
        # Fold ImageNet's RGB order and normalisation into the stem, so that raw bytes go in.
        mean, spread = torch.tensor([[123.7, 116.3, 103.5], [58.4, 57.1, 57.4]])[..., None, None]
        stem = weights["conv1.weight"] / spread
        weights["bn1.running_mean"] += (stem * mean).sum(dim=(1, 2, 3))
        # The norm that follows undoes any gain. This one keeps the stem at a size that Adam suits.
        weights["conv1.weight"] = stem.flip(1) * 58
        weights["bn1.running_mean"] *= 58
        weights["bn1.running_var"] *= 58**2
        self.load_state_dict({name: weights[name] for name in self.state_dict()})


class DenseNetwork(nn.Module):
    """Gives N × `outputs` × H/4 × W/4 raw values. H and W must be multiples of 16."""

    def __init__(
        self, outputs: int, width: int = 48, pretrained: bool = True, stem: int = 64
    ) -> None:
        super().__init__()
        self.body = ResNet(3, pretrained, stem)
        self.sides = nn.ModuleList(convolution(inputs, width, 1) for inputs in self.body.widths)
        self.blends = nn.ModuleList(convolution(width, width, 3) for _ in range(3))
        self.head = nn.Conv2d(width, outputs, 1)
        nn.init.normal_(self.head.weight, std=0.01)

    def forward(self, images: Tensor) -> Tensor:
        return self.read(self.pyramid(images)[-1])

    def pyramid(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Its features at strides 8 and 4."""
        fine, middle, coarse = (s(x) for s, x in zip(self.sides, self.body(images), strict=True))
        middle = self.blends[0](middle + functional.interpolate(coarse, scale_factor=2))
        fine = self.blends[1](fine + functional.interpolate(middle, scale_factor=2))
        return middle, self.blends[2](fine)

    def read(self, fine: Tensor) -> Tensor:
        with torch.autocast(fine.device.type, enabled=False):  # Sizes need more than 8 bits.
            return self.head(fine.float())


def convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU())

"""The paper's classifier: a LeNet whose first layer takes any number of bands."""

import torch.nn.functional as F
from torch import Tensor, nn

from spdda_engine.model.classifier import PATCH, Classifier
from spdda_engine.model.layers import bands_first

FILTERS, CHANNELS, WIDTH, PROJECTION = 64, 128, 512, 128


class LeNet(Classifier):
    def __init__(self, bands: int, classes: int) -> None:
        super().__init__(WIDTH, classes, PROJECTION)
        self.first = nn.Conv2d(bands, FILTERS, 3)
        nn.init.uniform_(self.first.weight, -1 / 3, 1 / 3)  # as for one band: the responses are averaged, not summed
        nn.init.zeros_(self.first.bias)  # type: ignore[arg-type]
        self.second = nn.Conv2d(FILTERS, CHANNELS, 3)
        self.third = nn.Conv2d(CHANNELS, WIDTH, 2)
        self.fourth = nn.Conv2d(WIDTH, WIDTH, 1)

    def embed(self, patches: Tensor, channels: Tensor | int) -> Tensor:
        return self._trunk(patches, channels, stride=2).flatten(1)

    def probabilities(self, tiles: Tensor) -> Tensor:
        hidden = self._trunk(tiles, tiles.shape[-1], stride=2 if tiles.shape[1:3] == (PATCH, PATCH) else 1)
        return F.conv2d(hidden, self.classes.weight[..., None, None], self.classes.bias).softmax(dim=1)

    def _trunk(self, images: Tensor, channels: Tensor | int, stride: int) -> Tensor:
        """With a stride of 1 in the first pooling, the later layers are dilated instead, and see the same pixels."""
        gap = 2 // stride
        hidden = F.conv2d(bands_first(images), self.first.weight / channels, self.first.bias)
        hidden = F.max_pool2d(hidden, 3, stride).relu()
        hidden = F.conv2d(hidden, self.second.weight, self.second.bias, dilation=gap)
        hidden = F.max_pool2d(hidden, 2, 1, dilation=gap).relu()
        hidden = F.conv2d(hidden, self.third.weight, self.third.bias, dilation=gap).relu_()
        return F.conv2d(hidden, self.fourth.weight, self.fourth.bias, dilation=gap).relu_()

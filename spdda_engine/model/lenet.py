"""The paper's classifier: a LeNet whose first layer takes any number of bands."""

import torch.nn.functional as F
from torch import Tensor, nn

from spdda_engine.devices import computing_in, fast_type
from spdda_engine.model.classifier import PATCH, Classifier
from spdda_engine.model.layers import bands_first, bands_last

FILTERS, CHANNELS, WIDTH, PROJECTION = 64, 128, 512, 128
CLOSE_CALL = 0.02  # of a pixel's largest score: several times what bfloat16 rounds away


class LeNet(Classifier):
    def __init__(self, bands: int, classes: int) -> None:
        super().__init__(WIDTH, classes, PROJECTION)
        self.first = nn.Conv2d(bands, FILTERS, 3)
        nn.init.uniform_(self.first.weight, -1 / 3, 1 / 3)  # as for one band: the responses are averaged, not summed
        nn.init.zeros_(self.first.bias)  # type: ignore[arg-type]
        self.second = nn.Conv2d(FILTERS, CHANNELS, 3)
        self.dense = nn.Sequential(
            nn.Linear(4 * CHANNELS, WIDTH), nn.ReLU(inplace=True), nn.Linear(WIDTH, WIDTH), nn.ReLU(inplace=True)
        )

    def embed(self, patches: Tensor, channels: Tensor | int) -> Tensor:
        hidden: Tensor = self.dense(self._features(patches, channels, stride=2).flatten(1))
        return hidden

    def probabilities(self, tiles: Tensor) -> Tensor:
        """The dense layers are most of the work. They run in bfloat16, and again in float32 for close calls."""
        features = self._features(tiles, tiles.shape[-1], stride=2 if tiles.shape[1:3] == (PATCH, PATCH) else 1)
        dtype = fast_type(tiles.device)
        with computing_in(dtype, tiles.device):
            scores: Tensor = self.classes(self.dense(features.to(dtype).flatten(3))).float()
        if dtype != features.dtype:
            best, second = scores.topk(2).values.unbind(dim=-1)
            close = best - second < CLOSE_CALL * scores.abs().amax(dim=-1)
            scores[close] = self.classes(self.dense(features[close].flatten(1)))
        return bands_first(scores).softmax(dim=1)

    def _features(self, images: Tensor, channels: Tensor | int, stride: int) -> Tensor:
        """Images × rows × columns × 2 × 2 × channels: what the convolutions leave of each pixel's patch.

        With a stride of 1 in the first pooling, the later layers are dilated instead, and see the same pixels.
        """
        gap = 2 // stride
        hidden = F.conv2d(bands_first(images), self.first.weight / channels, self.first.bias)
        hidden = F.max_pool2d(hidden, 3, stride).relu()
        hidden = F.conv2d(hidden, self.second.weight, self.second.bias, dilation=gap)
        hidden = bands_last(F.max_pool2d(hidden, 2, 1, dilation=gap).relu())
        return hidden.unfold(1, gap + 1, 1).unfold(2, gap + 1, 1)[..., ::gap, ::gap].movedim(3, -1)

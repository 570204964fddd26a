"""Building blocks. Images are batch × rows × columns × bands, the order in which convolutions run fastest."""

from torch import Tensor, nn


def bands_first(images: Tensor) -> Tensor:
    """A view in the axis order of torch's convolutions."""
    return images.permute(0, 3, 1, 2)


def bands_last(images: Tensor) -> Tensor:
    return images.permute(0, 2, 3, 1)


def crop(images: Tensor, margin: int) -> Tensor:
    return images[:, margin : images.shape[1] - margin, margin : images.shape[2] - margin]


def per_patch(patches: Tensor, matrices: Tensor) -> Tensor:
    """Multiply every spectrum of a patch by that patch's matrix, of outputs × bands."""
    return (patches.flatten(1, 2) @ matrices.mT).view(*patches.shape[:3], -1)


class Conv(nn.Conv2d):
    """A convolution that keeps the image's size."""

    def __init__(self, inputs: int, outputs: int, kernel: int, groups: int = 1) -> None:
        super().__init__(inputs, outputs, kernel, padding=kernel // 2, groups=groups)

    def forward(self, images: Tensor) -> Tensor:
        return bands_last(super().forward(bands_first(images)))


class Residual(nn.Module):
    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        self.first, self.second = Conv(width, width, kernel), Conv(width, width, kernel)

    def forward(self, images: Tensor) -> Tensor:
        result: Tensor = self.second(self.first(images).relu()) + images
        return result

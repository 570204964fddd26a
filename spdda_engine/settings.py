"""What the user can set for a training. One record drives the form and the flags, and is saved with the model."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from spdda_engine.errors import SpddaError

RecipeName = Literal["default", "paper", "plain"]
DeviceName = Literal["auto", "cpu", "cuda", "mps"]
Schedule = Literal["adaptive", "fixed", "halfway", "threshold"]


class Settings(BaseModel):
    """None leaves a value to the recipe."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    recipe: RecipeName = Field(
        default="default",
        title="Recipe",
        description="default: SPDDA, tuned for new scenes. paper: as published, which takes hours on a CPU. "
        "plain: default without the generator.",
    )
    device: DeviceName = Field(
        default="auto", title="Device", description="auto is CUDA where there is one, else the CPU."
    )
    steps: int | None = Field(
        default=None, ge=1, le=10**7, title="Steps", description="Batches to train on. The labels decide if unset."
    )
    epochs: int | None = Field(
        default=None, ge=1, le=10**5, title="Epochs", description="Passes over the labels, in place of steps."
    )
    batch_size: int | None = Field(default=None, ge=2, le=4096, title="Batch size", description="Patches in each step.")
    learning_rate: float | None = Field(default=None, gt=0, title="Learning rate", description="Adam's highest rate.")
    seed: int = Field(default=0, ge=0, lt=2**31, title="Seed", description="The same seed repeats a CPU run exactly.")
    casm: bool = Field(
        default=True, title="CASM", description="Give each band its own mixing kernel. Off: one fixed Gaussian kernel."
    )
    spatial_fidelity: bool = Field(
        default=True,
        title="Spatial fidelity",
        description="L_SF: augmented patches keep the source's spatial structure.",
    )
    spectral_continuity: bool = Field(
        default=True, title="Spectral continuity", description="L_SC: neighbouring augmented bands stay alike."
    )
    schedule: Schedule = Field(
        default="adaptive",
        title="λ schedule",
        description="How L_SC is weighted. adaptive: the paper's Eq. 7. fixed: the fixed λ. halfway: 0.1, then 2 from "
        "the middle of training. threshold: 0.1, then 2 once L_SF has fallen to 0.08.",
    )
    fixed_lambda: float = Field(default=1.0, ge=0, title="Fixed λ", description="λ under the fixed schedule.")
    generator_ce_weight: float = Field(
        default=1.0,
        ge=0,
        title="Class loss weight",
        description="Multiplies the classifier's loss in the generator's.",
    )

    def flags(self) -> list[str]:
        """The options of `spdda train` that give these settings."""
        flags = []
        for name, value in self.model_dump(exclude_defaults=True).items():
            option = name.replace("_", "-")
            flags += [f"--no-{option}"] if value is False else [f"--{option}", str(value)]
        return flags

    @classmethod
    def from_user(cls, values: Mapping[str, object]) -> "Settings":
        """Takes the values that are settings and are not None."""
        try:
            settings = cls.model_validate({k: v for k, v in values.items() if k in cls.model_fields and v is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            title = cls.model_fields[str(fault["loc"][0])].title
            raise SpddaError(f"{title} cannot be {fault['input']}. {fault['msg']}.") from error
        if settings.steps and settings.epochs:
            raise SpddaError("Steps and epochs both set the length of a training. Give only one of them.")
        return settings

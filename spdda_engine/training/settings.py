"""What the user can set for a training. One record drives the form and the flags, and is saved with the model."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

RecipeName = Literal["default", "paper", "plain"]
DeviceName = Literal["auto", "cpu", "cuda", "mps"]
Schedule = Literal["adaptive", "fixed", "halfway", "threshold"]


class Settings(BaseModel):
    """None leaves a value to the recipe."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    recipe: RecipeName = Field(
        "default",
        title="Recipe",
        description="default: SPDDA, tuned for new scenes. paper: as published, which takes hours on a CPU. "
        "plain: default without the generator.",
    )
    device: DeviceName = Field("auto", title="Device", description="auto is CUDA where there is one, else the CPU.")
    steps: int | None = Field(None, ge=1, title="Steps", description="Batches to train on. The labels decide if unset.")
    epochs: int | None = Field(None, ge=1, title="Epochs", description="Passes over the labels, in place of steps.")
    batch_size: int | None = Field(None, ge=2, le=65536, title="Batch size", description="Patches in each step.")
    learning_rate: float | None = Field(None, gt=0, title="Learning rate", description="Adam's highest rate.")
    seed: int = Field(0, ge=0, lt=2**31, title="Seed", description="The same seed repeats a CPU run exactly.")
    casm: bool = Field(
        True, title="CASM", description="Give each band its own mixing kernel. Off: one fixed Gaussian kernel."
    )
    spatial_fidelity: bool = Field(
        True, title="Spatial fidelity", description="L_SF: augmented patches keep the source's spatial structure."
    )
    spectral_continuity: bool = Field(
        True, title="Spectral continuity", description="L_SC: neighbouring augmented bands stay alike."
    )
    schedule: Schedule = Field(
        "adaptive",
        title="λ schedule",
        description="How L_SC is weighted. adaptive: the paper's Eq. 7. fixed: the fixed λ. halfway: 0.1, then 2 from "
        "the middle of training. threshold: 0.1, then 2 once L_SF has fallen to 0.08.",
    )
    fixed_lambda: float = Field(1.0, ge=0, title="Fixed λ", description="λ under the fixed schedule.")
    generator_ce_weight: float = Field(
        1.0, ge=0, title="Class loss weight", description="The weight of the classifier's loss in the generator's."
    )

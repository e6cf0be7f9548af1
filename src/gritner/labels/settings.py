"""The settings for choosing what to check."""

from dataclasses import dataclass
from typing import Annotated

from gritner.errors import GritnerError, check_positive, option
from gritner.options import Help
from gritner.settings import Encoder, Seed


@dataclass(frozen=True)
class ChoiceSettings:
    useful: Annotated[bool, Help("Pick the sentences that will teach most, among some random ones.")] = False
    encoder: Encoder = None

    def __post_init__(self) -> None:
        if self.encoder and not self.useful:
            raise GritnerError(f"{option('encoder')} goes with {option('useful', True)}.")


@dataclass(frozen=True)
class SampleSettings(ChoiceSettings):
    n: Annotated[int, Help("How many sentences.")] = 200
    seed: Seed = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_positive(n=self.n)

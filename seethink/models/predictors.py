"""Reasoners that are asked nothing: they fit on the support items, or follow a rule, and give probabilities."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from seethink.core.errors import UserError, one_line
from seethink.core.items import Example, Item
from seethink.core.schema import PredictorConfig, Strict, validated
from seethink.files import secrets
from seethink.store.trained import Weights

if TYPE_CHECKING:
    from numpy.typing import NDArray

Kind = Literal["captions", "pictures"]
Vectors = Mapping[Kind, Mapping[str, "NDArray[Any]"]]  # for each kind of input in use, by the picture's name


class Predictor(ABC):
    """A reasoner that gives probabilities from vectors of the captions or pictures, with no prompt."""

    benchmark: ClassVar[str]
    Settings: ClassVar[type[Strict]] = Strict  # its own keys under `reasoner`
    reads: ClassVar[tuple[Kind, ...]] = ()  # it needs at least one of these; with none it is blind
    learns: ClassVar[bool] = False
    version: ClassVar[int] = 1  # raise it when saved weights would mean something else

    def __init__(self, config: PredictorConfig) -> None:
        self.settings: Any = validated(self.Settings, secrets.revealed(config.settings), "reasoner")
        self.seed = config.seed
        self.has_shuffled_labels = config.shuffle_labels

    def fit(self, examples: Sequence[Example], vectors: Vectors) -> Weights:
        """Return the weights that are learned from the examples. An example may lack the vectors of one kind."""
        return {}

    @abstractmethod
    def predict(self, items: Sequence[Item], vectors: Vectors, weights: Weights) -> list[dict[str, float]]:
        """Return the probability of each answer, for each item."""


def predictor_module(config: PredictorConfig) -> str:
    return config.predictor.rpartition(".")[0]


def build_predictor(config: PredictorConfig) -> Predictor:
    from hydra.utils import get_class

    try:
        found = get_class(config.predictor)
    except (ImportError, ValueError) as error:
        cause = one_line(error.__cause__ or error)
        raise UserError(f"reasoner.predictor: '{config.predictor}' cannot be imported ({cause}).") from error
    if not issubclass(found, Predictor):
        raise UserError(f"reasoner.predictor: '{config.predictor}' is not a predictor. See `seethink list`.")
    return found(config)

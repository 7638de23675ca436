"""The checked form of an experiment. It is also the content of a run's config.yaml."""

import dataclasses
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from seethink.core import migrations
from seethink.core.errors import UserError, unknown
from seethink.core.messages import Generation
from seethink.files import secrets

FORMAT_VERSION = 1
DEFAULT_BATCH_SIZE = 16  # where batches are not sized by memory
DEFAULT_CONCURRENCY = 8  # calls in flight at first
PICTURE_READERS = ("captioner", "ocr", "picture_encoder")


def as_list(value: Any) -> Any:
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("expected a number, not true or false")
    return value


def _auto_as_none(value: Any) -> Any:
    return None if value == "auto" else value


def _a_pattern(value: str) -> str:
    try:
        re.compile(value)
    except re.error as error:
        raise ValueError(f"expected a regular expression ({error})") from error
    return value


Strings = Annotated[list[str], BeforeValidator(as_list)]
Integer = Annotated[int, BeforeValidator(_not_a_flag)]
Count = Annotated[Integer, Field(ge=1)]
Device = Annotated[str, Field(pattern=r"^(auto|all|cpu|mps|cuda(:\d+)?)$")]
Money = Annotated[float, Field(ge=0)]


class Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )


Checked = TypeVar("Checked", bound=BaseModel)


def validated(model: type[Checked], values: Mapping[str, Any], prefix: str) -> Checked:
    """Return the values as a checked model, or raise a UserError that names the key under `prefix`."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key is the likely cause of whatever else is wrong.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        key = ".".join(filter(None, [prefix, *(step for step in fault["loc"] if isinstance(step, str))]))
        if fault["type"] == "extra_forbidden":
            names = (field.alias or name for name, field in model.model_fields.items())
            raise unknown("key", key, (f"{prefix}.{name}" for name in names)) from error
        if fault["type"] == "missing" or fault["input"] is None:
            raise UserError(f"{key} is not set. Give it a value, as in {key}=...") from error
        raise UserError(f"{key}: {fault['msg'].removeprefix('Value error, ')}; got {fault['input']!r}.") from error


class DatasetConfig(Strict):
    """Further keys are the benchmark's own options."""

    model_config = ConfigDict(extra="allow")

    choice: str
    benchmark: str
    source: Strings = Field(default_factory=list)
    bundled: str | None = None
    repo: str | None = None
    revision: str | None = None
    fingerprint: str | None = None
    languages: Strings = Field(default_factory=list)
    encoding: str | None = None  # of its text files; by default detected

    @property
    def options(self) -> dict[str, Any]:
        return dict(secrets.revealed(self.model_extra or {}))


class SelectionConfig(Strict):
    split: str | None = None
    named: Strings = Field(default_factory=list)
    ids: str | None = None
    encoding: str | None = None  # of that file
    limit: Count | None = None
    seed: Integer = 0

    @property
    def names_items(self) -> bool:
        return bool(self.split or self.named or self.ids)


class _WithBenchmarkKeys(Strict):
    """A section to which a benchmark adds keys of its own. They are read as attributes."""

    model_config = ConfigDict(extra="allow")

    always_listed: ClassVar[dict[str, Any]] = {}

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    @model_validator(mode="before")
    @classmethod
    def _with_listed_keys(cls, values: Any) -> Any:
        return cls.always_listed | values if isinstance(values, dict) else values

    @property
    def options(self) -> dict[str, Any]:
        """The benchmark's keys that are set."""
        extra = self.model_extra or {}
        return {key: value for key, value in extra.items() if value not in (self.always_listed.get(key), [])}


class SubsetConfig(SelectionConfig, _WithBenchmarkKeys):
    """Each further key is a group of the benchmark's items, with the values that select an item."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Strings] = Field(init=False)
    always_listed = migrations.SUBSET_KEYS

    choice: str
    covered: bool = False

    @property
    def filters(self) -> dict[str, list[str]]:
        return self.options


class QuestionsConfig(Strict):
    choice: str
    types: Strings = Field(default_factory=list)


class ModalityConfig(Strict):
    choice: str
    captions: bool = False
    ocr: bool = False
    pictures: Literal["none", "separate", "stacked"] = "none"


class PerturbConfig(Strict):
    """A control: what is done to the pictures of the evaluated items."""

    choice: str
    effect: Literal["absent", "blank", "mismatched", "noise", "blur", "downscale", "padded"]
    amount: Annotated[float, Field(gt=0, le=1)] = 1
    seed: Annotated[Integer, Field(ge=0)] = 0


class TextFileConfig(Strict):
    """A role that files fill in place of a model: the user's, else published ones, else the dataset's own."""

    choice: str
    label: str
    path: Strings = Field(default_factory=list)
    key: str | None = None
    encoding: str | None = None
    base_url: str | None = None
    published: dict[str, Annotated[str, Field(pattern="^([0-9a-f]{40}|[0-9a-f]{64})$")]] = Field(default_factory=dict)

    @property
    def in_dataset(self) -> bool:
        return not self.path and not self.published


class RecordedConfig(Strict):
    """A role that was filled elsewhere, of which only the name is known."""

    choice: Literal["recorded", "ensemble"]
    label: str
    supervised: bool = False  # an ensemble that learned from labels, or has a member that did


class ModelConfig(Strict):
    """A model in a role. Further keys are the back end's own settings."""

    model_config = ConfigDict(extra="allow", serialize_by_alias=True)

    choice: str
    label: str
    target: str = Field(alias="_target_")
    sees_pictures: bool = False
    instruction: str | None = None
    questions: list[str] | None = None  # a captioner asks each of them in place of its instruction
    guide: str | None = None  # a captioner's: what the reasoner is asked first, to say what to look for
    max_new_tokens: Count | None = None
    limit_is_default: bool | None = None  # compose sets it where `max_new_tokens` was `auto` or `short`
    temperature: Annotated[float, Field(ge=0)] | None = None
    top_p: Annotated[float, Field(gt=0, le=1)] | None = None
    top_k: Count | None = None
    repetition_penalty: Annotated[float, Field(gt=0)] | None = None
    seed: Integer | None = None
    stop_after: Annotated[str, AfterValidator(_a_pattern)] | None = None
    attempt: Count = 1
    accept_errors: Annotated[float, Field(ge=0, le=1)] = 0
    price_input: Money | None = None  # for a million tokens
    price_output: Money | None = None
    price_cache_read: Money | None = None
    price_cache_write: Money | None = None
    max_cost: Money | None = None
    served_models: list[str] | None = None  # the ids that a server answered with; score fills it in

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    @property
    def generation(self) -> Generation:
        return Generation(**{field.name: getattr(self, field.name) for field in dataclasses.fields(Generation)})


class JudgeWording(Strict):
    choose: str
    several: str
    mark: str


class JudgeConfig(ModelConfig):
    wording: JudgeWording


class PredictorConfig(Strict):
    """A reasoner that is asked nothing. Further keys are the predictor's own settings."""

    model_config = ConfigDict(extra="allow")

    choice: str
    label: str
    predictor: str
    supervised: bool = False  # compose fills it in
    seed: Annotated[Integer, Field(ge=0, lt=2**32)] = 0
    shuffle_labels: bool = False
    trained: str | None = None
    more_captions: list[TextFileConfig] = Field(default_factory=list)

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class PromptConfig(_WithBenchmarkKeys):
    always_listed = migrations.PROMPT_KEYS

    choice: str
    reasoning: bool = False
    wording: str | None = None
    # A benchmark says which of the rest it takes.
    style: str = "plain"
    decide: Literal["generate", "choice", "likelihood"] = "generate"
    swap: bool = False
    seed: Integer = 0
    run: str | None = None  # an earlier run, from which `k` exemplars are drawn
    k: Count | None = None


class RuntimeConfig(Strict):
    """How the work is done. Nothing here can change a result, so nothing here reruns a stage."""

    batch_size: Annotated[Count | None, BeforeValidator(_auto_as_none)] = None  # None stands for `auto`
    shortcuts: bool = True
    concurrency: Annotated[Count | None, BeforeValidator(_auto_as_none)] = None
    device: Device = "auto"
    max_cost: Money | None = None
    shards: Count = 1
    shard: Annotated[Integer, Field(ge=0)] | None = None
    shard_devices: Annotated[list[Device], BeforeValidator(as_list)] = Field(default_factory=list)


TextSource = ModelConfig | TextFileConfig


class Experiment(Strict):
    """A role that the experiment does not use is None."""

    format_version: int = FORMAT_VERSION
    name: str | None = None
    experiment_id: str | None = None
    earlier_id: str | None = None  # the id under which its folder was first written, with lower limits or older keys
    dataset: DatasetConfig
    subset: SubsetConfig
    support: SelectionConfig
    questions: QuestionsConfig
    modality: ModalityConfig
    perturb: PerturbConfig | None = None
    condition: str | None = None  # set on the extra runs of a diagnosis, which are not the model's score
    captioner: TextSource | RecordedConfig | None = None
    summariser: TextSource | RecordedConfig | None = None
    ocr: TextSource | None = None
    text_encoder: ModelConfig | None = None
    picture_encoder: ModelConfig | None = None
    reasoner: ModelConfig | PredictorConfig | RecordedConfig
    judge: JudgeConfig | None = None
    prompt: PromptConfig
    origin: dict[str, Any] = Field(default_factory=dict)  # where answers that were not asked for here came from
    selection_size: int | None = None  # an import's: how many items a complete file would answer
    inferred: dict[str, str] = Field(default_factory=dict)  # what was guessed of the user's files; score fills it in
    wording: dict[str, str] = Field(default_factory=dict)
    files: dict[str, str] = Field(default_factory=dict)  # the hash of each outside file that is read
    packages: dict[str, str] = Field(default_factory=dict)
    digests: dict[str, str] = Field(default_factory=dict, exclude=True)  # of a run's other files; see runs/integrity.py

    @property
    def text_sources(self) -> dict[str, TextSource]:
        """The roles in use that turn pictures into text."""
        sources = {"captioner": self.captioner, "summariser": self.summariser, "ocr": self.ocr}
        return {role: source for role, source in sources.items() if isinstance(source, TextSource)}

    @property
    def encoders(self) -> dict[Literal["captions", "pictures"], ModelConfig]:
        """A predictor's encoders, by the kind of input that each one reads."""
        kinds = (("captions", self.text_encoder), ("pictures", self.picture_encoder))
        return {kind: encoder for kind, encoder in kinds if encoder}  # type: ignore[misc]

    @property
    def models(self) -> dict[str, ModelConfig]:
        encoders = {encoder.choice: encoder for encoder in self.encoders.values()}
        roles = {**self.text_sources, **encoders, "reasoner": self.reasoner, "judge": self.judge}
        return {role: config for role, config in roles.items() if isinstance(config, ModelConfig)}

    @property
    def reads_pictures(self) -> bool:
        return any(map(self.shows_pictures_to, self.models))

    @property
    def withholds_pictures(self) -> bool:
        return self.perturb is not None and self.perturb.effect == "absent"

    def shows_pictures_to(self, role: str) -> bool:
        """Return whether the model in a role is shown the pictures themselves."""
        if self.withholds_pictures:
            return False
        return self.modality.pictures != "none" if role == "reasoner" else role in PICTURE_READERS

    @property
    def text_files(self) -> dict[str, TextFileConfig]:
        return {role: source for role, source in self.text_sources.items() if isinstance(source, TextFileConfig)}

    @property
    def history_file(self) -> str | None:
        return f"{self.prompt.run}/predictions.jsonl" if self.prompt.run else None

    @property
    def filters(self) -> dict[str, list[str]]:
        return self.subset.filters | ({"type": self.questions.types} if self.questions.types else {})

    def file_digests(self, *paths: str | None) -> dict[str, str]:
        return {path: self.files[path] for path in paths if path}

    def text_digests(self, source: TextSource) -> dict[str, str | None]:
        """Return the hashes of the files that a role reads, where its settings do not already hold them."""
        if not isinstance(source, TextFileConfig):
            return {}
        return {"dataset": self.dataset.fingerprint} if source.in_dataset else dict(self.file_digests(*source.path))

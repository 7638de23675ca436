"""The methods paragraph of a paper, written from the records of its runs.

Every setting that a run recorded is stated, unless it is unset, at its default, or listed here as changing no result.
So a setting that is added later cannot be forgotten.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

from seethink.analysis.display import counted, listed
from seethink.analysis.grid import items_name
from seethink.analysis.settings import INCIDENTAL_ROLE_KEYS, INCIDENTAL_SECTIONS, ORIGIN_OF_THE_DATA
from seethink.benchmarks.protocol import REFERENCE, find_benchmark, scorer
from seethink.core.keys import flattened
from seethink.core.schema import Experiment, PromptConfig
from seethink.runs.aggregates import AGGREGATES, MEAN, score_text
from seethink.runs.folder import Run
from seethink.runs.names import dataset_name

Section = Mapping[str, Any]

_HASH_DIGITS = 12
_SAMPLING = ("temperature", "top_p", "top_k", "seed")
# The keys that have a sentence of their own or change no result: of a model, of the dataset and of the whole config.
_MODEL_KEYS = (
    *INCIDENTAL_ROLE_KEYS,
    *_SAMPLING,
    *("choice", "label", "_target_", "model", "sees_pictures", "base_url", "served_models", "max_new_tokens"),
    *("instruction", "questions", "guide", "wording", "token_limit_key", "function", "function_code", "attempt"),
)
_DATASET_KEYS = (
    *ORIGIN_OF_THE_DATA,
    *("benchmark", "fingerprint", "languages", "aggregate", "metric", "breakdowns", "id_pattern", "empty"),
)
# In a preset these only say how its files are laid out.
_LAYOUT_KEYS = (
    *("columns", "options_in", "question_in", "answer_in"),
    *("answer_is", "answer_names", "picture_tags", "categories", "group_by"),
)
_SECTIONS = (
    *INCIDENTAL_SECTIONS,
    *("origin", "dataset", "support", "modality", "prompt", "wording", "reasoner", "judge"),
    *("captioner", "summariser", "ocr", "text_encoder", "picture_encoder"),
)
_FAILURES = {
    "unparsed": "had no readable answer",
    "refused": "got a refusal",
    "truncated": "had a reply that was cut off",
    "error": "got no reply",
    "missing": "had no recorded reply",
}
_DECISIONS = {
    "choice": "For single-choice questions the answer was the option with the highest log-probability.",
    "likelihood": "The answer was the order of captions with the higher log-likelihood.",
}


@dataclass(frozen=True, repr=False)
class Methods:
    """A methods paragraph, with the first run's prompt templates and first prompt, and each benchmark's BibTeX."""

    paragraph: str
    wording: dict[str, str]
    example_prompt: str
    bibtex: str

    def __repr__(self) -> str:
        example = self.example_prompt and f"The first item's prompt:\n\n{self.example_prompt}"
        return "\n\n".join(filter(None, (self.paragraph, example, self.bibtex)))


def _stated(section: Section, skipped: Collection[str] = (), defaults: Section | None = None) -> list[str]:
    """Return `key value` for each of a section's settings that is not skipped, unset or at its default."""
    kept = {key: value for key, value in section.items() if key not in skipped and value != (defaults or {}).get(key)}
    return [
        f"{key} {value if isinstance(value, str) and ' ' not in value else json.dumps(value, ensure_ascii=False)}"
        for key, value in flattened(kept)
        if value not in (None, {}, [], "")
    ]


def _bracketed(facts: Iterable[str], separator: str = ", ") -> str:
    return f" ({text})" if (text := separator.join(filter(None, facts))) else ""


def _dataset(run: Run) -> str:
    """Return the dataset's name with its source, its settings and the choice of items."""
    dataset, subset, benchmark = run.config["dataset"], run.config["subset"], find_benchmark(run.benchmark)
    sources = [PurePath(source).name for source in dataset.get("source") or []] or [dataset.get("repo")]
    origin = [f"from {listed(sources)}" if any(sources) else "as bundled with seethink"]
    origin += [f"revision {dataset['revision']}"] if dataset.get("revision") else []
    origin += [f"SHA-256 fingerprint {dataset['fingerprint'][:_HASH_DIGITS]}"] if dataset.get("fingerprint") else []
    paper = None if dataset.get("bundled") else dataset.get("paper") or benchmark.paper
    defaults = {key: field.default for key, field in benchmark.options.model_fields.items()}
    settings = _stated(dataset, _DATASET_KEYS + (() if dataset["choice"] == "table" else _LAYOUT_KEYS), defaults)
    chosen = _stated(subset | run.config["questions"], ("choice", "limit", "seed", "covered", "encoding"))
    chosen += ["those that the caption files cover"] if subset.get("covered") else []
    chosen += [f"a random sample of at most {subset['limit']:,} with seed {subset['seed']}"] if subset["limit"] else []
    facts = _bracketed([paper or "", ", ".join(origin), ", ".join(settings)], "; ")
    return f"“{dataset_name(dataset)}”{facts}, with {run.metrics['n']:,} items{_bracketed(chosen, '; ')}"


def _model(model: Section, generates: bool = True) -> str:
    """Return the name of whatever filled a role, with its settings and what it was asked."""
    if "_target_" not in model:
        files = [PurePath(path).name for path in model.get("path") or model.get("published") or ()]
        return f"“{model['label']}”" + (f" (read from {listed(files)})" if files else "")
    facts = _stated(model, _MODEL_KEYS, {"thinking_tokens": 0, "exact_logprobs": False})
    facts += [f"served at {urlsplit(model['base_url']).hostname}"] if model.get("base_url") else []
    facts += [f"answering as {listed(model['served_models'])}"] if model.get("served_models") else []
    if generates and "function" not in model:  # a function is given no generation settings
        sampling = _stated({key: model.get(key) for key in _SAMPLING})
        if model.get("temperature") is not None:
            facts.append(f"sampling with {listed(sampling)}" if model["temperature"] else "greedy decoding")
        elif model.get("max_new_tokens"):
            facts += ["the model's default sampling", *sampling]
        facts += [f"at most {model['max_new_tokens']:,} new tokens"] if model.get("max_new_tokens") else []
    asked = [f"“{text}”" for text in model.get("questions") or [model.get("instruction")] if text]
    return f"{model.get('model') or model['label']}{_bracketed(facts)}" + (f", asked {listed(asked)}" if asked else "")


def _pictures(run: Run) -> Iterator[str]:
    modality, captioner = run.config["modality"], run.config.get("captioner")
    if (run.config.get("perturb") or {}).get("effect") == "absent":
        yield "The pictures were left out, and the prompt did not say so."
        return
    if captioner and captioner.get("key") == REFERENCE:
        yield "Pictures were replaced by the dataset's own descriptions."
    elif captioner:
        yield f"Pictures were captioned by {_model(captioner)}."
        if guide := captioner.get("guide"):
            yield f"The reasoner first told the captioner what to look for, in reply to “{guide}”."
    if summariser := run.config.get("summariser"):
        yield f"The captions were summarised by {_model(summariser)}."
    if ocr := run.config.get("ocr"):
        yield f"Text in the pictures was read by {_model(ocr, generates=bool(ocr.get('instruction')))}."
    if modality["pictures"] != "none":
        yield f"The reasoner was given the pictures{', stacked into one' if modality['pictures'] == 'stacked' else ''}."
    elif modality["choice"] == "text":
        yield "The reasoner was given nothing of the pictures."


def _predictor(config: Section) -> Iterator[str]:
    reasoner = config["reasoner"]
    kind = "supervised predictor" if reasoner.get("supervised") else "rule"
    settings = _stated(reasoner, ("choice", "label", "predictor", "supervised", "more_captions"))
    yield f"Answers came from seethink's {kind} “{reasoner['label']}”{_bracketed(settings)}."
    if further := [f"“{source['label']}”" for source in reasoner.get("more_captions") or ()]:
        yield f"It also read the captions of {listed(further)}."
    for role, what in (("text_encoder", "Captions"), ("picture_encoder", "Pictures")):
        if config.get(role):
            yield f"{what} were embedded by {_model(config[role], generates=False)}."
    if reasoner.get("supervised") and not reasoner.get("trained"):
        chosen = _stated(config["support"], ["encoding"], {"seed": 0}) or ["split train"]
        yield f"It learned from labelled items{_bracketed(chosen)}, none of which was evaluated."


def _is_asked(run: Run) -> bool:
    return "_target_" in run.config["reasoner"]


def _answers(run: Run) -> Iterator[str]:
    reasoner, origin = run.config["reasoner"], run.config.get("origin") or {}
    if reasoner["choice"] == "ensemble":
        how = _bracketed(_stated(origin, ("members", "sha256")))
        yield f"Answers came from an ensemble of {len(origin['members']):,} runs{how}."
    elif _is_asked(run):
        yield f"Answers came from {_model(reasoner, generates=run.config['prompt']['decide'] != 'likelihood')}."
    elif "predictor" in reasoner:
        yield from _predictor(run.config)


def _prompt(run: Run) -> Iterator[str]:
    prompt = run.config["prompt"]
    if _is_asked(run):
        defaults = PromptConfig.model_validate({"choice": ""}).model_dump()
        defaults |= find_benchmark(run.benchmark).prompt_settings.model_construct().model_dump()
        settings = _stated(prompt, ("choice", "reasoning", "wording", "decide"), defaults)
        settings += [f"support {text}" for text in _stated(run.config["support"], ["encoding"], {"seed": 0})]
        wording = f"the wording of {PurePath(prompt['wording']).name}" if prompt["wording"] else "seethink's wording"
        asks = "asks for reasoning first" if prompt["reasoning"] else "does not ask for reasoning"
        yield f"The prompt “{prompt['choice']}”{_bracketed(settings)} is in {wording} and {asks}."
        yield _DECISIONS.get(prompt["decide"], "")
    defaults = {key: field.default for key, field in Experiment.model_fields.items()}
    if further := _stated(run.config, _SECTIONS, defaults):
        yield f"Further settings were {listed(further)}."


def _marking(run: Run) -> Iterator[str]:
    config, module = run.config, scorer(run.benchmark).grade.__module__
    benchmark, metric = find_benchmark(run.benchmark), config["dataset"].get("metric")
    if not (_is_asked(run) or config["reasoner"]["choice"] == "recorded") or config["prompt"]["decide"] == "likelihood":
        return
    if not module.startswith("seethink."):
        # An own benchmark may borrow one of ours, with its description, and still mark replies in its own way.
        borrowed = [find_benchmark(f"seethink.benchmarks.{name}").scoring for name in ("flip", "multi", "table")]
        yield f"Replies were read and marked by the module {module}."
        yield "" if benchmark.scoring in (*borrowed, type(benchmark).scoring) else benchmark.scoring
    elif metric and metric != "equal":
        yield f"Replies were marked by the {'function' if '.' in metric else 'metric'} {metric}."
    else:
        yield benchmark.scoring
    if judge := config.get("judge"):
        yield (
            f"A judge, {_model(judge)}, said what unreadable replies chose, without seeing the answer, and marked open "
            "answers against the reference."
        )


def _score(run: Run) -> Iterator[str]:
    if run.is_scored:
        yield f"The score is {AGGREGATES[run.metrics.get('aggregate', MEAN)]}."
    else:
        yield "The items have no public answers, so there is no score."


def _imports(runs: Sequence[Run]) -> str:
    files = dict.fromkeys(
        f"“{run.label('reasoner')}” from {origin.get('file')} (SHA-256 {str(origin.get('sha256'))[:_HASH_DIGITS]})"
        for run in runs
        if run.config["reasoner"]["choice"] == "recorded" and (origin := run.config.get("origin"))
    )
    how = "were recorded elsewhere, and their files do not say how they were generated"
    return f"The imported replies of {listed(list(files))} {how}." if files else ""


def _intervals(runs: Sequence[Run]) -> str:
    def is_plain(run: Run) -> bool:
        clusters = {result.cluster or index for index, result in enumerate(run.results.values())}
        is_binary = all(result.total == 1 and result.score in (0, 1) for result in run.results.values())
        return is_binary and len(clusters) == len(run.results) and "aggregate" not in run.metrics

    scored = [run for run in runs if run.is_scored]
    method = ", at the effective sample size of Korn and Graubard, by a jackknife over clusters of related items"
    return f"Intervals are Wilson's at 95%{'' if all(map(is_plain, scored)) else method}." if scored else ""


def _scope(own: Sequence[Run], runs: Sequence[Run]) -> str:
    """Return the words that limit a sentence to `own`: their benchmarks, their reasoners, or else their number."""
    for word, name_of in (("On", lambda run: items_name([run])), ("For", lambda run: f"“{run.label('reasoner')}”")):
        names = dict.fromkeys(map(name_of, own))
        if sum(name in names for name in map(name_of, runs)) == len(own):
            return f"{word} {listed(list(names))}"
    return f"In {len(own):,} of the {len(runs):,} runs"


def _shared(runs: Sequence[Run], topic: Callable[[Run], Iterable[str]]) -> Iterator[str]:
    """Yield each of the runs' sentences once. One that holds for only some of the runs says for which."""
    holders = defaultdict(list)
    for run in runs:
        for sentence in filter(None, topic(run)):
            holders[sentence].append(run)
    for sentence, own in holders.items():
        scope = _scope(own, runs) if len(own) < len(runs) else ""
        is_plain = not scope or (topic is _answers and scope.startswith("For"))  # it names its reasoner already
        yield sentence if is_plain else f"{scope}, {sentence[0].lower()}{sentence[1:]}"


def _outcome(runs: Sequence[Run]) -> Iterator[str]:
    """Yield the counts of failures and of verdicts that the rules did not give, and a single run's score."""
    statuses = sum((Counter(run.metrics["status"]) for run in runs), Counter[str]())
    if failed := [f"{statuses[status]:,} {words}" for status, words in _FAILURES.items() if statuses[status]]:
        whole = "the items" if len(runs) == 1 else f"the {statuses.total():,} items in {len(runs):,} runs"
        yield f"Of {whole}, {listed(failed)}; these stay in the denominator, and no answer was guessed for them."
    else:
        yield "Every item had a readable answer."
    deciders = Counter(row.get("decided_by") for run in runs for row in run.predictions())
    yield from (f"A {who} decided {counted(n, 'item')}." for who, n in deciders.items() if who not in (None, "rules"))
    if len(runs) == 1 and (run := runs[0]).is_scored:
        metrics, kind = run.metrics, "supervised score" if run.is_supervised else "score"
        score = score_text(metrics["score"], metrics.get("maximum"))
        yield f"The run's {kind} is {score} (95% interval {metrics['ci_low']:.1f} to {metrics['ci_high']:.1f})."
        if (alone := metrics.get("rules", {}).get("score")) is not None:
            yield f"The rules alone give {score_text(alone, metrics.get('maximum'))}."
    if len(runs) == 1:
        yield from (f"Caution: {sentence}" for sentence in runs[0].warnings.values())
    elif warned := Counter(name for run in runs for name in run.warnings):
        yield f"Caution: runs have warnings ({listed([f'{name} in {count:,}' for name, count in warned.items()])})."


def _citation(run: Run) -> str:
    dataset = run.config["dataset"]
    return "" if dataset.get("bundled") else str(dataset.get("citation") or find_benchmark(run.benchmark).citation)


def write_methods(runs: Sequence[Run]) -> Methods:
    """Return one paragraph for all of these runs."""
    datasets = list(dict.fromkeys(map(_dataset, runs)))
    software = dict.fromkeys(
        f"{name} {run.config['packages'][name]}"
        for name in ("seethink", "transformers", "torch")
        for run in runs
        if name in (run.config.get("packages") or {})
    )
    sentences = [
        f"We evaluated on {'the dataset' if len(datasets) == 1 else 'these datasets:'} {'; '.join(datasets)}.",
        _imports(runs),
        *(text for topic in (_pictures, _answers, _prompt, _marking, _score) for text in _shared(runs, topic)),
        _intervals(runs),
        *_outcome(runs),
        f"We used {listed(list(software))}." if software else "",
    ]
    bibtex = "\n\n".join(dict.fromkeys(filter(None, (_citation(run).strip() for run in runs))))
    first = next((run for run in runs if _is_asked(run)), runs[0])
    example = str(next(first.predictions(), {}).get("prompt") or "")
    return Methods(" ".join(" ".join(sentences).split()), dict(first.config.get("wording") or {}), example, bibtex)

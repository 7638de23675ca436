"""What a paper must state about a run, written from the run's own record."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

from seethink.benchmarks.protocol import REFERENCE, Benchmark, find_benchmark
from seethink.core.keys import flattened
from seethink.runs.folder import Run

Section = Mapping[str, Any]

_HASH_DIGITS = 12
_SAMPLING = ("temperature", "top_p", "top_k", "seed")
_DECODING = ("repetition_penalty", "stop_after", "thinking", "thinking_tokens", "reasoning_effort", "extra_body")
_LOADING = ("dtype", "quantization", "processor", "size", "longest_side")
_NOT_SETTINGS = ("choice", "label", "predictor", "supervised", "more_captions")
_CREDIT = ("paper", "citation")
_FAILURES = {
    "unparsed": "had no readable answer",
    "refused": "were refused",
    "truncated": "were cut off",
    "error": "got no reply",
    "missing": "were not recorded",
}
_DECISIONS = {
    "choice": "For single-choice questions the answer was the option with the highest log-probability.",
    "likelihood": "The answer was the order of captions with the higher log-likelihood.",
}


@dataclass(frozen=True)
class Methods:
    paragraph: str
    wording: dict[str, str]  # the prompts' templates
    example_prompt: str
    bibtex: str

    def __str__(self) -> str:
        example = self.example_prompt and f"The first item's prompt:\n\n{self.example_prompt}"
        return "\n\n".join(filter(None, (self.paragraph, example, self.bibtex)))

    __repr__ = __str__


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def _stated(section: Section, keys: Sequence[str]) -> list[str]:
    values = {key: value for key in keys if (value := section.get(key)) not in (None, {}, [], "")}
    return [f"{key} {value if isinstance(value, str) else json.dumps(value)}" for key, value in values.items()]


def _data(run: Run, benchmark: Benchmark) -> Iterator[str]:
    dataset, subset = run.config["dataset"], run.config["subset"]
    sources = [PurePath(source).name for source in dataset.get("source") or []] or [dataset.get("repo")]
    facts = [f"from {_listed(sources)}" if any(sources) else "as bundled with seethink"]
    facts += [f"revision {dataset['revision']}"] if dataset.get("revision") else []
    facts += [f"SHA-256 fingerprint {dataset['fingerprint'][:_HASH_DIGITS]}"] if dataset.get("fingerprint") else []
    paper = None if dataset.get("bundled") else dataset.get("paper") or benchmark.paper
    yield f"We evaluated on the dataset “{dataset['choice']}” ({'; '.join(filter(None, [paper, ', '.join(facts)]))})."
    chosen = _stated(subset, [key for key in subset if key not in ("choice", "limit", "seed", "covered")])
    chosen += _stated(run.config["questions"], ["types"])
    chosen += ["those that the caption files cover"] if subset.get("covered") else []
    chosen += [f"a random sample of at most {subset['limit']:,} with seed {subset['seed']}"] if subset["limit"] else []
    yield f"The run has {run.metrics['n']:,} items" + (f" ({'; '.join(chosen)})." if chosen else ".")


def _decoding(model: Section) -> list[str]:
    if model.get("temperature") is None:
        return ["the model's default sampling", *_stated(model, _SAMPLING)] if model.get("max_new_tokens") else []
    return [f"sampling with {_listed(_stated(model, _SAMPLING))}"] if model["temperature"] else ["greedy decoding"]


def _model(model: Section, generates: bool = True) -> str:
    if "_target_" not in model:
        files = [PurePath(path).name for path in model.get("path") or model.get("published") or ()]
        return f"“{model['label']}”" + (f" (read from {_listed(files)})" if files else "")
    facts = _stated(model, ("revision", "function_version", *_LOADING))
    facts += [f"served at {urlsplit(model['base_url']).hostname}"] if model.get("base_url") else []
    facts += [f"answering as {_listed(model['served_models'])}"] if model.get("served_models") else []
    if generates and "function" not in model:  # a function is given no generation settings
        settings = [key for key in _DECODING if key != "thinking_tokens" or model.get(key)]
        facts += [*_decoding(model), *_stated(model, settings)]
        facts += [f"at most {model['max_new_tokens']:,} new tokens"] if model.get("max_new_tokens") else []
    return str(model.get("model") or model["label"]) + (f" ({', '.join(facts)})" if facts else "")


def _pictures(config: Section) -> Iterator[str]:
    modality, captioner = config["modality"], config.get("captioner")
    if captioner and captioner.get("key") == REFERENCE:
        yield "Pictures were replaced by the dataset's own descriptions."
    elif captioner:
        asked = [f"“{text}”" for text in captioner.get("questions") or [captioner.get("instruction")] if text]
        yield f"Pictures were captioned by {_model(captioner)}" + (f", asked {_listed(asked)}" if asked else ".")
        if captioner.get("guide"):
            yield "The reasoner first read the question and told the captioner what to look for."
    if summariser := config.get("summariser"):
        yield f"The captions were summarised by {_model(summariser)}."
    if ocr := config.get("ocr"):
        yield f"Text in the pictures was read by {_model(ocr, generates=bool(ocr.get('instruction')))}."
    if modality["pictures"] != "none":
        yield f"The reasoner was given the pictures{', stacked into one' * (modality['pictures'] == 'stacked')}."
    elif modality["choice"] == "text":
        yield "The reasoner was given nothing of the pictures."


def _predictor(config: Section) -> Iterator[str]:
    reasoner = config["reasoner"]
    kind = "supervised predictor" if reasoner.get("supervised") else "rule"
    settings = _stated(reasoner, [key for key in reasoner if key not in _NOT_SETTINGS])
    yield f"Answers came from seethink's {kind} “{reasoner['label']}” ({', '.join(settings)})."
    if further := [f"“{source['label']}”" for source in reasoner.get("more_captions") or ()]:
        yield f"It also read the captions of {_listed(further)}."
    for role, what in (("text_encoder", "Captions"), ("picture_encoder", "Pictures")):
        if config.get(role):
            yield f"{what} were embedded by {_model(config[role], generates=False)}."
    if reasoner.get("supervised") and not reasoner.get("trained"):
        support = config["support"]
        chosen = _stated(support, ("split", "named", "ids", "limit")) or ["split train"]
        yield f"It learned from labelled items ({', '.join(chosen)}), none of which was evaluated."


def _reasoning(run: Run) -> Iterator[str]:
    config = run.config
    reasoner, prompt, origin = config["reasoner"], config["prompt"], config.get("origin") or {}
    if reasoner["choice"] == "ensemble":
        how = _stated(origin, ("method", "evaluation", "seed"))
        yield f"Answers came from an ensemble of {len(origin['members']):,} runs ({', '.join(how)})."
    elif reasoner["choice"] == "recorded":
        yield (
            f"The replies of “{reasoner['label']}” were recorded elsewhere and imported from {origin.get('file')} "
            f"(SHA-256 {str(origin.get('sha256'))[:_HASH_DIGITS]}), which does not say how they were generated."
        )
    elif "predictor" in reasoner:
        yield from _predictor(config)
    else:
        yield f"Answers came from {_model(reasoner, generates=prompt['decide'] != 'likelihood')}."
        wording = f"the wording of {PurePath(prompt['wording']).name}" if prompt["wording"] else "seethink's wording"
        shown = f", with {prompt['k']} exemplars" if prompt.get("k") else ""
        asks = "asks for reasoning first" if prompt["reasoning"] else "does not ask for reasoning"
        yield f"The prompt (“{prompt['choice']}”{shown}) is in {wording} and {asks}."
        if prompt["decide"] in _DECISIONS:
            yield _DECISIONS[prompt["decide"]]


def _reading(run: Run, benchmark: Benchmark) -> Iterator[str]:
    # 0.1.0 wrote no digests, and read replies by other rules.
    yield benchmark.scoring if run.has_digests else "Replies were read by the rules of seethink 0.1.0."
    dataset, fields = run.config["dataset"], benchmark.options.model_fields
    changed = [key for key, field in fields.items() if dataset.get(key) != field.default and key not in _CREDIT]
    shown = {key: dataset.get(key) for key in changed if not isinstance(dataset.get(key), list)}
    settings = dict(flattened(shown))
    if stated := _stated(settings, list(settings)):
        yield f"The dataset's settings were {_listed(stated)}."


def _judging(run: Run) -> Iterator[str]:
    if judge := run.config.get("judge"):
        decided = sum(row.get("decided_by") == "judge" for row in run.predictions())
        yield (
            f"A judge, {_model(judge)}, said what unreadable replies chose, without seeing the answer, and marked open "
            f"answers against the reference. It decided {decided:,} items."
        )
        if (alone := run.metrics.get("rules", {}).get("score")) is not None:
            yield f"The rules alone give {alone:.1f}%."


def _failures(metrics: Section) -> str:
    counts = [
        f"{count:,} {_FAILURES[status]}" for status, count in metrics["status"].items() if count and status != "ok"
    ]
    if not counts:
        return "Every item had a readable answer."
    return f"Of the items, {_listed(counts)}; these stay in the denominator, and no answer was guessed for them."


def _result(run: Run) -> str:
    if not run.is_scored:
        return "The items have no public answers, so there is no score."
    results, metrics = run.results.values(), run.metrics
    clusters = len({result.cluster or index for index, result in enumerate(results)})
    method = "Wilson's interval"
    if clusters < len(results) or any(result.total != 1 or result.score not in (0, 1) for result in results):
        method += f" at the effective sample size of Korn and Graubard, by a jackknife over {clusters:,} clusters"
    return (
        f"The {'supervised ' * run.is_supervised}score is {metrics['score']:.1f}% of the points (95% interval "
        f"{metrics['ci_low']:.1f} to {metrics['ci_high']:.1f}; {method})."
    )


def methods(run: Run) -> Methods:
    config, benchmark = run.config, find_benchmark(run.benchmark)
    first = next(run.predictions(), {})
    is_read = config["reasoner"]["choice"] != "ensemble" and "predictor" not in config["reasoner"]
    packages = config.get("packages") or {}
    software = [f"{name} {packages[name]}" for name in ("seethink", "transformers", "torch") if name in packages]
    sentences = [
        *_data(run, benchmark),
        *_pictures(config),
        *_reasoning(run),
        *(_reading(run, benchmark) if is_read and config["prompt"]["decide"] != "likelihood" else ()),
        *_judging(run),
        _failures(run.metrics),
        _result(run),
        *(f"Caution: {sentence}" for sentence in run.warnings.values()),
        f"We used {_listed(software)}." if software else "",
    ]
    citation = "" if config["dataset"].get("bundled") else config["dataset"].get("citation") or benchmark.citation
    paragraph = " ".join(" ".join(filter(None, sentences)).split())
    return Methods(paragraph, dict(config.get("wording") or {}), str(first.get("prompt") or ""), citation.strip())

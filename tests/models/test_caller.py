"""What the caller does for every back end: independent draws, the early stop, and rerunning failed calls."""

import itertools

import pytest
import yaml
from stages_run import run_stages

from seethink import run_stage
from seethink.core.errors import UserError
from seethink.core.messages import Generation, Message, Reply, Request
from seethink.core.schema import ModelConfig, RuntimeConfig
from seethink.models import registry
from seethink.models.caller import Caller
from seethink.models.draws import assign_draws


class Counting:
    """Replies with the number of the call, or with `reply`."""

    def __init__(self):
        self.calls, self.reply = 0, None

    def generate(self, requests):
        for request in requests:
            self.calls += 1
            yield request, self.reply(self.calls) if self.reply else Reply(f"call {self.calls}")


@pytest.fixture
def model(monkeypatch):
    backend = Counting()
    monkeypatch.setattr(registry, "build", lambda config, runtime: backend)
    return backend


def ask(store, count, **settings):
    config = ModelConfig(choice="m", label="m", _target_="fake_models.Scripted", **settings)
    with Caller(config, "reasoner", store, RuntimeConfig(), lambda pictures: None) as caller:
        return caller.ask([Request((Message("user", (str(number),)),)) for number in range(count)])


@pytest.mark.parametrize(
    ("generation", "draws"),
    [
        (Generation(temperature=1), ["", "b", "", ""]),
        (Generation(), ["", "b", "", ""]),
        (Generation(temperature=0), [""] * 4),
        (Generation(temperature=1, top_k=1), [""] * 4),
    ],
)
def test_only_a_sampled_repeat_of_a_prompt_gets_a_draw(generation, draws):
    assert assign_draws(generation, zip("abca", "xxyx", strict=True)) == draws


@pytest.mark.slow
def test_items_with_one_prompt_are_sampled_apart(lab, model):
    rows = "".join(f"q{number},Heads?,yes\n" for number in range(20))
    lab.write("coin.csv", "id,question,answer\n" + rows)
    table = ["dataset=table", "dataset.source=coin.csv", "modality=text", "reasoner.temperature=1"]

    (earlier,) = lab.run(*table, "subset.limit=1").predictions
    lab.run(*table, "subset.limit=8", "runtime.shards=2")
    assert model.calls == 8
    responses = [row["response"] for row in lab.run(*table).predictions]

    assert (model.calls, len(set(responses)), responses[0]) == (20, 20, earlier["response"])


@pytest.mark.parametrize(
    "reply", [Reply("<think>Hmm", "length"), Reply("", "length", reasoning="Hmm"), Reply("", "length")]
)
def test_a_model_that_is_cut_off_while_thinking_stops_early_and_for_good(tmp_path, model, reply):
    model.reply = lambda call: reply

    for _ in range(2):
        with pytest.raises(UserError, match=r"24 of the reasoner's first 24 .* reasoner\.thinking_tokens=8192"):
            ask(tmp_path, 500, thinking_tokens=0)

    assert model.calls == 24
    assert (len(ask(tmp_path, 30, thinking_tokens=0, accept_errors=1)), model.calls) == (30, 30)


def test_a_short_run_of_cut_off_thoughts_fails_too(tmp_path, model):
    model.reply = lambda call: Reply("[THINK]Hmm", "length")

    with pytest.raises(UserError, match=r"Raise reasoner\.max_new_tokens"):
        ask(tmp_path, 12)


def test_some_cut_off_thoughts_or_long_answers_stop_nothing(tmp_path, model):
    replies = itertools.cycle([Reply("<think>Hmm", "length")] * 3 + [Reply("<think>.</think>2, since", "length")])
    model.reply = lambda call: next(replies)

    assert len(ask(tmp_path, 100)) == 100


@pytest.mark.slow
def test_failed_calls_change_the_stages_dvc_parameter_once(lab, model):
    def composed():
        run_stage("compose")
        return yaml.safe_load((lab.root / "outputs/resolved.yaml").read_bytes())["stages"]

    model.reply = lambda call: Reply(stop="error", error="400") if call == 1 else Reply("Solution: 1")
    lab.params(modality="image")
    run_stages(lab, {"subset.limit": 2}, until="fit")
    before = composed()
    run_stage("reason")
    after_failure = composed()
    run_stage("reason")

    assert [name for name in before if before[name] != after_failure[name]] == ["reason"]
    assert (model.calls, composed()) == (3, after_failure)

    # A clone has dvc.lock and no store.
    parameters = {"outputs/resolved.yaml": {"stages.reason": after_failure["reason"]}}
    lab.write_yaml("dvc.lock", {"stages": {"reason": {"params": parameters}}})
    next((lab.root / ".seethink/failures").iterdir()).unlink()
    assert composed() == after_failure

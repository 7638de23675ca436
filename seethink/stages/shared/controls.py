"""Changing the selected items for a control (`perturb=`), or for one of a diagnosis's runs."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from seethink.core.errors import UserError, announce
from seethink.core.items import Effect, Example, Item, Picture
from seethink.core.schema import PerturbConfig
from seethink.files.digests import digest


def without_probes(examples: Sequence[Example]) -> list[Example]:
    """Return the examples that count towards a score. A probe is a simple question about another item's picture."""
    kept = [example for example in examples if not example.item.details.get("probe_of")]
    if probes := len(examples) - len(kept):
        announce(f"{probes:,} rows are probes, which are not part of the score. `seethink diagnose` asks them.")
    return kept


def is_described(item: Item) -> bool:
    """Return whether the dataset has a reference description of each of the item's pictures."""
    return sum(map(bool, item.reference_captions)) >= len(item.pictures)


def for_condition(selected: list[Example], dataset: Sequence[Example], condition: str | None) -> list[Example]:
    """Return what a diagnosis asks under a condition: the selected items' probes, or those that have descriptions."""
    if condition == "probes":
        ids = {example.item.id for example in selected}
        return [example for example in dataset if example.item.details.get("probe_of") in ids]
    if condition == "reference":
        return [example for example in selected if is_described(example.item)]
    return selected


def _content(picture: Picture) -> str:
    return picture.sha256 or picture.name


def _mismatched(items: Sequence[Item], seed: int) -> list[Item]:
    """Put all pictures in a ring, item by item in a seeded order, and give each item the pictures after its own.

    Items that share their pictures get the same new ones. A picture that fills two places of an item, as in the two
    orders of a flip, is replaced by one picture in both.
    """
    ranked = sorted(items, key=lambda item: digest([seed, *map(_content, item.pictures)]))
    ring = list({_content(picture): picture for item in ranked for picture in item.pictures}.values())
    places = {_content(picture): place for place, picture in enumerate(ring)}

    def with_other_pictures(item: Item) -> Item:
        own = dict.fromkeys(map(_content, item.pictures))
        if not own:
            return item
        if len(own) == len(ring):
            raise UserError(
                f"perturb=mismatched needs other pictures for item {item.id}, and no other selected item has any. "
                "Select more items."
            )
        following = (ring[place % len(ring)] for place in itertools.count(max(map(places.__getitem__, own)) + 1))
        new = dict(zip(own, (picture for picture in following if _content(picture) not in own), strict=False))
        return replace(item, pictures=tuple(new[_content(picture)] for picture in item.pictures), reference_captions=())

    return list(map(with_other_pictures, items))


def perturbed(items: list[Item], perturb: PerturbConfig | None) -> list[Item]:
    """Return the items with the pictures that the control shows. The prompt stage leaves absent pictures out."""
    if perturb is None or perturb.effect == "absent":
        return items
    if perturb.effect == "mismatched":
        return _mismatched(items, perturb.seed)
    effect = Effect(perturb.effect, perturb.amount, perturb.seed)
    return [replace(item, pictures=tuple(replace(p, effect=effect) for p in item.pictures)) for item in items]

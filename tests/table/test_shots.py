"""Few-shot examples come from another split or file, and never from what is scored."""

import pytest
from flips import picture_bytes
from loaded_table import sha

from seethink.core.errors import UserError
from seethink.core.items import Example, Item, Label, Picture
from seethink.stages.shared.shots import draw_shots

SPLITS = "question,answer,split\nOne?,1,train\nTwo?,2,train\nThree?,3,dev\nFour?,4,test"


def example(item_id, text=None, cluster=None, picture=None, answer="x"):
    pictures = (Picture(f"{item_id}.png", picture),) if picture else ()
    return Example(Item(item_id, text or item_id, pictures, cluster=cluster), Label(item_id, answer))


def test_nothing_that_is_tied_to_a_scored_item_is_drawn():
    scored = [example("s", cluster="c", picture="p"), example("t")]
    tied = [*scored, example("a", cluster="c"), example("b", picture="p"), example("d", "t"), example("e", answer=None)]

    assert [shot.item.id for shot in draw_shots(1, 0, [*tied, example("free")], scored)] == ["free"]
    with pytest.raises(UserError, match=r"only 0 labelled items.* 5 more are scored"):
        draw_shots(1, 0, tied, scored)


def test_the_draw_is_seeded_and_a_larger_one_begins_with_a_smaller():
    pool = [example(str(number)) for number in range(20)]
    assert draw_shots(5, 0, pool, [])[:2] == draw_shots(2, 0, pool[::-1], []) != draw_shots(2, 1, pool, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ("prompt.shots=2 subset=test", {"One?\nAnswer: 1", "Two?\nAnswer: 2"}),
        ("prompt.shots=1 dataset.split=test prompt.shots_from=dev", {"Three?\nAnswer: 3"}),
    ],
)
def test_examples_come_from_another_split(lab, table, settings, shown):
    (row,) = lab.run(table(SPLITS), "modality=text", *settings.split()).predictions
    _, *examples, _, question = row["prompt"].split("\n\n")
    assert set(examples) == shown and question.startswith("Four?\nReply") and row["id"] == "4"


@pytest.mark.slow
def test_examples_come_from_another_file_with_their_own_pictures(lab, table):
    source = table("question,image,answer\nWho?,images/cat.png,cat")
    lab.write("shots/train.csv", "question,image,A,B,answer\nWhich?,images/cat.png,hen,eel,A")
    lab.write("shots/images/cat.png", picture_bytes("hen"))
    settings = [source, "modality=image", "prompt.shots=1", "prompt.shots_from=shots/train.csv"]

    run = lab.run(*settings)
    (call,) = lab.calls()
    assert run.ids == ["1"] and call["pictures"] == [sha("hen"), sha("cat")] and "B. eel\nAnswer: A" in call["text"]

    lab.write("shots/images/cat.png", picture_bytes("eel"))
    lab.run(*settings)
    assert lab.calls()[0]["pictures"][0] == sha("eel")

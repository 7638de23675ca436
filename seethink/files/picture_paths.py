"""Whether two paths, written on different machines, mean one picture."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from seethink.core.errors import announce
from seethink.core.guesses import record

_MOST_STEPS = 32
_PLAIN_FOLDER = re.compile(r"(.{0,40}[ _-])?(image|img|picture|pic|photo|figure|fig|asset)s?|media|data|图片|\.\.")
_SPLIT = re.compile(r"(?<![a-z])(train|test|val|dev)(?:ing|id|idation|set)?(?![a-z])")

Steps = list[str]


def _steps(path: str) -> Steps:
    return path.casefold().rsplit("/", _MOST_STEPS)


def _shared(ours: Steps, theirs: Steps) -> int:
    pairs = list(zip(reversed(ours), reversed(theirs), strict=False))
    return next((count for count, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _conflict(ours: Steps, theirs: Steps, own_folders: Collection[str]) -> bool:
    """Whether the folders in which two paths differ tell pictures apart, and do not just say where they lay."""
    shared = _shared(ours, theirs)
    if shared == min(len(ours), len(theirs)):
        return False
    ours, theirs = ours[:-shared], theirs[:-shared]
    splits = [_SPLIT.findall("/".join(folders))[-1:] for folders in (ours, theirs)]
    if theirs[-1] in own_folders or (all(splits) and splits[0] != splits[1]):
        return True
    return shared == 1 and not any(_PLAIN_FOLDER.fullmatch(folders[-1]) for folders in (ours, theirs))


def texts_by_name(texts: Mapping[str, str], paths: Mapping[str, str]) -> dict[str, str]:
    """`texts` is by path, as a file writes it. `paths` has the dataset's whole path for a name that is only its end.

    A picture gets the text of the path that shares most of its own. If two texts fit equally, it gets neither.
    """
    ending_in = defaultdict(list)
    for path in texts:
        steps = path.rsplit("/", _MOST_STEPS)
        for start in range(len(steps)):
            ending_in["/".join(steps[start:])].append(path)
    own = {name: _steps("/".join(filter(None, path.replace("\\", "/").split("/")))) for name, path in paths.items()}
    own_folders = {folder for steps in own.values() for folder in steps[:-1] if not _PLAIN_FOLDER.fullmatch(folder)}
    by_name, passed_over = {}, {}
    for name, candidates in ending_in.items():
        ours = [step for step in own.get(name) or _steps(name) if step != "."]
        fits = {
            path: (_shared(ours, theirs), len(theirs) == _shared(ours, theirs))
            for path in candidates
            if not _conflict(ours, theirs := _steps(path), own_folders)
        }
        most = max(fits.values(), default=None)
        best = [path for path, fit in fits.items() if fit == most]
        if len({texts[path] for path in best}) == 1:
            by_name[name], theirs = texts[best[0]], _steps(best[0])
            if fits[best[0]][0] == 1 < min(len(ours), len(theirs)):
                record(f"texts for the folder '{ours[-2]}'", f"those under '{theirs[-2]}'")
        elif name in own:
            passed_over[paths[name]] = candidates
    for path, candidates in list(passed_over.items())[:1]:
        announce(
            f"the text of {' or '.join(map(repr, candidates[:2]))} is not taken for '{path}', which may be another "
            "picture. If it is the same one, write its path alike in both files"
        )
    return by_name

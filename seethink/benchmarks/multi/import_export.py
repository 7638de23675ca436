"""Reading and writing the official tool's prediction.json, and the submission zip that holds it."""

import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Any

from seethink.benchmarks.multi import KINDS, PICTURE_CLASSES, official
from seethink.benchmarks.multi.problems import picture_class
from seethink.benchmarks.protocol import Recording, Response, Status
from seethink.core.errors import UserError, one_line
from seethink.core.items import PICTURE_SLOT
from seethink.files.archives import check_size
from seethink.files.decoding import read_text
from seethink.files.json_yaml import parse_json
from seethink.files.writing import encode_json, staged
from seethink.runs.folder import Run

RESULT_SUFFIXES = (".json", ".json.gz", ".zip")
# Replies that were not graded are exported empty, so that the official scorer gives them nothing either.
_UNGRADED: tuple[Status, ...] = ("truncated", "error", "missing", "refused")
_UNUSED_KEYS = ("input_message", "image_list")  # the prompts, which are most of the file
_GROUPS = {name: {"pictures": name} for name in PICTURE_CLASSES}


def _response(record: dict[str, Any], where: str) -> Response:
    prediction = record.get("prediction")
    if prediction is None:
        return Response(status="missing")
    lines = prediction if isinstance(prediction, list) else [prediction]  # as the official extractor writes it
    if not all(isinstance(line, str | int | float) for line in lines):
        raise UserError(f"{where}: the prediction is not text. Give it as a string.")
    text, status = "\n".join(map(str, lines)), record.get("seethink_status")
    return Response(status=status) if not text and status in _UNGRADED else Response(text)


def _recording(content: Any, args: Any, path: Path) -> Recording:
    if not isinstance(content, dict) or {*map(type, content.values())} != {dict}:
        raise UserError(f"{path}: not MULTI's prediction.json, which is an object of records by question id.")
    responses, groups = {}, {}
    for key, record in content.items():
        question = str(record.get("question_id", key)).strip()
        if question in responses:
            raise UserError(f"{path}: the question {question} appears twice. Remove one.")
        responses[question] = _response(record, f"{path}, {question}")
        # The official scorer takes a question's picture class from this file, not from the dataset.
        if isinstance(count := record.get("question_image_number"), int) and count >= 0:
            groups[question] = _GROUPS[picture_class(count)]
    args = args if isinstance(args, dict) else {}
    model, ours = args.get("model_version") or args.get("model"), args.get("seethink")
    position = ours.get("answer_position") if isinstance(ours, dict) else "end" if args.get("cot") else None
    return Recording(
        responses,
        roles={"reasoner": str(model)} if model else {},
        groups=groups,
        options={"answer_position": position} if position in ("start", "end") else {},
        is_whole=ours is not None,
    )


def _from_zip(path: Path) -> Recording:
    try:
        check_size(path)
        with zipfile.ZipFile(path) as archive:
            members = {PurePosixPath(name).name: name for name in archive.namelist()}
            if sum(PurePosixPath(name).name == "prediction.json" for name in archive.namelist()) != 1:
                raise UserError(f"{path}: a submission holds exactly one prediction.json. Pack it again.")
            files = {
                name: parse_json(archive.read(members[name]).decode("utf-8-sig"), f"{path}/{name}")
                for name in members.keys() & {"prediction.json", "args.json"}
            }
    except (zipfile.BadZipFile, zlib.error, UnicodeDecodeError, EOFError, RuntimeError) as error:
        raise UserError(f"{path}: cannot be unpacked ({one_line(error)}). Pack it again.") from error
    return _recording(files["prediction.json"], files.get("args.json"), path)


def read_recordings(path: Path) -> list[Recording]:
    """Return the one run in a prediction file or a submission zip."""
    if path.suffix.lower() == ".zip":
        return [_from_zip(path)]
    return [_recording(parse_json(read_text(path), path, without=_UNUSED_KEYS), None, path)]


def _record(row: dict[str, Any], item: dict[str, Any]) -> dict[str, Any]:
    picture_count = len(set(PICTURE_SLOT.findall(item["text"])))
    if picture_class(picture_count) != row["groups"]["pictures"]:  # an import keeps its file's class
        picture_count = PICTURE_CLASSES.index(row["groups"]["pictures"])
    record = {"question_id": row["id"], "question_image_number": picture_count, "prediction": row["response"]}
    refused_in_words = row["status"] == "refused" and official.mark(row["response"], "", "SA", "start").refused
    if row["status"] in _UNGRADED and not refused_in_words:
        record |= {"prediction": "", "seethink_status": row["status"], "seethink_response": row["response"]}
    return record


def _args(run: Run) -> dict[str, Any]:
    """Return the run's settings as the official tool's flags. No address or key is among the ones listed here."""
    config = run.config
    prompt, modality, subset = config["prompt"], config["modality"], config["subset"]
    groups = [row["groups"] for row in run.predictions()]
    return {
        "model": run.label("reasoner"),
        "model_version": config["reasoner"].get("model"),
        "output_name": run.name,
        "prediction_file": "prediction.json",
        "input_type": 2 if modality["pictures"] != "none" else int(modality["captions"] or modality["ocr"]),
        "caption_file": " + ".join(filter(None, map(run.label, ("captioner", "summariser", "ocr")))) or None,
        "knowledge_file": "MULTI-Extend" if prompt["knowledge"] else None,
        "questions_type": sorted({list(KINDS.values()).index(row["type"]) for row in groups}),
        "image_type": sorted({PICTURE_CLASSES.index(row["pictures"]) for row in groups}),
        "subset": ",".join(subset["named"]) or (PurePosixPath(subset["ids"]).name if subset["ids"] else None),
        "subject": ",".join(subset["subject"]) or None,
        "eval_num": subset["limit"] or -1,
        "random": bool(subset["limit"]),
        "cot": prompt["reasoning"],
        "few_shot": int(prompt["example"]),
        "cap_in_cnt": prompt["captions"] == "inline",
        "in_turn": prompt["in_turn"],
        "blank_image": prompt["blank_picture"],
        "no_sys": prompt["system"] == "none",
        "no_background": not prompt["background"],
        "lang": prompt["language"],
        "seethink": {"format_version": 1, "answer_position": config["dataset"]["answer_position"]}
        | ({"warnings": run.warnings} if run.warnings else {}),
    }


def write_submission(run: Run, path: Path) -> None:
    """Write the zip that MULTI's leaderboard takes."""
    records = {row["id"]: _record(row, item) for row, item in zip(run.predictions(), run.items(), strict=True)}
    with staged(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, content in (("prediction.json", records), ("args.json", _args(run))):
            archive.writestr(zipfile.ZipInfo(name), encode_json(content, indent=4), zipfile.ZIP_DEFLATED)

"""`glassformer train`: the Train page's runs, from a terminal."""

import argparse
import contextlib
import csv
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import torch
from tqdm import tqdm

from transformer.checkpoints import saved
from transformer.checkpoints.registry import SHORT_NAMES, TUNABLE
from transformer.checkpoints.saved import INDEX, SavedModel, is_saved_model
from transformer.checkpoints.sources import folder_of, resolve
from transformer.datafiles.files import read_bytes
from transformer.destinations import require_folder_name
from transformer.device import FELL_BACK, choose_device
from transformer.errors import InputError
from transformer.text import counted
from transformer.training import lock, race, race_records, starting
from transformer.training.instructions import Instructions
from transformer.training.loop import Diverged, Trainer
from transformer.training.material import (
    GRAMMAR,
    MAX_FILE_BYTES,
    Material,
    shakespeare,
    simple_sentences,
    typed_examples,
    typed_pairs,
)
from transformer.training.plan import (
    BASELINES,
    GENERATED_TASKS,
    PAIR_TASKS,
    REASONING_TASKS,
    REWARDS,
    SIZES,
    TASKS,
    TEXT_RACES,
    TOKENS,
    WHOLE_NUMBERS,
    plan_for,
)
from transformer.training.preferences import report
from transformer.training.preferences.task import Preferences
from transformer.training.reasoning import records
from transformer.training.run import Run
from transformer.training.schedules import SCHEDULES
from transformer.training.step import learned_weights
from transformer.training.upload import File, ReadOptions, Upload
from transformer.training.verdict import verdict

SAVE_EVERY_SECONDS = 15
SETTINGS = (
    *WHOLE_NUMBERS,
    "rate",
    "beta",
    "reward",
    "dropout",
    "schedule",
    "tokens",
    "positions",
    "balance",
    "baseline",
)
PAIR_OPTIONS = ("columns", "header", "target_file", "target_encoding")
FILE_OPTIONS = ("file", "encoding", *PAIR_OPTIONS)
BUILT_IN: dict[str, Callable[[], Material]] = {
    "text": shakespeare,
    "instruct": typed_examples,
    "preference": typed_pairs,
}
HOW_TO_SET = {
    "encoding": "Set it with --encoding, as in --encoding utf-8, which also finds a damaged line.",
    "target_encoding": "Set it with --target-encoding, as in --target-encoding utf-8.",
    "columns": "Choose {count} with --columns, by name or number, as in --columns {example}.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", choices=TASKS, metavar="TASK", help=", ".join(TASKS))
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--resume", action="store_true", help="carry on with the run in FOLDER")
    parser.add_argument("--replace", action="store_true", help="overwrite the model in FOLDER")
    parser.add_argument("--start-from", metavar="MODEL", help="fine-tune tiny, or a saved folder")
    parser.add_argument(
        "--from-scratch", action="store_true", help="take only MODEL's shape and tokenizer"
    )
    data = parser.add_argument_group("your own data (what is not given is guessed)")
    data.add_argument(
        "--file", type=Path, help="a text, or a table as CSV, TSV, JSON, JSON Lines or .xlsx"
    )
    data.add_argument("--encoding", metavar="NAME", help="such as utf-8, cp1251 or gbk")
    data.add_argument(
        "--columns",
        metavar="A,B",
        help="the source and target, the question and answer, or the prompt, chosen and "
        "rejected, by name or number",
    )
    data.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns"
    )
    data.add_argument(
        "--target-file", type=Path, metavar="FILE", help="the translations of --file, line by line"
    )
    data.add_argument("--target-encoding", metavar="NAME", help="if it differs from --encoding")
    settings = parser.add_argument_group("settings (each task has its own defaults)")
    settings.add_argument("--size", choices=SIZES)
    settings.add_argument("--tokens", choices=TOKENS)
    settings.add_argument("--schedule", choices=SCHEDULES)
    settings.add_argument(
        "--baseline",
        choices=[*filter(None, BASELINES), *TEXT_RACES],
        help="race other models. With text, more-text shows overfitting, and sizes shows scaling",
    )
    settings.add_argument("--rate", type=float, help="the learning rate at its peak")
    settings.add_argument("--beta", type=float, help="of the preference task's loss")
    settings.add_argument("--reward", choices=REWARDS, help="the answers that earn one")
    settings.add_argument("--dropout", type=float)
    settings.add_argument("--no-positions", dest="positions", action="store_const", const=False)
    settings.add_argument(
        "--no-balance", dest="balance", action="store_const", const=False, help="of --experts"
    )
    for name in WHOLE_NUMBERS:
        settings.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N")


def _read_options(arguments: argparse.Namespace) -> ReadOptions:
    typed = "," if arguments.columns is None else arguments.columns
    columns = next(csv.reader([typed], skipinitialspace=True), [])
    if len(columns) == 1 and arguments.task == "instruct":  # a column of messages needs no other
        columns.append("")
    if arguments.task == "preference":
        if arguments.columns is not None and len(columns) != 3:
            raise InputError("--columns takes three columns here, as in prompt,chosen,rejected.")
    elif len(columns) != 2:
        raise InputError("--columns takes two columns, as in 1,2 or english,hindi.")
    encoding = arguments.encoding or ""
    encodings = (encoding, arguments.target_encoding or encoding)
    return ReadOptions(encodings, tuple(map(str.strip, columns)), arguments.header)


def _own_material(arguments: argparse.Namespace) -> Material:
    paths = filter(None, (arguments.file, arguments.target_file))
    files = [File(path.name, read_bytes(path, MAX_FILE_BYTES)) for path in paths]
    reading = Upload(arguments.task, *files).read(_read_options(arguments))
    for sentence in reading.account:
        print(sentence)
    if reading.option_needed:
        are_three = arguments.task == "preference"
        count, example = ("the three", "1,2,3") if are_three else ("the two", "1,2")
        advice = HOW_TO_SET[reading.option_needed].format(count=count, example=example)
        raise InputError(f"{reading.problem} {advice}")
    if reading.material is None:
        settable = (
            ("encoding", *PAIR_OPTIONS[:3]) if arguments.task in PAIR_TASKS else ("encoding",)
        )
        raise InputError(f"{reading.problem}\nOptions for reading it: {_flags(settable)}.")
    return reading.material


def _flags(names: Iterable[str]) -> str:
    return ", ".join(f"--{name.replace('_', '-')}" for name in names)


def _require_options_to_apply(arguments: argparse.Namespace) -> None:
    task = arguments.task
    given = [each for each in FILE_OPTIONS if getattr(arguments, each) is not None]
    if given and task in GENERATED_TASKS:
        raise InputError(f"The {task} task makes its own examples. Leave out {_flags(given)}.")
    if task == "text" and (misplaced := [each for each in given if each in PAIR_OPTIONS]):
        raise InputError(
            f"Only translation, instruct and preference read pairs. Leave out {_flags(misplaced)}."
        )
    if task == "preference" and arguments.target_file:
        raise InputError("Preferences come in one file. Leave out --target-file.")
    if task != "preference" and arguments.beta is not None:
        raise InputError("Only the preference task has a beta. Leave out --beta.")
    if given and not arguments.file:
        raise InputError(f"Add --file, or leave out {_flags(given)}.")
    if arguments.target_encoding and not arguments.target_file:
        raise InputError("Add --target-file, or leave out --target-encoding.")


def _one_line(text: str) -> str:
    start = text if len(text) <= 80 else f"{text[:80]}…"
    return start.replace("\n", "↵")


def _text_for_race() -> Material:
    """A race shows its effect on either text, so it need not wait for a network."""
    try:
        return shakespeare()
    except InputError as error:
        print(f"{error}\nThe race will use a built-in text instead.")
        return simple_sentences()


def _material(arguments: argparse.Namespace) -> Material:
    _require_options_to_apply(arguments)
    task = arguments.task
    if task in GENERATED_TASKS:
        return Material("")
    if arguments.file:
        material = _own_material(arguments)
    else:
        is_race = arguments.baseline in TEXT_RACES
        material = _text_for_race() if is_race else BUILT_IN.get(task, lambda: GRAMMAR)()
        print(f"{material.name}: {material.summary(task)}")
    if task == "translation":
        for source, target in material.pair_file.pairs[:3]:
            print(f"  {_one_line(source)} → {_one_line(target)}")
    if task == "instruct":
        for conversation in material.conversations[:3]:
            turns = (f"{role}: {_one_line(text)}" for role, text in conversation.messages[:6])
            print(f"  {' → '.join(turns)}")
    if task == "preference":
        for preference in material.preferences[:3]:
            print(f"  {report.preview(preference)}")
    return material


def _base(name: str, fresh: bool) -> starting.Base:
    source = resolve(name)
    if source.folder is None or not is_saved_model(source.folder):
        raise InputError("--start-from takes tiny, or a folder that Glassformer has trained.")
    return starting.Base(source.title, Run.open(SavedModel(source.folder)), fresh)


def _require_free(out: Path, may_replace: bool) -> None:
    if (out / "config.json").exists() or (is_saved_model(out) and not may_replace):
        ways = "add --resume or --replace, or " if is_saved_model(out) else ""
        raise InputError(f"{out} already holds a model: {ways}choose another folder.")


def _trainer(arguments: argparse.Namespace, device: torch.device) -> Trainer:
    out, settings = arguments.out, {name: getattr(arguments, name) for name in SETTINGS}
    if arguments.resume:
        given = [*settings.values(), arguments.size, arguments.start_from]
        given += [getattr(arguments, name) for name in FILE_OPTIONS]
        if any(value is not None for value in given):
            raise InputError("A resumed run keeps its own data and settings. Leave them out.")
        return starting.resume(SavedModel(out), device)
    _require_free(out, arguments.replace)
    base = _base(arguments.start_from, arguments.from_scratch) if arguments.start_from else None
    plan = plan_for(arguments.task, arguments.size, base is not None, **settings)
    material = _material(arguments)
    if plan.task == "reward":
        print("First it learns chain of thought, until a third of its sampled answers are right.")
    if plan.rank:
        folder_of(SHORT_NAMES[TUNABLE])  # which downloads it
    return starting.start(plan, material, device, base)


@contextlib.contextmanager
def _interruptions() -> Iterator[threading.Event]:
    """Turn Ctrl+C into a request to stop. In mid-step it would leave the weights half updated."""
    asked = threading.Event()
    before = signal.signal(signal.SIGINT, lambda *_: asked.set())
    try:
        yield asked
    finally:
        signal.signal(signal.SIGINT, before)


def _work_with_bar(trainer: Trainer, out: Path) -> None:
    history, last_save = trainer.history, time.monotonic()
    bar = tqdm(total=history.plan.steps, initial=history.step, unit="step", mininterval=0.5)
    with bar, _interruptions() as interrupted:
        for _ in trainer.work():
            check = history.checks[-1]
            latest = f"validation loss {check.loss:.3f} at step {check.step:,}"
            bar.set_postfix_str(latest, refresh=False)
            bar.update(history.step - bar.n)
            if interrupted.is_set():
                return
            if check.step == history.step and time.monotonic() > last_save + SAVE_EVERY_SECONDS:
                saved.write(out, trainer.files())
                last_save = time.monotonic()


def train(arguments: argparse.Namespace) -> None:
    out, device = arguments.out, choose_device(arguments.device)
    require_folder_name(out, f"A model is saved as a folder that holds {INDEX} and its weights")
    # Locking makes the folder, and a refused command should leave none behind.
    trainer = None if out.is_dir() else _trainer(arguments, device)
    with lock.writing(out):
        if trainer:  # another program may have saved there meanwhile
            _require_free(out, arguments.replace)
        _train(trainer or _trainer(arguments, device), out)


def _print_race(run: Run) -> None:
    step, standings = race.standings(run, run.history.step)
    print(f"The race at step {step:,}, all on one sample of the held-out examples:")
    for name, weights, seconds, loss in standings:
        timed = "" if seconds is None else f"{seconds:.1f} s of training steps, "
        result = "diverged" if loss is None else f"validation loss {loss:.3f}"
        print(f"  {name}: {weights:,} weights, {timed}{result}")


def _train(trainer: Trainer, out: Path) -> None:
    history = trainer.history
    if not is_saved_model(out):  # an older model is kept until the new one has made progress
        # Writing now shows at once if the folder cannot be written to.
        saved.write(out, trainer.files())
    if isinstance(trainer.task, Instructions | Preferences):
        print(*trainer.task.account(history.plan.steps, history.plan.batch), sep="\n")
    elif left_out := trainer.task.left_out:
        print(f"Pairs left out for being over {history.plan.context} tokens: {left_out:,}.")
    size = sum(weight.numel() for weight in learned_weights(trainer.network).values())
    steps = counted(history.plan.steps - history.step, "more step" if history.step else "step")
    print(f"Training {size:,} parameters for {steps} on {trainer.device}.")
    with contextlib.suppress(Diverged):
        _work_with_bar(trainer, out)
    saved.write(out, trainer.files())
    if trainer.fell_back:
        print(FELL_BACK, file=sys.stderr)
    if history.problem:
        raise InputError(history.problem)
    if history.result is None:
        print(f"Paused at step {history.step:,}. To go on, run:")
        print(f"  glassformer train {history.plan.task} --out {out} --resume")
        raise KeyboardInterrupt
    print(verdict(history, history.result))
    if history.pairs:
        print(*report.before_and_after(history, history.result), sep="\n")
    else:
        for example, written in zip(history.examples, history.result.samples, strict=True):
            print(f"  {example.prompt!r} → {written!r}")
    if history.plan.task in REASONING_TASKS:
        print(*records.summary(history, history.result), sep="\n")
    elif history.plan.baseline in TEXT_RACES:
        print(*race_records.summary(history, trainer.run.config), sep="\n")
    elif history.baselines:
        _print_race(trainer.run)
    print(f"Saved. To look inside it, run: glassformer --model {out}")

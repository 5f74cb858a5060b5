"""`textseg train`, `textseg evaluate` and `textseg experiment`."""

import logging
import warnings
from argparse import ArgumentParser, Namespace, _SubParsersAction
from pathlib import Path

import textseg
from textseg_app.cli.segment import MODEL_HELP, add_device

_DATA_HELP = "a CSV manifest, or a folder of QaTa-COV19, COVID-QU-Ex or BraTS"


def register(commands: _SubParsersAction) -> None:
    train = commands.add_parser("train", help="train a model; run it again to resume")
    _add_training_options(train, "RUN")
    train.add_argument("-p", "--preset", default="compact", help="compact, paper or a YAML file")
    train.set_defaults(run=run_train)

    evaluate = commands.add_parser("evaluate", help="score a model against reference masks")
    evaluate.add_argument("data", nargs="+", type=Path, metavar="DATA", help=_DATA_HELP)
    evaluate.add_argument("-o", "--out", type=Path, required=True, metavar="FOLDER")
    evaluate.add_argument("-m", "--model", help=MODEL_HELP)
    evaluate.add_argument(
        "--split",
        choices=["train", "val", "test", "all"],
        help="by default test, or all if the data marks no test cases",
    )
    evaluate.add_argument(
        "--text",
        choices=["given", "clinical", "none"],
        default="given",
        help="each case's text as given (default), reworded as a clinical sentence, or none",
    )
    evaluate.add_argument(
        "--sequences", default="", metavar="A,B", help="use only these, such as t1ce,flair"
    )
    add_device(evaluate)
    evaluate.set_defaults(run=run_evaluate)

    experiment = commands.add_parser(
        "experiment", help="repeat a paper's comparison and ablations; run it again to resume"
    )
    _add_training_options(experiment, "FOLDER")
    experiment.add_argument(
        "--size", choices=["paper", "small"], help="by default paper on a GPU, small on a CPU"
    )
    experiment.add_argument(
        "--seeds", type=int, default=3, help="of text against no text; %(default)s by default"
    )
    experiment.set_defaults(run=run_experiment)


def _add_training_options(command: ArgumentParser, out: str) -> None:
    command.add_argument("data", nargs="+", type=Path, metavar="DATA", help=_DATA_HELP)
    command.add_argument("-o", "--out", type=Path, required=True, metavar=out, help="a new folder")
    command.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change a setting, such as epochs=5 or freeze=encoder",
    )
    add_device(command)
    command.add_argument(
        "--workers", type=int, help="processes that prepare samples; with a GPU, one a spare core"
    )


def _quieten_lightning() -> None:
    """Its tips and notes on its own internals bury the progress bar. It must be imported first."""
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", module="lightning")


def run_train(options: Namespace) -> None:
    from textseg_training.datasets import part_of_cases, read_cases
    from textseg_training.preset import load_preset

    cases = read_cases(options.data)
    preset = load_preset(options.preset, options.set, part_of_cases(cases))
    from textseg_training.fit import fit  # slow, so after the checks
    from textseg_training.loop import Machine

    _quieten_lightning()
    machine = Machine.find(options.device, options.workers)
    model = fit(cases, preset, options.out, machine=machine)
    if not machine.rank:
        print(f"Model: {model}\nCurves: {options.out / 'curves.png'}")


def run_experiment(options: Namespace) -> None:
    from textseg_training.datasets import part_of_cases, read_cases

    if options.seeds < 2:
        raise textseg.InputError("A significance test needs --seeds 2 or more.")
    cases = read_cases(options.data)
    from textseg_training.experiments.running import Experiment  # slow, so after the checks
    from textseg_training.loop import Machine

    _quieten_lightning()
    machine = Machine.find(options.device, options.workers)
    size = options.size or ("small" if machine.device == "cpu" else "paper")
    experiment = Experiment(part_of_cases(cases), size, options.set, cases, options.out, machine)
    table, contrast = experiment.run(options.seeds)
    print(f"{'Test Dice, %':<20} measured published")
    for line in table:
        print(f"{line['row']:<20} {line.get('dice', ''):>8} {line['published']:>9}")
    print(
        "Text against none: {gain:+.2f}; p = {p_over_seeds:.2g} over seeds, "
        "{p_over_patients:.2g} over patients".format(**contrast)
    )
    print(f"Table, plot and summary: {options.out}")


def run_evaluate(options: Namespace) -> None:
    from textseg_training.datasets import part_of_cases, read_cases
    from textseg_training.evaluate import choose_cases, evaluate

    cases = choose_cases(read_cases(options.data), options.split)
    model = textseg.load(options.model or part_of_cases(cases), options.device)
    sequences = options.sequences.lower().replace(",", " ").split()
    summary = evaluate(model, cases, options.out, options.text, options.data, sequences)
    print(f"{len(cases)} cases, of which {summary['refused']} refused; 95% intervals in brackets")
    for name, estimate in summary["scores"].items():
        print(
            f"{name.replace('_', ' '):<20}"
            + "{value:.4f} [{low:.4f}, {high:.4f}]".format(**estimate)
        )
    print(f"A row for each case, and the best and worst overlays: {options.out}")

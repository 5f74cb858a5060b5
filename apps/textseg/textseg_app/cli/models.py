"""`textseg models`."""

from argparse import Namespace, _SubParsersAction

from textseg import InputError
from textseg.parts import PACKAGES
from textseg_app.places import check_studies, site_of


def register(commands: _SubParsersAction) -> None:
    models = commands.add_parser("models", help="list a site's model versions, or roll one back")
    models.add_argument("model", nargs="?", choices=list(PACKAGES), help="by default, all")
    models.add_argument("-s", "--studies", help="as given to serve; default: the sample's")
    change = models.add_mutually_exclusive_group()
    change.add_argument("--rollback", action="store_true", help="use the version before this one")
    change.add_argument("--use", metavar="VERSION", help="use that version, or 'original'")
    models.add_argument("--cases", action="store_true", help="also list the training cases")
    models.set_defaults(run=run_models)


def run_models(options: Namespace) -> None:
    from textseg_training.site.versions import ORIGINAL, Versions

    check_studies(options.studies)
    site = site_of(options.studies)
    if options.rollback or options.use:
        if not options.model:
            raise InputError(f"Say which model to change: {' or '.join(PACKAGES)}.")
        Versions(site, options.model).use(options.use)
    for name in [options.model] if options.model else PACKAGES:
        versions = Versions(site, name)
        history = versions.history()
        marks = {history.current: "*"}
        print(f"{name} (* is in use)\n{marks.get(ORIGINAL, ' ')} {ORIGINAL}")
        for entry in history.versions:
            print(
                f"{marks.get(entry.version, ' ')} {entry.version}  {entry.time:%Y-%m-%d %H:%M} "
                f"UTC, trained on {len(entry.training_cases)} labels, "
                f"validated on {len(entry.validation_cases)}\n    {versions.folder / entry.version}"
            )
            for label, score in entry.scores.items():
                print(f"    {label}: Dice {score['after']:.3f}, before it {score['before']:.3f}")
            if options.cases:
                print(f"    cases: {', '.join(entry.training_cases)}")
